//! The AVX-512 back end, on the subsets that every CPU since Skylake-X has.

#![allow(unsafe_op_in_unsafe_fn, reason = "the traits state the duty of each unsafe method")]

use std::arch::x86_64::*;
use std::array::from_fn;

use bytemuck::{Pod, cast, cast_slice, pod_read_unaligned};

use super::Spacing;
use super::avx2::Ymm;
use super::double::ZmmF64;
use super::integers::ZmmI32;
use super::tokens::{Avx512, with_avx512};
use crate::isa::{Integers, Isa, Pair, Register, Vector, opaque_index};

impl Isa for Avx512 {
    type F32 = Zmm;
    type F32x16 = Zmm;
    type F64 = ZmmF64;
    type F64x16 = Pair<ZmmF64>;
    const REGISTERS: usize = 32;
    const STREAMS: bool = true;

    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        with_avx512! {
            #[inline(never)]
            fn avx512<R>(kernel: impl FnOnce() -> R) -> R {
                kernel()
            }
        }
        // SAFETY: `self` proves the features.
        unsafe { avx512(kernel) }
    }

    #[inline(always)]
    fn integers(self) -> impl Integers<Isa = Self> {
        ZmmI32::zero(self)
    }

    #[inline(always)]
    unsafe fn load_bytes(self, source: *const u8, len: usize, lanes: &mut [u8]) {
        debug_assert!(lanes.len().is_multiple_of(32));
        for (index, piece) in lanes.as_chunks_mut::<32>().0.iter_mut().enumerate() {
            let (source, mask) = (source.wrapping_add(32 * index), bytes_below(len, index));
            // SAFETY: the masks select only the first `len` bytes.
            *piece = cast(unsafe { _mm256_maskz_loadu_epi8(mask, source.cast()) });
        }
    }

    #[inline(always)]
    unsafe fn store_bytes(self, lanes: &[u8], target: *mut u8, len: usize) {
        debug_assert!(lanes.len().is_multiple_of(32));
        for (index, &piece) in lanes.as_chunks::<32>().0.iter().enumerate() {
            let (target, mask) = (target.wrapping_add(32 * index), bytes_below(len, index));
            // SAFETY: the masks select only the first `len` bytes.
            unsafe { _mm256_mask_storeu_epi8(target.cast(), mask, cast(piece)) };
        }
    }

    #[inline(always)]
    unsafe fn stream_bytes(self, pieces: &[[u8; 32]], target: *mut [u8; 32]) {
        self.avx2().stream_bytes(pieces, target)
    }
}

/// The mask of the bytes in the 32-byte piece `index` that are among the first `len` of all pieces.
#[inline(always)]
fn bytes_below(len: usize, index: usize) -> __mmask32 {
    ((1u64 << len.saturating_sub(32 * index).min(32)) - 1) as __mmask32
}

/// Sixteen lanes.
#[derive(Clone, Copy)]
pub struct Zmm(pub(super) __m512);

impl Zmm {
    #[inline(always)]
    fn halves(self) -> [Ymm; 2] {
        // SAFETY: `self` proves the features.
        unsafe { [Ymm(_mm512_castps512_ps256(self.0)), Ymm(_mm512_extractf32x8_ps::<1>(self.0))] }
    }

    /// The first two steps of each register's [`Vector::sum`], which leave one quad of it.
    ///
    /// A step takes two registers. A blend keeps half of each in place, so only the other halves
    /// have to cross quads, which is slow. The masks are hidden, or the compiler would turn each
    /// blend into such a shuffle.
    #[inline(always)]
    fn sums_to_quads([a, b, c, d]: [Self; 4]) -> Self {
        let [upper_half, odd_quads] = [0xFF00, 0xF0F0].map(|mask| opaque_index(mask) as __mmask16);
        let others: [u64; 8] = [2, 3, 8, 9, 6, 7, 12, 13];
        // SAFETY: the vectors prove the features.
        unsafe {
            let ac = Self::select(upper_half, c, a) + Self(_mm512_shuffle_f32x4::<0x4E>(a.0, c.0));
            let bd = Self::select(upper_half, d, b) + Self(_mm512_shuffle_f32x4::<0x4E>(b.0, d.0));
            let moved = _mm512_permutex2var_pd(cast(ac.0), cast(others), cast(bd.0));
            Self::select(odd_quads, bd, ac) + Self(cast(moved))
        }
    }
}

