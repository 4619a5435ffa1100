//! The four entry points. Each takes its inputs, and then its output.

use lanekit::ffi::hpt::*;
use lanekit::ffi::lanekit::*;

use crate::support::assert_ok;
use crate::support::tensor::Dtype::{self, *};
use crate::support::tensor::{Strided, assert_matches, writing_only};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Softmax,
    LogSoftmax,
    SoftmaxBackward,
    LogSoftmaxBackward,
}

/// The types of `in` and `out`. The first four are all that the gradients take.
const TYPES: [[Dtype; 2]; 20] = [
    [F32, F32],
    [F64, F64],
    [F16, F16],
    [Bf16, Bf16],
    [F16, F32],
    [Bf16, F32],
    [Bool, F16],
    [Bool, F32],
    [I8, F16],
    [I8, F32],
    [U8, F16],
    [U8, F32],
    [I16, F16],
    [I16, F32],
    [U16, F16],
    [U16, F32],
    [I32, F32],
    [U32, F32],
    [I64, F64],
    [U64, F64],
];

impl Function {
    pub const FORWARD: [Self; 2] = [Self::Softmax, Self::LogSoftmax];
    pub const BACKWARD: [Self; 2] = [Self::SoftmaxBackward, Self::LogSoftmaxBackward];
    pub const ALL: [Self; 4] =
        [Self::Softmax, Self::LogSoftmax, Self::SoftmaxBackward, Self::LogSoftmaxBackward];

    pub fn name(self) -> &'static str {
        match self {
            Self::Softmax => "hpt_softmax",
            Self::LogSoftmax => "hpt_log_softmax",
            Self::SoftmaxBackward => "hpt_softmax_backward",
            Self::LogSoftmaxBackward => "hpt_log_softmax_backward",
        }
    }

    pub fn is_forward(self) -> bool {
        Self::FORWARD.contains(&self)
    }

    /// The names of its tensors.
    pub fn arguments(self) -> &'static [&'static str] {
        if self.is_forward() { &["in", "out"] } else { &["y", "dy", "dx"] }
    }

    /// Each pair of input and output type that it takes.
    pub fn types(self) -> &'static [[Dtype; 2]] {
        if self.is_forward() { &TYPES } else { &TYPES[..4] }
    }

    /// Those of [`Self::types`] whose input is a float.
    pub fn float_types(self) -> impl Iterator<Item = [Dtype; 2]> {
        self.types().iter().copied().filter(|types| types[0].is_float())
    }

    /// Of a first input, a dy and an output, the ones that it takes.
    pub fn select<T>(self, [first, dy, output]: [T; 3]) -> Vec<T> {
        if self.is_forward() { vec![first, output] } else { vec![first, dy, output] }
    }

    /// The bare call. The output is the last of `tensors`.
    pub fn call(self, tensors: &[*const LkTensor], axis: i64) -> LkStatus {
        let (first, output) = (tensors[0], tensors[tensors.len() - 1]);
        unsafe {
            match self {
                Self::Softmax => hpt_softmax(first, output, axis),
                Self::LogSoftmax => hpt_log_softmax(first, output, axis),
                Self::SoftmaxBackward => hpt_softmax_backward(first, tensors[1], output, axis),
                Self::LogSoftmaxBackward => {
                    hpt_log_softmax_backward(first, tensors[1], output, axis)
                }
            }
        }
    }

    /// Calls it without allocating.
    pub fn status(self, tensors: &[&Strided], axis: i64) -> LkStatus {
        let [first, dy, output] = [0, 1, tensors.len() - 1].map(|at| tensors[at].descriptor());
        self.call(&[&first, &dy, &output], axis)
    }

    /// Asserts that the call succeeds, and writes only the elements of its output.
    #[track_caller]
    pub fn run(self, tensors: &[&Strided], axis: i64) {
        let output = &tensors[tensors.len() - 1..];
        assert_ok(writing_only(output, tensors, || self.status(tensors, axis)));
    }

    /// [`Self::run`], and the result must be the model's for the inputs as they were before.
    #[track_caller]
    pub fn check(self, tensors: &[&Strided], axis: i64) {
        let (output, inputs) = tensors.split_last().unwrap();
        let expected = self.model(inputs, axis);
        self.run(tensors, axis);
        assert_matches(output, &expected, format_args!("{self:?} of {tensors:?} on axis {axis}"));
    }
}
