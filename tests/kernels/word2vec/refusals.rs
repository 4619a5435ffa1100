//! Bad arguments to the steps, the batches and the scores.

use std::ptr::{null, null_mut};

use lanekit::ffi::lanekit::LK_INVALID_ARGUMENT;
use lanekit::ffi::word2vec::*;

use super::call::*;
use super::random::SETTINGS;
use crate::support::Placement::End;
use crate::support::{Array, Fault, assert_refused, each_backend};

/// Faults of a network and the other arguments `T` of a call.
type Faults<'a, T> = &'a [Fault<(Network, T)>];

/// Makes each fault in turn. `is_neutral` makes the call, and judges its other outputs.
fn check<T>(
    faults: &[Faults<T>],
    arguments: impl Fn(&Network) -> T,
    is_neutral: impl Fn(&Network, &T) -> bool,
) {
    each_backend(|_| {
        for (words, spoil) in faults.concat() {
            let network = Network::random(1, Settings { sample: 0, size: 3, ..SETTINGS }, End);
            let rest = arguments(&network);
            let mut call = (network, rest);
            spoil(&mut call);
            let neutral = is_neutral(&call.0, &call.1);
            assert_refused(LK_INVALID_ARGUMENT, words);
            assert!(neutral && call.0.is_untouched(), "{words}");
        }
    });
}

fn of_any_training<T>() -> [Fault<(Network, T)>; 6] {
    [
        ("size` is 0", |(network, _)| network.settings.size = 0),
        ("size` is -1", |(network, _)| network.settings.size = -1),
        ("syn0` is NULL", |(network, _)| network.syn0.pass_null()),
        ("syn0`", |(network, _)| network.syn0.pass_misaligned()),
        ("words_lockf` is NULL", |(network, _)| network.words_lockf.pass_null()),
        ("lockf_len` is 0", |(network, _)| network.words_lockf = Array::new([], End)),
    ]
}

fn of_negative_sampling<T>() -> [Fault<(Network, T)>; 5] {
    [
        ("negative` is -1", |(network, _)| network.settings.negative = -1),
        ("syn1neg` is NULL", |(network, _)| network.syn1neg.pass_null()),
        ("cum_table` is NULL", |(network, _)| network.cum_table.pass_null()),
        ("cum_table", |(network, _)| network.cum_table = Array::new([], End)),
        ("cum_table", |(network, _)| network.cum_table.edit(|table| table.fill(0))),
    ]
}

fn of_the_tree<T>() -> [Fault<(Network, T)>; 6] {
    [
        ("syn1` is NULL", |(network, _)| network.syn1.pass_null()),
        ("code_offsets` is NULL", |(network, _)| network.code_offsets.pass_null()),
        ("codes` is NULL", |(network, _)| network.codes.pass_null()),
        ("`code_offsets[10]` is 9999", |(network, _)| network.code_offsets.set(10, 9999)),
        ("is 12; it must be below `vocab_len`", |(network, _)| {
            network.points.edit(|all| all.fill(12))
        }),
        ("points` is NULL", |(network, _)| network.points.pass_null()),
    ]
}

#[test]
fn steps() {
    let of_all: Faults<Step> = &[
        ("`work` is NULL", |(_, step)| step.work.pass_null()),
        ("`loss` is NULL", |(_, step)| step.loss.pass_null()),
    ];
    let of_a_path: Faults<Step> = &[
        ("`syn1` is NULL", |(network, _)| network.syn1.pass_null()),
        ("`word_point` is NULL", |(_, step)| step.word_point.pass_null()),
        ("`word_code` is NULL", |(_, step)| step.word_code.pass_null()),
    ];
    let of_cbow: Faults<Step> = &[
        ("`neu1` is NULL", |(_, step)| step.neu1.pass_null()),
        ("`indexes` is NULL", |(_, step)| step.indexes.pass_null()),
        ("`i` is -1", |(_, step)| step.i = -1),
        ("`j` is -1", |(_, step)| step.j = -1),
    ];
    let of_codelen: Faults<Step> = &[("`codelen` is -1", |(_, step)| step.codelen = -1)];
    let of_codelens: Faults<Step> = &[
        ("`codelens` is NULL", |(_, step)| step.codelens.pass_null()),
        ("`codelens[", |(_, step)| step.codelens.set(3, -1)),
    ];
    let of_draws = &of_negative_sampling();
    let own: [&[Faults<Step>]; 4] = [
        &[of_a_path, of_codelen],
        &[of_draws],
        &[of_cbow, of_a_path, of_codelens],
        &[of_cbow, of_draws],
    ];
    for (mode, own) in MODES.into_iter().zip(own) {
        check(
            &[&of_any_training(), of_all, &own.concat()],
            |network| network.random_step(1, mode, &[4, 0, 7], End),
            |network, step| network.step(step) == step.next_random && step.loss.is_untouched(),
        );
    }
}