operators!(Zmm: Add::add = _mm512_add_ps, Sub::sub = _mm512_sub_ps);
operators!(Zmm: Mul::mul = _mm512_mul_ps, Div::div = _mm512_div_ps);

// SAFETY: the type has sixteen lanes, and no access goes past `len`.
unsafe impl Vector for Zmm {
    type Isa = Avx512;
    type Mask = __mmask16;
    const LANES: usize = 16;

    #[inline(always)]
    fn isa(self) -> Avx512 {
        // SAFETY: `self` proves the features.
        unsafe { Avx512::new_unchecked() }
    }

    #[inline(always)]
    fn splat(_: Avx512, value: f32) -> Self {
        // SAFETY: the token proves the features.
        Self(unsafe { _mm512_set1_ps(value) })
    }

    #[inline(always)]
    unsafe fn load(isa: Avx512, source: *const f32, len: usize) -> Self {
        // A masked load waits for any recent store to its 64 bytes, even one to lanes that the mask
        // leaves out. So the commonest tails, which often lie next to each other, use plain loads
        // and stores.
        // SAFETY: each arm reads `len` floats. A constant full mask compiles to a plain load.
        Self(unsafe {
            match len {
                4 => _mm512_zextps128_ps512(_mm_loadu_ps(source)),
                8 => _mm512_zextps256_ps512(_mm256_loadu_ps(source)),
                _ => _mm512_maskz_loadu_ps(Self::first(isa, len), source),
            }
        })
    }

    #[inline(always)]
    unsafe fn load_masked(isa: Avx512, source: *const f32, len: usize) -> Self {
        // SAFETY: the mask selects `len` floats.
        Self(unsafe { _mm512_maskz_loadu_ps(Self::first(isa, len), source) })
    }

    #[inline(always)]
    unsafe fn store(self, target: *mut f32, len: usize) {
        // SAFETY: each arm writes `len` floats.
        unsafe {
            match len {
                4 => _mm_storeu_ps(target, _mm512_castps512_ps128(self.0)),
                8 => _mm256_storeu_ps(target, _mm512_castps512_ps256(self.0)),
                _ => _mm512_mask_storeu_ps(target, Self::first(self.isa(), len), self.0),
            }
        }
    }

    lanewise!(mul_add(factor, addend) = _mm512_fmadd_ps);
    lanewise!(max(other) = _mm512_max_ps, min(other) = _mm512_min_ps);

    #[inline(always)]
    fn lt(self, other: Self) -> __mmask16 {
        // SAFETY: `self` proves the features.
        unsafe { _mm512_cmp_ps_mask::<_CMP_LT_OQ>(self.0, other.0) }
    }

    #[inline(always)]
    fn first(_: Avx512, len: usize) -> __mmask16 {
        ((1u32 << len.min(16)) - 1) as __mmask16
    }

    #[inline(always)]
    fn select(mask: __mmask16, yes: Self, no: Self) -> Self {
        // SAFETY: the vectors prove the features.
        Self(unsafe { _mm512_mask_blend_ps(mask, no.0, yes.0) })
    }

    #[inline(always)]
    fn bits_add(self, other: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self(cast(unsafe { _mm512_add_epi32(cast(self.0), cast(other.0)) }))
    }

    bitwise!(_mm512_set1_epi32, u32: bits_and = _mm512_and_si512);
    bitwise!(_mm512_set1_epi32, u32: bits_shl = _mm512_sllv_epi32, bits_shr = _mm512_srlv_epi32);

