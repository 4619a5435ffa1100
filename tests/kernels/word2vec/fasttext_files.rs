//! FastText's `.bin` files: those of the peers, lanekit's own, and damaged ones.

use std::iter::zip;

use lanekit::ffi::lanekit::{LK_MALFORMED_FILE, LkStatus};
use lanekit::ffi::word2vec::{LK_WORD2VEC_FASTTEXT as FASTTEXT, *};

use super::owned::{Embedding, FORMATS, quick, with_ngrams};
use crate::support::heap::peak_bytes;
use crate::support::{
    TextFile, assert_invalid, assert_ok, assert_same_bits, assert_status, each_backend,
    filled_pipe, gzipped, lock_settings,
};

const PROGRAM: &[u8] = include_bytes!("../../vectors/fasttext/program.bin");
const GENSIM: &[u8] = include_bytes!("../../vectors/fasttext/gensim.bin");

/// Where some fields of the newer form start.
const VERSION: usize = 4;
const SIZE: usize = 8;
const MODEL: usize = 36;
const BUCKET: usize = 40;
const MAX_N: usize = 48;
const ENTRIES: usize = 64;
const WORDS: usize = 68;
const PRUNE_COUNT: usize = 84;
const DICTIONARY: usize = 92;

/// Where the flags of `GENSIM`'s matrices are. It has 16 words and 37 buckets of size 19.
const OUTPUT: usize = GENSIM.len() - (17 + 16 * 19 * 4);
const INPUT: usize = OUTPUT - (17 + (16 + 37) * 19 * 4);

fn recorded(text: &str) -> impl Iterator<Item = (&str, Vec<f32>)> {
    let lines = text.lines().map(|line| line.split_once(' ').unwrap());
    lines
        .map(|(word, rest)| (word, rest.split_whitespace().map(|it| it.parse().unwrap()).collect()))
}

/// `GENSIM` with other values in some of its 32-bit fields.
fn edited(fields: &[(usize, i32)]) -> Vec<u8> {
    let mut file = GENSIM.to_vec();
    for &(start, value) in fields {
        file[start..][..4].copy_from_slice(&value.to_le_bytes());
    }
    file
}

/// `GENSIM` with another first word, in place of "slowly".
fn with_first_word(word: &[u8]) -> Vec<u8> {
    [&GENSIM[..DICTIONARY], word, &GENSIM[DICTIONARY + "slowly".len()..]].concat()
}

fn load(file: impl AsRef<[u8]>) -> LkStatus {
    Embedding::try_load(TextFile::new(file).ptr(), FASTTEXT).0
}

#[test]
fn the_programs_file_gives_the_programs_vectors() {
    each_backend(|_| {
        let model = Embedding::load(PROGRAM, FASTTEXT);
        assert_eq!((model.words().len(), model.bucket_count()), (20, 61));
        // The program hashes the bytes of a word that is not UTF-8. It also has the word `caf\xe9`.
        let words = model.words();
        let latin_1 = words.iter().position(|word| word.starts_with(r"caf\xe9#")).unwrap();
        assert_eq!(words[latin_1], format!(r"caf\xe9#{latin_1}"));
        let not_utf8 = [
            (&*words[latin_1], vec![-2.1412, 0.23537, 0.85881, 1.9991, 2.2063]),
            (r"\xe4\xbaok", vec![-2.2176, -0.042833, 1.3364, 1.7421, 2.5718]),
        ];
        let printed = recorded(include_str!("../../vectors/fasttext/program.txt"));
        for (word, want) in printed.chain(not_utf8) {
            // It prints five digits.
            let got = model.text_vector(word);
            let agrees = |(got, want): (&f32, &f32)| (got - want).abs() <= 5.1e-5 * want.abs();
            assert!(zip(&got, &want).all(agrees), "{word}: {got:?}, not {want:?}");
        }
    });
}

#[test]
fn gensims_file_gives_gensims_bits_in_every_form() {
    let older = [
        &GENSIM[SIZE..PRUNE_COUNT],
        &GENSIM[DICTIONARY..INPUT],
        &GENSIM[INPUT + 1..OUTPUT],
        &GENSIM[OUTPUT + 1..],
    ];
    let forms = [GENSIM.to_vec(), edited(&[(VERSION, 11)]), older.concat(), gzipped(GENSIM)];
    each_backend(|_| {
        let (_reader, pipe) = filled_pipe(GENSIM);
        let piped = Embedding::accepted(Embedding::try_load(pipe.as_ptr(), FASTTEXT));
        for model in forms.iter().map(|file| Embedding::load(file, FASTTEXT)).chain([piped]) {
            for (word, want) in recorded(include_str!("../../vectors/fasttext/gensim.txt")) {
                assert_same_bits(&model.text_vector(word), &want, word);
            }
            assert!(model.saved(FASTTEXT) == GENSIM);
        }
    });
}

