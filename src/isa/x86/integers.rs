//! Registers of integers, for products of bytes.

use std::arch::x86_64::*;

use bytemuck::{cast, pod_read_unaligned};

use super::avx2::Ymm;
use super::avx512::Zmm;
use super::tokens::{Avx2, Avx512, with_avx512};
use crate::isa::Integers;

cpufeatures::new!(vnni, "avx512vnni");

/// Defines the byte products of `Integers` by the named intrinsics on 16-bit lanes.
macro_rules! byte_products {
    (
        $add:ident, $madd:ident, $maddubs:ident, $splat:ident,
        $left:ident, $right:ident, $signed_right:ident, $and:ident, $add_words:ident
    ) => {
        #[inline(always)]
        fn add_products(self, unsigned: Self, signed: Self) -> Self {
            // SAFETY: the registers prove the features.
            Self(unsafe {
                let (u, s) = (unsigned.0, signed.0);
                let even = $madd($right::<8>($left::<8>(u)), $signed_right::<8>($left::<8>(s)));
                $add(self.0, $add(even, $madd($right::<8>(u), $signed_right::<8>(s))))
            })
        }

        #[inline(always)]
        fn add_saturated_pairs(self, unsigned: Self, signed: Self) -> Self {
            // SAFETY: the registers prove the features.
            Self(unsafe { $add(self.0, $madd($maddubs(unsigned.0, signed.0), $splat(1))) })
        }

        #[inline(always)]
        fn nibbles(self) -> [Self; 2] {
            let mask = self.splat(0x0F0F_0F0F).0;
            // SAFETY: `self` proves the features.
            unsafe { [Self($and(self.0, mask)), Self($and($right::<4>(self.0), mask))] }
        }

        #[inline(always)]
        fn add_nibble_products(self, nibbles: Self, inputs: Self) -> Self {
            // SAFETY: the registers prove the features.
            Self(unsafe { $add_words(self.0, $maddubs(nibbles.0, inputs.0)) })
        }

        #[inline(always)]
        fn nibble_sums_plus(self, addend: Self) -> Self {
            // SAFETY: the registers prove the features.
            Self(unsafe { $add($madd(self.0, $splat(1)), addend.0) })
        }
    };
}

/// Eight integers.
#[derive(Clone, Copy)]
pub struct YmmI32(__m256i);

impl YmmI32 {
    #[inline(always)]
    pub fn zero(_: Avx2) -> Self {
        Self(cast([0; 8]))
    }
}

impl Integers for YmmI32 {
    type Isa = Avx2;
    const BYTES: usize = 32;

    #[inline(always)]
    fn isa(self) -> Avx2 {
        // SAFETY: `self` proves the features.
        unsafe { Avx2::new_unchecked() }
    }

    #[inline(always)]
    fn read(self, source: &[u8]) -> Self {
        Self(pod_read_unaligned(&source[..32]))
    }

    byte_products!(
        _mm256_add_epi32,
        _mm256_madd_epi16,
        _mm256_maddubs_epi16,
        _mm256_set1_epi16,
        _mm256_slli_epi16,
        _mm256_srli_epi16,
        _mm256_srai_epi16,
        _mm256_and_si256,
        _mm256_add_epi16
    );

    #[inline(always)]
    fn splat(self, value: i32) -> Self {
        // SAFETY: `self` proves the features.
        Self(unsafe { _mm256_set1_epi32(value) })
    }

    /// The weights' signs move to the inputs. No pair saturates, as 2 x 128 x 127 fits an `i16`.
    #[inline(always)]
    fn add_signed_products(self, Self(weights): Self, Self(inputs): Self) -> Self {
        // SAFETY: the registers prove the features.
        let factors = unsafe { [_mm256_abs_epi8(weights), _mm256_sign_epi8(inputs, weights)] };
        self.add_saturated_pairs(Self(factors[0]), Self(factors[1]))
    }

    #[inline(always)]
    fn to_floats(self) -> Ymm {
        // SAFETY: `self` proves the features.
        Ymm(unsafe { _mm256_cvtepi32_ps(self.0) })
    }

    in_order!("avx", ymm_reg, __m256i);

    #[inline(always)]
    fn sums([a, b, c, d]: [Self; 4]) -> [i32; 4] {
        // SAFETY: the registers prove the features.
        cast(unsafe {
            let ab =
                _mm256_add_epi32(_mm256_unpacklo_epi32(a.0, b.0), _mm256_unpackhi_epi32(a.0, b.0));
            let cd =
                _mm256_add_epi32(_mm256_unpacklo_epi32(c.0, d.0), _mm256_unpackhi_epi32(c.0, d.0));
            let all =
                _mm256_add_epi32(_mm256_unpacklo_epi64(ab, cd), _mm256_unpackhi_epi64(ab, cd));
            _mm_add_epi32(_mm256_castsi256_si128(all), _mm256_extracti128_si256::<1>(all))
        })
    }
}

/// Sixteen integers.
#[derive(Clone, Copy)]
pub struct ZmmI32(__m512i);

impl ZmmI32 {
    #[inline(always)]
    pub fn zero(_: Avx512) -> Self {
        Self(cast([0; 16]))
    }

    /// The upper half added onto the lower.
    #[inline(always)]
    fn folded(self) -> YmmI32 {
        let [lower, upper]: [__m256i; 2] = cast(self.0);
        // SAFETY: `self` proves the features.
        YmmI32(unsafe { _mm256_add_epi32(lower, upper) })
    }
}

