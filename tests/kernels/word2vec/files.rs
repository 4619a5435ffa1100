//! Reading a corpus.

use std::ffi::c_char;

use lanekit::ffi::lanekit::{LK_MALFORMED_FILE, LkStatus};
use lanekit::ffi::word2vec::LkWord2VecOptions;

use super::owned::{Embedding, quick};
use crate::support::{
    TextFile, assert_invalid, assert_status, check_unusable_files, each_backend, filled_pipe,
    last_error, respellings,
};

/// The second word starts with a character of three bytes, which a read can split.
const CLEAN: &str = "the 東京 cat naïve\nкот the cat 🐈\nThe cat, no-break قط the\n";

/// The words and vectors after training on `text`, which also depend on where sentences end.
fn outcome(options: LkWord2VecOptions, text: &str) -> (Vec<String>, Vec<u32>) {
    Embedding::trained(&options, &TextFile::new(text)).content()
}

/// The status for a corpus that must be refused, and so must give no model.
fn refusal(corpus: *const c_char) -> LkStatus {
    let (status, embedding) = Embedding::try_new(&quick(), corpus);
    assert!(embedding.0.is_null());
    status
}

#[test]
fn words_of_any_script_are_taken_as_they_are() {
    let words = ["the", "cat", "قط", "no-break", "cat,", "The", "🐈", "кот", "naïve", "東京"];
    let embedding = Embedding::new(&quick(), &TextFile::new(CLEAN));
    assert_eq!(embedding.words(), words);
    assert!(words.iter().map(|text| embedding.find(text)).eq(0..10));
}

#[test]
fn every_spelling_gives_the_same_vectors() {
    each_backend(|_| {
        let clean = outcome(quick(), CLEAN);
        assert_ne!(outcome(quick(), &CLEAN.replace('\n', " ")), clean);
        for (name, text) in respellings(CLEAN) {
            assert_eq!(outcome(quick(), &text), clean, "{name}");
        }
    });
}

#[test]
fn a_long_line_is_cut_into_sentences_of_10000_words() {
    let options = LkWord2VecOptions { window: 1, negative: 1, epochs: 1, ..quick() };
    let (sentence, rest) = ("a b c d e ".repeat(2000), "f g a h");
    each_backend(|_| {
        let [whole, cut] = ["", "\n"].map(|end| outcome(options, &[&sentence, end, rest].concat()));
        assert_eq!(whole, cut);
    });
}

#[test]
fn a_word_has_at_most_65535_bytes() {
    let longest = "x".repeat(65_535);
    let embedding = Embedding::new(&quick(), &TextFile::new(format!("a\n{longest} a")));
    assert_eq!(embedding.find(&longest), 1);
    let too_long = TextFile::new(format!("a\n{longest}x a"));
    assert_status(refusal(too_long.ptr()), LK_MALFORMED_FILE, "line 2:");
    assert!(last_error().contains("65535"), "{}", last_error());
}

#[test]
fn neither_wide_spaces_nor_marks_count_towards_the_length_of_a_word() {
    let longest = "x".repeat(65_535);
    let many_marks = "\u{feff}".repeat(30_000);
    for before in ["", "\u{a0}", "\u{feff}", "\u{a0}\u{feff}", &many_marks] {
        for after in [" ", "\u{a0}", "\u{3000}"] {
            let corpus = |word: &str| TextFile::new(format!("a {before}{word}{after}a"));
            assert_eq!(Embedding::new(&quick(), &corpus(&longest)).words(), ["a", &longest]);
            for too_long in ["x", "東"].map(|end| corpus(&[&longest, end].concat())) {
                assert_status(refusal(too_long.ptr()), LK_MALFORMED_FILE, "line 1: more than");
            }
        }
    }
}

#[test]
fn a_mark_is_dropped_after_any_space() {
    let corpus = TextFile::new("a \u{feff}a\u{3000}\u{feff}a\u{a0}\u{feff}");
    assert_eq!(Embedding::new(&quick(), &corpus).words(), ["a"]);
}

#[test]
fn unusable_files_are_refused() {
    let embedding = Embedding::new(&quick(), &TextFile::new(CLEAN));
    let before = embedding.content();
    let readers: [&dyn Fn(*const c_char) -> LkStatus; 2] =
        [&refusal, &|corpus| embedding.train(corpus)];
    for read in readers {
        check_unusable_files("`corpus`", CLEAN, read);
        for empty in ["", "\u{feff}", " \n\t\r\n"] {
            assert_status(read(TextFile::new(empty).ptr()), LK_MALFORMED_FILE, "no word");
        }
    }
    assert_eq!(embedding.content(), before);
}

#[test]
fn a_pipe_is_refused_as_it_cannot_be_read_again() {
    let (_pipe, path) = filled_pipe(CLEAN);
    let embedding = Embedding::new(&quick(), &TextFile::new(CLEAN));
    assert_invalid(embedding.train(path.as_ptr()), "it must be a regular file");
}

#[test]
fn a_fault_late_in_a_corpus_leaves_the_model_as_it_was() {
    let options = LkWord2VecOptions { window: 1, negative: 1, ..quick() };
    let embedding = Embedding::new(&options, &TextFile::new(CLEAN));
    let before = embedding.content();
    // More than a batch of words comes first.
    let corpus = TextFile::new(["the cat\n".repeat(6000).as_bytes(), b"caf\xE9"].concat());
    assert_status(embedding.train(corpus.ptr()), LK_MALFORMED_FILE, "line 6001:");
    assert!(embedding.content() == before, "a refused call changed the vectors");
}
