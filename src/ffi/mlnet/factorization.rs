//! The two kernels of the field-aware factorization machine.

use std::ffi::c_int;

use super::indices::{ANY, out_of_range};
use crate::ffi::support::arguments::{Pointer, at_least, elements, output, slice, span};
use crate::ffi::support::or_neutral;
use crate::ffm::{self, Entries, Parameters, Shape, Step};
use crate::runtime::Result;
use crate::view::MAX_ELEMENTS;

/// The forward pass. It overwrites all of Q and `*response`:
///
/// ```text
/// Q[f, g]   = sum over i with f(i) = f of x(i) V[j(i), g]
/// *response = sum over i of w[j(i)] x(i)
///           + sum over i < k of x(i) x(k) <V[j(i), f(k)], V[j(k), f(i)]>
/// ```
///
/// The pairs are summed through Q. So a V that is not finite anywhere in a feature's row can make
/// the response NaN, also where the formula does not name that part of the row.
///
/// # Safety
/// The entry arrays have `count` elements, the weights cover every feature named, and `latentSum`
/// overlaps nothing else.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CalculateIntermediateVariablesNative(
    fieldCount: c_int,
    latentDim: c_int,
    count: c_int,
    fieldIndices: *const c_int,
    featureIndices: *const c_int,
    featureValues: *const f32,
    linearWeights: *const f32,
    latentWeights: *const f32,
    latentSum: *mut f32,
    response: *mut f32,
) {
    or_neutral("CalculateIntermediateVariablesNative", (), || {
        let example = Example::read(
            fieldCount,
            latentDim,
            count,
            fieldIndices,
            featureIndices,
            featureValues,
        )?;
        let weights = example
            .parameters(("linearWeights", linearWeights), ("latentWeights", latentWeights))?;
        let sums = span("latentSum", latentSum, example.sums_len)?;
        let response = output("response", response)?;
        let result = ffm::forward(example.shape, example.entries, weights, sums);
        response.write(result.or_else(|_| example.refuse_index())?);
        Ok(())
    });
}

/// One AdaGrad step, with the Q of the forward pass. The entries (f, j, x) take effect in order.
/// With s for `slope`, each parameter p of feature j has the gradient `weight` times:
///
/// ```text
/// w[j]:              lambdaLinear p + s x
/// V[j, g], g != f:   lambdaLatent p + s x Q[g, f]
/// V[j, f]:           lambdaLatent p + s x (Q[f, f] - x p)
/// ```
///
/// Its accumulator A grows by the gradient squared, and then p falls by `learningRate` times the
/// gradient over sqrt(A). For V that root is an estimate, good to 4e-4, which differs between CPUs.
///
/// # Safety
/// The entry arrays have `count` elements, and the weights and accumulators cover every feature
/// named.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CalculateGradientAndUpdateNative(
    lambdaLinear: f32,
    lambdaLatent: f32,
    learningRate: f32,
    fieldCount: c_int,
    latentDim: c_int,
    weight: f32,
    count: c_int,
    fieldIndices: *const c_int,
    featureIndices: *const c_int,
    featureValues: *const f32,
    latentSum: *const f32,
    slope: f32,
    linearWeights: *mut f32,
    latentWeights: *mut f32,
    linearAccum: *mut f32,
    latentAccum: *mut f32,
) {
    or_neutral("CalculateGradientAndUpdateNative", (), || {
        let example = Example::read(
            fieldCount,
            latentDim,
            count,
            fieldIndices,
            featureIndices,
            featureValues,
        )?;
        let sums = span("latentSum", latentSum, example.sums_len)?;
        let weights = example
            .parameters(("linearWeights", linearWeights), ("latentWeights", latentWeights))?;
        let squares =
            example.parameters(("linearAccum", linearAccum), ("latentAccum", latentAccum))?;
        let step = Step {
            lambda_linear: lambdaLinear,
            lambda_latent: lambdaLatent,
            learning_rate: learningRate,
            weight,
            slope,
        };
        ffm::update(example.shape, example.entries, step, sums, weights, squares)
            .or_else(|_| example.refuse_index())
    });
}

/// The arguments that both functions share.
struct Example<'a> {
    shape: Shape,
    entries: Entries<'a>,
    /// The caller does not pass the number of features, so this is the most there could be.
    features: usize,
    sums_len: usize,
}

impl<'a> Example<'a> {
    /// # Safety
    /// The arrays have `count` elements.
    #[inline(always)]
    unsafe fn read(
        field_count: c_int,
        latent_dim: c_int,
        count: c_int,
        fields: *const c_int,
        features: *const c_int,
        values: *const f32,
    ) -> Result<Self> {
        let dim = at_least(0, "latentDim", latent_dim)?;
        let shape = Shape { fields: at_least(0, "fieldCount", field_count)?, dim };
        let count = at_least(0, "count", count)?;
        let entries = Entries {
            fields: slice("fieldIndices", fields.cast(), count)?,
            features: slice("featureIndices", features.cast(), count)?,
            values: slice("featureValues", values, count)?,
        };
        let sums_len = elements("latentSum", [shape.fields, shape.fields, dim])?;
        // A feature may be any `int` that is not negative, as long as its row lies within the
        // longest possible array.
        let features = match shape.row_len().max(1) {
            _ if count == 0 => 0,
            len if len <= MAX_ELEMENTS / ANY => ANY,
            len => MAX_ELEMENTS / len,
        };
        Ok(Self { shape, entries, features, sums_len })
    }

    /// Names the index that a kernel has found to be out of range.
    #[inline(always)]
    fn refuse_index<T>(self) -> Result<T> {
        let Self { shape, entries, features, .. } = self;
        let error = out_of_range("fieldIndices", entries.fields, shape.fields);
        Err(error.or_else(|| out_of_range("featureIndices", entries.features, features)).unwrap())
    }

    /// # Safety
    /// The arrays cover every feature named.
    #[inline(always)]
    unsafe fn parameters<P: Pointer<Element = f32>>(
        &self,
        (linear_name, linear): (&str, P),
        (latent_name, latent): (&str, P),
    ) -> Result<Parameters<'a, P::Access>> {
        let linear = span(linear_name, linear, self.features)?;
        let len = self.features * self.shape.row_len();
        Ok(Parameters { linear, latent: span(latent_name, latent, len)? })
    }
}