impl Integers for ZmmI32 {
    type Isa = Avx512;
    const BYTES: usize = 64;

    #[inline(always)]
    fn isa(self) -> Avx512 {
        // SAFETY: `self` proves the features.
        unsafe { Avx512::new_unchecked() }
    }

    #[inline(always)]
    fn read(self, source: &[u8]) -> Self {
        Self(pod_read_unaligned(&source[..64]))
    }

    byte_products!(
        _mm512_add_epi32,
        _mm512_madd_epi16,
        _mm512_maddubs_epi16,
        _mm512_set1_epi16,
        _mm512_slli_epi16,
        _mm512_srli_epi16,
        _mm512_srai_epi16,
        _mm512_and_si512,
        _mm512_add_epi16
    );

    #[inline(always)]
    fn splat(self, value: i32) -> Self {
        // SAFETY: `self` proves the features.
        Self(unsafe { _mm512_set1_epi32(value) })
    }

    /// As on AVX2, whose instruction for signs has no wider form.
    #[inline(always)]
    fn add_signed_products(self, Self(weights): Self, Self(inputs): Self) -> Self {
        // SAFETY: the registers prove the features.
        unsafe {
            let negative = _mm512_movepi8_mask(weights);
            let signed = _mm512_mask_sub_epi8(inputs, negative, _mm512_setzero_si512(), inputs);
            self.add_saturated_pairs(Self(_mm512_abs_epi8(weights)), Self(signed))
        }
    }

    #[inline(always)]
    fn to_floats(self) -> Zmm {
        // SAFETY: `self` proves the features.
        Zmm(unsafe { _mm512_cvtepi32_ps(self.0) })
    }

    in_order!("avx512f", zmm_reg, __m512i);

    #[inline(always)]
    fn sums([a, b, c, d]: [Self; 4]) -> [i32; 4] {
        YmmI32::sums([a.folded(), b.folded(), c.folded(), d.folded()])
    }
}

/// Sixteen integers on a CPU with AVX-512 VNNI, where four products and their sum are one
/// instruction.
#[derive(Clone, Copy)]
pub struct Vnni(ZmmI32);

impl Vnni {
    /// Zeros, if the CPU has the extension.
    #[inline(always)]
    pub fn zero(isa: Avx512) -> Option<Self> {
        vnni::get().then_some(Self(ZmmI32::zero(isa)))
    }
}

impl Integers for Vnni {
    type Isa = Avx512;
    const BYTES: usize = 64;
    const PREFERS_EXACT: bool = true;
    const SIGNED_OFFSET: i32 = 128;

    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        with_avx512! {
            #[inline(never)]
            #[target_feature(enable = "avx512vnni")]
            fn vnni<R>(kernel: impl FnOnce() -> R) -> R {
                kernel()
            }
        }
        // SAFETY: `self` proves the features.
        unsafe { vnni(kernel) }
    }

    #[inline(always)]
    fn splat(self, value: i32) -> Self {
        Self(self.0.splat(value))
    }

    #[inline(always)]
    fn isa(self) -> Avx512 {
        self.0.isa()
    }

    #[inline(always)]
    fn read(self, source: &[u8]) -> Self {
        Self(self.0.read(source))
    }

    #[inline(always)]
    fn add_products(self, Self(unsigned): Self, Self(signed): Self) -> Self {
        // SAFETY: the registers prove the features.
        Self(ZmmI32(unsafe { _mm512_dpbusd_epi32(self.0.0, unsigned.0, signed.0) }))
    }

    #[inline(always)]
    fn add_saturated_pairs(self, Self(unsigned): Self, Self(signed): Self) -> Self {
        // SAFETY: the registers prove the features.
        Self(ZmmI32(unsafe {
            let pairs = _mm512_maddubs_epi16(unsigned.0, signed.0);
            _mm512_dpwssd_epi32(self.0.0, pairs, _mm512_set1_epi16(1))
        }))
    }

    #[inline(always)]
    fn add_signed_products(self, Self(weights): Self, inputs: Self) -> Self {
        // SAFETY: the registers prove the features.
        let unsigned = unsafe { _mm512_xor_si512(weights.0, _mm512_set1_epi8(i8::MIN)) };
        self.add_products(Self(ZmmI32(unsigned)), inputs)
    }

    #[inline(always)]
    fn nibbles(self) -> [Self; 2] {
        let [low, high] = self.0.nibbles();
        [Self(low), Self(high)]
    }

    #[inline(always)]
    fn add_nibble_products(self, nibbles: Self, inputs: Self) -> Self {
        self.add_products(nibbles, inputs)
    }

    #[inline(always)]
    fn nibble_sums_plus(self, Self(addend): Self) -> Self {
        // SAFETY: the registers prove the features.
        Self(ZmmI32(unsafe { _mm512_add_epi32(self.0.0, addend.0) }))
    }

    #[inline(always)]
    fn to_floats(self) -> Zmm {
        self.0.to_floats()
    }

    #[inline(always)]
    fn in_order(self) -> Self {
        Self(self.0.in_order())
    }

    #[inline(always)]
    fn sums([a, b, c, d]: [Self; 4]) -> [i32; 4] {
        ZmmI32::sums([a.0, b.0, c.0, d.0])
    }
}
