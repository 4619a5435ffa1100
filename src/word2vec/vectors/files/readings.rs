//! Which space ends a word of a binary file.
//!
//! A word may hold a space and a float may hold that byte too, so an entry can have two readings:
//!
//! ```text
//! the file       new york ffffFFFFthe ...
//! plain reading  new ^^^^^^^^         and then the word "FFFFFthe"
//! longer reading new york ^^^^^^^^    and then the word "the"
//! ```
//!
//! The wrong one shows in two ways. What follows its vector is seldom the start of a word. And
//! text, or floats that are read a few bytes off, are mostly *wild*: they have magnitudes that
//! training does not give. Other floats are *tame*.

use arrayvec::ArrayVec;

/// How many spaces are tried besides the first. The right one is among the last in the text.
const MAX_LONGER: usize = 8;
/// How much is looked at of the word after a vector.
const NEXT_WORD_BYTES: usize = 256;
/// So many different wild floats do not all turn tame by chance, as random bits are tame only once
/// in six times.
const MANY_WILD: usize = 8;
/// How many entries [`wild_ahead`] looks at.
const ENTRIES_AHEAD: usize = 64;

/// What a file has after a vector.
#[derive(Clone, Copy)]
pub enum Sequel {
    /// Nothing but LF.
    End,
    /// LF and a word, as word2vec.c writes.
    LineFeed,
    /// A word, as gensim and lanekit write.
    Word,
    /// One of those two.
    Unknown,
}

impl Sequel {
    /// Whether it can start with these bytes.
    fn admits(self, bytes: &[u8]) -> bool {
        let line_feeds = bytes.iter().take_while(|&&byte| byte == b'\n').count();
        let word = bytes[line_feeds..].split(|&byte| byte == b' ').next().unwrap_or_default();
        // Its last letter may be cut.
        let is_text = str::from_utf8(word).err().is_none_or(|fault| fault.error_len().is_none());
        let is_word = is_text && !word.contains(&0);
        match self {
            Self::End => line_feeds == bytes.len(),
            Self::LineFeed => line_feeds > 0 && is_word && !word.contains(&b'\n'),
            Self::Word => is_word,
            Self::Unknown => is_word && !word.contains(&b'\n'),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Reading {
    /// The bytes between the word's first space and its vector, which are 0 in the plain reading.
    pub shift: usize,
    /// The wild floats in that vector.
    pub wild: usize,
}

/// The floats that are wild, as NaN and the infinities are too.
pub fn count_wild(vector: &[u8]) -> usize {
    let magnitudes = vector.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes).abs());
    // Without branches and with a narrow sum, the loop is vectorised.
    let is_wild = |x: f32| !((x == 0.0) | (1e-9..1e4).contains(&x));
    magnitudes.map(is_wild).map(u32::from).fold(0, u32::wrapping_add) as usize
}

/// Whether a vector has many wild floats. Equal ones count once, as they turn tame together.
pub fn is_garbled(vector: &[u8]) -> bool {
    let mut seen = ArrayVec::<_, MANY_WILD>::new();
    vector.chunks(size_of::<f32>()).filter(|float| count_wild(float) > 0).any(|float| {
        if !seen.contains(&float) {
            seen.push(float);
        }
        seen.is_full()
    })
}

/// The wild floats in the plain reading of the entries that start `bytes`, or `None` if it meets
/// a word that is not a line of text, or the file's end within an entry.
pub fn wild_ahead(mut bytes: &[u8], vector_len: usize, ends_file: bool) -> Option<usize> {
    let mut wild = 0;
    for _ in 0..ENTRIES_AHEAD {
        let word_len = bytes.iter().take_while(|&&byte| byte != b' ').count();
        let Some((vector, later)) =
            bytes.get(word_len + 1..).and_then(|rest| rest.split_at_checked(vector_len))
        else {
            return (!ends_file || Sequel::End.admits(bytes)).then_some(wild);
        };
        if !Sequel::Unknown.admits(&bytes[..word_len]) {
            return None;
        }
        wild += count_wild(vector);
        bytes = later;
    }
    Some(wild)
}

/// The bytes at the start of the plain reading's vector that may be the rest of the word, with the
/// space after it. Nearly always there are none. The vector has `wild` wild floats.
#[inline]
pub fn possible_rest(vector: &[u8], wild: usize) -> &[u8] {
    // Zeros are UTF-8 from end to end, and a short vector is searched faster than it is decoded.
    if vector[0] == 0 || (vector.len() <= 32 && vector.iter().all(|&byte| byte != b' ')) {
        return &[];
    }
    let text = vector.utf8_chunks().next().map_or("", |chunk| chunk.valid()).as_bytes();
    let mut len = text.iter().position(|&byte| byte == 0).unwrap_or(text.len());
    if wild >= MANY_WILD {
        // So many wild floats may also come of a word that is not UTF-8.
        len += vector[len..].iter().take_while(|byte| !byte.is_ascii_control()).count();
    }
    let rest = &vector[..len];
    &rest[..rest.iter().rposition(|&byte| byte == b' ').map_or(0, |space| space + 1)]
}

/// The readings after whose vector the file can go on, those with the fewest wild floats first. Of
/// equals, the shorter comes first.
///
/// `bytes` follow the word's first space, and start with `rest_len` bytes of [`possible_rest`].
pub fn readings(
    bytes: &[u8],
    rest_len: usize,
    vector_len: usize,
    sequel: Sequel,
) -> ArrayVec<Reading, { MAX_LONGER + 1 }> {
    let longer = (1..=rest_len).rev().filter(|&shift| bytes[shift - 1] == b' ').take(MAX_LONGER);
    let reading = |shift: usize| {
        let (vector, after) = bytes[shift..].split_at_checked(vector_len)?;
        let fits = sequel.admits(&after[..after.len().min(NEXT_WORD_BYTES)]);
        fits.then(|| Reading { shift, wild: count_wild(vector) })
    };
    let mut readings = ArrayVec::from_iter(longer.chain([0]).filter_map(reading));
    readings.sort_unstable_by_key(|it| (it.wild, it.shift));
    readings
}
