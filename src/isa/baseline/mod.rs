//! The back end that every CPU runs, on the `wide` crate: SSE2, NEON or plain code.

#[cfg(target_arch = "aarch64")]
pub mod dot_product;
mod double;
#[cfg_attr(all(target_arch = "aarch64", target_feature = "neon"), path = "neon.rs")]
mod extras;
mod integers;

use bytemuck::cast;
use wide::{f32x4, f64x2, i32x4, u32x4};

use super::{Integers, Isa, Pair, Register, Vector};

/// The token of the instruction set that the library was compiled for.
#[derive(Clone, Copy)]
pub struct Baseline;

impl Isa for Baseline {
    type F32 = f32x4;
    type F32x16 = Pair<Pair<f32x4>>;
    type F64 = f64x2;
    type F64x16 = Pair<Pair<Pair<f64x2>>>;
    const REGISTERS: usize = if cfg!(target_arch = "aarch64") { 32 } else { 16 };
    const UNROLLS: bool = !cfg!(target_arch = "x86_64");

    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        kernel()
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn call<A, R>(self, argument: A, work: impl FnOnce(A) -> R) -> R {
        // The compiler inlines a cold function only if little is left of it, as of a load whose
        // length is a constant. Windows' calling convention works on every system. It preserves ten
        // vector registers, where System V's has the caller save them all.
        #[cold]
        #[inline]
        extern "win64-unwind" fn shared<A, R>(argument: A, work: impl FnOnce(A) -> R) -> R {
            work(argument)
        }
        shared(argument, work)
    }

    #[inline(always)]
    fn integers(self) -> impl Integers<Isa = Self> {
        i32x4::ZERO
    }

    /// This CPU may have no fused multiply-add, and the library function for one is slow.
    #[cfg(not(any(target_arch = "aarch64", target_feature = "fma")))]
    #[inline(always)]
    fn mul_add(self, a: f32, factor: f32, addend: f32) -> f32 {
        a * factor + addend
    }
}

// SAFETY: the type has four lanes, and no access goes past `len`.
unsafe impl Vector for f32x4 {
    type Isa = Baseline;
    type Mask = Self;
    const LANES: usize = 4;

    #[inline(always)]
    fn isa(self) -> Baseline {
        Baseline
    }

    #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
    #[inline(always)]
    fn in_order(self) -> Self {
        extras::in_order(self)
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
        cast(wide::i32x4::from([len.min(4) as i32; 4]).simd_gt(wide::i32x4::from([0, 1, 2, 3])))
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

// SAFETY: the register is one quad.
unsafe impl Register for f32x4 {
    #[inline(always)]
    fn read_upper_halves(_: Baseline, source: &[u16]) -> Self {
        extras::from_upper_halves(source[..4].try_into().unwrap())
    }

    #[inline(always)]
    fn write_upper_halves(self, target: &mut [u16]) {
        target[..4].copy_from_slice(&extras::upper_halves(self));
    }

    #[inline(always)]
    fn read_f16(_: Baseline, source: &[u16]) -> Self {
        extras::from_f16(source[..4].try_into().unwrap())
    }

    #[inline(always)]
    fn write_f16(self, target: &mut [u16]) {
        target[..4].copy_from_slice(&extras::to_f16(self));
    }

    #[inline(always)]
    fn bits_or(self, other: Self) -> Self {
        self | other
    }

    #[inline(always)]
    fn greater_magnitude(self, other: Self) -> Self {
        if cfg!(target_arch = "x86_64") {
            // SSE2 has no maximum of integers. A NaN comes through one of these, and stays a NaN.
            return self.fast_max(other) | other.fast_max(self);
        }
        cast(self.to_bits().max(other.to_bits()))
    }

    #[inline(always)]
    fn greatest_magnitude(self) -> f32 {
        let [_, _, c, d] = self.to_array();
        let two = self.greater_magnitude(Self::from_array([c, d, c, d]));
        two.greater_magnitude(two.constant(two.to_array()[1])).to_array()[0]
    }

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
    fn transpose_pairs(rows: [Self; 2]) -> [Self; 2] {
        let [[a, b], [c, d]]: [[u64; 2]; 2] = bytemuck::cast(rows);
        bytemuck::cast([[a, c], [b, d]])
    }

    #[inline(always)]
    fn sums<const N: usize>(groups: [[Self; 4]; N]) -> [Self; N] {
        let mut sums = [Self::ZERO; N];
        for (sums, group) in sums.iter_mut().zip(groups) {
            let [a, b, c, d] = Self::transpose(group);
            *sums = (a + c) + (b + d);
        }
        sums
    }

    #[inline(always)]
    fn any_sign(self) -> bool {
        self.to_bitmask() != 0
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        f32x4::sqrt(self)
    }

    #[inline(always)]
    fn recip_sqrt_estimate(self) -> Self {
        self.recip_sqrt()
    }
}
