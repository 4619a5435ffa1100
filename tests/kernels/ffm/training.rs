//! Real fitting, which is too slow for an emulator.

use lanekit::ffi::ffm::LkFfmOptions;

use super::examples::{Examples, noisy, parity};
use super::owned::{Listener, Machine, defaults, epoch_losses, overfitting};
use super::reference::assert_close;
use crate::support::{assert_ok, assert_same_on_any_threads, each_backend, lock_settings};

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
fn workers_may_outnumber_the_examples() {
    // The examples share only the intercept, which steps this small do not move. So their order
    // does not matter.
    let examples =
        Examples::new(&Vec::from_iter((0..5).map(|j| (1.0, vec![(0, j, 1.0), (1, j + 5, 1.0)]))));
    let _settings = lock_settings();
    let saved = |workers| {
        Machine::fitted(&LkFfmOptions { workers, learning_rate: 1e-9, ..defaults() }, &examples)
            .saved()
    };
    assert!(saved(1024) == saved(1) && saved(2) == saved(1));
}

#[test]
fn one_worker_gives_the_same_bits_at_any_thread_count() {
    let (examples, _settings) = (Examples::new(&parity(1, 500)), lock_settings());
    let options = LkFfmOptions { workers: 1, ..defaults() };
    assert_same_on_any_threads("one worker", || {
        Machine::fitted(&options, &examples).predict(&examples)
    });
}

#[test]
fn in_large_fits_no_worker_sees_an_entry_face_itself() {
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
