//! Shrinks a model that has overfitted.
//!
//! Where the labels hold little signal, the weights mostly learn noise, and the model would predict
//! worse than a constant. So its responses are moved towards the constant's, by a factor that is
//! chosen on held-out examples. That keeps the order of the predictions.
//!
//! Shrinking comes after the fit, so AdaGrad's steps and the meaning of the penalties stay as they
//! are in ML.NET and libffm. Cross-validation takes further fits, so it is done only if the losses
//! of the fit itself leave a doubt. Those of the first epoch are losses on new examples, and so are
//! those of the *reserve*, which a large fit leaves out until the end of its last epoch.

use std::f64::consts::SQRT_2;
use std::iter::zip;
use std::ops::AddAssign;

use super::evaluation::{Driver, Evaluation};
use super::learner::{EpochLoss, Learner};
use super::loss::{Loss, Outcome};
use super::lots::{FOLDS, Share};
use super::objective::FfmObjective;
use super::options::FfmOptions;
use super::store::Store;
use crate::runtime::{Result, Team, TryGrow};

/// With fewer examples, signal cannot be told from noise, and the model is never shrunk.
const MIN_EXAMPLES: usize = 200;
/// The loss that later epochs gain may come only from memorising examples. Each nat of such a gain
/// costs up to this many nats on new examples, as measured on ids that are unrelated to the labels.
const OVERFITTING: f64 = 0.8;
/// A gain on n new examples is beyond doubt above this many nats, divided by the root of n. The
/// gain on one example varies by well under a nat, so that is more than three standard errors.
const CLEAR_GAIN: f64 = 3.0;
/// A loss of this many times the constant's means divergence, and not just overfitting.
const DIVERGED: f64 = 2.0;
/// The held-out examples whose losses a worker adds up at a time.
const PART: usize = 256;

/// The factors that are tried: 0, and then 1/64 to 4 in steps of √2. None above 1 is applied, but
/// they show the signal in a model that has yet to converge.
const FACTORS: [f64; 18] = {
    let (mut factors, mut index) = ([0.0; 18], 2);
    factors[1] = 1.0 / 64.0;
    while index < factors.len() {
        factors[index] = factors[index - 1] * SQRT_2;
        index += 1;
    }
    factors
};
/// The index of the factor 1.
const UNSHRUNK: usize = 13;
const _: () = assert!((FACTORS[UNSHRUNK] - 1.0).abs() < 1e-9);

/// The held-out losses of a fit that may have overfitted.
pub struct Shrinkage {
    /// The response towards which the others are shrunk.
    constant: f32,
    first: EpochLoss,
    /// The total loss of the held-out examples at each of [`FACTORS`].
    losses: [f64; FACTORS.len()],
}

impl Shrinkage {
    /// `None` if the fit's own losses show that it beats the constant. `last` is the loss of its
    /// last epoch. `others` are losses of its final weights, on whichever examples they were
    /// measured.
    pub fn if_needed(
        learner: &Learner,
        first: EpochLoss,
        last: EpochLoss,
        others: [Option<Loss>; 2],
    ) -> Option<Self> {
        let (objective, constant) = (learner.options.objective, learner.start.constant);
        let gain = |loss: Loss| loss.mean_of_constant(objective, constant) - loss.mean();
        // In the first epoch each example is new to the model, so the gain in its later part is
        // real.
        let (first_gain, last_gain) = (gain(first.late), gain(last.whole));
        let beats_constant = (first_gain > OVERFITTING * (last_gain - first_gain).max(0.0)
            || gain(last.reserve) > CLEAR_GAIN / last.reserve.effective_count().sqrt())
            && others.into_iter().flatten().all(|loss| gain(loss) > 0.0);
        let too_few = learner.count < MIN_EXAMPLES;
        (!beats_constant && !too_few).then_some(Self {
            constant,
            first,
            losses: Default::default(),
        })
    }

    /// Adds the losses at each factor, for examples that the weights have not been fitted to.
    pub fn add_held_out(&mut self, driver: &mut Driver, evaluation: Evaluation) -> Result<()> {
        let (objective, origin) = (evaluation.targets.objective, f64::from(self.constant));
        let mut sums = LossSums::default();
        evaluation.in_rounds(driver, &mut |team, outcomes| {
            let mut parts = Vec::new();
            outcomes.chunks(PART).try_for_each(|it| parts.try_push((it, LossSums::default())))?;
            let add_up = |_, (outcomes, sums): &mut (&[Outcome], LossSums)| {
                outcomes.iter().for_each(|&it| *sums += LossSums::of(objective, origin, it));
                Ok(())
            };
            team.for_each(&mut parts, add_up, None)?;
            parts.into_iter().for_each(|(_, part)| sums += part);
            Ok(())
        })?;
        // Scale the losses to the effective sample size, (Σ w)² / Σ w².
        let scale = if sums.weight > 0.0 { sums.weight / sums.squared_weight } else { 0.0 };
        zip(&mut self.losses, sums.losses).for_each(|(total, loss)| *total += scale * loss);
        Ok(())
    }

