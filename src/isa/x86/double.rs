//! The registers of AVX2 and AVX-512 as lanes of `f64`.

use std::arch::x86_64::*;

use bytemuck::cast;
use wide::f64x2;

use super::tokens::{Avx2, Avx512};
use crate::isa::Vector;

/// Four lanes.
#[derive(Clone, Copy)]
pub struct YmmF64(__m256d);

impl YmmF64 {
    #[inline(always)]
    fn halves(self) -> [f64x2; 2] {
        // SAFETY: `self` proves the features.
        cast(unsafe { [_mm256_castpd256_pd128(self.0), _mm256_extractf128_pd::<1>(self.0)] })
    }
}

operators!(YmmF64: Add::add = _mm256_add_pd, Sub::sub = _mm256_sub_pd);
operators!(YmmF64: Mul::mul = _mm256_mul_pd, Div::div = _mm256_div_pd);

// SAFETY: the type has four lanes, and no access goes past `len`.
unsafe impl Vector<f64> for YmmF64 {
    type Isa = Avx2;
    type Mask = Self;
    const LANES: usize = 4;

    #[inline(always)]
    fn isa(self) -> Avx2 {
        // SAFETY: `self` proves the features.
        unsafe { Avx2::new_unchecked() }
    }

    #[inline(always)]
    fn splat(_: Avx2, value: f64) -> Self {
        // SAFETY: the token proves the features.
        Self(unsafe { _mm256_set1_pd(value) })
    }

    #[inline(always)]
    unsafe fn load(isa: Avx2, source: *const f64, len: usize) -> Self {
        // SAFETY: each arm reads `len` floats; a masked load does not touch its other lanes.
        Self(unsafe {
            match len {
                4 => _mm256_loadu_pd(source),
                _ => _mm256_maskload_pd(source, cast(Self::first(isa, len).0)),
            }
        })
    }

    #[inline(always)]
    unsafe fn store(self, target: *mut f64, len: usize) {
        let [lower, upper] = self.halves();
        // SAFETY: each arm writes `len` floats.
        unsafe {
            match len {
                4 => _mm256_storeu_pd(target, self.0),
                3 => {
                    lower.store(target, 2);
                    upper.store(target.add(2), 1);
                }
                _ => lower.store(target, len),
            }
        }
    }

    lanewise!(mul_add(factor, addend) = _mm256_fmadd_pd);
    lanewise!(max(other) = _mm256_max_pd, min(other) = _mm256_min_pd);

    #[inline(always)]
    fn lt(self, other: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self(unsafe { _mm256_cmp_pd::<_CMP_LT_OQ>(self.0, other.0) })
    }

    #[inline(always)]
    fn first(_: Avx2, len: usize) -> Self {
        // SAFETY: the token proves the features.
        Self(cast(unsafe {
            _mm256_cmpgt_epi64(
                _mm256_set1_epi64x(len.min(4) as i64),
                _mm256_setr_epi64x(0, 1, 2, 3),
            )
        }))
    }

    #[inline(always)]
    fn select(mask: Self, yes: Self, no: Self) -> Self {
        // SAFETY: the vectors prove the features.
        Self(unsafe { _mm256_blendv_pd(no.0, yes.0, mask.0) })
    }

    #[inline(always)]
    fn bits_add(self, other: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self(cast(unsafe { _mm256_add_epi64(cast(self.0), cast(other.0)) }))
    }

    bitwise!(_mm256_set1_epi64x, u64: bits_and = _mm256_and_si256);
    bitwise!(_mm256_set1_epi64x, u32: bits_shl = _mm256_sllv_epi64, bits_shr = _mm256_srlv_epi64);

    in_order!("avx", ymm_reg, __m256d);

    #[inline(always)]
    fn sum(self) -> f64 {
        let [lower, upper] = self.halves();
        Vector::sum(lower + upper)
    }

    #[inline(always)]
    fn greatest(self) -> f64 {
        let [lower, upper] = self.halves();
        Vector::max(lower, upper).greatest()
    }
}

/// Eight lanes.
#[derive(Clone, Copy)]
pub struct ZmmF64(__m512d);

impl ZmmF64 {
    #[inline(always)]
    fn halves(self) -> [YmmF64; 2] {
        // SAFETY: `self` proves the features, which include those of AVX2.
        unsafe {
            [YmmF64(_mm512_castpd512_pd256(self.0)), YmmF64(_mm512_extractf64x4_pd::<1>(self.0))]
        }
    }
}

operators!(ZmmF64: Add::add = _mm512_add_pd, Sub::sub = _mm512_sub_pd);
operators!(ZmmF64: Mul::mul = _mm512_mul_pd, Div::div = _mm512_div_pd);

// SAFETY: the type has eight lanes, and no access goes past `len`.
unsafe impl Vector<f64> for ZmmF64 {
    type Isa = Avx512;
    type Mask = __mmask8;
    const LANES: usize = 8;

    #[inline(always)]
    fn isa(self) -> Avx512 {
        // SAFETY: `self` proves the features.
        unsafe { Avx512::new_unchecked() }
    }

    #[inline(always)]
    fn splat(_: Avx512, value: f64) -> Self {
        // SAFETY: the token proves the features.
        Self(unsafe { _mm512_set1_pd(value) })
    }

    #[inline(always)]
    unsafe fn load(isa: Avx512, source: *const f64, len: usize) -> Self {
        // SAFETY: a masked load does not touch its other lanes.
        Self(unsafe { _mm512_maskz_loadu_pd(Self::first(isa, len), source) })
    }

    #[inline(always)]
    unsafe fn store(self, target: *mut f64, len: usize) {
        // SAFETY: a masked store does not touch its other lanes.
        unsafe { _mm512_mask_storeu_pd(target, Self::first(self.isa(), len), self.0) }
    }

    lanewise!(mul_add(factor, addend) = _mm512_fmadd_pd);
    lanewise!(max(other) = _mm512_max_pd, min(other) = _mm512_min_pd);

    #[inline(always)]
    fn lt(self, other: Self) -> __mmask8 {
        // SAFETY: `self` proves the features.
        unsafe { _mm512_cmp_pd_mask::<_CMP_LT_OQ>(self.0, other.0) }
    }

    #[inline(always)]
    fn first(_: Avx512, len: usize) -> __mmask8 {
        ((1u32 << len.min(8)) - 1) as __mmask8
    }

    #[inline(always)]
    fn select(mask: __mmask8, yes: Self, no: Self) -> Self {
        // SAFETY: the vectors prove the features.
        Self(unsafe { _mm512_mask_blend_pd(mask, no.0, yes.0) })
    }

    #[inline(always)]
    fn bits_add(self, other: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self(cast(unsafe { _mm512_add_epi64(cast(self.0), cast(other.0)) }))
    }

    bitwise!(_mm512_set1_epi64, u64: bits_and = _mm512_and_si512);
    bitwise!(_mm512_set1_epi64, u32: bits_shl = _mm512_sllv_epi64, bits_shr = _mm512_srlv_epi64);

    in_order!("avx512f", zmm_reg, __m512d);

    #[inline(always)]
    fn sum(self) -> f64 {
        let [lower, upper] = self.halves();
        Vector::sum(lower + upper)
    }

    #[inline(always)]
    fn greatest(self) -> f64 {
        let [lower, upper] = self.halves();
        Vector::max(lower, upper).greatest()
    }
}
