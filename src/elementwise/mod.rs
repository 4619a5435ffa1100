//! Element-wise arithmetic on tensors with any strides.
//!
//! [`broadcast`] restates each way in which elements meet as layouts with equally many elements, the
//! planner turns those into planes, and [`planes`] turns a plane into contiguous rows for an
//! [`Operation`]. An element's result depends on its operands alone, so no plan changes a bit.

mod broadcast;
mod planes;

pub use broadcast::Broadcast;

use crate::isa::Vector;
use crate::runtime::Result;
use crate::tensor::{Tensor, TensorMut};

/// The arithmetic of an element-wise call.
pub trait Operation: Copy {
    /// Whether [`Self::apply`] needs the old output.
    fn reads_output(self) -> bool;

    /// The new output, given the old one if it is needed.
    fn apply<V: Vector>(self, a: V, b: V, c: Option<V>) -> V;
}

/// c = a / b + `alpha` c. With an `alpha` of zero it is one IEEE division, and c has no effect.
#[derive(Clone, Copy)]
pub struct Divide {
    pub alpha: f32,
}

impl Operation for Divide {
    #[inline(always)]
    fn reads_output(self) -> bool {
        self.alpha != 0.0
    }

    #[inline(always)]
    fn apply<V: Vector>(self, a: V, b: V, c: Option<V>) -> V {
        match c {
            Some(c) => c.mul_add(c.constant(self.alpha), a / b),
            None => a / b,
        }
    }
}

/// Computes `c`, as if `a` and `b` were read before it is written. The shapes suit `broadcast`.
#[inline]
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
