//! Vector files whose words hold spaces, and those that only seem to.

use fastrand::Rng;
use lanekit::ffi::lanekit::{LK_MALFORMED_FILE, LK_OK};
use lanekit::ffi::word2vec::{
    LK_WORD2VEC_BINARY as BINARY, LK_WORD2VEC_HEADERLESS as HEADERLESS, LK_WORD2VEC_TEXT as TEXT,
};

use super::loading::assert_malformed;
use super::owned::{Embedding, binary_file, numbered_words};
use crate::support::{TextFile, assert_status, bits, floats};

fn content(words: &[impl ToString], values: &[f32]) -> (Vec<String>, Vec<u32>) {
    (words.iter().map(ToString::to_string).collect(), bits(values))
}

/// A binary file as word2vec.c writes it, with LF after each vector.
fn with_line_feeds(words: &[&str], values: &[f32]) -> Vec<u8> {
    let later = words[1..].iter().map(|word| format!("\n{word}"));
    let words = Vec::from_iter([words[0].into()].into_iter().chain(later));
    [binary_file(&words, values), vec![b'\n']].concat()
}

/// Whether a binary file is read. If so, that must be right, and if not, the cause must be given.
#[track_caller]
fn is_read(file: &[u8], words: &[&str], values: &[f32]) -> bool {
    let (status, model) = Embedding::try_load(TextFile::new(file).ptr(), BINARY);
    match status {
        LK_OK => assert_eq!(model.content(), content(words, values)),
        _ => assert_status(status, LK_MALFORMED_FILE, "space"),
    }
    status == LK_OK
}

#[test]
fn words_may_hold_spaces() {
    let words = [
        "route 66",
        "new york",
        " ",
        ". . .",
        "at name@domain.com",
        "to infinity",
        "the",
        "top 10 songs",
        "the 3rd",
        "a\tb",
        "",
        "a\rb",
    ];
    let values = floats(1, 25 * words.len());
    let want = content(&words, &values);
    let line = |(word, vector): (&&str, &[f32])| {
        format!("{word}{}\n", String::from_iter(vector.iter().map(|x| format!(" {x}"))))
    };
    let lines = String::from_iter(words.iter().zip(values.chunks(25)).map(line));
    assert_eq!(Embedding::load(format!("12 25\n{lines}"), TEXT).content(), want);
    assert_eq!(Embedding::load(lines, HEADERLESS).content(), want);
    assert_eq!(Embedding::load(binary_file(&words, &values), BINARY).content(), want);
    assert_eq!(Embedding::load(with_line_feeds(&words, &values), BINARY).content(), want);
}

