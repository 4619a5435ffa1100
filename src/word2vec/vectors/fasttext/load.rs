//! Loading a `.bin` file. A header cannot make it allocate more than the file's length justifies.

use std::path::Path;

use super::dictionary::{Dictionary, TAIL_BYTES};
use super::header::{Header, MAGIC, VERSIONS};
use super::save::Contents;
use super::source::Source;
use crate::runtime::epochs::start_workers;
use crate::runtime::{AlignedBuffer, Result};
use crate::word2vec::corpus::Lexicon;
use crate::word2vec::vectors::subword_rows::SubwordRows;

/// All that a file held.
pub struct LoadedFastText {
    header: Header,
    dictionary: Dictionary,
    pub inputs: SubwordRows,
    outputs: AlignedBuffer,
}

impl LoadedFastText {
    /// Writes it all again.
    pub fn save(&self, path: &Path) -> Result<()> {
        let Self { header, dictionary, inputs, outputs } = self;
        let (inputs, outputs) = ([&*inputs.words, &*inputs.buckets], (&**outputs, inputs.size));
        Contents { header: *header, dictionary, inputs, outputs }.save(path)
    }
}

/// The model, its words, of which there is at least one, and the vector of each.
pub fn load(path: &Path) -> Result<(LoadedFastText, Lexicon, AlignedBuffer)> {
    let source = &mut Source::open(path)?;
    let (header, has_flags) = read_header(source)?;
    let dictionary = read_dictionary(source, header, has_flags)?;
    let (words, size, ngrams) = (header.words as usize, header.size as usize, header.ngrams());
    let lexicon = dictionary.lexicon(words, source)?;

    require_shape(source, header.input_shape())?;
    let own_rows = source.floats(words.saturating_mul(size))?;
    let buckets = source.floats((ngrams.buckets as usize).saturating_mul(size))?;
    let inputs = SubwordRows { ngrams, size, words: own_rows, buckets };

    source.part = "output matrix";
    if has_flags {
        // This flag counts only if the input is quantised too.
        source.value::<u8>()?;
    }
    require_shape(source, header.output_shape())?;
    let outputs = source.floats(words * size)?;
    if !source.is_at_end()? {
        return Err(source.error("the file goes on after its output matrix"));
    }

    let mut vectors = AlignedBuffer::zeroed(words * size)?;
    vectors.prefer_huge_pages();
    inputs.compose_all(&mut start_workers(0)?, &|number| dictionary.word(number), &mut vectors)?;
    Ok((LoadedFastText { header, dictionary, inputs, outputs }, lexicon, vectors))
}

/// A valid header, and whether the file has the newer form.
fn read_header(source: &mut Source) -> Result<(Header, bool)> {
    let start: [u8; 4] = source.value()?;
    if start != MAGIC {
        // Only the ranges of its fields tell the older form from any other file.
        let mut bytes = [0; size_of::<Header>()];
        bytes[..start.len()].copy_from_slice(&start);
        source.part = "header, or it is not a FastText model";
        source.fill(&mut bytes[start.len()..])?;
        let header: Header = bytemuck::pod_read_unaligned(&bytes);
        header.check().map_err(|_| source.error("this is not a FastText model"))?;
        return Ok((header, false));
    }
    let version: i32 = source.value()?;
    if !VERSIONS.contains(&version) {
        let (first, last) = VERSIONS.into_inner();
        return Err(source.error(format_args!("its version is {version}, not {first} or {last}")));
    }
    let header: Header = source.value()?;
    header.check().map_err(|problem| source.error(problem))?;
    let is_pruned = source.value::<i64>()? >= 0;
    require_word_vectors(source, is_pruned, "quantised")?;
    Ok((header, true))
}

/// Reads on to the shape of the input matrix, and checks that the file holds all that follows.
fn read_dictionary(source: &mut Source, header: Header, has_flags: bool) -> Result<Dictionary> {
    // A classifier has matrices of other sizes. Only the flag after its dictionary tells whether
    // it is quantised.
    let is_supervised = header.model == Header::SUPERVISED;
    if !is_supervised {
        require_length(source, header, header.entries as u64 * TAIL_BYTES as u64)?;
    }
    source.part = "dictionary";
    let dictionary = Dictionary::read(source, header)?;
    source.part = "input matrix";
    let is_quantised = has_flags && source.value::<u8>()? != 0;
    require_word_vectors(source, is_quantised, "quantised")?;
    require_word_vectors(source, is_supervised, "supervised")?;
    require_length(source, header, has_flags.into())?;
    Ok(dictionary)
}

fn require_word_vectors(source: &Source, is_other: bool, kind: &str) -> Result<()> {
    if is_other {
        return Err(source.error(format_args!(
            "this is a {kind} FastText model; only those of `skipgram` and `cbow` can be read"
        )));
    }
    Ok(())
}

/// Refuses a file whose rest is too short for both matrices and `more` bytes.
fn require_length(source: &Source, header: Header, more: u64) -> Result<()> {
    let matrix = |[rows, cols]: [i64; 2]| size_of::<[i64; 2]>() as u64 + 4 * (rows * cols) as u64;
    let least = more + matrix(header.input_shape()) + matrix(header.output_shape());
    let Some(left) = source.left.filter(|&left| left < least) else { return Ok(()) };
    let Header { words, bucket, size, .. } = header;
    Err(source.error(format_args!(
        "the file is cut short by at least {} bytes: its header promises {words} words and \
         {bucket} buckets of size {size}",
        least - left
    )))
}

fn require_shape(source: &mut Source, due @ [rows, cols]: [i64; 2]) -> Result<()> {
    let found @ [found_rows, found_cols]: [i64; 2] = source.value()?;
    if found != due {
        return Err(source.error(format_args!(
            "the {} is {found_rows} x {found_cols}, but the header promises {rows} x {cols}",
            source.part
        )));
    }
    Ok(())
}