    #[inline(always)]
    fn unless_nan(self, value: Self) -> Self {
        // SAFETY: the vectors prove the features.
        let is_nan = unsafe { _mm512_cmp_ps_mask::<_CMP_UNORD_Q>(self.0, self.0) };
        Self::select(is_nan, self.constant_bits(u32::MAX), value)
    }

    in_order!("avx512f", zmm_reg, __m512);

    #[inline(always)]
    fn sum(self) -> f32 {
        let [lower, upper] = self.halves();
        (lower + upper).sum()
    }

    #[inline(always)]
    fn greatest(self) -> f32 {
        let [lower, upper] = self.halves();
        lower.max(upper).greatest()
    }
}

// SAFETY: the register is four quads, and each method accesses only what it names.
unsafe impl Register for Zmm {
    const MASKS_STORES: bool = true;

    #[inline(always)]
    unsafe fn load_spaced<T: Pod, const STEP: isize>(_: Avx512, source: *const T) -> Self {
        let (lowest, mut all) = (Spacing::<16>::lowest(source, STEP), _mm512_setzero_ps());
        for part in 0..STEP.unsigned_abs() {
            let Spacing { floats, lanes, float_of, .. } =
                const { Spacing::<16>::of::<T>(STEP) }[part];
            let loaded =
                _mm512_maskz_loadu_ps(_mm512_movepi32_mask(cast(floats)), lowest.add(16 * part));
            all = _mm512_mask_permutexvar_ps(
                all,
                _mm512_movepi32_mask(cast(lanes)),
                cast(float_of),
                loaded,
            );
        }
        Self(all)
    }

    #[inline(always)]
    unsafe fn store_spaced<T: Pod, const STEP: isize>(self, target: *mut T) {
        for part in 0..STEP.unsigned_abs() {
            let Spacing { floats, lane_of, .. } = const { Spacing::<16>::of::<T>(STEP) }[part];
            let (mask, spread) =
                (_mm512_movepi32_mask(cast(floats)), _mm512_permutexvar_ps(cast(lane_of), self.0));
            _mm512_mask_storeu_ps(target.cast::<f32>().add(16 * part), mask, spread);
        }
    }

    #[inline(always)]
    unsafe fn load_columns<const WIDTH: usize>(isa: Avx512, source: *const f32) -> [Self; WIDTH] {
        // Think of the rows as padded to a power of two. Each round then parts the even floats of
        // all registers from the odd ones, and after the last round each register is a column.
        let padded = WIDTH.next_power_of_two();
        let (rows, mut registers) = (16 / padded, [Self::zero(isa); 8]);
        for (index, register) in registers[..padded].iter_mut().enumerate() {
            *register = Self::load(isa, source.add(index * rows * WIDTH), rows * WIDTH);
        }
        for round in 0..padded.ilog2() {
            // Only the first round finds the rows without their padding.
            let (width, before) = (if round == 0 { WIDTH } else { padded }, registers);
            for (index, register) in registers[..padded].iter_mut().enumerate() {
                let (pair, parity) = (2 * (index % (padded / 2)), index / (padded / 2));
                let mut picks = [0u32; 16];
                for (lane, pick) in picks.iter_mut().enumerate() {
                    let (row, col) = (2 * lane / padded, 2 * lane % padded + parity);
                    *pick = (row / rows * 16 + row % rows * width + col) as u32;
                }
                *register =
                    Self(_mm512_permutex2var_ps(before[pair].0, cast(picks), before[pair + 1].0));
            }
        }
        *registers.first_chunk().unwrap()
    }

    #[inline(always)]
    fn read_upper_halves(_: Avx512, source: &[u16]) -> Self {
        let halves = pod_read_unaligned(cast_slice(&source[..16]));
        // One permutation of words could do this, but it would compete with the multiply-adds for
        // their execution ports.
        // SAFETY: the token proves the features.
        Self(cast(unsafe { _mm512_cvtepu16_epi32(halves) })).bits_shl(16)
    }

