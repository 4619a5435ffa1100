//! Long calls without the GIL, which still report their progress and end on Ctrl-C.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use lanekit::FfmProgress;
use pyo3::prelude::*;

use crate::error::exception;

/// The time between two visits to Python. Each may have to wait 5 ms for the GIL.
const INTERVAL: Duration = Duration::from_millis(100);

pub type Observer<'a> = &'a mut dyn FnMut(&FfmProgress) -> ControlFlow<()>;

/// Runs `work` without the GIL. Its observer sees to signals, and calls `listener` now and then and
/// at the end of each epoch. An exception of either cancels the work, and is raised.
pub fn watch<T: Send>(
    py: Python,
    listener: Option<Py<PyAny>>,
    work: impl FnOnce(Observer) -> lanekit::Result<T> + Send,
) -> PyResult<T> {
    let (mut latest, mut raised) = (Instant::now(), Ok(()));
    let mut observer = |progress: &FfmProgress| {
        if progress.epoch_done || latest.elapsed() >= INTERVAL {
            raised = Python::attach(|py| {
                py.check_signals()?;
                listener.iter().try_for_each(|it| it.call1(py, fields_of(progress)).map(drop))
            });
            latest = Instant::now();
        }
        if raised.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let outcome = py.detach(|| work(&mut observer));
    raised?;
    outcome.map_err(exception)
}

/// The fields of `lanekit.ffm`'s `Report`.
type Report = (u64, u64, f64, u32, bool, f64, Option<f64>, Option<f64>, Option<f64>);

fn fields_of(it: &FfmProgress) -> Report {
    (
        it.examples_done,
        it.examples_total,
        it.elapsed.as_secs_f64(),
        it.epoch,
        it.epoch_done,
        it.loss,
        it.validation_loss,
        it.validation_auc,
        it.validation_rmse,
    )
}
