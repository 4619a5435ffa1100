//! Dot products with the bits of [`super::dots`], for an A whose columns are contiguous.
//!
//! Each SIMD lane works on a different row of A. What that kernel sums in one of its sixteen lanes is
//! here a vector of its own, which takes every sixteenth column. All are then added by the tree of
//! [`Vector::sum`]. There are two ways to go through A:
//!
//! - A *stream* reads whole columns, a few at a time, and keeps the sums in L1. That suits a B of
//!   one or two columns, with which the time goes to reading A.
//! - A *strip* is a few rows of A. Four of its sums at a time are in registers.

use std::ops::Range;

use super::PANEL;
use crate::isa::{self, Isa, LINE, Pair, Vector, dispatch, outline, with_isa};
use crate::view::{Chunk, Matrix, MatrixMut, blocks, even_blocks, for_each_chunk};

/// The rows of A in a strip: what fills the widest vector here.
const STRIP: usize = 64;
/// The most columns of B for which memory limits the speed, so that A is streamed.
const STREAMED: usize = 2;
/// The columns of A that are streamed at once, and the fewest of an A that repays that.
const STREAMS: usize = 4;
const LEAST_STREAMED: usize = 2 * STREAMS * PANEL;
/// The most floats of sums that stay in L1 together.
const NEAR_SUMS: usize = 6144;

/// Whether this is faster than transposing an A of `m` by `k`, for a B of `n` columns.
pub fn suits(m: usize, n: usize, k: usize) -> bool {
    if m >= STRIP { n <= PANEL } else { m >= PANEL && n <= 2 * STREAMED && k >= LEAST_STREAMED }
}

/// `c` = `weights` `columns`, in blocks of that `depth`. All three are transposed: `columns` has a row
/// for each column of A, and the others one for each column of B. `spare` has room for sixteen copies
/// of `c`, with rows of whole panels.
pub fn multiply(weights: Matrix, columns: Matrix, depth: u16, c: MatrixMut, spare: &mut [f32]) {
    let (m, n) = (columns.cols(), weights.rows());
    let product = &Product { weights, columns, depth: depth.into(), c };
    if m >= STRIP && (n > STREAMED || columns.rows() < LEAST_STREAMED) {
        with_isa!(|isa| product.in_strips(isa));
    } else {
        let sums = Matrix::dense(spare, n * PANEL, m.next_multiple_of(PANEL));
        dispatch!(|isa| product.stream(isa, sums));
    }
}

struct Product<'a> {
    weights: Matrix<'a>,
    columns: Matrix<'a>,
    depth: usize,
    c: MatrixMut<'a>,
}

