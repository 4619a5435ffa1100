//! Products of a few rows with a row-major matrix that need not be in any cache.
//!
//! A tile that went down all of K would take a few cache lines from each row of the matrix, which no
//! prefetcher follows. So each *sweep* goes along just a few rows from left to right, and the sums
//! wait in L1 for the next sweep. That changes no bit.

use std::array::from_fn;
use std::ops::Range;

use super::direct::Product;
use super::finish::Finish;
use super::{PANEL, tile};
use crate::isa::{Isa, Pair, Vector, cpu, outline, with_isa};
use crate::view::{Chunk, Matrix, MatrixMut, blocks, even_blocks};

/// The most rows for which sweeps are faster than packing a large matrix.
pub const MAX_ROWS: usize = 12;
/// The fewest rows of the matrix in a sweep. Rows that lie a power of two apart share a set of L1,
/// so many more than a set has ways would evict each other.
const DEPTH: usize = 8;
/// The columns that the widest vector of a [`Sweep`] takes.
const WIDTH: usize = 4 * PANEL;
/// The floats that a sweep of more rows than that may span. They repay its start, and fit in L1.
const SWEEP: usize = 8192;

/// Whether sweeps pay for `m` rows of A. They do not if K is short, or if `b` can stay in L2.
#[inline(always)]
pub fn pay(m: usize, b: Matrix) -> bool {
    // Rows that lie a multiple of a kilobyte apart use only a part of a cache's sets.
    let fits = |len| match b.row_stride() % 256 {
        0 => false,
        _ => len * size_of::<f32>() <= cpu::cache_bytes(2) / 4 * 3,
    };
    let len = b.rows() * b.cols();
    m <= MAX_ROWS && b.rows() > 2 * DEPTH && len > 4 * SWEEP && !fits(len)
}

/// `finish`(`a` `b`), summed as one chain. `spare` has room for the result, with rows of whole panels.
pub fn chain(a: Matrix, b: Matrix, finish: Finish, spare: &mut [f32]) {
    let (m, n, k) = (a.rows(), b.cols(), a.cols());
    let partial = Matrix::dense(spare, m, n.next_multiple_of(PANEL)).col_block(0..n);
    let directly = |depth: Range<usize>, cols: Range<usize>| {
        let (a, b) = (a.col_block(depth.clone()), b.block(depth.clone(), cols.clone()));
        let partial = partial.col_block(cols);
        let finish = if depth.end < k { Finish::plain(partial) } else { finish };
        let start = if depth.start > 0 { partial.read_only() } else { Matrix::empty() };
        Product { start, is_streamed: true, ..Product::new(a, b, finish) }.run();
    };
    let (depth, whole) = (SWEEP / b.row_stride().unsigned_abs().max(n), n - n % WIDTH);
    if k <= 2 * DEPTH || depth >= 2 * DEPTH || whole == 0 || !with_isa!(|isa| isa.unrolls()) {
        return blocks(0..k, depth.max(DEPTH)).for_each(|depth| directly(depth, 0..n));
    }
    // The general kernel starts and finishes the sums, and takes the last few columns.
    let middle = (k - 1) % DEPTH + 1..k - DEPTH;
    directly(0..middle.start, 0..n);
    for depth in blocks(middle.clone(), DEPTH) {
        for rows in even_blocks(0..m, tile::MAX_ROWS) {
            let (a, b) = (a.block(rows.clone(), depth.clone()), b.block(depth.clone(), 0..whole));
            let sweep = &Sweep { a, b, sums: partial.row_block(rows) };
            with_isa!(|isa| sweep.run(isa));
        }
    }
    directly(middle.clone(), whole..n);
    directly(middle.end..k, 0..n);
}

/// `sums` += `a` `b`, for [`DEPTH`] rows of `b` and a multiple of [`WIDTH`] columns. The general
/// kernel would spend a third of its instructions on its loop and on finding each tile.
struct Sweep<'a> {
    a: Matrix<'a>,
    b: Matrix<'a>,
    sums: MatrixMut<'a>,
}

impl Sweep<'_> {
    /// Fewer rows take wider vectors, so that there are enough sums to hide the latency of a
    /// multiply-add.
    #[inline(always)]
    fn run<I: Isa>(&self, isa: I) {
        match self.a.rows() {
            _ if const { !I::UNROLLS } => unreachable!("compact back ends have no sweep"),
            1 => outline!(isa, self.along::<Pair<Pair<I::F32>>, 1>(isa)),
            2 => outline!(isa, self.along::<Pair<Pair<I::F32>>, 2>(isa)),
            3 => outline!(isa, self.along::<Pair<I::F32>, 3>(isa)),
            4 => outline!(isa, self.along::<Pair<I::F32>, 4>(isa)),
            5 => outline!(isa, self.along::<Pair<I::F32>, 5>(isa)),
            _ => outline!(isa, self.along::<Pair<I::F32>, { tile::MAX_ROWS }>(isa)),
        }
    }

    #[inline(always)]
    fn along<V: Vector, const ROWS: usize>(&self, isa: V::Isa) {
        let (b, saved) = (self.b.row_block(0..DEPTH), self.sums.block(0..ROWS, 0..self.b.cols()));
        // A copy of A's values on the stack frees the registers that would point to its rows.
        let a: [[f32; ROWS]; DEPTH] = from_fn(|k| from_fn(|row| self.a.get(row, k)));
        let a = std::hint::black_box(&a);
        for cols in Chunk::split(V::LANES, b.cols()).0 {
            let mut sums = [V::zero(isa); ROWS];
            for (row, sum) in sums.iter_mut().enumerate() {
                *sum = saved.row(row).load(isa, cols);
            }
            for (k, a) in a.iter().enumerate() {
                let b: V = b.row(k).load(isa, cols);
                for (sum, &a) in sums.iter_mut().zip(a) {
                    *sum = V::splat(isa, a).mul_add(b, *sum);
                }
            }
            for (row, sum) in sums.into_iter().enumerate() {
                saved.row(row).store(cols, sum);
            }
        }
    }
}
