//! The entry points of the gradients. Their inputs are a, b and dc, and their outputs da and db.

use std::ptr::{from_ref, null};

use lanekit::ffi::lanekit::*;
use lanekit::ffi::niutensor::*;

use crate::support::assert_ok;
use crate::support::tensor::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backward {
    Div,
    /// With its `n`.
    DivDim(i32),
}

/// `len` numbers of either sign between 0.5 and 1.5, whose gradients fit every type.
pub fn divisors(len: usize) -> Vec<f64> {
    spread(2, len).into_iter().map(|x| x + 0.5f64.copysign(x)).collect()
}

impl Backward {
    /// Every form for a matrix.
    pub const ALL: [Self; 3] = [Self::Div, Self::DivDim(0), Self::DivDim(1)];

    pub fn name(self) -> &'static str {
        if self == Self::Div { "nts_DivBackward" } else { "nts_DivDimBackward" }
    }

    pub fn shape_of_b(self, shape: &[i64]) -> Vec<i64> {
        match self {
            Self::Div => shape.into(),
            Self::DivDim(n) => vec![shape[n.rem_euclid(shape.len() as i32) as usize]],
        }
    }

    /// Seeded a, b, dc, da and db, with one layout for the inputs and one for the outputs.
    pub fn seeded(self, dtype: Dtype, shape: &[i64], [from, to]: [Arrangement; 2]) -> [Strided; 5] {
        let of_b = self.shape_of_b(shape);
        [
            Strided::seeded(dtype, shape, from, 1),
            Strided::new(dtype, &of_b, from, &divisors(count(&of_b))),
            Strided::seeded(dtype, shape, from, 3),
            Strided::seeded(dtype, shape, to, 4),
            Strided::seeded(dtype, &of_b, to, 5),
        ]
    }

    /// The bare call.
    pub fn call(self, [a, b, dc, da, db]: [*const LkTensor; 5]) -> LkStatus {
        match self {
            Self::Div => unsafe { nts_DivBackward(a, b, dc, da, db) },
            Self::DivDim(n) => unsafe { nts_DivDimBackward(a, b, dc, da, db, n) },
        }
    }

    /// Calls it without allocating.
    pub fn status(self, inputs: [&Strided; 3], outputs: [Option<&Strided>; 2]) -> LkStatus {
        let [a, b, dc] = inputs.map(Strided::descriptor);
        let outputs = outputs.map(|output| output.map(Strided::descriptor));
        let [da, db] = outputs.each_ref().map(|output| output.as_ref().map_or(null(), from_ref));
        self.call([&a, &b, &dc, da, db])
    }

    /// Asserts that the call succeeds, writes only the elements of `outputs`, and gives the
    /// model's results for the tensors as they were before.
    #[track_caller]
    pub fn check(self, inputs: [&Strided; 3], outputs: [Option<&Strided>; 2]) {
        let expected = self.model(inputs, outputs);
        let written = Vec::from_iter(outputs.into_iter().flatten());
        let all = [&inputs[..], &written].concat();
        assert_ok(writing_only(&written, &all, || self.status(inputs, outputs)));
        for ((name, output), expected) in ["da", "db"].into_iter().zip(outputs).zip(expected) {
            if let Some(output) = output {
                assert_matches(output, &expected, format_args!("{name} of {self:?} of {all:?}"));
            }
        }
    }

    /// [`Self::check`] with both outputs.
    #[track_caller]
    pub fn check_both(self, [a, b, dc, da, db]: &[Strided; 5]) {
        self.check([a, b, dc], [Some(da), Some(db)]);
    }
}
