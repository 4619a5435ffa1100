//! The AVX2 back end, which also needs FMA, F16C and POPCNT.

#![allow(unsafe_op_in_unsafe_fn, reason = "the traits state the duty of each unsafe method")]

use std::arch::x86_64::*;

use bytemuck::{Pod, cast, cast_slice, pod_read_unaligned};
use wide::f32x4;

use super::Spacing;
use super::double::YmmF64;
use super::integers::YmmI32;
use super::tokens::{Avx2, with_avx2};
use crate::isa::{Integers, Isa, Pair, Register, Vector};

impl Isa for Avx2 {
    type F32 = Ymm;
    type F32x16 = Pair<Ymm>;
    type F64 = YmmF64;
    type F64x16 = Pair<Pair<YmmF64>>;
    const REGISTERS: usize = 16;
    const STREAMS: bool = true;

    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        with_avx2! {
            #[inline(never)]
            fn avx2<R>(kernel: impl FnOnce() -> R) -> R {
                kernel()
            }
        }
        // SAFETY: `self` proves the features.
        unsafe { avx2(kernel) }
    }

    #[inline(always)]
    fn integers(self) -> impl Integers<Isa = Self> {
        YmmI32::zero(self)
    }

    #[inline(always)]
    unsafe fn stream_bytes(self, pieces: &[[u8; 32]], target: *mut [u8; 32]) {
        for (index, &piece) in pieces.iter().enumerate() {
            _mm256_stream_si256(target.add(index).cast(), cast(piece));
        }
    }
}

/// Eight lanes.
#[derive(Clone, Copy)]
pub struct Ymm(pub(super) __m256);

impl Ymm {
    #[inline(always)]
    pub(super) fn halves(self) -> [f32x4; 2] {
        // SAFETY: `self` proves the features.
        let halves =
            unsafe { [_mm256_castps256_ps128(self.0), _mm256_extractf128_ps::<1>(self.0)] };
        [halves[0].into(), halves[1].into()]
    }
}

operators!(Ymm: Add::add = _mm256_add_ps, Sub::sub = _mm256_sub_ps);
operators!(Ymm: Mul::mul = _mm256_mul_ps, Div::div = _mm256_div_ps);

// SAFETY: the type has eight lanes, and no access goes past `len`.
unsafe impl Vector for Ymm {
    type Isa = Avx2;
    type Mask = Self;
    const LANES: usize = 8;

    #[inline(always)]
    fn isa(self) -> Avx2 {
        // SAFETY: `self` proves the features.
        unsafe { Avx2::new_unchecked() }
    }

    #[inline(always)]
    fn splat(_: Avx2, value: f32) -> Self {
        // SAFETY: the token proves the features.
        Self(unsafe { _mm256_set1_ps(value) })
    }

    #[inline(always)]
    unsafe fn load(isa: Avx2, source: *const f32, len: usize) -> Self {
        // SAFETY: each arm reads `len` floats; a masked load does not touch its other lanes.
        Self(unsafe {
            match len {
                8 => _mm256_loadu_ps(source),
                // This is the commonest tail. Unlike a masked load, a plain one can be forwarded
                // the data of a recent store.
                4 => _mm256_zextps128_ps256(_mm_loadu_ps(source)),
                _ => _mm256_maskload_ps(source, _mm256_castps_si256(Self::first(isa, len).0)),
            }
        })
    }

    #[inline(always)]
    unsafe fn load_masked(isa: Avx2, source: *const f32, len: usize) -> Self {
        // SAFETY: the mask selects `len` floats. A constant full mask compiles to a plain load.
        Self(unsafe { _mm256_maskload_ps(source, _mm256_castps_si256(Self::first(isa, len).0)) })
    }

    #[inline(always)]
    unsafe fn store(self, target: *mut f32, len: usize) {
        // A masked store is microcoded on AMD CPUs, and far slower than these branches.
        let [lower, upper] = self.halves();
        // SAFETY: each arm writes `len` floats.
        unsafe {
            match len {
                8 => _mm256_storeu_ps(target, self.0),
                5.. => {
                    lower.store(target, 4);
                    upper.store(target.add(4), len - 4);
                }
                _ => lower.store(target, len),
            }
        }
    }

