//! The epochs of fitting, early stopping, and the checks of the result.

use std::cell::Cell;
use std::mem;

use arrayvec::ArrayVec;

use super::dataset::Dataset;
use super::evaluation::{Driver, Evaluation};
use super::fitted::Fitted;
use super::indexing::require_room_to_move;
use super::init::Start;
use super::learner::{EpochLoss, Learner};
use super::loss::Loss;
use super::lots::{FOLDS, Share};
use super::objective::{FfmMetric, FfmObjective, Targets};
use super::options::FfmOptions;
use super::progress::{FfmProgress, Observer};
use super::request::{FfmRequest, Prepared};
use super::scores::FfmScores;
use super::shrinkage::Shrinkage;
use super::store::{Learnt, Store};
use super::summary::Summary;
use crate::runtime::epochs::{Progress, Schedule, check_cancelled};
use crate::runtime::{Error, Result, Team, require};

/// A model has diverged if, on the very examples that it is being fitted to, it has this many times
/// the loss of a response of 0. That is tossing a coin, or the mean of the labels.
const DIVERGED: f64 = 3.0;
/// A share of the examples is held out only if it has this many, and so has the rest.
const MIN_HELD_OUT: usize = 20;
/// Otherwise folds choose the number of epochs, provided that there are this many examples.
const MIN_FOLDED: usize = 2 * FOLDS as usize;
/// The least patience of a fold. Its epochs are short, and the pairs take many to begin to gain.
const FOLD_PATIENCE: u32 = 20;

/// Fits a model. If that continues an `earlier` one, it has only the rows that the request uses.
pub fn fit(
    team: &mut Team,
    options: &FfmOptions,
    request: FfmRequest,
    earlier: Option<&Fitted>,
    observer: Observer,
) -> Result<Fitted> {
    let Prepared { index, mut training, mut validation, reading, label_origin } =
        request.prepare(team, options, earlier, observer)?;
    training.use_rows(team, &index.features)?;
    validation.iter_mut().try_for_each(|set| set.use_rows(team, &index.features))?;
    let mut summary = Summary::default();
    training.sweep(team, &mut |team, window| {
        // Only a sweep through the cache takes long enough to need a report.
        if window.data.examples.count() < summary.count {
            check_cancelled(observer(&reading))?;
        }
        summary.add(team, options, &index, window)
    })?;

    let [held_out, rest] = Share::ALL.split(options.validation_fraction.into());
    let holds_out = request.may_hold_out(options)
        && [held_out, rest].iter().all(|share| share.of(summary.count) >= MIN_HELD_OUT);
    let (held_out, share) = match validation {
        Some(set) => (Some(HeldOut::Set(set.into())), Share::ALL),
        None if holds_out => (Some(HeldOut::Share(held_out)), rest),
        None => (None, Share::ALL),
    };
    let stops_early = options.keeps_best(held_out.is_some());
    let folds_choose_epochs = options.keeps_best(request.may_hold_out(options))
        && !holds_out
        && summary.count >= MIN_FOLDED;
    let start = Start::new(options, (&summary, label_origin), &index.features, earlier)?;
    let (targets, items) = (start.targets, training.count() as u64);
    if earlier.is_some_and(|earlier| earlier.rescaling(targets) != 1.0) {
        // Indexing has checked the other reasons for a move, but has not seen the labels.
        require_room_to_move(options, index.bytes_of_move)?;
    }
    let may_shrink = request.more_epochs.is_none();
    // With early stopping, the held-out examples do what a reserve would.
    let wants_reserve = may_shrink && !stops_early && !folds_choose_epochs;
    let learner =
        Learner::new(options, (training, &summary), (start, index.tiling), wants_reserve)?;
    let kept = stops_early.then(|| Learnt::zeroed(index.tiling)).transpose()?;
    let mut fit = Fit { learner, share, held_out, kept };

    let scores = Cell::new(None);
    let mut report =
        |it: &Progress<Loss>| observer(&FfmProgress::fitting(it, targets, scores.get()));
    let rate = options.learning_rate.into();
    let schedule = Schedule { epochs: options.epochs, items, first_rate: rate, last_rate: rate };
    let driver = &mut Driver::new(team, schedule, &mut report);
    let epochs = if folds_choose_epochs { fit.epochs_by_folds(driver)? } else { options.epochs };
    let history = fit.run_epochs(driver, epochs, &scores)?;
    fit.require_convergence(driver, history.kept.whole)?;
    if may_shrink {
        fit.shrink_if_needed(driver, &history, index.has_room_for_a_copy)?;
    }
    driver.end_epoch()?;

    let Learnt { weights, squares } = fit.kept.unwrap_or(fit.learner.learnt);
    Ok(Fitted {
        features: index.features,
        weights,
        squares: Some(squares),
        targets: Targets { offset: targets.offset + label_origin, ..targets },
        epochs: history.epochs,
        examples: summary.count as u64,
        unseen_in_norm: true,
        attachment: vec![],
    })
}

