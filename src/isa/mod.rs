//! The vector traits, their back ends, and what else depends on the CPU. All intrinsics live here.
//!
//! A kernel is an `#[inline(always)]` function, generic over an [`Isa`] token. [`dispatch!`] picks
//! the token and compiles the kernel once per back end.
//!
//! Only code that is inlined into [`Isa::enter`] gets the back end's target features. A function or
//! closure that handles vectors and is not inlined still gives the right answer, about a hundred
//! times slower. So each is either `#[inline(always)]` or calls `enter` itself.
//!
//! `scripts/check-inlining` finds such a function in a release build, by its calls to intrinsics.

mod baseline;
mod bytes;
pub mod cpu;
pub mod float_mode;
mod level;
mod narrow;
mod pair;
mod traits;
mod versions;
#[cfg(target_arch = "x86_64")]
pub mod x86;

pub use baseline::Baseline;
pub use bytes::bytes_at_most;
pub use level::{Backend, Narrow, backend, dot_products, level, level_if_chosen};
#[cfg(feature = "internals")]
pub use level::{Level, force_level};
pub use narrow::{AtomicLanes, NarrowIsa};
pub use pair::Pair;
pub use traits::{Integers, Isa, Real, Register, Vector};
pub(crate) use versions::jump;

/// Four lanes of the baseline, for kernels that run without a dispatch.
pub type Quad = <Baseline as Isa>::F32;

/// Evaluates the body with the token of the back end in use, under that back end's features.
macro_rules! dispatch {
    (|$isa:ident| $body:expr) => {
        $crate::isa::with_isa!(|$isa| $crate::isa::outline!($isa, $body))
    };
}

/// Evaluates the body with the token of [`dispatch!`], but not under its features. The body chooses
/// a kernel, and enters it with [`outline!`].
macro_rules! with_isa {
    (|$isa:ident| $body:expr) => {
        match $crate::isa::backend() {
            #[cfg(target_arch = "x86_64")]
            $crate::isa::Backend::Avx512($isa) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::isa::Backend::Avx2($isa) => $body,
            $crate::isa::Backend::Baseline($isa) => $body,
        }
    };
}

/// Evaluates the body in a function of its own, which is compiled with the features of the token.
macro_rules! outline {
    ($isa:expr, $body:expr) => {
        $crate::isa::enter_outlined(
            $isa,
            #[inline(always)]
            move || $body,
        )
    };
}

/// [`dispatch!`] that uses AVX2 in place of AVX-512.
///
/// It is for short rows that start at any address. There nearly every 64-byte access would straddle
/// two cache lines: on Zen 4, word2vec's steps take a fifth longer with AVX-512. Cold loops use it
/// too, to keep the library small.
macro_rules! dispatch_narrow {
    (|$isa:ident| $body:expr) => {
        $crate::isa::with_narrow!(|$isa| $crate::isa::outline!($isa, $body))
    };
}

/// [`with_isa!`] with the token of [`dispatch_narrow!`].
macro_rules! with_narrow {
    (|$isa:ident| $body:expr) => {
        match $crate::isa::backend().narrow() {
            #[cfg(target_arch = "x86_64")]
            $crate::isa::Narrow::Avx2($isa) => $body,
            $crate::isa::Narrow::Baseline($isa) => $body,
        }
    };
}

/// [`dispatch!`] for integer kernels. The body gets a register of zeros, of the best [`Integers`]
/// type that the CPU has, and that register serves as its token.
macro_rules! dispatch_integers {
    (|$zero:ident| $body:expr) => {
        match $crate::isa::dot_products() {
            #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
            Some($zero) => $crate::isa::outline_integers!($zero, $body),
            None => $crate::isa::dispatch!(|isa| {
                let $zero = $crate::isa::Isa::integers(isa);
                $body
            }),
        }
    };
}

/// [`outline!`] with the features of a register of [`Integers`].
macro_rules! outline_integers {
    ($register:expr, $body:expr) => {
        $crate::isa::enter_integers_outlined(
            $register,
            #[inline(always)]
            move || $body,
        )
    };
}

pub(crate) use {
    dispatch, dispatch_integers, dispatch_narrow, outline, outline_integers, with_isa, with_narrow,
};

/// Marks the calling branch as unlikely, so that the compiler lets the other branch fall through. A
/// taken jump costs two cycles, which only the shortest calls notice.
#[cold]
#[inline(always)]
pub fn out_of_line() {}

