//! The reader of corpora.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ffi::{CString, c_char, c_void};

use lanekit::ffi::lanekit::*;
use lanekit::ffi::word2vec::*;

use super::embedding::Embedding;
use super::support::*;
use super::{Outcome, text};

type Sentences = Vec<Vec<*const c_char>>;

/// The input is a file, with [repeats](expanded).
pub fn check(input: &[u8]) -> Outcome {
    let (mut rng, bytes) = (settings_for(input), expanded(input));
    let (file, options) = (File::inflating_to(&bytes), options(&mut rng));
    let new = || {
        Embedding::new(lk_word2vec_free, |it| unsafe { lk_word2vec_new(&options, file.ptr(), it) })
    };
    let sentences = match text::parse_lines(&bytes, Some) {
        Ok(sentences) => sentences,
        Err(place) => {
            file.assert_refused(status_of(&new()), LK_MALFORMED_FILE, place);
            return Outcome::Refused;
        }
    };
    let words = vocabulary(&sentences, options.min_count);
    if words.is_empty() {
        file.assert_refused(status_of(&new()), LK_INVALID_ARGUMENT, Place::Anywhere);
        return Outcome::Refused;
    }

    let (model, twin) = (accepted(new()), accepted(new()));
    assert_eq!(model.words(), words);
    // Training tells whether the sentences and their order are right too.
    assert_ok(unsafe { lk_word2vec_train(model.ptr, file.ptr()) });
    train_on_sentences(&twin, &sentences);
    assert_eq!(model.vectors(), twin.vectors());
    model.check_uses(&mut rng);
    Outcome::Accepted
}

fn options(rng: &mut fastrand::Rng) -> LkWord2VecOptions {
    LkWord2VecOptions {
        vector_size: rng.u32(1..20),
        window: rng.u32(1..4),
        min_count: rng.u32(..3),
        epochs: 1,
        negative: 1,
        sample: if rng.bool() { 0.0 } else { 0.1 },
        hierarchical_softmax: rng.u8(..2),
        skip_gram: rng.u8(..2),
        share_negatives: rng.u8(..2),
        workers: 1,
        ..Default::default()
    }
}

/// The words by falling count. Of two with the same count, the one first seen later comes first.
fn vocabulary<'a>(sentences: &[Vec<&'a str>], min_count: u32) -> Vec<&'a str> {
    let mut tallies = HashMap::new();
    for (arrival, &word) in sentences.iter().flatten().enumerate() {
        tallies.entry(word).or_insert((0, arrival)).0 += 1;
    }
    tallies.retain(|_, (count, _)| *count >= min_count);
    let mut words = Vec::from_iter(tallies.keys().copied());
    words.sort_by_key(|word| Reverse(tallies[word]));
    words
}

fn train_on_sentences(model: &Embedding, sentences: &[Vec<&str>]) {
    unsafe extern "C" fn next(
        context: *mut c_void,
        index: u64,
        words: *mut *const *const c_char,
        count: *mut usize,
    ) -> i32 {
        unsafe {
            let sentences = &*context.cast::<Sentences>();
            let Some(sentence) = sentences.get(index as usize) else { return 0 };
            (*words, *count) = (sentence.as_ptr(), sentence.len());
        }
        1
    }
    let owned = |words: &Vec<_>| Vec::from_iter(words.iter().map(|&it| CString::new(it).unwrap()));
    let texts = Vec::from_iter(sentences.iter().map(owned));
    let mut pointers: Sentences =
        texts.iter().map(|words| words.iter().map(|word| word.as_ptr()).collect()).collect();
    let context = (&raw mut pointers).cast();
    assert_ok(unsafe { lk_word2vec_train_on_sentences(model.ptr, Some(next), context) });
}
