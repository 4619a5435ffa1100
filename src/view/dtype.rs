//! Element types that are known only at run time.

use std::fmt;

use bytemuck::Pod;

use super::{Bf16, F16};

/// The type of a tensor's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// The bytes of an element, which are also its alignment.
    #[inline(always)]
    pub fn size(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::Bf16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    #[inline(always)]
    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// A Rust type that has a [`Dtype`].
pub trait Typed: Pod {
    const DTYPE: Dtype;
}

macro_rules! typed {
    ($($type:ty: $dtype:ident),*) => {$(
        impl Typed for $type {
            const DTYPE: Dtype = Dtype::$dtype;
        }
    )*};
}

typed!(F16: F16, Bf16: Bf16, f32: F32, f64: F64);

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
