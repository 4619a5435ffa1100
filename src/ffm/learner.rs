//! A model while it is being fitted. Each pass over the examples is cut into rounds.

use std::ops::RangeInclusive;

use super::dataset::Dataset;
use super::deal::Deal;
use super::evaluation::Driver;
use super::init::Start;
use super::loss::Loss;
use super::lots::Share;
use super::options::FfmOptions;
use super::pace::Pace;
use super::round::Rounds;
use super::store::Learnt;
use super::summary::Summary;
use super::tiles::Tiling;
use crate::runtime::epochs::Tally;
use crate::runtime::{Result, Team, TryGrow};

/// A large fit keeps one example in this many in reserve, so that its last epoch can end with some
/// that the model has never seen. See [`super::shrinkage`].
const RESERVE_SHARE: usize = 64;
/// A smaller reserve would tell too little, and a larger one little more.
const RESERVE_LEN: RangeInclusive<usize> = 1024..=4096;

/// Weights, and what AdaGrad needs to improve them.
pub struct Learner<'a> {
    pub options: &'a FfmOptions,
    /// The examples, whose entries have their rows.
    pub set: Dataset<'a>,
    /// How many of them have a weight.
    pub count: usize,
    pub start: Start<'a>,
    pub learnt: Learnt,
    keeps_reserve: bool,
    /// The examples of every epoch, and those that only the last one takes.
    regular: Share,
    reserve: Option<Share>,
    stage: Stage,
    /// The examples that this sweep takes from the window, in order, and how many it has taken.
    order: Vec<usize>,
    taken: usize,
    random: fastrand::Rng,
    pace: Pace,
    rounds: Rounds<'a>,
}

/// Which sweep of an epoch is under way.
#[derive(Clone, Copy)]
enum Stage {
    /// That of the regular examples, and perhaps the reserve after it.
    Regular {
        then: Option<Share>,
    },
    Reserve(Share),
}

/// The losses of an epoch, in which each example is predicted before it is learnt.
#[derive(Clone, Copy, Default)]
pub struct EpochLoss {
    pub whole: Loss,
    /// That of about its second half.
    pub late: Loss,
    /// That of the reserve, which only the last epoch takes.
    pub reserve: Loss,
}

impl<'a> Learner<'a> {
    /// A learner that has yet to [restart](Self::restart).
    pub fn new(
        options: &'a FfmOptions,
        (set, summary): (Dataset<'a>, &Summary),
        (start, tiling): (Start<'a>, Tiling),
        wants_reserve: bool,
    ) -> Result<Self> {
        let deal = Deal::new(&tiling, summary.usage, summary.count)?;
        Ok(Self {
            options,
            set,
            count: summary.count,
            learnt: Learnt::zeroed(tiling)?,
            keeps_reserve: options.shuffle && options.epochs > 1 && wants_reserve,
            regular: Share::ALL,
            reserve: None,
            stage: Stage::Regular { then: None },
            order: vec![],
            taken: 0,
            random: fastrand::Rng::with_seed(start.seed),
            pace: Pace::new(options, deal.work()),
            rounds: Rounds::new(options, start.targets, deal, !summary.usage.is_general),
            start,
        })
    }

    /// Goes back to the start. From now on, epochs take the examples of that share.
    pub fn restart(&mut self, team: &mut Team, share: Share) -> Result<()> {
        let count = share.of(self.count);
        let wanted = (count / RESERVE_SHARE).min(*RESERVE_LEN.end());
        (self.reserve, self.regular) = if self.keeps_reserve && RESERVE_LEN.contains(&wanted) {
            let [reserve, regular] = share.split(wanted as f64 / count as f64);
            (Some(reserve), regular)
        } else {
            (None, share)
        };
        self.pace.restart(count);
        self.random.seed(self.start.seed);
        self.start.write(team, &mut self.learnt, &mut self.random)
    }

    /// Takes a step on each example, with reports.
    pub fn epoch(&mut self, driver: &mut Driver, epoch: u32) -> Result<EpochLoss> {
        self.begin_epoch(epoch);
        let (mut parts, mut done) = (EpochLoss::default(), 0);
        let whole = driver.run_epoch(epoch, |team, _| {
            // The examples that the epoch leaves out count as done at its end.
            let left_out = (self.set.count() - done, Loss::default());
            let (examples, loss) = self.round(team)?.unwrap_or(left_out);
            if done >= self.regular.of(self.count) / 2 {
                parts.late += loss;
            }
            if let Stage::Reserve(_) = self.stage {
                parts.reserve += loss;
            }
            done += examples;
            Ok((examples > 0).then_some(Tally { items: examples as u64, loss }))
        })?;
        Ok(EpochLoss { whole: whole.loss, ..parts })
    }

    /// Fits afresh to a share of the examples.
    pub fn refit(&mut self, driver: &mut Driver, share: Share, epochs: u32) -> Result<()> {
        self.restart(driver.team, share)?;
        (0..epochs).try_for_each(|epoch| self.unreported_epoch(driver, epoch))
    }

    /// An epoch during which the caller gets the latest report again, so that it can still cancel.
    pub fn unreported_epoch(&mut self, driver: &mut Driver, epoch: u32) -> Result<()> {
        self.begin_epoch(epoch);
        while self.round(driver.team)?.is_some() {
            driver.report()?;
        }
        Ok(())
    }

    fn begin_epoch(&mut self, epoch: u32) {
        let is_last = epoch + 1 == self.options.epochs;
        self.begin_sweep(Stage::Regular { then: self.reserve.filter(|_| is_last) });
    }

    fn begin_sweep(&mut self, stage: Stage) {
        self.set.rewind(self.options.shuffle.then_some(&mut self.random));
        (self.stage, self.taken) = (stage, self.order.len());
    }

    /// Takes the next round of this epoch, if there is one, and returns its examples and their loss.
    fn round(&mut self, team: &mut Team) -> Result<Option<(usize, Loss)>> {
        while self.taken == self.order.len() {
            if self.set.advance(team)? {
                self.order_window()?;
            } else if let Stage::Regular { then: Some(reserve) } = self.stage {
                self.begin_sweep(Stage::Reserve(reserve));
            } else {
                return Ok(None);
            }
        }
        let rest = &self.order[self.taken..];
        let order = &rest[..rest.len().min(self.pace.round_len())];
        let (window, batch_len) = (self.set.window(), self.pace.batch_len());
        let first = self.start.seed.wrapping_add(self.pace.done() as u64);
        let (loss, drift) =
            self.rounds.run(team, (window, order), (first, batch_len), &mut self.learnt)?;
        self.pace.adapt(drift);
        self.taken += order.len();
        Ok(Some((order.len(), loss)))
    }

    fn order_window(&mut self) -> Result<()> {
        let window = self.set.window();
        let share = if let Stage::Reserve(reserve) = self.stage { reserve } else { self.regular };
        self.order.clear();
        self.order.make_room(window.data.examples.count())?;
        self.order.extend(window.examples_in(share));
        if self.options.shuffle {
            self.random.shuffle(&mut self.order);
        }
        self.taken = 0;
        Ok(())
    }
}
