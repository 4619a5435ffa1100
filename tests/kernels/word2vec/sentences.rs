//! Training on the caller's sentences.

use std::ptr::{null, null_mut};

use lanekit::ffi::lanekit::{LK_CANCELLED, LK_INVALID_ARGUMENT, LkStatus};
use lanekit::ffi::word2vec::*;

use super::callbacks::{Reply, Source, supply};
use super::owned::{Embedding, quick};
use super::tally::{assert_every_target_once, idle_model, uneven_corpus};
use crate::support::{
    TextFile, assert_invalid, assert_ok, assert_status, each_backend, last_error, lock_settings,
};

fn assert_same_as_a_file(options: LkWord2VecOptions, text: &str) {
    let want = Embedding::trained(&options, &TextFile::new(text));
    let mut source = Source::lines(text);
    let got = source.model(&options);
    assert_eq!(source.passes, 1);
    assert_ok(source.train(&got));
    assert_eq!(source.passes, 1 + options.epochs as usize);
    assert!(got.content() == want.content(), "{options:?}");
    assert_eq!(got.losses(), want.losses());
}

#[test]
fn sentences_give_the_bits_of_a_file() {
    let text = "\nthe 東京 cat rare\n\n\nкот the cat 東京\nthe\ncat кот the\n\n";
    each_backend(|_| {
        for (skip_gram, hierarchical_softmax) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let usual = LkWord2VecOptions { min_count: 2, sample: 0.1, ..quick() };
            let options = LkWord2VecOptions { skip_gram, hierarchical_softmax, ..usual };
            assert_same_as_a_file(options, text);
        }
    });
}

#[test]
fn many_sentences_and_large_ones_give_the_bits_of_a_file() {
    let around_the_cut = [9_999, 10_000, 10_001, 20_000, 3].map(|n| uneven_corpus(n, usize::MAX));
    let gaps = uneven_corpus(25_000, 30).replace('\n', "\n\n\n") + &"\n".repeat(25_000) + "a b";
    let _settings = lock_settings();
    for text in [around_the_cut.join("\n"), gaps, uneven_corpus(35_000, usize::MAX)] {
        assert_same_as_a_file(LkWord2VecOptions { sample: 0.05, ..quick() }, &text);
    }
}

#[test]
fn words_are_taken_as_they_are() {
    let longest = "x".repeat(65_535);
    let words = ["new york", " a", "a", "a\n", "\t", "\u{feff}a", &longest];
    let mut source = Source::of([Reply::NullArray(0), Reply::Words(words.map(Vec::from).into())]);
    let model = source.model(&quick());
    assert!(model.words().iter().rev().eq(words));
    let before = model.vectors();
    assert_ok(source.train(&model));
    assert!(model.vectors().iter().zip(&before).all(|(after, before)| after != before));
}

/// More than a piece of them, so that the end is not part of what tells two corpora apart.
fn long_text() -> String {
    uneven_corpus(35_000, 30)
}

#[test]
fn sentences_that_only_start_like_the_counted_ones_are_counted_anew() {
    let (text, _settings) = (long_text(), lock_settings());
    let shorter = &text[..text[..text.len() * 2 / 3].rfind('\n').unwrap()];
    for (counted, trained) in [(shorter, &text[..]), (&text, shorter)] {
        let [want, got] = [(); 2].map(|()| Source::lines(counted).model(&quick()));
        assert_ok(want.train(TextFile::new(trained).ptr()));
        assert_ok(Source::lines(trained).train(&got));
        assert!(got.content() == want.content() && got.losses() == want.losses());
    }
}

#[test]
fn a_late_fault_in_the_training_of_a_new_model_leaves_it_as_new() {
    let (text, _settings) = (uneven_corpus(200_000, 30), lock_settings());
    let [model, untouched] = [(); 2].map(|()| Source::lines(&text).model(&quick()));
    let mut faulty = Source::of(text.lines().map(Reply::line).chain([Reply::NullWord]));
    assert_invalid(faulty.train(&model), "NULL");
    assert!(model.content() == untouched.content() && faulty.passes == 1);
    [&model, &untouched].into_iter().for_each(|it| assert_ok(Source::lines(&text).train(it)));
    assert!(model.content() == untouched.content());
}

