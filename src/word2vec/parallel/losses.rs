//! Adds up the losses of tasks, to the same sum in any order.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::word2vec::kernel::LOSS_UNIT;

/// A sum in fixed point, which has room for 700 million steps.
#[derive(Default)]
pub struct LossSum(AtomicU64);

impl LossSum {
    pub fn add(&self, loss: Option<f64>) {
        if let Some(loss) = loss {
            self.0.fetch_add((loss / LOSS_UNIT) as u64, Relaxed);
        }
    }

    pub fn total(self) -> f64 {
        self.0.into_inner() as f64 * LOSS_UNIT
    }
}