/// Returns the pointer unchanged, but hides from the compiler how it was computed.
///
/// A loop then advances this one pointer. Otherwise the compiler may derive many addresses ahead of
/// the loop, more than the registers can hold.
#[inline(always)]
#[allow(clippy::pointers_in_nomem_asm_block, unused_mut, reason = "the block is empty")]
pub fn opaque<T>(mut pointer: *mut T) -> *mut T {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    // SAFETY: there is no instruction.
    unsafe {
        std::arch::asm!(
            "/* {} */",
            inout(reg) pointer,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    pointer
}

/// [`opaque`] for a loop's index. The compiler then neither unrolls the loop, nor gives each array
/// a pointer of its own to advance.
#[inline(always)]
pub fn opaque_index(index: usize) -> usize {
    opaque(std::ptr::without_provenance_mut::<u8>(index)).addr()
}

/// [`opaque`] for a reference that a loop passes from one iteration to the next. Each then reads
/// the fields that it needs. Otherwise the compiler would copy them all to the stack ahead of the
/// loop, which takes longer than a short loop itself.
#[inline(always)]
pub fn reread<T>(reference: &T) -> &T {
    // SAFETY: it is the same reference.
    unsafe { &*opaque(std::ptr::from_ref(reference).cast_mut()) }
}

/// Keeps the compiler from moving loads across the end of one step of an unrolled loop. On aarch64
/// it would otherwise load the operands of later steps early, and spill sums to make room for them.
#[inline(always)]
pub fn end_step() {
    #[cfg(target_arch = "aarch64")]
    // SAFETY: there is no instruction.
    unsafe {
        std::arch::asm!("", options(nostack, preserves_flags));
    }
}

/// [`end_step`] that also has `sums` computed by this point. On aarch64 the compiler would
/// otherwise delay some of them until later steps, and spill.
#[inline(always)]
pub fn end_step_of<V: Vector>(sums: &mut [V]) {
    if cfg!(target_arch = "aarch64") {
        for sum in sums {
            *sum = sum.in_order();
        }
    }
    end_step();
}

/// The store fence that must follow [`Isa::stream_bytes`]. It orders those stores before all later
/// ones.
#[inline(always)]
pub fn end_streaming() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64.
    unsafe {
        std::arch::x86_64::_mm_sfence();
    }
}

/// The floats in a cache line.
pub const LINE: usize = 16;

/// Prefetches the cache line at `address` into cache `LEVEL`, 1 or 2. The address may be anywhere,
/// as a prefetch never faults.
#[inline(always)]
pub fn prefetch<const LEVEL: u8>(address: *const impl Sized) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64, and the instruction accesses no memory.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
        match LEVEL {
            1 => _mm_prefetch::<_MM_HINT_T0>(address.cast()),
            _ => _mm_prefetch::<_MM_HINT_T1>(address.cast()),
        }
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: the instruction is part of the base architecture and accesses no memory.
    unsafe {
        std::arch::asm!(
            "prfm pldl{level}keep, [{address}]",
            level = const LEVEL,
            address = in(reg) address.cast::<u8>(),
            options(nostack, readonly, preserves_flags),
        );
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}

/// [`prefetch`] for a line that is about to be written.
#[inline(always)]
pub fn prefetch_for_writing(address: *const impl Sized) {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    // SAFETY: the instruction accesses no memory. An x86-64 CPU that lacks it takes it as a no-op.
    unsafe {
        std::arch::asm!(
            #[cfg(target_arch = "x86_64")]
            "prefetchw [{}]",
            #[cfg(target_arch = "aarch64")]
            "prfm pstl1keep, [{}]",
            in(reg) address.cast::<u8>(),
            options(nostack, readonly, preserves_flags),
        );
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}

/// [`Isa::enter`], for [`outline!`]. rustc does not keep a function with target features out of a
/// caller that has them too, and link-time optimisation would inline it. This function has none, so
/// it stays between the two.
#[inline(never)]
pub(crate) fn enter_outlined<I: Isa, R>(isa: I, kernel: impl FnOnce() -> R) -> R {
    isa.enter(kernel)
}

/// The same for [`Integers::enter`].
#[inline(never)]
pub(crate) fn enter_integers_outlined<R>(register: impl Integers, kernel: impl FnOnce() -> R) -> R {
    register.enter(kernel)
}
