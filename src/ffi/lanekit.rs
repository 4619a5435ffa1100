//! lanekit: the library itself, and the types and rules that all its headers share.
//!
//! Refusals. A function refuses bad arguments before it writes anything. One that returns an
//! `LkStatus` says so there. Any other does nothing and returns the neutral value that its comment
//! gives. Both kinds set `lk_last_error` and `lk_take_status`. No function exits or unwinds.
//!
//! Pointers. Each needs only the alignment of its element type, and is not NULL unless its comment
//! allows that or its extent is 0. Nothing outside the stated extents is read or written. No
//! pointer is kept after a call, unless its comment says so. A refusal of a NULL or misaligned
//! pointer is safe; each "Safety" section speaks of the pointers that pass those checks.
//!
//! Limits. An array or a tensor has at most 2^46 elements, counting its gaps, and a path at most
//! 4096 bytes. More is refused at once. If memory runs out the status is `LK_OUT_OF_MEMORY`;
//! outputs may then be partly written, and every handle stays usable.
//!
//! Options. A struct of options starts with its size, from that of its first release up to 4096
//! bytes. Fields that an older header lacks take their defaults. Those of a newer header must be 0.
//!
//! Environment, read on first use. `LANEKIT_ISA` is a ceiling on `lk_isa`. `LANEKIT_NUM_THREADS` is
//! the first value of `lk_set_num_threads`. `LANEKIT_VERBOSE=1` prints a line on stderr for each
//! dense, tensor or batch call.

use std::ffi::{c_char, c_void};

use super::support::{self, arguments, or_neutral, with_status};
use crate::{isa, runtime};

/// The outcome of a call: `LK_OK`, or why it was refused.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LkStatus(pub i32);

/// Done.
pub const LK_OK: LkStatus = LkStatus(0);
/// An argument breaks a rule, or the call came out of order.
pub const LK_INVALID_ARGUMENT: LkStatus = LkStatus(1);
/// The function does not take this element type or device.
pub const LK_UNSUPPORTED: LkStatus = LkStatus(2);
/// An allocation failed.
pub const LK_OUT_OF_MEMORY: LkStatus = LkStatus(3);
/// A file could not be read or written.
pub const LK_IO_FAILED: LkStatus = LkStatus(4);
/// A file's content is not what its format allows.
pub const LK_MALFORMED_FILE: LkStatus = LkStatus(5);
/// The caller cancelled the work.
pub const LK_CANCELLED: LkStatus = LkStatus(6);
/// A check inside the library failed. Outputs may be partly written.
pub const LK_INTERNAL_ERROR: LkStatus = LkStatus(7);

/// The only `device_type` that the library takes.
pub const LK_DEVICE_CPU: i32 = 1;

/// The `code` of signed integers.
pub const LK_DTYPE_INT: u8 = 0;
/// The `code` of unsigned integers.
pub const LK_DTYPE_UINT: u8 = 1;
/// The `code` of IEEE floats.
pub const LK_DTYPE_FLOAT: u8 = 2;
/// The `code` of bfloat16.
pub const LK_DTYPE_BFLOAT: u8 = 4;
/// The `code` of one-byte booleans.
pub const LK_DTYPE_BOOL: u8 = 6;

/// ELU's error is at most this times max(1, |y|), for any finite x and an alpha of 1.
pub const LK_ELU_MAX_ERROR: f32 = 2e-7;
/// GELU's error is at most this times max(1, |y|), for any finite x.
pub const LK_GELU_MAX_ERROR: f32 = 3e-7;
/// Mish's error is at most this times max(1, |y|), for any finite x.
pub const LK_MISH_MAX_ERROR: f32 = 4e-7;
/// The sigmoid's error is at most this, for any finite x and a slope of 1.
pub const LK_SIGMOID_MAX_ERROR: f32 = 2e-7;
/// Softplus's error is at most this times max(1, |y|), for any finite x and a beta of 1.
pub const LK_SOFTPLUS_MAX_ERROR: f32 = 3e-7;
/// Swish's error is at most this times max(1, |y|), for any finite x and a slope of 1.
pub const LK_SWISH_MAX_ERROR: f32 = 3e-7;
/// The error of tanh is at most this, for any finite x and a slope of 1.
pub const LK_TANH_MAX_ERROR: f32 = 4e-7;
/// The relative error of a softmax in f32 is at most this plus 2^-23 |d|, where d is the element's
/// distance below the greatest of its lane. A result below 2^-125 may be 0.
pub const LK_SOFTMAX_MAX_ERROR: f32 = 3.8e-6;

