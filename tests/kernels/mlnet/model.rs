//! Each routine's formula, naively and in float64, and the check of a call against it.

use std::fmt::Display;

use super::call::Call;
use super::routines::{Kind, OUTPUTS};
use crate::support::U;

/// What one float must be after a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Want {
    /// The formula does not name it.
    Kept,
    /// These very bits, or any NaN for a NaN.
    Exactly(f32),
    /// A value, and the most that rounding may add.
    Near(f64, f64),
}

use Want::{Exactly, Kept, Near};

/// A sum in any order, of terms with up to three roundings each.
fn sum(terms: impl IntoIterator<Item = f64>) -> Want {
    let (mut count, mut total, mut size, mut whole) = (0.0, 0.0, 0.0, true);
    for term in terms {
        (count, total, size) = (count + 1.0, total + term, size + term.abs());
        whole &= term == f64::from(term as i32);
    }
    if count == 0.0 {
        Exactly(0.0)
    } else if whole && size * U < 1.0 {
        Near(total, 0.0)
    } else {
        Near(total, (count + 2.0) * U * size + count * f64::from(f32::from_bits(1)))
    }
}

fn greatest(terms: impl Iterator<Item = f64>) -> Want {
    single(terms.fold(0.0, |most, term| if term > most || term.is_nan() { term } else { most }))
}

/// One operation. Rounding it to float64 first changes nothing.
fn single(value: f64) -> Want {
    Exactly(value as f32)
}

fn rounded(value: f64) -> f64 {
    f64::from(value as f32)
}

fn shrink(t: f32, threshold: f64) -> Want {
    let t = f64::from(t);
    if t.abs() > threshold { single(t - threshold.copysign(t)) } else { Near(0.0, 0.0) }
}

/// The arguments before the call.
struct Model<'a>(&'a Call);

impl<'a> Model<'a> {
    fn scalar(&self, name: &str) -> f64 {
        self.0.scalars.get(name).copied().unwrap_or(f64::NAN)
    }

    fn size(&self, name: &str) -> usize {
        self.0.scalars[name] as usize
    }

