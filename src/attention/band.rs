//! Takes a band of queries through the blocks of keys and values.
//!
//! A few rows are bound by memory. They read the keys and the values where they lie. More rows copy
//! one *strip* at a time into L1, as `f32`: some keys, transposed, or some columns of the values.
//! Narrow, dense values in `f32` need no copy. Both routes have the same arithmetic.

use std::iter::zip;
use std::ops::Range;

use super::prefetch::Prefetcher;
use super::problem::{Problem, Rows};
use super::product::{self, Merge, Product};
use super::state::{Softmax, State};
use super::weights::{self, Mask};
use super::{BLOCK, FEW_ROWS, LANES, TILE_ROWS, scores};
use crate::isa::{LINE, dispatch, dispatch_narrow};
use crate::vector;
use crate::view::{AnyMatrix, Matrix, MatrixMut, SpanMut, blocks};

/// The most rows of a band. Each band copies all the keys and values, which many rows repay. But its
/// queries, scores and sums have to stay in L2.
pub const MAX_BAND: usize = 44 * TILE_ROWS;

/// The floats from one row of scores to the next. The extra line spreads a column over L1's sets.
const SCORES_STRIDE: usize = BLOCK + LINE;

/// The tokens by which a few rows prefetch ahead at the start of a block. By the time that the keys
/// are scored, the prefetches have passed its end.
const LEAD: usize = BLOCK / 2 + 16;

/// A band, and its buffers.
pub struct Band<'a> {
    problem: &'a Problem<'a>,
    rows: &'a Rows,
    keys: AnyMatrix<'a>,
    values: AnyMatrix<'a>,
    /// Times the scale, and times log2(e), which makes the softmax one of base 2.
    queries: Matrix<'a>,
    /// For one block: the scores, which then become the weights.
    scores: MatrixMut<'a>,
    mask: Option<Mask<'a>>,
    softmax: Softmax<'a>,
    strip: SpanMut<'a>,
}

/// How many keys of a block matter: up to the last one that is not masked.
struct Extents {
    rows: [u8; MAX_BAND],
    /// The most among the rows of each tile.
    tiles: [u8; MAX_BAND / TILE_ROWS],
}

impl<'a> Band<'a> {
    /// The floats that each buffer takes for that many rows.
    fn lens(problem: &Problem, rows: usize) -> [usize; 5] {
        [
            (rows * problem.size).next_multiple_of(LINE),
            rows * SCORES_STRIDE,
            problem.mask_type().map_or(0, |_| rows * BLOCK),
            Softmax::len(rows),
            product::strip_width() * problem.size.max(BLOCK),
        ]
    }

    /// The floats of scratch memory that a band of up to that many rows needs.
    pub fn len(problem: &Problem, rows: usize) -> usize {
        Self::lens(problem, rows).iter().sum()
    }

    pub fn new(problem: &'a Problem, rows: &'a Rows, mut scratch: &'a mut [f32]) -> Self {
        let height = rows.range.len();
        let [queries, scores, mask, softmax, strip] = Self::lens(problem, height)
            .map(|len| SpanMut::from(scratch.split_off_mut(..len).expect("there is room")));
        let (queries, scale) = (queries.slice(0..height * problem.size), problem.scale);
        problem.read_queries(rows, Matrix::dense(queries, height, problem.size));
        dispatch!(|isa| vector::scale(isa, scale, queries.read_only(), queries));
        let [keys, values] = problem.keys_and_values(rows.group);
        Self {
            problem,
            rows,
            keys,
            values,
            queries: Matrix::dense(queries.read_only(), height, problem.size),
            scores: Matrix::with_stride(scores, height, BLOCK, SCORES_STRIDE),
            mask: problem.mask_type().map(|it| Mask::new(Matrix::dense(mask, height, BLOCK), it)),
            softmax: Softmax::over(softmax, height),
            strip,
        }
    }

    /// Sets `state` to that of `keys`, which start on a block.
    pub fn attend(&self, keys: Range<usize>, state: State) {
        let last_horizon = self.problem.horizons(self.rows.range.end - 1).next().unwrap_or(0);
        let keys = keys.start..keys.end.min(last_horizon).max(keys.start);
        // A hidden value may be anything, but its weight of 0 times an infinity or a NaN is NaN. That
        // is rare, so hidden values are only left out in a second attempt.
        for skips_hidden in [false, true] {
            state.clear();
            for block in blocks(keys.clone(), BLOCK) {
                let is_last = block.end == last_horizon;
                self.add_block(block, is_last, state, skips_hidden);
            }
            if state.is_finite() {
                break;
            }
        }
    }

    /// What to fetch during the block from `start` on. Many rows have time for the whole next one,
    /// which after the last is the first of the next band.
    fn prefetcher(&self, start: usize, is_last: bool) -> Prefetcher {
        let Self { problem, rows, keys, values, .. } = *self;
        if rows.range.len() <= FEW_ROWS {
            return Prefetcher::new([keys, values], start + LEAD);
        }
        if !is_last {
            return Prefetcher::new([keys, values], start + BLOCK);
        }
        let next = rows.group + usize::from(rows.range.end == problem.rows_per_group());
        Prefetcher::new(problem.keys_and_values(next.min(problem.groups - 1)), 0)
    }

