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
use std::slice;

use super::batch::Batch;
use super::losses::LossSum;
use super::parts::{Parts, step_shape};
use super::subwords::Sums;
use crate::isa::LINE;
use crate::runtime::{AlignedBuffer, Result, Team, TryGrow};
use crate::view::{Exclusive, Matrix, Shared};
use crate::word2vec::kernel::{
    Architecture, Family, Gradients, Model, NegativeSampling, Step, StepShape, StepState, Windows,
    apply_gradients, apply_slices, apply_to_tags, learn_targets, near, with_scratch,
};

/// The fewest positions that repay a task its share of a barrier.
const MIN_POSITIONS: usize = 48;

/// What CBOW keeps from one batch to the next.
#[derive(Default)]
pub struct TwoPhases {
    gradients: AlignedBuffer,
    minibatches: Vec<Range<usize>>,
    sums: Sums,
}

impl TwoPhases {
    /// Trains on a batch, and returns the loss if that is wanted, or else 0.
    pub fn train(
        &mut self,
        team: &mut Team,
        (model, sampling): (Model, NegativeSampling),
        parts: &Parts,
        batch: &Batch,
        with_loss: bool,
        mut meanwhile: Option<&mut dyn FnMut()>,
    ) -> Result<f64> {
        self.minibatches.clear();
        batch.segments().try_for_each(|segment| self.minibatches.try_push(segment))?;
        let Self { gradients, minibatches, sums } = self;
        let mut phases = Phases { gradients, sampling, parts, batch, with_loss };
        let Family::FastText(subwords) = model.family else {
            return phases.run(team, model, batch.windows(), minibatches, meanwhile);
        };
        let mut loss = 0.0;
        for positions in minibatches.iter() {
            loss +=
                sums.train(team, (model, subwords), (batch, positions.clone()), |team, summed| {
                    let inputs = Windows { words: summed.row_at, ..batch.windows() };
                    let minibatch = slice::from_ref(positions);
                    phases.run(team, summed.model, inputs, minibatch, meanwhile.take())
                })?;
        }
        Ok(loss)
    }
}

/// What the minibatches of one batch have in common.
struct Phases<'a> {
    gradients: &'a mut AlignedBuffer,
    sampling: NegativeSampling<'a>,
    parts: &'a Parts,
    batch: &'a Batch,
    with_loss: bool,
}

impl Phases<'_> {
    /// Trains on some minibatches. `inputs` are the batch's windows, with input rows for words.
    fn run(
        &mut self,
        team: &mut Team,
        model: Model,
        inputs: Windows,
        minibatches: &[Range<usize>],
        meanwhile: Option<&mut dyn FnMut()>,
    ) -> Result<f64> {
        let Self { sampling, parts, batch, with_loss, .. } = *self;
        let longest = minibatches.iter().map(Range::len).max().unwrap_or(0);
        let size = Gradients::packed_len(model.inputs.cols()) * model.slots();
        let stride = size.next_multiple_of(LINE);
        let shape = step_shape(&model, &sampling);
        let len = longest * shape.terms();
        if self.gradients.len() < len * stride {
            *self.gradients = AlignedBuffer::zeroed(len.next_power_of_two() * stride)?;
        }
        let rows = Matrix::with_stride(self.gradients[..].as_mut().into(), len, size, stride);
        #[allow(unsafe_code)]
        // SAFETY: a task writes only the rows of its own parts' words and tags, and of their
        // positions. Other tasks read such a row only in the phase in which it is not written.
        let shared = unsafe { Shared::new((model, sampling, rows)) };

        let positions: usize = minibatches.iter().map(Range::len).sum();
        let worthwhile = positions * model.slots() / minibatches.len() / MIN_POSITIONS;
        let tasks = worthwhile.clamp(1, team.threads().min(parts.deal.parts()));
        let loss = LossSum::default();
        let task = |phase: usize, task: usize| {
            let ((model, sampling, rows), positions) = (shared.get(), &minibatches[phase / 2]);
            let term =
                |term: usize| rows.row_block(term * longest..term * longest + positions.len());
            let second_terms = shape.is_apart.then(|| term(1));
            let gradients = Gradients { first: positions.start, rows: term(0), second_terms };
            let count = parts.deal.parts();
            let own_parts = task * count / tasks..(task + 1) * count / tasks;
            let task = Task { model, parts, own_parts, batch, inputs, gradients };
            match phase % 2 {
                0 => task.learn_targets(sampling, with_loss).map(|own| loss.add(own)),
                _ => task.apply_gradients(),
            }
        };
        team.run_phases(2 * minibatches.len(), tasks, &task, meanwhile)?;
        Ok(loss.total())
    }
}

