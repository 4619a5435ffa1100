//! One step of skip-gram or CBOW, with hierarchical softmax or negative sampling.

use super::context::Context;
use super::learn::{InputAndGradient, StepState};
use super::negatives::{NegativeSampling, Negatives, StepNegatives, TargetLists};
use super::prefetch::PrefetchQueue;
use super::random::Random;
use super::shared;
use super::targets::Targets;
use crate::isa::{Isa, dispatch_narrow};
use crate::view::{MatrixMut, Span, SpanMut};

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
    pub(super) fn vector<I: Isa>(
        self,
        isa: I,
        inputs: MatrixMut<'a>,
        queue: &mut PrefetchQueue,
    ) -> Span<'a> {
        match self {
            Self::Word(word) => inputs.row(word as usize).read_only(),
            Self::Context(context, hidden) => {
                context.combine(isa, inputs, hidden, queue);
                hidden.read_only()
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
pub struct Learner<'a> {
    pub inputs: MatrixMut<'a>,
    /// See [`Model::locks`](super::model::Model::locks).
    pub locks: &'a [f32],
    pub state: StepState<'a>,
}

/// Takes one step outside any batch. Its arguments are valid.
pub fn single_unchecked<'a>(learner: &mut Learner<'a>, input: Input<'a>, objective: Objective) {
    dispatch_narrow!(|isa| {
        if let Input::Word(word) = input {
            learner.inputs.row(word as usize).prefetch_all();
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

impl<'a> Learner<'a> {
    /// A step of hierarchical softmax.
    #[inline(always)]
    pub fn tree_step<I: Isa>(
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
    pub fn negative_step<I: Isa>(
        &mut self,
        isa: I,
        input: Input<'a>,
        sampling: &NegativeSampling,
        word: u32,
        negatives: &mut impl Negatives,
    ) {
        let (mut prepared, mut lists) =
            (self.prepare(isa, input), TargetLists::new(word, sampling.draws));
        while let Some((list, last)) = lists.next(isa, negatives, &mut self.state.queue) {
            self.state.learn(isa, &mut prepared, &sampling.outputs, list, last);
        }
        self.update_context(isa, input);
    }

    /// The skip-gram steps of a whole context, with the same negatives.
    #[inline(always)]
    pub fn shared_step<I: Isa>(
        &mut self,
        isa: I,
        context: Context,
        sampling: &NegativeSampling,
        word: u32,
        negatives: &mut impl Negatives,
    ) {
        let mut lists = TargetLists::new(word, sampling.draws);
        while let Some((list, _)) = lists.next(isa, negatives, &mut self.state.queue) {
            shared::learn(isa, &mut self.state, &self.inputs, context, &sampling.outputs, list);
        }
    }

    /// Forms the input vector, and chooses where its gradient goes. A single word's goes straight
    /// into its row. A context's is collected in the scratch row, for [`Self::update_context`].
    #[inline(always)]
    fn prepare<I: Isa>(&mut self, isa: I, input: Input<'a>) -> InputAndGradient<'a> {
        let StepState { work, ref mut queue, .. } = self.state;
        let vector = input.vector(isa, self.inputs, queue);
        match input {
            Input::Word(word) => {
                let factor = lock_factor(self.locks, word);
                // A frozen row must keep its bits, so its update is written to the scratch row.
                let to = if factor == 0.0 { work } else { self.inputs.row(word as usize) };
                InputAndGradient { vector, from: vector, factor, to }
            }
            Input::Context(context, _) => {
                work.clear(isa);
                // The true gradient would be divided for the mean. gensim divides it for the sum.
                let factor = if context.mean { 1.0 } else { context.reciprocal() };
                InputAndGradient { vector, from: work.read_only(), factor, to: work }
            }
        }
    }

    /// Adds the gradient of a context to each of its rows.
    #[inline(always)]
    fn update_context<I: Isa>(&mut self, isa: I, input: Input) {
        let Input::Context(context, _) = input else { return };
        let Self { inputs, locks, state: StepState { work, queue, .. } } = self;
        context.update(isa, *inputs, work.read_only(), |word| lock_factor(locks, word), queue);
    }
}

#[inline(always)]
fn lock_factor(locks: &[f32], word: u32) -> f32 {
    match locks {
        &[only] => only,
        locks => locks[word as usize % locks.len()],
    }
}
