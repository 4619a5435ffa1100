//! The two types that arithmetic is done in.

use std::ops::{Add, Sub};

use bytemuck::Pod;

use super::{Isa, Vector};

/// `f32` or `f64`.
pub trait Real:
    Pod + Send + Sync + PartialOrd + From<f32> + Add<Output = Self> + Sub<Output = Self>
{
    /// The unsigned integer of the same size.
    type Bits: Pod;
    /// The widest register.
    type Widest<I: Isa>: Vector<Self, Isa = I>;
    /// Sixteen lanes on every back end, for results whose bits must not depend on the CPU.
    type X16<I: Isa>: Vector<Self, Isa = I>;
    /// Every bit but the sign.
    const MAGNITUDE: Self::Bits;
}

impl Real for f32 {
    type Bits = u32;
    type Widest<I: Isa> = I::F32;
    type X16<I: Isa> = I::F32x16;
    const MAGNITUDE: u32 = u32::MAX >> 1;
}

impl Real for f64 {
    type Bits = u64;
    type Widest<I: Isa> = I::F64;
    type X16<I: Isa> = I::F64x16;
    const MAGNITUDE: u64 = u64::MAX >> 1;
}
