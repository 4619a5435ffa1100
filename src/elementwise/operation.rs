//! What becomes of two elements that meet.

use crate::isa::Vector;

/// The arithmetic of an element-wise call.
pub trait Operation: Copy {
    /// Whether [`Self::apply`] needs the old output.
    #[inline(always)]
    fn reads_output(self) -> bool {
        false
    }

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

/// c = a + b.
#[derive(Clone, Copy)]
pub struct Add;

impl Operation for Add {
    #[inline(always)]
    fn apply<V: Vector>(self, a: V, b: V, _: Option<V>) -> V {
        a + b
    }
}

/// c = a if a > 0, else a b.
#[derive(Clone, Copy)]
pub struct Prelu;

impl Operation for Prelu {
    #[inline(always)]
    fn apply<V: Vector>(self, a: V, b: V, _: Option<V>) -> V {
        a.leaky(b)
    }
}
