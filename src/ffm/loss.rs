//! Sums of log-losses.

use std::ops::AddAssign;

use super::examples::FfmLabelled;
use crate::math::log_loss;

/// A weighted sum of log-losses.
#[derive(Clone, Copy, Default)]
pub struct Loss {
    sum: f64,
    weight: f64,
    squared_weight: f64,
    /// The weight of the examples with label 1.
    ones: f64,
}

impl Loss {
    /// The loss of one example.
    #[inline]
    pub fn of(data: &FfmLabelled, example: usize, response: f32) -> Self {
        let (sign, weight) = (data.sign(example), f64::from(data.weight(example)));
        let loss = f64::from(log_loss(sign * response).0);
        Self {
            sum: weight * loss,
            weight,
            squared_weight: weight * weight,
            ones: weight * f64::from(sign.max(0.0)),
        }
    }

    /// NaN before the first example.
    pub fn mean(self) -> f64 {
        self.sum / self.weight
    }

    /// The number of equal examples that would tell as much: (Σ w)² / Σ w². NaN before the first.
    pub fn effective_count(self) -> f64 {
        self.weight * self.weight / self.squared_weight
    }

    /// The mean loss that the same examples would have if all got this response.
    pub fn mean_of_constant(self, response: f32) -> f64 {
        let [if_one, if_zero] = [response, -response].map(|margin| f64::from(log_loss(margin).0));
        (self.ones * if_one + (self.weight - self.ones) * if_zero) / self.weight
    }
}

impl AddAssign for Loss {
    fn add_assign(&mut self, other: Self) {
        self.sum += other.sum;
        self.weight += other.weight;
        self.squared_weight += other.squared_weight;
        self.ones += other.ones;
    }
}
