//! NEON's dot-product extension, in which four products of signed bytes and their sum are one
//! instruction.

use std::arch::aarch64::int32x4_t;
use std::arch::{asm, is_aarch64_feature_detected};

use bytemuck::cast;
use wide::{f32x4, i32x4};

use super::Baseline;
use crate::isa::Integers;

/// Four integers on a CPU with the extension.
#[derive(Clone, Copy)]
pub struct DotProduct(i32x4);

impl DotProduct {
    /// Zeros, if the CPU has the extension.
    #[inline(always)]
    pub fn zero() -> Option<Self> {
        is_aarch64_feature_detected!("dotprod").then_some(Self(i32x4::ZERO))
    }
}

/// The instruction, whose intrinsic is not stable.
#[inline]
#[target_feature(enable = "dotprod")]
fn sdot(mut sums: int32x4_t, a: int32x4_t, b: int32x4_t) -> int32x4_t {
    // SAFETY: the instruction uses only these registers.
    unsafe {
        asm!(
            "sdot {:v}.4s, {:v}.16b, {:v}.16b",
            inout(vreg) sums,
            in(vreg) a,
            in(vreg) b,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sums
}

impl Integers for DotProduct {
    type Isa = Baseline;
    const BYTES: usize = 16;

    #[inline(always)]
    fn isa(self) -> Baseline {
        Baseline
    }

    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        #[inline(never)]
        #[target_feature(enable = "dotprod")]
        fn dot_product<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        // SAFETY: `self` proves the feature.
        unsafe { dot_product(kernel) }
    }

    #[inline(always)]
    fn splat(self, value: i32) -> Self {
        Self(i32x4::splat(value))
    }

    #[inline(always)]
    fn read(self, source: &[u8]) -> Self {
        Self(self.0.read(source))
    }

    #[inline(always)]
    fn add_products(self, unsigned: Self, signed: Self) -> Self {
        Self(self.0.add_products(unsigned.0, signed.0))
    }

    #[inline(always)]
    fn add_saturated_pairs(self, unsigned: Self, signed: Self) -> Self {
        Self(self.0.add_saturated_pairs(unsigned.0, signed.0))
    }

    #[inline(always)]
    fn add_signed_products(self, weights: Self, inputs: Self) -> Self {
        // SAFETY: the registers prove the feature.
        Self(cast(unsafe { sdot(cast(self.0), cast(weights.0), cast(inputs.0)) }))
    }

    #[inline(always)]
    fn nibbles(self) -> [Self; 2] {
        let [low, high] = self.0.nibbles();
        [Self(low), Self(high)]
    }

    #[inline(always)]
    fn add_nibble_products(self, nibbles: Self, inputs: Self) -> Self {
        self.add_signed_products(nibbles, inputs)
    }

    #[inline(always)]
    fn nibble_sums_plus(self, addend: Self) -> Self {
        Self(self.0 + addend.0)
    }

    #[inline(always)]
    fn to_floats(self) -> f32x4 {
        self.0.to_floats()
    }

    #[inline(always)]
    fn in_order(self) -> Self {
        Self(self.0.in_order())
    }

    #[inline(always)]
    fn sums([a, b, c, d]: [Self; 4]) -> [i32; 4] {
        i32x4::sums([a.0, b.0, c.0, d.0])
    }
}
