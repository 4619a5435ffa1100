//! Dot products with the bits of [`super::dots`], for an A whose columns are contiguous.
//!
//! Each SIMD lane works on a different row of A. What that kernel sums in one of its sixteen lanes is
//! here a register of its own, which takes every sixteenth column. Four such registers are summed at
//! a time, and all are then added by the tree of [`Vector::sum`].

use std::ops::Range;

use super::PANEL;
use crate::isa::{self, Isa, LINE, Pair, Vector, outline, with_isa};
use crate::view::{Chunk, Matrix, MatrixMut, blocks, even_blocks};

/// The fewest rows of A: what fills the widest vector here.
pub const MIN_ROWS: usize = 64;

/// `c` = `weights` `columns`, in blocks of that `depth`. All three are transposed: `columns` has a row
/// for each column of A, and the others one for each column of B.
pub fn multiply(weights: Matrix, columns: Matrix, depth: u16, c: MatrixMut) {
    let product = &Product { weights, columns, depth: depth.into(), c };
    with_isa!(|isa| product.in_strips(isa));
}

struct Product<'a> {
    weights: Matrix<'a>,
    columns: Matrix<'a>,
    depth: usize,
    c: MatrixMut<'a>,
}

impl Product<'_> {
    /// A strip of A stays in the caches while it meets all the weights.
    fn in_strips<I: Isa>(&self, isa: I) {
        let (m, tallest) = (self.columns.cols(), if I::UNROLLS { 3 } else { 1 });
        for start in (0..m).step_by(MIN_ROWS) {
            // The last strip moves back over its neighbour.
            let left = start.min(m - MIN_ROWS);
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
        for chunk in Chunk::split_range(V::LANES, left..left + MIN_ROWS) {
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
                    isa::prefetch::<2>(columns.address(k, MIN_ROWS + (line + 1) * LINE));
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
