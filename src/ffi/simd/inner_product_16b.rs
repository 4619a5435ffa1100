//! The bfloat16 inner product.

use std::ffi::{c_char, c_void};
use std::ptr;

use super::abi::exported_name;
use super::context::{Context, Settings, Type};
use super::mismatch::Mismatch;
use super::{
    SimdBool, SimdConvolutionActivationIdentity, SimdConvolutionActivationType, SimdTensorData16b,
    SimdTensorData32f, SimdTensorDataType,
};
use crate::ffi::support::or_neutral;
use crate::gemm::Format;
use crate::isa;
use crate::runtime::{Error, Result};

/// Makes a context for `C = A B + bias`, with the shapes, layouts and NULL results of
/// `SimdSynetInnerProduct32fInitV7`. Each type is `SimdTensorData32f` or `SimdTensorData16b`. A and
/// B are rounded to bfloat16 whatever their types. The rest is computed in f32, and a 16b C is
/// rounded once. Without `bias`, the bias that `SetParams` gets is ignored.
#[cfg(not(feature = "simd7-abi"))]
#[unsafe(no_mangle)]
pub extern "C" fn SimdSynetInnerProduct16bInit(
    M: usize,
    N: usize,
    K: usize,
    typeA: SimdTensorDataType,
    typeB: SimdTensorDataType,
    typeC: SimdTensorDataType,
    transB: SimdBool,
    constB: SimdBool,
    bias: SimdBool,
) -> *mut c_void {
    let (types, flags) = ([typeA, typeB, typeC], [transB, constB, bias]);
    init("SimdSynetInnerProduct16bInit", [M, N, K], types, flags, SimdConvolutionActivationIdentity)
}

/// Simd 7's form of `SimdSynetInnerProduct16bInit`, which applies an activation after the bias.
#[unsafe(no_mangle)]
#[cfg_attr(feature = "simd7-abi", unsafe(export_name = "SimdSynetInnerProduct16bInit"))]
pub extern "C" fn SimdSynetInnerProduct16bInitV7(
    M: usize,
    N: usize,
    K: usize,
    typeA: SimdTensorDataType,
    typeB: SimdTensorDataType,
    typeC: SimdTensorDataType,
    transB: SimdBool,
    constB: SimdBool,
    bias: SimdBool,
    activation: SimdConvolutionActivationType,
) -> *mut c_void {
    let (types, flags) = ([typeA, typeB, typeC], [transB, constB, bias]);
    init(exported_name("SimdSynetInnerProduct16bInitV7"), [M, N, K], types, flags, activation)
}

fn init(
    function: &str,
    [m, n, k]: [usize; 3],
    [a, b, c]: [SimdTensorDataType; 3],
    [transposed, constant, takes_bias]: [SimdBool; 3],
    activation: SimdConvolutionActivationType,
) -> *mut c_void {
    or_neutral(function, ptr::null_mut(), || {
        let (storage, sizes) = (Format::BF16, [("M", m), ("N", n), ("K", k)]);
        let types = [element("typeA", a)?, element("typeB", b)?, element("typeC", c)?];
        Context::create(Settings {
            storage,
            sizes,
            types,
            transposed,
            constant,
            takes_bias,
            activation,
            mismatch: Mismatch::default(),
        })
    })
}

fn element(name: &str, given: SimdTensorDataType) -> Result<Type> {
    match given {
        SimdTensorData32f => Ok(Type::Rounded),
        SimdTensorData16b => Ok(Type::Bf16),
        SimdTensorDataType(other) => Err(Error::unsupported(name, other, "be 0 (32f) or 7 (16b)")),
    }
}

/// Copies the weights and the bias into the context, replacing all earlier ones. `weight` is f32
/// whatever `typeB` says, and is ignored unless the weights are constant. `bias` has `N` floats, or
/// is NULL for none.
///
/// # Safety
/// The arrays have the sizes stated, and nothing else uses `context` meanwhile.
#[cfg(not(feature = "simd7-abi"))]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetInnerProduct16bSetParams(
    context: *mut c_void,
    weight: *const f32,
    bias: *const f32,
) {
    or_neutral("SimdSynetInnerProduct16bSetParams", (), || {
        Context::get_mut(context, Format::BF16)?.set_params(weight, bias, ptr::null())
    });
}

/// Simd 7's form of `SimdSynetInnerProduct16bSetParams`, which also copies the activation's
/// parameters. `params` may be NULL if it has none.
///
/// # Safety
/// The arrays have the sizes stated, and nothing else uses `context` meanwhile.
#[unsafe(no_mangle)]
#[cfg_attr(feature = "simd7-abi", unsafe(export_name = "SimdSynetInnerProduct16bSetParams"))]
pub unsafe extern "C" fn SimdSynetInnerProduct16bSetParamsV7(
    context: *mut c_void,
    weight: *const f32,
    bias: *const f32,
    params: *const f32,
) {
    or_neutral(exported_name("SimdSynetInnerProduct16bSetParamsV7"), (), || {
        Context::get_mut(context, Format::BF16)?.set_params(weight, bias, params)
    });
}

/// Computes `C`; it is refused before `SetParams`. `B` is ignored if the weights are constant, and
/// `buf` always is. Several threads may run one context at once.
///
/// # Safety
/// The arrays have the sizes and types that the context was made for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetInnerProduct16bForward(
    context: *mut c_void,
    A: *const u8,
    B: *const u8,
    buf: *mut u8,
    C: *mut u8,
) {
    const NAME: &str = "SimdSynetInnerProduct16bForward";
    let (_, inputs) = (buf, [("A", A), ("B", B)]);
    or_neutral(NAME, (), || Context::get(context, Format::BF16)?.forward(NAME, inputs, ("C", C)));
}

/// The bytes that the context holds, which are at least 2 x `N` x `K` with constant weights.
///
/// # Safety
/// `context` came from an `Init` function of this header.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetInnerProduct16bInternalBufferSize(
    context: *const c_void,
) -> usize {
    or_neutral("SimdSynetInnerProduct16bInternalBufferSize", 0, || {
        Context::get(context, Format::BF16).map(Context::bytes)
    })
}

/// The bytes that `buf` has to offer: 0, as each thread keeps its own scratch.
///
/// # Safety
/// `context` came from an `Init` function of this header.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetInnerProduct16bExternalBufferSize(
    context: *const c_void,
) -> usize {
    or_neutral("SimdSynetInnerProduct16bExternalBufferSize", 0, || {
        Context::get(context, Format::BF16).map(|_| 0)
    })
}

/// The name of the kernel, which is that of `lk_isa`, as a static string.
///
/// # Safety
/// `context` came from an `Init` function of this header.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetInnerProduct16bInfo(context: *const c_void) -> *const c_char {
    or_neutral("SimdSynetInnerProduct16bInfo", ptr::null(), || {
        Context::get(context, Format::BF16).map(|_| isa::level().name().as_ptr())
    })
}
