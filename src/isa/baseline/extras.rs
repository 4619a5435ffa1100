//! What `wide` lacks, built from what it has. On aarch64, `neon.rs` takes the place of this file.

use bytemuck::cast;
use wide::{f32x4, i16x8, i32x4, i32x8, u16x8};

use crate::isa::Vector;

#[inline(always)]
pub fn from_upper_halves(halves: [u16; 4]) -> f32x4 {
    cast(widen(halves) << 16)
}

#[inline(always)]
pub fn upper_halves(lanes: f32x4) -> [u16; 4] {
    let halves = i16x8::from_i32x8_saturate(cast([cast::<_, i32x4>(lanes) >> 16; 2]));
    cast::<_, [[u16; 4]; 2]>(halves)[0]
}

#[inline(always)]
pub fn from_f16(halves: [u16; 4]) -> f32x4 {
    let (half, splat) = (widen(halves), i32x4::splat);
    let magnitude = half & splat(0x7FFF);
    let rebias = splat((127 - 15) << 23);
    let normal = (magnitude << 13) + rebias + (magnitude.simd_gt(splat(0x7BFF)) & rebias);
    let subnormal = cast(magnitude.round_float() * f32x4::splat(1.0 / (1 << 24) as f32));
    cast(magnitude.simd_lt(splat(0x400)).select(subnormal, normal) | (half ^ magnitude) << 16)
}

#[inline(always)]
pub fn to_f16(lanes: f32x4) -> [u16; 4] {
    let (bits, splat): (i32x4, _) = (cast(lanes), i32x4::splat);
    let magnitude = bits & splat(i32::MAX);
    let rounded: i32x4 = magnitude + splat(0xFFF) + (magnitude >> 13 & splat(1));
    let normal: i32x4 = (rounded - splat((127 - 15) << 23)) >> 13;
    // The last place of 0.5 is the least subnormal, so the addition does the rounding.
    let one_half = f32x4::splat(0.5);
    let subnormal = cast::<_, i32x4>(Vector::abs(lanes) + one_half) - cast::<_, i32x4>(one_half);
    let finite = magnitude.simd_lt(splat((127 - 14) << 23)).select(subnormal, normal);
    let is_nan = magnitude.simd_gt(splat(f32::INFINITY.to_bits() as i32));
    let half = is_nan.select(splat(0x7E00), finite.min(splat(0x7C00)));
    upper_halves(cast(half << 16 | (bits ^ magnitude)))
}

/// Adds `terms[2 i]` and `terms[2 i + 1]` to `sums[i]`.
#[inline(always)]
pub fn add_pairs(sums: i32x4, terms: i16x8) -> i32x4 {
    sums + terms.dot(i16x8::ONE)
}

/// Four integers, extended with zeros.
#[inline(always)]
fn widen(halves: [u16; 4]) -> i32x4 {
    cast::<_, [i32x4; 2]>(i32x8::from_u16x8(cast::<_, u16x8>([halves, [0; 4]])))[0]
}