    fn array(&self, name: &str) -> impl Fn(usize) -> f64 + use<'a> {
        let values = self.0.arrays.get(name).map_or(&[][..], |array| array.before());
        |at| values[at].into()
    }

    fn result(&self) -> Option<Want> {
        let [src, x, y, dense] = ["src", "x", "y", "dense"].map(|name| self.array(name));
        let (mean, idx) = (self.scalar("mean"), &self.0.indices);
        let all = 0..self.scalar("c") as usize;
        Some(match self.0.routine.name {
            "Sum" => sum(all.map(src)),
            "SumSqU" => sum(all.map(|i| src(i).powi(2))),
            "SumSqDiffU" => sum(all.map(|i| (src(i) - mean).powi(2))),
            "SumAbsU" => sum(all.map(|i| src(i).abs())),
            "SumAbsDiffU" => sum(all.map(|i| (src(i) - mean).abs())),
            "MaxAbsU" => greatest(all.map(|i| src(i).abs())),
            "MaxAbsDiffU" => greatest(all.map(|i| (src(i) - mean).abs())),
            "DotU" => sum(all.map(|i| x(i) * y(i))),
            "DotSU" => sum(all.map(|i| dense(idx[i] as usize) * src(i))),
            "Dist2" => sum(all.map(|i| (x(i) - y(i)).powi(2))),
            _ => return None,
        })
    }

    /// `dst` or `v` of an element-wise routine.
    fn element_wise(&self, output: &str) -> Vec<Want> {
        let [src, base, x, y, old] = ["src", "base", "x", "y", output].map(|name| self.array(name));
        let [a, b, update] = ["a", "b", "primalUpdate"].map(|name| self.scalar(name));
        let element = |i| match self.0.routine.name {
            "AddScalarU" => single(old(i) + a),
            "Scale" => single(old(i) * a),
            "ScaleSrcU" => single(a * src(i)),
            "ScaleAddU" => single(a * rounded(old(i) + b)),
            "AddScaleU" => sum([old(i), a * src(i)]),
            "AddScaleCopyU" => sum([base(i), a * src(i)]),
            "AddU" => single(old(i) + src(i)),
            "MulElementWiseU" => single(x(i) * y(i)),
            "SdcaL1UpdateU" => sum([old(i), update * src(i)]),
            other => unreachable!("{other}"),
        };
        (0..self.size("c")).map(element).collect()
    }

    /// `dst` or `v` of a sparse routine.
    fn sparse(&self, output: &str) -> Vec<Want> {
        let (name, src, old) = (self.0.routine.name, self.array("src"), self.array(output));
        let mut entries = vec![vec![]; self.0.arrays[output].len()];
        for (i, p) in self.0.indices.iter().map(|&p| p as usize).enumerate() {
            let at = match name {
                "ZeroMatrixItemsCore" => {
                    p / self.size("ccol") * self.size("cfltRow") + p % self.size("ccol")
                }
                _ => p,
            };
            entries[at].push(i);
        }
        let factor = self.scalar(if output == "v" { "primalUpdate" } else { "a" });
        let element = |(at, entries): (usize, Vec<usize>)| match name {
            _ if entries.is_empty() => Kept,
            "ZeroItemsU" | "ZeroMatrixItemsCore" => Exactly(0.0),
            "AddSU" => single(entries.iter().fold(old(at), |total, &i| rounded(total + src(i)))),
            _ => sum(entries.iter().map(|&i| factor * src(i)).chain([old(at)])),
        };
        entries.into_iter().enumerate().map(element).collect()
    }

    fn product(&self) -> Vec<Want> {
        let [mat, src] = ["mat", "src"].map(|name| self.array(name));
        let [rows, columns] = ["crow", "ccol"].map(|name| self.size(name));
        let column = |t: usize| (f64::from(self.0.indices[t]) - self.scalar("posMin")) as usize;
        let element = |r| match self.0.routine.name {
            "MatMul" => sum((0..columns).map(|k| mat(r * columns + k) * src(k))),
            "MatMulTran" => sum((0..columns).map(|k| mat(k * rows + r) * src(k))),
            _ => {
                let listed = (self.size("iposMin")..self.size("iposLim")).map(column);
                sum(listed.map(|k| mat(r * columns + k) * src(k)))
            }
        };
        (0..rows).map(element).collect()
    }
}

/// What an output must hold. `w` follows from the `v` that the call has left.
pub fn wanted(call: &Call, output: &str) -> Vec<Want> {
    let model = Model(call);
    match call.routine.kind {
        _ if output == "w" => {
            let sums = wanted(call, "v").into_iter().zip(call.arrays["v"].iter());
            let threshold = model.scalar("threshold");
            sums.map(|(want, &v)| if want == Kept { Kept } else { shrink(v, threshold) }).collect()
        }
        Kind::Sparse => model.sparse(output),
        Kind::Matrix => model.product(),
        _ => model.element_wise(output),
    }
}

impl Want {
    fn accepts(self, got: f32, before: f32) -> bool {
        match self {
            Kept => got.to_bits() == before.to_bits(),
            Exactly(want) => got.to_bits() == want.to_bits() || (got.is_nan() && want.is_nan()),
            Near(want, slack) if want.is_finite() => (f64::from(got) - want).abs() <= slack,
            Near(want, _) => single(want).accepts(got, before),
        }
    }
}

/// Runs a call, and asserts that it does what its formula says and no more.
#[track_caller]
pub fn check(call: &Call, what: impl Display) {
    let (got, want) = (call.run(), Model(call).result());
    assert_eq!(got.is_some(), want.is_some(), "{call}");
    if let Some((got, want)) = got.zip(want) {
        assert!(want.accepts(got, f32::NAN), "{call}, {what}: {got:e}, not {want:?}");
    }
    for (name, array) in call.arrays.iter().filter(|(name, _)| OUTPUTS.contains(name)) {
        let wanted = wanted(call, name);
        assert_eq!(wanted.len(), array.len());
        for (at, want) in wanted.into_iter().enumerate() {
            let (got, before) = (array[at], array.before()[at]);
            assert!(
                want.accepts(got, before),
                "{call}, {what}: {name}[{at}] {got:e}, not {want:?}"
            );
        }
    }
}