    fn add_block(&self, block: Range<usize>, is_last: bool, state: State, skips_hidden: bool) {
        let extents = self.extents(block.clone());
        let height = self.scores.rows();
        let (rows, tiles) = (&extents.rows[..height], &extents.tiles[..height.div_ceil(TILE_ROWS)]);
        let len = tiles.iter().copied().max().map_or(0, usize::from);
        if len == 0 {
            return;
        }
        let ahead = &mut self.prefetcher(block.start, is_last);
        let block = block.start..block.start + len;
        self.score(block.clone(), tiles, ahead);
        weights::from_scores(self.scores, self.mask, [rows, tiles], self.softmax);
        let merge = Merge { depths: tiles, factors: state.softmax.merge(self.softmax) };
        let a = self.scores.col_block(0..len).read_only();
        let product = Product { a, c: state.sums, merge: Some(merge) };
        let values = self.values.block(block.clone(), 0..self.values.cols());
        if skips_hidden {
            let seen = |row: usize| weights::seen_keys(self.mask, row, rows[row]);
            self.for_strips(product, values, 0, |product, strip| product.run_only(strip, &seen));
        } else {
            self.add_values(product, self.widened_values(block).unwrap_or(values), ahead);
        }
    }

    /// Reads the block's mask, and finds how many of its keys matter.
    fn extents(&self, block: Range<usize>) -> Extents {
        let mut extents = Extents { rows: [0; _], tiles: [0; _] };
        let rows = &mut extents.rows[..self.scores.rows()];
        let mut horizons = self.problem.horizons(self.rows.range.start).peekable();
        if horizons.peek().is_some_and(|&nearest| nearest >= block.end) {
            rows.fill(block.len() as u8);
        } else {
            for (extent, horizon) in zip(&mut *rows, horizons) {
                *extent = horizon.saturating_sub(block.start).min(block.len()) as u8;
            }
        }
        if let Some(mask) = self.mask {
            self.problem.read_mask(self.rows, block.clone(), mask.buffer.col_block(0..block.len()));
            mask.trim(rows);
        }
        for (tile, rows) in zip(&mut extents.tiles, rows.chunks(TILE_ROWS)) {
            *tile = rows.iter().copied().max().unwrap_or(0);
        }
        if rows.len() <= FEW_ROWS {
            // Their tiles are shorter, and so need one extent for all.
            extents.tiles.fill(rows.iter().copied().max().unwrap_or(0));
        }
        extents
    }

    /// Computes the scores of each tile, at least up to its extent.
    fn score(&self, block: Range<usize>, tiles: &[u8], ahead: &mut Prefetcher) {
        let (height, size) = (self.queries.rows(), self.queries.cols());
        let keys = self.keys.block(block.clone(), 0..size);
        if height <= FEW_ROWS && scores::can_read(keys) {
            return scores::in_place(self.queries, keys, self.scores, ahead);
        }
        for cols in blocks(0..block.len(), product::strip_width()) {
            let strip = self.stage(keys.block(cols.clone(), 0..size).transposed());
            let unseen = tiles.iter().take_while(|&&extent| usize::from(extent) <= cols.start);
            let rows = unseen.count() * TILE_ROWS..height;
            let c = self.scores.block(rows.clone(), cols.start..cols.start + strip.cols());
            Product { a: self.queries.row_block(rows), c, merge: None }.run(strip.into(), ahead);
        }
    }

    /// The values of a block with rows of whole vectors, which need no copy. Each row runs on into the
    /// next tokens, if those follow without a gap. Their sums land in the padding of the state.
    fn widened_values(&self, block: Range<usize>) -> Option<AnyMatrix<'a>> {
        let (size, all) = (self.values.cols(), self.values.direct::<f32>()?.flatten()?);
        let (first, width) = (block.start * size, size.next_multiple_of(LANES));
        let fits = first + (block.len() - 1) * size + width <= all.len();
        (fits && width > size && self.scores.rows() <= FEW_ROWS).then(|| {
            Matrix::with_stride(all.slice(first..all.len()), block.len(), width, size).into()
        })
    }

    /// Runs `product` on the values of a block.
    fn add_values(&self, product: Product, values: AnyMatrix, ahead: &mut Prefetcher) {
        let mut done = 0;
        if product.a.rows() <= FEW_ROWS && values.has_contiguous_rows() || is_strip(values) {
            done = values.cols() / LANES * LANES;
            let whole = Product { c: product.c.col_block(0..done), ..product };
            whole.run(values.block(0..values.rows(), 0..done), ahead);
        }
        self.for_strips(product, values, done, |product, strip| product.run(strip.into(), ahead));
    }

    /// Calls `run` with a copy of each strip of `values` from column `first` on, and its part of
    /// `product`.
    fn for_strips(
        &self,
        product: Product,
        values: AnyMatrix,
        first: usize,
        mut run: impl FnMut(&Product, Matrix),
    ) {
        for cols in blocks(first..values.cols(), product::strip_width()) {
            let strip = self.stage(values.block(0..values.rows(), cols.clone()));
            let c = product.c.col_block(cols.start..cols.start + strip.cols());
            run(&Product { c, ..product }, strip);
        }
    }

    /// A copy of `source` in the strip, with zeros that fill its rows up to whole vectors.
    fn stage(&self, source: AnyMatrix) -> Matrix<'a> {
        let (rows, cols) = (source.rows(), source.cols());
        let strip = Matrix::dense(self.strip, rows, cols.next_multiple_of(LANES));
        if cols < strip.cols() {
            let all = self.strip.slice(0..rows * strip.cols());
            dispatch_narrow!(|isa| all.clear(isa));
        }
        source.copy_to(strip.col_block(0..cols).into());
        strip.read_only()
    }
}

/// Whether these values would fit one strip as they are, so that a copy gains nothing.
fn is_strip(values: AnyMatrix) -> bool {
    let is_dense = values.direct::<f32>().and_then(Matrix::flatten).is_some();
    is_dense && values.cols() <= product::strip_width()
}
