//! Chooses among the [`readings`] of a binary entry whose word may hold a space.
//!
//! A word ends at its first space wherever that plain reading is valid, whatever the floats are.
//! This file has the few exceptions, and says when there is no telling.

use super::readings::{AfterVector, has_many_outliers, outliers_ahead, readings};

/// From this many floats on, a wrong reading is never free of outliers by chance. A right reading
/// may have one outlier for each so many floats.
const LONG_VECTOR: usize = 16;

/// What the entries so far have shown about a file.
#[derive(Clone, Copy, Default)]
pub struct History {
    /// Whether a word has held a space.
    pub has_spaces: bool,
    /// Whether a vector has held an outlier.
    pub has_outliers: bool,
}

/// An entry that has been read up to a space, after which its word may go on.
pub struct Ambiguity<'a> {
    /// The word up to that space.
    pub word: &'a str,
    /// Whether an earlier entry has that word.
    pub is_duplicate: bool,
    /// The file from after that space, well into the later entries.
    pub bytes: &'a [u8],
    /// Whether the file ends with `bytes`.
    pub ends_file: bool,
    /// How many of `bytes` may belong to the word.
    pub rest_len: usize,
    /// The floats in a vector.
    pub size: usize,
    pub after_vector: AfterVector,
}

/// Where a word ends. Each number counts the further bytes of the word, with the space after them.
pub enum WordEnd {
    /// It ends there. 0 is the plain reading.
    Certain(usize),
    /// It may end there. The plain reading stands, unless another word turns out to hold a space.
    Doubtful(usize),
    /// It may end there, and there is also a reason to distrust the plain reading.
    Undecidable(usize),
}

impl Ambiguity<'_> {
    #[cold]
    pub fn resolve(&self, history: History) -> WordEnd {
        let vector_len = self.size * size_of::<f32>();
        let readings = readings(self.bytes, self.rest_len, vector_len, self.after_vector);
        let plain = readings.iter().find(|it| it.shift == 0);
        // The word " " looks like the empty word, followed by a vector that starts with a space.
        let may_be_blank = self.word.is_empty() && readings.iter().any(|it| it.shift == 1);

        // The plain reading stands if it is the only one, or has the fewest outliers.
        let Some(longer) = readings.iter().find(|it| it.shift > 0) else {
            return WordEnd::Certain(0);
        };
        if !may_be_blank && plain.is_some_and(|plain| plain.outliers < longer.outliers) {
            return WordEnd::Certain(0);
        }

        // See how the later entries come out under the plain reading.
        let (plain_vector, later) = self.bytes.split_at(vector_len);
        let later_outliers = outliers_ahead(later, vector_len, self.ends_file);
        let breaks_later_entries = later_outliers.is_none();
        let others_are_clean = !history.has_outliers && later_outliers.unwrap_or(0) == 0;

        // Outliers mean something only in a long vector, or where other vectors have none. Even
        // then, the best reading must have hardly any, and fewer than the next best.
        let (best, is_long) = (readings[0], self.size >= LONG_VECTOR);
        let has_clear_winner = (is_long || others_are_clean || plain.is_none())
            && best.outliers <= self.size / LONG_VECTOR
            && readings.get(1).is_none_or(|second| best.outliers < second.outliers);

        // The winner is taken only with a reason to distrust the plain reading. That may come from
        // the words. It may also come from a long plain vector alone: it has many outliers, or its
        // only ones are the rest of the word, read as whole floats.
        let words_are_suspect =
            plain.is_none() || history.has_spaces || self.is_duplicate || may_be_blank;
        let only_text_is_odd =
            others_are_clean && best.shift.is_multiple_of(size_of::<f32>()) && best.outliers == 0;
        let floats_are_suspect = is_long && (has_many_outliers(plain_vector) || only_text_is_odd);

        if has_clear_winner && (words_are_suspect || floats_are_suspect || breaks_later_entries) {
            WordEnd::Certain(best.shift)
        } else if words_are_suspect {
            WordEnd::Undecidable(longer.shift)
        } else {
            WordEnd::Doubtful(longer.shift)
        }
    }
}
