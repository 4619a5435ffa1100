//! Fits of the factorization machine: their weights, losses and predictions.

use std::ptr::null;

use lanekit::ffi::ffm::*;

use super::groups::Group;
use crate::ffm::examples::{Examples, Row, libffm};
use crate::ffm::owned::{Listener, Machine, SMALL_BUFFER, defaults, epoch_ends, epoch_losses};
use crate::ffm::saved::Saved;
use crate::ffm::shapes::Form;
use crate::support::{TextFile, assert_ok};

/// Their examples always lie at the end of a page. They are few, for the sake of the emulators.
pub const GROUPS: &[Group] = &[
    ("ffm_bags", |_| fit(Form::Bags, 6, true, options(12))),
    ("ffm_complete", |_| fit(Form::Complete, 23, true, options(4))),
    ("ffm_crowded", |_| fit(Form::Crowded, 7, false, LkFfmOptions { normalize: 0, ..options(12) })),
    ("ffm_gaps", |_| fit(Form::Gaps, 9, true, LkFfmOptions { shuffle: 0, ..options(20) })),
    ("ffm_noise", |_| fit(Form::Noise, 3, false, options(5))),
    ("ffm_one_hot", |_| fit(Form::OneHot, 23, true, options(4))),
    ("ffm_shared_features", |_| fit(Form::SharedFeatures, 7, true, options(25))),
    ("ffm_sparse", |_| fit(Form::Sparse, 60, true, options(4))),
    ("ffm_sparse_bags", |_| fit(Form::SparseBags, 60, false, options(4))),
    // Some of these examples are sparse, and some are not.
    ("ffm_partly_sparse", |_| fit(Form::Sparse, 27, false, options(12))),
    // A group has more fields than the kernels take at a time.
    ("ffm_many_fields", |_| fit(Form::OneHot, 65, false, LkFfmOptions { epochs: 1, ..options(3) })),
    // The penalty shrinks the weights until they are tiny.
    ("ffm_vanishing", |_| {
        fit(Form::Gaps, 3, true, LkFfmOptions { lambda_latent: 2.0, ..options(4) })
    }),
    ("ffm_regression", |_| regression()),
    ("ffm_continued", |_| continued()),
    ("ffm_cached", |_| cached()),
];

fn options(latent_dim: u32) -> LkFfmOptions {
    LkFfmOptions { latent_dim, epochs: 2, learning_rate: 0.2, ..defaults() }
}

fn fit(form: Form, fields: i32, is_validated: bool, options: LkFfmOptions) -> Vec<f32> {
    let rows = form.rows(fields, 6, 560);
    let training = Examples::new(&rows[..520]).weighted((0..520).map(|at| 0.5 + (at % 3) as f32));
    let validation = Examples::new(&rows[520..]);
    let (machine, listener) = (Machine::new(&options), Listener::new(|_| 0));
    assert_ok(machine.fit_with(&training, is_validated.then_some(&validation), Some(&listener)));
    let saved = Saved::parse(&machine.saved());
    let mut results = ["intercept", "linear", "latent"].map(|name| saved.array(name)).concat();
    for loss in epoch_losses(&listener).into_iter().flatten().filter(|loss| !loss.is_nan()) {
        results.extend(loss.to_le_bytes().map(f32::from));
    }
    results.extend(machine.predict(&validation));
    results
}

/// Examples whose labels are that many times a number from 1 to 3.
fn priced(form: Form, fields: i32, count: usize, unit: f32) -> Vec<Row> {
    let price = |(at, (label, entries)): (usize, Row)| {
        (unit * (1.0 + label + (at % 7) as f32 / 7.0), entries)
    };
    form.rows(fields, 6, count).into_iter().enumerate().map(price).collect()
}

fn regression() -> Vec<f32> {
    let rows = priced(Form::Gaps, 9, 560, 1e6);
    let options =
        LkFfmOptions { objective: LK_FFM_REGRESSION, validation_fraction: 0.1, ..options(12) };
    let (machine, listener) = (Machine::new(&options), Listener::new(|_| 0));
    assert_ok(machine.fit_with(&Examples::new(&rows[..520]), None, Some(&listener)));
    everything(&machine, &listener, &rows[520..])
}

/// The second part has more fields and groups, and labels that outgrow the scale of the first.
fn continued() -> Vec<f32> {
    let options = LkFfmOptions { objective: LK_FFM_REGRESSION, ..options(12) };
    let (machine, listener) = (Machine::new(&options), Listener::new(|_| 0));
    let parts = [priced(Form::Complete, 4, 100, 1.0), priced(Form::Gaps, 9, 520, 5.0)];
    for part in &parts {
        assert_ok(machine.partial_fit_with(&Examples::new(part), None, 1, Some(&listener)));
    }
    everything(&machine, &listener, &parts[1][..40])
}

fn cached() -> Vec<f32> {
    let rows = Form::Crowded.rows(7, 100, 600);
    let options = LkFfmOptions {
        buffer_size: SMALL_BUFFER,
        validation_fraction: 0.1,
        metric: LK_FFM_AUC,
        min_count: 6,
        ..options(12)
    };
    let (machine, listener) = (Machine::new(&options), Listener::new(|_| 0));
    assert_ok(machine.fit_file(TextFile::new(libffm(&rows[..560])).ptr(), null(), Some(&listener)));
    everything(&machine, &listener, &rows[560..])
}

/// All numbers of a checkpoint and of the reports, and the predictions for some examples.
fn everything(machine: &Machine, listener: &Listener, rows: &[Row]) -> Vec<f32> {
    let saved = Saved::parse(&machine.checkpoint());
    let scores = (epoch_ends(listener).into_iter())
        .flat_map(|it| [it.loss, it.validation_loss, it.validation_auc, it.validation_rmse]);
    let doubles = scores.chain(["label_offset", "label_scale"].map(|key| saved.number(key)));
    let bytes = doubles.filter(|it| !it.is_nan()).flat_map(f64::to_le_bytes);
    let tensors = saved.tensors.values().flat_map(|tensor| tensor.bytes.iter().copied());
    tensors.chain(bytes).map(f32::from).chain(machine.predict(&Examples::new(rows))).collect()
}