/// A fit under way.
struct Fit<'a> {
    learner: Learner<'a>,
    /// The learner's examples that are learnt.
    share: Share,
    held_out: Option<HeldOut<'a>>,
    /// The result, unless that is the learner's. Early stopping keeps the best epoch here.
    kept: Option<Learnt>,
}

/// The examples that judge each epoch.
enum HeldOut<'a> {
    Set(Box<Dataset<'a>>),
    /// Some of the learner's.
    Share(Share),
}

/// What the epochs have shown.
#[derive(Default)]
struct History {
    first: EpochLoss,
    /// The loss of the epoch that is kept, and the number of epochs up to that.
    kept: EpochLoss,
    epochs: u32,
    /// With early stopping, the held-out loss after that epoch.
    held_out: Option<Loss>,
}

/// Which weights are judged, and on which examples.
#[derive(Clone, Copy)]
enum Test {
    LatestOnHeldOut,
    KeptOnHeldOut,
    KeptOnLearnt,
}

impl<'a> Fit<'a> {
    /// The median of the epochs after which the folds have their lowest losses.
    fn epochs_by_folds(&mut self, driver: &mut Driver) -> Result<u32> {
        let FfmOptions { epochs, patience, .. } = *self.learner.options;
        let mut bests = ArrayVec::<u32, { FOLDS as usize }>::new();
        for fold in 0..FOLDS {
            let ([share, rest], mut best) = (self.share.fold(fold), (f64::INFINITY, 0));
            self.learner.restart(driver.team, rest)?;
            for epoch in 1..=epochs {
                self.learner.unreported_epoch(driver, epoch - 1)?;
                let evaluation = Evaluation { share, ..self.evaluation(Test::KeptOnLearnt) };
                let loss = evaluation.score(driver)?.loss.mean();
                if loss < best.0 {
                    best = (loss, epoch);
                } else if epoch - best.1 >= patience.max(FOLD_PATIENCE) {
                    break;
                }
            }
            // A fold without examples has no loss.
            bests.extend((best.1 > 0).then_some(best.1));
        }
        bests.sort_unstable();
        Ok(bests.get(bests.len() / 2).copied().unwrap_or(epochs))
    }

    /// Runs up to that many epochs, but for the last report.
    /// `scores` gets those of each on held-out examples.
    fn run_epochs(
        &mut self,
        driver: &mut Driver,
        epochs: u32,
        scores: &Cell<Option<FfmScores>>,
    ) -> Result<History> {
        let FfmOptions { metric, patience, .. } = *self.learner.options;
        let (mut history, mut lowest_cost) = (History::default(), None);
        self.learner.restart(driver.team, self.share)?;
        for epoch in 1..=epochs {
            let loss = self.learner.epoch(driver, epoch - 1)?;
            if epoch == 1 {
                history.first = loss;
            }
            let mut is_best = true;
            if self.held_out.is_some() {
                let scorer = self.evaluation(Test::LatestOnHeldOut).score(driver);
                let scorer = scorer.map_err(|error| error.within("validation"))?;
                let (held_out, latest) = (scorer.loss, scorer.scores());
                scores.set(Some(latest));
                if let Some(kept) = &mut self.kept {
                    let cost = latest.cost(metric);
                    require!(
                        metric != FfmMetric::Auc || !cost.is_nan(),
                        "metric",
                        "the AUC",
                        "be another, as the validation examples all have the same label"
                    );
                    is_best = lowest_cost.is_none_or(|lowest| cost < lowest);
                    if is_best {
                        kept.copy_from(driver.team, &self.learner.learnt)?;
                        (lowest_cost, history.held_out) = (Some(cost), Some(held_out));
                    }
                }
            }
            if is_best {
                (history.kept, history.epochs) = (loss, epoch);
            }
            if epoch == epochs || epoch - history.epochs >= patience.max(1) {
                break;
            }
            driver.end_epoch()?;
        }
        Ok(history)
    }

