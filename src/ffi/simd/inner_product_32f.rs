//! The FP32 inner product.

use std::ffi::c_void;
use std::ptr;

use super::abi::exported_name;
use super::context::{Context, Settings, Type};
use super::mismatch::Mismatch;
use super::{SimdBool, SimdConvolutionActivationType, SimdTrue};
use crate::dense::product;
use crate::ffi::support::arguments::{matrix, output, sizes, span, unless_null};
use crate::ffi::support::or_neutral;
use crate::gemm::Format;
use crate::runtime::{require, trace};

/// Makes a context for `dst = activation(src W + bias)`, where `src` is `batch` x `input` and `dst`
/// is `batch` x `output`. The weights W are stored `input` x `output`, or with `transpose` as
/// `output` x `input`. A row of `dst` has the same bits whatever `batch` is.
///
/// NULL for a size of 0, an unknown activation, or sizes that overflow or cannot be allocated.
#[cfg(not(feature = "simd7-abi"))]
#[unsafe(no_mangle)]
pub extern "C" fn SimdSynetInnerProduct32fInit(
    batch: usize,
    input: usize,
    output: usize,
    transpose: SimdBool,
    activation: SimdConvolutionActivationType,
) -> *mut c_void {
    let sizes = [("batch", batch), ("output", output), ("input", input)];
    let mismatch = Mismatch::after_init(activation);
    init("SimdSynetInnerProduct32fInit", sizes, transpose, SimdTrue, activation, mismatch)
}

/// Simd 7's form of `SimdSynetInnerProduct32fInit`; mind the order of the sizes. It makes a context
/// for `C = activation(A B + bias)`, where A is `M` x `K` and C is `M` x `N`. B is stored `K` x
/// `N`, or with `transB` as `N` x `K`. With `constB` it goes to `SetParams`, and else to each
/// `Forward`; only then may the bits of a row depend on `M`. `bias` has no effect: the pointer that
/// `SetParams` gets decides.
#[unsafe(no_mangle)]
#[cfg_attr(feature = "simd7-abi", unsafe(export_name = "SimdSynetInnerProduct32fInit"))]
pub extern "C" fn SimdSynetInnerProduct32fInitV7(
    M: usize,
    N: usize,
    K: usize,
    transB: SimdBool,
    constB: SimdBool,
    bias: SimdBool,
    activation: SimdConvolutionActivationType,
) -> *mut c_void {
    let _ = bias;
    let sizes = [("M", M), ("N", N), ("K", K)];
    let function = exported_name("SimdSynetInnerProduct32fInitV7");
    init(function, sizes, transB, constB, activation, Mismatch::default())
}

fn init(
    function: &str,
    sizes: [(&'static str, usize); 3],
    transposed: SimdBool,
    constant: SimdBool,
    activation: SimdConvolutionActivationType,
    mismatch: Mismatch,
) -> *mut c_void {
    let (storage, types, takes_bias) = (Format::F32, [Type::F32; 3], SimdTrue);
    let settings =
        Settings { storage, sizes, types, transposed, constant, takes_bias, activation, mismatch };
    or_neutral(function, ptr::null_mut(), || Context::create(settings))
}

/// Copies the weights, the bias and the activation's parameters into the context, replacing all
/// earlier ones. `bias` has a float for each output, or is NULL for none. `params` may be NULL if
/// the activation has none. `weight` is ignored unless the weights are constant; whether they are
/// goes to `*internal`, unless that is NULL. The caller may then free all three arrays.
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
    or_neutral("SimdSynetInnerProduct32fSetParams", (), || {
        let context = Context::get_mut(context, Format::F32)?;
        let internal = unless_null(internal, || output("internal", internal))?;
        let done =
            context.mismatch().check().and_then(|()| context.set_params(weight, bias, params));
        done.map_err(|error| context.mismatch().explain(error))?;
        if let Some(internal) = internal {
            internal.write(SimdBool(context.has_constant_weights().into()));
        }
        Ok(())
    });
}

/// Computes `dst` from `src` with constant weights; it is refused before
/// `SimdSynetInnerProduct32fSetParams`. Several threads may run one context at once.
///
/// # Safety
/// The arrays have the sizes that the context was made for.
#[cfg(not(feature = "simd7-abi"))]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetInnerProduct32fForward(
    context: *mut c_void,
    src: *const f32,
    dst: *mut f32,
) {
    const NAME: &str = "SimdSynetInnerProduct32fForward";
    or_neutral(NAME, (), || {
        let context = Context::get(context, Format::F32)?;
        require!(
            context.has_constant_weights(),
            "context",
            "without constant weights",
            "go to {NAME}V7, which takes B"
        );
        let (inputs, dst) = ([("src", src.cast()), ("B", ptr::null())], ("dst", dst.cast()));
        let done = context.mismatch().check().and_then(|()| context.forward(NAME, inputs, dst));
        done.map_err(|error| context.mismatch().explain(error))
    });
}

