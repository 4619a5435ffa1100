//! The types that vectors are loaded from and stored to. Arithmetic is in `f32` for all but `f64`.

use std::convert::identity;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

use super::{Bf16, Chunk, F16, Read, Span, SpanMut, Typed};
use crate::isa::{Isa, Real, Register, Vector};

/// The most lanes of any vector.
const MAX_LANES: usize = 64;

/// A float in memory. Loading is exact, and storing rounds to nearest, with ties to even.
pub trait Stored: Pod + Send + Sync {
    /// The type of the lanes.
    type Work: Working;

    /// See [`Span::load`].
    fn load<V: Vector<Self::Work>>(isa: V::Isa, source: Span<Read, Self>, chunk: Chunk) -> V;

    /// See [`Span::store`].
    fn store<V: Vector<Self::Work>>(target: SpanMut<Self>, chunk: Chunk, value: V);

    /// [`Self::store`] for lanes in which each NaN is the default one, or has the payload of an
    /// element of this type. Rounding cannot turn those into numbers, so it needs no test for them.
    #[inline(always)]
    fn store_computed<V: Vector<Self::Work>>(target: SpanMut<Self>, chunk: Chunk, value: V) {
        target.store(chunk, value);
    }
}

/// A type that is stored as it is computed.
pub trait Working: Real + Typed + Stored<Work = Self> {}

macro_rules! working {
    ($($type:ty),*) => {$(
        impl Working for $type {}

        impl Stored for $type {
            type Work = Self;

            #[inline(always)]
            fn load<V: Vector<Self>>(isa: V::Isa, source: Span<Read, Self>, chunk: Chunk) -> V {
                source.load_lanes(isa, chunk)
            }

            #[inline(always)]
            fn store<V: Vector<Self>>(target: SpanMut<Self>, chunk: Chunk, value: V) {
                target.store_lanes(chunk, value);
            }
        }
    )*};
}

working!(f32, f64);

/// A float that is computed in `f32`.
///
/// The trait is sealed, as unsafe code reads an element as an `f32` if `IS_F32` says so.
pub trait Element: Stored<Work = f32> + sealed::Sealed {
    /// The unsigned integer of the same size.
    type Bits: Pod;
    /// Whether its bits are those of the lanes.
    const IS_F32: bool = false;
}

mod sealed {
    pub trait Sealed {}

    impl Sealed for f32 {}
    impl Sealed for super::Bf16 {}
    impl Sealed for super::F16 {}
    impl Sealed for super::RoundedToBf16 {}
}

impl Element for f32 {
    type Bits = u32;
    const IS_F32: bool = true;
}

impl Bf16 {
    /// The bits of an `f32` that this type has.
    pub(crate) const BITS: u32 = 0xFFFF_0000;

    /// Each lane rounded to this type, in any floating-point mode. NaN stays NaN.
    #[inline(always)]
    pub(crate) fn round<V: Vector>(x: V) -> V {
        x.unless_nan(Self::nearest(x)).bits_and(Self::BITS)
    }

    /// Lanes whose upper halves are the nearest values. A NaN's payload may carry into its exponent.
    #[inline(always)]
    fn nearest<V: Vector>(x: V) -> V {
        x.bits_add(x.constant_bits(0x7FFF)).bits_add(x.bits_shr(16).bits_and(1))
    }
}

impl F16 {
    /// The greatest finite value.
    pub(crate) const MAX: f32 = 65504.0;
}

/// Implements [`Element`] by conversions of whole registers. The arrays vanish, but for a tail.
macro_rules! sixteen_bits {
    ($element:ty, $read:ident, $write:ident, $round:expr, $round_computed:expr) => {
        impl Element for $element {
            type Bits = u16;
        }

        impl Stored for $element {
            type Work = f32;

            #[inline(always)]
            fn load<V: Vector>(isa: V::Isa, source: Span<Read, Self>, chunk: Chunk) -> V {
                let (mut narrow, mut wide) = ([0u16; MAX_LANES], [0.0; MAX_LANES]);
                source.load_bytes(isa, chunk, cast_slice_mut(&mut narrow[..V::LANES]));
                for register in 0..V::LANES / Widest::<V>::LANES {
                    let start = register * Widest::<V>::LANES;
                    Widest::<V>::$read(isa, &narrow[start..]).write(&mut wide[start..]);
                }
                V::read(isa, &wide)
            }

            #[inline(always)]
            fn store<V: Vector>(target: SpanMut<Self>, chunk: Chunk, value: V) {
                sixteen_bits!(@store target, chunk, $round(value), $write);
            }

            #[inline(always)]
            fn store_computed<V: Vector>(target: SpanMut<Self>, chunk: Chunk, value: V) {
                if const { !V::Isa::UNROLLS } {
                    return target.store(chunk, value);
                }
                sixteen_bits!(@store target, chunk, $round_computed(value), $write);
            }
        }
    };
    (@store $target:ident, $chunk:ident, $value:expr, $write:ident) => {{
        let (value, mut narrow, mut wide) = ($value, [0u16; MAX_LANES], [0.0; MAX_LANES]);
        value.write(&mut wide);
        for register in 0..V::LANES / Widest::<V>::LANES {
            let start = register * Widest::<V>::LANES;
            Widest::<V>::read(value.isa(), &wide[start..]).$write(&mut narrow[start..]);
        }
        $target.store_bytes(value.isa(), $chunk, cast_slice(&narrow[..V::LANES]));
    }};
}

/// The register that a vector is made of.
type Widest<V> = <<V as Vector>::Isa as Isa>::F32;

sixteen_bits!(Bf16, read_upper_halves, write_upper_halves, Bf16::round, Bf16::nearest);
sixteen_bits!(F16, read_f16, write_f16, identity, identity);

/// An `f32` that stands for the nearest [`Bf16`].
#[repr(transparent)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct RoundedToBf16(f32);

impl Element for RoundedToBf16 {
    type Bits = u32;
}

impl Stored for RoundedToBf16 {
    type Work = f32;

    #[inline(always)]
    fn load<V: Vector>(isa: V::Isa, source: Span<Read, Self>, chunk: Chunk) -> V {
        Bf16::round(source.cast::<f32>().load_lanes(isa, chunk))
    }

    #[inline(always)]
    fn store<V: Vector>(target: SpanMut<Self>, chunk: Chunk, value: V) {
        target.cast::<f32>().store_lanes(chunk, value);
    }
}
