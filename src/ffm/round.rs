//! A round of batches on a team of threads.
//!
//! Each task owns some tiles. For a batch it writes their shares of the responses. After a barrier
//! every task adds up all shares, in the same order, and takes the steps of its own tiles:
//!
//! ```text
//!          phase 0     | phase 1                     | phase 2                     | phase 3
//! task 0   shares of 0 | steps of 0, and shares of 1 | steps of 1, and shares of 2 | steps of 2
//! task 1   shares of 0 | steps of 0, and shares of 1 | steps of 1, and shares of 2 | steps of 2
//! ```
//!
//! So only one float for each tile and example passes between the cores. Where tiles have weights
//! in common, each phase here is several; see [`super::deal`].

use std::iter::zip;
use std::sync::{Mutex, MutexGuard, PoisonError};

use arrayvec::ArrayVec;

use super::dataset::Window;
use super::deal::{Deal, Job};
use super::loss::{Loss, Outcome};
use super::objective::Targets;
use super::options::FfmOptions;
use super::pace::Drift;
use super::penalty::PenaltySample;
use super::store::Learnt;
use super::tiles::{
    self, Batch, BlockSums, ExampleStep, Lookup, MAX_BATCH, Norm, PairLists, PrefetchQueue, Tile,
    Tiling,
};
use crate::isa::LINE;
use crate::isa::float_mode::FloatMode;
use crate::runtime::{AlignedBuffer, Result, Team, TryGrow, try_copy};
use crate::view::{Matrix, MatrixMut, Shared, SpanMut};

const HAS_LEDGER: &str = "the task with the linear tile has the ledger";

/// What the rounds of a fit use again and again.
pub struct Rounds<'a> {
    options: &'a FfmOptions,
    targets: Targets,
    lookup: Lookup<'a>,
    deal: Deal,
    /// A row for each tile, for the even batches and then for the odd ones.
    shares: AlignedBuffer,
    /// One for each task. The locks are never contended.
    states: Vec<Mutex<TaskState>>,
}

/// What a task keeps from one phase to the next. It has its cache lines to itself.
#[repr(align(128))]
struct TaskState {
    /// The latest even batch, and the latest odd one.
    batches: Vec<Batch>,
    /// The pairs of their sparse examples.
    pairs: [PairLists; 2],
    block_sums: BlockSums,
    steps: Vec<ExampleStep>,
    /// Room for the gradients of a tile.
    gradients: AlignedBuffer,
    /// Only the task with the linear tile has this.
    ledger: Option<Ledger>,
}

/// What only one task may keep.
#[derive(Default)]
struct Ledger {
    /// The intercept, and its sum of squared gradients.
    intercept: [f32; 2],
    loss: Loss,
    drift: Drift,
    /// The response to the next batch's first example, before the steps of this batch.
    probe: Option<f32>,
}

impl TaskState {
    /// Its large parts are on the heap, and made out of line, as a call has little stack.
    #[inline(never)]
    fn new(tiling: Tiling) -> Result<Self> {
        let mut batches = Vec::new();
        batches.make_room(2)?;
        (0..2).try_for_each(|_| Batch::owned(tiling).map(|batch| batches.push(batch)))?;
        Ok(Self {
            batches,
            pairs: Default::default(),
            block_sums: BlockSums::default(),
            steps: try_copy(&[ExampleStep::default(); MAX_BATCH])?,
            gradients: AlignedBuffer::default(),
            ledger: None,
        })
    }
}

impl<'a> Rounds<'a> {
    pub fn new(options: &'a FfmOptions, targets: Targets, deal: Deal, is_one_hot: bool) -> Self {
        let lookup = Lookup { is_one_hot, ..Lookup::new(Norm::new(options.normalize, true), None) };
        Self { options, targets, lookup, deal, shares: AlignedBuffer::default(), states: vec![] }
    }

