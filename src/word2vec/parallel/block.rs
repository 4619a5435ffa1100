//! Trains one block of skip-gram's pairs, whose inputs are of one part and whose targets are of one.

use super::sorted::{InputKind, Sorted};
use crate::isa::prefetch;
use crate::runtime::Result;
use crate::view::Exclusive;
use crate::word2vec::kernel::{
    LEAD, Model, NegativeSampling, SHARING_PAIRS, Step, StepShape, StepState, WordPair,
    train_pairs, train_sharing_pairs, with_scratch,
};

/// The most steps that the negatives are drawn for at once.
const STEPS: usize = 512;

/// One block of a grid. Each segment holds a run of its pairs.
pub struct Block<'a> {
    pub sorted: &'a [[Sorted; 2]],
    pub kind: InputKind,
    /// The input row of each word. If it is empty, that is the word's own.
    pub row_of_word: &'a [u32],
    pub index: usize,
    pub alpha: f32,
    pub with_loss: bool,
}

impl Block<'_> {
    /// Trains the pairs, each with negatives of its own. `draw` gives two for each number. It
    /// returns the loss, if that is wanted.
    pub fn train(
        &self,
        (model, sampling): (Model, NegativeSampling),
        draw: impl Fn(usize) -> [u32; 2],
    ) -> Result<Option<f64>> {
        let shape = StepShape::new(sampling.draws);
        with_scratch(&model, shape.room((STEPS / shape.steps).max(1)), |[work], scratch| {
            let steps: &mut [Step] = bytemuck::cast_slice_mut(scratch);
            let (mut loss, mut drawn) = (self.with_loss.then_some(0.0), 0);
            self.in_runs(steps.len() / shape.steps, |pairs| {
                let steps = &mut steps[..pairs.len() * shape.steps];
                for (pair, steps) in pairs.iter().zip(steps.chunks_exact_mut(shape.steps)) {
                    shape.fill(steps, pair.input, pair.target, |number| draw(drawn + number));
                    drawn += shape.draws();
                }
                let state = StepState::new(Exclusive, self.alpha, loss, work);
                loss = train_pairs(model, sampling.outputs, (shape, steps), state);
            });
            loss
        })
    }

    /// [`Self::train`] with shared negatives.
    pub fn train_sharing(
        &self,
        (model, sampling): (Model, NegativeSampling),
        draw: impl Fn(usize) -> [u32; 2],
    ) -> Result<Option<f64>> {
        let sets = (STEPS / SHARING_PAIRS.max(sampling.draws)).max(1);
        with_scratch(&model, sets * sampling.draws + LEAD + 1, |[work], samples| {
            let (mut loss, mut drawn) = (self.with_loss.then_some(0.0), 0);
            self.in_runs(sets * SHARING_PAIRS, |pairs| {
                let len = pairs.len().div_ceil(SHARING_PAIRS) * sampling.draws + LEAD;
                let samples = &mut samples[..len.next_multiple_of(2)];
                for two in samples.as_chunks_mut().0 {
                    *two = draw(drawn);
                    drawn += 1;
                }
                let state = StepState::new(Exclusive, self.alpha, loss, work);
                loss = train_sharing_pairs(model, sampling, pairs, samples, state);
            });
            loss
        })
    }

    /// Calls `visit` with all the pairs, `len` at a time. That is at most [`STEPS`].
    fn in_runs(&self, len: usize, mut visit: impl FnMut(&[WordPair])) {
        let runs = self.sorted.iter().map(|sorted| sorted[self.kind as usize].block(self.index));
        // Each run lies elsewhere, so prefetch the first cache lines of them all.
        for run in runs.clone() {
            run.iter().step_by(8).take(16).for_each(|pair| prefetch::<2>(pair));
        }
        let mut visit = |pairs: &mut [WordPair]| {
            if !self.row_of_word.is_empty() {
                pairs
                    .iter_mut()
                    .for_each(|pair| pair.input = self.row_of_word[pair.input as usize]);
            }
            visit(pairs);
        };
        let (mut pairs, mut held) = ([WordPair::default(); STEPS], 0);
        for mut run in runs {
            while let Some(now) =
                run.split_off(..run.len().min(len - held)).filter(|it| !it.is_empty())
            {
                pairs[held..][..now.len()].copy_from_slice(now);
                held += now.len();
                if held == len {
                    visit(&mut pairs[..std::mem::take(&mut held)]);
                }
            }
        }
        visit(&mut pairs[..held]);
    }
}