#[test]
fn a_loaded_model_keeps_its_labels_and_the_bytes_of_its_words() {
    // `-qout` has set the flag of an output matrix that is not quantised.
    let mut want = PROGRAM.to_vec();
    assert_eq!(std::mem::take(&mut want[PROGRAM.len() - (17 + 20 * 5 * 4)]), 1);
    assert!(Embedding::load(PROGRAM, FASTTEXT).saved(FASTTEXT) == want);
}

#[test]
fn a_new_model_has_the_header_and_dictionary_that_gensim_writes() {
    let lines = include_str!("../../harness/data/synonyms.txt").to_owned() + "東京 naïve 🐈 a\n";
    let tree = LkWord2VecOptions { hierarchical_softmax: 1, negative: 0, ..with_ngrams() };
    let options = LkWord2VecOptions { vector_size: 19, epochs: 5, bucket: 37, ..tree };
    let file = Embedding::new(&options, &TextFile::new(lines.repeat(20))).saved(FASTTEXT);
    assert_eq!(file.len(), GENSIM.len());
    assert_eq!(file[..INPUT + 17], GENSIM[..INPUT + 17]);
    assert_eq!(file[OUTPUT..][..17], GENSIM[OUTPUT..][..17]);
}

#[test]
fn a_trained_model_comes_back_with_the_same_bits() {
    let corpus = TextFile::new("a bb ccc </s> dddd\nbb é 東京 a\n".repeat(5));
    let tree = LkWord2VecOptions { hierarchical_softmax: 1, ..with_ngrams() };
    let _settings = lock_settings();
    for options in [with_ngrams(), tree, LkWord2VecOptions { negative: 0, ..tree }, quick()] {
        let model = Embedding::trained(&options, &corpus);
        let file = model.saved(FASTTEXT);
        let loaded = Embedding::load(&file, FASTTEXT);
        assert_eq!(loaded.content(), model.content());
        assert_eq!(loaded.bucket_count(), model.bucket_count());
        if options.max_n > 0 {
            assert_same_bits(&loaded.text_vector("cccc"), &model.text_vector("cccc"), "cccc");
        }
        // Each of the seven output rows has learnt, but that the tree has only six nodes.
        let outputs = file[file.len() - 7 * 5 * 4..].chunks(5 * 4);
        let learnt = outputs.filter(|row| row.chunks(4).all(|float| float != [0; 4]));
        assert_eq!(learnt.count(), if options.negative == 0 { 6 } else { 7 });
        assert!(loaded.saved(FASTTEXT) == file);
        assert_invalid(loaded.train(corpus.ptr()), "come from a corpus");
    }
}

#[test]
fn matrices_of_many_reads_come_back_through_gzip() {
    let options = LkWord2VecOptions { bucket: 11_000, ..with_ngrams() };
    let (model, folder) = (Embedding::new(&options, &TextFile::new("a b")), tempfile::tempdir());
    let path = folder.as_ref().unwrap().path().join("model.bin.gz");
    assert_ok(model.save(&path, FASTTEXT));
    let compressed = std::fs::read(path).unwrap();
    assert!(compressed.starts_with(&[0x1F, 0x8B]));
    assert!(Embedding::load(compressed, FASTTEXT).saved(FASTTEXT) == model.saved(FASTTEXT));
}

#[test]
fn the_other_formats_get_the_composed_vectors_and_have_too_little_for_this_one() {
    let model = Embedding::load(GENSIM, FASTTEXT);
    for format in FORMATS {
        let plain = Embedding::load(model.saved(format), format);
        assert_eq!((plain.content(), plain.bucket_count()), (model.content(), 0));
        let file = TextFile::new("old");
        assert_invalid(plain.save(file.path(), FASTTEXT), "no counts and no output vectors");
        assert_eq!(std::fs::read(file.path()).unwrap(), b"old");

        assert_status(load(model.saved(format)), LK_MALFORMED_FILE, "not a FastText model");
        let status = Embedding::try_load(TextFile::new(GENSIM).ptr(), format).0;
        assert_status(status, LK_MALFORMED_FILE, "this is a FastText model");
    }
}