    /// Takes a step on each example of `order`, in batches of `batch_len`. The entries of the
    /// window have their rows. `first` is a running number of the first example, for the
    /// [`PenaltySample`].
    pub fn run(
        &mut self,
        team: &mut Team,
        (window, order): (Window, &[usize]),
        (first, batch_len): (u64, usize),
        Learnt { weights, squares }: &mut Learnt,
    ) -> Result<(Loss, Drift)> {
        let Self { options, targets, lookup, deal, shares, states } = self;
        deal.adapt(team.threads(), batch_len)?;
        // No two tiles share a cache line, nor one of the pairs of lines that some CPUs fetch.
        let (rows, stride) = (2 * deal.jobs.len(), (batch_len + 1).next_multiple_of(2 * LINE));
        if shares.len() < rows * stride {
            *shares = AlignedBuffer::zeroed(rows * stride)?;
        }
        while states.len() < deal.tasks {
            states.try_push(Mutex::new(TaskState::new(weights.tiling)?))?;
        }
        let linear = deal.jobs.iter().find(|job| job.tile == Tile::Linear);
        let keeper = &states[linear.expect("every model has a linear tile").task];
        let intercept = [weights.intercept, squares.intercept];
        lock(keeper).ledger = Some(Ledger { intercept, ..Ledger::default() });

        let round = Round {
            options,
            targets: *targets,
            lookup: *lookup,
            window,
            deal,
            order,
            batch_len,
            sample: PenaltySample::new(options, weights.tiling.shape().fields, first),
            linear: [&mut weights.linear, &mut squares.linear].map(|it| (&mut it[..]).into()),
            latent: [&mut weights.latent, &mut squares.latent].map(|it| (&mut it[..]).into()),
            shares: Matrix::dense(&mut shares[..], rows, stride),
        };
        #[allow(unsafe_code)]
        // SAFETY: a tile has one task, and `Deal` gives different stages to tiles that have weights
        // in common. A phase writes the shares of one batch, and reads those of the batch before.
        let round = unsafe { Shared::new(round) };
        let task = |phase, task: usize| round.get().run_task(phase, task, &mut lock(&states[task]));
        let phases = order.len().div_ceil(batch_len) * deal.stages + 1;
        // Flush subnormals to zero. Products of weights that the penalty has shrunk may be such,
        // and on many CPUs arithmetic on a subnormal takes 100 times as long.
        let mode = FloatMode::current().with_flushing(true);
        let outcome = mode.scope(|| team.run_phases(phases, deal.tasks, &task, None));

        let ledger = lock(keeper).ledger.take().expect("it was put there above");
        [weights.intercept, squares.intercept] = ledger.intercept;
        outcome.map(|()| (ledger.loss, ledger.drift))
    }
}

fn lock(state: &Mutex<TaskState>) -> MutexGuard<'_, TaskState> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What a task does with a tile and a batch.
#[derive(Clone, Copy)]
enum Pass {
    Shares,
    Steps,
}

