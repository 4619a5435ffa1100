//! One step of skip-gram or CBOW, under either objective.

use super::Negatives;
use super::learn::{Lesson, Target};
use super::shared::{INPUTS, Window};
use crate::isa::{Isa, Vector, dispatch};
use crate::vector;
use crate::view::{Matrix, MatrixMut, Span, SpanMut, for_each_chunk};

/// A word's way through the Huffman tree: the nodes from the root down, and the bit taken at each.
#[derive(Clone, Copy)]
pub struct Path<'a> {
    pub nodes: &'a [u32],
    pub bits: &'a [u8],
}

impl Path<'_> {
    #[inline(always)]
    pub(super) fn targets(self) -> impl Iterator<Item = Target> {
        self.nodes.iter().zip(self.bits).map(|(&row, &bit)| Target { row, label: bit == 0 })
    }
}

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
    pub(super) fn vector<I: Isa>(self, isa: I, inputs: Matrix<'a>) -> Span<'a> {
        match self {
            Self::Word(word) => inputs.row(word as usize),
            Self::Context(context, hidden) => {
                context.combine(isa, inputs, hidden);
                hidden.read_only()
            }
        }
    }
}

/// What a step predicts.
pub enum Objective<'a, 'b> {
    /// Hierarchical softmax: a word's path, with a row of the matrix per node.
    Tree(MatrixMut<'a>, Path<'a>),
    /// A word, against samples of noise.
    Noise(u32, &'a mut Negatives<'b>),
}

/// The input vectors, and what all steps on them share.
pub struct Learner<'a> {
    pub inputs: MatrixMut<'a>,
    /// Factors of the input rows' updates, repeated over the words. Not empty.
    pub locks: &'a [f32],
    pub alpha: f32,
    /// Scratch for one row.
    pub error: SpanMut<'a>,
    /// The loss so far, if that is wanted.
    pub loss: Option<f64>,
}

/// Takes one step on its own.
pub fn single(learner: &mut Learner, input: Input, objective: Objective) {
    dispatch!(|isa| learner.step(isa, input, objective));
}

impl Learner<'_> {
    /// Learns the objective from the input, and corrects the rows that the input came from.
    #[inline(always)]
    pub fn step<I: Isa>(&mut self, isa: I, input: Input, objective: Objective) {
        self.learn(isa, input.vector(isa, self.inputs.read_only()), objective);
        match input {
            Input::Word(word) => self.correct(isa, word, 1.0),
            Input::Context(context, _) => {
                // The reverse of the true gradient's scaling, as in gensim.
                let share = if context.mean { 1.0 } else { context.reciprocal() };
                for word in context.words() {
                    self.correct(isa, word, share);
                }
            }
        }
    }

    #[inline(always)]
    fn learn<I: Isa>(&mut self, isa: I, input: Span, objective: Objective) {
        let (error, alpha, loss) = (self.error, self.alpha, self.loss.as_mut());
        match objective {
            Objective::Tree(outputs, path) => {
                Lesson { input, outputs, error, alpha, loss }.learn(isa, path.targets());
            }
            Objective::Noise(word, negatives) => {
                let (outputs, draws) = (negatives.noise.outputs, negatives.noise.draws);
                let samples = (0..draws).map(|_| negatives.take()).filter(|&row| row != word);
                let noise = samples.map(|row| Target { row, label: false });
                let targets = std::iter::once(Target { row: word, label: true }).chain(noise);
                Lesson { input, outputs, error, alpha, loss }.learn(isa, targets);
            }
        }
    }

    /// Takes the skip-gram steps of a whole context, with the same negatives and without locks.
    #[inline(always)]
    pub fn shared_step<I: Isa>(
        &mut self,
        isa: I,
        context: Context,
        word: u32,
        negatives: &mut Negatives,
    ) {
        let (outputs, draws) = (negatives.noise.outputs, negatives.noise.draws);
        let samples: Vec<u32> =
            (0..draws).map(|_| negatives.take()).filter(|&row| row != word).collect();
        let mut rows = context.words().map(|word| self.inputs.row(word as usize)).peekable();
        while rows.peek().is_some() {
            let inputs: arrayvec::ArrayVec<_, INPUTS> = rows.by_ref().take(INPUTS).collect();
            let noise = samples.iter().map(|&row| Target { row, label: false });
            let targets = std::iter::once(Target { row: word, label: true }).chain(noise);
            Window { inputs: &inputs, outputs, alpha: self.alpha, loss: self.loss.as_mut() }
                .learn(isa, targets);
        }
    }

    /// Adds a share of the error to a word's input row. A frozen row keeps its bits.
    #[inline(always)]
    fn correct<I: Isa>(&self, isa: I, word: u32, share: f32) {
        let lock = match self.locks {
            &[only] => only,
            locks => locks[word as usize % locks.len()],
        };
        if lock != 0.0 {
            vector::add_scaled(
                isa,
                lock * share,
                self.error.read_only(),
                self.inputs.row(word as usize),
            );
        }
    }
}

/// The words around another one.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub before: &'a [u32],
    pub after: &'a [u32],
    /// Whether CBOW takes their mean, rather than their sum.
    pub mean: bool,
}

impl Context<'_> {
    /// From left to right.
    #[inline(always)]
    pub fn words(self) -> impl Iterator<Item = u32> {
        self.before.iter().chain(self.after).copied()
    }

    #[inline(always)]
    fn reciprocal(self) -> f32 {
        1.0 / (self.before.len() + self.after.len()).max(1) as f32
    }

    /// Writes the sum or the mean of the words' rows to `hidden`.
    #[inline(always)]
    fn combine<I: Isa>(self, isa: I, inputs: Matrix, hidden: SpanMut) {
        let factor = I::F32x16::splat(isa, if self.mean { self.reciprocal() } else { 1.0 });
        for_each_chunk!(I::F32x16::LANES, inputs.cols(), |chunk| {
            let mut sum = I::F32x16::zero(isa);
            for side in [self.before, self.after] {
                for &word in side {
                    sum = sum + inputs.row(word as usize).load(isa, chunk);
                }
            }
            hidden.store(chunk, sum * factor);
        });
    }
}
