//! A search through bytes of text. It uses the baseline back end, as wider vectors would not read
//! text any faster.

use wide::u8x16;

/// A mask with bit i set if byte i is at most `limit`.
#[inline(always)]
pub fn bytes_at_most(bytes: &[u8; 64], limit: u8) -> u64 {
    bytes.as_chunks().0.iter().rev().fold(0, |mask, &sixteen| {
        let sixteen = u8x16::from_array(sixteen);
        mask << 16 | u64::from(sixteen.min(u8x16::splat(limit)).simd_eq(sixteen).to_bitmask())
    })
}