    /// Leaves out one fold of a share at a time, fits `epochs` epochs to the rest, and adds the
    /// losses of that fold. It stops once the factor is known. It overwrites the learner's weights.
    pub fn cross_validate(
        &mut self,
        driver: &mut Driver,
        learner: &mut Learner,
        share: Share,
        epochs: u32,
    ) -> Result<()> {
        for fold in 0..FOLDS {
            if self.is_factor_known() {
                break;
            }
            let [share, rest] = share.fold(fold);
            learner.refit(driver, rest, epochs)?;
            let Learner { options, set, start, learnt, .. } = learner;
            let (targets, weights) = (start.targets, &learnt.weights);
            self.add_held_out(driver, Evaluation { options, targets, weights, set, share })?;
        }
        Ok(())
    }

    /// Shrinks the weights, or refuses them if they have diverged.
    pub fn apply(&self, team: &mut Team, options: &FfmOptions, weights: &mut Store) -> Result<()> {
        let excess = self.losses[UNSHRUNK] / self.losses[0];
        // Overfitting in a long fit can raise the held-out loss as much, but then the first epoch's
        // loss is normal.
        let first = self.first.whole;
        let of_constant = match options.objective {
            FfmObjective::Classification => {
                first.mean_of_constant(options.objective, self.constant)
            }
            // The targets have a variance of 1, unless all are the same. Then the constant has no
            // loss, and any other loss would seem to diverge.
            FfmObjective::Regression => 0.5,
        };
        if excess > DIVERGED && first.mean() > DIVERGED * of_constant {
            return Err(options.diverged(format_args!(
                "fitting diverges, to {excess:.1} times the loss of a constant"
            )));
        }
        let factor = self.expected(|factor| factor).clamp(FACTORS[1], 1.0);
        if factor < 1.0 {
            weights.shrink(team, self.constant, factor as f32)?;
        }
        Ok(())
    }

    /// Whether the factor is known to within 0.1.
    fn is_factor_known(&self) -> bool {
        let mean = self.expected(|factor| factor.min(1.0));
        self.expected(|factor| (factor.min(1.0) - mean) * (factor.min(1.0) - mean)) < 0.01
    }

    /// The mean of a function of the factor, under its posterior.
    fn expected(&self, function: impl Fn(f64) -> f64) -> f64 {
        let least = self.losses.into_iter().fold(f64::INFINITY, f64::min);
        let (mut sum, mut total) = (0.0, 0.0);
        for (factor, loss) in zip(FACTORS, self.losses) {
            // Before any evidence, it is as likely as not that there is nothing to learn.
            let prior = if factor == 0.0 { (FACTORS.len() - 1) as f64 } else { 1.0 };
            // The log-likelihood is halved, as the held-out examples are not fully independent of
            // the weights. Those of a fold train the other folds, and a validation set picks the
            // best epoch.
            let posterior = prior * libm::exp((least - loss) / 2.0);
            (sum, total) = (sum + posterior * function(factor), total + posterior);
        }
        sum / total
    }
}

/// The weighted losses of some examples at each of [`FACTORS`], and the sums of their weights.
#[derive(Clone, Copy, Default)]
struct LossSums {
    losses: [f64; FACTORS.len()],
    weight: f64,
    squared_weight: f64,
}

impl LossSums {
    /// Those of one example, whose response is shrunk towards `origin`.
    fn of(
        objective: FfmObjective,
        origin: f64,
        Outcome { target, weight, response }: Outcome,
    ) -> Self {
        let weight = f64::from(weight);
        let losses = FACTORS.map(|factor| {
            let shrunk = origin + factor * (f64::from(response) - origin);
            weight * objective.loss(target, shrunk as f32).0
        });
        Self { losses, weight, squared_weight: weight * weight }
    }
}

impl AddAssign for LossSums {
    fn add_assign(&mut self, other: Self) {
        zip(&mut self.losses, other.losses).for_each(|(total, loss)| *total += loss);
        self.weight += other.weight;
        self.squared_weight += other.squared_weight;
    }
}
