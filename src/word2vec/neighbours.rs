//! The nearest words by cosine similarity.

use crate::gemm::{self, Epilogue, Input, Operand, Output};
use crate::isa::dispatch;
use crate::runtime::{Error, Result};
use crate::vector;
use crate::view::{Matrix, blocks};

/// The words whose similarities are computed at once.
const BLOCK: usize = 1024;

/// A word near another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// The word's number.
    pub word: u32,
    /// The cosine of the angle between the two vectors.
    pub similarity: f32,
}

/// 1 / length, or 0 for a vector of zeros.
pub fn inverse_norm(vector: &[f32]) -> f64 {
    let norm = dispatch!(|isa| vector::dot_f64(isa, vector.into(), vector.into())).sqrt();
    if norm > 0.0 { 1.0 / norm } else { 0.0 }
}

/// A vector per word, and its [`inverse_norm`].
#[derive(Clone, Copy)]
pub struct Space<'a> {
    pub vectors: Matrix<'a>,
    pub inverse_norms: &'a [f64],
}

impl Space<'_> {
    /// The other words that are nearest to a weighted sum of some words' unit vectors.
    pub fn nearest_to_sum<const N: usize>(
        self,
        terms: [(f64, u32); N],
        count: usize,
    ) -> Result<Vec<Neighbour>> {
        let component = |col| {
            let term = |&(weight, word): &(f64, u32)| {
                weight
                    * self.inverse_norms[word as usize]
                    * f64::from(self.vectors.get(word as usize, col))
            };
            terms.iter().map(term).sum::<f64>() as f32
        };
        let sum = Vec::from_iter((0..self.vectors.cols()).map(component));
        self.nearest(&sum, &terms.map(|(_, word)| word), count)
    }

    /// The `count` words that are most similar to `query`, the best first, without `excluded` and
    /// those whose vectors are not finite. Of two that tie, the lower number comes first.
    pub fn nearest(self, query: &[f32], excluded: &[u32], count: usize) -> Result<Vec<Neighbour>> {
        let scale = inverse_norm(query);
        let unit: Vec<f32> = query.iter().map(|&x| (f64::from(x) * scale) as f32).collect();
        let query = Input::F32(Matrix::dense(&unit[..], 1, unit.len()));
        let better_first = |a: &Neighbour, b: &Neighbour| {
            b.similarity.total_cmp(&a.similarity).then(a.word.cmp(&b.word))
        };

        let count = count.min(self.vectors.rows());
        let mut best = Vec::new();
        best.try_reserve_exact(2 * count + BLOCK)
            .map_err(|_| Error::out_of_memory::<Neighbour>(2 * count + BLOCK))?;
        let (mut products, mut bar) = ([0.0; BLOCK], f32::NEG_INFINITY);
        for words in blocks(0..self.vectors.rows(), BLOCK) {
            let output = Output::F32(Matrix::dense(&mut products[..], 1, words.len()));
            let others = Input::F32(self.vectors.row_block(words.clone()).transposed());
            gemm::multiply(query, Operand::Plain(others), &Epilogue::plain(output))?;
            for (word, product) in words.zip(products) {
                let (similarity, word) = (self.similarity(&unit, word, product), word as u32);
                if similarity > bar && similarity.is_finite() && !excluded.contains(&word) {
                    best.push(Neighbour { word, similarity });
                }
            }
            if best.len() > 2 * count {
                bar = best.select_nth_unstable_by(count, better_first).1.similarity;
                best.truncate(count);
            }
        }
        best.sort_unstable_by(better_first);
        best.truncate(count);
        Ok(best)
    }

    /// The cosine between a unit vector and a word's, given their product in floats.
    #[inline]
    fn similarity(self, unit: &[f32], word: usize, product: f32) -> f32 {
        let inverse = self.inverse_norms[word];
        // At the ends of their range, floats would overflow or lose their digits.
        let product = if (1e-30..1e30).contains(&inverse) {
            product.into()
        } else {
            dispatch!(|isa| vector::dot_f64(isa, unit.into(), self.vectors.row(word)))
        };
        // Adding 0 turns -0 into 0, so that the two tie.
        (product * inverse) as f32 + 0.0
    }
}
