//! One step of skip-gram or CBOW, under either objective.

use super::learn::{Lesson, Pupil};
use super::negatives::{Contrast, Negatives, Single};
use super::{Context, Lookahead, Noise, Random, Targets, shared};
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
    #[inline(always)]
    pub(super) fn vector<I: Isa>(
        self,
        isa: I,
        inputs: MatrixMut<'a>,
        lookahead: &mut Lookahead,
    ) -> Span<'a> {
        match self {
            Self::Word(word) => inputs.row(word as usize).read_only(),
            Self::Context(context, hidden) => {
                context.combine(isa, inputs, hidden, lookahead);
                hidden.read_only()
            }
        }
    }
}

/// What a single step predicts.
pub enum Objective<'a> {
    /// Hierarchical softmax: a word's path, with a row of the matrix per node.
    Tree(MatrixMut<'a>, Targets<'a>),
    /// A word, against samples of noise.
    Noise(u32, Noise<'a>, &'a mut Random),
}

/// The input vectors, and what all steps on them share.
pub struct Learner<'a> {
    pub inputs: MatrixMut<'a>,
    /// Factors of the input rows' updates, repeated over the words. Not empty. A row whose factor
    /// is 0 is frozen, and keeps its bits.
    pub locks: &'a [f32],
    pub lesson: Lesson<'a>,
}

/// Takes one step on its own.
pub fn single<'a>(learner: &mut Learner<'a>, input: Input<'a>, objective: Objective) {
    dispatch_narrow!(|isa| {
        if let Input::Word(word) = input {
            learner.inputs.row(word as usize).prefetch_all();
        }
        match objective {
            Objective::Tree(outputs, path) => learner.tree_step(isa, input, &outputs, path),
            Objective::Noise(word, noise, random) => {
                noise.outputs.row(word as usize).prefetch_all();
                learner.noise_step(isa, input, &noise, word, &mut Single::new(noise, random));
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
        let mut pupil = self.pupil(isa, input);
        self.lesson.learn(isa, &mut pupil, outputs, path, true);
        self.spread(isa, input);
    }

    /// A step of negative sampling.
    #[inline(always)]
    pub fn noise_step<I: Isa>(
        &mut self,
        isa: I,
        input: Input<'a>,
        noise: &Noise,
        word: u32,
        negatives: &mut impl Negatives,
    ) {
        let (mut pupil, mut contrast) = (self.pupil(isa, input), Contrast::new(word, noise.draws));
        while let Some((list, last)) = contrast.next(isa, negatives, &mut self.lesson.lookahead) {
            self.lesson.learn(isa, &mut pupil, &noise.outputs, list, last);
        }
        self.spread(isa, input);
    }

    /// The skip-gram steps of a whole context, with the same negatives.
    #[inline(always)]
    pub fn shared_step<I: Isa>(
        &mut self,
        isa: I,
        context: Context,
        noise: &Noise,
        word: u32,
        negatives: &mut impl Negatives,
    ) {
        let mut contrast = Contrast::new(word, noise.draws);
        while let Some((list, _)) = contrast.next(isa, negatives, &mut self.lesson.lookahead) {
            shared::learn(isa, &mut self.lesson, &self.inputs, context, &noise.outputs, list);
        }
    }

    /// A word's row is corrected in place. A context's correction is gathered in the scratch.
    #[inline(always)]
    fn pupil<I: Isa>(&mut self, isa: I, input: Input<'a>) -> Pupil<'a> {
        let Lesson { work, ref mut lookahead, .. } = self.lesson;
        let vector = input.vector(isa, self.inputs, lookahead);
        match input {
            Input::Word(word) => {
                let factor = lock(self.locks, word);
                let to = if factor == 0.0 { work } else { self.inputs.row(word as usize) };
                Pupil { input: vector, from: vector, factor, to }
            }
            Input::Context(context, _) => {
                work.clear(isa);
                // The reverse of the true gradient's scaling, as in gensim.
                let factor = if context.mean { 1.0 } else { context.reciprocal() };
                Pupil { input: vector, from: work.read_only(), factor, to: work }
            }
        }
    }

    /// Adds a context's correction to its rows.
    #[inline(always)]
    fn spread<I: Isa>(&mut self, isa: I, input: Input) {
        let Input::Context(context, _) = input else { return };
        let Self { inputs, locks, lesson: Lesson { work, lookahead, .. } } = self;
        context.correct(isa, *inputs, work.read_only(), |word| lock(locks, word), lookahead);
    }
}

#[inline(always)]
fn lock(locks: &[f32], word: u32) -> f32 {
    match locks {
        &[only] => only,
        locks => locks[word as usize % locks.len()],
    }
}