#[test]
fn a_tab_sets_any_number_in_a_word_apart() {
    let want = content(&["web 2.0", "route 66", "the"], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    let lines = "web 2.0\t1\t2\nroute 66\t3\t4\nthe\t5\t6";
    for lines in [lines.into(), lines.replace("1\t", "1 ").replace("5\t", "5 ")] {
        assert_eq!(Embedding::load(format!("3 2\n{lines}"), TEXT).content(), want);
        assert_eq!(Embedding::load(lines, HEADERLESS).content(), want);
    }
}

#[test]
fn the_first_space_ends_a_word_wherever_the_numbers_then_fit() {
    for (second, value) in [("0.1", 0.1), ("1", 1.0)] {
        let lines = format!("a 0\t0.5\t0.25\nb {second}\t0.2\t0.3\n");
        let want = content(&["a", "b"], &[0.0, 0.5, 0.25, value, 0.2, 0.3]);
        assert_eq!(Embedding::load(format!("2 3\n{lines}"), TEXT).content(), want);
        assert_eq!(Embedding::load(lines, HEADERLESS).content(), want);
    }
}

#[test]
fn the_first_word_may_hold_a_cr() {
    for (word, end) in ["\r", "a\rb", "a\r"].into_iter().flat_map(|it| [(it, "\n"), (it, "\r\n")]) {
        let model = Embedding::load(format!("{word} 0.5 0.25{end}b 0.1 0.2{end}"), HEADERLESS);
        assert_eq!(model.content(), content(&[word, "b"], &[0.5, 0.25, 0.1, 0.2]));
    }
}

#[test]
fn a_number_that_may_be_one_too_many_joins_no_word() {
    let lines = [
        "web 2.0 0.5 0.25",
        "word -1 0.5 0.25",
        "word 1e-5 0.5 0.25",
        "word nan 0.5 0.25",
        "word 1 2 3",
        "word 1 0.5 0",
        "word\t66\t0.5\t0.25",
        "joined 1 2 lines 0.5 0.25",
        "joined 1 2lines 3 4",
        "joined 0.5 0.25lines 0.5 0.25",
        "joined\t0.5\t0.25\tlines\t0.5\t0.25",
        "joined 0.5 0.25 lines\t0.5\t0.25",
        " route 66 0.5 0.25",
    ];
    for line in lines {
        assert_malformed(format!("2 2\na 0.5 0.25\n{line}\n"), TEXT, "line 3:");
        assert_malformed(format!("a 0.5 0.25\n{line}\n"), HEADERLESS, "line 2:");
    }
}

#[test]
fn a_first_line_keeps_its_whole_numbers_unless_another_line_is_clearly_shorter() {
    for second in ["b 2 0.25", "b 2.0 0.25"] {
        let model = Embedding::load(format!("a 1 0.5\n{second}"), HEADERLESS);
        assert_eq!(model.content(), content(&["a", "b"], &[1.0, 0.5, 2.0, 0.25]));
    }
    assert_malformed("a 1 0.5 0.5\nb 2 0.5 0.5\nc 3 0.5", HEADERLESS, "line 3:");
}

#[test]
fn a_binary_word_with_a_space_is_read_before_a_long_vector() {
    let spaced = [" ", " a", "a b", "a b c", "new york", "a cat", "of the year", "東 京"];
    for size in [16, 17, 20, 50, 300] {
        for (seed, word) in (0..400).zip(spaced.iter().cycle()) {
            let mut words = vec!["one", "the", "2024", "two"];
            words.insert(seed as usize / 8 % 5, word);
            let values = floats(1000 * size as u64 + seed, size * words.len());
            assert!(is_read(&with_line_feeds(&words, &values), &words, &values), "{words:?}");
            // A space in the last float can make the plain reading valid, and wild further on.
            let may_be_refused = values
                .chunks(size)
                .zip(&words)
                .any(|(vector, it)| it == word && vector[size - 1].to_le_bytes().contains(&b' '));
            let file = binary_file(&words, &values);
            assert!(is_read(&file, &words, &values) || may_be_refused, "{words:?} of size {size}");
        }
    }
}

#[test]
fn a_space_and_the_empty_word_are_never_taken_for_each_other() {
    for (size, seed) in (1..=20).flat_map(|size| (0..40).map(move |seed| (size, seed))) {
        let mut values = floats(100 * size as u64 + seed, 3 * size);
        let words = ["a", " ", "the"];
        assert!(is_read(&binary_file(&words, &values), &words, &values) || size < 8);
        // The vector of the empty word starts with the byte of a space.
        values[size] = f32::from_bits(values[size].to_bits() & !0xff | 0x20);
        let words = ["a", "", "the"];
        assert!(is_read(&binary_file(&words, &values), &words, &values));
    }
}

/// The last float can also be read as the start of the next word.
#[test]
fn a_valid_plain_reading_of_short_vectors_stands_unless_a_word_speaks_against_it() {
    let [text, tame] = [*b"cat ", *b"kkk="].map(f32::from_le_bytes);
    let file = binary_file(&["the", "a cat", "of"], &[tame; 3]);
    assert!(is_read(&file, &["the", "a", "kkk=of"], &[tame, text, tame]));
    for words in [["a", "a cat", "of"], ["the", "of", "a cat"]] {
        assert!(is_read(&binary_file(&words, &[tame; 3]), &words, &[tame; 3]));
    }
    // The word that proves the doubt right comes long after it.
    let mut words = numbered_words(100);
    (words[1], words[99]) = ("a cat".into(), "the dog".into());
    let file = binary_file(&words, &[tame; 100]);
    assert_malformed(file, BINARY, "word 2: the word may be \"a\" or \"a cat\"");
}

#[test]
fn a_long_vector_that_chance_makes_tame_when_shifted_stays_as_it_is() {
    let words = ["a", "b", "2024th", "c"];
    // Equal floats all turn tame together.
    let mut values = vec![0.3; 4 * 16];
    values[16..32].fill(f32::from_le_bytes(*b"= kk"));
    assert!(is_read(&binary_file(&words, &values), &words, &values));
    // A tiny float may spell a word, where the vectors before or after it have tiny floats too.
    for other in [5, 60] {
        let mut values = vec![0.3; 4 * 16];
        (values[16], values[other]) = (f32::from_le_bytes(*b"cat "), 1e-12);
        assert!(is_read(&binary_file(&words, &values), &words, &values));
    }
}

#[test]
fn floats_that_look_like_the_rest_of_a_word_stay_floats() {
    let words = ["the", "東京", "naïve"];
    for (first, size) in [(*b"abc ", 25), (*b"a bq", 2)] {
        let mut values = vec![0.3; 3 * size];
        values[size] = f32::from_le_bytes(first);
        assert_eq!(Embedding::of(&words, &values).content(), content(&words, &values));
    }
}

#[test]
fn binary_files_without_such_words_load_whatever_their_floats() {
    let kinds: [fn(&mut Rng) -> f32; 4] = [
        |rng| rng.f32().powi(12),
        |rng| rng.f32() - 0.5,
        |rng| (rng.f32() - 0.5) * 10f32.powi(rng.i32(0..45)),
        |rng| f32::from_bits(rng.u32(..)),
    ];
    // Letters, and digits, which make tame floats.
    let words = numbered_words(5000);
    let words = Vec::from_iter(words.iter().map(|word| &word[word.len() % 2..]));
    let mut rng = Rng::with_seed(1);
    for (size, kind) in [1, 2, 3, 5, 10, 50].into_iter().flat_map(|it| kinds.map(|kind| (it, kind)))
    {
        let values = Vec::from_iter((0..size * words.len()).map(|_| kind(&mut rng)));
        assert!(is_read(&binary_file(&words, &values), &words, &values), "{size}");
        assert!(is_read(&with_line_feeds(&words, &values), &words, &values), "{size}");
    }
}

/// A small file has too few other vectors to show that wild floats are usual in it.
#[test]
fn small_binary_files_of_wild_floats_load() {
    let (words, mut rng) = (["a", "2024th", "1999th", "1066th"], Rng::with_seed(1));
    for size in (1..=4).cycle().take(2000) {
        let mut values = floats(rng.u64(..), size * words.len());
        let mut bytes = [(); 4].map(|()| rng.u8(b'!'..=b'~'));
        bytes[rng.usize(..4)] = b' ';
        values[size * rng.usize(..words.len())] = f32::from_le_bytes(bytes);
        assert!(is_read(&binary_file(&words, &values), &words, &values), "{values:?}");
    }
}

#[test]
fn a_binary_word_that_is_not_utf8_after_its_space_is_refused() {
    let mut values = floats(1, 50);
    values[23..25].fill(f32::from_le_bytes(*b"kkk="));
    assert_malformed(binary_file(&[&b"le caf\xE9"[..], b"a"], &values), BINARY, "word 1: the text");
}
