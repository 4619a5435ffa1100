//! The four steps against their model.

use proptest::prelude::*;
use proptest::sample::select;

use super::call::*;
use super::model::{Model, assert_close};
use super::random::{SETTINGS, settings};
use crate::support::Placement::End;
use crate::support::{
    Array, assert_accepted, assert_same_anywhere, bits, each_backend, placements, seeded,
};

/// Takes the step, and holds it against `want`.
fn check(network: &Network, step: &Step, want: &Model) {
    assert_eq!(network.step(step), want.state);
    assert_accepted();
    want.assert_followed();
    match step.compute_loss {
        1 => assert_close("loss", step.loss[0].into(), want.loss),
        _ => assert!(step.loss.is_untouched()),
    }
}

#[test]
fn steps_follow_the_model() {
    // CBOW's context is empty, or lies on either side of the word or both.
    let context = select(&[(3, 3), (3, 4), (2, 4), (3, 7), (0, 4), (1, 6), (0, 7)][..]);
    let compute_loss = select(&[0, 1, 1, 2][..]);
    let cases = (any::<u64>(), settings(), select(&MODES), context, compute_loss, placements());
    each_backend(|_| {
        proptest!(seeded(240), |((seed, settings, mode, (j, k), compute_loss, at) in &cases)| {
            let network = Network::random(seed, settings, at);
            let nodes = &network.points[..network.code_offsets[1] as usize];
            let mut step = network.random_step(seed, mode, nodes, at);
            (step.j, step.k, step.compute_loss) = (j, k, compute_loss);
            if mode.1 == Negative {
                step.codelens.pass_null();
            }
            let want = Model::after_step(&network, &step);
            prop_assume!(!want.near_an_edge);
            check(&network, &step, &want);
        });
    });
}

#[test]
fn a_repeated_negative_is_learnt_again_and_the_word_itself_is_not() {
    each_backend(|_| {
        for (architecture, word) in [(SkipGram, 0), (SkipGram, 1), (Cbow, 0), (Cbow, 1)] {
            let mut network = Network::random(1, Settings { negative: 20, ..SETTINGS }, End);
            // Every draw gives word 0.
            network.cum_table.edit(|table| table.fill(1));
            let mut step = network.random_step(1, (architecture, Negative), &[], End);
            step.word_index = word;
            step.indexes.set(3, word);
            check(&network, &step, &Model::after_step(&network, &step));
            assert!(!network.is_untouched());
        }
    });
}

/// With rows of one float and an input of 1, each product is exact, and so is its slot.
#[test]
fn the_floats_around_every_edge_read_the_right_slot() {
    let edges = (-498..=498).map(|slot| (f64::from(slot) / 83.0) as f32);
    let around = edges.flat_map(|edge| [edge.next_down(), edge, edge.next_up()]);
    let products = Vec::from_iter(around.chain([1e-10, -1e-10, f32::MAX, f32::NEG_INFINITY]));
    let nodes = Vec::from_iter(0..products.len() as u32);
    each_backend(|_| {
        let network = Network {
            syn0: Array::new([1.0], End),
            syn1: Array::new(products.clone(), End),
            words_lockf: Array::new([0.0], End),
            ..Network::random(1, Settings { size: 1, vocab_len: 1, ..SETTINGS }, End)
        };
        // At this rate even the flattest slots differ by more than the tolerance.
        let step = network.random_step(1, (SkipGram, Hierarchical), &nodes, End);
        let step = Step { alpha: 8.0, compute_loss: 0, ..step };
        check(&network, &step, &Model::after_step(&network, &step));
    });
}

/// gensim takes a table index from such a product, and crashes.
#[test]
fn a_target_that_is_not_finite_is_skipped() {
    each_backend(|_| {
        for mode in MODES {
            for weight in [f32::NAN, f32::INFINITY] {
                let mut network = Network::random(1, SETTINGS, End);
                network.words_lockf.edit(|locks| locks.fill(1.0));
                let mut step = network.random_step(1, mode, &[4, 0, 7], End);
                step.word_index = 0;
                step.indexes.set(3, 0);
                network.syn1.set(17, weight);
                network.syn1neg.set(17, weight);
                check(&network, &step, &Model::after_step(&network, &step));
                assert!(!network.syn0.is_untouched());
            }
        }
    });
}

#[test]
fn a_nan_input_reaches_no_target() {
    each_backend(|_| {
        for mode in MODES {
            let mut network = Network::random(1, SETTINGS, End);
            network.syn0.edit(|rows| rows.iter_mut().step_by(19).for_each(|h| *h = f32::NAN));
            let step = network.random_step(1, mode, &[4, 0, 7], End);
            network.step(&step);
            assert_accepted();
            assert!(network.syn1.is_untouched() && network.syn1neg.is_untouched());
            assert!(step.loss.is_untouched());
        }
    });
}

#[test]
#[cfg(target_pointer_width = "64")]
fn offsets_do_not_wrap_at_32_bits() {
    let learn_from = |first_row: u32, architecture| {
        let mut network = Network::random(1, SETTINGS, End);
        network.words_lockf.edit(|locks| locks.fill(1.0));
        let nodes = [4, 0, 7].map(|node| first_row + node);
        let mut step = network.random_step(1, (architecture, Hierarchical), &nodes, End);
        step.word2_index += first_row;
        step.indexes.edit(|words| words.iter_mut().for_each(|word| *word += first_row));
        for matrix in [&mut network.syn0, &mut network.syn1] {
            matrix.pass_as_tail(first_row as usize * SETTINGS.size as usize);
        }
        network.step(&step);
        network.bits()
    };
    each_backend(|_| {
        for architecture in ARCHITECTURES {
            assert_eq!(learn_from(1 << 31, architecture), learn_from(0, architecture));
        }
    });
}

#[test]
fn addresses_change_no_bit() {
    each_backend(|_| {
        for mode in MODES {
            for size in [7, 100] {
                assert_same_anywhere(|at| {
                    let network = Network::random(1, Settings { size, ..SETTINGS }, at);
                    let step = network.random_step(1, mode, &[4, 0, 7], at);
                    (network.step(&step), network.bits(), bits(&step.loss))
                });
            }
        }
    });
}
