//! What the trainer asks of its caller: sentences, and whether to go on.

use std::ffi::{c_char, c_void};
use std::ops::ControlFlow;
use std::ptr;

use crate::ffi::support::arguments::{sizes, slice, text};
use crate::ffi::support::progress::report;
use crate::runtime::text::Token;
use crate::runtime::{Error, Result};
use crate::word2vec::corpus::checked_word;
use crate::word2vec::{TokenStream, Word2VecProgress};

/// How far a call has come. Later releases may add fields at the end.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct LkWord2VecProgress {
    /// The words that are done, known or not: over all epochs, or in a pass that only counts.
    pub words_done: u64,
    /// The words of all epochs. It is 0 in a pass that only counts: that which builds the
    /// vocabulary, and the first of a training on another corpus.
    pub words_total: u64,
    /// The time that `words_done` took.
    pub seconds: f64,
    /// This epoch's loss so far.
    pub loss: f64,
    /// The latest learning rate.
    pub alpha: f32,
    /// The epoch, from 0.
    pub epoch: u32,
    /// 1 in the last report of each epoch, when all its words are done and `loss` is final.
    pub epoch_done: u8,
}

/// Hears of progress about every 10000 to 20000 words, or that many for each worker of hierarchical
/// softmax, and after each epoch. It always runs on the calling thread, and must not use the model.
/// Any result but 0 cancels the call, which reports no more and returns `LK_CANCELLED`. A model that
/// was being trained keeps what it has learnt, and can be used and trained on.
pub type LkWord2VecProgressFn =
    Option<unsafe extern "C" fn(context: *mut c_void, progress: *const LkWord2VecProgress) -> i32>;

/// Supplies sentence `index`, counted from 0, always on the calling thread. It stores an array of
/// `*count` C strings in `*words` and returns 1, or returns 0 if there are no more sentences. Any
/// other result cancels the call. The strings last until the next call, and it must not use the
/// model.
///
/// Each pass starts at index 0 and counts up. Passes may differ, as fresh random walks do, but one
/// without any word is refused. A sentence may be empty, and a long one is cut into sentences of
/// 10000 words. A word is UTF-8 of at most 65535 bytes, and is taken as it is, white space too.
pub type LkWord2VecSentenceFn = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        index: u64,
        words: *mut *const *const c_char,
        count: *mut usize,
    ) -> i32,
>;

/// A caller's progress function with its context.
///
/// # Safety
/// The function is true to [`LkWord2VecProgressFn`] while the result lives.
pub(super) unsafe fn observer(
    function: LkWord2VecProgressFn,
    context: *mut c_void,
) -> impl FnMut(&Word2VecProgress) -> ControlFlow<()> {
    move |progress| {
        let progress = LkWord2VecProgress {
            words_done: progress.words_done,
            words_total: progress.words_total,
            seconds: progress.elapsed.as_secs_f64(),
            loss: progress.loss,
            alpha: progress.alpha,
            epoch: progress.epoch,
            epoch_done: progress.epoch_done.into(),
        };
        report(function, context, &progress)
    }
}

/// The corpus that a caller's function supplies.
pub(super) struct CallbackCorpus {
    next: unsafe extern "C" fn(*mut c_void, u64, *mut *const *const c_char, *mut usize) -> i32,
    context: *mut c_void,
    /// The sentences that this pass has asked for.
    asked: u64,
    /// The words that are left of the latest sentence, until its end has been handed out.
    words: Option<*const [*const c_char]>,
}

impl CallbackCorpus {
    /// # Safety
    /// `next` is true to [`LkWord2VecSentenceFn`] while the result lives.
    pub unsafe fn new(next: LkWord2VecSentenceFn, context: *mut c_void) -> Result<Self> {
        let next = next.ok_or_else(|| Error::invalid("next", "NULL", "be a function"))?;
        Ok(Self { next, context, asked: 0, words: None })
    }
}

impl TokenStream for CallbackCorpus {
    fn rewind(&mut self) {
        (self.asked, self.words) = (0, None);
    }

    fn next(&mut self) -> Result<Option<Token<'_>>> {
        let index = self.asked - u64::from(self.words.is_some());
        let named = |error: Error| error.within(format_args!("sentence {index}"));
        // SAFETY: the caller of `new` promised a function that is true to its type. The array and
        // its strings last until the next call of that, which ends the borrow of the token.
        unsafe {
            let words = match self.words.take() {
                Some(words) => &*words,
                None => {
                    let (mut words, mut count) = (ptr::null(), 0);
                    match (self.next)(self.context, index, &mut words, &mut count) {
                        0 => return Ok(None),
                        1 => self.asked += 1,
                        _ => return Err(Error::Cancelled),
                    }
                    sizes([("count", count)]).map_err(named)?;
                    slice("words", words, count).map_err(named)?
                }
            };
            let Some((&word, rest)) = words.split_first() else {
                return Ok(Some(Token::EndOfLine));
            };
            self.words = Some(rest);
            Ok(Some(Token::Word(text("word", word).and_then(checked_word).map_err(named)?)))
        }
    }
}
