//! hpt: softmax over one axis of a strided tensor.

use super::lanekit::{LkStatus, LkTensor};
use super::support::descriptor::Descriptor;
use super::support::with_status;
use crate::runtime::trace;
use crate::softmax::softmax;
use crate::tensor::Layout;

/// Writes the softmax of `in` along `axis` to `out`. Both are f32 and have the same shape, each
/// with strides of its own; they may be the same view. `axis` lies in [-ndim, ndim), or is 0 or -1
/// if there is no axis.
///
/// Within a lane (the elements that differ only on `axis`), with d = x - max x, the result is y =
/// exp(d) / sum of exp(d). `LK_SOFTMAX_MAX_ERROR` bounds its error at any length and layout.
/// Negative infinity gives exactly 0. A lane with a NaN, with
/// positive infinity, or with nothing but negative infinity becomes all NaN, and affects no other
/// lane.
///
/// # Safety
/// Both descriptors are true to `LkTensor`, and no other thread writes their elements meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hpt_softmax(
    r#in: *const LkTensor,
    out: *const LkTensor,
    axis: i64,
) -> LkStatus {
    const NAME: &str = "hpt_softmax";
    with_status(NAME, || {
        // SAFETY: the caller vouches for the descriptors.
        let (from, to) = unsafe { (Descriptor::read("in", r#in)?, Descriptor::read("out", out)?) };
        let (mut in_layout, mut out_layout) = (Layout::default(), Layout::default());
        let (input, output) = (from.input(&mut in_layout)?, to.output(&mut out_layout)?);
        to.require_shape_of(from)?;
        let axis = from.axis("axis", axis)?;
        trace(NAME, move || format!("{from} axis={axis}"), || softmax(input, output, axis))
    })
}
