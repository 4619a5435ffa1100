//! The headers' formulas and error bounds in float64, for the moderate values of [`Memory`].

use super::case::Case;
use super::function::{Formula, Pairing};
use super::memory::Memory;
use super::operand::{Operand, count};
use super::rules::vector_axis;

/// A result before it is rounded to its type, and the largest error.
#[derive(Clone, Copy)]
pub struct Bounded(pub f64, pub f64);

/// The elements of each output of a valid call, in row-major order. `same_view` says that its two
/// outputs are one.
pub fn results(case: &Case, memory: &Memory, same_view: bool) -> Vec<Vec<Bounded>> {
    let u = case.operands[0].dtype.unit();
    match case.function {
        it if it.pairing == Pairing::Rows => vec![rows(case, memory, u)],
        it if it.formula == Formula::DivBackward => gradients(case, memory, u, same_view),
        _ => vec![arithmetic(case, memory, u)],
    }
}

/// The row-major positions of a shape, cut at one axis.
struct Cut {
    extent: usize,
    inner: usize,
}

impl Cut {
    fn new(shape: &[i64], axis: usize) -> Self {
        let from = |axis: usize| count(shape.get(axis..).unwrap_or(&[])) as usize;
        Self { extent: from(axis) / from(axis + 1), inner: from(axis + 1) }
    }

    /// The position on the axes before that one, the index on it, and the position after it.
    fn split(&self, at: usize) -> [usize; 3] {
        [at / self.inner / self.extent, at / self.inner % self.extent, at % self.inner]
    }

    /// The inverse, with the index taken modulo the extent.
    fn join(&self, [before, index, after]: [usize; 3]) -> usize {
        (before * self.extent + index % self.extent) * self.inner + after
    }
}

/// In halves, so that the error grows with the logarithm of their number.
fn sum(terms: &[f64]) -> f64 {
    let (first, second) = terms.split_at(terms.len() / 2);
    if first.is_empty() { second.iter().sum() } else { sum(first) + sum(second) }
}

fn magnitude(terms: &[f64]) -> f64 {
    terms.iter().map(|term| term.abs()).sum()
}

fn rows(case: &Case, memory: &Memory, u: f64) -> Vec<Bounded> {
    let shape = &case.operands[0].shape;
    let inputs = [0, case.function.inputs() - 1].map(|it| memory.values(&case.operands[it]));
    let cut = Cut::new(shape, case.axis_of(shape));
    let mut results = vec![Bounded(f64::NAN, 0.0); inputs[0].len()];
    for first in (0..results.len()).filter(|&at| cut.split(at)[1] == 0) {
        let places = (first..).step_by(cut.inner).take(cut.extent);
        let [x, dy] = inputs.each_ref().map(|it| Vec::from_iter(places.clone().map(|at| it[at])));
        places.zip(row(case.function.formula, &x, &dy, u)).for_each(|(at, it)| results[at] = it);
    }
    results
}

/// For a gradient, `x` is the header's y.
fn row(formula: Formula, x: &[f64], dy: &[f64], u: f64) -> Vec<Bounded> {
    let (max, pairs) = (x.iter().copied().fold(f64::MIN, f64::max), x.iter().zip(dy));
    let terms = Vec::from_iter(pairs.clone().map(|(x, &dy)| match formula {
        Formula::SoftmaxBackward => x * dy,
        Formula::LogSoftmaxBackward => dy,
        _ => (x - max).exp(),
    }));
    let (total, size) = (sum(&terms), magnitude(&terms));
    let result = |(&x, &dy): (&f64, &f64)| {
        let (d, exp) = (x - max, x.exp());
        let (y, log) = (d.exp() / total, d - total.ln());
        match formula {
            Formula::Softmax => Bounded(y, (64.0 + 2.0 * d.abs()) * u * y),
            Formula::LogSoftmax => Bounded(log, (64.0 + 4.0 * log.abs()) * u),
            Formula::SoftmaxBackward => {
                Bounded(x * (dy - total), 64.0 * u * x.abs() * (dy.abs() + size))
            }
            _ => Bounded(dy - exp * total, 64.0 * u * (dy.abs() + exp * size)),
        }
    };
    pairs.map(result).collect()
}

/// For each element of `whole`, the position of the one of the input `index` that it meets.
fn meeting(case: &Case, index: usize, whole: &Operand) -> Vec<usize> {
    let (a, own) = (&case.operands[0].shape, &case.operands[index].shape);
    let positions = 0..whole.count() as usize;
    let vector_axis = match case.function.pairing {
        Pairing::Vector => Some(case.axis_of(a)),
        Pairing::Auto => vector_axis(case),
        _ => None,
    };
    if let Some(cut) = vector_axis.filter(|_| index == 1).map(|axis| Cut::new(a, axis)) {
        positions.map(|at| cut.split(at)[1]).collect()
    } else if case.function.pairing == Pairing::Cyclic {
        let [from, to] = [own, &whole.shape].map(|shape| Cut::new(shape, case.axis_of(shape)));
        positions.map(|at| from.join(to.split(at))).collect()
    } else {
        positions.map(|at| if own.is_empty() { 0 } else { at }).collect()
    }
}

fn arithmetic(case: &Case, memory: &Memory, u: f64) -> Vec<Bounded> {
    let (c, scalar) = (&case.operands[2], f64::from(case.scalar));
    let [a, b] = [0, 1].map(|index| {
        let values = memory.values(&case.operands[index]);
        meeting(case, index, c).into_iter().map(move |at| values[at])
    });
    let result = |((a, b), old): ((f64, f64), f64)| {
        let (terms, exact) = match case.function.formula {
            Formula::Div => ([a / b, scalar * old], scalar == 0.0),
            Formula::Multiply => ([a * b, scalar * old], scalar == 0.0),
            Formula::Sum => ([a, scalar * b], matches!(scalar.abs(), 0.0 | 1.0)),
            _ => ([a, -scalar * b], matches!(scalar.abs(), 0.0 | 1.0)),
        };
        Bounded(sum(&terms), if exact { 0.0 } else { 4.0 * u * magnitude(&terms) })
    };
    a.zip(b).zip(memory.values(c)).map(result).collect()
}

fn gradients(case: &Case, memory: &Memory, u: f64, same_view: bool) -> Vec<Vec<Bounded>> {
    let [a, b, dc] = [0, 1, 2].map(|index| memory.values(&case.operands[index]));
    let meets = if a.is_empty() { vec![] } else { meeting(case, 1, &case.operands[0]) };
    let gradient = |(index, output): (usize, &Operand)| {
        let is_db = case.function.tensors[index] == "db";
        let mut terms = Vec::from_iter(memory.values(output).into_iter().map(|old| vec![old]));
        for (at, &j) in meets.iter().enumerate() {
            if !is_db || same_view {
                terms[at].push(dc[at] / b[j]);
            }
            if is_db || same_view {
                terms[j].push(-dc[at] * a[at] / (b[j] * b[j]));
            }
        }
        let is_sum = (is_db || same_view) && case.function.pairing == Pairing::Vector;
        let error = u * if is_sum { 128.0 } else { 8.0 };
        terms.iter().map(|terms| Bounded(sum(terms), error * magnitude(terms))).collect()
    };
    case.present().skip(case.function.inputs()).map(gradient).collect()
}
