//! Sums of losses.

use std::ops::AddAssign;

use super::objective::FfmObjective;

/// An example, and the response to it.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub target: f64,
    pub weight: f32,
    pub response: f32,
}

/// Weighted sums over some examples.
#[derive(Clone, Copy, Default)]
pub struct Loss {
    /// Their losses, in nats.
    sum: f64,
    /// The squares of the derivatives of those, which are the errors of the predictions.
    squared_errors: f64,
    weight: f64,
    squared_weight: f64,
    targets: f64,
    squared_targets: f64,
}

impl Loss {
    /// The loss of one example.
    #[inline]
    pub fn of(objective: FfmObjective, Outcome { target, weight, response }: Outcome) -> Self {
        let ((loss, error), weight) = (objective.loss(target, response), f64::from(weight));
        Self {
            sum: weight * loss,
            squared_errors: weight * error * error,
            weight,
            squared_weight: weight * weight,
            targets: weight * target,
            squared_targets: weight * target * target,
        }
    }

    /// NaN before the first example.
    pub fn mean(self) -> f64 {
        self.sum / self.weight
    }

    /// The root of the mean squared error of the probabilities, or of the standardised labels.
    pub fn rms_error(self) -> f64 {
        (self.squared_errors / self.weight).sqrt()
    }

    /// The number of equal examples that would tell as much: (Σ w)² / Σ w². NaN before the first.
    pub fn effective_count(self) -> f64 {
        self.weight * self.weight / self.squared_weight
    }

    /// The mean loss that the same examples would have if all got this response.
    pub fn mean_of_constant(self, objective: FfmObjective, response: f32) -> f64 {
        let (mean, loss) = (self.targets / self.weight, |it| objective.loss(it, response).0);
        match objective {
            FfmObjective::Classification => {
                0.5 * ((1.0 + mean) * loss(1.0) + (1.0 - mean) * loss(-1.0))
            }
            FfmObjective::Regression => {
                loss(mean) + 0.5 * (self.squared_targets / self.weight - mean * mean)
            }
        }
    }
}

impl AddAssign for Loss {
    fn add_assign(&mut self, other: Self) {
        self.sum += other.sum;
        self.squared_errors += other.squared_errors;
        self.weight += other.weight;
        self.squared_weight += other.squared_weight;
        self.targets += other.targets;
        self.squared_targets += other.squared_targets;
    }
}