/// Where a tensor's elements are, as in DLPack.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct LkDevice {
    /// `LK_DEVICE_CPU`.
    pub device_type: i32,
    /// Ignored.
    pub device_id: i32,
}

/// An element type, as in DLPack. f32 is `{LK_DTYPE_FLOAT, 32, 1}`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LkDataType {
    /// One of the `LK_DTYPE_` constants.
    pub code: u8,
    /// The bits in an element.
    pub bits: u8,
    /// Always 1.
    pub lanes: u16,
}

/// A strided view, with the layout of DLPack's `DLTensor`. The library only reads descriptors.
///
/// Element (i0, i1, ...) is `i0 * strides[0] + i1 * strides[1] + ...` elements from the address
/// `data + byte_offset`. An input takes any strides, negative and zero included. An output's
/// elements must be distinct: stride 0 on an extent above 1 is refused, and so are more elements
/// than its addresses can hold. Other self-overlap leaves its values unspecified. Gaps between
/// elements are never touched.
///
/// A result is as if all inputs were read before any output is written. An output that is the very
/// view of an input costs nothing, and nor do views that interleave at a regular period, such as
/// the even and the odd columns of an array. An input that may otherwise share an element with an
/// output is copied.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct LkTensor {
    /// May be NULL if an extent is 0.
    pub data: *mut c_void,
    /// The CPU.
    pub device: LkDevice,
    /// 0 to 32. With 0 there is one element.
    pub ndim: i32,
    /// The element type.
    pub dtype: LkDataType,
    /// `ndim` extents, the outermost first, each at least 0.
    pub shape: *mut i64,
    /// `ndim` strides in elements, or NULL for row-major order.
    pub strides: *mut i64,
    /// Added to `data`; at most 2^48.
    pub byte_offset: u64,
}

/// The library's version, such as "0.1.0", as a static string.
#[unsafe(no_mangle)]
pub extern "C" fn lk_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The back end in use, as a static string: "avx512", "avx2", "sse2", "neon" or "portable".
#[unsafe(no_mangle)]
pub extern "C" fn lk_isa() -> *const c_char {
    or_neutral("lk_isa", c"".as_ptr(), || Ok(isa::level().name().as_ptr()))
}

/// The text of the calling thread's latest refusal, which names the function, the argument, its
/// value and the rule; an empty string before the first. It is valid until that thread's next call.
#[unsafe(no_mangle)]
pub extern "C" fn lk_last_error() -> *const c_char {
    support::last_error()
}

/// The status of the calling thread's latest refusal, which this call resets to `LK_OK`. A call
/// that succeeds leaves it alone, so one check can follow many calls that return no status.
#[unsafe(no_mangle)]
pub extern "C" fn lk_take_status() -> LkStatus {
    support::take_status()
}

/// The most threads that one call uses, the caller's included. It starts at 1.
#[unsafe(no_mangle)]
pub extern "C" fn lk_get_num_threads() -> i32 {
    or_neutral("lk_get_num_threads", 1, || Ok(runtime::num_threads() as i32))
}

/// Sets `lk_get_num_threads` for the whole process, to at most the machine's logical CPUs. 0 asks
/// for every CPU that the process may use, counting affinity and quotas. A negative count is
/// refused.
///
/// Threads start when a call first needs them, and are kept. No result depends on their number.
#[unsafe(no_mangle)]
pub extern "C" fn lk_set_num_threads(threads: i32) -> LkStatus {
    with_status("lk_set_num_threads", || {
        let threads = arguments::at_least(0, "threads", threads)?;
        if threads == 0 {
            // The quotas are read from files.
            runtime::require_headroom()?;
        }
        runtime::set_num_threads(threads);
        Ok(())
    })
}
