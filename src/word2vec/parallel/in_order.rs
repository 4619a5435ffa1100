//! Steps in the order of the text.

use super::batch::Batch;
use super::losses::LossSum;
use crate::runtime::{Result, Team};
use crate::view::{Exclusive, LockFree, Shared, Sharing};
use crate::word2vec::kernel::{Model, Random, StepState, train_in_order, with_scratch};

/// Trains on the calling thread, and returns the loss if that is wanted, or else 0.
pub fn train_alone(model: Model, batch: &Batch, with_loss: bool) -> Result<f64> {
    train(model, batch, with_loss, Exclusive).map(Option::unwrap_or_default)
}

/// Has each thread train on whole batches, without locks. Only hierarchical softmax does that, and
/// its result differs from run to run.
pub fn train_lock_free(
    team: &mut Team,
    model: Model,
    batches: &[Batch],
    with_loss: bool,
    meanwhile: Option<&mut dyn FnMut()>,
) -> Result<f64> {
    #[allow(unsafe_code)]
    // SAFETY: with `LockFree`, the kernel accesses the weights only atomically.
    let model = unsafe { Shared::new(model) };
    let loss = LossSum::default();
    let task = |_, index: usize| {
        train(model.get(), &batches[index], with_loss, LockFree).map(|own| loss.add(own))
    };
    team.run_phases(1, batches.len(), &task, meanwhile).map(|()| loss.total())
}

fn train(
    model: Model,
    batch: &Batch,
    with_loss: bool,
    sharing: impl Sharing,
) -> Result<Option<f64>> {
    with_scratch(&model, 0, |[work, rows @ ..]: [_; 3], _| {
        let state = StepState::new(sharing, batch.alpha, with_loss.then_some(0.0), work);
        train_in_order(model, batch.windows(), rows, state, Random(batch.seed))
    })?
}
