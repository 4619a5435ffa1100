//! The quantized inner product.

use std::ffi::{c_char, c_void};
use std::ptr;

use super::context::{Handle, check_sizes};
use super::quantized_context::QuantizedContext;
use super::{SimdBool, SimdFalse, SimdTensorData8i, SimdTensorData8u, SimdTensorDataType};
use crate::ffi::support::or_neutral;
use crate::isa;
use crate::runtime::Error;

/// Makes a context for the product of A, which is `M` x `K`, and constant weights W, which are
/// `K` x `N`, or with `transB` `N` x `K`. C is `M` x `N`.
///
/// It returns NULL unless `typeA` and `typeC` are `SimdTensorData8u`, `typeB` is `SimdTensorData8i`
/// and `constB` is true, and also for a size of 0 or one that cannot be allocated. `bias` has no
/// effect: the pointer that `SetParams` gets decides. `SimdRelease` frees the context.
#[unsafe(no_mangle)]
pub extern "C" fn SimdSynetQuantizedInnerProductInit(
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
    let _ = bias;
    or_neutral("SimdSynetQuantizedInnerProductInit", ptr::null_mut(), || {
        for (name, given, due, rule) in [
            ("typeA", typeA, SimdTensorData8u, "be 3 (8u)"),
            ("typeB", typeB, SimdTensorData8i, "be 2 (8i)"),
            ("typeC", typeC, SimdTensorData8u, "be 3 (8u)"),
        ] {
            if given != due {
                return Err(Error::unsupported(name, given.0, rule));
            }
        }
        if constB == SimdFalse {
            return Err(Error::unsupported("constB", constB.0, "be true"));
        }
        check_sizes([("M", M), ("N", N), ("K", K)])?;
        Handle::Quantized(QuantizedContext::new([M, N, K], transB)?).into_raw()
    })
}

/// Copies the parameters into the context, replacing all earlier ones, or on refusal none. `b` has
/// the `N` x `K` weights. `bScale` has `N` floats, and `bias` has `N` integers in units of
/// `aScale * bScale[j]`. The others point to one value each. All but `b` and `bScale` may be NULL,
/// which means 0, for a scale too.
///
/// # Safety
/// The arrays have the sizes stated, and nothing else uses `context` meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetQuantizedInnerProductSetParams(
    context: *mut c_void,
    aScale: *const f32,
    aZero: *const u8,
    b: *const i8,
    bScale: *const f32,
    bias: *const i32,
    cScale: *const f32,
    cZero: *const u8,
) {
    or_neutral("SimdSynetQuantizedInnerProductSetParams", (), || {
        let a_and_c = [(aScale, aZero), (cScale, cZero)];
        Handle::quantized_mut(context)?.set_params(a_and_c, b, bScale, bias)
    });
}

/// Computes `C`; it is refused before `SetParams`. `B` and `buf` are ignored. Several threads may
/// run one context at once.
///
/// `bias[j] + sum over k of (A[i][k] - aZero) * W[k][j]` is exact, and wraps beyond 32 bits. It
/// becomes a float, and then `C[i][j]` as in `SimdSynetQuantizeLinear`, with a `norm` of
/// `(aScale * bScale[j]) / cScale` in f32, and `cZero`. The bytes are the same on every CPU.
///
/// # Safety
/// `A` and `C` have the sizes that the context was made for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetQuantizedInnerProductForward(
    context: *mut c_void,
    A: *const u8,
    B: *const u8,
    buf: *mut u8,
    C: *mut u8,
) {
    const NAME: &str = "SimdSynetQuantizedInnerProductForward";
    let _ = (B, buf);
    or_neutral(NAME, (), || Handle::quantized(context)?.forward(NAME, A, C));
}

/// The bytes that the context holds, which are at least `N` x `K`.
///
/// # Safety
/// `context` came from an `Init` function of this header.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetQuantizedInnerProductInternalBufferSize(
    context: *const c_void,
) -> usize {
    or_neutral("SimdSynetQuantizedInnerProductInternalBufferSize", 0, || {
        Handle::quantized(context).map(QuantizedContext::bytes)
    })
}

/// The bytes that `buf` has to offer: 0, as each thread keeps its own scratch.
///
/// # Safety
/// `context` came from an `Init` function of this header.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetQuantizedInnerProductExternalBufferSize(
    context: *const c_void,
) -> usize {
    or_neutral("SimdSynetQuantizedInnerProductExternalBufferSize", 0, || {
        Handle::quantized(context).map(|_| 0)
    })
}

/// The name of the kernel, which is that of `lk_isa`, as a static string.
///
/// # Safety
/// `context` came from an `Init` function of this header.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetQuantizedInnerProductInfo(
    context: *const c_void,
) -> *const c_char {
    or_neutral("SimdSynetQuantizedInnerProductInfo", ptr::null(), || {
        Handle::quantized(context).map(|_| isa::level().name().as_ptr())
    })
}