    lanewise!(mul_add(factor, addend) = _mm256_fmadd_ps);
    lanewise!(max(other) = _mm256_max_ps, min(other) = _mm256_min_ps);

    #[inline(always)]
    fn lt(self, other: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self(unsafe { _mm256_cmp_ps::<_CMP_LT_OQ>(self.0, other.0) })
    }

    #[inline(always)]
    fn first(_: Avx2, len: usize) -> Self {
        // SAFETY: the token proves the features.
        Self(unsafe {
            let lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
            _mm256_castsi256_ps(_mm256_cmpgt_epi32(_mm256_set1_epi32(len.min(8) as i32), lanes))
        })
    }

    #[inline(always)]
    fn select(mask: Self, yes: Self, no: Self) -> Self {
        // SAFETY: the vectors prove the features.
        Self(unsafe { _mm256_blendv_ps(no.0, yes.0, mask.0) })
    }

    #[inline(always)]
    fn bits_add(self, other: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self(cast(unsafe { _mm256_add_epi32(cast(self.0), cast(other.0)) }))
    }

    bitwise!(_mm256_set1_epi32, u32: bits_and = _mm256_and_si256);
    bitwise!(_mm256_set1_epi32, u32: bits_shl = _mm256_sllv_epi32, bits_shr = _mm256_srlv_epi32);

    #[inline(always)]
    fn unless_nan(self, value: Self) -> Self {
        // SAFETY: the vectors prove the features.
        Self(unsafe { _mm256_or_ps(value.0, _mm256_cmp_ps::<_CMP_UNORD_Q>(self.0, self.0)) })
    }

    in_order!("avx", ymm_reg, __m256);

    #[inline(always)]
    fn sum(self) -> f32 {
        let [lower, upper] = self.halves();
        Vector::sum(lower + upper)
    }

    #[inline(always)]
    fn greatest(self) -> f32 {
        let [lower, upper] = self.halves();
        lower.fast_max(upper).greatest()
    }
}

// SAFETY: the register is two quads, and each method accesses only what it names.
unsafe impl Register for Ymm {
    #[inline(always)]
    unsafe fn load_spaced<T: Pod, const STEP: isize>(_: Avx2, source: *const T) -> Self {
        let (lowest, mut all) = (Spacing::<8>::lowest(source, STEP), _mm256_setzero_ps());
        for part in 0..STEP.unsigned_abs() {
            let Spacing { floats, lanes, float_of, .. } =
                const { Spacing::<8>::of::<T>(STEP) }[part];
            let loaded = _mm256_maskload_ps(lowest.add(8 * part), cast(floats));
            let picked = _mm256_permutevar8x32_ps(loaded, cast(float_of));
            all = _mm256_blendv_ps(all, picked, cast(lanes));
        }
        Self(all)
    }

