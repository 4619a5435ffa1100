//! How tensors are described.

use std::ffi::c_int;

use crate::runtime::{Result, require};

/// The order of a tensor's axes.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SimdTensorFormatType(pub c_int);

/// Refused by every function.
pub const SimdTensorFormatUnknown: SimdTensorFormatType = SimdTensorFormatType(-1);
/// Channels by positions.
pub const SimdTensorFormatNchw: SimdTensorFormatType = SimdTensorFormatType(0);
/// Positions by channels.
pub const SimdTensorFormatNhwc: SimdTensorFormatType = SimdTensorFormatType(1);

impl SimdTensorFormatType {
    /// The extents of the two axes, and which of them counts the channels.
    pub(super) fn axes(self, channels: usize, spatial: usize) -> Result<([usize; 2], usize)> {
        let known = matches!(self, SimdTensorFormatNchw | SimdTensorFormatNhwc);
        require!(known, "format", self.0, "be 0 (Nchw) or 1 (Nhwc)");
        Ok(match self {
            SimdTensorFormatNchw => ([channels, spatial], 0),
            _ => ([spatial, channels], 1),
        })
    }
}

/// The type of a tensor's elements. Each `Init` function says which it takes.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SimdTensorDataType(pub c_int);

/// None.
pub const SimdTensorDataUnknown: SimdTensorDataType = SimdTensorDataType(-1);
/// `float`.
pub const SimdTensorData32f: SimdTensorDataType = SimdTensorDataType(0);
/// `int32_t`.
pub const SimdTensorData32i: SimdTensorDataType = SimdTensorDataType(1);
/// `int8_t`.
pub const SimdTensorData8i: SimdTensorDataType = SimdTensorDataType(2);
/// `uint8_t`.
pub const SimdTensorData8u: SimdTensorDataType = SimdTensorDataType(3);
/// `int64_t`.
pub const SimdTensorData64i: SimdTensorDataType = SimdTensorDataType(4);
/// `uint64_t`.
pub const SimdTensorData64u: SimdTensorDataType = SimdTensorDataType(5);
/// A truth value.
pub const SimdTensorDataBool: SimdTensorDataType = SimdTensorDataType(6);
/// bfloat16: the upper half of a `float`.
pub const SimdTensorData16b: SimdTensorDataType = SimdTensorDataType(7);
/// IEEE binary16.
pub const SimdTensorData16f: SimdTensorDataType = SimdTensorDataType(8);