/// What the tasks of a round share.
#[derive(Clone, Copy)]
struct Round<'a> {
    options: &'a FfmOptions,
    targets: Targets,
    lookup: Lookup<'a>,
    window: Window<'a>,
    deal: &'a Deal,
    order: &'a [usize],
    batch_len: usize,
    sample: PenaltySample,
    /// The weights, and their sums of squared gradients.
    linear: [SpanMut<'a>; 2],
    latent: [SpanMut<'a>; 2],
    shares: MatrixMut<'a>,
}

impl<'a> Round<'a> {
    #[inline(never)] // The compiler could otherwise move arithmetic past the change of mode.
    fn run_task(&self, phase: usize, task: usize, state: &mut TaskState) -> Result<()> {
        // The first batch has none before it, and so needs only the last stage.
        let stages = self.deal.stages;
        let (batch, stage) = (phase.div_ceil(stages), (phase + stages - 1) % stages);
        let (previous, has_next) =
            (batch.checked_sub(1), batch * self.batch_len < self.order.len());
        if stage == 0 || phase == 0 {
            // The other tasks' shares arrive while the next batch is prepared.
            previous.inspect(|&previous| self.prefetch_shares(previous));
            self.prepare(batch, task, state)?;
            previous.map_or(Ok(()), |previous| self.find_steps(previous, state))?;
        }
        let mut passes = self.deal.jobs.iter().filter(|job| job.task == task).flat_map(|job| {
            let steps =
                previous.filter(|_| job.stage == stage).map(|batch| (job, batch, Pass::Steps));
            steps.into_iter().chain((has_next && stage == stages - 1).then_some((
                job,
                batch,
                Pass::Shares,
            )))
        });
        let TaskState { batches, pairs, block_sums, steps, gradients, ledger } = state;
        let weights_of = |(job, batch, _): (&Job, usize, _)| match job.tile {
            Tile::Linear => None,
            Tile::Pairs(groups) => Some(PrefetchQueue::new(
                batches[batch % 2].view().tiling(),
                groups,
                &batches[batch % 2].view().all_slots(),
                self.latent[0].read_only(),
            )),
        };
        passes.clone().find_map(weights_of).unwrap_or_default().finish();
        while let Some((job, batch, pass)) = passes.next() {
            let next = || passes.clone().find_map(weights_of).unwrap_or_default();
            let (options, steps) = (self.options, &steps[..self.examples(batch, 0).len()]);
            let pairs = &pairs[batch % 2];
            let (shares, batch) = (self.shares(job.number, batch), batches[batch % 2].view());
            match (job.tile, pass) {
                (Tile::Linear, Pass::Steps) => {
                    let intercept = &mut ledger.as_mut().expect(HAS_LEDGER).intercept;
                    tiles::update_linear(batch, options, steps, intercept, self.linear);
                }
                (Tile::Linear, Pass::Shares) => {
                    let intercept = ledger.as_ref().expect(HAS_LEDGER).intercept[0];
                    tiles::linear_shares(batch, intercept, self.linear[0].read_only(), shares);
                }
                (Tile::Pairs(groups), Pass::Steps) => {
                    let (steps, [single, summed]) = ((options, steps), pairs.of(groups));
                    tiles::update_pairs(batch, groups, steps, self.latent, gradients, next())?;
                    tiles::update_sparse(batch.tiling(), (groups, single), steps, self.latent);
                    block_sums.update(
                        batch.tiling(),
                        (groups, summed),
                        steps,
                        self.latent,
                        gradients,
                    )?;
                }
                (Tile::Pairs(groups), Pass::Shares) => {
                    let latent = self.latent[0].read_only();
                    tiles::pair_shares(batch, groups, latent, shares, next())?;
                    for pairs in pairs.of(groups) {
                        tiles::sparse_shares(batch.tiling(), (groups, pairs), latent, shares);
                    }
                }
            }
        }
        Ok(())
    }

    /// The examples of a batch, and up to `extra` of those after it.
    fn examples(&self, batch: usize, extra: usize) -> &'a [usize] {
        let rest = self.order.get(batch * self.batch_len..).unwrap_or_default();
        &rest[..rest.len().min(self.batch_len + extra)]
    }

    fn shares(&self, tile: usize, batch: usize) -> SpanMut<'a> {
        self.shares.row(batch % 2 * self.deal.jobs.len() + tile)
    }

    fn prefetch_shares(&self, batch: usize) {
        for tile in 0..self.deal.jobs.len() {
            self.shares(tile, batch).slice(0..self.batch_len + 1).prefetch_all();
        }
    }

    /// Gives a task a batch, with the first example of the next as a probe.
    fn prepare(&self, batch: usize, task: usize, state: &mut TaskState) -> Result<()> {
        let (room, wanted) = (&mut state.batches[batch % 2], self.deal.groups_of(task));
        let (data, chosen) = (self.window.data, self.examples(batch, 1));
        room.make_room(data.examples.entry_count(chosen))?;
        room.fill(data.examples, chosen, self.lookup);
        let view = room.view();
        state.pairs[batch % 2].fill(view, wanted)?;
        let penalty_weight = |(place, &example)| match view.is_sparse(place) {
            true => self.sample.weight(batch * self.batch_len + place, data.weight(example)),
            false => data.weight(example),
        };
        let weights: ArrayVec<f32, MAX_BATCH> =
            self.examples(batch, 0).iter().enumerate().map(penalty_weight).collect();
        room.assign_slots(&weights, wanted)?;
        self.examples(batch + 1, 1).iter().for_each(|&example| data.prefetch_head(example));
        Ok(())
    }

    /// Adds up the responses of a batch, and derives its steps from them.
    fn find_steps(&self, batch: usize, state: &mut TaskState) -> Result<()> {
        let mut responses = [0.0; MAX_BATCH];
        let responses = &mut responses[..self.examples(batch, 1).len()];
        for tile in 0..self.deal.jobs.len() {
            let shares = self.shares(tile, batch).slice(0..responses.len());
            responses.iter_mut().enumerate().for_each(|(index, sum)| *sum += shares.get(index));
        }
        let examples = zip(self.examples(batch, 0), &*responses);
        let (data, objective) = (self.window.data, self.targets.objective);
        for (step, (&example, &response)) in zip(&mut state.steps, examples) {
            self.options.check_response(|| self.window.number(example), response)?;
            let (target, weight) = (self.targets.of(data.labels[example]), data.weight(example));
            let slope = objective.slope(target, response);
            *step = ExampleStep { weight, gradient: weight * slope };
            if let Some(ledger) = &mut state.ledger {
                ledger.loss += Loss::of(objective, Outcome { target, weight, response });
                ledger.drift.add_example(weight, slope, objective.curvature(slope));
            }
        }
        if let Some(Ledger { drift, probe, .. }) = &mut state.ledger {
            probe.inspect(|&before| drift.add_probe(before, responses[0]));
            *probe = responses.get(self.batch_len).copied();
        }
        Ok(())
    }
}