    fn evaluation(&mut self, test: Test) -> Evaluation<'_, 'a> {
        let Learner { options, set, start, learnt, .. } = &mut self.learner;
        let kept = self.kept.as_ref().filter(|_| !matches!(test, Test::LatestOnHeldOut));
        let (set, share) = match (test, &mut self.held_out) {
            (Test::KeptOnLearnt, _) | (_, None) => (set, self.share),
            (_, Some(HeldOut::Set(set))) => (&mut **set, Share::ALL),
            (_, Some(HeldOut::Share(share))) => (set, *share),
        };
        let weights = &kept.unwrap_or(learnt).weights;
        Evaluation { options, targets: start.targets, weights, set, share }
    }

    fn weights(&mut self) -> &mut Store {
        &mut self.kept.as_mut().unwrap_or(&mut self.learner.learnt).weights
    }

    /// Refuses weights that have diverged. `loss` is that of the epoch that made them.
    fn require_convergence(&mut self, driver: &mut Driver, loss: Loss) -> Result<()> {
        let (options, targets) = (self.learner.options, self.learner.start.targets);
        let is_finite = self.weights().is_finite_on(driver.team)?;
        let squares = &self.kept.as_ref().unwrap_or(&self.learner.learnt).squares;
        if !is_finite || !squares.is_finite_on(driver.team)? {
            return Err(options.diverged("a weight of the model overflows"));
        }
        let (name, of_zero) = match targets.objective {
            FfmObjective::Classification => ("log-loss", std::f64::consts::LN_2),
            FfmObjective::Regression => ("mean squared error", 0.5),
        };
        let mut limit = DIVERGED * of_zero;
        if loss.mean() > limit && self.learner.start.continues() {
            // New examples may contradict all that the model has learnt, so what counts is whether
            // it has got far worse on them.
            limit = limit.max(DIVERGED * self.loss_at_start(driver)?.mean());
        }
        if loss.mean() <= limit {
            return Ok(());
        }
        let reported = targets.reported(loss.mean());
        Err(options.diverged(format_args!("fitting diverges, to a {name} of {reported:.3e}")))
    }

    fn loss_at_start(&mut self, driver: &mut Driver) -> Result<Loss> {
        let (mut first, start) = (Learnt::zeroed(self.weights().tiling)?, &self.learner.start);
        start.write(driver.team, &mut first, &mut fastrand::Rng::with_seed(start.seed))?;
        let evaluation = self.evaluation(Test::KeptOnLearnt);
        Ok(Evaluation { weights: &first.weights, ..evaluation }.score(driver)?.loss)
    }

    fn shrink_if_needed(
        &mut self,
        driver: &mut Driver,
        history: &History,
        has_room_for_a_copy: bool,
    ) -> Result<()> {
        let options = self.learner.options;
        // On sorted examples the running loss is low merely because the model follows the latest.
        let final_loss = (!options.shuffle)
            .then(|| Ok::<_, Error>(self.evaluation(Test::KeptOnLearnt).score(driver)?.loss));
        let others = [history.held_out, final_loss.transpose()?];
        let shrinkage = Shrinkage::if_needed(&self.learner, history.first, history.kept, others);
        let Some(mut shrinkage) = shrinkage else { return Ok(()) };
        let tiling = self.weights().tiling;
        if self.kept.is_some() {
            shrinkage.add_held_out(driver, self.evaluation(Test::KeptOnHeldOut))?;
        } else if let Some(Ok(spare)) = has_room_for_a_copy.then(|| Learnt::zeroed(tiling)) {
            self.kept = Some(mem::replace(&mut self.learner.learnt, spare));
        }
        shrinkage.cross_validate(driver, &mut self.learner, self.share, history.epochs)?;
        if self.kept.is_none() {
            // There was no room to put the weights aside, so they are learnt again.
            self.learner.refit(driver, self.share, history.epochs)?;
        }
        shrinkage.apply(driver.team, options, self.weights())
    }
}
