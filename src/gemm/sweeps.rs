//! Products of a few rows with a row-major matrix that need not be in any cache.
//!
//! A tile that went down all of K would take a few cache lines from each row of the matrix, which no
//! prefetcher follows. So each *sweep* goes along just a few rows from left to right, and the sums
//! wait in L1 for the next sweep. That changes no bit.

use super::direct::Product;
use super::finish::Finish;
use super::{DOT_DEPTH, PANEL};
use crate::view::{Matrix, MatrixMut, blocks};

/// The most rows for which sweeps are faster than packing a large matrix.
pub const MAX_ROWS: usize = 12;
/// How many times the size of its result [`dots`] needs as scratch.
pub const BUFFERS: usize = 5;
/// The fewest rows of the matrix in a sweep. Rows that lie a power of two apart share a set of L1,
/// so many more than a set has ways would evict each other.
const DEPTH: usize = 8;
/// The floats that a sweep of more rows than that may span. They repay its start, and fit in L1.
const SWEEP: usize = 8192;

/// Whether a product has so few rows and so long a K that sweeps pay.
pub fn pay([m, _, k]: [usize; 3]) -> bool {
    m <= MAX_ROWS && k > 2 * DEPTH
}

/// `finish`(`a` `b`), summed as one chain. `spare` has room for the result.
pub fn chain(a: Matrix, b: Matrix, finish: Finish, spare: &mut [f32]) {
    let partial = Matrix::dense(spare, a.rows(), b.cols());
    let spacing = b.row_stride().unsigned_abs().max(b.cols());
    for sweep in blocks(0..a.cols(), (SWEEP / spacing).max(DEPTH)) {
        Product {
            a: a.col_block(sweep.clone()),
            b: b.row_block(sweep.clone()),
            start: if sweep.start > 0 { partial.read_only() } else { Matrix::empty() },
            finish: if sweep.end < a.cols() { Finish::plain(partial) } else { finish },
            is_streamed: true,
        }
        .run();
    }
}

/// `c` = `a` `b`, with the bits of [`super::dots`]. What that kernel sums in one of its sixteen
/// lanes is here a chain over every sixteenth row of `b`.
pub fn dots(a: Matrix, b: Matrix, c: MatrixMut, spare: &mut [f32]) {
    for block in blocks(0..a.cols(), DOT_DEPTH) {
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
    let len = if adds { (c.rows() * c.cols()).next_multiple_of(PANEL) } else { 0 };
    let (own, spare) = spare.split_at_mut(len);
    let sum = if adds { Matrix::dense(own, c.rows(), c.cols()) } else { c };
    add_lanes(factors, [first, 2 * step], sum, false, spare);
    add_lanes(factors, [first + step, 2 * step], sum, true, spare);
    if adds {
        Finish::onto(c, true).apply(sum.read_only());
    }
}
