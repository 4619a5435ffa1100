//! Statuses, error bounds and tensors.

use std::ffi::c_void;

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
/// distance below the greatest of its row. A result below 2^-125 may be 0.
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
