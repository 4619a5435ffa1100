//! Batches and scores against their model.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::call::*;
use super::model::{Model, assert_close};
use super::random::{SETTINGS, settings};
use crate::support::Placement::End;
use crate::support::{
    Array, assert_accepted, assert_same_anywhere, concurrently, each_backend, placements, seeded,
};

/// Passes NULL for each array that the settings leave unused.
fn withhold_unused(network: &mut Network) {
    if network.settings.hs == 0 {
        network.syn1.pass_null();
        network.code_offsets.pass_null();
        network.codes.pass_null();
        network.points.pass_null();
    }
    if network.settings.negative == 0 {
        network.syn1neg.pass_null();
        network.cum_table.pass_null();
    }
    if network.settings.sample == 0 {
        network.sample_int.pass_null();
    }
}

#[test]
fn batches_follow_the_model() {
    let (lengths, flags) = (vec(0..=7u64, 0..=4), any::<[bool; 2]>());
    let cases = (any::<u64>(), settings(), select(&ARCHITECTURES), lengths, flags, placements());
    each_backend(|_| {
        proptest!(seeded(120), |((seed, settings, architecture, lengths, flags, at) in &cases)| {
            let [given_reductions, with_loss] = flags;
            let mut network = Network::random(seed, settings, at);
            withhold_unused(&mut network);
            let mut batch = network.random_batch(seed, architecture, &lengths, at);
            let counted = network.count_kept(&batch);
            if given_reductions {
                let reductions = (0..counted as u32).map(|p| p * p / 2 % settings.window as u32);
                batch.reduced_windows = Array::new(reductions, at);
            }
            if !with_loss {
                batch.loss.pass_null();
            }
            let (want, kept) = Model::after_batch(&network, &batch);
            prop_assume!(!want.near_an_edge);

            assert_eq!([counted, network.train(&batch)], [kept; 2]);
            assert_accepted();
            assert_eq!(batch.next_random[0], want.state);
            want.assert_followed();
            if with_loss {
                assert_close("loss", batch.loss[0], want.loss);
            }
        });
    });
}

#[test]
fn scores_follow_the_model() {
    let cases = (any::<u64>(), settings(), select(&ARCHITECTURES), 0..=12u64, placements());
    each_backend(|_| {
        proptest!(seeded(60), |((seed, settings, architecture, length, at) in &cases)| {
            let mut network = Network::random(seed, Settings { hs: 1, ..settings }, at);
            withhold_unused(&mut network);
            let batch = network.random_batch(seed, architecture, &[length], at);
            let tokens = Array::new(batch.tokens[2..].to_vec(), at);
            let want = Model::after_score(&network, architecture, &tokens);
            prop_assume!(!want.near_an_edge);
            assert_close("score", network.score(architecture, &tokens), -want.loss);
            assert!(network.is_untouched());
        });
    });
}

#[test]
fn a_draw_equal_to_the_threshold_keeps_the_word() {
    let mut network = Network::random(1, SETTINGS, End);
    network.sample_int.edit(|thresholds| thresholds.fill(1000));
    let mut batch = network.random_batch(1, Cbow, &[1], End);
    batch.tokens.set(2, 0);
    for (value, kept) in [(1000, 1), (1001, 0), ((1 << 32) + 1000, 0)] {
        batch.next_random.set(0, value << 16);
        assert_eq!([network.count_kept(&batch), network.train(&batch)], [kept; 2]);
    }
}

/// gensim's loss is a float32, which stops growing at 2^27. Its batches end at 10000 words.
#[test]
fn a_long_sentence_adds_its_whole_loss_in_double() {
    let settings = Settings { hs: 0, negative: 1, sample: 0, window: 1, size: 1, ..SETTINGS };
    each_backend(|_| {
        for architecture in ARCHITECTURES {
            let mut network = Network::random(1, settings, End);
            // Every product is then exactly 0, so that only the sum can err.
            network.syn0.edit(|rows| rows.fill(0.0));
            network.syn1neg.edit(|rows| rows.fill(0.0));
            let mut batch = network.random_batch(1, architecture, &[11_600], End);
            batch.loss.set(0, f64::from(1 << 27));
            let (want, kept) = Model::after_batch(&network, &batch);
            assert!(kept > 10_000);
            assert_eq!(network.train(&batch), kept);
            // Each term is a multiple of 2^-24, so these sums are exact in any order.
            assert_eq!((batch.loss[0], batch.next_random[0]), (want.loss, want.state));
        }
    });
}

#[test]
fn a_table_that_changes_between_calls_is_read_afresh() {
    each_backend(|_| {
        let mut network = Network::random(1, Settings { hs: 0, ..SETTINGS }, End);
        for favourite in [3, 9, 5] {
            network.cum_table.edit(|table| {
                table.fill(1 << 30);
                table[..favourite].fill(0);
            });
            // The model starts from what the last round left.
            network.syn0.edit(|_| ());
            network.syn1neg.edit(|_| ());
            let batch = network.random_batch(1, SkipGram, &[6], End);
            let (want, kept) = Model::after_batch(&network, &batch);
            assert_eq!(network.train(&batch), kept);
            want.assert_followed();
        }
    });
}

#[test]
fn addresses_change_no_bit() {
    each_backend(|_| {
        for architecture in ARCHITECTURES {
            assert_same_anywhere(|at| {
                let network = Network::random(1, Settings { size: 37, ..SETTINGS }, at);
                let batch = network.random_batch(1, architecture, &[9, 12], at);
                let score = network.score(architecture, &Array::new([3, 1, 4, 1, 5], at));
                (network.train(&batch), network.bits(), [batch.loss[0], score].map(f64::to_bits))
            });
        }
    });
}

#[test]
fn threads_train_one_network_without_locks() {
    each_backend(|_| {
        let network = Network::random(1, SETTINGS, End);
        concurrently(|thread| {
            let batch = network.random_batch(thread, MODES[thread as usize].0, &[150; 2], End);
            let step = network.random_step(thread, MODES[thread as usize], &[4, 0, 7], End);
            assert_eq!(network.train(&batch), network.count_kept(&batch));
            (0..200).for_each(|_| _ = network.step(&step));
            assert!(batch.loss[0] > batch.loss.before()[0]);
        });
        for (name, matrix) in network.matrices() {
            assert!(!matrix.is_untouched() && matrix.iter().all(|x| x.is_finite()), "{name}");
        }
    });
}

#[test]
fn a_warmed_up_batch_allocates_nothing() {
    each_backend(|_| {
        let network = Network::random(1, SETTINGS, End);
        for architecture in ARCHITECTURES {
            let batch = network.random_batch(2, architecture, &[9, 20], End);
            crate::support::heap::assert_no_allocation_once_warm(|| {
                assert!(network.train(&batch) > 0)
            });
        }
    });
}
