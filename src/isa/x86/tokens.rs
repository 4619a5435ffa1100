//! The tokens of the x86-64 back ends, and the CPU features that each of them proves.

cpufeatures::new!(avx2_features, "avx2", "fma", "f16c", "popcnt");
cpufeatures::new!(avx512_features, "avx512f", "avx512vl", "avx512bw", "avx512dq");

/// Compiles a function with the features of [`Avx2`].
macro_rules! with_avx2 {
    ($function:item) => {
        #[target_feature(enable = "avx2,fma,f16c,popcnt")]
        $function
    };
}

/// Compiles a function with the features of [`Avx512`].
macro_rules! with_avx512 {
    ($function:item) => {
        #[target_feature(enable = "avx2,fma,f16c,popcnt,avx512f,avx512vl,avx512bw,avx512dq")]
        $function
    };
}

pub(crate) use {with_avx2, with_avx512};

/// The token of AVX2, FMA, F16C and POPCNT.
#[derive(Clone, Copy)]
pub struct Avx2(());

impl Avx2 {
    /// Whether the CPU and the operating system support this back end.
    pub fn is_supported() -> bool {
        avx2_features::get()
    }

    /// # Safety
    /// [`Self::is_supported`] holds.
    #[inline(always)]
    pub unsafe fn new_unchecked() -> Self {
        Self(())
    }
}

/// The token of AVX-512 F, VL, BW and DQ, and of everything in [`Avx2`].
#[derive(Clone, Copy)]
pub struct Avx512(());

impl Avx512 {
    /// Whether the CPU and the operating system support this back end.
    pub fn is_supported() -> bool {
        Avx2::is_supported() && avx512_features::get()
    }

    /// # Safety
    /// [`Self::is_supported`] holds.
    #[inline(always)]
    pub unsafe fn new_unchecked() -> Self {
        Self(())
    }

    /// The token of AVX2, whose features this back end includes.
    #[inline(always)]
    pub fn avx2(self) -> Avx2 {
        Avx2(())
    }
}
