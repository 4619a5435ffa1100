//! The AUC and the RMSE, in reports and as what stops a fit.

use std::collections::BTreeSet;

use lanekit::ffi::ffm::*;

use super::examples::{Examples, noisy, relabelled};
use super::owned::{Listener, Machine, defaults, epoch_ends, overfitting};
use super::reference::assert_close;
use super::stopping::expected;
use crate::support::{assert_invalid, assert_ok, bits, floats_around, lock_settings};

fn fit(options: LkFfmOptions, validation: &Examples) -> (Machine, Vec<LkFfmProgress>) {
    let (machine, listener) = (Machine::new(&options), Listener::new(|_| 0));
    assert_ok(machine.fit_with(&Examples::new(&noisy(1, 100)), Some(validation), Some(&listener)));
    let is_early = |report: &&LkFfmProgress| report.epoch_done == 0;
    let reports = listener.take();
    let mut early = reports.iter().filter(is_early);
    assert!(early.all(|it| it.validation_auc.is_nan() && it.validation_rmse.is_nan()));
    (machine, reports.iter().filter(|it| !is_early(it)).copied().collect())
}

#[test]
fn they_are_those_of_the_predictions_with_weights_and_ties() {
    let (mut rows, _settings) = (noisy(2, 300), lock_settings());
    // Without the last field, there are only 36 different examples.
    rows.iter_mut().for_each(|row| row.1.truncate(2));
    let weights = floats_around(1.0, 1.5, 1, 300).into_iter().map(|weight| weight.max(0.0));
    for validation in [Examples::new(&rows), Examples::new(&rows).weighted(weights)] {
        let (machine, ends) = fit(LkFfmOptions { patience: 0, ..defaults() }, &validation);
        let (last, predictions) = (ends[4], machine.predict(&validation));
        assert_eq!(BTreeSet::from_iter(bits(&predictions)).len(), 36);
        assert_close(
            &[last.validation_auc, last.validation_rmse],
            &[validation.auc(&predictions), validation.squared_error(&predictions).sqrt()],
            1e-7,
        );
    }
}

#[test]
fn training_stops_by_the_metric_that_is_chosen() {
    type Cost = fn(&LkFfmProgress) -> f64;
    const METRICS: [(LkFfmMetric, Cost); 3] = [
        (LK_FFM_LOSS, |it| it.validation_loss),
        (LK_FFM_AUC, |it| -it.validation_auc),
        (LK_FFM_RMSE, |it| it.validation_rmse),
    ];
    let (validation, _settings) = (Examples::new(&noisy(2, 60)), lock_settings());
    // A fit in which each metric has another best epoch.
    let telling = |seed| {
        let options = LkFfmOptions { seed, patience: 0, learning_rate: 0.5, ..overfitting() };
        let all = fit(options, &validation).1;
        let stops = METRICS.map(|(_, cost)| expected(&Vec::from_iter(all.iter().map(cost)), 2));
        (BTreeSet::from(stops).len() == 3).then_some((options, stops))
    };
    let (options, stops) = (0..100).find_map(telling).unwrap();
    for ((metric, _), stop) in METRICS.into_iter().zip(stops) {
        let (machine, ends) = fit(LkFfmOptions { metric, patience: 2, ..options }, &validation);
        assert_eq!([ends.len(), machine.sizes()[2]], stop, "{metric:?}");
        let kept = validation.auc(&machine.predict(&validation));
        assert_close(&[ends[stop[1] - 1].validation_auc], &[kept], 1e-7);
    }
}

#[test]
fn a_validation_set_with_one_label_has_no_auc_and_cannot_stop_by_it() {
    let (training, ones) = (Examples::small(), Examples::new(&relabelled(&noisy(2, 9), |_| 1.0)));
    let (machine, listener) = (Machine::new(&defaults()), Listener::new(|_| 0));
    assert_ok(machine.fit_with(&training, Some(&ones), Some(&listener)));
    let first = epoch_ends(&listener)[0];
    assert!(first.validation_auc.is_nan() && first.validation_rmse > 0.0);
    assert_ok(machine.set_options(|options| options.metric = LK_FFM_AUC));
    assert_invalid(machine.fit_with(&training, Some(&ones), None), "all have the same label");
}
