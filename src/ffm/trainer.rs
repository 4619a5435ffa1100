//! The epochs of fitting: batches for the workers, reports to the caller, and early stopping.

use std::ops::{ControlFlow, Range};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::census::Census;
use super::pass::{Loss, Pass, diverged};
use super::start::{draw_vectors, log_odds, relative_weights};
use super::store::{Fitted, Store};
use super::{FfmExamples, FfmLabelled, FfmOptions};
use crate::runtime::{Result, crew, try_copy, try_zeroed};
use crate::view::blocks;

/// The floats that the kernels pass over in one batch, which takes a few milliseconds.
const BATCH_WORK: usize = 1 << 23;

/// Three times the log-loss of tossing a coin. A model that is so far off on the very examples that
/// it is being fitted to has diverged.
const DIVERGED_LOSS: f64 = 3.0 * std::f64::consts::LN_2;

/// How far fitting has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FfmProgress {
    /// The examples that are done, over all epochs, or those that have been read from a file.
    pub examples_done: u64,
    /// The examples of all epochs, or 0 while a file is read.
    pub examples_total: u64,
    /// The time that `examples_done` took.
    pub elapsed: Duration,
    /// The mean log-loss of this epoch's examples so far, each before its step. NaN before any.
    pub loss: f64,
    /// The mean log-loss on the validation set, in an epoch's last report.
    pub validation_loss: Option<f64>,
    /// The epoch, from 0.
    pub epoch: u32,
    /// Whether this is the epoch's last report.
    pub epoch_done: bool,
}

impl FfmProgress {
    pub(super) fn reading(examples_done: u64, start: Instant) -> Self {
        Self {
            examples_done,
            examples_total: 0,
            elapsed: start.elapsed(),
            loss: f64::NAN,
            validation_loss: None,
            epoch: 0,
            epoch_done: false,
        }
    }
}

/// Hears of progress on the calling thread, and breaks to cancel.
pub type Observer<'a> = &'a mut dyn FnMut(&FfmProgress) -> ControlFlow<()>;

/// Fits fresh weights to examples that are valid.
pub fn fit(
    options: &FfmOptions,
    data: FfmLabelled,
    validation: Option<FfmLabelled>,
    observer: Observer,
) -> Result<Fitted> {
    let workers = crew::size(options.workers)?;
    let mut census = Census::new(options, validation.is_some())?;
    let relative = data.weights.map(relative_weights).transpose()?;
    let data = FfmLabelled { weights: relative.as_deref(), ..data };
    let (offsets, rows) = rows_of_entries(&mut census, data)?;
    let FfmExamples { offsets: all, fields, values, .. } = data.examples;
    let (fields, values) = (&fields[all[0]..], &values[all[0]..]);
    let examples = FfmExamples { offsets: &offsets, fields, features: &rows, values };
    let data = FfmLabelled { examples, ..data };
    let Census { features, shape, .. } = census;

    let store = || Store::zeroed(features.by_row().len(), shape);
    let (mut weights, mut squares) = (store()?, store()?);
    let mut best = options.keeps_best(validation.is_some()).then(store).transpose()?.map(Best::new);
    let mut random = fastrand::Rng::with_seed(options.seed);
    weights.intercept = log_odds(&data);
    draw_vectors(&mut weights, options, &data, &mut random);
    squares.intercept = 1.0;
    squares.linear.fill(1.0);
    squares.latent.fill(1.0);
    let count = data.examples.count();
    let mut order: Vec<usize> = try_zeroed(count)?;
    order.iter_mut().zip(0..).for_each(|(slot, example)| *slot = example);

    let (start, longest) = (Instant::now(), data.examples.longest());
    let mut kept_loss = 0.0;
    for epoch in 0..options.epochs {
        let mut tell = |done: usize, loss: Loss, end: Option<Option<f64>>| {
            crew::proceed(observer(&FfmProgress {
                examples_done: u64::from(epoch) * count as u64 + done as u64,
                examples_total: u64::from(options.epochs).saturating_mul(count as u64),
                elapsed: start.elapsed(),
                loss: loss.mean(),
                validation_loss: end.flatten(),
                epoch,
                epoch_done: end.is_some(),
            }))
        };
        if options.shuffle {
            random.shuffle(&mut order);
        }
        let pass = Pass { options, shape, weights: weights.view_mut(), data, longest };
        let squares = squares.view_mut();
        let learn = |batch: Range<usize>| pass.learn(&order[batch], squares);
        let loss = run(workers, &pass, learn, |done, loss| tell(done, loss, None))?;

        let validate = |data: FfmLabelled| {
            let pass = Pass { data, longest: data.examples.longest(), ..pass };
            let evaluate = |batch| pass.evaluate(batch, &features);
            let loss = run(workers, &pass, evaluate, |_, _| tell(count, loss, None));
            loss.map(Loss::mean).map_err(|error| error.within("validation"))
        };
        let validation_loss = validation.map(validate).transpose()?;
        tell(count, loss, Some(validation_loss))?;
        let since_kept = match (&mut best, validation_loss) {
            (Some(best), Some(loss)) => best.epochs_since(&weights, epoch + 1, loss),
            _ => 0,
        };
        if since_kept == 0 {
            kept_loss = loss.mean();
        } else if since_kept >= options.patience {
            break;
        }
    }
    let (weights, epochs) = best.map_or((weights, options.epochs), |it| (it.weights, it.epochs));
    if !weights.is_finite() {
        return Err(diverged("a weight of the model overflows"));
    } else if kept_loss > DIVERGED_LOSS {
        return Err(diverged(format_args!("fitting diverges, to a log-loss of {kept_loss:.3e}")));
    }
    Ok(Fitted { shape, features, weights, epochs })
}

