//! The activations as functions of their own.

use crate::dense::Function;
use crate::ffi::support::arguments::{scalar, sizes, span};
use crate::ffi::support::or_neutral;
use crate::runtime::{Result, trace};

/// x if x > 0, else `slope` x, for each x of `src`.
///
/// # Safety
/// - Reads `src`: `size` floats.
/// - Reads `slope`: one float.
/// - Writes `dst`: `size` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetRelu32f(
    src: *const f32,
    size: usize,
    slope: *const f32,
    dst: *mut f32,
) {
    apply("SimdSynetRelu32f", src, size, dst, || {
        Ok(Function::LeakyRelu { slope: scalar("slope", slope)? })
    })
}

/// x if x >= 0, else `alpha` (exp(x) - 1). See `LK_ELU_MAX_ERROR`.
///
/// # Safety
/// - Reads `src`: `size` floats.
/// - Reads `alpha`: one float.
/// - Writes `dst`: `size` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetElu32f(
    src: *const f32,
    size: usize,
    alpha: *const f32,
    dst: *mut f32,
) {
    apply("SimdSynetElu32f", src, size, dst, || {
        Ok(Function::Elu { alpha: scalar("alpha", alpha)? })
    })
}

/// x (1 + erf(x / sqrt(2))) / 2. See `LK_GELU_MAX_ERROR`.
///
/// # Safety
/// - Reads `src`: `size` floats.
/// - Writes `dst`: `size` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetGelu32f(src: *const f32, size: usize, dst: *mut f32) {
    apply("SimdSynetGelu32f", src, size, dst, || Ok(Function::Gelu))
}

/// x if x > `threshold`, else x tanh(ln(1 + exp(x))). See `LK_MISH_MAX_ERROR`.
///
/// # Safety
/// - Reads `src`: `size` floats.
/// - Reads `threshold`: one float.
/// - Writes `dst`: `size` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetMish32f(
    src: *const f32,
    size: usize,
    threshold: *const f32,
    dst: *mut f32,
) {
    apply("SimdSynetMish32f", src, size, dst, || {
        Ok(Function::Mish { threshold: scalar("threshold", threshold)? })
    })
}

/// x / (1 + exp(-`slope` x)). See `LK_SWISH_MAX_ERROR`.
///
/// # Safety
/// - Reads `src`: `size` floats.
/// - Reads `slope`: one float.
/// - Writes `dst`: `size` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetSwish32f(
    src: *const f32,
    size: usize,
    slope: *const f32,
    dst: *mut f32,
) {
    apply("SimdSynetSwish32f", src, size, dst, || {
        Ok(Function::Swish { slope: scalar("slope", slope)? })
    })
}

/// 1 / (1 + exp(-`slope` x)). See `LK_SIGMOID_MAX_ERROR`.
///
/// # Safety
/// - Reads `src`: `size` floats.
/// - Reads `slope`: one float.
/// - Writes `dst`: `size` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetSigmoid32f(
    src: *const f32,
    size: usize,
    slope: *const f32,
    dst: *mut f32,
) {
    apply("SimdSynetSigmoid32f", src, size, dst, || {
        Ok(Function::Sigmoid { slope: scalar("slope", slope)? })
    })
}

/// tanh(`slope` x). See `LK_TANH_MAX_ERROR`.
///
/// # Safety
/// - Reads `src`: `size` floats.
/// - Reads `slope`: one float.
/// - Writes `dst`: `size` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetTanh32f(
    src: *const f32,
    size: usize,
    slope: *const f32,
    dst: *mut f32,
) {
    apply("SimdSynetTanh32f", src, size, dst, || {
        Ok(Function::Tanh { slope: scalar("slope", slope)? })
    })
}

/// max(min(x, `shift`) + `shift`, 0) `scale` x.
///
/// # Safety
/// - Reads `src`: `size` floats.
/// - Reads `shift`, `scale`: one float.
/// - Writes `dst`: `size` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetHswish32f(
    src: *const f32,
    size: usize,
    shift: *const f32,
    scale: *const f32,
    dst: *mut f32,
) {
    apply("SimdSynetHswish32f", src, size, dst, || {
        Ok(Function::HardSwish { shift: scalar("shift", shift)?, scale: scalar("scale", scale)? })
    })
}

/// max(0, min(`scale` x + `shift`, 1)).
///
/// # Safety
/// - Reads `src`: `size` floats.
/// - Reads `scale`, `shift`: one float.
/// - Writes `dst`: `size` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetHardSigmoid32f(
    src: *const f32,
    size: usize,
    scale: *const f32,
    shift: *const f32,
    dst: *mut f32,
) {
    apply("SimdSynetHardSigmoid32f", src, size, dst, || {
        Ok(Function::HardSigmoid { scale: scalar("scale", scale)?, shift: scalar("shift", shift)? })
    })
}

/// min(max(x, `lower`), `upper`).
///
/// # Safety
/// - Reads `src`: `size` floats.
/// - Reads `lower`, `upper`: one float.
/// - Writes `dst`: `size` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetRestrictRange32f(
    src: *const f32,
    size: usize,
    lower: *const f32,
    upper: *const f32,
    dst: *mut f32,
) {
    apply("SimdSynetRestrictRange32f", src, size, dst, || {
        Ok(Function::Clamp { lower: scalar("lower", lower)?, upper: scalar("upper", upper)? })
    })
}

/// x if x > `threshold`, else ln(1 + exp(`beta` x)) / `beta`. Unlike PyTorch's, the threshold is
/// compared with x itself. See `LK_SOFTPLUS_MAX_ERROR`.
///
/// # Safety
/// - Reads `src`: `size` floats.
/// - Reads `beta`, `threshold`: one float.
/// - Writes `dst`: `size` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetSoftplus32f(
    src: *const f32,
    size: usize,
    beta: *const f32,
    threshold: *const f32,
    dst: *mut f32,
) {
    apply("SimdSynetSoftplus32f", src, size, dst, || {
        Ok(Function::Softplus {
            beta: scalar("beta", beta)?,
            threshold: scalar("threshold", threshold)?,
        })
    })
}

/// # Safety
/// Both arrays have `size` floats.
unsafe fn apply(
    name: &str,
    src: *const f32,
    size: usize,
    dst: *mut f32,
    function: impl FnOnce() -> Result<Function>,
) {
    or_neutral(name, (), || {
        if size == 0 {
            return Ok(());
        }
        sizes([("size", size)])?;
        let (src, dst) = (span("src", src, size)?, span("dst", dst, size)?);
        let function = function()?;
        trace(name, move |f| write!(f, "size={size}"), || function.apply(src, dst));
        Ok(())
    });
}
