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
use crate::view::{Matrix, MatrixMut, blocks, even_blocks, for_each_chunk};

/// The most rows for which sweeps are faster than packing a large matrix.
pub const MAX_ROWS: usize = 12;
/// How many times the size of its result [`dots`] needs as scratch.
pub const BUFFERS: usize = 5;
/// The fewest rows of the matrix in a sweep. Rows that lie a power of two apart share a set of L1,
/// so many more than a set has ways would evict each other.
const DEPTH: usize = 8;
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
        let (partial, finish) = (partial.col_block(cols.clone()), finish.block(0..m, cols.clone()));
        Product {
            a: a.col_block(depth.clone()),
            b: b.block(depth.clone(), cols),
            start: if depth.start > 0 { partial.read_only() } else { Matrix::empty() },
            finish: if depth.end < k { Finish::plain(partial) } else { finish },
            is_streamed: true,
        }
        .run()
    };
    let spacing = b.row_stride().unsigned_abs().max(n);
    if k <= 2 * DEPTH
        || 2 * DEPTH * spacing <= SWEEP
        || n < 4 * PANEL
        || !with_isa!(|isa| isa.unrolls())
    {
        let depth = (SWEEP / spacing).max(DEPTH);
        return blocks(0..k, depth).for_each(|sweep| directly(sweep, 0..n));
    }
    // The general kernel starts and finishes the sums.
    let first = (k - 1) % DEPTH + 1;
    directly(0..first, 0..n);
    for start in (first..k - DEPTH).step_by(DEPTH) {
        let depth = start..start + DEPTH;
        for rows in even_blocks(0..m, tile::MAX_ROWS) {
            let a = a.block(rows.clone(), depth.clone());
            let sweep = &Sweep { a, b: b.row_block(depth.clone()), sums: partial.row_block(rows) };
            with_isa!(|isa| sweep.run(isa));
        }
    }
    directly(k - DEPTH..k, 0..n);
}

/// `sums` += `a` `b`, for [`DEPTH`] rows of `b`. The general kernel would spend a third of its
/// instructions on its loop and on finding each tile.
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
        for_each_chunk!(V::LANES, b.cols(), |cols| {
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
        });
    }
}

/// `c` = `a` `b`, with the bits of [`super::dots`] at that `depth`. What that kernel sums in one of its sixteen
/// lanes is here a chain over every sixteenth row of `b`.
pub fn dots(a: Matrix, b: Matrix, depth: u16, c: MatrixMut, spare: &mut [f32]) {
    for block in blocks(0..a.cols(), depth.into()) {
        let factors = [a.transposed().row_block(block.clone()), b.row_block(block.clone())];
        add_lanes(factors, [0, 1], c, block.start > 0, spare);
    }
}

/// Writes the sum of every `step`-th lane from `first` on to `c`, or `adds` it. The recursion is
/// the tree of [`Vector::sum`](crate::isa::Vector::sum). Both `factors` have a row for each k.
fn add_lanes(
    factors: [Matrix; 2],
    [first, step]: [usize; 2],
    c: MatrixMut,
    adds: bool,
    spare: &mut [f32],
) {
    let depth = factors[0].rows();
    if step == PANEL || first + step >= depth {
        let count = (depth - first).div_ceil(PANEL);
        let [a, b] = factors.map(|factor| factor.spaced_rows(first, PANEL, count));
        // A dot product starts from +0, and so is never -0.
        return chain(a.transposed(), b, Finish { offset: 0.0, ..Finish::onto(c, adds) }, spare);
    }
    let len = if adds { c.rows() * c.cols().next_multiple_of(PANEL) } else { 0 };
    let (own, spare) = spare.split_at_mut(len);
    let sum = if adds { Matrix::dense(own, c.rows(), c.cols()) } else { c };
    add_lanes(factors, [first, 2 * step], sum, false, spare);
    add_lanes(factors, [first + step, 2 * step], sum, true, spare);
    if adds {
        Finish::onto(c, true).apply(sum.read_only());
    }
}
