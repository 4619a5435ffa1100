//! The types of elements, as values and as Rust types.

use std::fmt;

use bytemuck::{Pod, Zeroable};

/// The type of a tensor's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named after its type")]
pub enum Dtype {
    /// A byte, in which anything but 0 is 1.
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    Bf16,
    F32,
    F64,
}

impl Dtype {
    /// The types that arithmetic takes.
    pub(crate) const FLOATS: &[Self] = &[Self::F32, Self::F64, Self::F16, Self::Bf16];
    /// The floats whose arithmetic is in `f32`.
    pub(crate) const COMPUTED_IN_F32: &[Self] = &[Self::F16, Self::Bf16, Self::F32];

    /// The type that DLPack describes by this code and this number of bits.
    #[inline(always)]
    pub fn from_dlpack(code: u8, bits: u8) -> Option<Self> {
        use Dtype::{Bf16, Bool, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
        /// A row for each code, and a column for 8, 16, 32 and 64 bits.
        static TYPES: [[Option<Dtype>; 4]; 7] = [
            [Some(I8), Some(I16), Some(I32), Some(I64)],
            [Some(U8), Some(U16), Some(U32), Some(U64)],
            [None, Some(F16), Some(F32), Some(F64)],
            [None; 4],
            [None, Some(Bf16), None, None],
            [None; 4],
            [Some(Bool), None, None, None],
        ];
        let column = bits.trailing_zeros().wrapping_sub(3) as usize;
        TYPES.get(usize::from(code))?.get(column)?.filter(|_| bits == 8 << column)
    }

    /// The name in Rust, such as "f32".
    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::I8 => "i8",
            Self::U8 => "u8",
            Self::I16 => "i16",
            Self::U16 => "u16",
            Self::I32 => "i32",
            Self::U32 => "u32",
            Self::I64 => "i64",
            Self::U64 => "u64",
            Self::F16 => "f16",
            Self::Bf16 => "bf16",
            Self::F32 => "f32",
            Self::F64 => "f64",
        }
    }

    /// The bytes of an element, which are also its alignment.
    #[inline(always)]
    pub const fn size(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::Bf16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Whether it is one of the four types of float.
    #[inline(always)]
    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// The bits of a bfloat16, which are the upper half of an `f32`'s.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Bf16(pub u16);

/// The bits of an IEEE binary16.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct F16(pub u16);

/// A Rust type that a tensor can hold.
///
/// The trait is sealed, as unsafe code trusts that `DTYPE` has the size and the alignment of the
/// type.
pub trait Typed: Pod + sealed::Sealed {
    /// The type, as a value.
    const DTYPE: Dtype;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! typed {
    ($($type:ty: $dtype:ident),*) => {$(
        const _: () = assert!(size_of::<$type>() == Dtype::$dtype.size());

        impl sealed::Sealed for $type {}

        impl Typed for $type {
            const DTYPE: Dtype = Dtype::$dtype;
        }
    )*};
}

typed!(F16: F16, Bf16: Bf16, f32: F32, f64: F64);
typed!(i8: I8, u8: U8, i16: I16, u16: U16, i32: I32, u32: U32, i64: I64, u64: U64);

/// `with_float!(dtype, |T| body)` evaluates the body with `T` as the Rust type of a float `dtype`.
macro_rules! with_float {
    ($dtype:expr, |$T:ident| $body:expr) => {
        $crate::view::with_float!(
            $dtype, $T, $body, F32: f32, F64: f64, F16: $crate::view::F16, Bf16: $crate::view::Bf16
        )
    };
    ($dtype:expr, $T:ident, $body:expr, $($variant:ident: $type:ty),*) => {
        match $dtype {
            $($crate::view::Dtype::$variant => {
                type $T = $type;
                $body
            })*
            other => unreachable!("{other} is no float"),
        }
    };
}

pub(crate) use with_float;
