//! One step of skip-gram or CBOW, with hierarchical softmax or negative sampling.

use super::context::Context;
use super::input_rows::{InputRows, WordPair};
use super::learn::{InputAndGradient, StepState};
use super::negatives::{NegativeSampling, Negatives, StepNegatives};
use super::random::Random;
use super::shared;
use super::targets::Targets;
use crate::isa::{NarrowIsa, dispatch_narrow};
use crate::view::{Exclusive, MatrixMut, Sharing, SpanMut, blocks};

/// What a step predicts from.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    /// Skip-gram: one word of the context.
    Word(u32),
    /// CBOW: the whole context, with scratch for one row.
    Context(Context<'a>, SpanMut<'a>),
}

impl<'a> Input<'a> {
    /// The input vector: the word's row, or the sum or mean of the context's rows.
    #[inline(always)]
    pub(super) fn vector<I: NarrowIsa, S: Sharing>(
        self,
        isa: I,
        inputs: MatrixMut<'a>,
        state: &mut StepState<S>,
    ) -> SpanMut<'a> {
        match self {
            Self::Word(word) => inputs.row(word as usize),
            Self::Context(context, hidden) => {
                context.combine(isa, inputs, hidden, state);
                hidden
            }
        }
    }
}

/// What a single step predicts.
pub enum Objective<'a> {
    /// Hierarchical softmax: a word's path, with a row of the matrix per node.
    Tree(MatrixMut<'a>, Targets<'a>),
    /// Negative sampling: a word, against negatives that are drawn with this state.
    Negative(u32, NegativeSampling<'a>, &'a mut Random),
}

/// The input vectors, and what all steps on them share.
pub struct Learner<'a, S> {
    pub inputs: InputRows<'a>,
    pub state: StepState<'a, S>,
}

/// Takes one step outside any batch. Its arguments are valid.
pub fn single_unchecked<'a>(
    learner: &mut Learner<'a, Exclusive>,
    input: Input<'a>,
    objective: Objective,
) {
    dispatch_narrow!(|isa| {
        if let Input::Word(word) = input {
            learner.inputs.rows.row(word as usize).prefetch_all();
        }
        match objective {
            Objective::Tree(outputs, path) => learner.tree_step(isa, input, &outputs, path),
            Objective::Negative(word, sampling, random) => {
                sampling.outputs.row(word as usize).prefetch_all();
                learner.negative_step(
                    isa,
                    input,
                    &sampling,
                    word,
                    &mut StepNegatives::new(sampling, random),
                );
            }
        }
    });
}

impl<'a, S: Sharing> Learner<'a, S> {
    /// A step of hierarchical softmax.
    #[inline(always)]
    pub fn tree_step<I: NarrowIsa>(
        &mut self,
        isa: I,
        input: Input<'a>,
        outputs: &MatrixMut,
        path: Targets,
    ) {
        let mut prepared = self.prepare(isa, input);
        self.state.learn(isa, &mut prepared, outputs, path, true);
        self.update_context(isa, input);
    }

    /// A step of negative sampling.
    #[inline(always)]
    pub fn negative_step<I: NarrowIsa>(
        &mut self,
        isa: I,
        input: Input<'a>,
        sampling: &NegativeSampling,
        word: u32,
        negatives: &mut impl Negatives,
    ) {
        let mut prepared = self.prepare(isa, input);
        self.state.learn_with_negatives(isa, &mut prepared, sampling, word, negatives);
        self.update_context(isa, input);
    }

    /// The skip-gram steps of some pairs, with the same negatives. The rows of the `later` pairs are
    /// prefetched.
    #[inline(always)]
    pub fn shared_step<I: NarrowIsa>(
        &mut self,
        isa: I,
        (all, later): (&[WordPair], &[WordPair]),
        sampling: &NegativeSampling,
        negatives: &mut impl Negatives,
    ) {
        for draws in blocks(0..sampling.draws, shared::NEGATIVES) {
            let negatives = negatives.take(isa, draws.len(), &mut self.state.queue);
            for pairs in all.chunks(shared::most_pairs(self.state.alpha)) {
                // The pairs' own targets are learnt along with the first negatives.
                let group =
                    shared::Group { pairs, negatives, with_targets: draws.start == 0, later };
                shared::learn(isa, &mut self.state, &self.inputs, &sampling.outputs, &group);
            }
        }
    }

    /// Forms the input vector, and chooses where its gradient goes. A single word's goes straight
    /// into its row. A context's is collected in the scratch row, for [`Self::update_context`].
    #[inline(always)]
    fn prepare<I: NarrowIsa>(&mut self, isa: I, input: Input<'a>) -> InputAndGradient<'a> {
        let (vector, work) =
            (input.vector(isa, self.inputs.rows, &mut self.state), self.state.work);
        match input {
            Input::Word(word) => self.inputs.of(word, work),
            Input::Context(context, _) => {
                work.clear(isa);
                InputAndGradient { vector, from: work, factor: context.gradient_factor(), to: work }
            }
        }
    }

    /// Adds the gradient of a context to each of its rows.
    #[inline(always)]
    fn update_context<I: NarrowIsa>(&mut self, isa: I, input: Input) {
        let Input::Context(context, _) = input else { return };
        let Self { inputs, state } = self;
        context.update(isa, inputs, state.work, state);
    }
}
