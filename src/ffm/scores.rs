//! How well a model predicts: its loss, its AUC and its RMSE.

use super::loss::{Loss, Outcome};
use super::objective::{FfmMetric, FfmObjective, Targets};
use crate::runtime::{Result, TryGrow};

/// How well a model predicts some examples, by their weights. Without labels, each score is NaN.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FfmScores {
    /// The mean log-loss in nats, or for a regression the mean squared error.
    pub loss: f64,
    /// The area under the ROC curve. NaN for a regression, and unless both labels occur.
    pub auc: f64,
    /// The root of the mean squared error of the probabilities, or of the predicted labels.
    pub rmse: f64,
}

impl FfmScores {
    /// One of the scores, with the sign that makes lower better.
    pub(super) fn cost(self, metric: FfmMetric) -> f64 {
        match metric {
            FfmMetric::Loss => self.loss,
            FfmMetric::Auc => -self.auc,
            FfmMetric::Rmse => self.rmse,
        }
    }
}

/// Gathers [`FfmScores`] from any number of examples, in bounded memory.
pub struct Scorer {
    targets: Targets,
    pub loss: Loss,
    ranking: Ranking,
}

impl Scorer {
    pub fn new(targets: Targets) -> Self {
        Self { targets, loss: Loss::default(), ranking: Ranking::default() }
    }

    pub fn add(&mut self, outcome: Outcome) -> Result<()> {
        self.loss += Loss::of(self.targets.objective, outcome);
        match self.targets.objective {
            FfmObjective::Classification => self.ranking.add(outcome),
            FfmObjective::Regression => Ok(()),
        }
    }

    pub fn scores(mut self) -> FfmScores {
        FfmScores {
            loss: self.targets.reported(self.loss.mean()),
            auc: self.ranking.auc(),
            rmse: self.targets.scale * self.loss.rms_error(),
        }
    }
}

/// The most ties that a [`Ranking`] holds. They take 12 MiB.
const MAX_TIES: usize = 1 << 19;

/// The weight of each label at each response.
///
/// It is exact for up to [`MAX_TIES`] examples. Then responses lose their last bits until only half
/// as many differ, which moves the AUC by a few millionths.
#[derive(Default)]
struct Ranking {
    ties: Vec<Tie>,
    lost_bits: u32,
}

/// Examples with the same response.
struct Tie {
    /// An integer that rises with the response.
    rank: i32,
    /// The weights of label 0, and of label 1.
    weights: [f64; 2],
}

impl Ranking {
    fn add(&mut self, Outcome { target, weight, response }: Outcome) -> Result<()> {
        if self.ties.len() == MAX_TIES {
            self.merge();
            while self.ties.len() > MAX_TIES / 2 {
                self.lost_bits += 1;
                self.ties.iter_mut().for_each(|tie| tie.rank >>= 1);
                self.merge();
            }
        }
        let magnitude = response.abs().to_bits() as i32;
        let rank = if response < 0.0 { -magnitude } else { magnitude } >> self.lost_bits;
        let weights = if target > 0.0 { [0.0, weight.into()] } else { [weight.into(), 0.0] };
        self.ties.try_push(Tie { rank, weights })
    }

    /// Sorts the ties, and joins those of one rank.
    fn merge(&mut self) {
        self.ties.sort_unstable_by_key(|tie| tie.rank);
        self.ties.dedup_by(|later, first| {
            let is_same = later.rank == first.rank;
            if is_same {
                first.weights = [0, 1].map(|label| first.weights[label] + later.weights[label]);
            }
            is_same
        });
    }

    /// The chance that an example of label 1 ranks above one of label 0. A tie counts half.
    fn auc(&mut self) -> f64 {
        self.merge();
        let (mut zeros_below, mut all_ones, mut pairs) = (0.0, 0.0, 0.0);
        for &Tie { weights: [zeros, ones], .. } in &self.ties {
            pairs += ones * (zeros_below + 0.5 * zeros);
            (zeros_below, all_ones) = (zeros_below + zeros, all_ones + ones);
        }
        pairs / (zeros_below * all_ones)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_auc_of_more_examples_than_are_held_is_that_of_their_exact_ranks() {
        let (mut random, mut ranking) = (fastrand::Rng::with_seed(1), Ranking::default());
        let mut examples = Vec::from_iter((0..3 * MAX_TIES).map(|_| {
            let is_one = random.f32() < 0.2;
            (random.f32() + random.f32() - if is_one { 0.8 } else { 1.1 }, is_one)
        }));
        for &(response, is_one) in &examples {
            let target = if is_one { 1.0 } else { -1.0 };
            ranking.add(Outcome { target, weight: 1.0, response }).unwrap();
        }
        assert!(ranking.lost_bits > 0 && ranking.ties.capacity() == MAX_TIES);

        examples.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut zeros, mut pairs) = (0.0, 0.0);
        for &(_, is_one) in &examples {
            if is_one { pairs += zeros } else { zeros += 1.0 }
        }
        let exact = pairs / (zeros * (examples.len() as f64 - zeros));
        assert!((ranking.auc() - exact).abs() < 2e-6, "{} and {exact}", ranking.auc());
    }
}
