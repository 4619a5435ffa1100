//! CBOW in two phases for each minibatch of a few thousand positions.
//!
//! 1. The owner of a target's part reads the context's input rows, which nobody writes in this
//!    phase. It trains its own output rows, and stores the context's gradient.
//! 2. The owner of each word's part adds the gradients of the contexts that hold the word to its
//!    input row.
//!
//! Parts do not affect each other within a phase, and the negatives of a position depend only on
//! that position. So a task may own any set of parts. It takes their positions in the order of the
//! text, in which neighbours find each other's rows in the L1 cache.

use std::ops::Range;

use super::batch::Batch;
use super::losses::LossSum;
use super::parts::{Deal, Parts};
use crate::isa::LINE;
use crate::runtime::{AlignedBuffer, Result, Team, TryGrow};
use crate::view::{Exclusive, Matrix, Shared};
use crate::word2vec::kernel::{
    Gradients, Model, NegativeSampling, Step, StepShape, StepState, apply_gradients, learn_targets,
    near, with_scratch,
};

/// The fewest positions that repay a task its share of a barrier.
const MIN_POSITIONS: usize = 48;

/// What CBOW keeps from one batch to the next.
#[derive(Default)]
pub struct TwoPhases {
    gradients: AlignedBuffer,
    minibatches: Vec<Range<usize>>,
}

impl TwoPhases {
    /// Trains on a batch, and returns the loss if that is wanted, or else 0.
    pub fn train(
        &mut self,
        team: &mut Team,
        (model, sampling, mean): (Model, NegativeSampling, bool),
        parts: &Parts,
        batch: &Batch,
        with_loss: bool,
        meanwhile: &mut dyn FnMut(),
    ) -> Result<f64> {
        self.minibatches.clear();
        batch.pieces().try_for_each(|piece| self.minibatches.try_push(piece))?;
        let (minibatches, windows) = (&self.minibatches[..], batch.windows());
        let longest = minibatches.iter().map(Range::len).max().unwrap_or(0);
        let size = Gradients::packed_len(model.inputs.cols());
        let stride = size.next_multiple_of(LINE);
        if self.gradients.len() < longest * stride {
            self.gradients = AlignedBuffer::zeroed(longest.next_power_of_two() * stride)?;
        }
        let rows = Matrix::with_stride(self.gradients[..].as_mut().into(), longest, size, stride);
        #[allow(unsafe_code)]
        // SAFETY: a task writes only the rows of its own parts' words and of their positions. Other
        // tasks read such a row only in the phase in which it is not written.
        let shared = unsafe { Shared::new((model, sampling, rows)) };

        let worthwhile = batch.kept() / minibatches.len() / MIN_POSITIONS;
        let tasks = worthwhile.clamp(1, team.threads().min(parts.deal.parts()));
        let loss = LossSum::default();
        let task = |phase: usize, task: usize| {
            let ((model, sampling, rows), minibatch) = (shared.get(), &minibatches[phase / 2]);
            let gradients =
                Gradients { first: minibatch.start, rows: rows.row_block(0..minibatch.len()) };
            let owner = Owner::new(parts.deal, task, tasks);
            if phase % 2 == 1 {
                let reach = near(minibatch.clone(), model.window, 0..windows.words.len());
                return with_scratch(model, minibatch.len() + reach.len(), |[], scratch| {
                    let (covering, room) = scratch.split_at_mut(minibatch.len());
                    let own = owner.positions(windows.words, reach, room);
                    apply_gradients(model, windows, own, gradients, covering);
                });
            }
            let (shape, len) = (StepShape::new(sampling.draws), minibatch.len());
            let step_room = len * shape.steps * size_of::<Step>() / size_of::<u32>();
            with_scratch(model, step_room + len, |[work, a, b, c], scratch| {
                let (steps, room) = scratch.split_at_mut(step_room);
                let own = owner.positions(windows.words, minibatch.clone(), room);
                let steps = &mut bytemuck::cast_slice_mut(steps)[..own.len() * shape.steps];
                for (&position, steps) in own.iter().zip(steps.chunks_exact_mut(shape.steps)) {
                    let word = windows.words[position as usize];
                    let draw = parts.sampler(parts.deal.part_of(word), batch.seed);
                    let before = position as usize * shape.draws();
                    shape.fill(steps, position, word, |number| draw(before + number));
                }
                let state = StepState::new(Exclusive, batch.alpha, with_loss.then_some(0.0), work);
                let (inputs, steps, rows) = ((model.inputs, mean), (shape, &*steps), [a, b, c]);
                loss.add(learn_targets(
                    inputs,
                    sampling.outputs,
                    windows,
                    steps,
                    gradients,
                    rows,
                    state,
                ));
            })
        };
        team.run_phases(2 * minibatches.len(), tasks, &task, meanwhile)?;
        Ok(loss.total())
    }
}

/// The consecutive parts of one task.
struct Owner {
    deal: Deal,
    parts: Range<usize>,
}

impl Owner {
    fn new(deal: Deal, task: usize, tasks: usize) -> Self {
        Self { deal, parts: task * deal.parts() / tasks..(task + 1) * deal.parts() / tasks }
    }

    /// The positions within `range` whose words this task owns. `room` is as long as the range.
    fn positions<'a>(&self, words: &[u32], range: Range<usize>, room: &'a mut [u32]) -> &'a [u32] {
        let mut count = 0;
        for (position, &word) in range.clone().zip(&words[range]) {
            room[count] = position as u32;
            let place = self.deal.part_of(word).wrapping_sub(self.parts.start);
            count += usize::from(place < self.parts.len());
        }
        &room[..count]
    }
}
