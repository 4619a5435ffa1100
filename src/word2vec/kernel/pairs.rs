//! Skip-gram's steps on pairs that need not be in the order of any text.

use super::input_rows::{InputRows, WordPair};
use super::learn::{InputAndGradient, StepState};
use super::listed::{Inputs, Step, StepShape, take_steps};
use super::model::Model;
use super::negatives::{DrawnNegatives, NegativeSampling};
use super::sigmoid::Sigmoid;
use super::step::Learner;
use crate::isa::{NarrowIsa, dispatch_narrow};
use crate::view::{Exclusive, MatrixMut, SpanMut};

/// The pairs that share a set of negatives, if any do.
pub const SHARING_PAIRS: usize = super::shared::PAIRS;

/// Takes steps whose inputs are words, and returns the loss that `state` ends with.
pub fn train_pairs<'a>(
    model: Model<'a>,
    outputs: MatrixMut<'a>,
    steps: (StepShape, &[Step]),
    mut state: StepState<'a, Exclusive>,
) -> Option<f64> {
    state.sigmoid = Sigmoid::of(&model, true);
    let words = Words { inputs: model.input_rows(), scratch: state.work };
    let (learning, outputs) = (&mut state, &outputs);
    dispatch_narrow!(|isa| take_steps(isa, learning, words, outputs, steps));
    state.loss
}

#[derive(Clone, Copy)]
struct Words<'a> {
    inputs: InputRows<'a>,
    scratch: SpanMut<'a>,
}

impl<'a> Inputs<'a> for Words<'a> {
    const READS_EARLY: bool = true;

    #[inline(always)]
    fn form<I: NarrowIsa>(
        &mut self,
        _: I,
        _: &mut StepState<Exclusive>,
        step: &Step,
        _: &Step,
    ) -> SpanMut<'a> {
        self.inputs.rows.row(step.input as usize)
    }

    #[inline(always)]
    fn with_gradient(&self, step: &Step, _: SpanMut<'a>) -> InputAndGradient<'a> {
        self.inputs.of(step.input, self.scratch)
    }

    #[inline(always)]
    fn row_to_prefetch(&self, step: &Step) -> *const f32 {
        self.inputs.rows.address(step.input as usize, 0)
    }
}

/// Takes a step on each [`SHARING_PAIRS`], and returns the loss that `state` ends with. `samples` are
/// the negatives of each step in turn; see [`DrawnNegatives`].
pub fn train_sharing_pairs<'a>(
    model: Model<'a>,
    sampling: NegativeSampling,
    pairs: &[WordPair],
    samples: &[u32],
    state: StepState<'a, Exclusive>,
) -> Option<f64> {
    let mut learner = Learner { inputs: model.input_rows(), state };
    let learning = &mut learner;
    dispatch_narrow!(|isa| {
        let negatives = &mut DrawnNegatives { samples, outputs: sampling.outputs };
        let mut later = pairs.chunks(SHARING_PAIRS).skip(1);
        for group in pairs.chunks(SHARING_PAIRS) {
            let later = later.next().unwrap_or_default();
            learning.shared_step(isa, (group, later), &sampling, negatives);
        }
    });
    learner.state.loss
}
