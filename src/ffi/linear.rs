//! A dense layer: y = activation(x W + bias) + residual.
//!
//! A layer packs its weights once, and then serves any number of rows, from many threads at once.
//! A row of y has the same bits in any batch, at any thread count, and on AVX2, AVX-512 and NEON.

use std::ffi::c_void;
use std::mem::offset_of;
use std::ptr;

use super::lanekit::LkStatus;
use super::support::arguments::{
    create, destroy, elements, reference, sizes, slice, slice_mut, strided, unless_null,
};
use super::support::{options, or_neutral, with_status};
use crate::dense::{ActivationKind, Linear, LinearOptions, WeightLayout};
use crate::gemm::Format;
use crate::runtime::{Error, Result, require, trace};

/// A layer.
pub struct LkLinear(Linear);

/// How the caller's weights lie in memory: row-major, without gaps.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LkWeightLayout(pub i32);

/// A row for each output, as in PyTorch's `Linear`.
pub const LK_OUTPUTS_BY_INPUTS: LkWeightLayout = LkWeightLayout(0);
/// A row for each input, as in Keras and ONNX's `MatMul`.
pub const LK_INPUTS_BY_OUTPUTS: LkWeightLayout = LkWeightLayout(1);

/// The type in which a layer keeps its weights.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LkWeightStorage(pub i32);

/// As given.
pub const LK_STORE_F32: LkWeightStorage = LkWeightStorage(0);
/// Rounded to the nearest bfloat16, which speeds up a few rows on large weights. It halves their
/// memory, except for up to 15 outputs and in a small layer. Everything else stays f32, x included.
///
/// A layer is small if it has under 16 outputs; or under 32 inputs or outputs, and at most 65,536
/// weights; or at most 384 inputs and 16,384 weights. It is faster with its rounded weights held as
/// f32, and so holds them that way in any storage.
pub const LK_STORE_BF16: LkWeightStorage = LkWeightStorage(1);
/// The same with IEEE binary16. A weight must be finite, and at most 65,504 in magnitude.
pub const LK_STORE_F16: LkWeightStorage = LkWeightStorage(2);
/// GGUF's Q8_0: 34 bytes for each 32 weights of an output, as its reference quantiser makes them. A
/// weight must be finite, and at most 127 x 65,504 in magnitude.
///
/// Each 32 floats of a row of x are rounded to multiples of 1/127 of their greatest magnitude, or of
/// 2^-112 if that is more. A row of x with an infinity or a NaN gives a row of NaN. But a small
/// layer leaves x as it is, and computes as one in f32 does.
pub const LK_STORE_Q8_0: LkWeightStorage = LkWeightStorage(3);
/// GGUF's Q4_0: the same in 18 bytes. A weight must be at most 8 x 65,504 in magnitude.
pub const LK_STORE_Q4_0: LkWeightStorage = LkWeightStorage(4);

/// A function of each output x, with the parameters p0 and p1. Each turns NaN into NaN. `lanekit.h`
/// has the bound of each approximation.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LkActivation(pub i32);

/// x.
pub const LK_IDENTITY: LkActivation = LkActivation(0);
/// max(x, 0).
pub const LK_RELU: LkActivation = LkActivation(1);
/// x if x > 0, else p0 x. Default 0.01.
pub const LK_LEAKY_RELU: LkActivation = LkActivation(2);
/// min(max(x, p0), p1). Defaults 0 and 6.
pub const LK_CLAMP: LkActivation = LkActivation(3);
/// x if x > 0, else pj x, with a parameter for each output j. No default.
pub const LK_PRELU: LkActivation = LkActivation(4);
/// x if x >= 0, else p0 (exp(x) - 1). Default 1. See `LK_ELU_MAX_ERROR`.
pub const LK_ELU: LkActivation = LkActivation(5);
/// max(min(x, p0) + p0, 0) p1 x. Defaults 3 and 1/6.
pub const LK_HARD_SWISH: LkActivation = LkActivation(6);
/// x if x > p0, else x tanh(ln(1 + exp(x))). Default 20. See `LK_MISH_MAX_ERROR`.
pub const LK_MISH: LkActivation = LkActivation(7);
/// max(0, min(p0 x + p1, 1)). Defaults 1/6 and 1/2.
pub const LK_HARD_SIGMOID: LkActivation = LkActivation(8);
/// x / (1 + exp(-p0 x)). Default 1, which is SiLU. See `LK_SWISH_MAX_ERROR`.
pub const LK_SWISH: LkActivation = LkActivation(9);
/// x (1 + erf(x / sqrt(2))) / 2. See `LK_GELU_MAX_ERROR`.
pub const LK_GELU: LkActivation = LkActivation(10);
/// 1 / (1 + exp(-p0 x)). Default 1. See `LK_SIGMOID_MAX_ERROR`.
pub const LK_SIGMOID: LkActivation = LkActivation(11);
/// tanh(p0 x). Default 1. See `LK_TANH_MAX_ERROR`.
pub const LK_TANH: LkActivation = LkActivation(12);
/// x if x > p1, else ln(1 + exp(p0 x)) / p0. Defaults 1 and 20. See `LK_SOFTPLUS_MAX_ERROR`.
pub const LK_SOFTPLUS: LkActivation = LkActivation(13);

