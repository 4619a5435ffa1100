//! The ways in which an entry of a binary file can be read.
//!
//! A word may hold a space, and so may the bytes of a float. So an entry can have two readings.
//! With vectors of two floats, `ffff` and `FFFF`:
//!
//! ```text
//! the file        new york ffffFFFFthe ...
//! plain reading   new ^^^^^^^^            and then the word "fFFFFthe"
//! longer reading  new york ^^^^^^^^       and then the word "the"
//! ```
//!
//! A wrong reading shows in two ways. What follows its vector is seldom the start of a word. And
//! text, or floats that are read a few bytes off, mostly give *outliers*: floats with magnitudes
//! that training does not produce.

use arrayvec::ArrayVec;

use crate::runtime::sort_few_by_key;

/// The most longer readings that are tried. They are those at the last spaces of the text, as the
/// right one is nearly always among these.
const MAX_LONGER: usize = 8;
/// How many bytes after a vector are checked for being the start of a word.
const NEXT_WORD_BYTES: usize = 256;
/// If a vector has this many different outliers, chance cannot explain another reading without any.
/// Random bits are an outlier five times in six.
const MANY_OUTLIERS: usize = 8;
/// How many entries [`outliers_ahead`] looks at.
const ENTRIES_AHEAD: usize = 64;

/// What a file has after a vector.
#[derive(Clone, Copy)]
pub enum AfterVector {
    /// Nothing but LF.
    End,
    /// LF and a word, as word2vec.c writes.
    LineFeed,
    /// A word, as gensim and lanekit write.
    Word,
    /// One of those two.
    LineFeedOrWord,
}

impl AfterVector {
    /// Whether the bytes after a vector are of this kind.
    fn matches(self, bytes: &[u8]) -> bool {
        let line_feeds = bytes.iter().take_while(|&&byte| byte == b'\n').count();
        let word = bytes[line_feeds..].split(|&byte| byte == b' ').next().unwrap_or_default();
        // Its last letter may be cut.
        let is_text = str::from_utf8(word).err().is_none_or(|error| error.error_len().is_none());
        let is_word = is_text && !word.contains(&0);
        match self {
            Self::End => line_feeds == bytes.len(),
            Self::LineFeed => line_feeds > 0 && is_word && !word.contains(&b'\n'),
            Self::Word => is_word,
            Self::LineFeedOrWord => is_word && !word.contains(&b'\n'),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Reading {
    /// The bytes between the word's first space and its vector, which are 0 in the plain reading.
    pub shift: usize,
    /// The outliers in that vector.
    pub outliers: usize,
}

/// Counts the floats that are neither 0 nor from 1e-9 to 1e4 in magnitude. NaN is an outlier too.
pub fn count_outliers(vector: &[u8]) -> usize {
    let magnitudes = vector.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes).abs());
    // Without branches and with a narrow sum, the loop is vectorised.
    let is_outlier = |x: f32| !((x == 0.0) | (1e-9..1e4).contains(&x));
    magnitudes.map(is_outlier).map(u32::from).fold(0, u32::wrapping_add) as usize
}

/// Whether a vector has [`MANY_OUTLIERS`]. Equal ones count once, because a shifted reading changes
/// them all in the same way.
pub fn has_many_outliers(vector: &[u8]) -> bool {
    let mut seen = ArrayVec::<_, MANY_OUTLIERS>::new();
    vector.chunks(size_of::<f32>()).filter(|float| count_outliers(float) > 0).any(|float| {
        if !seen.contains(&float) {
            seen.push(float);
        }
        seen.is_full()
    })
}

/// Takes the plain reading of the entries at the start of `bytes`, and counts their outliers. It
/// returns `None` if that reading fails: a word is not a line of text, or the file ends within an
/// entry.
pub fn outliers_ahead(mut bytes: &[u8], vector_len: usize, ends_file: bool) -> Option<usize> {
    let mut outliers = 0;
    for _ in 0..ENTRIES_AHEAD {
        let word_len = bytes.iter().take_while(|&&byte| byte != b' ').count();
        let Some((vector, later)) =
            bytes.get(word_len + 1..).and_then(|rest| rest.split_at_checked(vector_len))
        else {
            return (!ends_file || AfterVector::End.matches(bytes)).then_some(outliers);
        };
        if !AfterVector::LineFeedOrWord.matches(&bytes[..word_len]) {
            return None;
        }
        outliers += count_outliers(vector);
        bytes = later;
    }
    Some(outliers)
}

/// The start of the plain reading's vector, if that could be the rest of the word with the space
/// after it. Nearly always it is empty. `outliers` is the count for that vector.
#[inline]
pub fn possible_rest(vector: &[u8], outliers: usize) -> &[u8] {
    // Two shortcuts. A vector of zeros is valid UTF-8 and would be decoded to its end. And a short
    // vector is searched for a space faster than it is decoded.
    if vector[0] == 0 || (vector.len() <= 32 && vector.iter().all(|&byte| byte != b' ')) {
        return &[];
    }
    let text = vector.utf8_chunks().next().map_or("", |chunk| chunk.valid()).as_bytes();
    let mut len = text.iter().position(|&byte| byte == 0).unwrap_or(text.len());
    if outliers >= MANY_OUTLIERS {
        // With this many outliers, the rest of the word may also be text in another encoding.
        len += vector[len..].iter().take_while(|byte| !byte.is_ascii_control()).count();
    }
    let rest = &vector[..len];
    &rest[..rest.iter().rposition(|&byte| byte == b' ').map_or(0, |space| space + 1)]
}

/// The readings whose vector is followed by what `after_vector` expects. They are sorted by their
/// outliers, and then by the length of the word.
///
/// `bytes` start after the word's first space, and the first `rest_len` are its [`possible_rest`].
pub fn readings(
    bytes: &[u8],
    rest_len: usize,
    vector_len: usize,
    after_vector: AfterVector,
) -> ArrayVec<Reading, { MAX_LONGER + 1 }> {
    let longer = (1..=rest_len).rev().filter(|&shift| bytes[shift - 1] == b' ').take(MAX_LONGER);
    let reading = |shift: usize| {
        let (vector, after) = bytes[shift..].split_at_checked(vector_len)?;
        let fits = after_vector.matches(&after[..after.len().min(NEXT_WORD_BYTES)]);
        fits.then(|| Reading { shift, outliers: count_outliers(vector) })
    };
    let mut readings = ArrayVec::from_iter(longer.chain([0]).filter_map(reading));
    sort_few_by_key(&mut readings, |it| (it.outliers, it.shift));
    readings
}
