//! The vector of a word in a FastText model, which is the mean of the word's rows.

use crate::isa::{Isa, Vector, dispatch};
use crate::view::{Matrix, Span, SpanMut, for_each_chunk};

/// Writes the mean of a word's own row and of its `rows` of `ngrams`. An unknown word has no row of
/// its own, and with no row at all the mean is 0.
///
/// The rows are added in the order given, and the sum is divided once, which gives gensim's bits.
pub fn subword_mean(own: Option<&[f32]>, ngrams: Matrix, rows: &[u32], mean: &mut [f32]) {
    let (own, mean) = (own.map(Span::from), SpanMut::from(mean));
    dispatch!(|isa| add_and_divide(isa, own, ngrams, rows, mean));
}

#[inline(always)]
fn add_and_divide<I: Isa>(isa: I, own: Option<Span>, ngrams: Matrix, rows: &[u32], mean: SpanMut) {
    // The rows lie at random places in a large matrix, so ask for all of them at once.
    for &row in rows {
        ngrams.row(row as usize).prefetch_all();
    }
    let count = I::F32x16::splat(isa, (rows.len() + usize::from(own.is_some())).max(1) as f32);
    for_each_chunk!(I::F32x16::LANES, mean.len(), |chunk| {
        let mut sum = match own {
            Some(own) => own.load(isa, chunk),
            None => I::F32x16::splat(isa, 0.0),
        };
        for &row in rows {
            sum = sum + ngrams.row(row as usize).load(isa, chunk);
        }
        mean.store(chunk, sum / count);
    });
}
