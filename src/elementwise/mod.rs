//! Element-wise arithmetic on tensors with any strides.
//!
//! [`broadcast`] restates each way in which elements meet as layouts with equally many elements,
//! the planner turns those into planes, and [`planes`] turns a plane into contiguous pieces for the
//! [`row`] kernel. An element's result depends on its operands alone, so no plan changes a bit.

mod broadcast;
mod combine;
mod operation;
mod planes;
mod row;

pub use broadcast::Broadcast;
pub use combine::Combination;
pub use operation::{Add, Divide, Operation, Prelu};

use crate::isa::dispatch;
use crate::runtime::Result;
use crate::tensor::{Tensor, TensorMut};
use crate::view::{Span, SpanMut};

/// The short way for the commonest call, which needs no plan: computes `c` and returns true if the
/// spans are equally long, and each input is either `c` itself or apart from it.
#[inline(always)]
pub fn try_contiguous(operation: impl Operation, a: Span, b: Span, c: SpanMut) -> bool {
    let suits = |input: Span| input.len() == c.len() && (!input.overlaps(c) || input.coincides(c));
    let suited = suits(a) && suits(b);
    if suited {
        dispatch!(|isa| row::compute(isa, operation, a, row::Second::Row(b), c));
    }
    suited
}

/// Computes `c`, as if `a` and `b` were read before it is written. The shapes suit `broadcast`.
pub fn apply(
    operation: impl Operation,
    a: Tensor,
    b: Tensor,
    c: TensorMut,
    broadcast: Broadcast,
) -> Result<()> {
    if c.layout.count() == 0 {
        return Ok(());
    }
    let (mut a_spare, mut b_spare) = (None, None);
    let (a, b) = (a.apart_from(c, &mut a_spare)?, b.apart_from(c, &mut b_spare)?);
    broadcast.for_each_piece([c.layout, a.layout, b.layout], |[in_c, in_a, in_b]| {
        planes::apply(operation, a.viewed_as(in_a), b.viewed_as(in_b), c.viewed_as(in_c));
    });
    Ok(())
}