    #[inline(always)]
    fn read_upper_halves(_: Avx2, source: &[u16]) -> Self {
        let halves = pod_read_unaligned(cast_slice(&source[..8]));
        // SAFETY: the token proves the features.
        Self(cast(unsafe {
            // One shuffle, where widening and shifting would take two instructions.
            let picks = _mm256_setr_epi16(
                -1, 0x100, -1, 0x302, -1, 0x504, -1, 0x706, -1, 0x908, -1, 0xB0A, -1, 0xD0C, -1,
                0xF0E,
            );
            _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(halves), picks)
        }))
    }

    #[inline(always)]
    fn write_upper_halves(self, target: &mut [u16]) {
        // SAFETY: `self` proves the features.
        let halves = unsafe {
            // Each half of the register moves its words to its own half of the result.
            let picks = _mm256_setr_epi64x(0x0F0E_0B0A_0706_0302, -1, -1, 0x0F0E_0B0A_0706_0302);
            let [lower, upper] = Self(cast(_mm256_shuffle_epi8(cast(self.0), picks))).halves();
            _mm_or_si128(cast(lower), cast(upper))
        };
        target[..8].copy_from_slice(&cast::<_, [u16; 8]>(halves));
    }

    #[inline(always)]
    fn write_low_bytes(self, target: &mut [u8]) {
        // SAFETY: `self` proves the features.
        let bytes = unsafe {
            // Each half of the register moves its bytes to its own half of the result.
            let picks = _mm256_setr_epi32(0x0C08_0400, -1, -1, -1, -1, 0x0C08_0400, -1, -1);
            let [lower, upper] = Self(cast(_mm256_shuffle_epi8(cast(self.0), picks))).halves();
            _mm_cvtsi128_si64(_mm_or_si128(cast(lower), cast(upper)))
        };
        target[..8].copy_from_slice(&bytes.to_le_bytes());
    }

    #[inline(always)]
    fn read_f16(_: Avx2, source: &[u16]) -> Self {
        // SAFETY: the token proves the features.
        Self(unsafe { _mm256_cvtph_ps(pod_read_unaligned(cast_slice(&source[..8]))) })
    }

    #[inline(always)]
    fn write_f16(self, target: &mut [u16]) {
        // SAFETY: `self` proves the features.
        let halves = unsafe { _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(self.0) };
        target[..8].copy_from_slice(&cast::<_, [u16; 8]>(halves));
    }

    #[inline(always)]
    fn greater_magnitude(self, other: Self) -> Self {
        // As integers, the bits have the same order, and those of a NaN are the greatest.
        // SAFETY: `self` proves the features.
        Self(cast(unsafe { _mm256_max_epu32(cast(self.0), cast(other.0)) }))
    }

    #[inline(always)]
    fn greatest_magnitude(self) -> f32 {
        let [lower, upper] = self.halves();
        // SAFETY: `self` proves the features.
        unsafe {
            let four = _mm_max_epu32(cast(lower), cast(upper));
            let two = _mm_max_epu32(four, _mm_shuffle_epi32::<0xEE>(four));
            _mm_cvtss_f32(cast(_mm_max_epu32(two, _mm_shuffle_epi32::<0x55>(two))))
        }
    }

    #[inline(always)]
    unsafe fn load_quads(_: Avx2, source: *const f32, stride: isize) -> Self {
        Self(_mm256_loadu2_m128(source.offset(stride), source))
    }

    #[inline(always)]
    unsafe fn store_quads(self, target: *mut f32, stride: isize) {
        _mm256_storeu2_m128(target.offset(stride), target, self.0)
    }

    #[inline(always)]
    fn sums<const N: usize>(groups: [[Self; 4]; N]) -> [Self; N] {
        let mut all = [groups[0][0]; N];
        for (all, [a, b, c, d]) in all.iter_mut().zip(groups) {
            // SAFETY: the vectors prove the features.
            unsafe {
                // Each step adds the upper halves of what is left of two registers to their lower ones.
                let ac = Self(_mm256_blend_ps::<0xF0>(a.0, c.0))
                    + Self(_mm256_permute2f128_ps::<0x21>(a.0, c.0));
                let bd = Self(_mm256_blend_ps::<0xF0>(b.0, d.0))
                    + Self(_mm256_permute2f128_ps::<0x21>(b.0, d.0));
                let pairs = Self(_mm256_shuffle_ps::<0x44>(ac.0, bd.0))
                    + Self(_mm256_shuffle_ps::<0xEE>(ac.0, bd.0));
                let [ab, cd]: [__m128; 2] = cast(pairs.0);
                let sums =
                    _mm_add_ps(_mm_shuffle_ps::<0x88>(ab, cd), _mm_shuffle_ps::<0xDD>(ab, cd));
                all.0 = _mm256_zextps128_ps256(sums);
            }
        }
        all
    }

    #[inline(always)]
    fn any_sign(self) -> bool {
        // SAFETY: `self` proves the features.
        unsafe { _mm256_movemask_ps(self.0) != 0 }
    }

    transpose_quads!(_mm256_unpacklo_ps, _mm256_unpackhi_ps, _mm256_shuffle_ps);
    lanewise!(bits_or(other) = _mm256_or_ps);
    lanewise!(sqrt() = _mm256_sqrt_ps, recip_sqrt_estimate() = _mm256_rsqrt_ps);
}
