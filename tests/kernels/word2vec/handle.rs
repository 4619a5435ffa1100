//! The contract of the `lk_word2vec_*` handle, on a tiny corpus.

use std::iter::zip;
use std::ptr::{null, null_mut};

use lanekit::ffi::lanekit::LK_INVALID_ARGUMENT;
use lanekit::ffi::word2vec::*;

use super::owned::{Embedding, defaults, quick};
use crate::support::{
    Fault, TextFile, assert_invalid, assert_ok, assert_refused, check_options_can_grow,
    each_backend,
};

/// Twelve words, five times over.
fn corpus() -> TextFile {
    TextFile::new("a b c d a e f g h\nb a i j c k l a b\n".repeat(5))
}

#[test]
fn the_defaults_are_those_of_the_header() {
    let want = LkWord2VecOptions {
        struct_size: size_of::<LkWord2VecOptions>(),
        seed: 1,
        sample: 1e-3,
        ns_exponent: 0.75,
        alpha: 0.025,
        min_alpha: 1e-4,
        vector_size: 100,
        window: 5,
        min_count: 5,
        epochs: 5,
        negative: 5,
        hierarchical_softmax: 0,
        skip_gram: 0,
        cbow_mean: 1,
        shrink_windows: 1,
        progress: None,
        progress_context: null_mut(),
        workers: 0,
        share_negatives: 0,
        reserved: [0; 3],
        min_n: 3,
        max_n: 0,
        bucket: 2_000_000,
    };
    assert_eq!(format!("{:?}", defaults()), format!("{want:?}"));
    let outcome = |options| Embedding::trained(options, &corpus()).content();
    each_backend(|_| assert_eq!(outcome(null()), outcome(&want)));
}

#[test]
fn options_can_grow() {
    let corpus = corpus();
    let create = |options| Embedding::try_new(options, corpus.ptr()).0;
    check_options_can_grow(lk_word2vec_options_init, create);
}

#[test]
fn words_go_by_falling_count_and_then_the_later_first() {
    let corpus = TextFile::new("b rare a a c\nc b a\n");
    let embedding = Embedding::new(&LkWord2VecOptions { min_count: 2, ..quick() }, &corpus);
    assert_eq!(embedding.words(), ["a", "c", "b"]);
    assert_eq!(["a", "c", "b"].map(|text| embedding.find(text)), [0, 1, 2]);
}

#[test]
fn initial_vectors_fill_the_range_of_one_over_their_size() {
    let values = Embedding::new(&defaults(), &corpus()).vectors().concat();
    assert_eq!(values.len(), 12 * 100);
    assert!(values.iter().all(|value| value.abs() <= 0.01));
    assert!(values.iter().any(|&x| x < -0.0095) && values.iter().any(|&x| x > 0.0095));
}

#[test]
fn the_vectors_repeat_until_any_option_changes() {
    let changes: [fn(&mut LkWord2VecOptions); 12] = [
        |options| options.seed = 2,
        |options| options.sample = 0.01,
        |options| options.ns_exponent = -1.0,
        |options| options.alpha = 0.05,
        |options| options.min_alpha = 0.02,
        |options| options.window = 1,
        |options| options.epochs = 1,
        |options| options.negative = 2,
        |options| options.hierarchical_softmax = 1,
        |options| options.skip_gram = 1,
        |options| options.cbow_mean = 0,
        |options| options.shrink_windows = 0,
    ];
    let corpus = corpus();
    let outcome = |options: LkWord2VecOptions| Embedding::trained(&options, &corpus).content();
    each_backend(|_| {
        let usual = outcome(quick());
        for change in changes {
            let mut options = quick();
            change(&mut options);
            let changed = outcome(options);
            assert_ne!(changed, usual, "{options:?}");
            assert_eq!(changed, outcome(options), "{options:?}");
        }
    });
}

#[test]
fn a_second_call_goes_on_from_the_first_and_drops_unknown_words() {
    each_backend(|_| {
        let first = Embedding::trained(&quick(), &corpus()).vectors();
        let embedding = Embedding::trained(&quick(), &corpus());
        assert_ok(embedding.train(TextFile::new("a new b\nwords\n").ptr()));
        let moved = zip(first, embedding.vectors()).map(|(before, after)| before != after);
        assert_eq!(Vec::from_iter(moved), Vec::from_iter((0..12).map(|word| word < 2)));
    });
}

