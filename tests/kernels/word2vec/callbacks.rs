//! The caller's side of the trainer's callbacks.

use std::ffi::{c_char, c_void};
use std::ptr::null;

use lanekit::ffi::lanekit::LkStatus;
use lanekit::ffi::word2vec::*;

use super::owned::Embedding;
use crate::support::{self, Witness};

/// What a source answers.
#[derive(Clone)]
pub enum Reply {
    Words(Vec<Vec<u8>>),
    /// The word `a`, and then NULL.
    NullWord,
    /// NULL, with this count.
    NullArray(usize),
    /// No sentence, and this result.
    Result(i32),
}

impl Reply {
    pub const END: Self = Self::Result(0);

    /// The words between the spaces of `line`.
    pub fn line(line: &str) -> Self {
        Self::Words(line.split_terminator(' ').map(Vec::from).collect())
    }
}

/// A source of sentences, which spoils each one as soon as it may.
pub struct Source<'a> {
    reply: Box<dyn FnMut(usize, usize) -> Reply + 'a>,
    /// The passes that have begun.
    pub passes: usize,
    next_index: u64,
    words: Vec<Vec<u8>>,
    pointers: Vec<*const c_char>,
    witness: Witness,
}

impl<'a> Source<'a> {
    /// `reply` takes the pass, from 0, and the index of the sentence.
    pub fn new(reply: impl FnMut(usize, usize) -> Reply + 'a) -> Self {
        let (reply, witness) = (Box::new(reply), Witness::new());
        Self { reply, passes: 0, next_index: 0, words: vec![], pointers: vec![], witness }
    }

    /// The same `replies` in each pass.
    pub fn of(replies: impl IntoIterator<Item = Reply>) -> Self {
        let replies = Vec::from_iter(replies);
        Self::new(move |_, index| replies.get(index).cloned().unwrap_or(Reply::END))
    }

    pub fn lines(text: &str) -> Self {
        Self::of(text.lines().map(Reply::line))
    }

    pub fn try_model(&mut self, options: &LkWord2VecOptions) -> (LkStatus, Embedding) {
        let context = (&raw mut *self).cast();
        Embedding::try_with(|model| unsafe {
            lk_word2vec_new_from_sentences(options, Some(supply), context, model)
        })
    }

    #[track_caller]
    pub fn model(&mut self, options: &LkWord2VecOptions) -> Embedding {
        Embedding::accepted(self.try_model(options))
    }

    pub fn train(&mut self, model: &Embedding) -> LkStatus {
        unsafe { lk_word2vec_train_on_sentences(model.0, Some(supply), (&raw mut *self).cast()) }
    }
}

/// The callback of the [`Source`] at `context`.
pub unsafe extern "C" fn supply(
    context: *mut c_void,
    index: u64,
    words: *mut *const *const c_char,
    count: *mut usize,
) -> i32 {
    let source = unsafe { &mut *context.cast::<Source>() };
    source.witness.call(index == source.next_index, "a sentence out of order");
    source.passes += usize::from(index == 0);
    source.next_index = index + 1;
    source.words.iter_mut().for_each(|word| word.fill(0));
    let sentence = match (source.reply)(source.passes.saturating_sub(1), index as usize) {
        Reply::Words(sentence) => {
            source.words = sentence.into_iter().map(|word| [word, vec![0]].concat()).collect();
            source.pointers = source.words.iter().map(|word| word.as_ptr().cast()).collect();
            (source.pointers.as_ptr(), source.pointers.len())
        }
        Reply::NullWord => {
            source.pointers = vec![c"a".as_ptr(), null()];
            (source.pointers.as_ptr(), 2)
        }
        Reply::NullArray(count) => (null(), count),
        Reply::Result(result) => {
            source.next_index = 0;
            return result;
        }
    };
    unsafe { (*words, *count) = sentence };
    1
}

pub type Listener<'a> = support::Listener<'a, LkWord2VecProgress>;

impl Listener<'_> {
    /// `options` that report to this listener, which must stay where it is.
    pub fn attached_to(&self, options: LkWord2VecOptions) -> LkWord2VecOptions {
        let (progress, progress_context) = self.callback();
        LkWord2VecOptions { progress, progress_context, ..options }
    }
}