#[test]
fn classifiers_are_refused_by_name() {
    let supervised = include_bytes!("../../vectors/fasttext/supervised.bin");
    let quantised = include_bytes!("../../vectors/fasttext/quantised.ftz");
    assert_status(load(supervised), LK_MALFORMED_FILE, "a supervised FastText model");
    assert_status(load(quantised), LK_MALFORMED_FILE, "a quantised FastText model");
    let pruned = edited(&[(MODEL, 3), (PRUNE_COUNT, 9), (PRUNE_COUNT + 4, 0)]);
    assert_status(load(pruned), LK_MALFORMED_FILE, "a quantised FastText model");
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    let (file, compressed) = (PROGRAM, gzipped(PROGRAM));
    for len in (0..400).chain((400..file.len()).rev().step_by(13)) {
        assert_status(load(&file[..len]), LK_MALFORMED_FILE, "cut short");
        let (_reader, pipe) = filled_pipe(&file[..len]);
        let status = Embedding::try_load(pipe.as_ptr(), FASTTEXT).0;
        assert_status(status, LK_MALFORMED_FILE, "cut short");
    }
    for len in [compressed.len() / 2, compressed.len() - 1] {
        assert_status(load(&compressed[..len]), LK_MALFORMED_FILE, "is cut");
    }
}

#[test]
fn a_header_that_promises_too_much_takes_no_memory() {
    let many = 50_000_000;
    let files = [
        edited(&[(BUCKET, many), (INPUT + 1, 16 + many)]),
        edited(&[(BUCKET, i32::MAX), (SIZE, 65_536)]),
        edited(&[(ENTRIES, i32::MAX), (WORDS, i32::MAX), (SIZE, 65_536)]),
    ];
    for file in files {
        let (plain, compressed) = (TextFile::new(&file), TextFile::new(gzipped(&file)));
        for (file, words) in [(plain, "its header promises"), (compressed, "")] {
            let load = || Embedding::try_load(file.ptr(), FASTTEXT).0;
            let bytes = peak_bytes(|| assert_status(load(), LK_MALFORMED_FILE, words));
            assert!(bytes < 2 << 20, "{bytes} bytes");
        }
    }
}

#[test]
fn each_fault_is_named() {
    let mut damaged = gzipped(GENSIM);
    *damaged.last_mut().unwrap() ^= 1;
    let faults = [
        (edited(&[(VERSION, 13)]), "its version is 13"),
        (edited(&[(SIZE, 0)]), "the size of a vector is 0"),
        (edited(&[(MODEL, 4)]), "the kind of model is 4"),
        (edited(&[(BUCKET, -1)]), "the number of buckets is -1"),
        (edited(&[(MAX_N, 256)]), "max_n is 256"),
        (edited(&[(WORDS, 0)]), "the number of words is 0"),
        (edited(&[(ENTRIES, 17)]), "are not 17 entries"),
        (edited(&[(BUCKET, 36)]), "the input matrix is 53 x 19, but the header promises 52 x 19"),
        (edited(&[(OUTPUT + 1, 15)]), "the output matrix is 15 x 19"),
        (edited(&[(DICTIONARY + 12, 1 << 24)]), "word 1 has type 1, not 0"),
        (with_first_word(b"pour"), "word 2, \"pour\", comes twice"),
        (with_first_word(&[b'x'; 65_536]), "word 1 has more than 65535 bytes"),
        (with_first_word(&[0xFF; 16_384]), "spelt out has more than 65535 bytes"),
        ([GENSIM, b"\n"].concat(), "goes on after its output matrix"),
        (damaged, "gzip data is cut or damaged"),
    ];
    for (file, words) in faults {
        assert_status(load(file), LK_MALFORMED_FILE, words);
    }
    assert_ok(load(with_first_word(&[b'x'; 65_535])));
}

#[test]
fn buckets_that_no_ngram_reaches_are_kept_but_answer_for_no_word() {
    let file = edited(&[(MAX_N, 2)]);
    let model = Embedding::load(&file, FASTTEXT);
    assert_eq!(model.bucket_count(), 0);
    assert!(model.saved(FASTTEXT) == file);
}