    #[inline(always)]
    fn write_upper_halves(self, target: &mut [u16]) {
        let picks: [u16; 32] = from_fn(|word| 2 * word as u16 + 1);
        // SAFETY: `self` proves the features.
        let halves =
            unsafe { _mm512_castsi512_si256(_mm512_permutexvar_epi16(cast(picks), cast(self.0))) };
        target[..16].copy_from_slice(&cast::<_, [u16; 16]>(halves));
    }

    #[inline(always)]
    fn read_f16(_: Avx512, source: &[u16]) -> Self {
        // SAFETY: the token proves the features.
        Self(unsafe { _mm512_cvtph_ps(pod_read_unaligned(cast_slice(&source[..16]))) })
    }

    #[inline(always)]
    fn write_f16(self, target: &mut [u16]) {
        // SAFETY: `self` proves the features.
        let halves = unsafe { _mm512_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(self.0) };
        target[..16].copy_from_slice(&cast::<_, [u16; 16]>(halves));
    }

    #[inline(always)]
    fn greater_magnitude(self, other: Self) -> Self {
        // As integers, the bits have the same order, and those of a NaN are the greatest.
        // SAFETY: `self` proves the features.
        Self(cast(unsafe { _mm512_max_epu32(cast(self.0), cast(other.0)) }))
    }

    #[inline(always)]
    fn greatest_magnitude(self) -> f32 {
        let [lower, upper] = self.halves();
        lower.greater_magnitude(upper).greatest_magnitude()
    }

    #[inline(always)]
    unsafe fn load_quads(isa: Avx512, source: *const f32, stride: isize) -> Self {
        let lower = Ymm::load_quads(isa.avx2(), source, stride);
        let upper = Ymm::load_quads(isa.avx2(), source.offset(2 * stride), stride);
        Self(_mm512_insertf32x8::<1>(_mm512_castps256_ps512(lower.0), upper.0))
    }

    #[inline(always)]
    unsafe fn store_quads(self, target: *mut f32, stride: isize) {
        let [lower, upper] = self.halves();
        lower.store_quads(target, stride);
        upper.store_quads(target.offset(2 * stride), stride);
    }

    #[inline(always)]
    fn sums<const N: usize>(groups: [[Self; 4]; N]) -> [Self; N] {
        const { assert!(N <= 4) };
        let mut quads = [groups[0][0]; 4];
        for (quads, group) in quads.iter_mut().zip(groups) {
            *quads = Self::sums_to_quads(group);
        }
        let [a, b, c, d] = quads.map(|it| it.0);
        // SAFETY: the vectors prove the features.
        unsafe {
            // The groups share the last two steps. Lane g of quad q ends as sum q of group g.
            let ab = Self(_mm512_shuffle_ps::<0x44>(a, b)) + Self(_mm512_shuffle_ps::<0xEE>(a, b));
            let cd = match N {
                ..=2 => ab,
                _ => Self(_mm512_shuffle_ps::<0x44>(c, d)) + Self(_mm512_shuffle_ps::<0xEE>(c, d)),
            };
            let all = Self(_mm512_shuffle_ps::<0x88>(ab.0, cd.0))
                + Self(_mm512_shuffle_ps::<0xDD>(ab.0, cd.0));
            let mut sums = [all; N];
            for (group, sums) in sums.iter_mut().enumerate() {
                let picks: [u32; 16] = from_fn(|lane| (4 * lane + group) as u32);
                sums.0 = _mm512_permutexvar_ps(cast(picks), all.0);
            }
            sums
        }
    }

    #[inline(always)]
    fn any_sign(self) -> bool {
        // SAFETY: `self` proves the features.
        unsafe { _mm512_movepi32_mask(cast(self.0)) != 0 }
    }

    transpose_quads!(_mm512_unpacklo_ps, _mm512_unpackhi_ps, _mm512_shuffle_ps);
    lanewise!(bits_or(other) = _mm512_or_ps);
    lanewise!(sqrt() = _mm512_sqrt_ps, recip_sqrt_estimate() = _mm512_rsqrt14_ps);
}
