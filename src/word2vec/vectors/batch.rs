//! The nearest words for many queries at once.
//!
//! A matrix product of a group of queries with a block of words gives *estimates* of their
//! similarities. The estimates only rule words out. A word that comes within their rounding error
//! of a query's best so far gets its similarity computed again, as a single search computes it. So
//! each answer has the bits of a single search, whatever the groups and the threads.
//!
//! A list of analogies uses the same few words again and again. There the product has a row for
//! each of those words, and the estimate for b - a + c is the sum of three rows.

use std::ops::Range;

use arrayvec::ArrayVec;
use bytemuck::{Pod, Zeroable, cast_slice_mut};

use super::neighbours::{Neighbour, ORDINARY, VectorSpace};
use super::queries::Word2VecQueries;
use super::ranking::Ranking;
use crate::gemm::{self, Epilogue, Input, Operand, Output, matvec};
use crate::isa::{Isa, Register, Vector, dispatch};
use crate::runtime::{Result, pool, scratch};
use crate::view::{Matrix, Shared, SpanMut, blocks};

/// The words in a block, and the most rows of a product. With both factors, it stays in L2.
const BLOCK: usize = 256;
const MAX_ROWS: usize = 192;
/// The most queries in a group, and the most floats in their vectors.
const MAX_QUERIES: usize = 1024;
const MAX_FLOATS: usize = 128 << 10;
/// The multiply-adds that are worth waking a thread for.
const THREAD_WORK: usize = 2_000_000;

/// The products of one row with a block of words.
type Products = [f32; BLOCK];

impl VectorSpace<'_> {
    /// Finds up to `capacity` neighbours for each query, the best first. `neighbours` has a row of
    /// that length for each query, and `found` gets the number of places that are used in it.
    pub fn nearest_batch(
        self,
        queries: Word2VecQueries,
        capacity: usize,
        neighbours: &mut [Neighbour],
        found: &mut [usize],
    ) -> Result<()> {
        let (words, size) = (self.vectors.rows(), self.vectors.cols());
        queries.validate(words, size)?;
        let count = queries.count(size);
        assert_eq!([found.len(), neighbours.len()], [count, count * capacity]);
        found.fill(0);
        if neighbours.is_empty() {
            return Ok(());
        }
        let (neighbours, found) = (neighbours.into(), found.into());
        let batch = Batch { space: self, queries, capacity, neighbours, found };
        #[allow(unsafe_code)]
        // SAFETY: a thread uses only the rows of `neighbours` and `found` of its own queries.
        // Nothing else is written.
        let batch = unsafe { Shared::new(batch) };
        let threads = pool::threads_for(count.saturating_mul(words * size), THREAD_WORK);
        pool::share(threads, count, MAX_ROWS, &|part| batch.get().answer(part))
    }
}

#[derive(Clone, Copy)]
struct Batch<'a> {
    space: VectorSpace<'a>,
    queries: Word2VecQueries<'a>,
    capacity: usize,
    neighbours: SpanMut<'a, Neighbour>,
    found: SpanMut<'a, usize>,
}

/// How a query estimates its similarities.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Estimator {
    /// The rows a, b and c of the product, of which the estimate is b - a + c. A query with a row
    /// of its own names that one three times.
    rows: [u32; 3],
    /// The length of b - a + c. An estimate is this many times the similarity.
    length: f32,
    /// A word is ruled out unless its estimate is greater.
    bar: f32,
}

/// Consecutive queries that share their products.
struct Group<'a> {
    first: usize,
    /// The queries' vectors at length 1.
    units: &'a [f32],
    estimators: &'a mut [Estimator],
}

impl<'a> Batch<'a> {
    /// Answers some of the queries, group by group.
    fn answer(self, mut part: Range<usize>) -> Result<()> {
        let size = self.space.vectors.cols();
        let most = (MAX_FLOATS / size).clamp(1, MAX_QUERIES).min(self.found.len());
        let (rows, shared_rows) = (most.min(MAX_ROWS), (most / 2).min(MAX_ROWS));
        let estimator_floats = most * size_of::<Estimator>() / size_of::<f32>();
        let len = rows * BLOCK + (most + shared_rows) * size + estimator_floats;
        scratch::with(len, |scratch: &mut [f32]| {
            let (products, scratch) = scratch.split_at_mut(rows * BLOCK);
            let (units, scratch) = scratch.split_at_mut(most * size);
            let (word_units, estimators) = scratch.split_at_mut(shared_rows * size);
            let estimators: &mut [Estimator] = cast_slice_mut(estimators);
            while !part.is_empty() {
                let (first, ahead) = (part.start, most.min(part.len()));
                let shared = self.share_words(first, &mut estimators[..ahead], word_units);
                let count = shared.map_or(ahead.min(MAX_ROWS), |(count, _)| count);
                let (units, estimators) = (&mut units[..count * size], &mut estimators[..count]);
                for (row, unit) in units.chunks_exact_mut(size).enumerate() {
                    let scale = self.space.direction(self.queries.get(first + row, size), unit)?;
                    let (rows, length) = match shared {
                        Some(_) if scale > 0.0 => (estimators[row].rows, scale.recip() as f32),
                        Some(_) => (estimators[row].rows, 0.0),
                        None => ([row as u32; 3], 1.0),
                    };
                    estimators[row] = Estimator { rows, length, bar: f32::NEG_INFINITY };
                }
                let factor = shared.map_or(&*units, |(_, words)| &word_units[..words * size]);
                let factor = Matrix::dense(factor, factor.len() / size, size);
                self.search(Group { first, units, estimators }, factor, products)?;
                part.start += count;
            }
            Ok(())
        })?
    }

