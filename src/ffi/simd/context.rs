//! The context of an inner product: a layer, and what `Init` said about the arrays of later calls.
//! One type serves f32 and bfloat16, in v6 and v7. A [`Handle`] tells it from the quantized kind.

use std::ffi::c_void;

use super::mismatch::Mismatch;
use super::quantized_context::QuantizedContext;
use super::{SimdBool, SimdConvolutionActivationType, SimdFalse};
use crate::dense::{ActivationKind, Linear, Parameters, WeightLayout};
use crate::ffi::support::arguments::{
    self, elements, matrix, reference, reference_mut, slice, unless_null,
};
use crate::gemm::{Format, Input, Operand, Output};
use crate::runtime::{Error, Refusal, Result, require, trace};

/// How the elements of an array are read or written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    F32,
    Bf16,
    /// f32 in memory, which counts as the nearest bfloat16 when it is read.
    Rounded,
}

/// What an `Init` function is given.
pub(super) struct Settings {
    /// Which family of functions the context belongs to.
    pub storage: Format,
    /// M, N and K, with the names that the caller knows them by.
    pub sizes: [(&'static str, usize); 3],
    /// Those of A, B and C.
    pub types: [Type; 3],
    pub transposed: SimdBool,
    pub constant: SimdBool,
    pub takes_bias: SimdBool,
    pub activation: SimdConvolutionActivationType,
    pub mismatch: Mismatch,
}

/// What a context pointer points to.
pub(super) enum Handle {
    Float(Context),
    Quantized(QuantizedContext),
}

impl Handle {
    const QUANTIZED_INIT: &str = "SimdSynetQuantizedInnerProductInit";

    pub fn into_raw(self) -> Result<*mut c_void> {
        Ok(arguments::handle(self)?.cast())
    }

    /// # Safety
    /// `context` came from an `Init` function, and nothing changes it meanwhile.
    pub unsafe fn quantized<'a>(context: *const c_void) -> Result<&'a QuantizedContext> {
        match reference("context", context.cast())? {
            Self::Quantized(context) => Ok(context),
            other => Err(Error::InvalidArgument(other.refusal(Self::QUANTIZED_INIT))),
        }
    }

    /// # Safety
    /// `context` came from an `Init` function, and nothing else uses it meanwhile.
    pub unsafe fn quantized_mut<'a>(context: *mut c_void) -> Result<&'a mut QuantizedContext> {
        match reference_mut("context", context.cast())? {
            Self::Quantized(context) => Ok(context),
            other => Err(Error::InvalidArgument(other.refusal(Self::QUANTIZED_INIT))),
        }
    }

    /// The refusal of a context by the functions of another family, which `init` belongs to.
    #[cold]
    fn refusal(&self, init: &str) -> Refusal {
        let found = match self {
            Self::Float(context) if context.settings.storage == Format::F32 => "a 32f one",
            Self::Float(_) => "a 16b one",
            Self::Quantized(_) => "a quantized one",
        };
        Refusal::of_text(&"context", &found, &format_args!("come from {init}"))
    }
}

/// The function that makes contexts with weights in this format.
fn init_of(storage: Format) -> &'static str {
    match storage == Format::F32 {
        true => "SimdSynetInnerProduct32fInit",
        false => "SimdSynetInnerProduct16bInit",
    }
}

/// Refuses M, N and K by their names, if one is 0 or a matrix would be too large.
pub(super) fn check_sizes([m, n, k]: [(&str, usize); 3]) -> Result<()> {
    for (name, size) in [m, k, n] {
        require!(size >= 1, name, size, "be at least 1");
    }
    for ((first, rows), (second, cols)) in [(m, k), (m, n), (k, n)] {
        elements(format_args!("{first} * {second}"), [rows, cols])?;
    }
    Ok(())
}

/// The context of the f32 and the bfloat16 functions.
pub(super) struct Context {
    settings: Settings,
    activation: ActivationKind,
    layer: Layer,
    /// Whether `SetParams` has succeeded.
    ready: bool,
}

enum Layer {
    Constant(Linear),
    /// The weights come with each call.
    Unweighted(Parameters),
}

impl Context {
    pub fn create(settings: Settings) -> Result<*mut c_void> {
        let [_, n, k] = settings.sizes;
        check_sizes(settings.sizes)?;
        let activation = settings.activation.kind()?;
        let layer = match settings.constant {
            SimdFalse => Layer::Unweighted(Parameters::default()),
            _ => Layer::Constant(Linear::zeroed(k.1, n.1, settings.storage)?),
        };
        Handle::Float(Self { settings, activation, layer, ready: false }).into_raw()
    }

