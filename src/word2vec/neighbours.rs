//! The nearest words by cosine similarity.

use super::Neighbour;
use crate::gemm::{self, Epilogue, Input, Operand, Output};
use crate::isa::dispatch;
use crate::runtime::{Error, Result};
use crate::vector;
use crate::view::{Matrix, blocks};

/// The words whose similarities are computed at once.
const BLOCK: usize = 1024;

/// Writes 1 / length for each row, or 0 for a row of zeros.
pub fn inverse_norms(vectors: Matrix, inverses: &mut [f32]) {
    dispatch!(|isa| {
        for (row, inverse) in inverses.iter_mut().enumerate() {
            let norm = vector::dot(isa, vectors.row(row), vectors.row(row)).sqrt();
            *inverse = if norm > 0.0 { 1.0 / norm } else { 0.0 };
        }
    });
}

/// The `count` other words that are most similar to `word`, the best first. Of two that tie, the
/// one with the lower number comes first.
pub fn nearest(
    vectors: Matrix,
    inverse_norms: &[f32],
    word: usize,
    count: usize,
) -> Result<Vec<Neighbour>> {
    let query = Input::F32(vectors.row_block(word..word + 1));
    let better_first = |a: &Neighbour, b: &Neighbour| {
        b.similarity.total_cmp(&a.similarity).then(a.word.cmp(&b.word))
    };
    let count = count.min(vectors.rows() - 1);
    let mut best = Vec::new();
    best.try_reserve_exact(2 * count + BLOCK)
        .map_err(|_| Error::out_of_memory::<Neighbour>(2 * count + BLOCK))?;
    let mut products = [0.0; BLOCK];
    for words in blocks(0..vectors.rows(), BLOCK) {
        let output = Output::F32(Matrix::dense(&mut products[..], 1, words.len()));
        let others = Input::F32(vectors.row_block(words.clone()).transposed());
        let epilogue = Epilogue { alpha: inverse_norms[word], ..Epilogue::plain(output) };
        gemm::multiply(query, Operand::Plain(others), &epilogue)?;
        best.extend(words.zip(products).filter(|&(other, _)| other != word).map(
            |(other, product)| Neighbour {
                word: other as u32,
                similarity: product * inverse_norms[other],
            },
        ));
        if best.len() > 2 * count {
            best.select_nth_unstable_by(count, better_first);
            best.truncate(count);
        }
    }
    best.sort_unstable_by(better_first);
    best.truncate(count);
    Ok(best)
}
