//! Loading a vector file. A header cannot make it allocate more than the file's length justifies.

use std::path::Path;

use super::entry::Entry;
use super::format::Word2VecFormat;
use super::input::Input;
use super::reader::Reader;
use crate::isa::LINE;
use crate::runtime::gzip::Content;
use crate::runtime::{Error, Result, grown};
use crate::word2vec::corpus::Lexicon;
use crate::word2vec::vectors::fasttext::MAGIC;

/// The words, of which there is at least one, and a row of floats for each.
pub fn load(path: &Path, format: Word2VecFormat) -> Result<(Lexicon, Vec<f32>)> {
    let mut content = Content::open(path)?;
    let len = content.len();
    let mut input = Input::new(path, &mut content);
    // Both binary formats go by the name `.bin`.
    if input.peek(MAGIC.len())? == MAGIC {
        return Err(Error::malformed(path, "this is a FastText model; load it in that format"));
    }
    let mut reader = Reader::new(input, len, format)?;
    let (mut lexicon, mut vectors, mut entry) = (Lexicon::default(), Vec::new(), Entry::new()?);
    while reader.next(&mut entry, |word| lexicon.find(word).is_some())? {
        // Of two equal words, the first wins.
        if lexicon.find(&entry.word).is_none() {
            make_room(&mut vectors, entry.vector.len(), reader.promised, len.is_some())?;
            vectors.extend_from_slice(&entry.vector);
            lexicon.insert(&entry.word)?;
        }
    }
    if vectors.is_empty() {
        return Err(Error::malformed(path, "there is no word"));
    }
    Ok((lexicon, vectors))
}

/// Makes room for one more vector, and for aligning them all later. If the header's count has been
/// checked against the file's length, all the room is taken at once. Otherwise it grows by an
/// eighth.
fn make_room(
    vectors: &mut Vec<f32>,
    size: usize,
    promised: Option<u64>,
    has_length: bool,
) -> Result<()> {
    if vectors.capacity() - vectors.len() >= size {
        return Ok(());
    }
    let (held, most) = (vectors.len() / size, promised.map_or(usize::MAX, |it| it as usize));
    let words = if promised.is_some() && has_length { most } else { most.min(held + 1 + held / 8) };
    let len = words * size + LINE;
    grown::<f32>(vectors.try_reserve_exact(len - vectors.len()), len)
}
