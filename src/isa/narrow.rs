//! What word2vec's kernels need beyond [`Isa`]. They run on the back ends of `dispatch_narrow!`.

#![allow(unsafe_op_in_unsafe_fn, reason = "the trait states the duty of each unsafe method")]

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use bytemuck::cast;
use wide::f32x4;

use super::{Baseline, Isa, Pair, Vector};

/// A back end whose registers have at most eight lanes.
pub trait NarrowIsa: Isa {
    /// Eight lanes on every back end, for results whose bits must not depend on the CPU.
    type F32x8: AtomicLanes<Isa = Self>;

    /// The sum of the lanes of each vector, as ((0 + 2) + (1 + 3)) + ((4 + 6) + (5 + 7)).
    fn sums(vectors: [Self::F32x8; 4]) -> [f32; 4];
}

/// Loads and stores that may race with each other. Each acts as a relaxed atomic access of each
/// float.
///
/// Rust has no atomic vectors, so whole registers move by inline assembly. That is the instruction
/// of a plain access, but the compiler cannot assume that no other thread uses the memory.
///
/// # Safety
/// Both methods access exactly `len` floats.
pub unsafe trait AtomicLanes: Vector {
    /// # Safety
    /// As for [`Vector::load`], and the floats are aligned and writable.
    unsafe fn load_relaxed(isa: Self::Isa, source: *mut f32, len: usize) -> Self;

    /// # Safety
    /// As for [`Vector::store`], and the floats are aligned.
    unsafe fn store_relaxed(self, target: *mut f32, len: usize);
}

impl NarrowIsa for Baseline {
    type F32x8 = Pair<f32x4>;

    #[inline(always)]
    fn sums([a, b, c, d]: [Self::F32x8; 4]) -> [f32; 4] {
        let sums = |quads| {
            let [a, b, c, d] = f32x4::transpose(quads);
            (a + c) + (b + d)
        };
        (sums([a.0, b.0, c.0, d.0]) + sums([a.1, b.1, c.1, d.1])).to_array()
    }
}

// SAFETY: each path accesses `len` floats.
unsafe impl AtomicLanes for f32x4 {
    #[inline(always)]
    unsafe fn load_relaxed(_: Baseline, source: *mut f32, len: usize) -> Self {
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        if len == 4 {
            return cast(quad::load(source));
        }
        let lane = |at| AtomicU32::from_ptr(source.add(at).cast()).load(Relaxed);
        cast([0, 1, 2, 3].map(|at| if at < len { lane(at) } else { 0 }))
    }

    #[inline(always)]
    unsafe fn store_relaxed(self, target: *mut f32, len: usize) {
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        if len == 4 {
            return quad::store(target, cast(self));
        }
        for (at, bits) in cast::<_, [u32; 4]>(self).into_iter().enumerate().take(len) {
            AtomicU32::from_ptr(target.add(at).cast()).store(bits, Relaxed);
        }
    }
}

// SAFETY: the halves together access exactly `len` floats, and neither part is empty.
unsafe impl<V: AtomicLanes> AtomicLanes for Pair<V> {
    #[inline(always)]
    unsafe fn load_relaxed(isa: V::Isa, source: *mut f32, len: usize) -> Self {
        let lower = V::load_relaxed(isa, source, len.min(V::LANES));
        if len <= V::LANES {
            return Self(lower, V::zero(isa));
        }
        Self(lower, V::load_relaxed(isa, source.add(V::LANES), len - V::LANES))
    }

    #[inline(always)]
    unsafe fn store_relaxed(self, target: *mut f32, len: usize) {
        self.0.store_relaxed(target, len.min(V::LANES));
        if len > V::LANES {
            self.1.store_relaxed(target.add(V::LANES), len - V::LANES);
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod quad {
    use std::arch::asm;
    use std::arch::x86_64::__m128;

    #[inline(always)]
    pub unsafe fn load(source: *mut f32) -> __m128 {
        let quad;
        asm!("movups {}, [{}]", out(xmm_reg) quad, in(reg) source, options(nostack, preserves_flags));
        quad
    }

    #[inline(always)]
    pub unsafe fn store(target: *mut f32, quad: __m128) {
        asm!("movups [{}], {}", in(reg) target, in(xmm_reg) quad, options(nostack, preserves_flags));
    }
}

#[cfg(target_arch = "aarch64")]
mod quad {
    use std::arch::aarch64::float32x4_t;
    use std::arch::asm;

    #[inline(always)]
    pub unsafe fn load(source: *mut f32) -> float32x4_t {
        let quad;
        asm!(
            "ld1 {{{:v}.4s}}, [{}]",
            out(vreg) quad,
            in(reg) source,
            options(nostack, preserves_flags),
        );
        quad
    }

    #[inline(always)]
    pub unsafe fn store(target: *mut f32, quad: float32x4_t) {
        asm!(
            "st1 {{{:v}.4s}}, [{}]",
            in(vreg) quad,
            in(reg) target,
            options(nostack, preserves_flags),
        );
    }
}