/// Two sentences of known words. A fault comes last, when the others could have been trained.
fn batch(network: &Network, architecture: Architecture) -> Batch {
    Batch {
        tokens: Array::new([3, 1, 4, 1, 5, 9], End),
        offsets: Array::new([0, 3, 6], End),
        reduced_windows: Array::new([0; 6], End),
        ..network.random_batch(1, architecture, &[], End)
    }
}

const OF_TOKENS: Faults<Batch> = &[
    ("`tokens` is NULL", |(_, batch)| batch.tokens.pass_null()),
    ("`tokens[5]` is 12", |(_, batch)| batch.tokens.set(5, 12)),
];

const OF_SAMPLING: Faults<Batch> = &[("sample_int` is NULL", |(network, _)| {
    network.settings.sample = 1;
    network.sample_int.pass_null();
})];

#[test]
fn batches() {
    let own: Faults<Batch> = &[
        ("window` is 0", |(network, _)| network.settings.window = 0),
        ("`cum_table_len` is 13", |(network, _)| network.cum_table = Array::new(1..14, End)),
        ("`offsets` is NULL", |(_, batch)| batch.offsets.pass_null()),
        ("`offsets[2]` is 2", |(_, batch)| batch.offsets.set(2, 2)),
        ("`reduced_windows[5]` is 3", |(_, batch)| batch.reduced_windows.set(5, 3)),
        ("`next_random` is NULL", |(_, batch)| batch.next_random.pass_null()),
    ];
    let of_the_network = [&of_any_training()[..], &of_negative_sampling(), &of_the_tree()].concat();
    for architecture in ARCHITECTURES {
        check(
            &[&of_the_network, OF_TOKENS, OF_SAMPLING, own],
            |network| batch(network, architecture),
            |network, batch| {
                let kept = network.train(batch);
                kept == -1 && batch.next_random.is_untouched() && batch.loss.is_untouched()
            },
        );
    }
}

#[test]
fn counts() {
    check(
        &[OF_TOKENS, OF_SAMPLING],
        |network| batch(network, Cbow),
        |network, batch| network.count_kept(batch) == -1,
    );
}

#[test]
fn scores() {
    let own: Faults<Batch> = &[
        ("hs` is 0", |(network, _)| network.settings.hs = 0),
        ("syn0` is NULL", |(network, _)| network.syn0.pass_null()),
    ];
    for architecture in ARCHITECTURES {
        check(
            &[&of_the_tree(), OF_TOKENS, own],
            |network| batch(network, architecture),
            |network, batch| network.score(architecture, &batch.tokens).is_nan(),
        );
    }
}

#[test]
fn a_null_model() {
    let refused = |neutral: bool| {
        assert_refused(LK_INVALID_ARGUMENT, "`m` is NULL");
        assert!(neutral);
    };
    refused(unsafe { w2v_count_kept(null(), &0, 1, 0) } == -1);
    for train in [w2v_train_batch_sg, w2v_train_batch_cbow] {
        refused(unsafe { train(null(), &0, &0, 0, null(), 0.1, &mut 0, null_mut()) } == -1);
    }
    for score in [w2v_score_sentence_sg, w2v_score_sentence_cbow] {
        refused(unsafe { score(null(), &0, 1) }.is_nan());
    }
}
