//! Fits of the factorization machine: their weights, losses and predictions.

use lanekit::ffi::ffm::LkFfmOptions;

use super::groups::Group;
use crate::ffm::examples::Examples;
use crate::ffm::owned::{Listener, Machine, defaults, epoch_losses};
use crate::ffm::saved::Saved;
use crate::ffm::shapes::Form;
use crate::support::assert_ok;

/// Their examples always lie at the end of a page. They are few, for the sake of the emulators.
pub const GROUPS: &[Group] = &[
    ("ffm_bags", |_| fit(Form::Bags, 6, true, options(12))),
    ("ffm_complete", |_| fit(Form::Complete, 23, true, options(4))),
    ("ffm_crowded", |_| fit(Form::Crowded, 7, false, LkFfmOptions { normalize: 0, ..options(12) })),
    ("ffm_gaps", |_| fit(Form::Gaps, 9, true, LkFfmOptions { shuffle: 0, ..options(20) })),
    ("ffm_noise", |_| fit(Form::Noise, 3, false, options(5))),
    ("ffm_one_hot", |_| fit(Form::OneHot, 23, true, options(4))),
    ("ffm_shared_features", |_| fit(Form::SharedFeatures, 7, true, options(25))),
    // A group has more fields than the kernels take at a time.
    ("ffm_many_fields", |_| fit(Form::OneHot, 65, false, LkFfmOptions { epochs: 1, ..options(3) })),
    // The penalty shrinks the weights until they are tiny.
    ("ffm_vanishing", |_| {
        fit(Form::Gaps, 3, true, LkFfmOptions { lambda_latent: 2.0, ..options(4) })
    }),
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
