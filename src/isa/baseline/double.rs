//! Two lanes of `f64`.

use bytemuck::cast;
use wide::{f64x2, u64x2};

use super::Baseline;
use crate::isa::Vector;

// SAFETY: the type has two lanes, and no access goes past `len`.
unsafe impl Vector<f64> for f64x2 {
    type Isa = Baseline;
    type Mask = Self;
    const LANES: usize = 2;

    #[inline(always)]
    fn isa(self) -> Baseline {
        Baseline
    }

    #[inline(always)]
    fn splat(_: Baseline, value: f64) -> Self {
        Self::from([value; 2])
    }

    #[inline(always)]
    unsafe fn load(_: Baseline, source: *const f64, len: usize) -> Self {
        // SAFETY: each arm reads `len` floats.
        unsafe {
            if len == 1 {
                Self::from([*source, 0.0])
            } else {
                source.cast::<Self>().read_unaligned()
            }
        }
    }

    #[inline(always)]
    unsafe fn store(self, target: *mut f64, len: usize) {
        // SAFETY: each arm writes `len` floats.
        unsafe {
            if len == 1 {
                target.write(self.to_array()[0])
            } else {
                target.cast::<Self>().write_unaligned(self)
            }
        }
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        f64x2::mul_add(self, factor, addend)
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        self.simd_gt(other).select(self, other)
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        self.simd_lt(other).select(self, other)
    }

    #[inline(always)]
    fn lt(self, other: Self) -> Self {
        self.simd_lt(other)
    }

    #[inline(always)]
    fn first(_: Baseline, len: usize) -> Self {
        Self::from([0.0, 1.0]).simd_lt(Self::from([len.min(2) as f64; 2]))
    }

    #[inline(always)]
    fn select(mask: Self, yes: Self, no: Self) -> Self {
        mask.select(yes, no)
    }

    #[inline(always)]
    fn bits_add(self, other: Self) -> Self {
        cast(self.to_bits() + other.to_bits())
    }

    #[inline(always)]
    fn bits_and(self, mask: u64) -> Self {
        cast(self.to_bits() & u64x2::splat(mask))
    }

    #[inline(always)]
    fn bits_shl(self, count: u32) -> Self {
        cast(self.to_bits() << count)
    }

    #[inline(always)]
    fn bits_shr(self, count: u32) -> Self {
        cast(self.to_bits() >> count)
    }

    #[inline(always)]
    fn sum(self) -> f64 {
        let [a, b] = self.to_array();
        a + b
    }

    #[inline(always)]
    fn greatest(self) -> f64 {
        let [a, b] = self.to_array();
        if a > b { a } else { b }
    }
}
