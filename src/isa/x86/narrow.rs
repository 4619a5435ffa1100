//! AVX2 as a [`NarrowIsa`].

#![allow(unsafe_op_in_unsafe_fn, reason = "the trait states the duty of each unsafe method")]

use std::arch::asm;
use std::arch::x86_64::*;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::avx2::Ymm;
use super::tokens::Avx2;
use crate::isa::{AtomicLanes, NarrowIsa};

impl NarrowIsa for Avx2 {
    type F32x8 = Ymm;

    #[inline(always)]
    fn sums([a, b, c, d]: [Ymm; 4]) -> [f32; 4] {
        // SAFETY: the registers prove the features.
        let all = Ymm(unsafe {
            let ab = _mm256_add_ps(_mm256_unpacklo_ps(a.0, b.0), _mm256_unpackhi_ps(a.0, b.0));
            let cd = _mm256_add_ps(_mm256_unpacklo_ps(c.0, d.0), _mm256_unpackhi_ps(c.0, d.0));
            _mm256_add_ps(_mm256_shuffle_ps::<0x44>(ab, cd), _mm256_shuffle_ps::<0xEE>(ab, cd))
        });
        let [lower, upper] = all.halves();
        (lower + upper).to_array()
    }
}

// SAFETY: each path accesses `len` floats. The token or the register proves the features.
unsafe impl AtomicLanes for Ymm {
    #[inline(always)]
    unsafe fn load_relaxed(_: Avx2, source: *mut f32, len: usize) -> Self {
        let len_in_each_lane = _mm256_set1_epi32(len as i32);
        let mask = _mm256_cmpgt_epi32(len_in_each_lane, _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
        Self(load(source, len, mask))
    }

    #[inline(always)]
    unsafe fn store_relaxed(self, target: *mut f32, len: usize) {
        let whole = store_quads(target, len, self.0);
        let lanes: [u32; 8] = bytemuck::cast(self.0);
        for (at, &bits) in lanes.iter().enumerate().take(len).skip(whole) {
            AtomicU32::from_ptr(target.add(at).cast()).store(bits, Relaxed);
        }
    }
}

/// Reads `len` floats, which are the lanes of `mask`.
#[inline]
#[target_feature(enable = "avx")]
unsafe fn load(source: *mut f32, len: usize, mask: __m256i) -> __m256 {
    let lanes;
    macro_rules! read {
        ($instruction:literal $(, $mask:ident)?) => {
            asm!(
                $instruction,
                out(ymm_reg) lanes,
                $(in(ymm_reg) $mask,)?
                in(reg) source,
                options(nostack, preserves_flags),
            )
        };
    }
    match len {
        8 => read!("vmovups {}, [{}]"),
        4 => read!("vmovups {:x}, [{}]"),
        _ => read!("vmaskmovps {}, {}, [{}]", mask),
    }
    lanes
}

/// Writes the whole quads among the first `len` lanes, and returns how many floats those are.
#[inline]
#[target_feature(enable = "avx")]
unsafe fn store_quads(target: *mut f32, len: usize, lanes: __m256) -> usize {
    macro_rules! write {
        ($instruction:literal) => {
            asm!($instruction, in(reg) target, in(ymm_reg) lanes, options(nostack, preserves_flags))
        };
    }
    match len {
        8 => write!("vmovups [{}], {}"),
        4.. => write!("vmovups [{}], {:x}"),
        _ => {}
    }
    len / 4 * 4
}
