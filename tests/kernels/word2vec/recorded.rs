//! The calls recorded from gensim.

use std::iter::zip;
use std::ops::ControlFlow;

use bytemuck::Pod;
use lanekit::ffi::word2vec::{bisect_left, random_int32};
use lanekit::internals::{HuffmanTree, Passes, Vocabulary, start_workers};

use super::blas::Blas;
use super::call::*;
use super::tables::exp_table;
use crate::common::vectors::{self, Case};
use crate::support::{Array, Placement, TextFile, assert_accepted, each_backend};

#[test]
fn every_case_is_reproduced() {
    let mut cases = vectors::load("word2vec");
    // `loading` and `saving` check the vector files.
    cases.retain(|case| case.text("fn") != "save_word2vec_format");
    assert_eq!(cases.len(), 85);
    each_backend(|_| {
        for case in &cases {
            match case.text("fn") {
                "w2v_fast_sentence_sg_hs" => step(case, (SkipGram, Hierarchical)),
                "w2v_fast_sentence_sg_neg" => step(case, (SkipGram, Negative)),
                "w2v_fast_sentence_cbow_hs" => step(case, (Cbow, Hierarchical)),
                "w2v_fast_sentence_cbow_neg" => step(case, (Cbow, Negative)),
                "w2v_train_batch_sg" => batch(case, SkipGram),
                "w2v_train_batch_cbow" => batch(case, Cbow),
                "w2v_score_sentence_sg" => score(case, SkipGram),
                "w2v_score_sentence_cbow" => score(case, Cbow),
                "sigmoid_table" => case.check("out", exp_table()),
                "random_int32" => draws(case),
                "bisect_left" => searches(case),
                "build_vocab" => vocabulary(case),
                routine => blas(case, routine),
            }
            assert_accepted();
        }
    });
}

/// An array, or NULL if the case has none of that name.
fn array<T: Pod>(case: &Case, name: &str) -> Array<T> {
    Array::optional(case.optional(name))
}

/// An integer, or 0 if the case's function takes none of that name.
fn int<T: TryFrom<i128, Error: std::fmt::Debug> + Default>(case: &Case, name: &str) -> T {
    if case.metadata.contains_key(name) { case.int(name) } else { T::default() }
}

/// Asserts that each array is as recorded after the call, or unchanged if it is no output.
fn check_arrays<const N: usize>(case: &Case, arrays: [(&str, &Array<f32>); N]) {
    for (name, array) in arrays {
        match format!("{name}_out") {
            output if case.tensors.contains_key(&output) => case.check(&output, array),
            _ => assert!(array.is_untouched(), "{}/{name}", case.name),
        }
    }
}

fn check_scalar(case: &Case, name: &str, got: f64) {
    let want = case.float(name);
    assert!(case.accepts(got, want), "{}/{name}: got {got}, want {want}", case.name);
}

fn network(case: &Case) -> Network {
    Network {
        settings: Settings {
            hs: int(case, "hs"),
            negative: int(case, "negative"),
            sample: int(case, "sample"),
            cbow_mean: int(case, "cbow_mean"),
            window: int(case, "window"),
            shrink_windows: int(case, "shrink_windows"),
            size: case.int("size"),
            vocab_len: int(case, "vocab_len"),
        },
        syn0: array(case, "syn0"),
        syn1: array(case, "syn1"),
        syn1neg: array(case, "syn1neg"),
        words_lockf: array(case, "words_lockf"),
        cum_table: array(case, "cum_table"),
        sample_int: array(case, "sample_int"),
        code_offsets: array(case, "code_offsets"),
        codes: array(case, "codes"),
        points: array(case, "points"),
    }
}

