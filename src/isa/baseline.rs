//! The back end that every CPU runs, on the `wide` crate: SSE2, NEON or plain code.

use bytemuck::cast;
use wide::{f32x4, u32x4};

use super::{Isa, Pair, Register, Vector};

/// The token of the instruction set that the library was compiled for.
#[derive(Clone, Copy)]
pub struct Baseline;

impl Isa for Baseline {
    type F32 = f32x4;
    type F32x16 = Pair<Pair<f32x4>>;
    const REGISTERS: usize = if cfg!(target_arch = "aarch64") { 32 } else { 16 };

    #[inline(never)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        kernel()
    }
}

impl Vector for f32x4 {
    type Isa = Baseline;
    type Mask = Self;
    const LANES: usize = 4;

    #[inline(always)]
    fn isa(self) -> Baseline {
        Baseline
    }

    #[inline(always)]
    fn splat(_: Baseline, value: f32) -> Self {
        Self::from_array([value; 4])
    }

    #[inline(always)]
    unsafe fn load(_: Baseline, source: *const f32, len: usize) -> Self {
        // SAFETY: each arm reads `len` floats.
        unsafe {
            match len {
                1 => Self::from_array([*source, 0.0, 0.0, 0.0]),
                2 => Self::from_array([*source, *source.add(1), 0.0, 0.0]),
                3 => Self::from_array([*source, *source.add(1), *source.add(2), 0.0]),
                _ => source.cast::<Self>().read_unaligned(),
            }
        }
    }

    #[inline(always)]
    unsafe fn store(self, target: *mut f32, len: usize) {
        let [a, b, c, _] = self.to_array();
        // SAFETY: each arm writes `len` floats.
        unsafe {
            match len {
                1 => target.write(a),
                2 => target.cast::<[f32; 2]>().write([a, b]),
                3 => target.cast::<[f32; 3]>().write([a, b, c]),
                _ => target.cast::<Self>().write_unaligned(self),
            }
        }
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        f32x4::mul_add(self, factor, addend)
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
        Self::from_array([0.0, 1.0, 2.0, 3.0]).simd_lt(Self::from_array([len.min(4) as f32; 4]))
    }

    #[inline(always)]
    fn select(mask: Self, yes: Self, no: Self) -> Self {
        mask.select(yes, no)
    }

    #[inline(always)]
    fn bits_add(self, value: u32) -> Self {
        cast(self.to_bits() + u32x4::splat(value))
    }

    #[inline(always)]
    fn bits_and(self, mask: u32) -> Self {
        cast(self.to_bits() & u32x4::splat(mask))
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
    fn sum(self) -> f32 {
        let [a, b, c, d] = self.to_array();
        (a + c) + (b + d)
    }

    #[inline(always)]
    fn greatest(self) -> f32 {
        let max = |x: f32, y: f32| if x > y { x } else { y };
        let [a, b, c, d] = self.to_array();
        max(max(a, c), max(b, d))
    }
}

impl Register for f32x4 {
    #[inline(always)]
    unsafe fn load_quads(isa: Baseline, source: *const f32, _: isize) -> Self {
        // SAFETY: the only quad is at `source`.
        unsafe { Vector::load(isa, source, 4) }
    }

    #[inline(always)]
    unsafe fn store_quads(self, target: *mut f32, _: isize) {
        // SAFETY: the only quad is at `target`.
        unsafe { Vector::store(self, target, 4) }
    }

    #[inline(always)]
    fn transpose_quads(rows: [Self; 4]) -> [Self; 4] {
        Self::transpose(rows)
    }

    #[inline(always)]
    fn recip_sqrt_estimate(self) -> Self {
        self.recip_sqrt()
    }
}
