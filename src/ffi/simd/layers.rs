//! The layers in which elements of several arrays meet.

use std::ffi::c_int;

use super::SimdTensorFormatType;
use crate::elementwise::{self, Add, Combination, Operation, Pairing, Prelu};
use crate::ffi::support::arguments::{checked, elements, sizes, slice, span, tensor, tensor_mut};
use crate::ffi::support::or_neutral;
use crate::runtime::{Error, require, trace};
use crate::view::Span;

/// x if x > 0, else x times the `slope` of its channel.
///
/// # Safety
/// - Reads `src`: `channels` x `spatial` floats.
/// - Reads `slope`: `channels` floats.
/// - Writes `dst`: `channels` x `spatial` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetPreluLayerForward(
    src: *const f32,
    slope: *const f32,
    channels: usize,
    spatial: usize,
    dst: *mut f32,
    format: SimdTensorFormatType,
) {
    let inputs = [("src", src), ("slope", slope)];
    per_channel("SimdSynetPreluLayerForward", Prelu, inputs, [channels, spatial], dst, format)
}

/// Adds the `bias` of its channel to each element of `dst`.
///
/// # Safety
/// - Reads `bias`: `channels` floats.
/// - Updates `dst`: `channels` x `spatial` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetAddBias(
    bias: *const f32,
    channels: usize,
    spatial: usize,
    dst: *mut f32,
    format: SimdTensorFormatType,
) {
    let inputs = [("dst", dst.cast_const()), ("bias", bias)];
    per_channel("SimdSynetAddBias", Add::new(1.0), inputs, [channels, spatial], dst, format)
}

/// # Safety
/// `b` has `channels` floats, and the others `channels` x `spatial`.
unsafe fn per_channel(
    function: &str,
    operation: impl Operation,
    [a, b]: [(&str, *const f32); 2],
    [channels, spatial]: [usize; 2],
    dst: *mut f32,
    format: SimdTensorFormatType,
) {
    or_neutral(function, (), || {
        let (extents, axis) = format.axes(channels, spatial)?;
        if elements("channels * spatial", extents)? == 0 {
            return Ok(());
        }
        let (shape, per_channel) = (&extents.map(|extent| extent as i64), &[channels as i64]);
        let (a, b) = (tensor(a.0, a.1, shape)?, tensor(b.0, b.1, per_channel)?);
        let dst = tensor_mut("dst", dst, shape)?;
        let work = || elementwise::apply(operation, a, b, dst, Pairing::Vector(axis as i32));
        trace(function, move |f| write!(f, "channels={channels} spatial={spatial}"), work)
    });
}

/// How `SimdSynetEltwiseLayerForward` combines its arrays.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SimdSynetEltwiseOperationType(pub c_int);

/// Their product.
pub const SimdSynetEltwiseOperationProduct: SimdSynetEltwiseOperationType =
    SimdSynetEltwiseOperationType(0);
/// The sum of each times its weight.
pub const SimdSynetEltwiseOperationSum: SimdSynetEltwiseOperationType =
    SimdSynetEltwiseOperationType(1);
/// Their maximum, which is unspecified if one is NaN.
pub const SimdSynetEltwiseOperationMax: SimdSynetEltwiseOperationType =
    SimdSynetEltwiseOperationType(2);
/// Their minimum, likewise.
pub const SimdSynetEltwiseOperationMin: SimdSynetEltwiseOperationType =
    SimdSynetEltwiseOperationType(3);

/// Combines `count` arrays, at least 2, element by element. Only a sum reads `weight`. `dst` may be
/// any of the arrays.
///
/// # Safety
/// `src` and `weight` have `count` elements, and each array has `size` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetEltwiseLayerForward(
    src: *const *const f32,
    weight: *const f32,
    count: usize,
    size: usize,
    r#type: SimdSynetEltwiseOperationType,
    dst: *mut f32,
) {
    const NAME: &str = "SimdSynetEltwiseLayerForward";
    or_neutral(NAME, (), || {
        if size == 0 {
            return Ok(());
        }
        sizes([("count", count), ("size", size)])?;
        require!(count >= 2, "count", count, "be at least 2");
        let combination = match r#type {
            SimdSynetEltwiseOperationProduct => Combination::Product,
            SimdSynetEltwiseOperationSum => {
                Combination::WeightedSum(span("weight", weight, count)?)
            }
            SimdSynetEltwiseOperationMax => Combination::Max,
            SimdSynetEltwiseOperationMin => Combination::Min,
            unknown => return Err(Error::invalid("type", unknown.0, "lie in 0 to 3")),
        };
        let (src, dst) = (slice("src", src, count)?, span("dst", dst, size)?);
        for (index, &array) in src.iter().enumerate() {
            checked(format_args!("src[{index}]"), array, size)?;
        }
        let work = || combination.apply(count, |index| Span::from_raw(src[index], size), dst);
        trace(NAME, move |f| write!(f, "count={count} size={size}"), work);
        Ok(())
    });
}
