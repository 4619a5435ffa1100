//! Loading vectors from a span and storing them to it, for any [`Stored`] type.

use super::{Chunk, Span, SpanMut, Stored, for_each_chunk};
use crate::isa::{Isa, Real, Vector};

impl<Access: Copy, T: Stored> Span<'_, Access, T> {
    /// The chunk's elements in the first lanes, and zeros in the rest.
    #[inline(always)]
    pub fn load<V: Vector<T::Work>>(self, isa: V::Isa, chunk: Chunk) -> V {
        T::load(isa, self.read_only(), chunk)
    }

    /// The chunk's elements in the first lanes, and `fill` in the rest.
    #[inline(always)]
    pub fn load_or<V: Vector<T::Work>>(self, isa: V::Isa, chunk: Chunk, fill: f32) -> V {
        let loaded = self.load(isa, chunk);
        if chunk.len() == V::LANES {
            return loaded;
        }
        V::select(V::first(isa, chunk.len()), loaded, V::splat(isa, fill.into()))
    }
}

impl<T: Stored> SpanMut<'_, T> {
    /// Writes the first lanes to the chunk's elements, and nothing else.
    #[inline(always)]
    pub fn store<V: Vector<T::Work>>(self, chunk: Chunk, value: V) {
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
