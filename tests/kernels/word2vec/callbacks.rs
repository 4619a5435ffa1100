//! The caller's side of the trainer's callbacks. A panic cannot leave a callback, so each notes a
//! breach of the contract, which fails the test when it is dropped.

use std::ffi::{c_char, c_void};
use std::ptr::null;
use std::sync::Mutex;
use std::thread::{self, ThreadId};

use lanekit::ffi::lanekit::LkStatus;
use lanekit::ffi::word2vec::*;

use super::owned::Embedding;

struct Witness {
    caller: ThreadId,
    breach: Option<&'static str>,
}

impl Witness {
    fn new() -> Self {
        Self { caller: thread::current().id(), breach: None }
    }

    /// Notes a call, which is the `breach` unless it is `in_order`.
    fn call(&mut self, in_order: bool, breach: &'static str) {
        let elsewhere = thread::current().id() != self.caller;
        let now = elsewhere.then_some("a call on another thread").or((!in_order).then_some(breach));
        self.breach = self.breach.or(now);
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        assert!(self.breach.is_none() || thread::panicking(), "{:?}", self.breach);
    }
}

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

struct Hearing<'a> {
    answer: Box<dyn FnMut(&LkWord2VecProgress) -> i32 + 'a>,
    reports: Vec<LkWord2VecProgress>,
    cancelled: bool,
    witness: Witness,
}

/// Keeps the reports of progress, and answers each.
pub struct Listener<'a>(Mutex<Hearing<'a>>);

impl<'a> Listener<'a> {
    pub fn new(answer: impl FnMut(&LkWord2VecProgress) -> i32 + 'a) -> Self {
        let (answer, witness) = (Box::new(answer), Witness::new());
        Self(Mutex::new(Hearing { answer, reports: vec![], cancelled: false, witness }))
    }

    /// `options` that report to this listener, which must stay where it is.
    pub fn attached_to(&self, options: LkWord2VecOptions) -> LkWord2VecOptions {
        let progress_context = (&raw const *self).cast_mut().cast();
        LkWord2VecOptions { progress: Some(hear), progress_context, ..options }
    }

    /// The reports since the last time. After a cancellation, only this makes it expect more.
    pub fn take(&self) -> Vec<LkWord2VecProgress> {
        let mut hearing = self.0.lock().unwrap();
        hearing.cancelled = false;
        std::mem::take(&mut hearing.reports)
    }
}

unsafe extern "C" fn hear(context: *mut c_void, progress: *const LkWord2VecProgress) -> i32 {
    let (listener, progress) = unsafe { (&*context.cast::<Listener>(), *progress) };
    let hearing = &mut *listener.0.lock().unwrap();
    hearing.witness.call(!hearing.cancelled, "a report after the cancellation");
    hearing.reports.push(progress);
    let answer = (hearing.answer)(&progress);
    hearing.cancelled |= answer != 0;
    answer
}
