//! Models with character n-grams: their training, and their answers for unknown words.

use std::collections::HashSet;
use std::iter::zip;
use std::mem::offset_of;

use lanekit::ffi::lanekit::LK_CANCELLED;
use lanekit::ffi::word2vec::*;
use lanekit::{Error, Word2Vec, Word2VecOptions};

use super::callbacks::{Listener, Source};
use super::owned::{Embedding, quick, with_ngrams};
use super::streams::Stream;
use crate::support::heap::assert_no_allocation_once_warm;
use crate::support::{
    TextFile, assert_invalid, assert_ok, assert_same_bits, assert_status, each_backend,
    lock_settings,
};

const TOPICS: [&str; 6] = ["water", "stone", "flame", "größe", "дерево", "東京都庁"];

/// Each line has words of one topic. A word is its topic with one of ten endings.
fn corpus() -> TextFile {
    let mut random = fastrand::Rng::with_seed(1);
    let line = |topic: &&str| {
        String::from_iter((0..10).map(|_| format!("{topic}{} ", random.char('a'..='j')))) + "\n"
    };
    TextFile::new(String::from_iter(TOPICS.iter().cycle().take(1200).map(line)))
}

#[test]
fn a_word_that_was_never_seen_finds_its_topic_in_every_mode() {
    let usual = LkWord2VecOptions { vector_size: 20, epochs: 3, bucket: 5000, ..with_ngrams() };
    let tree = LkWord2VecOptions { hierarchical_softmax: 1, negative: 0, ..usual };
    let shared = LkWord2VecOptions { share_negatives: 1, ..usual };
    let corpus = corpus();
    for (options, skip_gram) in [(usual, 0), (usual, 1), (tree, 0), (tree, 1), (shared, 1)] {
        let options = LkWord2VecOptions { skip_gram, alpha: 0.05, ..options };
        let model = Embedding::new(&options, &corpus);
        let words = model.words();
        let finds = |topic: &&str| {
            let nearest = model.nearest_to_text(&format!("un{topic}ish"), 10);
            nearest.iter().all(|&(word, _)| words[word as usize].starts_with(topic))
        };
        // Sharing n-grams is not enough.
        assert!(!TOPICS.iter().all(finds));
        assert_ok(model.train(corpus.ptr()));
        assert!(TOPICS.iter().all(finds), "{options:?}");
        let losses = model.losses();
        assert!(losses[2] < losses[0], "{losses:?} for {options:?}");
    }
}

#[test]
fn a_text_is_answered_for_like_its_word_or_its_vector() {
    let corpus = corpus();
    each_backend(|_| {
        let model = Embedding::new(&with_ngrams(), &corpus);
        let word = model.find("stonec");
        assert_same_bits(&model.text_vector("stonec"), &model.vectors()[word as usize], "known");
        assert_eq!(model.nearest_to_text("stonec", 70), model.nearest(word, 70));
        for text in ["stones", "two words", &"long".repeat(30_000)] {
            let vector = model.text_vector(text);
            assert!(vector.iter().all(|value| 0.0 < value.abs() && value.abs() <= 0.2));
            assert_eq!(model.nearest_to_text(text, 70), model.nearest_to_vector(&vector, 70));
        }
        assert_eq!(model.text_vector(""), [0.0; 5]);

        let (mut vector, mut nearest, mut found) = ([0.0; 5], [Default::default(); 3], 0);
        assert_no_allocation_once_warm(|| unsafe {
            let (text, nearest) = (c"stones".as_ptr(), nearest.as_mut_ptr());
            assert_ok(lk_word2vec_text_vector(model.0, text, vector.as_mut_ptr()));
            assert_ok(lk_word2vec_nearest_to_text(model.0, text, nearest, 3, &mut found));
        });
    });
}