#[test]
fn a_vocabulary_of_one_word_trains_and_has_no_neighbours() {
    let options = LkWord2VecOptions { hierarchical_softmax: 1, ..quick() };
    each_backend(|_| {
        assert_eq!(Embedding::trained(&options, &TextFile::new("a a a")).nearest(0, 3), []);
    });
}

#[test]
fn bad_options_are_refused() {
    let faults: &[Fault<LkWord2VecOptions>] = &[
        ("sample` is -1", |options| options.sample = -1.0),
        ("sample` is NaN", |options| options.sample = f64::NAN),
        ("ns_exponent` is 11", |options| options.ns_exponent = 11.0),
        ("ns_exponent` is -11", |options| options.ns_exponent = -11.0),
        ("alpha` is 0", |options| (options.alpha, options.min_alpha) = (0.0, 0.0)),
        ("alpha` is inf", |options| options.alpha = f32::INFINITY),
        ("min_alpha` is -1", |options| options.min_alpha = -1.0),
        ("min_alpha` is 1", |options| options.min_alpha = 1.0),
        ("vector_size` is 0", |options| options.vector_size = 0),
        ("vector_size` is 65537", |options| options.vector_size = 65_537),
        ("window` is 0", |options| options.window = 0),
        ("negative` is 1001", |options| options.negative = 1001),
        ("epochs` is 0", |options| options.epochs = 0),
        ("negative` is 0", |options| options.negative = 0),
        ("workers` is 1025", |options| options.workers = 1025),
        ("reserved`", |options| options.reserved[0] = 1),
        ("reserved`", |options| options.reserved[2] = 1),
        ("max_n` is 256", |options| options.max_n = 256),
        ("min_n` is 3", |options| options.max_n = 2),
        ("min_n` is 0", |options| (options.min_n, options.max_n) = (0, 6)),
        ("bucket` is 0", |options| (options.max_n, options.bucket) = (6, 0)),
        ("bucket` is 2147483648", |options| (options.max_n, options.bucket) = (6, 1 << 31)),
        ("min_count` is 21", |options| options.min_count = 21),
    ];
    let corpus = corpus();
    for (words, spoil) in faults {
        let mut options = quick();
        spoil(&mut options);
        let (status, embedding) = Embedding::try_new(&options, corpus.ptr());
        assert_invalid(status, words);
        assert!(embedding.0.is_null());
    }
}

#[test]
fn null_pointers_and_unknown_words_are_refused() {
    let corpus = corpus();
    let embedding = Embedding::new(&quick(), &corpus);
    let (model, text) = (embedding.0, c"a".as_ptr());
    let stale = (7, LkWord2VecNeighbour { word: 7, similarity: 7.0 }, 7);
    let mut outputs = stale;
    let (word, neighbour, found) = &mut outputs;
    let assert_neutral = |neutral: bool, words| {
        assert_refused(LK_INVALID_ARGUMENT, words);
        assert!(neutral, "{words}");
    };
    unsafe {
        assert_invalid(lk_word2vec_new(null(), corpus.ptr(), null_mut()), "`model`");
        assert_invalid(lk_word2vec_train(null_mut(), corpus.ptr()), "`model`");
        assert_neutral(lk_word2vec_word_count(null()) == 0, "`model`");
        assert_neutral(lk_word2vec_vector_size(null()) == 0, "`model`");
        assert_neutral(lk_word2vec_vectors(null()).is_null(), "`model`");
        assert_neutral(lk_word2vec_word(null(), 0).is_null(), "`model`");
        assert_neutral(lk_word2vec_word(model, 12).is_null(), "`word` is 12");
        assert_invalid(lk_word2vec_find(null(), text, word), "`model`");
        assert_invalid(lk_word2vec_find(model, null(), word), "`text`");
        assert_invalid(lk_word2vec_find(model, c"zebra".as_ptr(), word), "zebra");
        assert_invalid(lk_word2vec_find(model, c"\xFF".as_ptr(), word), "`text`");
        assert_invalid(lk_word2vec_find(model, text, null_mut()), "`word`");
        assert_invalid(lk_word2vec_nearest(null(), 0, neighbour, 1, found), "`model`");
        assert_invalid(lk_word2vec_nearest(model, 12, neighbour, 1, found), "`word` is 12");
        assert_invalid(lk_word2vec_nearest(model, 0, null_mut(), 1, found), "`neighbours`");
        assert_invalid(lk_word2vec_nearest(model, 0, neighbour, 1, null_mut()), "`found`");
    }
    assert_eq!(outputs, stale);
}
