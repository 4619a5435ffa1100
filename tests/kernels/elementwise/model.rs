//! Which elements meet, and their arithmetic in float64 with the error that each result may have.

use super::{Backward, Call, Form, Operation};
use crate::support::tensor::Expected::{self, *};
use crate::support::tensor::{Strided, accurate_sum, count};

/// The axis of `a` along which `b` is a vector, as `nts_GetDivDimIndex` defines it.
pub fn vector_axis(a: &[i64], b: &[i64]) -> Option<usize> {
    let long = Vec::from_iter((0..b.len()).filter(|&axis| b[axis] != 1));
    if b.len() > a.len() || a == b || long.len() != 1 {
        return None;
    }
    let facing = a.len() - b.len() + long[0];
    [facing].into_iter().chain((0..a.len()).rev()).find(|&axis| a[axis] == b[long[0]])
}

/// The elements of `input`, repeated along `axis` to fill `shape`.
fn cycled(input: &Strided, shape: &[i64], axis: i32) -> Vec<f64> {
    if input.shape() == shape {
        return input.values();
    }
    let axis = axis.rem_euclid(shape.len() as i32) as usize;
    let (period, len) = (count(&input.shape()[axis..]), count(&shape[axis..]));
    input.values().chunks(period).flat_map(|run| run.iter().cycle().take(len)).copied().collect()
}

/// For each element of `shape`, its index on axis `n`.
fn indices(shape: &[i64], n: i32) -> impl Iterator<Item = usize> {
    let axis = n.rem_euclid(shape.len() as i32) as usize;
    let (len, inner) = (shape[axis] as usize, count(&shape[axis + 1..]));
    (0..len).flat_map(move |index| std::iter::repeat_n(index, inner)).cycle().take(count(shape))
}

/// For each element of `shape`, the element of `vector` at its index on axis `n`.
fn along(vector: &Strided, shape: &[i64], n: i32) -> Vec<f64> {
    let values = vector.values();
    indices(shape, n).map(|index| values[index]).collect()
}

impl Call {
    /// The new c, in row-major order.
    pub fn model(self, [a, b, c]: [&Strided; 3]) -> Vec<Expected> {
        let (first, second) = match (self.form, vector_axis(a.shape(), b.shape())) {
            (Form::Dim, _) => (a.values(), along(b, a.shape(), self.axis)),
            (Form::Auto, Some(axis)) => (a.values(), along(b, a.shape(), axis as i32)),
            (Form::Auto, _) if b.shape().is_empty() => {
                (a.values(), b.values().repeat(count(a.shape())))
            }
            _ if self.operation.is_cyclic() => {
                (cycled(a, c.shape(), self.axis), cycled(b, c.shape(), self.axis))
            }
            _ => (a.values(), b.values()),
        };
        let elements = first.into_iter().zip(second).zip(c.values());
        elements.map(|((a, b), old)| self.element(c.dtype.unit(), a, b, old)).collect()
    }

    /// One operation on floats of 32 bits has the same result if it is first rounded to 64.
    fn element(self, u: f64, a: f64, b: f64, old: f64) -> Expected {
        let scalar = f64::from(self.scalar);
        let (first, second) = match self.operation {
            Operation::Div => (a / b, scalar * old),
            Operation::Multiply => (a * b, scalar * old),
            Operation::Sum => (a, scalar * b),
            Operation::Sub => (a, -scalar * b),
        };
        if scalar == 0.0 {
            Exactly(first)
        } else if scalar.abs() == 1.0 && !self.operation.is_cyclic() {
            Exactly(first + second)
        } else {
            Near(first + second, 4.0 * u * (first.abs() + second.abs()))
        }
    }
}

impl Backward {
    /// The new da and db, in row-major order. One tensor that is passed as both receives both.
    pub fn model(
        self,
        [a, b, dc]: [&Strided; 3],
        outputs: [Option<&Strided>; 2],
    ) -> [Vec<Expected>; 2] {
        let (a_values, b_values, dc) = (a.values(), b.values(), dc.values());
        let (meets, db_units): (Vec<usize>, _) = match self {
            Self::Div => ((0..dc.len()).collect(), 8.0),
            Self::DivDim(n) => (indices(a.shape(), n).collect(), 128.0),
        };
        let da_terms = Vec::from_iter(meets.iter().zip(dc).map(|(&j, dc)| dc / b_values[j]));
        let db_term = |at: usize| -da_terms[at] * (a_values[at] / b_values[meets[at]]);
        let mut by_divisor = Vec::from_iter(0..meets.len());
        by_divisor.sort_by_key(|&at| meets[at]);
        let each = meets.len() / b_values.len().max(1);
        let db_terms = |j: usize| by_divisor[j * each..][..each].iter().map(|&at| db_term(at));

        let u = a.dtype.unit();
        let [old_da, old_db] =
            outputs.map(|old| old.map_or(vec![], Strided::values).into_iter().enumerate());
        if matches!(outputs, [Some(da), Some(db)] if std::ptr::eq(da, db)) {
            let both = old_da
                .map(|(at, old)| sum(db_units * u, [old, da_terms[at], db_term(at)].into_iter()));
            return [both.clone().collect(), both.collect()];
        }
        [
            old_da.map(|(at, old)| sum(8.0 * u, [old, da_terms[at]].into_iter())).collect(),
            old_db.map(|(j, old)| sum(db_units * u, db_terms(j).chain([old]))).collect(),
        ]
    }
}

/// The sum of `terms`, which may be off by the share `error` of their magnitudes.
fn sum(error: f64, terms: impl Iterator<Item = f64> + Clone) -> Expected {
    Near(accurate_sum(terms.clone()), terms.map(|term| error * term.abs()).sum())
}