    /// Gives a row of `word_units` to each distinct word of the analogies from `first` on, as far
    /// as there is room, and notes the rows in `estimators`. Returns the numbers of analogies and
    /// of words, unless that would save less than half of the product.
    fn share_words(
        self,
        first: usize,
        estimators: &mut [Estimator],
        word_units: &mut [f32],
    ) -> Option<(usize, usize)> {
        let Word2VecQueries::Analogies(analogies) = self.queries else { return None };
        let size = self.space.vectors.cols();
        let (mut words, mut count) = (ArrayVec::<u32, MAX_ROWS>::new(), 0);
        for (analogy, estimator) in analogies[first..].iter().zip(estimators) {
            if (words.len() + analogy.len()) * size > word_units.len() {
                break;
            }
            for (word, row) in analogy.iter().zip(&mut estimator.rows) {
                *row = words.iter().position(|known| known == word).unwrap_or_else(|| {
                    words.push(*word);
                    words.len() - 1
                }) as u32;
            }
            count += 1;
        }
        if count <= 2 * words.len() {
            return None;
        }
        for (&word, unit) in words.iter().zip(word_units.chunks_exact_mut(size)) {
            self.space.add_up(&[(1.0, word)], unit);
        }
        Some((count, words.len()))
    }

    /// Answers a group, whose estimators name rows of `factor`.
    fn search(self, mut group: Group, factor: Matrix, products: &mut [f32]) -> Result<()> {
        let queries = 0..group.estimators.len();
        for words in blocks(0..self.space.vectors.rows(), BLOCK) {
            let output = Matrix::with_stride(products.into(), factor.rows(), words.len(), BLOCK);
            let others = Input::F32(self.space.vectors.row_block(words.clone()).transposed());
            let epilogue = Epilogue::plain(Output::F32(output));
            gemm::multiply(Input::F32(factor), Operand::Plain(others), &epilogue)?;

            // A scale of NaN rules a word out, and so also the places after the last word.
            let mut scales = [f32::NAN; BLOCK];
            for (word, scale) in words.clone().zip(&mut scales) {
                let inverse = self.space.inverse_norms[word];
                if inverse > 0.0 && !ORDINARY.contains(&inverse) {
                    // The products of a huge or tiny vector say nothing.
                    queries.clone().for_each(|query| self.consider(&mut group, query, word));
                } else {
                    *scale = inverse as f32;
                }
            }
            let products: &[Products] = products.as_chunks().0;
            for query in queries.clone() {
                let [a, b, c] = group.estimators[query].rows.map(|row| &products[row as usize]);
                let mut rest = 0..words.len();
                while let Some(run) = {
                    let (bar, rest) = (group.estimators[query].bar, rest.clone());
                    dispatch!(|isa| next_run(isa, [a, b, c, &scales], bar, rest))
                } {
                    rest.start = run.end;
                    for at in run {
                        if (b[at] - a[at] + c[at]) * scales[at] > group.estimators[query].bar {
                            self.consider(&mut group, query, words.start + at);
                        }
                    }
                }
            }
        }
        queries.for_each(|query| self.ranking(group.first + query).sort());
        Ok(())
    }

    /// Computes a word's similarity to one query of a group, and ranks the word by it.
    #[inline(never)]
    fn consider(self, group: &mut Group, query: usize, word: usize) {
        let (size, index) = (self.space.vectors.cols(), group.first + query);
        let unit = &group.units[query * size..][..size];
        let vector = self.space.vectors.row_block(word..word + 1);
        let mut product = 0.0;
        matvec::row_dots(vector, unit.into(), std::slice::from_mut(&mut product).into());
        let (similarity, word) = (self.space.similarity(unit, word, product), word as u32);
        if !similarity.is_finite() || self.queries.get(index, size).named().contains(&word) {
            return;
        }
        let mut ranking = self.ranking(index);
        ranking.offer(Neighbour { word, similarity });
        self.found.set(index, ranking.len);
        if let Some(worst) = ranking.worst() {
            // In any order of its additions, a dot product of unit vectors is off by at most `size`
            // halves of epsilon. An estimate adds three of them, and the similarity is one that
            // counts `length` times, which is at most 3. The rest covers the few other roundings.
            let error = 4.0 * (size + 8) as f32 * f32::EPSILON;
            let estimator = &mut group.estimators[query];
            estimator.bar = worst * estimator.length - error;
        }
    }

    fn ranking(self, index: usize) -> Ranking<'a> {
        let places = self.neighbours.slice(index * self.capacity..(index + 1) * self.capacity);
        Ranking { places, len: self.found.get(index) }
    }
}

/// The first run of `words`, one register long, in which an estimate may be above the bar. `words`
/// starts on a register, and the run may reach past its end.
#[inline(always)]
fn next_run<I: Isa>(
    isa: I,
    [a, b, c, scales]: [&Products; 4],
    bar: f32,
    words: Range<usize>,
) -> Option<Range<usize>> {
    let (bar, mut start) = (I::F32::splat(isa, bar), words.start);
    while start < words.end && start <= BLOCK - I::F32::LANES {
        let run = start..start + I::F32::LANES;
        let sum = I::F32::read(isa, &b[run.clone()]) - I::F32::read(isa, &a[run.clone()])
            + I::F32::read(isa, &c[run.clone()]);
        if (bar - sum * I::F32::read(isa, &scales[run.clone()])).any_sign() {
            return Some(run);
        }
        start = run.end;
    }
    None
}
