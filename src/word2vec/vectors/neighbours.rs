//! The nearest words by cosine similarity.

use std::cmp::Ordering;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::subword_rows::SubwordRows;
use crate::gemm::matvec;
use crate::isa::dispatch;
use crate::runtime::{Result, scratch};
use crate::vector;
use crate::view::{Matrix, blocks};

/// The words whose similarities are computed at once.
const BLOCK: usize = 1024;

/// The inverse norms of vectors whose products in floats neither overflow nor lose their digits.
pub(super) const ORDINARY: Range<f64> = 1e-30..1e30;

/// A word near another.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Neighbour {
    /// The word's number.
    pub word: u32,
    /// The cosine of the angle between the two vectors.
    pub similarity: f32,
}

/// The order of an answer. Of two words that tie, the lower number comes first.
pub(super) fn better_first(a: &Neighbour, b: &Neighbour) -> Ordering {
    b.similarity.total_cmp(&a.similarity).then(a.word.cmp(&b.word))
}

/// What to find the neighbours of. The words that a query names are left out of its answer.
#[derive(Clone, Copy)]
pub enum Query<'a> {
    Word(u32),
    /// b - a + c, with each of the three scaled to length 1.
    Analogy([u32; 3]),
    Vector(&'a [f32]),
    /// A word outside the vocabulary, and the rows of its n-grams.
    Unknown(&'a str, &'a SubwordRows),
}

impl Query<'_> {
    /// The words that the query names.
    pub(super) fn named(&self) -> &[u32] {
        match self {
            Self::Word(word) => std::slice::from_ref(word),
            Self::Analogy(words) => words,
            Self::Vector(_) | Self::Unknown(..) => &[],
        }
    }
}

/// 1 / length, or 0 for a vector of zeros.
pub fn inverse_norm(vector: &[f32]) -> f64 {
    let norm = dispatch!(|isa| vector::dot_f64(isa, vector.into(), vector.into())).sqrt();
    if norm > 0.0 { 1.0 / norm } else { 0.0 }
}

/// A vector per word, and its [`inverse_norm`].
#[derive(Clone, Copy)]
pub struct VectorSpace<'a> {
    pub(super) vectors: Matrix<'a>,
    pub(super) inverse_norms: &'a [f64],
}

impl<'a> VectorSpace<'a> {
    /// `vectors` has a row of `size` floats for each of `inverse_norms`.
    pub fn new(vectors: &'a [f32], size: usize, inverse_norms: &'a [f64]) -> Self {
        Self { vectors: Matrix::dense(vectors, inverse_norms.len(), size), inverse_norms }
    }

    /// Calls `deliver` with the `count` words that are most similar to a valid query, the best
    /// first. Words whose vectors are not finite are left out.
    pub fn nearest<R>(
        self,
        query: Query,
        count: usize,
        deliver: impl FnOnce(&[Neighbour]) -> Result<R>,
    ) -> Result<R> {
        let (size, count) = (self.vectors.cols(), count.min(self.vectors.rows()));
        scratch::with(size + 2 * (2 * count + BLOCK), |scratch| {
            let (unit, best) = scratch.split_at_mut(size);
            self.direction(query, unit)?;
            deliver(self.select(unit, query.named(), count, bytemuck::cast_slice_mut(best))?)
        })?
    }

    /// Writes the query's vector, scaled to length 1. Returns the [`inverse_norm`] that it had.
    pub(super) fn direction(self, query: Query, unit: &mut [f32]) -> Result<f64> {
        match query {
            Query::Word(word) => self.add_up(&[(1.0, word)], unit),
            Query::Analogy([a, b, c]) => self.add_up(&[(1.0, b), (-1.0, a), (1.0, c)], unit),
            Query::Vector(vector) => unit.copy_from_slice(vector),
            Query::Unknown(word, rows) => rows.compose(word.as_bytes(), None, unit)?,
        }
        let scale = inverse_norm(unit);
        unit.iter_mut().for_each(|x| *x = (f64::from(*x) * scale) as f32);
        Ok(scale)
    }

    /// A weighted sum of some words' unit vectors.
    pub(super) fn add_up(self, terms: &[(f64, u32)], sum: &mut [f32]) {
        for (col, component) in sum.iter_mut().enumerate() {
            let term = |&(weight, word): &(f64, u32)| {
                weight
                    * self.inverse_norms[word as usize]
                    * f64::from(self.vectors.get(word as usize, col))
            };
            *component = terms.iter().map(term).sum::<f64>() as f32;
        }
    }

    /// The `count` words that are nearest to a unit vector. Candidates collect in `best`, which has
    /// room for `2 * count + BLOCK`.
    fn select<'b>(
        self,
        unit: &[f32],
        excluded: &[u32],
        count: usize,
        best: &'b mut [Neighbour],
    ) -> Result<&'b [Neighbour]> {
        let (mut products, mut len, mut threshold) = ([0.0; BLOCK], 0, f32::NEG_INFINITY);
        for words in blocks(0..self.vectors.rows(), BLOCK) {
            let own = &mut products[..words.len()];
            matvec::row_dots(self.vectors.row_block(words.clone()), unit.into(), own.into());
            for (word, &product) in words.zip(&products) {
                let (similarity, word) = (self.similarity(unit, word, product), word as u32);
                if similarity > threshold && similarity.is_finite() && !excluded.contains(&word) {
                    best[len] = Neighbour { word, similarity };
                    len += 1;
                }
            }
            // Keep the best `count`. A later word must beat the first one that is dropped.
            if len > 2 * count {
                threshold = best[..len].select_nth_unstable_by(count, better_first).1.similarity;
                len = count;
            }
        }
        best[..len].sort_unstable_by(better_first);
        Ok(&best[..len.min(count)])
    }

    /// The cosine between a unit vector and a word's, given their product in floats.
    #[inline]
    pub(super) fn similarity(self, unit: &[f32], word: usize, product: f32) -> f32 {
        let inverse = self.inverse_norms[word];
        let product = if ORDINARY.contains(&inverse) {
            product.into()
        } else {
            dispatch!(|isa| vector::dot_f64(isa, unit.into(), self.vectors.row(word)))
        };
        // Adding 0 turns -0 into 0, so that the two tie.
        (product * inverse) as f32 + 0.0
    }
}
