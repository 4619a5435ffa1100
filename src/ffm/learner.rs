//! A model while it is being fitted. Each pass over the examples is cut into batches for the
//! workers.

use std::ops::{AddAssign, Range};
use std::sync::{Mutex, PoisonError};

use super::examples::FfmLabelled;
use super::init::{init_latent, log_odds};
use super::layout::Shape;
use super::options::FfmOptions;
use super::pass::{Loss, Pass};
use super::progress::Reporter;
use super::store::Store;
use crate::runtime::{Result, try_zeroed, workers};
use crate::view::{Shared, blocks};

/// The floats that the kernels pass over in one batch, which takes a few milliseconds.
const BATCH_WORK: usize = 1 << 23;

/// Weights, and what AdaGrad needs to improve them.
pub struct Learner<'a> {
    pub options: &'a FfmOptions,
    /// The examples, in which each feature has been replaced by its row.
    pub data: FfmLabelled<'a>,
    /// The response of the best constant, from which fitting starts.
    pub constant: f32,
    pub weights: Store,
    /// Each weight's sum of squared gradients.
    squares: Store,
    /// The examples of an epoch, in order. None has a weight of 0.
    order: Vec<usize>,
    random: fastrand::Rng,
    shape: Shape,
    workers: usize,
}

impl<'a> Learner<'a> {
    /// A learner that is about to take its first epoch over all examples. The stores hold zeros.
    pub fn new(
        options: &'a FfmOptions,
        data: FfmLabelled<'a>,
        [weights, squares]: [Store; 2],
        shape: Shape,
    ) -> Result<Self> {
        let mut learner = Self {
            options,
            data,
            constant: log_odds(&data),
            weights,
            squares,
            order: try_zeroed(data.examples.count())?,
            random: fastrand::Rng::with_seed(options.seed),
            shape,
            workers: workers::count(options.workers)?,
        };
        learner.restart(|_| true);
        Ok(learner)
    }

    /// Fits afresh to the examples that `includes` picks. Meanwhile the caller gets the latest
    /// report again, so that it can still cancel.
    pub fn refit(
        &mut self,
        includes: impl Fn(usize) -> bool,
        epochs: u32,
        reporter: &mut Reporter,
    ) -> Result<()> {
        self.restart(includes);
        (0..epochs).try_for_each(|_| self.epoch(|_, _| reporter.report()).map(drop))
    }

    /// Forgets what has been learnt. From now on, epochs take the examples that `includes` picks.
    fn restart(&mut self, includes: impl Fn(usize) -> bool) {
        self.random.seed(self.options.seed);
        self.weights.intercept = self.constant;
        self.weights.linear.fill(0.0);
        init_latent(&mut self.weights, self.options, &self.data, &mut self.random);
        self.squares.intercept = 1.0;
        self.squares.linear.fill(1.0);
        self.squares.latent.fill(1.0);
        self.order.clear();
        self.order.extend(self.data.with_weight().filter(|&example| includes(example)));
    }

    /// Takes a step on each example. `report` is called with the number that are done, and their
    /// loss.
    pub fn epoch(&mut self, report: impl FnMut(usize, Loss) -> Result<()>) -> Result<Loss> {
        let Self { options, data, shape, workers, .. } = *self;
        if options.shuffle {
            self.random.shuffle(&mut self.order);
        }
        let (pass, order) = (Pass::new(options, shape, data), &self.order);
        #[allow(unsafe_code)]
        // SAFETY: the workers race only on the weights and their sums of squares.
        let stores =
            unsafe { Shared::lock_free([self.weights.view_mut(), self.squares.view_mut()]) };
        run(workers, &pass, order.len(), |batch| pass.learn(&order[batch], stores.get()), report)
    }

    /// The loss of some weights on `data`, whose features have the rows that `row_of` gives.
    pub fn loss(
        &self,
        weights: &Store,
        data: FfmLabelled,
        row_of: impl Fn(u32) -> Option<u32> + Sync,
        reporter: &mut Reporter,
    ) -> Result<Loss> {
        let work = |pass: &Pass, batch: Range<usize>| {
            let mut loss = Loss::default();
            let add = |example, response| _ = loss.add(&data, example, response);
            pass.for_each_response(weights, batch, &row_of, add).map(|()| loss)
        };
        self.measure(data, work, reporter)
    }

    /// Adds up what `work` finds in batches that cover `data`.
    pub fn measure<Sum: Total>(
        &self,
        data: FfmLabelled,
        work: impl Fn(&Pass, Range<usize>) -> Result<Sum> + Sync,
        reporter: &mut Reporter,
    ) -> Result<Sum> {
        let pass = Pass::new(self.options, self.shape, data);
        run(
            self.workers,
            &pass,
            data.examples.count(),
            |batch| work(&pass, batch),
            |_, _| reporter.report(),
        )
    }
}

/// A result that can be added up over batches.
pub trait Total: Copy + Default + AddAssign + Send {}
impl<T: Copy + Default + AddAssign + Send> Total for T {}

/// Calls `work` on the workers, with batches that cover `0..count`, and adds up its results.
/// `report` is called with the number of examples that are done, and their total.
fn run<Sum: Total>(
    workers: usize,
    pass: &Pass,
    count: usize,
    work: impl Fn(Range<usize>) -> Result<Sum> + Sync,
    mut report: impl FnMut(usize, Sum) -> Result<()>,
) -> Result<Sum> {
    let batch = (BATCH_WORK / pass.data.examples.mean_work(pass.shape)).max(1);
    let batch = if workers == 1 { batch } else { batch.min(count.div_ceil(8 * workers)) };
    let totals = Mutex::new((0, Sum::default()));
    let totals = || totals.lock().unwrap_or_else(PoisonError::into_inner);
    let work = |batch: Range<usize>| {
        let (len, sum) = (batch.len(), work(batch)?);
        let mut totals = totals();
        totals.0 += len;
        totals.1 += sum;
        Ok(())
    };
    let check = || {
        let (done, sum) = *totals();
        report(done, sum)
    };
    workers::run(
        workers.min(count),
        work,
        |submit| blocks(0..count, batch).try_for_each(submit),
        check,
    )?;
    Ok(totals().1)
}