/// Simd 7's form of `SimdSynetInnerProduct32fForward`. `B` is ignored if the weights are constant,
/// and `buf` always is.
///
/// # Safety
/// The arrays have the sizes that the context was made for.
#[unsafe(no_mangle)]
#[cfg_attr(feature = "simd7-abi", unsafe(export_name = "SimdSynetInnerProduct32fForward"))]
pub unsafe extern "C" fn SimdSynetInnerProduct32fForwardV7(
    context: *mut c_void,
    A: *const f32,
    B: *const f32,
    buf: *mut f32,
    C: *mut f32,
) {
    const NAME: &str = exported_name("SimdSynetInnerProduct32fForwardV7");
    let (_, inputs) = (buf, [("A", A.cast()), ("B", B.cast())]);
    or_neutral(NAME, (), || {
        Context::get(context, Format::F32)?.forward(NAME, inputs, ("C", C.cast()))
    });
}

/// The floats that the context holds: constant weights with padding of at most 16 for each input,
/// the bias, and a PReLU's slopes.
///
/// # Safety
/// `context` came from an `Init` function of this header.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetInnerProduct32fInternalBufferSize(
    context: *const c_void,
) -> usize {
    or_neutral("SimdSynetInnerProduct32fInternalBufferSize", 0, || {
        Ok(Context::get(context, Format::F32)?.bytes() / size_of::<f32>())
    })
}

/// The floats that `buf` has to offer: 0, as each thread keeps its own scratch.
///
/// Only Simd 7 has this function. On a context from 6.2's `Init` with `Identity` or `Relu`, it is
/// the sign of a binary that has bound the wrong signatures. It is then refused, and so is every
/// later `SetParams` and `SimdSynetInnerProduct32fForward` of that context.
///
/// # Safety
/// `context` came from an `Init` function of this header.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetInnerProduct32fExternalBufferSize(
    context: *const c_void,
) -> usize {
    or_neutral("SimdSynetInnerProduct32fExternalBufferSize", 0, || {
        let mismatch = Context::get(context, Format::F32)?.mismatch();
        mismatch.note_simd_7_call();
        mismatch.check().map(|()| 0).map_err(|error| mismatch.explain(error))
    })
}

/// One row without a context: `dst[j] = bias[j] + sum over k of src[k] * weight[j * size + k]`, for
/// j below `count` and k below `size`. `bias` may be NULL.
///
/// # Safety
/// - Reads `src`: `size` floats.
/// - Reads `weight`: `count` x `size` floats.
/// - Reads `bias`: `count` floats, or NULL.
/// - Writes `dst`: `count` floats.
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
    or_neutral(NAME, (), || {
        sizes([("count", count), ("size", size)])?;
        let (src, weights) = (matrix("src", src, 1, size)?, matrix("weight", weight, count, size)?);
        let bias = span("bias", bias, if bias.is_null() { 0 } else { count })?;
        let dst = matrix("dst", dst, 1, count)?;
        let work = || product::with_bias(src, weights.transposed(), bias, dst);
        trace(NAME, move |f| write!(f, "M=1 N={count} K={size}"), work)
    });
}
