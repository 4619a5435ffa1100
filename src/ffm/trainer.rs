//! The epochs of fitting, early stopping, and the checks of the result.

use std::cell::Cell;
use std::mem;

use super::examples::{FfmExamples, FfmLabelled};
use super::indexing::{Index, IndexBuilder};
use super::init::relative_weights;
use super::learner::{Driver, EpochLoss, Learner};
use super::loss::Loss;
use super::options::FfmOptions;
use super::progress::{FfmProgress, Observer};
use super::responses::Evaluation;
use super::shrinkage::Shrinkage;
use super::store::{Fitted, Store};
use crate::runtime::epochs::{Progress, Schedule};
use crate::runtime::{Result, Team, try_copy};

/// Three times the log-loss of tossing a coin. A model that is so far off on the very examples that
/// it is being fitted to has diverged.
const DIVERGED_LOSS: f64 = 3.0 * std::f64::consts::LN_2;

/// Fits fresh weights to examples that are valid.
pub fn fit(
    team: &mut Team,
    options: &FfmOptions,
    data: FfmLabelled,
    validation: Option<FfmLabelled>,
    observer: Observer,
) -> Result<Fitted> {
    let mut builder = IndexBuilder::new(options, validation.is_some())?;
    let relative = data.weights.map(relative_weights).transpose()?;
    // With offsets from 0, a slice from late in a large set needs no rows for the entries before
    // it.
    let FfmExamples { offsets, fields, features, values } = data.examples;
    let (first, mut offsets) = (offsets[0], try_copy(offsets)?);
    offsets.iter_mut().for_each(|offset| *offset -= first);
    let (fields, features, values) = (&fields[first..], &features[first..], &values[first..]);
    let examples = FfmExamples { offsets: &offsets, fields, features, values };
    let data = FfmLabelled { examples, weights: relative.as_deref(), ..data };

    let mut rows = builder.add_examples(team, data, first)?;
    let index = builder.finish(team, fields, &mut rows)?;
    let data = FfmLabelled { examples: FfmExamples { features: &rows, ..examples }, ..data };
    fit_rows(team, options, index, (data, validation), observer)
}

/// [`fit`], where `data` has relative weights, and its features have been replaced by their rows.
pub fn fit_rows(
    team: &mut Team,
    options: &FfmOptions,
    index: Index,
    (data, validation): (FfmLabelled, Option<FfmLabelled>),
    observer: Observer,
) -> Result<Fitted> {
    let new_store = || Store::zeroed(index.tiling);
    let features = Some(&index.features);
    let stops_early = options.keeps_best(validation.is_some());
    let mut learner = Learner::new(team, options, data, &index, stops_early)?;
    let mut best = stops_early.then(new_store).transpose()?.map(Best::new);

    let validation_loss = Cell::new(None);
    let mut report =
        |it: &Progress<Loss>| observer(&FfmProgress::fitting(it, validation_loss.get()));
    let (items, rate) = (data.examples.count() as u64, options.learning_rate.into());
    let schedule = Schedule { epochs: options.epochs, items, first_rate: rate, last_rate: rate };
    let driver = &mut Driver::new(team, schedule, &mut report);

    let (mut epoch, mut first, mut kept_loss) = (0, EpochLoss::default(), EpochLoss::default());
    loop {
        let loss = learner.epoch(driver, epoch)?;
        if epoch == 0 {
            first = loss;
        }
        epoch += 1;

        let weights = &learner.weights;
        let validate = |data| Evaluation { options, weights, data, features }.loss(driver);
        let held_out =
            validation.map(validate).transpose().map_err(|it| it.within("validation"))?;
        validation_loss.set(held_out.map(Loss::mean));
        let since_kept = match (&mut best, held_out) {
            (Some(best), Some(loss)) => best.epochs_since(driver.team, weights, epoch, loss)?,
            _ => 0,
        };
        if since_kept == 0 {
            kept_loss = loss;
        }
        if epoch == options.epochs || since_kept >= options.patience.max(1) {
            break;
        }
        driver.end_epoch()?;
    }

    let best_loss = best.as_ref().and_then(|best| best.loss);
    // The weights that are kept, unless they are the learner's.
    let (mut kept, epochs) = best.map_or((None, epoch), |best| (Some(best.weights), best.epochs));
    let weights = kept.as_ref().unwrap_or(&learner.weights);
    require_convergence(driver.team, options, weights, kept_loss.whole)?;
    // On sorted examples the running loss is low merely because the model follows the latest ones.
    let final_loss = (!options.shuffle).then(|| learner.evaluation(weights).loss(driver));
    let others = [best_loss, final_loss.transpose()?];
    if let Some(mut shrinkage) = Shrinkage::if_needed(&learner, first, kept_loss, others) {
        if let (Some(weights), Some(data)) = (&kept, validation) {
            shrinkage.add_held_out(
                driver,
                Evaluation { options, weights, data, features },
                |_| true,
            )?;
        } else if let Some(Ok(spare)) = index.has_room_for_a_copy.then(new_store) {
            kept = Some(mem::replace(&mut learner.weights, spare));
        }
        shrinkage.cross_validate(driver, &mut learner, epochs)?;
        if kept.is_none() {
            // There was no room to put the weights aside, so they are learnt again.
            learner.refit(driver, |_| true, epochs)?;
        }
        shrinkage.apply(driver.team, options, kept.as_mut().unwrap_or(&mut learner.weights))?;
    }
    driver.end_epoch()?;
    let weights = kept.unwrap_or(learner.weights);
    Ok(Fitted { features: index.features, weights, epochs, unseen_in_norm: true })
}

/// Refuses weights that have diverged. `loss` is that of the epoch that made them.
fn require_convergence(
    team: &mut Team,
    options: &FfmOptions,
    weights: &Store,
    loss: Loss,
) -> Result<()> {
    if !weights.is_finite_on(team)? {
        Err(options.diverged("a weight of the model overflows"))
    } else if loss.mean() > DIVERGED_LOSS {
        Err(options
            .diverged(format_args!("fitting diverges, to a log-loss of {:.3e}", loss.mean())))
    } else {
        Ok(())
    }
}

/// The weights with the lowest loss on the validation set so far.
struct Best {
    weights: Store,
    epochs: u32,
    loss: Option<Loss>,
}

impl Best {
    fn new(weights: Store) -> Self {
        Self { weights, epochs: 0, loss: None }
    }

    /// Keeps these weights if their loss is the lowest so far, and returns the number of epochs
    /// since the best.
    fn epochs_since(
        &mut self,
        team: &mut Team,
        weights: &Store,
        epochs: u32,
        loss: Loss,
    ) -> Result<u32> {
        if self.loss.is_none_or(|best| loss.mean() < best.mean()) {
            self.weights.copy_from(team, weights)?;
            (self.epochs, self.loss) = (epochs, Some(loss));
        }
        Ok(epochs - self.epochs)
    }
}
