//! A model while it is being fitted. Each pass over the examples is cut into rounds.

use std::ops::RangeInclusive;

use super::deal::Deal;
use super::examples::FfmLabelled;
use super::indexing::Index;
use super::init::{init_latent, latent_radius, log_odds};
use super::loss::Loss;
use super::options::FfmOptions;
use super::pace::Pace;
use super::responses::Evaluation;
use super::round::Rounds;
use super::store::Store;
use crate::runtime::epochs::{self, Tally};
use crate::runtime::{Result, Team, try_zeroed};

/// The workers of a fit, and the reports to its caller.
pub type Driver<'a> = epochs::Driver<'a, Loss>;

/// A large fit keeps one example in this many in reserve, so that its last epoch can end with some
/// that the model has never seen. See [`super::shrinkage`].
const RESERVE_SHARE: usize = 64;
/// A smaller reserve would tell too little, and a larger one little more.
const RESERVE_LEN: RangeInclusive<usize> = 1024..=4096;

/// Weights, and what AdaGrad needs to improve them.
pub struct Learner<'a> {
    pub options: &'a FfmOptions,
    /// The examples, in which each feature has been replaced by its row.
    pub data: FfmLabelled<'a>,
    /// The response of the best constant, from which fitting starts.
    pub constant: f32,
    /// The bound of the first latent weights.
    radius: f32,
    pub weights: Store,
    /// The sum of squared gradients of each linear weight, and of each latent vector.
    squares: Store,
    /// The examples of an epoch, in order. None has a weight of 0.
    order: Vec<usize>,
    /// Whether a large fit keeps a reserve, and where that starts in `order`.
    keeps_reserve: bool,
    reserve: usize,
    /// How many examples this epoch has taken, and how many it will.
    done: usize,
    end: usize,
    random: fastrand::Rng,
    pace: Pace,
    rounds: Rounds<'a>,
}

/// The losses of an epoch, in which each example is predicted before it is learnt.
#[derive(Clone, Copy, Default)]
pub struct EpochLoss {
    pub whole: Loss,
    /// That of its second half.
    pub late: Loss,
    /// That of the reserve, which only the last epoch takes.
    pub reserve: Loss,
}

impl<'a> Learner<'a> {
    /// A learner that is about to take its first epoch over all examples.
    pub fn new(
        team: &mut Team,
        options: &'a FfmOptions,
        data: FfmLabelled<'a>,
        index: &Index,
        stops_early: bool,
    ) -> Result<Self> {
        let deal = Deal::new(&index.tiling, index.usage, data.with_weight().count())?;
        let mut learner = Self {
            options,
            data,
            constant: log_odds(&data),
            radius: latent_radius(options, &data),
            weights: Store::zeroed(index.tiling)?,
            squares: Store::zeroed(index.tiling.of_squares())?,
            order: try_zeroed(data.examples.count())?,
            keeps_reserve: options.shuffle && options.epochs > 1 && !stops_early,
            reserve: 0,
            done: 0,
            end: 0,
            random: fastrand::Rng::with_seed(options.seed),
            pace: Pace::new(options, deal.work()),
            rounds: Rounds::new(options, data, deal),
        };
        learner.restart(team, |_| true).map(|()| learner)
    }

    /// Takes a step on each example, with reports.
    pub fn epoch(&mut self, driver: &mut Driver, epoch: u32) -> Result<EpochLoss> {
        self.begin_epoch(epoch);
        let mut parts = EpochLoss::default();
        let whole = driver.run_epoch(epoch, |team, _| {
            let start = self.done;
            let Some(loss) = self.round(team)? else { return Ok(None) };
            if start >= self.end / 2 {
                parts.late += loss;
            }
            if start >= self.reserve {
                parts.reserve += loss;
            }
            // The examples that the epoch leaves out count as done with its last round.
            let done = if self.done == self.end { self.data.examples.count() } else { self.done };
            Ok(Some(Tally { items: (done - start) as u64, loss }))
        })?;
        Ok(EpochLoss { whole: whole.loss, ..parts })
    }

    /// Fits afresh to the examples that `includes` picks. Meanwhile the caller gets the latest
    /// report again, so that it can still cancel.
    pub fn refit(
        &mut self,
        driver: &mut Driver,
        includes: impl Fn(usize) -> bool,
        epochs: u32,
    ) -> Result<()> {
        self.restart(driver.team, includes)?;
        for epoch in 0..epochs {
            self.begin_epoch(epoch);
            while self.round(driver.team)?.is_some() {
                driver.report()?;
            }
        }
        Ok(())
    }

    /// Some weights, to be judged on this learner's own examples.
    pub fn evaluation<'b>(&'b self, weights: &'b Store) -> Evaluation<'b> {
        Evaluation { options: self.options, weights, data: self.data, features: None }
    }

    /// Forgets what has been learnt. From now on, epochs take the examples that `includes` picks.
    fn restart(&mut self, team: &mut Team, includes: impl Fn(usize) -> bool) -> Result<()> {
        self.order.clear();
        self.order.extend(self.data.with_weight().filter(|&example| includes(example)));
        self.pace.restart(self.order.len());
        self.random.seed(self.options.seed);
        self.weights.intercept = self.constant;
        self.weights.linear.fill(0.0);
        let vectors = (self.options.latent_dim, self.radius);
        init_latent(team, &mut self.weights, vectors, &mut self.random)?;
        let wanted = (self.order.len() / RESERVE_SHARE).min(*RESERVE_LEN.end());
        self.reserve = self.order.len();
        if self.keeps_reserve && RESERVE_LEN.contains(&wanted) {
            self.random.shuffle(&mut self.order);
            self.reserve -= wanted;
        }
        self.squares.fill(team, 1.0)
    }

    fn begin_epoch(&mut self, epoch: u32) {
        let is_last = epoch + 1 == self.options.epochs;
        (self.done, self.end) = (0, if is_last { self.order.len() } else { self.reserve });
        if self.options.shuffle {
            self.random.shuffle(&mut self.order[..self.reserve]);
        }
    }

    /// Takes the next round of this epoch, if there is one. A round lies within one part of
    /// [`EpochLoss`].
    fn round(&mut self, team: &mut Team) -> Result<Option<Loss>> {
        let (start, limits) = (self.done, [self.end / 2, self.reserve, self.end]);
        let Some(limit) = limits.into_iter().find(|&limit| start < limit) else { return Ok(None) };
        self.done = limit.min(start + self.pace.round_len());
        let (order, stores) =
            (&self.order[start..self.done], [&mut self.weights, &mut self.squares]);
        let (loss, drift) = self.rounds.run(team, order, self.pace.batch_len(), stores)?;
        self.pace.adapt(drift);
        Ok(Some(loss))
    }
}