    /// # Safety
    /// `context` came from an `Init` function, and nothing changes it meanwhile.
    #[inline(always)]
    pub unsafe fn get<'a>(context: *const c_void, storage: Format) -> Result<&'a Self> {
        match reference("context", context.cast())? {
            Handle::Float(context) if context.settings.storage == storage => Ok(context),
            other => Err(Error::InvalidArgument(other.refusal(init_of(storage)))),
        }
    }

    /// # Safety
    /// `context` came from an `Init` function, and nothing else uses it meanwhile.
    pub unsafe fn get_mut<'a>(context: *mut c_void, storage: Format) -> Result<&'a mut Self> {
        Self::get(context, storage)?;
        match reference_mut("context", context.cast())? {
            Handle::Float(context) => Ok(context),
            Handle::Quantized(_) => unreachable!("`get` has refused it"),
        }
    }

    pub fn mismatch(&self) -> &Mismatch {
        &self.settings.mismatch
    }

    pub fn has_constant_weights(&self) -> bool {
        matches!(self.layer, Layer::Constant(_))
    }

    /// The bytes that the context's arrays take.
    pub fn bytes(&self) -> usize {
        match &self.layer {
            Layer::Constant(layer) => layer.bytes(),
            Layer::Unweighted(parameters) => parameters.bytes(),
        }
    }

    /// Replaces every parameter, or on refusal none.
    ///
    /// # Safety
    /// The arrays that the context uses have the sizes that it was made for.
    pub unsafe fn set_params(
        &mut self,
        weight: *const f32,
        bias: *const f32,
        params: *const f32,
    ) -> Result<()> {
        let [_, (_, n), (_, k)] = self.settings.sizes;
        let bias = if self.settings.takes_bias == SimdFalse { std::ptr::null() } else { bias };
        let bias = unless_null(bias, || slice("bias", bias, n))?;
        let params = slice("params", params, self.activation.param_count(n))?;
        let activation = self.activation.with_params(params);
        match &mut self.layer {
            Layer::Constant(layer) => {
                let layout = match self.settings.transposed {
                    SimdFalse => WeightLayout::InputsByOutputs,
                    _ => WeightLayout::OutputsByInputs,
                };
                let weights = layout.matrix(slice("weight", weight, k * n)?, [k, n]);
                layer.assign(weights, Parameters::new(bias, activation)?);
            }
            Layer::Unweighted(parameters) => *parameters = Parameters::new(bias, activation)?,
        }
        self.ready = true;
        Ok(())
    }

    /// Computes C. Each array comes with the name that the caller knows it by.
    ///
    /// # Safety
    /// The arrays that the context uses have the sizes and types that it was made for.
    #[inline(always)]
    pub unsafe fn forward(
        &self,
        function: &str,
        [a, b]: [(&str, *const u8); 2],
        c: (&str, *mut u8),
    ) -> Result<()> {
        let Settings { sizes: [(_, m), (_, n), (_, k)], types, transposed, .. } = self.settings;
        require!(self.ready, "context", "without parameters", "go through SetParams first");
        let a = types[0].input(a, m, k)?;
        let c = match types[2] {
            Type::Bf16 => Output::Bf16(matrix(c.0, c.1.cast(), m, n)?),
            Type::F32 | Type::Rounded => Output::F32(matrix(c.0, c.1.cast(), m, n)?),
        };
        trace(
            function,
            move |f| write!(f, "M={m} N={n} K={k}"),
            || match &self.layer {
                Layer::Constant(layer) => layer.multiply(a, None, c),
                Layer::Unweighted(parameters) => {
                    let b = match transposed {
                        SimdFalse => types[1].input(b, k, n)?,
                        _ => types[1].input(b, n, k)?.transposed(),
                    };
                    parameters.forward(a, Operand::Plain(b), None, c)
                }
            },
        )
    }
}

impl Type {
    /// # Safety
    /// The array has this type and the size stated.
    #[inline(always)]
    unsafe fn input<'a>(
        self,
        (name, array): (&str, *const u8),
        rows: usize,
        cols: usize,
    ) -> Result<Input<'a>> {
        Ok(match self {
            Self::F32 => Input::F32(matrix(name, array.cast(), rows, cols)?),
            Self::Bf16 => Input::Bf16(matrix(name, array.cast(), rows, cols)?),
            Self::Rounded => Input::Rounded(matrix(name, array.cast(), rows, cols)?),
        })
    }
}

/// Frees a context of any kind, and ignores NULL.
///
/// # Safety
/// `context` came from an `Init` function of this header, and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdRelease(context: *mut c_void) {
    arguments::destroy(context.cast::<Handle>())
}
