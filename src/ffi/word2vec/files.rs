//! Vector files.

use std::ffi::c_char;
use std::ptr;

use super::handle::LkWord2Vec;
use crate::ffi::lanekit::LkStatus;
use crate::ffi::support::arguments::{self, create, reference};
use crate::ffi::support::with_status;
use crate::runtime::{Error, Result};
use crate::word2vec::{Word2Vec, Word2VecFormat};

/// The layout of a vector file.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LkWord2VecFormat(pub i32);

/// The line `words size`, then a line for each word with the word and its numbers.
pub const LK_WORD2VEC_TEXT: LkWord2VecFormat = LkWord2VecFormat(0);
/// The line `words size`, then for each word the word, a space and little-endian floats.
pub const LK_WORD2VEC_BINARY: LkWord2VecFormat = LkWord2VecFormat(1);
/// Text without the first line, as GloVe writes it.
pub const LK_WORD2VEC_HEADERLESS: LkWord2VecFormat = LkWord2VecFormat(2);
/// The `.bin` of Facebook's fastText: a whole model, with its n-grams and output vectors.
pub const LK_WORD2VEC_FASTTEXT: LkWord2VecFormat = LkWord2VecFormat(3);

fn known(format: LkWord2VecFormat) -> Result<Word2VecFormat> {
    match format {
        LK_WORD2VEC_TEXT => Ok(Word2VecFormat::Text),
        LK_WORD2VEC_BINARY => Ok(Word2VecFormat::Binary),
        LK_WORD2VEC_HEADERLESS => Ok(Word2VecFormat::Headerless),
        LK_WORD2VEC_FASTTEXT => Ok(Word2VecFormat::FastText),
        _ => Err(Error::invalid("format", format.0, "be an `LkWord2VecFormat`, from 0 to 3")),
    }
}

/// Writes the words and their vectors. Text has the shortest decimals that read back the same. A
/// name that ends in `.gz` is compressed.
///
/// An old file, also one behind a symbolic link, is replaced only when the new one is complete, and
/// passes on who may use it. A device, a pipe and /dev/stdout are appended to. A word whose
/// spaces or line ends would not be read back is refused by name, before anything is written.
///
/// `LK_WORD2VEC_FASTTEXT` holds any word, and is the only format that keeps n-grams. It takes a
/// model that comes from a corpus or from that format.
///
/// # Safety
/// `model` is a live model, and `path` is a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_save(
    model: *const LkWord2Vec,
    path: *const c_char,
    format: LkWord2VecFormat,
) -> LkStatus {
    with_status("lk_word2vec_save", || {
        reference("model", model)?.inner.save(arguments::path("path", path)?, known(format)?)
    })
}

/// Reads a vector file, which may be a pipe, and stores the model in `*model`. That answers queries
/// and can be saved, but not trained.
///
/// It may be compressed by gzip. A word may hold spaces, within the limits in `docs/word2vec.md`.
/// The bytes of a letter that a word was cut within are spelt out, as in `\xe4\xba`. Of two equal
/// words the first wins. Text may have a byte-order mark, any line ending, tabs, trailing white
/// space and blank lines; binary may have LF between words.
///
/// Other faults are `LK_MALFORMED_FILE`, with the line, or in binary the word, counted from 1:
/// fewer or more words than the header says, a wrong count of numbers, a word whose end is in
/// doubt, text that is not UTF-8, a word above 65535 bytes, a line above 8 MiB, and a size outside
/// 1 to 65536. A header that promises more than the file's length allows is refused at once.
///
/// `LK_WORD2VEC_FASTTEXT` reads the models of `fasttext skipgram`, `fasttext cbow` and gensim, on
/// the library's threads. Each byte of a word that is not UTF-8 is spelt out. A supervised or
/// quantised model is `LK_MALFORMED_FILE`, and so are a word that comes twice and a `max_n` above
/// 255.
///
/// # Safety
/// `path` is a C string, and `model` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_load(
    path: *const c_char,
    format: LkWord2VecFormat,
    model: *mut *mut LkWord2Vec,
) -> LkStatus {
    with_status("lk_word2vec_load", || {
        create("model", model, || {
            let inner = Word2Vec::load(arguments::path("path", path)?, known(format)?)?;
            Ok(LkWord2Vec { inner, progress: None, progress_context: ptr::null_mut() })
        })
    })
}