impl Product<'_> {
    /// Reads A in the order of its memory. Each column of B has sixteen rows of `sums`, in whole vectors.
    #[inline(always)]
    fn stream<I: Isa>(&self, isa: I, sums: MatrixMut) {
        let Self { weights, columns, depth, c } = *self;
        let (m, lanes, zero) = (columns.cols(), I::F32::LANES, I::F32::zero(isa));
        let whole = |chunk: Chunk| Chunk::at(chunk.start(), lanes);
        for block in blocks(0..columns.rows(), depth) {
            sums.flatten().expect("the sums have no gaps").clear(isa);
            // Short columns go in the order of their memory. Long ones are streams of their own, and go
            // in the order that keeps their sums in L1.
            let stretch =
                if sums.rows() * sums.cols() <= NEAR_SUMS { STREAMS * PANEL } else { depth };
            for stretch in blocks(block.clone(), stretch) {
                for mut k in stretch.clone().take(PANEL) {
                    while k < stretch.end {
                        let count =
                            if k + (STREAMS - 1) * PANEL < stretch.end { STREAMS } else { 1 };
                        for rows in blocks(0..weights.rows(), if I::UNROLLS { 2 } else { 1 }) {
                            match (count, rows.len()) {
                                (STREAMS, 2) if I::UNROLLS => {
                                    self.add_columns::<I, STREAMS, 2>(isa, k, rows.start, sums)
                                }
                                (_, 2) if I::UNROLLS => {
                                    self.add_columns::<I, 1, 2>(isa, k, rows.start, sums)
                                }
                                (STREAMS, _) => {
                                    self.add_columns::<I, STREAMS, 1>(isa, k, rows.start, sums)
                                }
                                _ => self.add_columns::<I, 1, 1>(isa, k, rows.start, sums),
                            }
                        }
                        k += count * PANEL;
                    }
                }
            }
            for row in 0..weights.rows() {
                let (sums, c) = (sums.row_block(row * PANEL..(row + 1) * PANEL), c.row(row));
                for chunk in Chunk::at(0, m).pieces(lanes) {
                    let mut tree = [zero; PANEL];
                    for (lane, sum) in tree.iter_mut().enumerate() {
                        *sum = sums.row(lane).load(isa, whole(chunk));
                    }
                    for half in [8, 4, 2, 1] {
                        for lane in 0..half {
                            tree[lane] = tree[lane] + tree[lane + half];
                        }
                    }
                    let total = if block.start == 0 { zero } else { c.load(isa, chunk) };
                    c.store(chunk, total + tree[0]);
                }
            }
        }
    }

    /// Adds `COUNT` columns of A that share their sums: column `k`, and every sixteenth after it. They
    /// meet `ROWS` rows of the weights, from `top` down.
    #[inline(always)]
    fn add_columns<I: Isa, const COUNT: usize, const ROWS: usize>(
        &self,
        isa: I,
        k: usize,
        top: usize,
        sums: MatrixMut,
    ) {
        let (m, lanes, zero) = (self.columns.cols(), I::F32::LANES, I::F32::zero(isa));
        let columns = self.columns.spaced_rows(k, PANEL, COUNT);
        let weights =
            self.weights.row_block(top..top + ROWS).transposed().spaced_rows(k, PANEL, COUNT);
        let sums = sums.spaced_rows(top * PANEL + k % PANEL, PANEL, ROWS);
        let mut factors = [[zero; ROWS]; COUNT];
        for (index, factors) in factors.iter_mut().enumerate() {
            for (row, factor) in factors.iter_mut().enumerate() {
                *factor = zero.constant(weights.get(index, row));
            }
        }
        for_each_chunk!(lanes, m, |chunk| {
            let (whole, mut tile) = (Chunk::at(chunk.start(), lanes), [zero; ROWS]);
            for (row, sum) in tile.iter_mut().enumerate() {
                *sum = sums.row(row).load(isa, whole);
            }
            for (index, factors) in factors.iter().enumerate() {
                let column: I::F32 = columns.row(index).load(isa, chunk);
                for (sum, factor) in tile.iter_mut().zip(factors) {
                    *sum = factor.mul_add(column, *sum);
                }
            }
            for (row, sum) in tile.into_iter().enumerate() {
                sums.row(row).store(whole, sum);
            }
        });
    }

    /// A strip of A stays in the caches while it meets all the weights.
    fn in_strips<I: Isa>(&self, isa: I) {
        let (m, tallest) = (self.columns.cols(), if I::UNROLLS { 3 } else { 1 });
        for start in (0..m).step_by(STRIP) {
            // The last strip moves back over its neighbour.
            let left = start.min(m - STRIP);
            for rows in even_blocks(0..self.weights.rows(), tallest) {
                let corner = [rows.start, left];
                match rows.len() {
                    3 if const { I::UNROLLS } => outline!(isa, self.tallest::<I, 3>(isa, corner)),
                    2 if const { I::UNROLLS } => outline!(isa, self.tallest::<I, 2>(isa, corner)),
                    _ if const { I::F32::LANES == LINE } => {
                        outline!(isa, self.strip::<Pair<Pair<I::F32>>, 1>(isa, corner))
                    }
                    _ => outline!(isa, self.strip::<Pair<I::F32>, 1>(isa, corner)),
                }
            }
        }
    }

    /// [`Self::strip`] in the widest vectors for which there are registers.
    #[inline(always)]
    fn tallest<I: Isa, const ROWS: usize>(&self, isa: I, corner: [usize; 2]) {
        if const { I::REGISTERS >= 32 } {
            self.strip::<Pair<I::F32>, ROWS>(isa, corner);
        } else {
            self.strip::<I::F32, ROWS>(isa, corner);
        }
    }

    #[inline(always)]
    fn strip<V: Vector, const ROWS: usize>(&self, isa: V::Isa, [top, left]: [usize; 2]) {
        let weights = self.weights.block(top..top + ROWS, 0..self.columns.rows());
        for chunk in Chunk::split_range(V::LANES, left..left + STRIP) {
            let (columns, mut totals) = (self.columns.cols_at(chunk), [V::zero(isa); ROWS]);
            for block in blocks(0..columns.rows(), self.depth) {
                let mut quarters = [[V::zero(isa); ROWS]; 4];
                for first in 0..4 {
                    let first = isa::opaque_index(first) % 4;
                    let terms = block.end.min(block.start + first)..block.end;
                    quarters[first] = sum_quarter(isa, weights, columns, terms, top == 0);
                }
                for (row, total) in totals.iter_mut().enumerate() {
                    let [a, b, c, d] = &quarters;
                    *total = *total + ((a[row] + c[row]) + (b[row] + d[row]));
                }
            }
            for (row, total) in (top..).zip(totals) {
                self.c.row(row).store(chunk, total);
            }
        }
    }
}

/// The sums of every fourth of the `terms`. The first tile of a strip `prefetches` the next strip.
#[inline(always)]
fn sum_quarter<V: Vector, const ROWS: usize>(
    isa: V::Isa,
    weights: Matrix,
    columns: Matrix,
    terms: Range<usize>,
    prefetches: bool,
) -> [V; ROWS] {
    let (mut sums, mut k) = ([[V::zero(isa); ROWS]; 4], terms.start);
    let (weights, columns) = (weights.col_block(0..terms.end), columns.row_block(0..terms.end));
    'terms: loop {
        for sums in &mut sums {
            if k >= terms.end {
                break 'terms;
            }
            if prefetches {
                for line in 0..V::LANES.div_ceil(LINE) {
                    isa::prefetch::<2>(columns.address(k, STRIP + (line + 1) * LINE));
                }
            }
            let column: V = columns.row(k).load(isa, Chunk::at(0, V::LANES));
            for (row, sum) in sums.iter_mut().enumerate() {
                *sum = column.mul_add(column.constant(weights.get(row, k)), *sum);
            }
            k += PANEL / 4;
        }
    }
    let [mut totals, b, c, d] = sums;
    for (row, total) in totals.iter_mut().enumerate() {
        *total = (*total + c[row]) + (b[row] + d[row]);
    }
    totals
}