/// The row of each entry's feature, and offsets into those. They start at 0, so a late part of a
/// large set pays nothing for the entries before it.
fn rows_of_entries(census: &mut Census, data: FfmLabelled) -> Result<(Vec<usize>, Vec<u32>)> {
    let FfmExamples { offsets, fields, features, .. } = data.examples;
    let (first, count, mut own_offsets) = (offsets[0], data.examples.count(), try_copy(offsets)?);
    own_offsets.iter_mut().for_each(|offset| *offset -= first);
    let mut rows = try_zeroed(own_offsets[count])?;
    for example in data.present() {
        for entry in offsets[example]..offsets[example + 1] {
            rows[entry - first] = census
                .admit(fields[entry], features[entry])
                .map_err(|error| error.within(format_args!("example {example}, entry {entry}")))?;
        }
    }
    Ok((own_offsets, rows))
}

/// Has the workers call `work` with batches that cover the pass, and adds up its losses. `check`
/// hears of the examples that are done and of their loss.
fn run(
    workers: usize,
    pass: &Pass,
    work: impl Fn(Range<usize>) -> Result<Loss> + Sync,
    mut check: impl FnMut(usize, Loss) -> Result<()>,
) -> Result<Loss> {
    let count = pass.data.examples.count();
    let batch = (BATCH_WORK / pass.data.examples.mean_work(pass.shape)).max(1);
    let batch = if workers == 1 { batch } else { batch.min(count.div_ceil(8 * workers)) };
    let totals = Mutex::new((0, Loss::default()));
    let totals = || totals.lock().unwrap_or_else(PoisonError::into_inner);
    let work = |batch: Range<usize>| {
        let (len, loss) = (batch.len(), work(batch)?);
        let mut totals = totals();
        totals.0 += len;
        totals.1 += loss;
        Ok(())
    };
    let check = || {
        let (done, loss) = *totals();
        check(done, loss)
    };
    crew::run(
        workers.min(count),
        work,
        |submit| blocks(0..count, batch).try_for_each(submit),
        check,
    )?;
    Ok(totals().1)
}

/// The weights with the lowest loss on the validation set so far.
struct Best {
    weights: Store,
    epochs: u32,
    loss: f64,
}

impl Best {
    fn new(weights: Store) -> Self {
        Self { weights, epochs: 0, loss: f64::INFINITY }
    }

    /// Takes note of the weights after `epochs` epochs, and returns how long ago the best were.
    fn epochs_since(&mut self, weights: &Store, epochs: u32, loss: f64) -> u32 {
        if loss < self.loss {
            self.weights.intercept = weights.intercept;
            self.weights.linear.copy_from_slice(&weights.linear);
            self.weights.latent.copy_from_slice(&weights.latent);
            (self.epochs, self.loss) = (epochs, loss);
        }
        epochs - self.epochs
    }
}
