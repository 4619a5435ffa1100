//! The product as dot products of A's rows with B's columns, which must both be contiguous.
//!
//! K is cut into blocks. Each is summed over sixteen lanes, and the blocks' sums are added in order.
//!
//! Adding up the lanes of one dot product takes as long as a hundred of its terms. Four share most
//! of those steps, so a tile is always a *quad* of dot products wide: four columns of C, or, where
//! too few are left, four rows of one column.
//!
//! This file cuts C into blocks, and [`super::dot_tiles`] computes each.

use std::ops::Range;

use super::PANEL;
use super::dot_tiles::{Block, Place, QUAD};
use super::finish::Finish;
use crate::isa::with_isa;
use crate::view::{Matrix, blocks};

/// The floats of A that stay in L1 while they meet each column of B.
const BAND: usize = 4096;
/// A matrix of more floats than this is read as four streams, if at most two rows meet it.
const STREAMED: usize = 64 << 10;

/// `finish`(`a` times the transpose of `b`).
pub struct Product<'a> {
    pub a: Matrix<'a>,
    pub b: Matrix<'a>,
    /// The length of a block of K, which is a multiple of sixteen.
    pub depth: u16,
    pub finish: Finish<'a>,
}

/// The side of C along which a tile's quads lie.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Quads {
    Across,
    Down,
}

impl Product<'_> {
    #[inline(always)]
    pub fn run(&self) {
        let Self { a, b, depth, finish } = self;
        assert!(*depth > 0 && usize::from(*depth).is_multiple_of(PANEL));
        assert!(a.cols() == b.cols() && a.has_contiguous_rows() && b.has_contiguous_rows());
        assert!(finish.has_shape([a.rows(), b.rows()]));
        self.run_checked();
    }

    #[inline(never)]
    fn run_checked(&self) {
        let (m, n, k) = (self.a.rows(), self.b.rows(), self.a.cols());
        let is_thin = n < QUAD && m > n;
        if m.max(n) * k > if is_thin || m <= 2 { STREAMED } else { BAND } || leaves_columns(m, n) {
            self.in_blocks();
        } else if is_thin {
            self.compute(Quads::Down, 0..n, 0..m, 1);
        } else {
            self.compute(Quads::Across, 0..m, 0..n, 1);
        }
    }

    #[inline(never)]
    fn in_blocks(&self) {
        let (m, n, k) = (self.a.rows(), self.b.rows(), self.a.cols().max(1));
        if m <= 2 || n < QUAD {
            // Reading the longer side is what takes the time. A quad takes one row from each of its
            // quarters. That makes four long streams, as in `matvec`.
            let (quads, few, len) = if m > n { (Quads::Down, n, m) } else { (Quads::Across, m, n) };
            let step = if k >= 4 * PANEL && len >= 2 * QUAD { len / QUAD } else { 0 };
            self.compute_part(quads, 0..few, 0..QUAD * step, step);
            return self.compute_part(quads, 0..few, QUAD * step..len, 1);
        }
        let across = if leaves_columns(m, n) { n - n % QUAD } else { n };
        // A part of a wide B stays in L2 while it meets each row of A. Otherwise a band of A stays
        // in L1 while it meets each column.
        let [band, width] = match n > m.max(8 * QUAD) {
            _ if m.max(n) * k <= BAND => [m, n],
            true => [m, (STREAMED / k + 1).next_multiple_of(QUAD)],
            false if across == n => [m, n],
            false => [(BAND / k + 1).next_multiple_of(3 * QUAD), n],
        };
        for rows in blocks(0..m, band) {
            for cols in blocks(0..across, width) {
                self.compute_part(Quads::Across, rows.clone(), cols, 1);
            }
            self.compute_part(Quads::Down, across..n, rows, 1);
        }
    }

    #[inline(never)]
    fn compute_part(&self, quads: Quads, rows: Range<usize>, cols: Range<usize>, step: usize) {
        if !rows.is_empty() && !cols.is_empty() {
            self.compute(quads, rows, cols, step);
        }
    }

    /// Computes a block of C, or with [`Quads::Down`] of its transpose. A quad's columns lie `step`
    /// apart, which is 1 or a quarter of `cols`.
    #[inline(always)]
    fn compute(&self, quads: Quads, rows: Range<usize>, cols: Range<usize>, step: usize) {
        let block = &self.block(quads, rows.start, cols, step);
        // SAFETY: `run` has checked the shapes, and the block lies in C.
        with_isa!(|isa| unsafe { block.run(isa, rows.len()) });
    }

    /// Such a block, from row `top` down.
    #[inline(always)]
    fn block(&self, quads: Quads, top: usize, cols: Range<usize>, step: usize) -> Block {
        let Self { a, b, depth, finish: finish @ Finish { c, addend, bias, .. } } = self;
        let is_down = quads == Quads::Down;
        let place = |origin: *const f32, [down, along]: [isize; 2]| {
            let [down, along] = if is_down { [along, down] } else { [down, along] };
            Place {
                first: origin
                    .cast_mut()
                    .wrapping_offset(top as isize * down + cols.start as isize * along),
                to_row: down,
                to_col: along * step as isize,
                to_tile: if step == 1 { along * QUAD as isize } else { along },
            }
        };
        let of_a = place(a.address(0, 0), [a.row_stride(), 0]);
        let of_b = place(b.address(0, 0), [0, b.row_stride()]);
        Block {
            p: if is_down { of_b } else { of_a },
            q: if is_down { of_a } else { of_b },
            c: place(c.address(0, 0), [c.row_stride(), c.col_stride()]),
            addend: place(addend.address(0, 0), [addend.row_stride(), addend.col_stride()]),
            bias: match bias.len() {
                0 => place(&finish.offset, [0, 0]),
                _ => place(bias.address(), [0, 1]),
            },
            adds: addend.rows() > 0,
            alpha: finish.alpha,
            beta: finish.beta,
            len: a.cols(),
            depth: usize::from(*depth),
            cols: cols.len(),
        }
    }
}

/// Whether the columns after the last whole quad are better taken as quads of rows.
#[inline(always)]
fn leaves_columns(m: usize, n: usize) -> bool {
    n > QUAD && matches!(n % QUAD, 1 | 2) && m >= 3 * QUAD
}