/// The settings of a layer. Fill them with `lk_linear_options_init`, and then change what you need.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct LkLinearOptions {
    /// The size of this struct, so that later releases can add fields.
    pub struct_size: usize,
    /// Default `LK_OUTPUTS_BY_INPUTS`.
    pub layout: LkWeightLayout,
    /// Default `LK_STORE_F32`.
    pub storage: LkWeightStorage,
    /// Default `LK_IDENTITY`.
    pub activation: LkActivation,
    /// 0.
    pub reserved: u32,
    /// The activation's parameters, or by default NULL for their defaults.
    pub params: *const f32,
}

// SAFETY: it starts with its size, and holds only numbers and pointers that may be NULL.
unsafe impl options::Options for LkLinearOptions {
    const FIRST_SIZE: usize = offset_of!(Self, params) + size_of::<*const f32>();
}

impl Default for LkLinearOptions {
    fn default() -> Self {
        Self {
            struct_size: size_of::<Self>(),
            layout: LK_OUTPUTS_BY_INPUTS,
            storage: LK_STORE_F32,
            activation: LK_IDENTITY,
            reserved: 0,
            params: ptr::null(),
        }
    }
}

/// Fills `options` with the defaults. `size` is `sizeof *options`.
///
/// # Safety
/// `options` points to `size` writable bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_linear_options_init(
    options: *mut LkLinearOptions,
    size: usize,
) -> LkStatus {
    let defaults = LkLinearOptions { struct_size: size, ..Default::default() };
    with_status("lk_linear_options_init", || options::init(options, size, defaults))
}

/// Makes a layer with at least one input and one output, which has its own copy of everything.
/// `bias` has a float for each output, or is NULL for none. `options` may be NULL for the defaults.
///
/// # Safety
/// `weights` has `inputs` x `outputs` floats, and the other arrays the sizes stated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_linear_new(
    inputs: usize,
    outputs: usize,
    weights: *const f32,
    bias: *const f32,
    options: *const LkLinearOptions,
    layer: *mut *mut LkLinear,
) -> LkStatus {
    with_status("lk_linear_new", || {
        sizes([("inputs", inputs), ("outputs", outputs)])?;
        let options = read_options(options, outputs)?;
        let weights = slice("weights", weights, elements("weights", [inputs, outputs])?)?;
        let bias = unless_null(bias, || slice("bias", bias, outputs))?;
        create("layer", layer, || {
            Linear::new(inputs, outputs, weights, bias, &options).map(LkLinear)
        })
    })
}

/// `lk_linear_new` from a tensor of a GGUF file, which is already in the format `options->storage`.
/// It has a row of blocks for each output, so the layout must be `LK_OUTPUTS_BY_INPUTS`. If
/// `inputs` is no multiple of 32, a quantised row ends in a whole block whose last weights are
/// unused. A block of f32, f16 or bf16 is one float.
///
/// # Safety
/// `blocks` has `size` bytes, at any alignment, and the other arrays the sizes stated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_linear_from_blocks(
    inputs: usize,
    outputs: usize,
    blocks: *const c_void,
    size: usize,
    bias: *const f32,
    options: *const LkLinearOptions,
    layer: *mut *mut LkLinear,
) -> LkStatus {
    with_status("lk_linear_from_blocks", || {
        sizes([("inputs", inputs), ("outputs", outputs), ("size", size)])?;
        let options = read_options(options, outputs)?;
        let blocks = slice("blocks", blocks.cast::<u8>(), size)?;
        let bias = unless_null(bias, || slice("bias", bias, outputs))?;
        create("layer", layer, || {
            let made = Linear::from_blocks(inputs, outputs, blocks, bias, &options);
            made.map(LkLinear).map_err(|it| it.renamed(&[("options.layout", "options->layout")]))
        })
    })
}

/// Writes the layer's weights as `lk_linear_from_blocks` takes them. `size` must be
/// `lk_linear_blocks_size`.
///
/// # Safety
/// `layer` is a layer, and `blocks` has `size` writable bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_linear_to_blocks(
    layer: *const LkLinear,
    blocks: *mut c_void,
    size: usize,
) -> LkStatus {
    with_status("lk_linear_to_blocks", || {
        let LkLinear(layer) = reference("layer", layer)?;
        sizes([("size", size)])?;
        layer.write_blocks(slice_mut("blocks", blocks.cast::<u8>(), size)?)
    })
}

