//! Adds up the rows of FastText's words, and adds gradients to those rows, for many words at once.
//!
//! Both do little but wait for rows of a matrix that is far larger than the caches. So each
//! addition is put off for a while, and its row is prefetched meanwhile.

use std::ops::Range;

use super::family::Subwords;
use super::input_rows::InputRows;
use super::model::{Architecture, Model};
use super::rows::{add_scaled, copy, recover_gradient};
use crate::isa::{NarrowIsa, dispatch_narrow, outline};
use crate::view::{Exclusive, MatrixMut, Span, SpanMut};

/// How many additions before its use a row is prefetched.
const LEAD: usize = 16;

/// Some distinct words, with two rows for each.
#[derive(Clone, Copy)]
pub struct WordSums<'a> {
    pub words: &'a [u32],
    /// The inputs that the steps train, in the place of the words' own rows.
    pub sums: MatrixMut<'a>,
    /// The first values of the sums, and after the steps their gradients.
    pub gradients: MatrixMut<'a>,
    /// A sum moves by this times its gradient. 0 marks a word that has no gradient.
    pub gains: SpanMut<'a>,
}

impl WordSums<'_> {
    /// Forms the sums of the words at some places.
    pub fn gather(&self, model: &Model, subwords: &Subwords, places: Range<usize>) {
        let is_skip_gram = matches!(model.architecture, Architecture::SkipGram { .. });
        dispatch_narrow!(|isa| {
            let mut additions = Additions::default();
            for place in places.clone() {
                let (word, sum) = (self.word_at(subwords, place), self.sums.row(place));
                let (mut factor, mut gain) = (1.0, 1.0);
                if is_skip_gram {
                    factor = subwords.skip_gram_factor(word);
                    gain = subwords.gain(word, model.input_rows().lock_factor(word));
                }
                self.gains.set(place, gain);
                sum.clear(isa);
                let own = model.inputs.row(word as usize);
                additions.push(isa, Addition { to: sum, factor, addend: own }, own);
                for &row in subwords.table.of(word) {
                    let addend = subwords.rows.row(row as usize);
                    additions.push(isa, Addition { to: sum, factor, addend }, addend);
                }
            }
            additions.finish(isa);
            for place in places {
                copy(isa, Exclusive, self.sums.row(place), self.gradients.row(place));
            }
        });
    }

    /// Finds the gradients of the words at some places, and adds them to the words' own rows.
    pub fn find_gradients(&self, model: &Model, places: Range<usize>) {
        dispatch_narrow!(|isa| {
            let mut additions = Additions::default();
            for place in places {
                let (word, gradient) = (self.words[place], self.gradients.row(place));
                if recover_gradient(isa, gradient, self.sums.row(place), self.gains.get(place)) {
                    additions.push_gradient(isa, &model.input_rows(), word, 1.0, gradient);
                } else {
                    self.gains.set(place, 0.0);
                }
            }
            additions.finish(isa);
        });
    }

    /// Adds each word's gradient to those of its n-gram rows that are among `buckets`, times
    /// `damping(row)`.
    pub fn scatter(&self, subwords: &Subwords, buckets: Range<u32>, damping: impl Fn(u32) -> f32) {
        let ngrams = &InputRows { rows: subwords.rows, locks: subwords.locks };
        dispatch_narrow!(|isa| {
            let mut additions = Additions::default();
            for place in (0..self.words.len()).filter(|&place| self.gains.get(place) != 0.0) {
                let rows = subwords.table.of(self.word_at(subwords, place));
                let gradient = self.gradients.row(place);
                gradient.prefetch_all();
                // The rows are sorted. Counting takes no branch, unlike a search.
                let below = |end: u32| rows.iter().map(|&row| usize::from(row < end)).sum();
                for &row in &rows[below(buckets.start)..below(buckets.end)] {
                    additions.push_gradient(isa, ngrams, row, damping(row), gradient);
                }
            }
            additions.finish(isa);
        });
    }

    /// The word at a place. It also prefetches the list of a later word's n-grams.
    #[inline(always)]
    fn word_at(&self, subwords: &Subwords, place: usize) -> u32 {
        if let Some(&later) = self.words.get(place + 2) {
            Span::from(subwords.table.of(later)).prefetch_ends();
        }
        self.words[place]
    }
}

/// `to += factor * addend`.
#[derive(Clone, Copy)]
struct Addition<'a> {
    to: SpanMut<'a>,
    factor: f32,
    addend: SpanMut<'a>,
}

/// A ring of the additions that are still to be done. They are done in order.
#[derive(Default)]
struct Additions<'a> {
    ring: [Option<Addition<'a>>; LEAD],
    pushed: usize,
}

impl<'a> Additions<'a> {
    /// Does the oldest addition, and meanwhile prefetches `cold_row`, which the new one will need.
    #[inline(always)]
    fn push<I: NarrowIsa>(&mut self, isa: I, new: Addition<'a>, cold_row: SpanMut) {
        match self.ring[self.pushed % LEAD].replace(new) {
            Some(Addition { to, factor, addend }) => {
                add_scaled(isa, Exclusive, to, factor, addend, [cold_row.address()]);
            }
            None => cold_row.prefetch_all(),
        }
        self.pushed += 1;
    }

    /// Adds a gradient to an input row, unless that is frozen.
    #[inline(always)]
    fn push_gradient<I: NarrowIsa>(
        &mut self,
        isa: I,
        inputs: &InputRows<'a>,
        row: u32,
        factor: f32,
        gradient: SpanMut<'a>,
    ) {
        let (to, factor) = (inputs.rows.row(row as usize), factor * inputs.lock_factor(row));
        if factor != 0.0 {
            self.push(isa, Addition { to, factor, addend: gradient }, to);
        }
    }

    #[inline(always)]
    fn finish<I: NarrowIsa>(&self, isa: I) {
        outline!(isa, {
            let (newer, older) = self.ring.split_at(self.pushed % LEAD);
            for &Addition { to, factor, addend } in older.iter().chain(newer).flatten() {
                add_scaled(isa, Exclusive, to, factor, addend, []);
            }
        });
    }
}
