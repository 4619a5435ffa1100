//! How many examples a batch and a round have.
//!
//! All responses of a batch are computed before any of its steps. If its examples have features in
//! common, their steps add up without correcting one another, and may overshoot. Say that a step
//! moves the next example's response by h times its gradient, and the loss has the curvature c. A
//! batch of B examples then corrects an error by the *gain* B h c. Above 1 it overshoots, and above
//! 2 it diverges.
//!
//! h depends on the rate, the values and the hot features, and falls as AdaGrad's sums grow. So it
//! is measured. Each batch also computes the response to the first example of the next, and its
//! steps then make that *drift*. If the gradients have the mean square v, the drift has B h² v.
//!
//! Batches start at one example, and double while the gain stays low. Nothing here depends on the
//! threads.

use std::ops::AddAssign;

use super::options::FfmOptions;
use super::tiles::MAX_BATCH;

/// The square of the highest gain that is allowed.
const MAX_SQUARED_GAIN: f64 = 0.25;
/// The drifts that are measured before each decision.
const PROBES: usize = 16;
/// An epoch has at least this many batches, so a tiny set is learnt one example at a time.
const MIN_BATCHES: usize = 64;
/// The floats that are stepped in a round, which takes a few milliseconds.
const ROUND_WORK: usize = 1 << 24;
/// The batches of a round, however long they take.
const MIN_ROUND: usize = 4;

/// The sums from which the gain is estimated.
#[derive(Clone, Copy, Default)]
pub struct Drift {
    probes: usize,
    squared_drifts: f64,
    examples: usize,
    curvatures: f64,
    squared_gradients: f64,
}

impl Drift {
    /// A batch has changed the response to an example from `before` to `after`.
    pub fn add_probe(&mut self, before: f32, after: f32) {
        let drift = f64::from(after) - f64::from(before);
        self.probes += 1;
        self.squared_drifts += drift * drift;
    }

    /// `slope` and `curvature` are the derivatives of an example's loss.
    #[inline]
    pub fn add_example(&mut self, weight: f32, slope: f32, curvature: f64) {
        let gradient = f64::from(weight) * f64::from(slope);
        self.examples += 1;
        self.curvatures += f64::from(weight) * curvature;
        self.squared_gradients += gradient * gradient;
    }

    /// (B h c)², which is B c² / v times the mean square of the drift.
    fn squared_gain(&self, batch_len: usize) -> f64 {
        if self.squared_gradients == 0.0 {
            return 0.0;
        }
        let ratio =
            self.curvatures * self.curvatures / (self.squared_gradients * self.examples as f64);
        batch_len as f64 * ratio * self.squared_drifts / self.probes as f64
    }
}

impl AddAssign for Drift {
    fn add_assign(&mut self, other: Self) {
        self.probes += other.probes;
        self.squared_drifts += other.squared_drifts;
        self.examples += other.examples;
        self.curvatures += other.curvatures;
        self.squared_gradients += other.squared_gradients;
    }
}

/// The length of the batches of one fit.
pub struct Pace {
    batch_len: usize,
    max_batch_len: usize,
    /// The longest batch whose penalties, added up, have a gain of at most 1/4.
    penalty_limit: usize,
    /// The examples that take [`ROUND_WORK`].
    round_len: usize,
    /// The examples since the fit began.
    done: usize,
    /// What has been measured since the latest decision.
    drift: Drift,
}

impl Pace {
    /// An example takes about `work` floats.
    pub fn new(options: &FfmOptions, work: usize) -> Self {
        let round_len = ROUND_WORK / work;
        let penalty_limit = (0.25 / (options.learning_rate * options.lambda_latent.abs())) as usize;
        Self {
            batch_len: 1,
            max_batch_len: 1,
            penalty_limit,
            round_len,
            done: 0,
            drift: Drift::default(),
        }
    }

    /// Begins a fit whose epochs have that many examples.
    pub fn restart(&mut self, epoch_len: usize) {
        let most = (self.round_len / MIN_ROUND).clamp(8, MAX_BATCH - 1);
        self.max_batch_len = most.min(self.penalty_limit).min(epoch_len / MIN_BATCHES).max(1);
        (self.batch_len, self.done, self.drift) = (1, 0, Drift::default());
    }

    /// The examples since the fit began.
    pub fn done(&self) -> usize {
        self.done
    }

    pub fn batch_len(&self) -> usize {
        self.batch_len
    }

    /// The examples of the next round. The first rounds are short, as the gain then falls quickly.
    pub fn round_len(&self) -> usize {
        let [most, early] = [self.round_len, self.done / 4].map(|len| len / self.batch_len);
        self.batch_len * most.max(MIN_ROUND).min(early.max(PROBES + 1))
    }

    /// Takes note of a round, and perhaps changes the length of the batches.
    pub fn adapt(&mut self, drift: Drift) {
        self.done += drift.examples;
        self.drift += drift;
        if self.drift.probes < PROBES {
            return;
        }
        // Doubling the batch makes this four times as large. It must leave as much room again, so
        // that the noise of the estimate does not send the length back and forth.
        let mut squared_gain = std::mem::take(&mut self.drift).squared_gain(self.batch_len);
        if 8.0 * squared_gain < MAX_SQUARED_GAIN {
            self.batch_len = self.max_batch_len.min(2 * self.batch_len);
        }
        while squared_gain > MAX_SQUARED_GAIN && self.batch_len > 1 {
            (self.batch_len, squared_gain) = (self.batch_len / 2, squared_gain / 4.0);
        }
    }
}