/// # Safety
/// `options` is NULL or true to its type, with parameters for that many `outputs`.
unsafe fn read_options<'a>(
    options: *const LkLinearOptions,
    outputs: usize,
) -> Result<LinearOptions<'a>> {
    let LkLinearOptions { layout, storage, activation, reserved, params, .. } =
        options::read(options)?;
    let layout = match layout {
        LK_OUTPUTS_BY_INPUTS => WeightLayout::OutputsByInputs,
        LK_INPUTS_BY_OUTPUTS => WeightLayout::InputsByOutputs,
        unknown => return Err(Error::invalid("options->layout", unknown.0, "be 0 or 1")),
    };
    let storage = match storage {
        LK_STORE_F32 => Format::F32,
        LK_STORE_BF16 => Format::BF16,
        LK_STORE_F16 => Format::F16,
        LK_STORE_Q8_0 => Format::Q8_0,
        LK_STORE_Q4_0 => Format::Q4_0,
        unknown => return Err(Error::invalid("options->storage", unknown.0, "lie in 0 to 4")),
    };
    require!(reserved == 0, "options->reserved", reserved, "be 0");
    let kind = ActivationKind::numbered("options->activation", activation.0, LK_SOFTPLUS.0)?;
    let params = match kind.defaults {
        Some(defaults) if params.is_null() => defaults,
        _ => slice("options->params", params, kind.param_count(outputs))?,
    };
    Ok(LinearOptions { layout, storage, activation: kind.with_params(params) })
}

/// Frees a layer, and ignores NULL.
///
/// # Safety
/// `layer` is a layer, and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_linear_free(layer: *mut LkLinear) {
    destroy(layer)
}

/// Computes `rows` rows of y, which may be none. `residual` has the shape of y, or is NULL for
/// none.
///
/// A stride is the distance in floats from one row to the next: at least a row's length, or 0 for
/// exactly that. The gaps between rows are not touched.
///
/// The result is as if `x` and `residual` were read before `y` is written. It costs nothing if
/// `residual` is `y` itself, or if they are different columns of one array; any other input whose
/// addresses intersect those of `y` is copied first.
///
/// # Safety
/// The arrays have the sizes stated, and no other thread writes them meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_linear_forward(
    layer: *const LkLinear,
    rows: usize,
    x: *const f32,
    x_stride: usize,
    residual: *const f32,
    residual_stride: usize,
    y: *mut f32,
    y_stride: usize,
) -> LkStatus {
    const NAME: &str = "lk_linear_forward";
    with_status(NAME, || {
        let LkLinear(layer) = reference("layer", layer)?;
        sizes([("rows", rows)])?;
        let (k, n) = (layer.inputs(), layer.outputs());
        let or_dense = |stride, cols| if stride == 0 { cols } else { stride };
        let x = strided(["x", "x_stride"], (x, or_dense(x_stride, k)), rows, k)?;
        let residual = unless_null(residual, || {
            let stride = or_dense(residual_stride, n);
            strided(["residual", "residual_stride"], (residual, stride), rows, n)
        })?;
        let y = strided(["y", "y_stride"], (y, or_dense(y_stride, n)), rows, n)?;
        trace(
            NAME,
            move |f| write!(f, "M={rows} N={n} K={k}"),
            || layer.forward_rows(x, residual, y),
        )
    })
}

/// # Safety
/// `layer` is a layer.
unsafe fn query(function: &str, layer: *const LkLinear, read: fn(&Linear) -> usize) -> usize {
    or_neutral(function, 0, || Ok(read(&reference("layer", layer)?.0)))
}

/// The length of a row of x. 0 if refused.
///
/// # Safety
/// `layer` is a layer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_linear_inputs(layer: *const LkLinear) -> usize {
    query("lk_linear_inputs", layer, Linear::inputs)
}

/// The length of a row of y. 0 if refused.
///
/// # Safety
/// `layer` is a layer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_linear_outputs(layer: *const LkLinear) -> usize {
    query("lk_linear_outputs", layer, Linear::outputs)
}

/// The bytes of the layer's weights, bias and parameters, with padding of less than 16 outputs,
/// and in a quantised format of less than 32 inputs. A small layer's weights take 4 bytes each, and
/// if it is quantised, their blocks too. 0 if refused.
///
/// # Safety
/// `layer` is a layer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_linear_bytes(layer: *const LkLinear) -> usize {
    query("lk_linear_bytes", layer, Linear::bytes)
}

/// The bytes that `lk_linear_to_blocks` writes. 0 if refused.
///
/// # Safety
/// `layer` is a layer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_linear_blocks_size(layer: *const LkLinear) -> usize {
    query("lk_linear_blocks_size", layer, Linear::blocks_size)
}
