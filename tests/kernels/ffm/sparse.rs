//! Examples that use a few of many fields.

use lanekit::ffi::ffm::LkFfmOptions;

use super::call::{Weights, random_entries};
use super::examples::{Examples, Row};
use super::owned::{Listener, Machine, defaults, epoch_losses};
use super::properties::check_forward;
use super::reference::{Reference, assert_close};
use super::saved::Saved;
use super::shapes::Form;
use crate::support::{Placement, assert_ok, bits, each_backend, lock_settings};

/// Every seventh example has all fields, and the others a few. In every third, some fields have
/// several entries, and one has a feature twice.
fn mixed(fields: i32, count: usize) -> Vec<Row> {
    let [mut rows, complete] = [Form::Sparse, Form::Complete].map(|it| it.rows(fields, 2, count));
    for (_, entries) in rows.iter_mut().step_by(3) {
        let [(first, feature, x), (last, other, _)] = [entries[0], entries[entries.len() - 1]];
        entries.extend([(first, feature, x), (first, feature ^ 1, 0.5), (last, other ^ 1, -1.0)]);
    }
    (0..count).step_by(7).for_each(|at| rows[at] = complete[at].clone());
    rows
}

#[test]
fn steps_and_predictions_follow_the_reference() {
    let examples = Examples::new(&mixed(45, 30)).weighted((0..30).map(|at| 0.5 + (at % 3) as f32));
    each_backend(|_| {
        for latent_dim in [3, 8, 13, 40] {
            let options = LkFfmOptions {
                latent_dim,
                lambda_latent: 0.0,
                learning_rate: 0.5,
                epochs: 1,
                shuffle: 0,
                ..defaults()
            };
            let mut reference = Reference::initial(options, &examples);
            let loss = reference.learn(options, &examples);
            let (machine, listener) = (Machine::new(&options), Listener::new(|_| 0));
            assert_ok(machine.fit_with(&examples, None, Some(&listener)));
            reference.assert_matches(&machine.saved(), 1e-5);
            assert_close(&epoch_losses(&listener)[0][..1], &[loss], 1e-5);
            assert_close(&machine.predict(&examples), &reference.predict(&examples), 1e-5);
        }
    });
}

/// The model is large enough to be prefetched. The entries come in any order, share fields and
/// features, and are from none to more than a sparse example may have.
#[test]
fn a_prediction_is_right_for_any_number_of_entries_and_has_its_bits_in_any_batch() {
    let lens = (0..20).chain([40, 41, 100, 128, 129]);
    let rows = Vec::from_iter(
        lens.map(|len| (f32::from(len % 2 == 0), random_entries(len as u64, 600, len))),
    );
    let examples = Examples::new(&rows);
    each_backend(|_| {
        for latent_dim in [4, 20] {
            // The rows of this example are many, and its field is the greatest.
            let wide = (0.0, Vec::from_iter((0..120).map(|feature| (599, feature, 1.0))));
            let options = LkFfmOptions { latent_dim, epochs: 1, ..defaults() };
            let machine =
                Machine::fitted(&options, &Examples::new(&[&rows[..20], &[wide]].concat()));
            let together = machine.predict(&examples);
            assert_close(&together, &Reference::of(&machine.saved()).predict(&examples), 1e-5);
            let alone = rows.chunks(1).flat_map(|row| machine.predict(&Examples::new(row)));
            assert_eq!(bits(&Vec::from_iter(alone)), bits(&together));
        }
    });
}

/// No example has a pair, so the penalty alone moves the latent weights. Each of its steps takes
/// away the rate times lambda times the example's weight, as AdaGrad's sums stay near 1.
#[test]
fn training_penalises_the_vectors_that_no_pair_uses() {
    const COUNT: usize = 6000;
    let rows =
        Vec::from_iter((0..COUNT).map(|at| ((at % 2) as f32, vec![(99, at as i32 % 2, 1.0)])));
    let examples = Examples::new(&rows).weighted([0.5, 1.5].repeat(COUNT / 2));
    let _settings = lock_settings();
    for (lambda_latent, epochs, latent_dim) in [(1e-4, 20, 4), (2e-3, 1, 12)] {
        let options = LkFfmOptions { lambda_latent, epochs, latent_dim, shuffle: 0, ..defaults() };
        let [before, after] = [1e-30, options.learning_rate].map(|learning_rate| {
            let machine = Machine::new(&LkFfmOptions { learning_rate, ..options });
            assert_ok(machine.partial_fit_with(&examples, None, epochs, None));
            Saved::parse(&machine.saved())
        });
        for (feature, weight) in [(0, 0.5), (1, 1.5)] {
            let steps = epochs as f32 * COUNT as f32 / 2.0;
            let want = steps * weight * options.learning_rate * lambda_latent;
            let [before, after] = [&before, &after].map(|it| it.row("latent", feature).unwrap());
            let decays = Vec::from_iter(before.iter().zip(after).map(|(a, b)| (a / b).ln() / want));
            assert_close(&decays, &vec![1.0; decays.len()], 0.05);
        }
    }
}

#[test]
fn training_is_as_good_as_one_example_at_a_time() {
    let (rows, _settings) = (Form::Sparse.rows(60, 2, 11_000), lock_settings());
    let [training, held_out] = [&rows[..9000], &rows[9000..]].map(Examples::new);
    for lambda_latent in [1e-4, 1e-2] {
        let usual = LkFfmOptions { latent_dim: 4, epochs: 1, shuffle: 0, ..defaults() };
        let options = LkFfmOptions { lambda_latent, learning_rate: 0.5, ..usual };
        let (mut sequential, machine) =
            (Reference::initial(options, &training), Machine::new(&options));
        sequential.learn(options, &training);
        assert_ok(machine.partial_fit(&training));
        let [got, want] = [
            held_out.loss(&machine.predict(&held_out)),
            held_out.loss(&sequential.predict(&held_out)),
        ];
        assert!(got < want + 0.002, "{got}, not {want}, with {options:?}");
    }
}

#[test]
fn the_forward_kernel_follows_the_model() {
    each_backend(|_| {
        for (fields, dim, count) in
            [(12, 4, 1), (30, 3, 7), (40, 20, 10), (60, 8, 16), (70, 37, 20)]
        {
            let weights = Weights::random(1, fields, dim, Placement::End);
            let mut entries = random_entries(2, fields, count);
            entries[count / 2].0 = entries[0].0;
            check_forward(&weights, &weights.example(&entries, Placement::End));
        }
    });
}
