//! Adds up the rows of FastText's words, and adds gradients to those rows, for many words at once.

use std::ops::Range;

use super::additions::Additions;
use super::family::Subwords;
use super::model::{Architecture, Model};
use super::rows::{copy, recover_gradient};
use crate::isa::dispatch_narrow;
use crate::view::{Exclusive, MatrixMut, Span, SpanMut};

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
            let mut additions = Additions::new(Exclusive);
            for place in places.clone() {
                let (word, sum) = (self.word_at(subwords, place), self.sums.row(place));
                let (mut factor, mut gain) = (1.0, 1.0);
                if is_skip_gram {
                    factor = subwords.skip_gram_factor(word);
                    gain = subwords.gain(word, model.input_rows().lock_factor(word));
                }
                self.gains.set(place, gain);
                sum.clear(isa);
                additions.add_rows(isa, sum, factor, model.inputs, &[word]);
                additions.add_rows(isa, sum, factor, subwords.rows, subwords.table.of(word));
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
            let mut additions = Additions::new(Exclusive);
            for place in places {
                let (word, gradient) = (self.words[place], self.gradients.row(place));
                if recover_gradient(isa, gradient, self.sums.row(place), self.gains.get(place)) {
                    additions.add_gradient(isa, gradient, &model.input_rows(), &[word], |_| 1.0);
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
        let ngrams = &subwords.input_rows();
        dispatch_narrow!(|isa| {
            let mut additions = Additions::new(Exclusive);
            for place in (0..self.words.len()).filter(|&place| self.gains.get(place) != 0.0) {
                let rows = subwords.table.of(self.word_at(subwords, place));
                let gradient = self.gradients.row(place);
                gradient.prefetch_all();
                // The rows are sorted. Counting takes no branch, unlike a search.
                let below = |end: u32| rows.iter().map(|&row| usize::from(row < end)).sum();
                let own = &rows[below(buckets.start)..below(buckets.end)];
                additions.add_gradient(isa, gradient, ngrams, own, &damping);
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
