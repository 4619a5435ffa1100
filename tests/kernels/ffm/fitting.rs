//! What fitting computes: its steps, their order, and the weights of examples.

use std::collections::BTreeSet;
use std::iter::zip;
use std::ptr::null;

use lanekit::ffi::ffm::LkFfmOptions;

use super::examples::{Examples, Row, rows};
use super::owned::{Listener, Machine, defaults, epoch_losses, unusual};
use super::reference::{Reference, assert_close};
use super::shapes::Form;
use crate::support::{assert_ok, bits, each_backend, floats, lock_settings};

pub const WEIGHTS: [f32; 8] = [2.5, 1.0, 0.25, 0.0, 1.0, 4.0, 0.5, 1.5];

#[test]
fn training_gives_the_weights_and_losses_of_a_float64_trainer() {
    let tolerance = 2e-5;
    let (plain, weighted) = (Examples::small(), Examples::small().weighted(WEIGHTS));
    // These have several tiles, and take each of their kernels. 76 fields make groups of 9 and 10.
    let [complete, wide, one_hot, gaps, crowded, bags] = [
        (23, Form::Complete),
        (76, Form::Complete),
        (76, Form::OneHot),
        (13, Form::Gaps),
        (11, Form::Crowded),
        (11, Form::Bags),
    ]
    .map(|(fields, form)| Examples::new(&form.rows(fields, 3, 8)).weighted(WEIGHTS));
    each_backend(|_| {
        for (latent_dim, normalize, examples) in [
            (1, 0, &weighted),
            (3, 1, &weighted),
            (4, 0, &plain),
            (10, 1, &plain),
            (21, 1, &weighted),
            (4, 1, &complete),
            (3, 1, &wide),
            (4, 1, &one_hot),
            (20, 1, &complete),
            (4, 0, &gaps),
            (28, 1, &gaps),
            (4, 1, &crowded),
            (12, 1, &crowded),
            (4, 1, &bags),
            (12, 1, &bags),
        ] {
            let options =
                LkFfmOptions { latent_dim, normalize, epochs: 2, lambda_latent: 0.07, ..unusual() };
            let mut want = Reference::initial(options, examples);
            let losses = [(); 2].map(|()| want.learn(options, examples));

            let (machine, listener) = (Machine::new(&options), Listener::new(|_| 0));
            assert_ok(machine.fit_with(examples, None, Some(&listener)));
            let got = Reference::of(&machine.saved());
            assert_eq!(got.weights.dim, latent_dim as i32);
            want.assert_matches(&machine.saved(), tolerance);
            assert_close(
                &Vec::from_iter(epoch_losses(&listener).iter().map(|it| it[0])),
                &losses,
                tolerance,
            );
            assert_close(&machine.predict(examples), &got.predict(examples), 1e-6);
        }
    });
}

#[test]
fn fitting_starts_at_the_weighted_log_odds_with_vectors_around_0() {
    let start = Reference::initial(defaults(), &Examples::small().weighted(WEIGHTS));
    assert_close(&[start.intercept], &[(6.5f64 / 4.25).ln()], 1e-7);
    let (linear, latent) = (start.weights.linear, start.weights.latent);
    assert!(linear.iter().all(|w| w.abs() < 1e-20));
    let radius = latent.iter().fold(0.0, |most, v| v.abs().max(most));
    let quarters = [-2.0, -1.0, 0.0, 1.0]
        .map(|quarter| latent.iter().filter(|&v| (2.0 * v / radius).floor() == quarter).count());
    assert!(quarters.iter().all(|&count| 5 * count > latent.len()), "{quarters:?}");
}

#[test]
fn a_label_that_never_occurs_counts_as_half_an_example() {
    let examples = Examples::new(&vec![(0.0, vec![(0, 0, 1.0)]); 10]);
    assert_close(&[Reference::initial(defaults(), &examples).intercept], &[0.05f64.ln()], 1e-6);
}

#[test]
fn only_the_ratios_of_weights_count() {
    each_backend(|_| {
        let saved = |scale: f32| {
            Machine::fitted(null(), &Examples::small().weighted(WEIGHTS.map(|it| it * scale)))
                .saved()
        };
        for scale in [1000.0, 3.0, 2f32.powi(-140), 2f32.powi(120)] {
            assert!(saved(scale) == saved(1.0), "{scale}");
        }
    });
}

