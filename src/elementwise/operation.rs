//! The arithmetic of each element-wise operation.

use crate::isa::{Real, Vector};

/// The arithmetic of an element-wise call, from `INPUTS` inputs to `OUTPUTS` outputs.
pub trait Operation<const OUTPUTS: usize = 1, const INPUTS: usize = 2>: Copy + Sync {
    /// Whether [`Self::apply`] needs the old outputs.
    #[inline(always)]
    fn reads_outputs(self) -> bool {
        false
    }

    /// Whether its only callers have `f32`. The library then has no kernels for the other types.
    #[inline(always)]
    fn is_only_for_f32(self) -> bool {
        false
    }

    /// An operation that gives the same bits with its two inputs swapped, if there is one.
    #[inline(always)]
    fn swapped(self) -> Option<Self> {
        None
    }

    /// The new outputs, given the old ones if they are needed.
    fn apply<W: Real, V: Vector<W>>(
        self,
        inputs: [V; INPUTS],
        old: Option<[V; OUTPUTS]>,
    ) -> [V; OUTPUTS];
}

/// A scale in the working type. A NaN loses its payload, as the kernel's stores require.
#[inline(always)]
fn scale<W: Real>(scale: f64) -> W {
    W::nearest(if scale.is_nan() { f64::NAN } else { scale })
}

/// Defines c = a `$operator` b + `alpha` c.
macro_rules! accumulating {
    ($(#[$doc:meta] $name:ident: $operator:tt, commutes: $commutes:literal;)*) => {$(
        #[$doc]
        /// With an `alpha` of zero it is one IEEE operation, and the old c is not read.
        #[derive(Clone, Copy)]
        pub struct $name {
            pub alpha: f64,
        }

        impl Operation for $name {
            #[inline(always)]
            fn reads_outputs(self) -> bool {
                self.alpha != 0.0
            }

            #[inline(always)]
            fn swapped(self) -> Option<Self> {
                $commutes.then_some(self)
            }

            #[inline(always)]
            fn apply<W: Real, V: Vector<W>>(self, [a, b]: [V; 2], old: Option<[V; 1]>) -> [V; 1] {
                match old {
                    Some([c]) => [c.mul_add(c.constant(scale(self.alpha)), a $operator b)],
                    None => [a $operator b],
                }
            }
        }
    )*};
}

accumulating! {
    /// c = a / b + `alpha` c.
    Divide: /, commutes: false;
    /// c = a b + `alpha` c.
    Multiply: *, commutes: true;
}

/// c = a + `beta` b. With a `beta` of 1 or -1 it is one IEEE operation, and with zero b has no
/// effect.
#[derive(Clone, Copy)]
pub struct Add {
    /// What a is multiplied by: 1, or -1 in a subtraction that was swapped.
    sign: f64,
    beta: f64,
}

impl Add {
    #[inline(always)]
    pub fn new(beta: f64) -> Self {
        Self { sign: 1.0, beta }
    }
}

impl Operation for Add {
    #[inline(always)]
    fn swapped(self) -> Option<Self> {
        (self.beta.abs() == 1.0).then_some(Self { sign: self.beta, beta: self.sign })
    }

    #[inline(always)]
    fn apply<W: Real, V: Vector<W>>(self, [a, b]: [V; 2], _: Option<[V; 1]>) -> [V; 1] {
        let (sign, beta) = (a.constant(W::nearest(self.sign)), b.constant(scale(self.beta)));
        [if self.beta == 0.0 { a } else { b.mul_add(beta, a * sign) }]
    }
}

/// c = a if a > 0, else a b.
#[derive(Clone, Copy)]
pub struct Prelu;

impl Operation for Prelu {
    #[inline(always)]
    fn is_only_for_f32(self) -> bool {
        true
    }

    #[inline(always)]
    fn apply<W: Real, V: Vector<W>>(self, [a, b]: [V; 2], _: Option<[V; 1]>) -> [V; 1] {
        [a.leaky(b)]
    }
}

/// For c = a / b, the gradient of a, and the negated gradient of b. It forms neither b² nor dc a,
/// as those could overflow or underflow where the result does not.
#[inline(always)]
pub(super) fn quotient_gradients<W: Real, V: Vector<W>>([dc, a, b]: [V; 3]) -> [V; 2] {
    let by_a = dc / b;
    [by_a, by_a * (a / b)]
}

/// The gradients of a / b, from dc, a and b.
#[derive(Clone, Copy)]
pub(super) struct BothGradients {
    /// Whether they are added to da and db.
    pub adds: bool,
}

impl Operation<2, 3> for BothGradients {
    #[inline(always)]
    fn reads_outputs(self) -> bool {
        self.adds
    }

    #[inline(always)]
    fn apply<W: Real, V: Vector<W>>(self, inputs: [V; 3], old: Option<[V; 2]>) -> [V; 2] {
        let [by_a, minus_by_b] = quotient_gradients(inputs);
        let [da, db] = old.unwrap_or([by_a.constant(W::from(-0.0)); 2]);
        [da + by_a, db - minus_by_b]
    }
}

/// The gradient of b, in the one output.
#[derive(Clone, Copy)]
pub(super) struct DivisorGradient {
    /// Whether the output gets the gradient of a too, in a call in which both are the same array.
    pub with_a: bool,
    pub adds: bool,
}

impl Operation<1, 3> for DivisorGradient {
    #[inline(always)]
    fn reads_outputs(self) -> bool {
        self.adds
    }

    #[inline(always)]
    fn apply<W: Real, V: Vector<W>>(self, inputs: [V; 3], old: Option<[V; 1]>) -> [V; 1] {
        let [by_a, minus_by_b] = quotient_gradients(inputs);
        let [old] = old.unwrap_or([by_a.constant(W::from(-0.0))]);
        [if self.with_a { old + by_a } else { old } - minus_by_b]
    }
}
