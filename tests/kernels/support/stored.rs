//! Arrays of floats that a call takes as `f32` or as bfloat16.

use half::bf16;

use super::{Guarded, Placement};

/// An element type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    F32,
    Bf16,
}

impl Type {
    /// The nearest value of this type.
    pub fn round(self, value: f32) -> f32 {
        match self {
            Self::F32 => value,
            Self::Bf16 => bf16::from_f32(value).to_f32(),
        }
    }

    /// Whether `got` is some value within `bound` of `want`, rounded once to this type. NaN and
    /// infinities match only themselves.
    pub fn accepts(self, got: f32, want: f64, bound: f64) -> bool {
        if !want.is_finite() {
            return f64::from(got) == want || (got.is_nan() && want.is_nan());
        }
        let round = |value: f64| self.round(value as f32);
        match self {
            Self::F32 => (f64::from(got) - want).abs() <= bound || got == round(want),
            Self::Bf16 => (round(want - bound)..=round(want + bound)).contains(&got),
        }
    }
}

/// The floats that these bfloat16 bits stand for.
pub fn widened(bits: &[u16]) -> Vec<f32> {
    bits.iter().map(|&bits| bf16::from_bits(bits).to_f32()).collect()
}

/// A guarded array of either type.
pub enum Stored {
    F32(Guarded<f32>),
    Bf16(Guarded<u16>),
}

impl Stored {
    /// Rounds `values` to `element`.
    pub fn new(element: Type, values: &[f32], placement: Placement) -> Self {
        match element {
            Type::F32 => Self::F32(Guarded::new(values, placement)),
            Type::Bf16 => {
                let bits = values.iter().map(|&value| bf16::from_f32(value).to_bits());
                Self::Bf16(Guarded::new(&Vec::from_iter(bits), placement))
            }
        }
    }

    /// An output, which holds NaN until it is written.
    pub fn unwritten(element: Type, len: usize, placement: Placement) -> Self {
        Self::new(element, &vec![f32::NAN; len], placement)
    }

    /// The address of the first element, as whichever pointer C asks for.
    pub fn ptr<T>(&self) -> *mut T {
        match self {
            Self::F32(array) => array.ptr().cast(),
            Self::Bf16(array) => array.ptr().cast(),
        }
    }

    pub fn values(&self) -> Vec<f32> {
        match self {
            Self::F32(array) => array.to_vec(),
            Self::Bf16(array) => widened(array),
        }
    }
}

/// Runs `call` from `values` to a second array and then in place, asserts that both give the same
/// bits, and returns them.
#[track_caller]
pub fn apart_and_in_place(
    element: Type,
    values: &[f32],
    placement: Placement,
    call: impl Fn(&Stored, &Stored),
) -> Vec<f32> {
    let src = Stored::new(element, values, placement);
    let (before, dst) = (src.values(), Stored::unwritten(element, values.len(), placement));
    call(&src, &dst);
    super::assert_same_bits(&src.values(), &before, "the input");
    call(&src, &src);
    super::assert_accepted();
    super::assert_same_bits(&src.values(), &dst.values(), "in place");
    dst.values()
}
