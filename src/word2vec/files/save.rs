//! Writing a vector file.

use std::path::Path;

use super::Word2VecFormat;
use super::words::ends_like_a_number;
use crate::runtime::text::without_mark;
use crate::runtime::{Error, Result, excerpt, gzip, require_headroom};
use crate::word2vec::Lexicon;

/// Writes the words, of which there is at least one, and a row of `vectors` for each.
pub fn save(path: &Path, format: Word2VecFormat, words: &Lexicon, vectors: &[f32]) -> Result<()> {
    require_headroom()?;
    if let Some(word) = words.words().find(|word| word.contains([' ', '\n', '\r'])) {
        return Err(Error::InvalidArgument(format!(
            "the word {:?} holds a space or a line end, which would corrupt a vector file",
            excerpt(word)
        )));
    }
    let first = words.word(0);
    if format == Word2VecFormat::Headerless
        && (without_mark(first) != first || ends_like_a_number(first))
    {
        return Err(Error::InvalidArgument(format!(
            "the word {:?} holds a byte-order mark or a tab, and so cannot begin a file without a \
             header",
            excerpt(first)
        )));
    }
    let size = vectors.len() / words.count();
    gzip::save(path, |file| {
        if format != Word2VecFormat::Headerless {
            writeln!(file, "{} {size}", words.count())?;
        }
        for (word, vector) in words.words().zip(vectors.chunks(size)) {
            file.write_all(word.as_bytes())?;
            if format == Word2VecFormat::Binary {
                file.write_all(b" ")?;
                vector.iter().try_for_each(|value| file.write_all(&value.to_le_bytes()))?;
            } else {
                // The shortest digits that read back the same, with an exponent where that is due.
                vector.iter().try_for_each(|value| write!(file, " {value:?}"))?;
                writeln!(file)?;
            }
        }
        Ok(())
    })
}
