//! Products of bytes on the baseline back end, in lanes of 16 bits.

use bytemuck::{cast, pod_read_unaligned};
use wide::{f32x4, i16x8, i32x4, u16x8};

use super::{Baseline, extras};
use crate::isa::{Integers, Vector};

/// The even bytes and the odd bytes, with their signs.
#[inline(always)]
fn signed_bytes(bytes: i32x4) -> [i16x8; 2] {
    let words: i16x8 = cast(bytes);
    [words << 8 >> 8, words >> 8]
}

/// The products of the even bytes and those of the odd bytes. Each fits in an `i16`.
#[inline(always)]
fn byte_products(unsigned: i32x4, signed: i32x4) -> [i16x8; 2] {
    let (unsigned, signed): (u16x8, _) = (cast(unsigned), signed_bytes(signed));
    let [even, odd]: [i16x8; 2] = cast([unsigned & u16x8::splat(0xFF), unsigned >> 8]);
    [even * signed[0], odd * signed[1]]
}

impl Integers for i32x4 {
    type Isa = Baseline;
    const BYTES: usize = 16;

    #[inline(always)]
    fn isa(self) -> Baseline {
        Baseline
    }

    #[inline(always)]
    fn splat(self, value: i32) -> Self {
        i32x4::splat(value)
    }

    #[inline(always)]
    fn read(self, source: &[u8]) -> Self {
        pod_read_unaligned(&source[..16])
    }

    #[inline(always)]
    fn add_products(self, unsigned: Self, signed: Self) -> Self {
        let [even, odd] = byte_products(unsigned, signed);
        extras::add_pairs(extras::add_pairs(self, even), odd)
    }

    #[inline(always)]
    fn add_saturated_pairs(self, unsigned: Self, signed: Self) -> Self {
        let [even, odd] = byte_products(unsigned, signed);
        extras::add_pairs(self, even.saturating_add(odd))
    }

    #[inline(always)]
    fn add_signed_products(self, weights: Self, inputs: Self) -> Self {
        let ([even, odd], inputs) = (signed_bytes(weights), signed_bytes(inputs));
        extras::add_pairs(self, even * inputs[0] + odd * inputs[1])
    }

    #[inline(always)]
    fn nibbles(self) -> [Self; 2] {
        let mask = i32x4::splat(0x0F0F_0F0F);
        [self & mask, self >> 4 & mask]
    }

    #[inline(always)]
    fn add_nibble_products(self, nibbles: Self, inputs: Self) -> Self {
        let [even, odd] = byte_products(nibbles, inputs);
        cast(cast::<_, i16x8>(self) + even + odd)
    }

    #[inline(always)]
    fn nibble_sums_plus(self, addend: Self) -> Self {
        extras::add_pairs(addend, cast(self))
    }

    #[inline(always)]
    fn to_floats(self) -> f32x4 {
        self.round_float()
    }

    #[inline(always)]
    fn in_order(self) -> Self {
        cast(Vector::in_order(cast::<_, f32x4>(self)))
    }

    #[inline(always)]
    fn sums(registers: [Self; 4]) -> [i32; 4] {
        let [a, b, c, d] = Self::transpose(registers);
        ((a + b) + (c + d)).to_array()
    }
}
