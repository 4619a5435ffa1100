//! The element types. An element is passed around as its bits, in the low end of a `u64`.

use std::ops::RangeInclusive;

use half::{bf16, f16};
use lanekit::ffi::lanekit::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dtype {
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

use Dtype::*;

impl Dtype {
    pub const FLOATS: [Self; 4] = [F32, F64, F16, Bf16];
    /// Those that attention and the steps around it take.
    pub const COMPUTED_IN_F32: [Self; 3] = [F32, F16, Bf16];
    pub const ALL: [Self; 13] = [Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, Bf16, F32, F64];

    /// The type that the recorded cases call `name`.
    pub fn named(name: &str) -> Self {
        Self::ALL.into_iter().find(|dtype| format!("{dtype:?}").eq_ignore_ascii_case(name)).unwrap()
    }

    pub fn size(self) -> usize {
        match self {
            Bool | I8 | U8 => 1,
            I16 | U16 | F16 | Bf16 => 2,
            I32 | U32 | F32 => 4,
            I64 | U64 | F64 => 8,
        }
    }

    pub fn describe(self) -> LkDataType {
        let code = match self {
            Bool => LK_DTYPE_BOOL,
            I8 | I16 | I32 | I64 => LK_DTYPE_INT,
            U8 | U16 | U32 | U64 => LK_DTYPE_UINT,
            F16 | F32 | F64 => LK_DTYPE_FLOAT,
            Bf16 => LK_DTYPE_BFLOAT,
        };
        LkDataType { code, bits: 8 * self.size() as u8, lanes: 1 }
    }

    pub fn is_float(self) -> bool {
        Self::FLOATS.contains(&self)
    }

    /// The unit roundoff of the type that calls on this one work in.
    pub fn unit(self) -> f64 {
        if self.size() == 8 { f64::EPSILON / 2.0 } else { crate::support::U }
    }

    /// The smallest normal number of that working type.
    pub fn smallest_normal(self) -> f64 {
        if self.size() == 8 { f64::MIN_POSITIVE } else { f32::MIN_POSITIVE.into() }
    }

    /// The greatest finite value of a float type.
    pub fn greatest(self) -> f64 {
        self.decode(self.encode(f64::INFINITY) - 1)
    }

    /// The values of an integer type, and the bytes of a bool.
    pub fn range(self) -> RangeInclusive<i128> {
        let count = 1i128 << (8 * self.size());
        let lowest = if matches!(self, I8 | I16 | I32 | I64) { -count / 2 } else { 0 };
        lowest..=lowest + count - 1
    }

    /// The exact value of an integer or a bool.
    pub fn integer(self, bits: u64) -> i128 {
        let (value, range) = (i128::from(bits), self.range());
        match self {
            Bool => value.min(1),
            _ if range.contains(&value) => value,
            _ => value + 2 * range.start(),
        }
    }

    /// The bits of the nearest value. A 16-bit float is rounded from f32, as results are.
    pub fn encode(self, value: f64) -> u64 {
        match self {
            F16 => f16::from_f32(value as f32).to_bits().into(),
            Bf16 => bf16::from_f32(value as f32).to_bits().into(),
            F32 => (value as f32).to_bits().into(),
            F64 => value.to_bits(),
            _ => value as i128 as u64,
        }
    }

    pub fn decode(self, bits: u64) -> f64 {
        match self {
            F16 => f16::from_bits(bits as u16).to_f32().into(),
            Bf16 => bf16::from_bits(bits as u16).to_f32().into(),
            F32 => f32::from_bits(bits as u32).into(),
            F64 => f64::from_bits(bits),
            _ => self.integer(bits) as f64,
        }
    }

    /// The nearest value of a float type.
    pub fn round(self, value: f64) -> f64 {
        self.decode(self.encode(value))
    }
}
