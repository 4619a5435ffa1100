//! The context of a quantized inner product: a layer, and what `Init` said about later calls.

use super::{SimdBool, SimdFalse};
use crate::dense::{Int8Layer, Int8Parameters, Quantisation, WeightLayout};
use crate::ffi::support::arguments::{matrix, scalar, slice, unless_null};
use crate::runtime::{Result, require, trace};

pub(super) struct QuantizedContext {
    rows: usize,
    layout: WeightLayout,
    layer: Int8Layer,
    /// Whether `SetParams` has succeeded.
    ready: bool,
}

impl QuantizedContext {
    /// The sizes have been checked.
    pub fn new([m, n, k]: [usize; 3], transposed: SimdBool) -> Result<Self> {
        let layout = match transposed {
            SimdFalse => WeightLayout::InputsByOutputs,
            _ => WeightLayout::OutputsByInputs,
        };
        Ok(Self { rows: m, layout, layer: Int8Layer::zeroed(k, n)?, ready: false })
    }

    /// The bytes that the context's arrays take.
    pub fn bytes(&self) -> usize {
        self.layer.bytes()
    }

    /// Replaces every parameter, or on refusal none. A and C each have a scale and a zero point.
    ///
    /// # Safety
    /// The arrays have the sizes that the context was made for.
    pub unsafe fn set_params(
        &mut self,
        [a, c]: [(*const f32, *const u8); 2],
        b: *const i8,
        b_scale: *const f32,
        bias: *const i32,
    ) -> Result<()> {
        let [k, n] = self.layer.shape();
        self.layer.assign(&Int8Parameters {
            input: quantisation("aScale", a)?,
            weights: slice("b", b, k * n)?,
            layout: self.layout,
            weight_scales: slice("bScale", b_scale, n)?,
            bias: unless_null(bias, || slice("bias", bias, n))?,
            output: quantisation("cScale", c)?,
        });
        self.ready = true;
        Ok(())
    }

    /// # Safety
    /// The arrays have the sizes that the context was made for.
    pub unsafe fn forward(&self, function: &str, a: *const u8, c: *mut u8) -> Result<()> {
        let (m, [k, n]) = (self.rows, self.layer.shape());
        require!(self.ready, "context", "without parameters", "go through SetParams first");
        let (a, c) = (slice("A", a, m * k)?, matrix("C", c, m, n)?);
        trace(function, move |f| write!(f, "M={m} N={n} K={k}"), || self.layer.forward(a, c))
    }
}

/// # Safety
/// Each pointer leads to one value, or is NULL for 0.
unsafe fn quantisation(
    scale_name: &str,
    (scale, zero_point): (*const f32, *const u8),
) -> Result<Quantisation> {
    Ok(Quantisation {
        scale: unless_null(scale, || scalar(scale_name, scale))?.unwrap_or(0.0),
        zero_point: zero_point.as_ref().copied().unwrap_or(0),
    })
}