#[test]
fn weights_of_1_change_nothing_and_an_example_of_weight_0_is_absent() {
    let mut more = rows(8);
    // One has a field and a feature of its own, and would overflow.
    more.insert(0, (1.0, vec![(5, 99, 1e30), (0, 1, 1e30)]));
    more.insert(5, (0.0, more[2].1.clone()));
    let more = Examples::new(&more).weighted((0..10).map(|i| f32::from(i % 5 != 0)));
    each_backend(|_| {
        let options = LkFfmOptions { shuffle: 1, ..unusual() };
        let [plain, ones, zeros] =
            [&Examples::small(), &Examples::small().weighted([1.0; 8]), &more].map(|examples| {
                let (machine, listener) = (Machine::new(&options), Listener::new(|_| 0));
                assert_ok(machine.fit_with(examples, Some(examples), Some(&listener)));
                (machine.saved(), epoch_losses(&listener))
            });
        assert!(ones == plain && zeros == plain);
    });
}

#[test]
fn each_epoch_takes_every_example_once_in_a_new_order() {
    const ORDERS: [[usize; 3]; 6] =
        [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    // All have the same features, so their order does not change the initial weights.
    let row = |i: usize| -> Row {
        ((i % 2) as f32, zip(0.., floats(i as u64, 3)).map(|(j, x)| (j, j, x)).collect())
    };
    let of = |order: &[usize]| Examples::new(&Vec::from_iter(order.iter().map(|&i| row(i))));
    let examples = of(&ORDERS[0]).weighted(WEIGHTS[..3].to_vec());
    let in_turn = Vec::from_iter((0..36).map(|pair| {
        let order = [ORDERS[pair / 6], ORDERS[pair % 6]].concat();
        of(&order).weighted(order.iter().map(|&i| WEIGHTS[i]))
    }));
    let _settings = lock_settings();
    let orders = |seed, shuffle| {
        let outcome = |training, epochs, shuffle| {
            let options = LkFfmOptions { seed, epochs, shuffle, ..unusual() };
            bits(&Machine::fitted(&options, training).predict(&examples))
        };
        let got = outcome(&examples, 2, shuffle);
        let pair = in_turn.iter().position(|training| outcome(training, 1, 0) == got).unwrap();
        [pair / 6, pair % 6]
    };
    assert_eq!(orders(1, 0), [0, 0]);
    let shuffled = Vec::from_iter((0..12).map(|seed| orders(seed, 1)));
    assert!(shuffled.iter().filter(|[first, second]| first != second).count() >= 6, "{shuffled:?}");
    assert!(BTreeSet::from_iter(shuffled.iter().map(|pair| pair[0])).len() >= 4, "{shuffled:?}");
}

#[test]
fn features_may_have_any_numbers() {
    let numberings: [fn(u32) -> u32; 3] =
        [|j| u32::MAX - j, |j| j << 28, |j| j.wrapping_mul(0x9E37_79B9)];
    let _settings = lock_settings();
    let want = Machine::fitted(null(), &Examples::small()).predict(&Examples::small());
    for renumber in numberings {
        let mut examples = Examples::small();
        examples.features.edit(|all| all.iter_mut().for_each(|j| *j = renumber(*j)));
        let machine =
            Machine::fitted(&LkFfmOptions { memory_limit: 1 << 16, ..defaults() }, &examples);
        assert_eq!(machine.predict(&examples), want);
        assert_eq!(Machine::load(machine.saved()).predict(&examples), want);
    }
}

#[test]
fn a_part_of_the_arrays_fits_as_its_copy_does() {
    let mut part = Examples::small().weighted(WEIGHTS);
    // What lies outside the part is not looked at.
    part.values.set(0, f32::NAN);
    part.fields.set(0, u32::MAX);
    let copy = Examples::new(&rows(8)[2..7]).weighted(WEIGHTS[2..7].to_vec());
    part.offsets.edit(|all| all.rotate_left(2));
    part.labels.edit(|all| all.rotate_left(2));
    part.weights.edit(|all| all.rotate_left(2));
    part.count = 5;
    let _settings = lock_settings();
    assert!(Machine::fitted(null(), &part).saved() == Machine::fitted(null(), &copy).saved());
}
