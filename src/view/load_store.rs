//! Loading vectors from a span and storing them to it, for any [`Stored`] type.

use super::{Chunk, Span, SpanMut, Stored, for_each_chunk};
use crate::isa::{Isa, Real, Vector};

/// Whether a chunk is part of a vector of several SSE2 registers. Such a load or store takes
/// hundreds of bytes of code, so it goes through [`Isa::call`].
#[inline(always)]
pub(super) fn is_bulky(chunk: Chunk, lanes: usize) -> bool {
    lanes > 4 && chunk.len() != lanes
}

impl<Access: Copy, T: Stored> Span<'_, Access, T> {
    /// The chunk's elements in the first lanes, and zeros in the rest.
    #[inline(always)]
    pub fn load<V: Vector<T::Work>>(self, isa: V::Isa, chunk: Chunk) -> V {
        if const { !V::Isa::UNROLLS } && is_bulky(chunk, V::LANES) {
            return isa.call(self.read_only().part(chunk), move |it| T::load(isa, it, it.all()));
        }
        T::load(isa, self.read_only(), chunk)
    }

    /// The chunk's elements in the first lanes, and `fill` in the rest.
    #[inline(always)]
    pub fn load_or<V: Vector<T::Work>>(self, isa: V::Isa, chunk: Chunk, fill: f32) -> V {
        if const { !V::Isa::UNROLLS } && is_bulky(chunk, V::LANES) {
            return match fill.to_bits() {
                0 => self.load(isa, chunk),
                _ => isa.call(self.read_only().part(chunk), move |it| {
                    filled(T::load(isa, it, it.all()), it.len(), fill)
                }),
            };
        }
        filled(self.load(isa, chunk), chunk.len(), fill)
    }
}

impl<T: Stored> SpanMut<'_, T> {
    /// Writes the first lanes to the chunk's elements, and nothing else.
    #[inline(always)]
    pub fn store<V: Vector<T::Work>>(self, chunk: Chunk, value: V) {
        if const { !V::Isa::UNROLLS } && is_bulky(chunk, V::LANES) {
            return value.isa().call(self.part(chunk), move |it| T::store(it, it.all(), value));
        }
        T::store(self, chunk, value);
    }

    /// Writes zeros to every element.
    #[inline(always)]
    pub fn clear<I: Isa>(self, isa: I) {
        self.fill(<T::Work as Real>::Widest::<I>::zero(isa));
    }

    /// Writes `value`, which is the same in all lanes, to every element.
    #[inline(always)]
    pub fn fill<V: Vector<T::Work>>(self, value: V) {
        for_each_chunk!(V::LANES, self.len(), |chunk| self.store(chunk, value));
    }
}

/// The first `len` lanes of `loaded`, and `fill` in the rest.
#[inline(always)]
fn filled<T: Real, V: Vector<T>>(loaded: V, len: usize, fill: f32) -> V {
    if len == V::LANES {
        return loaded;
    }
    V::select(V::first(loaded.isa(), len), loaded, loaded.constant(fill.into()))
}
