//! Two vectors as one of twice the width.

use std::ops::{Add, Div, Mul, Sub};

use super::{Real, Vector};

/// The lower and the upper lanes. It builds sixteen lanes from narrower registers, and unrolls a
/// loop without a second copy of its body.
#[derive(Clone, Copy)]
pub struct Pair<V>(pub(super) V, pub(super) V);

impl<V> Pair<V> {
    #[inline(always)]
    pub fn new(lower: V, upper: V) -> Self {
        Self(lower, upper)
    }

    /// The lower lanes, and the upper ones.
    #[inline(always)]
    pub fn halves(self) -> [V; 2] {
        [self.0, self.1]
    }
}

macro_rules! operators {
    ($($operator:ident::$method:ident),*) => {$(
        impl<V: $operator<Output = V>> $operator for Pair<V> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0), self.1.$method(other.1))
            }
        }
    )*};
}

operators!(Add::add, Sub::sub, Mul::mul, Div::div);

macro_rules! bit_operations {
    ($($method:ident: $operand:ty),*) => {$(
        #[inline(always)]
        fn $method(self, operand: $operand) -> Self {
            Self(self.0.$method(operand), self.1.$method(operand))
        }
    )*};
}

// SAFETY: the halves have `V::LANES` lanes each, and together access exactly `len` floats.
unsafe impl<T: Real, V: Vector<T>> Vector<T> for Pair<V> {
    type Isa = V::Isa;
    type Mask = [V::Mask; 2];
    const LANES: usize = 2 * V::LANES;

    #[inline(always)]
    fn isa(self) -> V::Isa {
        self.0.isa()
    }

    #[inline(always)]
    fn splat(isa: V::Isa, value: T) -> Self {
        let half = V::splat(isa, value);
        Self(half, half)
    }

    #[inline(always)]
    unsafe fn load(isa: V::Isa, source: *const T, len: usize) -> Self {
        // SAFETY: the halves split the caller's `len` floats, and neither part is empty.
        unsafe {
            if len > V::LANES {
                let upper = V::load(isa, source.add(V::LANES), len - V::LANES);
                Self(V::load(isa, source, V::LANES), upper)
            } else {
                Self(V::load(isa, source, len), V::zero(isa))
            }
        }
    }

    #[inline(always)]
    unsafe fn store(self, target: *mut T, len: usize) {
        // SAFETY: the halves split the caller's `len` floats, and neither part is empty.
        unsafe {
            if len > V::LANES {
                self.0.store(target, V::LANES);
                self.1.store(target.add(V::LANES), len - V::LANES);
            } else {
                self.0.store(target, len);
            }
        }
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(self.0.mul_add(factor.0, addend.0), self.1.mul_add(factor.1, addend.1))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0), self.1.max(other.1))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.min(other.1))
    }

    #[inline(always)]
    fn lt(self, other: Self) -> Self::Mask {
        [self.0.lt(other.0), self.1.lt(other.1)]
    }

    #[inline(always)]
    fn first(isa: V::Isa, len: usize) -> Self::Mask {
        [V::first(isa, len), V::first(isa, len.saturating_sub(V::LANES))]
    }

    #[inline(always)]
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
        Self(V::select(mask[0], yes.0, no.0), V::select(mask[1], yes.1, no.1))
    }

    #[inline(always)]
    fn bits_add(self, other: Self) -> Self {
        Self(self.0.bits_add(other.0), self.1.bits_add(other.1))
    }

    bit_operations!(bits_and: T::Bits, bits_shl: u32, bits_shr: u32);

    #[inline(always)]
    fn unless_nan(self, value: Self) -> Self {
        Self(self.0.unless_nan(value.0), self.1.unless_nan(value.1))
    }

    #[inline(always)]
    fn in_order(self) -> Self {
        Self(self.0.in_order(), self.1.in_order())
    }

    #[inline(always)]
    fn sum(self) -> T {
        (self.0 + self.1).sum()
    }

    #[inline(always)]
    fn greatest(self) -> T {
        self.0.max(self.1).greatest()
    }
}