fn step(case: &Case, mode: Mode) {
    let network = network(case);
    let [work, neu1] =
        [(); 2].map(|()| Array::new(vec![f32::NAN; case.int("size")], Placement::End));
    let step = Step {
        mode,
        word_point: array(case, "word_point"),
        word_code: array(case, "word_code"),
        codelen: int(case, "codelen"),
        codelens: array(case, "codelens"),
        word_index: int(case, "word_index"),
        word2_index: int(case, "word2_index"),
        indexes: array(case, "indexes"),
        i: int(case, "i"),
        j: int(case, "j"),
        k: int(case, "k"),
        alpha: case.float("alpha") as f32,
        next_random: int(case, "next_random"),
        compute_loss: case.int("compute_loss"),
        loss: Array::new([case.float("loss") as f32], Placement::End),
        work,
        neu1,
    };
    assert_eq!(network.step(&step), int::<u64>(case, "next_random_out"), "{}", case.name);
    check_scalar(case, "loss_out", step.loss[0].into());
    check_arrays(case, network.matrices());
}

fn batch(case: &Case, architecture: Architecture) {
    let network = network(case);
    let batch = Batch {
        architecture,
        tokens: array(case, "tokens"),
        offsets: array(case, "offsets"),
        reduced_windows: array(case, "reduced_windows"),
        alpha: case.float("alpha") as f32,
        next_random: Array::new([case.int("next_random")], Placement::End),
        loss: Array::new([case.float("loss")], Placement::End),
    };
    let got = (network.count_kept(&batch), network.train(&batch), batch.next_random[0]);
    let kept = case.int("kept");
    assert_eq!(got, (kept, kept, case.int("next_random_out")), "{}", case.name);
    check_scalar(case, "loss_out", batch.loss[0]);
    check_arrays(case, network.matrices());
}

fn score(case: &Case, architecture: Architecture) {
    let network = network(case);
    check_scalar(case, "out", network.score(architecture, &array(case, "tokens")));
    check_arrays(case, network.matrices());
}

fn blas(case: &Case, routine: &str) {
    let blas = Blas {
        n: case.int("n"),
        alpha: case.metadata.get("alpha").map_or(f32::NAN, |_| case.float("alpha") as f32),
        x: array(case, "x"),
        inc_x: case.int("incx"),
        y: array(case, "y"),
        inc_y: int(case, "incy"),
    };
    if let Some(result) = blas.call(routine) {
        case.check("out", &[result as f32]);
    }
    check_arrays(case, [("x", &blas.x), ("y", &blas.y)]);
}

fn draws(case: &Case) {
    let mut state: u64 = case.int("next_random");
    for want in case.array::<u64>("out") {
        assert_eq!(unsafe { random_int32(&mut state) }, want);
    }
    assert_eq!(state, case.int::<u64>("next_random_out"));
}

fn searches(case: &Case) {
    let table = array(case, "a");
    let [x, lo, hi, want] = ["x", "lo", "hi", "out"].map(|name| case.array::<u64>(name));
    let got = (0..x.len()).map(|i| unsafe { bisect_left(table.ptr(), x[i], lo[i], hi[i]) });
    assert_eq!(Vec::from_iter(got), want);
}

fn vocabulary(case: &Case) {
    let raw_counts = case.array::<u64>("raw_counts");
    let lines = zip(0.., &raw_counts).map(|(word, &n)| format!("{word}\n").repeat(n as usize));
    let corpus = TextFile::new(String::from_iter(lines));
    let go_on = &mut |_: &_| ControlFlow::Continue(());
    let (team, passes) = (&mut start_workers(2).unwrap(), &mut Passes::new(corpus.path().into()));
    let vocabulary = Vocabulary::read(team, passes, case.int("min_count"), go_on).unwrap();
    let order = Vec::from_iter(
        (0..vocabulary.lexicon.count() as u32)
            .map(|it| vocabulary.lexicon.word(it).parse().unwrap()),
    );
    let tree = HuffmanTree::new(vocabulary.counts()).unwrap();
    for (name, got) in [
        ("order", order),
        ("sample_int", vocabulary.keep_thresholds(case.float("sample")).unwrap()),
        ("cum_table", vocabulary.cumulative_weights(case.float("ns_exponent")).unwrap()),
        ("points", tree.nodes),
    ] {
        assert_eq!(got, case.array::<u32>(name), "{}/{name}", case.name);
    }
    assert_eq!(tree.offsets, case.array::<u64>("code_offsets"), "{}", case.name);
    assert_eq!(tree.bits, case.array::<u8>("codes"), "{}", case.name);
}
