//! The choice of back end: made on first use, from the CPU and `LANEKIT_ISA`.

use std::ffi::CStr;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::Baseline;
#[cfg(target_arch = "x86_64")]
use super::x86::{Avx2, Avx512, Vnni};
use crate::system::{print_line, variable};

/// A back end, ordered by the width of its vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// SSE2 on x86, NEON on aarch64, and plain code elsewhere.
    Baseline = 1,
    /// AVX2 with FMA and F16C.
    Avx2,
    /// AVX-512 F, VL, BW and DQ.
    Avx512,
}

impl Level {
    /// The best back end that this CPU runs.
    pub fn best() -> Self {
        #[cfg(target_arch = "x86_64")]
        if Avx512::is_supported() {
            return Self::Avx512;
        } else if Avx2::is_supported() {
            return Self::Avx2;
        }
        Self::Baseline
    }

    /// Every back end that this CPU runs, the baseline first.
    #[cfg(feature = "internals")]
    pub fn supported() -> impl Iterator<Item = Self> {
        [Self::Baseline, Self::Avx2, Self::Avx512]
            .into_iter()
            .filter(|&level| level <= Self::best())
    }

    /// The name that `lk_isa` reports.
    pub fn name(self) -> &'static CStr {
        match self {
            Self::Avx512 => c"avx512",
            Self::Avx2 => c"avx2",
            Self::Baseline if cfg!(target_feature = "sse2") => c"sse2",
            Self::Baseline if cfg!(target_feature = "neon") => c"neon",
            Self::Baseline => c"portable",
        }
    }

    /// The bytes in a vector register.
    pub fn vector_bytes(self) -> usize {
        match self {
            Self::Avx512 => 64,
            Self::Avx2 => 32,
            Self::Baseline if self.name() == c"portable" => size_of::<usize>(),
            Self::Baseline => 16,
        }
    }

    fn from_name(name: &str) -> Option<Self> {
        match name {
            "avx512" | "" => Some(Self::Avx512),
            "avx2" => Some(Self::Avx2),
            "sse2" | "neon" | "portable" => Some(Self::Baseline),
            _ => None,
        }
    }
}

/// A [`Level`] that the CPU supports, or 0 before the first use. It is a plain atomic because a
/// lock that is held during `fork` would stay held in the child.
static LEVEL: AtomicU8 = AtomicU8::new(0);

/// The back end in use.
#[inline(always)]
pub fn level() -> Level {
    match LEVEL.load(Relaxed) {
        3 => Level::Avx512,
        2 => Level::Avx2,
        1 => Level::Baseline,
        _ => choose(),
    }
}

/// The [`Level`] in use as a number, or 0 before the first use.
#[inline(always)]
pub fn level_if_chosen() -> usize {
    usize::from(LEVEL.load(Relaxed) & 3)
}

#[cold]
fn choose() -> Level {
    let mut name = variable(c"LANEKIT_ISA");
    name.make_ascii_lowercase();
    let ceiling = Level::from_name(&name);
    let level = Level::best().min(ceiling.unwrap_or(Level::Avx512));
    let first = LEVEL.compare_exchange(0, level as u8, Relaxed, Relaxed).is_ok();
    if first && ceiling.is_none() {
        let known = "avx512, avx2, sse2, neon or portable";
        print_line(format_args!("ignoring LANEKIT_ISA={name:?}; it must be {known}"));
    }
    level
}

/// Switches the whole process to `level`.
///
/// # Panics
/// If the CPU does not support it.
#[cfg(feature = "internals")]
pub fn force_level(level: Level) {
    assert!(level <= Level::best(), "this CPU does not run {level:?}");
    LEVEL.store(level as u8, Relaxed);
}

/// The token of a back end.
pub enum Backend {
    Baseline(Baseline),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
}

/// The token of the back end in use.
#[inline(always)]
pub fn backend() -> Backend {
    match level() {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: the level in use never exceeds `Level::best`.
        Level::Avx512 => Backend::Avx512(unsafe { Avx512::new_unchecked() }),
        #[cfg(target_arch = "x86_64")]
        // SAFETY: the level in use never exceeds `Level::best`.
        Level::Avx2 => Backend::Avx2(unsafe { Avx2::new_unchecked() }),
        _ => Backend::Baseline(Baseline),
    }
}

/// The token of a back end whose registers have at most eight lanes.
pub enum Narrow {
    Baseline(Baseline),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
}

impl Backend {
    /// The same, with AVX2 in the place of AVX-512.
    #[inline(always)]
    pub fn narrow(self) -> Narrow {
        match self {
            Self::Baseline(isa) => Narrow::Baseline(isa),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(isa) => Narrow::Avx2(isa),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(isa) => Narrow::Avx2(isa.avx2()),
        }
    }
}

/// A register of zeros with AVX-512 VNNI, if the back end in use is AVX-512 and the CPU has that.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub fn dot_products() -> Option<Vnni> {
    let Backend::Avx512(isa) = backend() else { return None };
    Vnni::zero(isa)
}

/// A register of zeros with NEON's dot products, if the CPU has them.
#[cfg(target_arch = "aarch64")]
#[inline(always)]
pub fn dot_products() -> Option<super::baseline::dot_product::DotProduct> {
    super::baseline::dot_product::DotProduct::zero()
}

/// Other CPUs have no instruction for dot products of bytes that the library uses.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub fn dot_products() -> Option<std::convert::Infallible> {
    None
}
