//! Adds up the losses of tasks, to the same sum in any order.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::word2vec::kernel::LOSS_UNIT;

/// A sum in fixed point: the whole parts, and the fractions in [`LOSS_UNIT`]s.
#[derive(Default)]
pub struct LossSum([AtomicU64; 2]);

impl LossSum {
    pub fn add(&self, loss: Option<f64>) {
        if let Some(loss) = loss {
            let whole = loss as u64;
            self.0[0].fetch_add(whole, Relaxed);
            self.0[1].fetch_add(((loss - whole as f64) / LOSS_UNIT) as u64, Relaxed);
        }
    }

    pub fn total(self) -> f64 {
        let [whole, fractions] = self.0.map(|sum| sum.into_inner() as f64);
        whole + fractions * LOSS_UNIT
    }
}
