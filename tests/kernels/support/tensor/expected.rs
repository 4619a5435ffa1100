//! What a float64 model expects of an element, and the comparison with a result.

use std::fmt::Display;

use super::{Dtype, Strided};
use crate::common::vectors::Case;

/// A result before it is rounded to its type. NaN and infinities match only themselves.
#[derive(Clone, Copy, Debug)]
pub enum Expected {
    /// This value bit for bit, down to the sign of a zero.
    Exactly(f64),
    /// A value, and the largest error.
    Near(f64, f64),
    /// The same, but 0 is right too.
    NearOrZero(f64, f64),
}

impl Expected {
    pub fn value(self) -> f64 {
        let (Self::Exactly(value) | Self::Near(value, _) | Self::NearOrZero(value, _)) = self;
        value
    }

    fn accepts(self, dtype: Dtype, got: f64) -> bool {
        let want = self.value();
        if !want.is_finite() {
            return got == want || (got.is_nan() && want.is_nan());
        }
        match self {
            Self::Exactly(_) => {
                got.to_bits() == dtype.round(want).to_bits()
                    || (dtype == Dtype::F16 && is_other_side_of_a_tie(got, want))
            }
            Self::NearOrZero(..) if got == 0.0 => true,
            Self::Near(_, bound) | Self::NearOrZero(_, bound) if dtype.size() == 2 => {
                (dtype.round(want - bound)..=dtype.round(want + bound)).contains(&got)
            }
            Self::Near(_, bound) | Self::NearOrZero(_, bound) => {
                (got - want).abs() <= bound || got == dtype.round(want)
            }
        }
    }
}

/// Bochs rounds ties to binary16 wrongly, so only tests named for `binary16_ties` pin their side.
fn is_other_side_of_a_tie(got: f64, want: f64) -> bool {
    let even = Dtype::F16.round(want);
    got != even && (got + even) / 2.0 == Dtype::F32.round(want)
}

/// Asserts that the elements of `tensor` are as `expected`, in row-major order.
#[track_caller]
pub fn assert_matches(tensor: &Strided, expected: &[Expected], what: impl Display) {
    let values = tensor.values();
    assert_eq!(values.len(), expected.len(), "{what}");
    for (at, (got, want)) in values.into_iter().zip(expected).enumerate() {
        assert!(want.accepts(tensor.dtype, got), "{what}, element {at}: {got:e}, not {want:?}");
    }
}

/// Asserts that `tensor` is the array `name` of a recorded case, within that case's tolerances.
#[track_caller]
pub fn assert_recorded(tensor: &Strided, case: &Case, name: &str) {
    let (got, want) = (tensor.values(), Strided::recorded(tensor.dtype, case, name).values());
    assert_eq!(got.len(), want.len(), "{}/{name}", case.name);
    for (at, (got, want)) in got.into_iter().zip(want).enumerate() {
        assert!(case.accepts(got, want), "{}/{name}[{at}]: {got:e}, not {want:e}", case.name);
    }
}

/// What the rounded `a + b` lacks, or 0 if it is not finite.
pub fn rounding_error(a: f64, b: f64) -> f64 {
    let (sum, (large, small)) = (a + b, if a.abs() >= b.abs() { (a, b) } else { (b, a) });
    if sum.is_finite() { (large - sum) + small } else { 0.0 }
}

/// A compensated sum, whose error does not grow with the number of terms.
pub fn accurate_sum(terms: impl Iterator<Item = f64>) -> f64 {
    let add = |(sum, lost): (f64, f64), term| (sum + term, lost + rounding_error(sum, term));
    let (sum, lost) = terms.fold((0.0, 0.0), add);
    sum + lost
}

#[test]
fn the_comparison_refuses_near_misses() {
    use Dtype::*;
    use Expected::*;
    let misses = [
        (F32, Exactly(0.0), -0.0),
        (F16, Exactly(0.0), -0.0),
        (F16, Exactly(2049.5), 2048.0),
        (Bf16, Exactly(257.0), 258.0),
        (Bf16, Near(256.9, 0.05), 258.0),
        (F64, Near(1.0, 1e-15), 1.0 + 2e-15),
        (F32, Near(1.0, 1.0), f64::NAN),
        (F32, Near(f64::INFINITY, f64::INFINITY), 1.0),
        (F32, NearOrZero(1e-39, 1e-44), 2e-39),
    ];
    for (dtype, want, got) in misses {
        assert!(!want.accepts(dtype, got), "{got} passes for {want:?} in {dtype:?}");
    }
    assert_eq!(accurate_sum([1.0, 1e100, 1.0, -1e100].into_iter()), 2.0);
}