/// One task's share of a minibatch, which is the positions of `gradients`.
struct Task<'a> {
    model: Model<'a>,
    parts: &'a Parts,
    own_parts: Range<usize>,
    batch: &'a Batch,
    inputs: Windows<'a>,
    gradients: Gradients<'a>,
}

impl Task<'_> {
    /// The first phase. It returns the loss, if that is wanted.
    fn learn_targets(&self, sampling: NegativeSampling, with_loss: bool) -> Result<Option<f64>> {
        let Self { model, batch, inputs, gradients, .. } = *self;
        let (shape, len) = (step_shape(&model, &sampling), gradients.positions().len());
        let step_room = shape.room(len * shape.terms());
        with_scratch(&model, step_room + len, |[work, rows @ ..]: [_; 4], scratch| {
            let (steps, room) = scratch.split_at_mut(step_room);
            let steps = bytemuck::cast_slice_mut(steps);
            let len = match shape.is_apart {
                true => self.list_steps_apart(shape, steps),
                false => self.list_steps(shape, steps, room),
            };
            let state = StepState::new(Exclusive, batch.alpha, with_loss.then_some(0.0), work);
            learn_targets(
                &model,
                sampling.outputs,
                inputs,
                (shape, &steps[..len]),
                gradients,
                rows,
                state,
            )
        })
    }

    /// Lists the steps of the positions whose targets this task owns, and returns their number.
    fn list_steps(&self, shape: StepShape, steps: &mut [Step], room: &mut [u32]) -> usize {
        let words = self.batch.windows().words;
        let own = self.own_positions(words, self.gradients.positions(), room);
        for (&position, steps) in own.iter().zip(steps.chunks_exact_mut(shape.steps)) {
            let word = words[position as usize];
            self.fill(shape, steps, (position, word), self.parts.deal.part_of(word));
        }
        own.len() * shape.steps
    }

    /// The same if a position's target and its negatives may have different owners.
    fn list_steps_apart(&self, shape: StepShape, steps: &mut [Step]) -> usize {
        let (words, owns, mut len) = (self.batch.windows().words, self.ownership(), 0);
        for position in self.gradients.positions() {
            let word = words[position];
            steps[len] = Step::on_target(position as u32, word);
            len += usize::from(owns(word));
            let part = self.parts.noise_part(self.batch.seed, position);
            if self.own_parts.contains(&part) {
                self.fill(shape, &mut steps[len..], (position as u32, word), part);
                len += shape.steps;
            }
        }
        len
    }

    /// Writes the steps of a position, with negatives from `part`.
    #[inline(always)]
    fn fill(
        &self,
        shape: StepShape,
        steps: &mut [Step],
        (position, word): (u32, u32),
        part: usize,
    ) {
        let (draw, before) =
            (self.parts.sampler(part, self.batch.seed), position as usize * shape.draws());
        shape.fill(steps, position, word, |number| draw(before + number));
    }

    /// The second phase. The contexts at the ends of the minibatch reach beyond it.
    fn apply_gradients(&self) -> Result<()> {
        let Self { model, inputs, gradients, .. } = *self;
        if let Architecture::Concatenation { null_word, .. } = model.architecture {
            apply_slices((&model, null_word), &inputs, &gradients, self.ownership());
            return Ok(());
        }
        let (model, len) =
            (Model { window: self.batch.reach, ..model }, gradients.positions().len());
        let reach = near(gradients.positions(), model.window, 0..inputs.words.len());
        with_scratch(&model, len + reach.len(), |[], scratch| {
            let (covering, room) = scratch.split_at_mut(len);
            let own = self.own_positions(inputs.words, reach, room);
            apply_gradients(model, inputs, own, gradients, covering);
            if let Family::Doc2Vec(tags) = &model.family {
                apply_to_tags(tags, &inputs, &gradients, self.ownership(), covering);
            }
        })
    }

    /// The positions within `range` whose rows this task owns. `room` is as long as the range.
    fn own_positions<'r>(
        &self,
        rows: &[u32],
        range: Range<usize>,
        room: &'r mut [u32],
    ) -> &'r [u32] {
        let (owns, mut count) = (self.ownership(), 0);
        for (position, &row) in range.clone().zip(&rows[range]) {
            room[count] = position as u32;
            count += usize::from(owns(row));
        }
        &room[..count]
    }

    /// A function that tells whether this task owns a row.
    fn ownership(&self) -> impl Fn(u32) -> bool + use<> {
        let (deal, first, len) = (self.parts.deal, self.own_parts.start, self.own_parts.len());
        move |row| deal.part_of(row).wrapping_sub(first) < len
    }
}
