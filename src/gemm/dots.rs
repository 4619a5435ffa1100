//! The product as dot products of rows, which serves matrix-vector products and thin parts of B.
//!
//! Each block of K is summed over sixteen lanes, and the blocks are added in order.

use super::sums::Sums;
use super::{PANEL, PanelRow};
use crate::isa::{Isa, Vector, outline};
use crate::view::{Matrix, Span, blocks, for_each_chunk};

/// The most rows of A for which dots beat packing a transposed B that is used once.
pub const MAX_ROWS: usize = 8;

/// The rows of A that are finished together.
const GROUP: usize = 8;

/// The first column of a `k` by `n` B that dot products serve better than a part-filled panel does,
/// or `n` if there is none.
#[inline(always)]
pub fn first_column(k: usize, n: usize) -> usize {
    let rest = n % PANEL;
    if rest <= 12 && k >= 32 * rest { n - rest } else { n }
}

/// Multiplies `a` by the transpose of `b`.
#[inline(always)]
pub fn multiply<I: Isa>(isa: I, a: Matrix, b: Matrix, sums: &mut Sums) {
    for (panel, cols) in blocks(0..b.rows(), PANEL).enumerate() {
        for rows in blocks(0..a.rows(), GROUP) {
            let mut dots = [[0.0; PANEL]; GROUP];
            let dots = &mut dots[..rows.len()];
            dot_products(isa, a.row_block(rows.clone()), b.row_block(cols.clone()), dots);
            for (dots, resumed) in
                dots.iter_mut().zip(sums.resumed(panel, rows.start).unwrap_or(&[]))
            {
                (I::F32x16::read(isa, resumed) + Vector::read(isa, dots)).write(dots);
            }
            sums.put(isa, panel, rows.start, dots);
        }
    }
}

/// `dots[i][j]` = row i of `a` times row j of `b`, four at a time in the shape that suits.
#[inline(always)]
fn dot_products<I: Isa>(isa: I, a: Matrix, b: Matrix, dots: &mut [PanelRow]) {
    match (a.rows(), b.rows()) {
        (1, 1) => outline!(isa, in_tiles::<I, 1, 1>(isa, a, b, dots)),
        (1, _) => outline!(isa, in_tiles::<I, 1, 4>(isa, a, b, dots)),
        (_, 1) => outline!(isa, in_tiles::<I, 4, 1>(isa, a, b, dots)),
        _ => outline!(isa, in_tiles::<I, 2, 2>(isa, a, b, dots)),
    }
}

#[inline(always)]
fn in_tiles<I: Isa, const A: usize, const B: usize>(
    isa: I,
    a: Matrix,
    b: Matrix,
    dots: &mut [PanelRow],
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
                    dots[i][j] = lanes.sum();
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
