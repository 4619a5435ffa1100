//! Bytes of text, on the baseline back end: reading text is never bound by its width.

use wide::u8x16;

/// A bit for each byte that is at most `limit`, the first byte's lowest.
#[inline(always)]
pub fn bytes_at_most(bytes: &[u8; 64], limit: u8) -> u64 {
    bytes.as_chunks().0.iter().rev().fold(0, |mask, &sixteen| {
        let sixteen = u8x16::from_array(sixteen);
        mask << 16 | u64::from(sixteen.min(u8x16::splat(limit)).simd_eq(sixteen).to_bitmask())
    })
}
