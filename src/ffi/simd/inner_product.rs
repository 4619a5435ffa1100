//! The FP32 inner product.

use std::ffi::c_void;
use std::ptr;

use super::{SimdBool, SimdConvolutionActivationType, SimdFalse, SimdTrue};
use crate::dense::{self, Layer};
use crate::ffi::support::arguments::{
    self, floats, matrix, reference, reference_mut, slice, unless_null,
};
use crate::ffi::support::or_neutral;
use crate::runtime::{require, trace};

/// What a context pointer points to.
struct Context {
    layer: Layer,
    batch: usize,
    input: usize,
    output: usize,
    transpose: bool,
    activation: SimdConvolutionActivationType,
    has_params: bool,
}

/// Makes a context for `dst = activation(src W + bias)`, where `src` is `batch` x `input` and `dst`
/// is `batch` x `output`. The weights W are stored `input` x `output`, or with `transpose` as
/// `output` x `input`. A row of `dst` has the same bits whatever `batch` is.
///
/// NULL for a size of 0, an unknown activation, or sizes that overflow or cannot be allocated.
#[unsafe(no_mangle)]
pub extern "C" fn SimdSynetInnerProduct32fInit(
    batch: usize,
    input: usize,
    output: usize,
    transpose: SimdBool,
    activation: SimdConvolutionActivationType,
) -> *mut c_void {
    or_neutral("SimdSynetInnerProduct32fInit", ptr::null_mut(), || {
        for (name, size) in [("batch", batch), ("input", input), ("output", output)] {
            require!(size >= 1, name, size, "be at least 1");
        }
        floats("batch * input", [batch, input])?;
        floats("batch * output", [batch, output])?;
        floats("input * output", [input, output])?;
        let (transpose, activation) = (transpose != SimdFalse, activation.check()?);
        let layer = Layer::zeroed(input, output)?;
        let context =
            Context { layer, batch, input, output, transpose, activation, has_params: false };
        Ok(Box::into_raw(Box::new(context)).cast())
    })
}

/// Copies the weights, the bias and the activation's parameters into the context, replacing all
/// earlier ones. `bias` has `output` floats, or is NULL for none. `params` may be NULL if the
/// activation has none. Unless `internal` is NULL, `*internal` becomes `SimdTrue`: the caller may
/// free `weight`.
///
/// # Safety
/// The arrays have the sizes stated, and nothing else uses `context` meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetInnerProduct32fSetParams(
    context: *mut c_void,
    weight: *const f32,
    internal: *mut SimdBool,
    bias: *const f32,
    params: *const f32,
) {
    // SAFETY: the caller vouches for the context and the arrays.
    or_neutral("SimdSynetInnerProduct32fSetParams", (), || unsafe {
        let context = reference_mut("context", context.cast::<Context>())?;
        let weights = if context.transpose {
            matrix("weight", weight, context.output, context.input)?.transposed()
        } else {
            matrix("weight", weight, context.input, context.output)?
        };
        let bias = unless_null(bias, || slice("bias", bias, context.output))?;
        let activation = context.activation.with_params(params, context.output)?;
        if let Some(internal) = unless_null(internal, || arguments::output("internal", internal))? {
            internal.write(SimdTrue);
        }
        context.layer.assign(weights, bias, activation);
        context.has_params = true;
        Ok(())
    });
}

/// Computes `dst` from `src`; it is refused before `SimdSynetInnerProduct32fSetParams`. Several
/// threads may run one context at once.
///
/// # Safety
/// The arrays have the sizes that the context was made for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetInnerProduct32fForward(
    context: *mut c_void,
    src: *const f32,
    dst: *mut f32,
) {
    const NAME: &str = "SimdSynetInnerProduct32fForward";
    // SAFETY: the caller vouches for the context and the arrays.
    or_neutral(NAME, (), || unsafe {
        let context = reference("context", context.cast::<Context>())?;
        require!(context.has_params, "context", "without weights", "go through SetParams first");
        let (m, n, k) = (context.batch, context.output, context.input);
        let (src, dst) = (matrix("src", src, m, k)?, matrix("dst", dst, m, n)?);
        trace(NAME, || format!("M={m} N={n} K={k}"), || context.layer.forward(src, dst))
    });
}

/// The floats that the context holds, which are at least `input` x `output`.
///
/// # Safety
/// `context` came from `SimdSynetInnerProduct32fInit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetInnerProduct32fInternalBufferSize(
    context: *const c_void,
) -> usize {
    // SAFETY: the caller vouches for the context.
    or_neutral("SimdSynetInnerProduct32fInternalBufferSize", 0, || unsafe {
        Ok(reference("context", context.cast::<Context>())?.layer.floats())
    })
}

/// Frees a context, and ignores NULL.
///
/// # Safety
/// `context` came from an `Init` function of this header, and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdRelease(context: *mut c_void) {
    // SAFETY: the caller hands the context back.
    unsafe { arguments::destroy(context.cast::<Context>()) }
}

/// One row without a context: `dst[j] = bias[j] + sum over k of src[k] * weight[j * size + k]`, for
/// j below `count` and k below `size`. `bias` may be NULL.
///
/// # Safety
/// The arrays have the sizes that the formula reads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetInnerProductLayerForward(
    src: *const f32,
    weight: *const f32,
    bias: *const f32,
    count: usize,
    size: usize,
    dst: *mut f32,
) {
    const NAME: &str = "SimdSynetInnerProductLayerForward";
    // SAFETY: the caller vouches for the arrays.
    or_neutral(NAME, (), || unsafe {
        let (src, weights) = (matrix("src", src, 1, size)?, matrix("weight", weight, count, size)?);
        let (bias, dst) =
            (unless_null(bias, || slice("bias", bias, count))?, matrix("dst", dst, 1, count)?);
        let work = || dense::forward_once(src, weights.transposed(), bias, dst);
        trace(NAME, || format!("M=1 N={count} K={size}"), work)
    });
}
