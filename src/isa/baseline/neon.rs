//! What `wide` lacks and NEON has an instruction for.

use std::arch::aarch64::*;
use std::arch::asm;

use bytemuck::cast;
use wide::{f32x4, i16x8, i32x4};

#[inline(always)]
pub fn from_upper_halves(halves: [u16; 4]) -> f32x4 {
    // SAFETY: the library is compiled for NEON.
    cast(unsafe { vshll_n_u16::<16>(cast(halves)) })
}

#[inline(always)]
pub fn upper_halves(lanes: f32x4) -> [u16; 4] {
    // SAFETY: the library is compiled for NEON.
    cast(unsafe { vshrn_n_u32::<16>(cast(lanes)) })
}

// The next two functions use assembly because their intrinsics require the half-precision
// extension, although the instructions do not.

#[inline(always)]
pub fn from_f16(halves: [u16; 4]) -> f32x4 {
    let lanes: float32x4_t;
    // SAFETY: the instruction is part of NEON, and uses only these registers.
    unsafe {
        asm!(
            "fcvtl {:v}.4s, {:v}.4h",
            lateout(vreg) lanes,
            in(vreg) cast::<_, uint16x4_t>(halves),
            options(pure, nomem, nostack),
        );
    }
    cast(lanes)
}

#[inline(always)]
pub fn to_f16(lanes: f32x4) -> [u16; 4] {
    let halves: uint16x4_t;
    // SAFETY: the instruction is part of NEON, and uses only these registers.
    unsafe {
        asm!(
            "fcvtn {:v}.4h, {:v}.4s",
            lateout(vreg) halves,
            in(vreg) cast::<_, float32x4_t>(lanes),
            options(pure, nomem, nostack),
        );
    }
    cast(halves)
}

/// Passes the lanes through an empty piece of assembly, which the compiler may not reorder.
#[inline(always)]
pub fn in_order(lanes: f32x4) -> f32x4 {
    let mut lanes: float32x4_t = cast(lanes);
    // SAFETY: there is no instruction.
    unsafe { asm!("/* {:v} */", inout(vreg) lanes, options(nomem, nostack, preserves_flags)) };
    cast(lanes)
}

/// Adds `terms[2 i]` and `terms[2 i + 1]` to `sums[i]`.
#[inline(always)]
pub fn add_pairs(sums: i32x4, terms: i16x8) -> i32x4 {
    // SAFETY: the library is compiled for NEON.
    cast(unsafe { vpadalq_s16(cast(sums), cast(terms)) })
}
