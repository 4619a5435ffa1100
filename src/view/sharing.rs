//! Whether a kernel has its rows to itself, or races with other threads for them.

use super::bounds::assert_bounds;
use super::load_store::is_bulky;
use super::{Chunk, SpanMut};
use crate::isa::{AtomicLanes, Isa};

/// How a kernel loads and stores rows that it may share.
pub trait Sharing: Copy {
    /// Whether the kernel must leave the shared rows as they are. It still stores rows of its own.
    const IS_READ_ONLY: bool = false;

    /// [`Span::load`](super::Span::load).
    fn load<V: AtomicLanes>(self, isa: V::Isa, row: SpanMut, chunk: Chunk) -> V;

    /// [`SpanMut::store`].
    fn store<V: AtomicLanes>(self, row: SpanMut, chunk: Chunk, value: V);
}

/// No other thread uses a row while this one writes it.
#[derive(Clone, Copy)]
pub struct Exclusive;

/// Other threads read and write the same rows, as in Hogwild (Niu et al., 2011). Each access is a
/// relaxed atomic one, so an update may be lost but nothing is undefined.
#[derive(Clone, Copy)]
pub struct LockFree;

/// Other threads read the same rows, and nobody writes them.
#[cfg(feature = "bindings")]
#[derive(Clone, Copy)]
pub struct ReadOnly;

#[cfg(feature = "bindings")]
impl Sharing for ReadOnly {
    const IS_READ_ONLY: bool = true;

    #[inline(always)]
    fn load<V: AtomicLanes>(self, isa: V::Isa, row: SpanMut, chunk: Chunk) -> V {
        row.load(isa, chunk)
    }

    #[inline(always)]
    fn store<V: AtomicLanes>(self, row: SpanMut, chunk: Chunk, value: V) {
        row.store(chunk, value);
    }
}

/// A back end that does not unroll takes the accesses of [`LockFree`], which are nearly as fast. The
/// two copies of a kernel are then the same, and the compiler keeps only one.
impl Sharing for Exclusive {
    #[inline(always)]
    fn load<V: AtomicLanes>(self, isa: V::Isa, row: SpanMut, chunk: Chunk) -> V {
        if const { V::Isa::UNROLLS } {
            row.load(isa, chunk)
        } else {
            LockFree.load(isa, row, chunk)
        }
    }

    #[inline(always)]
    fn store<V: AtomicLanes>(self, row: SpanMut, chunk: Chunk, value: V) {
        if const { V::Isa::UNROLLS } {
            row.store(chunk, value)
        } else {
            LockFree.store(row, chunk, value)
        }
    }
}

impl Sharing for LockFree {
    #[inline(always)]
    fn load<V: AtomicLanes>(self, isa: V::Isa, row: SpanMut, chunk: Chunk) -> V {
        if const { !V::Isa::UNROLLS } && is_bulky(chunk, V::LANES) {
            return isa.call(row.part(chunk), move |it| load_relaxed(isa, it, it.all()));
        }
        load_relaxed(isa, row, chunk)
    }

    #[inline(always)]
    fn store<V: AtomicLanes>(self, row: SpanMut, chunk: Chunk, value: V) {
        if const { !V::Isa::UNROLLS } && is_bulky(chunk, V::LANES) {
            return value.isa().call(row.part(chunk), move |it| store_relaxed(it, it.all(), value));
        }
        store_relaxed(row, chunk, value);
    }
}

#[inline(always)]
fn load_relaxed<V: AtomicLanes>(isa: V::Isa, row: SpanMut, chunk: Chunk) -> V {
    // SAFETY: the chunk is not empty, and its floats lie in a span that can be written.
    unsafe { V::load_relaxed(isa, start::<V>(row, chunk), chunk.len()) }
}

#[inline(always)]
fn store_relaxed<V: AtomicLanes>(row: SpanMut, chunk: Chunk, value: V) {
    // SAFETY: the chunk is not empty, and its floats lie in a span that can be written.
    unsafe { value.store_relaxed(start::<V>(row, chunk), chunk.len()) }
}

/// The address of a chunk that lies within the row and fits a vector.
#[inline(always)]
fn start<V: AtomicLanes>(row: SpanMut, chunk: Chunk) -> *mut f32 {
    assert_bounds!(chunk.bound() <= row.len() && chunk.len() <= V::LANES);
    row.address().cast_mut().wrapping_add(chunk.start())
}
