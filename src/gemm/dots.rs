//! The product as dot products of A's rows with B's columns, which must be contiguous.
//!
//! It serves the leftover columns of any B, and a few rows of A times a transposed B that is used
//! once. K is cut into blocks of [`DOT_DEPTH`]. Each block is summed over sixteen lanes, and the
//! blocks' sums are added in order.

use std::array::from_fn;

use super::sums::Sums;
use super::{DOT_DEPTH, PANEL, PanelRow, matvec};
use crate::isa::{Isa, Vector, outline};
use crate::view::{Chunk, Matrix, Span, blocks};

/// The most rows of A in a tile.
const MAX_ROWS: usize = 6;

/// How many columns of a `k` by `n` B go into panels and are summed as chains.
///
/// The columns after the last whole panel would leave part of a panel empty, and dot products waste
/// no lanes on them. But each dot product ends in a sum across lanes, which only a long K repays.
#[inline(always)]
pub fn chained_columns(k: usize, n: usize) -> usize {
    let rest = n % PANEL;
    if k >= 3 * rest * rest { n - rest } else { n }
}

/// Whether this kernel is faster than packing, for a transposed B that is used once.
#[inline(always)]
pub fn beats_packing([m, _, k]: [usize; 3]) -> bool {
    m <= (k / 32 + 3).min(15)
}

/// Multiplies `a` by the transpose of `b`.
#[inline(always)]
pub fn multiply<I: Isa>(isa: I, a: Matrix, b: Matrix, sums: &mut Sums) {
    assert_eq!(a.cols(), b.cols());
    for (panel, cols) in blocks(0..b.rows(), PANEL).enumerate() {
        let mut row = 0;
        while row < a.rows() {
            // A tile of three rows by two columns needs the fewest loads for each multiply-add. But
            // four remaining rows go together, as three would leave a single one.
            let height = match (a.rows() - row, cols.len()) {
                (6.., 1) => 6,
                (left @ 4, _) | (left, 1) => left.min(4),
                (left, _) => left.min(3),
            };
            let mut all = [[0.0; PANEL]; MAX_ROWS];
            if let Some(resumed) = sums.resumed(panel, row) {
                all[..height].copy_from_slice(&resumed[..height]);
            }
            let factors = &[a.row_block(row..row + height), b.row_block(cols.clone())];
            let dots = &mut all;
            match (height, cols.len()) {
                (1, 1) => outline!(isa, single(isa, *factors, &mut dots[0][0])),
                (1, len) => {
                    let (x, dots) = (factors[0].row(0), dots[0][..len].as_mut().into());
                    outline!(isa, matvec::add_row_dots(isa, factors[1], x, dots));
                }
                (2, 2..) => outline!(isa, in_tiles::<I, 2, 2, 4>(isa, *factors, dots)),
                (3, 2..) => outline!(isa, in_tiles::<I, 3, 2, 6>(isa, *factors, dots)),
                (6, _) => outline!(isa, in_tiles::<I, 6, 1, 6>(isa, *factors, dots)),
                _ => outline!(isa, in_tiles::<I, 4, 1, 4>(isa, *factors, dots)),
            }
            sums.put(isa, [row..row + height, panel..panel + 1], &mut all[..height]);
            row += height;
        }
    }
}

/// Adds the dot product of row i of `a` and row j of `b` to `dots[i][j]`. A tile takes `A` rows of
/// `a` and `B` rows of `b`, and `N` is `A` times `B`.
#[inline(always)]
fn in_tiles<I: Isa, const A: usize, const B: usize, const N: usize>(
    isa: I,
    [a, b]: [Matrix; 2],
    dots: &mut [PanelRow; MAX_ROWS],
) {
    for depth in blocks(0..a.cols(), DOT_DEPTH) {
        let (a, b) = (rows_from::<A>(a.col_block(depth.clone()), 0), b.col_block(depth));
        for first in (0..b.rows().div_ceil(B)).map(|tile| tile * B) {
            let b = rows_from::<B>(b, first);
            let products = products::<I, N>(isa, from_fn(|n| [a[n / B], b[n % B]]));
            for (n, product) in products.into_iter().enumerate() {
                dots[n / B][first + n % B] += product;
            }
        }
    }
}

/// `N` rows from `first` on. Past the end it repeats the last row, so that a tile at the edge needs
/// no code of its own.
#[inline(always)]
fn rows_from<const N: usize>(matrix: Matrix<'_>, first: usize) -> [Span<'_>; N] {
    from_fn(|index| matrix.row((first + index).min(matrix.rows() - 1)))
}

/// Adds the dot product of two single rows to `dot`. It works on four blocks of K at once where it
/// can, so that their additions overlap.
#[inline(always)]
fn single<I: Isa>(isa: I, factors: [Matrix; 2], dot: &mut f32) {
    let (rows, len) = (factors.map(|matrix| matrix.row(0)), factors[0].cols());
    let block = |start: usize, len: usize| rows.map(|row| row.slice(start..start + len));
    let whole = len - len % (4 * DOT_DEPTH);
    for start in (0..whole).step_by(4 * DOT_DEPTH) {
        for product in products::<I, 4>(isa, from_fn(|n| block(start + n * DOT_DEPTH, DOT_DEPTH))) {
            *dot += product;
        }
    }
    for depth in blocks(whole..len, DOT_DEPTH) {
        *dot += products::<I, 1>(isa, [block(depth.start, depth.len())])[0];
    }
}

/// The dot product of each pair. A span that several pairs share is loaded once.
#[inline(always)]
fn products<I: Isa, const N: usize>(isa: I, pairs: [[Span; 2]; N]) -> [f32; N] {
    // Taking the sixteen lanes one register at a time leaves more registers for the sums.
    let mut pieces = [[I::F32::zero(isa); N]; 4];
    let (whole, tail) = Chunk::split(PANEL, pairs[0][0].len());
    for chunk in whole {
        for (sums, chunk) in pieces.iter_mut().zip(chunk.pieces(I::F32::LANES)) {
            for (sum, [a, b]) in sums.iter_mut().zip(pairs) {
                *sum = a.load::<I::F32>(isa, chunk).mul_add(b.load(isa, chunk), *sum);
            }
        }
    }
    let mut sums = [I::F32x16::zero(isa); N];
    for (n, sum) in sums.iter_mut().enumerate() {
        let mut lanes = [0.0; PANEL];
        for (lanes, pieces) in lanes.chunks_exact_mut(I::F32::LANES).zip(&pieces) {
            pieces[n].write(lanes);
        }
        *sum = Vector::read(isa, &lanes);
    }
    if let Some(chunk) = tail {
        for (sum, [a, b]) in sums.iter_mut().zip(pairs) {
            *sum = a.load::<I::F32x16>(isa, chunk).mul_add(b.load(isa, chunk), *sum);
        }
    }
    let mut totals = [0.0; N];
    for (total, sum) in totals.iter_mut().zip(sums) {
        *total = sum.sum();
    }
    totals
}
