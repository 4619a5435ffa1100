//! The epochs of fitting, early stopping, and the checks of the result.

use std::mem;

use super::examples::{FfmExamples, FfmLabelled};
use super::feature_index::IndexBuilder;
use super::init::relative_weights;
use super::learner::Learner;
use super::options::FfmOptions;
use super::pass::{Loss, diverged};
use super::progress::{Observer, Reporter};
use super::shrinkage::{FirstEpoch, Shrinkage};
use super::store::{Fitted, Store};
use crate::runtime::{Result, try_copy, try_zeroed};

/// Three times the log-loss of tossing a coin. A model that is so far off on the very examples that
/// it is being fitted to has diverged.
const DIVERGED_LOSS: f64 = 3.0 * std::f64::consts::LN_2;

/// Fits fresh weights to examples that are valid.
pub fn fit(
    options: &FfmOptions,
    data: FfmLabelled,
    validation: Option<FfmLabelled>,
    observer: Observer,
) -> Result<Fitted> {
    let mut builder = IndexBuilder::new(options, validation.is_some())?;
    let relative = data.weights.map(relative_weights).transpose()?;
    let data = FfmLabelled { weights: relative.as_deref(), ..data };
    let (offsets, rows) = rows_of_entries(&mut builder, data)?;
    let FfmExamples { offsets: all, fields, values, .. } = data.examples;
    let (fields, values) = (&fields[all[0]..], &values[all[0]..]);
    let examples = FfmExamples { offsets: &offsets, fields, features: &rows, values };
    let data = FfmLabelled { examples, ..data };

    let (features, shape, count) = (&builder.features, builder.shape, data.examples.count());
    let row_of = |feature| features.row(feature);
    let new_store = || Store::zeroed(features.by_row().len(), shape);
    let mut learner = Learner::new(options, data, [new_store()?, new_store()?], shape)?;
    let mut best =
        options.keeps_best(validation.is_some()).then(new_store).transpose()?.map(Best::new);
    let mut reporter = Reporter::new(observer, options.epochs, count);
    let (mut epoch, mut first, mut kept_loss) = (0, FirstEpoch::default(), Loss::default());
    let epoch_len = data.with_weight().count();
    let last_validation_loss = loop {
        let loss = learner.epoch(|done, loss| {
            if epoch == 0 && 2 * done <= epoch_len {
                first.early = loss;
            }
            reporter.advance(epoch, done, loss.mean());
            reporter.report()
        })?;
        reporter.advance(epoch, count, loss.mean());
        if epoch == 0 {
            first.whole = loss;
        }
        epoch += 1;

        let validate = |data| learner.loss(&learner.weights, data, row_of, &mut reporter);
        let validation_loss =
            validation.map(validate).transpose().map_err(|error| error.within("validation"))?;
        let since_kept = match (&mut best, validation_loss) {
            (Some(best), Some(loss)) => best.epochs_since(&learner.weights, epoch, loss),
            _ => 0,
        };
        if since_kept == 0 {
            kept_loss = loss;
        }
        if epoch == options.epochs || since_kept >= options.patience.max(1) {
            break validation_loss.map(Loss::mean);
        }
        reporter.end_epoch(validation_loss.map(Loss::mean))?;
    };

    let best_loss = best.as_ref().and_then(|best| best.loss);
    // The weights that are kept, unless they are the learner's.
    let (mut kept, epochs) = best.map_or((None, epoch), |best| (Some(best.weights), best.epochs));
    let weights = kept.as_ref().unwrap_or(&learner.weights);
    require_convergence(weights, kept_loss)?;
    // On sorted examples the running loss is low merely because the model follows the latest ones.
    let final_loss = (!options.shuffle).then(|| learner.loss(weights, data, Some, &mut reporter));
    let others = [best_loss, final_loss.transpose()?];
    if let Some(mut shrinkage) = Shrinkage::if_needed(&learner, first, kept_loss, others) {
        if let (Some(weights), Some(data)) = (&kept, validation) {
            shrinkage.add_held_out(&learner, weights, data, |_| true, row_of, &mut reporter)?;
        } else if let Some(Ok(spare)) = builder.has_room_for_a_copy().then(new_store) {
            kept = Some(mem::replace(&mut learner.weights, spare));
        }
        shrinkage.cross_validate(&mut learner, epochs, &mut reporter)?;
        if kept.is_none() {
            // There was no room to put the weights aside, so they are learnt again.
            learner.refit(|_| true, epochs, &mut reporter)?;
        }
        shrinkage.apply(kept.as_mut().unwrap_or(&mut learner.weights))?;
    }
    reporter.end_epoch(last_validation_loss)?;
    let weights = kept.unwrap_or(learner.weights);
    Ok(Fitted { shape, features: builder.features, weights, epochs, unseen_in_norm: true })
}

/// Refuses weights that have diverged. `loss` is that of the epoch that made them.
fn require_convergence(weights: &Store, loss: Loss) -> Result<()> {
    if !weights.is_finite() {
        Err(diverged("a weight of the model overflows"))
    } else if loss.mean() > DIVERGED_LOSS {
        Err(diverged(format_args!("fitting diverges, to a log-loss of {:.3e}", loss.mean())))
    } else {
        Ok(())
    }
}

/// Builds the feature index, and returns new offsets and the row of each entry's feature. The new
/// offsets start at 0, so that a slice from late in a large set needs no memory for the entries
/// before it.
fn rows_of_entries(
    builder: &mut IndexBuilder,
    data: FfmLabelled,
) -> Result<(Vec<usize>, Vec<u32>)> {
    let FfmExamples { offsets, fields, features, .. } = data.examples;
    let (first, count, mut own_offsets) = (offsets[0], data.examples.count(), try_copy(offsets)?);
    own_offsets.iter_mut().for_each(|offset| *offset -= first);
    let mut rows = try_zeroed(own_offsets[count])?;
    for example in data.with_weight() {
        for entry in offsets[example]..offsets[example + 1] {
            rows[entry - first] = builder
                .add_entry(fields[entry], features[entry])
                .map_err(|error| error.within(format_args!("example {example}, entry {entry}")))?;
        }
    }
    Ok((own_offsets, rows))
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
    fn epochs_since(&mut self, weights: &Store, epochs: u32, loss: Loss) -> u32 {
        if self.loss.is_none_or(|best| loss.mean() < best.mean()) {
            self.weights.intercept = weights.intercept;
            self.weights.linear.copy_from_slice(&weights.linear);
            self.weights.latent.copy_from_slice(&weights.latent);
            (self.epochs, self.loss) = (epochs, Some(loss));
        }
        epochs - self.epochs
    }
}
