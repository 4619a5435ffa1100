//! The kernel for a few rows of A and a row-major B that is used once, where packing would not pay.
//!
//! B is read in place. Each *sweep* goes along a few of its rows from left to right, and adds their
//! products to the sums, which stay in L1. The sums are chains.

use std::array::from_fn;

use super::{CHAIN, Epilogue, PANEL, float_tile, matvec, tile};
use crate::isa::{Isa, Pair, Vector, outline};
use crate::view::{Chunk, Matrix, MatrixMut, blocks, even_blocks, for_each_chunk};

/// The most rows of A.
const MAX_ROWS: usize = 10;
/// The floats of scratch: half for the totals, and half for the sums of the chain that is under
/// way.
pub const SCRATCH: usize = 2 * (4096 + MAX_ROWS * PANEL);
/// The rows of B in one sweep. Rows that lie a power of two apart share a set of L1, so more rows
/// than a set has ways would evict each other.
const DEPTH: usize = 8;

/// Whether this kernel is faster than packing. Each sweep has a start-up cost, which only a wide B
/// repays.
#[inline(always)]
pub fn beats_packing([m, n, _]: [usize; 3]) -> bool {
    n >= 2 * PANEL && m <= MAX_ROWS.min(n / PANEL)
}

/// Computes the block of C whose first row and column are `top` and `left`.
#[inline(always)]
pub fn multiply<I: Isa>(
    isa: I,
    [a, b]: [Matrix; 2],
    epilogue: &Epilogue,
    [top, left]: [usize; 2],
    scratch: &mut [f32],
) {
    // The rows of sums are padded by one panel, which spreads them over the sets of L1.
    let stride = scratch.len() / 2 / a.rows() / PANEL * PANEL;
    for cols in blocks(0..b.cols(), stride - PANEL) {
        let both = Matrix::dense(&mut *scratch, 2 * a.rows(), stride)
            .col_block(0..cols.len().next_multiple_of(PANEL));
        let [totals, later] = [0..a.rows(), a.rows()..2 * a.rows()].map(|it| both.row_block(it));
        for row in 0..a.rows() {
            totals.row(row).clear(isa);
        }
        for depth in blocks(0..a.cols(), CHAIN) {
            // The first chain goes straight to the totals. A later one starts from zero, and is
            // then added to them.
            let sums = if depth.start == 0 { totals } else { later };
            for row in (0..a.rows()).filter(|_| depth.start > 0) {
                later.row(row).clear(isa);
            }
            let (a, b) = (a.col_block(depth.clone()), b.block(depth.clone(), cols.clone()));
            let sums = sums.col_block(0..cols.len());
            if a.rows() == 1 {
                outline!(isa, matvec::add_scaled_rows(isa, b, a.row(0), sums.row(0)));
            } else {
                sweep_all(isa, a, b, sums);
            }
            for row in (0..a.rows()).filter(|_| depth.start > 0) {
                for_each_chunk!(PANEL, totals.cols(), |chunk| {
                    let total: I::F32x16 = totals.row(row).load(isa, chunk);
                    totals.row(row).store(chunk, total + later.row(row).load(isa, chunk));
                });
            }
        }
        for panel in blocks(0..cols.len(), PANEL) {
            let mut done = [[0.0; PANEL]; MAX_ROWS];
            let done = &mut done[..a.rows()];
            for (row, done) in done.iter_mut().enumerate() {
                totals.row(row).load::<I::F32x16>(isa, Chunk::at(panel.start, PANEL)).write(done);
            }
            let col = left + cols.start + panel.start;
            epilogue.store(isa, done, [top..top + a.rows(), col..col + PANEL]);
        }
    }
}

/// `sums += a b`, for at least two rows of A.
#[inline(always)]
fn sweep_all<I: Isa>(isa: I, a: Matrix, b: Matrix, sums: MatrixMut) {
    let tiles = even_blocks(0..a.rows(), float_tile::max_rows::<I>());
    for depth in blocks(0..a.cols(), DEPTH) {
        for rows in tiles.clone() {
            let a = a.block(rows.clone(), depth.clone());
            let sweep = &Sweep { a, b: b.row_block(depth.clone()), sums: sums.row_block(rows) };
            // Fewer rows take wider vectors, so that there are enough independent sums to hide the
            // latency of a multiply-add.
            match a.rows() {
                2 => outline!(isa, sweep.run::<Pair<Pair<I::F32>>, 2>(isa)),
                3 => outline!(isa, sweep.run::<I::F32x16, 3>(isa)),
                // This leaves the taller tiles out of the library where they never run.
                _ if const { float_tile::max_rows::<I>() <= 3 } => unreachable!(),
                4 => outline!(isa, sweep.run::<I::F32x16, 4>(isa)),
                5 => outline!(isa, sweep.run::<I::F32x16, 5>(isa)),
                _ => outline!(isa, sweep.run::<I::F32x16, { tile::MAX_ROWS }>(isa)),
            }
        }
    }
}

/// One pass along a few rows of B: `sums += a b`.
#[derive(Clone, Copy)]
struct Sweep<'a> {
    a: Matrix<'a>,
    b: Matrix<'a>,
    sums: MatrixMut<'a>,
}

impl Sweep<'_> {
    #[inline(always)]
    fn run<V: Vector, const ROWS: usize>(self, isa: V::Isa) {
        if self.b.rows() == DEPTH {
            return self.steps::<V, ROWS, DEPTH>(isa, 0);
        }
        for k in 0..self.b.rows() {
            self.steps::<V, ROWS, 1>(isa, k);
        }
    }

    /// The `STEPS` rows of B from `k` on.
    #[inline(always)]
    fn steps<V: Vector, const ROWS: usize, const STEPS: usize>(self, isa: V::Isa, k: usize) {
        let (b, saved) =
            (self.b.row_block(k..k + STEPS), self.sums.block(0..ROWS, 0..self.b.cols()));
        // Copying A's values to the stack frees the registers that would point to its rows.
        let a: [[f32; ROWS]; STEPS] = from_fn(|step| from_fn(|row| self.a.get(row, k + step)));
        let a = std::hint::black_box(&a);
        for_each_chunk!(V::LANES, b.cols(), |cols| {
            let mut sums = [V::zero(isa); ROWS];
            for (row, sum) in sums.iter_mut().enumerate() {
                *sum = saved.row(row).load(isa, cols);
            }
            for (step, a) in a.iter().enumerate() {
                let b: V = b.row(step).load(isa, cols);
                for (sum, &a) in sums.iter_mut().zip(a) {
                    *sum = V::splat(isa, a).mul_add(b, *sum);
                }
            }
            for (row, sum) in sums.into_iter().enumerate() {
                saved.row(row).store(cols, sum);
            }
        });
    }
}