#[test]
fn a_model_without_ngrams_answers_only_for_its_words() {
    let model = Embedding::new(&quick(), &TextFile::new("a b"));
    assert_eq!((model.bucket_count(), model.text_vector("b")), (0, model.vectors()[0].clone()));
    let (mut vector, mut nearest, mut found) = ([7.0; 5], Default::default(), 7);
    let (text, words) = (c"c".as_ptr(), "\"c\"; it must be in the vocabulary, as the model has no");
    unsafe {
        assert_invalid(lk_word2vec_text_vector(model.0, text, vector.as_mut_ptr()), words);
        let status = lk_word2vec_nearest_to_text(model.0, text, &mut nearest, 1, &mut found);
        assert_invalid(status, words);
    }
    assert_eq!((vector, found), ([7.0; 5], 7));
}

#[test]
fn a_struct_that_ends_before_the_ngrams_has_none() {
    let struct_size = offset_of!(LkWord2VecOptions, min_n);
    let (older, corpus) = (LkWord2VecOptions { struct_size, ..with_ngrams() }, corpus());
    let _settings = lock_settings();
    let model = Embedding::trained(&older, &corpus);
    assert_eq!(model.bucket_count(), 0);
    assert_eq!(model.content(), Embedding::trained(&quick(), &corpus).content());
}

#[test]
fn each_setting_of_the_ngrams_counts() {
    let changes: [fn(&mut LkWord2VecOptions); 5] = [
        |_| (),
        |options| options.min_n = 1,
        |options| options.max_n = 3,
        |options| options.bucket = 1,
        |options| options.seed = 2,
    ];
    let corpus = TextFile::new("water stone flame");
    let outcomes = changes.map(|change| {
        let mut options = with_ngrams();
        change(&mut options);
        Embedding::trained(&options, &corpus).content()
    });
    assert_eq!(HashSet::from(outcomes).len(), changes.len());
}

#[test]
fn a_cancelled_training_leaves_the_vectors_of_its_rows() {
    let (listener, corpus) = (Listener::new(|report| (report.loss > 0.0).into()), corpus());
    let model = Embedding::new(&listener.attached_to(with_ngrams()), &corpus);
    let before = model.vectors();
    assert_status(model.train(corpus.ptr()), LK_CANCELLED, "");
    assert!(zip(before, model.vectors()).all(|(before, after)| before != after));
    let composed_anew = Embedding::load(model.saved(LK_WORD2VEC_FASTTEXT), LK_WORD2VEC_FASTTEXT);
    assert_eq!(model.content(), composed_anew.content());
}

/// The second model first takes the longer sentences on trust, and then starts anew.
#[test]
fn a_training_that_starts_anew_forgets_the_buckets_too() {
    let text = Stream::new(50, 30_000).text();
    let (longer, _settings) = (text.repeat(2), lock_settings());
    let counted_first = Embedding::new(&with_ngrams(), &TextFile::new(&text));
    assert_ok(Source::lines(&longer).train(&counted_first));
    let on_trust = Source::lines(&text).model(&with_ngrams());
    assert_ok(Source::lines(&longer).train(&on_trust));
    assert!(on_trust.saved(LK_WORD2VEC_FASTTEXT) == counted_first.saved(LK_WORD2VEC_FASTTEXT));
}

#[test]
fn a_run_that_diverges_is_refused() {
    let corpus = corpus();
    for skip_gram in [0, 1] {
        let options = LkWord2VecOptions { skip_gram, alpha: 1e4, ..with_ngrams() };
        assert_invalid(
            Embedding::new(&options, &corpus).train(corpus.ptr()),
            "diverged by epoch 0",
        );
    }
}

#[test]
fn the_rust_interface_answers_for_unknown_words() -> lanekit::Result<()> {
    let mut options = Word2VecOptions::default();
    (options.max_n, options.bucket, options.vector_size) = (6, 5000, 64);
    let (model, mut vector) = (Word2Vec::new(options, corpus().path())?, [0.0; 64]);
    let _settings = lock_settings();
    model.text_vector("flamea!", &mut vector)?;
    let nearest = model.nearest_to_text("flamea!", 1)?;
    assert_eq!(nearest, model.nearest_to_vector(&vector, 1)?);
    assert_eq!((Some(nearest[0].word), model.bucket_count()), (model.find("flamea"), 5000));
    let refused = model.text_vector("flamea", &mut vector[1..]);
    assert!(matches!(refused, Err(Error::InvalidArgument(it)) if it.to_string().contains("63")));
    Ok(())
}
