//! The checks of the fuzz targets, on a few thousand inputs that are the same on every run.

#![allow(clippy::undocumented_unsafe_blocks, reason = "each block calls the C ABI on local values")]

mod checks;

use std::sync::{Mutex, PoisonError};
use std::{fs, panic};

use checks::{Outcome, support};
use fastrand::Rng;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fuzzed");

/// Checks each input, and that at least a tenth are accepted and a tenth refused.
fn check_all(check: fn(&[u8]) -> Outcome, inputs: impl Iterator<Item = Vec<u8>>) {
    // The checks switch the back end of the whole process.
    static BACK_END: Mutex<()> = Mutex::new(());
    let _back_end = BACK_END.lock().unwrap_or_else(PoisonError::into_inner);
    let outcomes = Vec::from_iter(inputs.map(|input| {
        panic::catch_unwind(|| check(&input))
            .unwrap_or_else(|_| panic!("the input is b\"{}\"", input.escape_ascii()))
    }));
    for outcome in [Outcome::Accepted, Outcome::Refused] {
        let (count, all) = (outcomes.iter().filter(|&&it| it == outcome).count(), outcomes.len());
        assert!(10 * count > all, "only {count} of {all} inputs were {outcome:?}");
    }
}

fn random_bytes(rng: &mut Rng, len: usize) -> Vec<u8> {
    (0..len).map(|_| rng.u8(..)).collect()
}

/// The words of a dictionary for libFuzzer: quoted lines, with escapes such as `\x0A`.
fn words(dictionary: &str) -> Vec<Vec<u8>> {
    let word = |line: &str| {
        let mut pieces = line.trim_matches('"').split("\\x");
        let start = pieces.next().unwrap().bytes();
        let escaped = pieces.flat_map(|piece| {
            [u8::from_str_radix(&piece[..2], 16).unwrap()].into_iter().chain(piece[2..].bytes())
        });
        start.chain(escaped).collect()
    };
    let text = fs::read_to_string(format!("{FOLDER}/words/{dictionary}.dict")).unwrap();
    text.lines().map(word).collect()
}

/// Changes a digit, or puts a random byte, a word or another part of the input at some place.
fn mutate(input: &mut Vec<u8>, words: &[Vec<u8>], rng: &mut Rng) {
    let [place, source] = [1, 30].map(|most| {
        let start = rng.usize(..=input.len());
        start..input.len().min(start + rng.usize(..=most))
    });
    let new = match rng.u8(..8) {
        0 => vec![],
        1 => random_bytes(rng, 1),
        2 => input[source].to_vec(),
        3..6 => rng.choice(words).unwrap().clone(),
        _ => {
            let digit = input[place.start..].iter_mut().find(|byte| byte.is_ascii_digit());
            return digit.into_iter().for_each(|digit| *digit = rng.u8(b'0'..=b'9'));
        }
    };
    input.splice(place, new);
}

/// The seeds of a target, then mutations of them, and now and then random bytes.
fn files(target: &str, dictionary: &str, cases: usize) -> impl Iterator<Item = Vec<u8>> {
    let paths = fs::read_dir(format!("{FOLDER}/seeds/{target}")).unwrap();
    let mut seeds = Vec::from_iter(paths.map(|it| fs::read(it.unwrap().path()).unwrap()));
    seeds.sort();
    let (words, mut rng) = (words(dictionary), Rng::with_seed(1));
    seeds.clone().into_iter().chain((0..cases).map(move |case| {
        let mut input = rng.choice(&seeds).unwrap().clone();
        (0..rng.u8(1..3)).for_each(|_| mutate(&mut input, &words, &mut rng));
        if case % 16 == 0 { random_bytes(&mut rng, case % 100) } else { input }
    }))
}

#[test]
fn libffm_files_agree_with_a_naive_reader() {
    check_all(checks::libffm::check, files("libffm", "text", 400));
}

#[test]
fn models_agree_with_a_naive_reader() {
    check_all(checks::ffm_model::check, files("ffm_model", "ffm_model", 400));
}

#[test]
fn vector_files_agree_with_a_naive_reader() {
    check_all(checks::vectors::check, files("vectors", "text", 400));
}

#[test]
fn fasttext_files_agree_with_a_naive_reader() {
    check_all(checks::fasttext::check, files("fasttext", "fasttext", 1000));
}

#[test]
fn corpora_agree_with_a_naive_reader() {
    check_all(checks::corpus::check, files("corpus", "text", 200));
}

#[test]
fn descriptors_agree_with_a_naive_model() {
    let mut rng = Rng::with_seed(1);
    check_all(checks::tensors::check, (0..4000).map(|case| random_bytes(&mut rng, 200 + case % 8)));
}
