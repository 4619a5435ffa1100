//! The product as dot products of rows, which serves matrix-vector products and narrow layers.

use std::ops::Range;

use super::{Epilogue, PANEL, PanelRow, Product};
use crate::isa::{Isa, Vector, outline};
use crate::view::{Matrix, Span, blocks, for_each_chunk};

/// The rows of A that are finished together.
const ROWS: usize = 4;

/// Computes the columns `cols` of the product, which start on a panel. `b` has a row for each.
#[inline(always)]
pub fn multiply<I: Isa, E: Epilogue>(isa: I, product: Product<E>, b: Matrix, cols: Range<usize>) {
    let Product { a, c, epilogue, .. } = product;
    for cols in blocks(cols, PANEL) {
        for rows in blocks(0..a.rows(), ROWS) {
            let mut sums = [[0.0; PANEL]; ROWS];
            let sums = &mut sums[..rows.len()];
            dot_products(isa, a.row_block(rows.clone()), b.row_block(cols.clone()), sums);
            epilogue.store(isa, sums, c.block(rows, cols.clone()), cols.start);
        }
    }
}

/// `sums[i][j]` = row i of `a` times row j of `b`, four at a time in the shape that suits.
#[inline(always)]
fn dot_products<I: Isa>(isa: I, a: Matrix, b: Matrix, sums: &mut [PanelRow]) {
    match (a.rows(), b.rows()) {
        (1, 1) => outline!(isa, in_tiles::<I, 1, 1>(isa, a, b, sums)),
        (1, _) => outline!(isa, in_tiles::<I, 1, 4>(isa, a, b, sums)),
        (_, 1) => outline!(isa, in_tiles::<I, 4, 1>(isa, a, b, sums)),
        _ => outline!(isa, in_tiles::<I, 2, 2>(isa, a, b, sums)),
    }
}

#[inline(always)]
fn in_tiles<I: Isa, const A: usize, const B: usize>(
    isa: I,
    a: Matrix,
    b: Matrix,
    sums: &mut [PanelRow],
) {
    assert_eq!(a.cols(), b.cols());
    for first_b in (0..b.rows()).step_by(B) {
        for first_a in (0..a.rows()).step_by(A) {
            // A tile that overhangs repeats the last row, so that one kernel serves every edge.
            let is: [usize; A] = std::array::from_fn(|i| (first_a + i).min(a.rows() - 1));
            let js: [usize; B] = std::array::from_fn(|j| (first_b + j).min(b.rows() - 1));
            let tile = tile::<I::F32x16, A, B>(isa, is.map(|i| a.row(i)), js.map(|j| b.row(j)));
            for (i, lanes) in is.into_iter().zip(tile) {
                for (j, lanes) in js.into_iter().zip(lanes) {
                    sums[i][j] = lanes.sum();
                }
            }
        }
    }
}

#[inline(always)]
fn tile<V: Vector, const A: usize, const B: usize>(
    isa: V::Isa,
    a: [Span; A],
    b: [Span; B],
) -> [[V; B]; A] {
    let mut sums = [[V::zero(isa); B]; A];
    for_each_chunk!(V::LANES, a[0].len(), |chunk| {
        for (sums, a) in sums.iter_mut().zip(a) {
            let a: V = a.load(isa, chunk);
            for (sum, b) in sums.iter_mut().zip(b) {
                *sum = a.mul_add(b.load(isa, chunk), *sum);
            }
        }
    });
    sums
}