#[test]
fn passes_may_differ() {
    // The passes that train are far longer, or far shorter, than the one that counts.
    for (counted, trained) in [(1, 300), (300, 1)] {
        let options = LkWord2VecOptions { skip_gram: 1, ..quick() };
        let reply = |pass, index| match index < if pass == 0 { counted } else { trained } {
            true => Reply::line("a b c"),
            false => Reply::END,
        };
        let model = idle_model(options);
        assert_ok(Source::new(reply).train(&model));
        assert_every_target_once(&model, &options, &"a b c\n".repeat(trained));
    }
}

/// Each reply that ends a call, with the status and the words of the message.
fn faults() -> [(Reply, LkStatus, &'static str); 6] {
    [
        (Reply::NullArray(2), LK_INVALID_ARGUMENT, "NULL"),
        (Reply::NullWord, LK_INVALID_ARGUMENT, "NULL"),
        (Reply::Words(vec![b"caf\xE9".into()]), LK_INVALID_ARGUMENT, "UTF-8"),
        (Reply::line(&"x".repeat(65_536)), LK_INVALID_ARGUMENT, "65535"),
        (Reply::Result(-1), LK_CANCELLED, ""),
        (Reply::Result(2), LK_CANCELLED, ""),
    ]
}

/// Asserts that `call` ends at each fault in sentence `at` of pass `in_pass`.
fn check_faults(in_pass: usize, at: usize, call: impl Fn(&mut Source) -> LkStatus) {
    for (fault, status, words) in faults() {
        let mut latest = (0, 0);
        let mut source = Source::new(|pass, index| {
            latest = (pass, index);
            match index {
                _ if latest == (in_pass, at) => fault.clone(),
                _ if index <= at + 1 => Reply::line("a b c a b c a b c a"),
                _ => Reply::END,
            }
        });
        assert_status(call(&mut source), status, words);
        let named = last_error().contains(&format!("sentence {at}"));
        assert!(named || status == LK_CANCELLED, "{}", last_error());
        drop(source);
        assert_eq!(latest, (in_pass, at));
    }
}

#[test]
fn a_bad_sentence_is_refused_before_a_weight_changes() {
    check_faults(0, 7, |source| source.try_model(&quick()).0);
    let model = Source::lines("a b c").model(&quick());
    let before = model.content();
    check_faults(0, 1100, |source| source.train(&model));
    assert_eq!(model.content(), before);
}

#[test]
fn a_source_that_fails_during_training_leaves_a_usable_model() {
    for (workers, pass, at) in [(1, 1, 0), (1, 2, 2500), (3, 1, 0), (3, 2, 4500)] {
        let model = Source::lines("a b c").model(&LkWord2VecOptions { workers, ..quick() });
        check_faults(pass, at, |source| source.train(&model));
        assert_eq!(model.losses().len(), pass - 1);
        assert_ok(Source::lines("a b c").train(&model));
        assert!(model.is_finite() && model.losses().len() == 2);
    }
}

#[test]
fn a_pass_without_words_is_refused() {
    for (workers, dry_pass, empty_sentences) in [(1, 0, 0), (1, 0, 3), (1, 1, 3), (3, 2, 0)] {
        let options = LkWord2VecOptions { workers, epochs: 3, ..quick() };
        let dry = || {
            Source::new(|pass, index| match index {
                0 if pass < dry_pass => Reply::line("a b"),
                _ if index < empty_sentences => Reply::line(""),
                _ => Reply::END,
            })
        };
        let (model, mut source) = (Source::lines("a b").model(&options), dry());
        assert_invalid(source.train(&model), "no word");
        assert_eq!(source.passes, dry_pass + 1);
        if dry_pass == 0 {
            assert_invalid(dry().try_model(&options).0, "no word");
        }
    }
}

#[test]
fn bad_arguments_are_refused() {
    let mut source = Source::lines("a b");
    let model = source.model(&quick());
    assert_invalid(source.try_model(&LkWord2VecOptions { window: 0, ..quick() }).0, "window` is 0");
    let choosy = LkWord2VecOptions { min_count: 2, ..quick() };
    assert_invalid(source.try_model(&choosy).0, "min_count` is 2");
    assert_invalid(Source::lines("other words").train(&model), "vocabulary");
    let context = (&raw mut source).cast();
    unsafe {
        let new = |next, model| lk_word2vec_new_from_sentences(null(), next, context, model);
        assert_invalid(Embedding::try_with(|model| new(None, model)).0, "`next`");
        assert_invalid(new(Some(supply), null_mut()), "`model`");
        assert_invalid(lk_word2vec_train_on_sentences(model.0, None, context), "`next`");
        assert_invalid(
            lk_word2vec_train_on_sentences(null_mut(), Some(supply), context),
            "`model`",
        );
    }
}
