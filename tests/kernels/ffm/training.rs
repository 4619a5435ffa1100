//! Real fitting, which is too slow for an emulator.

use lanekit::ffi::ffm::LkFfmOptions;

use super::examples::{Examples, noisy, parity};
use super::owned::{Listener, Machine, defaults, epoch_losses, overfitting};
use super::reference::{Reference, assert_close};
use super::saved::Saved;
use super::shapes::Form;
use crate::support::{assert_ok, each_backend, lock_settings};

#[test]
fn it_learns_an_interaction_that_no_linear_model_can() {
    let [training, held_out] = [parity(1, 2000), parity(2, 200)].map(|rows| Examples::new(&rows));
    each_backend(|_| {
        for (latent_dim, workers) in [(3, 1), (4, 1), (7, 1), (20, 1), (10, 2), (20, 5)] {
            let machine =
                Machine::fitted(&LkFfmOptions { latent_dim, workers, ..defaults() }, &training);
            assert_close(&machine.predict(&held_out), &held_out.labels, 0.25);
        }
    });
}

#[test]
fn weights_set_the_odds_between_equal_examples() {
    let rows = Vec::from_iter((0..400).map(|i| ((i % 2) as f32, vec![(0, 0, 1.0)])));
    let examples = Examples::new(&rows).weighted([0.5, 2.0].repeat(200));
    let machine =
        Machine::fitted(&LkFfmOptions { workers: 1, epochs: 20, ..defaults() }, &examples);
    assert_close(&machine.predict(&examples)[..1], &[0.8], 0.01);
}

#[test]
fn several_workers_stop_early_and_keep_the_best_epoch() {
    let [training, validation] = [noisy(1, 100), noisy(2, 60)].map(|rows| Examples::new(&rows));
    let options = LkFfmOptions { workers: 3, patience: 2, epochs: 1000, ..overfitting() };
    let (machine, listener) = (Machine::new(&options), Listener::new(|_| 0));
    assert_ok(machine.fit_with(&training, Some(&validation), Some(&listener)));
    let (losses, kept) = (epoch_losses(&listener), machine.sizes()[2]);
    let best = losses[kept - 1][1];
    assert!(losses.len() == kept + 2 && losses.iter().all(|[_, loss]| best <= *loss), "{losses:?}");
    assert_close(&[best], &[validation.loss(&machine.predict(&validation))], 1e-5);
}

#[test]
fn in_large_fits_no_entry_is_paired_with_itself() {
    // Without a penalty, an entry that is alone has a gradient of 0 in its latent vector. Its value
    // tells the label, so that the model is not shrunk.
    let row = |i: usize| ((i % 2) as f32, vec![(0, 0, [-1.0, 1.0][i % 2])]);
    let rows = |count| Vec::from_iter((0..count).map(row));
    let _settings = lock_settings();
    for latent_dim in [4, 20] {
        let options = LkFfmOptions { latent_dim, lambda_latent: 0.0, workers: 2, ..defaults() };
        let [first, last] = [1, 100_000].map(|count| {
            let saved = Machine::fitted(&options, &Examples::new(&rows(count))).saved();
            saved[saved.len() - 4 * latent_dim as usize..].to_vec()
        });
        assert_eq!(first, last);
    }
}

/// Every example has the same few features, so the steps of a batch all pull the same way.
#[test]
fn training_on_hot_features_is_as_good_as_one_example_at_a_time() {
    let (rows, _settings) = (Form::Complete.rows(12, 2, 11_000), lock_settings());
    for (normalize, learning_rate, scale) in
        [(1, 0.2, 1.0), (1, 2.0, 1.0), (0, 0.2, 1.0), (0, 0.05, 4.0)]
    {
        let mut rows = rows.clone();
        rows.iter_mut().flat_map(|row| &mut row.1).for_each(|entry| entry.2 *= scale);
        let [training, held_out] = [&rows[..9000], &rows[9000..]].map(Examples::new);
        let options = LkFfmOptions {
            normalize,
            learning_rate,
            latent_dim: 4,
            epochs: 1,
            shuffle: 0,
            ..defaults()
        };
        // A fit to a few examples starts with the same vectors, and is not shrunk.
        let mut sequential = Reference::initial(options, &Examples::new(&rows[..150]));
        let running = sequential.learn(options, &training);
        let (machine, listener) = (Machine::new(&options), Listener::new(|_| 0));
        assert_ok(machine.fit_with(&training, Some(&held_out), Some(&listener)));
        let [got, want] =
            [epoch_losses(&listener)[0], [running, held_out.loss(&sequential.predict(&held_out))]];
        assert!(
            got[0] < want[0] + 0.02 && got[1] < want[1] + 0.002,
            "{got:?}, not {want:?}, with {options:?}"
        );
    }
}

/// The later epochs gain far more than the first, by learning ids by heart. Only the reserve can
/// tell whether the model still beats the constant.
#[test]
fn training_on_a_large_set_is_cross_validated_only_if_its_reserve_leaves_a_doubt() {
    let _settings = lock_settings();
    for (rate_of_kind, in_doubt) in [([0.15, 0.85], false), ([0.45, 0.55], true)] {
        let mut rng = fastrand::Rng::with_seed(1);
        let rows = Vec::from_iter((0..70_000).map(|row| {
            let kind = rng.usize(..2);
            (
                f32::from(rng.f64() < rate_of_kind[kind]),
                vec![(0, kind as i32, 1.0), (1, 2 + row, 1.0)],
            )
        }));
        let options = LkFfmOptions { latent_dim: 4, learning_rate: 2.0, epochs: 3, ..defaults() };
        let (machine, listener) = (Machine::new(&options), Listener::new(|_| 0));
        assert_ok(machine.fit_with(&Examples::new(&rows), None, Some(&listener)));
        let reports = listener.take();
        let losses =
            Vec::from_iter(reports.iter().filter(|it| it.epoch_done == 1).map(|it| it.loss));
        let [first, last] = [losses[0], losses[2]].map(|loss| 2f64.ln() - loss);
        assert!(first < 0.8 * (last - first), "{losses:?}");
        let repeats = reports.iter().filter(|report| report.examples_done == 210_000).count();
        assert_eq!(repeats > 2, in_doubt, "{repeats}");
        // The reserve is learnt too.
        assert!(Saved::parse(&machine.saved()).array::<f32>("linear").iter().all(|&it| it != 0.0));
    }
}
