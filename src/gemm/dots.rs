//! The product as dot products of A's rows with B's columns, which must both be contiguous.
//!
//! K is cut into blocks of [`DOT_DEPTH`]. Each block is summed over sixteen lanes, and the blocks'
//! sums are added in order.
//!
//! Adding up the lanes of one dot product takes as long as a hundred of its terms. Four share most
//! of those steps, so a tile is always four dot products wide: four columns of C, or, where fewer
//! than three are left, four rows of one column.
//!
//! As in [`super::direct`], [`Product::run`] checks the shapes once, and the tiles work on addresses.

#![allow(unsafe_op_in_unsafe_fn, reason = "every access lies in a tile, or in what it needs")]

use std::convert::identity;
use std::iter::zip;
use std::ops::Range;

use super::finish::Finish;
use super::{DOT_DEPTH, PANEL};
use crate::isa::{self, Isa, Register, Vector, outline, with_isa};
use crate::view::{Matrix, MatrixMut, blocks};

/// The dot products in a row of a tile.
const QUAD: usize = 4;
/// The floats of A that stay in L1 while they meet each column of B.
const BAND: usize = 4096;
/// A matrix of more floats than this is read as four streams, if at most two rows meet it.
const STREAMED: usize = 64 << 10;

/// `finish`(`a` times the transpose of `b`).
pub struct Product<'a> {
    pub a: Matrix<'a>,
    pub b: Matrix<'a>,
    pub finish: Finish<'a>,
}

/// A block of C, or of its transpose, in which each tile has a quad in each of a few rows.
struct Block<'a> {
    /// The factor with a row for each row of the block, and that with one for each column.
    p: Matrix<'a>,
    q: Matrix<'a>,
    c: MatrixMut<'a>,
    addend: Matrix<'a>,
    /// The bias of the first element, and the floats to that of the next row and of the next column.
    bias: *const f32,
    bias_steps: [usize; 2],
    scales: [f32; 2],
}

impl Product<'_> {
    #[inline(always)]
    pub fn run(&self) {
        let Self { a, b, finish } = self;
        assert!(a.cols() == b.cols() && a.has_contiguous_rows() && b.has_contiguous_rows());
        assert!(finish.has_shape([a.rows(), b.rows()]));
        self.run_checked();
    }

    #[inline(never)]
    fn run_checked(&self) {
        with_isa!(|isa| match (self.a.rows(), self.b.rows()) {
            // SAFETY: `run` has checked the shapes, and C has one element.
            (1, 1) => outline!(isa, unsafe { self.single(isa) }),
            (0, _) | (_, 0) => {}
            _ => self.in_bands(isa),
        });
    }

    #[inline(never)]
    fn in_bands<I: Isa>(&self, isa: I) {
        let (m, n, k) = (self.a.rows(), self.b.rows(), self.a.cols());
        if m.min(n) <= 2 {
            // Reading the longer side is what takes the time. If it is large, a quad takes one row
            // from each of its quarters. That makes four long streams, as in `matvec`.
            let (block, rows, len) = (&self.block(m > n), 0..m.min(n), m.max(n));
            let step = if len * k > STREAMED && k >= 4 * PANEL { len / QUAD } else { 0 };
            if step > 1 {
                block.in_tiles(isa, rows.clone(), 0..QUAD * step, step);
            }
            return block.in_tiles(isa, rows, if step > 1 { QUAD * step } else { 0 }..len, 1);
        }
        let block = &self.block(false);
        if n > m.max(8 * QUAD) {
            // A part of B stays in L2 while it meets each row of A.
            let width = (STREAMED / k.max(1) + 1).next_multiple_of(QUAD);
            return blocks(0..n, width).for_each(|cols| block.in_tiles(isa, 0..m, cols, 1));
        }
        if n.is_multiple_of(QUAD) || n % QUAD == 3 || m < 2 * QUAD {
            return block.in_tiles(isa, 0..m, 0..n, 1);
        }
        let (turned, in_quads) = (&self.block(true), n - n % QUAD);
        let band = if m * k <= BAND { m } else { (BAND / k + 1).next_multiple_of(QUAD) };
        for rows in blocks(0..m, band) {
            block.in_tiles(isa, rows.clone(), 0..in_quads, 1);
            turned.in_tiles(isa, in_quads..n, rows, 1);
        }
    }

    /// All of C, or if `turned`, of its transpose.
    #[inline(always)]
    fn block(&self, turned: bool) -> Block<'_> {
        let Self { a, b, finish: finish @ Finish { c, addend, bias, .. } } = self;
        let (bias, step) =
            if bias.len() > 0 { (bias.address(), 1) } else { (&raw const finish.offset, 0) };
        let scales = [finish.alpha, finish.beta];
        if turned {
            let (c, addend) = (c.transposed(), addend.transposed());
            Block { p: *b, q: *a, c, addend, bias, bias_steps: [step, 0], scales }
        } else {
            Block { p: *a, q: *b, c: *c, addend: *addend, bias, bias_steps: [0, step], scales }
        }
    }

    /// One dot product. It works on four blocks of K at once where it can, so that their additions
    /// overlap.
    ///
    /// # Safety
    /// The shapes are as [`Self::run`] checks, and C has one element.
    #[inline(always)]
    unsafe fn single<I: Isa>(&self, isa: I) {
        let (mut a, mut b) = (self.a.address(0, 0), self.b.address(0, 0));
        let (mut left, mut total) = (self.a.cols(), 0.0);
        let load = identity(
            #[inline(always)]
            |at: *mut f32, len| I::F32x16::load(isa, at, len),
        );
        while left >= QUAD * DOT_DEPTH {
            let mut sums = [I::F32x16::zero(isa); QUAD];
            for start in (0..DOT_DEPTH).step_by(PANEL) {
                for (block, sum) in sums.iter_mut().enumerate() {
                    let [a, b] = [a, b].map(|it| it.add(block * DOT_DEPTH + start));
                    *sum = load(a, PANEL).mul_add(load(b, PANEL), *sum);
                }
            }
            for sum in sums {
                total += sum.sum();
            }
            (a, b, left) =
                (a.add(QUAD * DOT_DEPTH), b.add(QUAD * DOT_DEPTH), left - QUAD * DOT_DEPTH);
        }
        while left > 0 {
            let (mut sum, end) = (I::F32x16::zero(isa), left.saturating_sub(DOT_DEPTH));
            while left - end >= PANEL {
                sum = load(a, PANEL).mul_add(load(b, PANEL), sum);
                (a, b, left) = (isa::opaque(a.add(PANEL)), b.add(PANEL), left - PANEL);
            }
            if left > end {
                (sum, left) = (load(a, left).mul_add(load(b, left), sum), 0);
            }
            total += sum.sum();
        }
        self.block(false).store::<I::F32>([0, 0], 1, 1, Vector::splat(isa, total));
    }
}

impl Block<'_> {
    /// Computes some rows and columns. A quad's columns lie `step` apart, which is 1 or a quarter of
    /// `cols`.
    #[inline(always)]
    fn in_tiles<I: Isa>(&self, isa: I, mut rows: Range<usize>, cols: Range<usize>, step: usize) {
        assert!(rows.end <= self.c.rows() && cols.end <= self.c.cols());
        while !rows.is_empty() && !cols.is_empty() {
            // Each dot product takes sixteen lanes of the registers, and each row of a factor some too.
            let height = match rows.len() {
                len if const { I::F32::LANES == PANEL } => len.min(4),
                _ if const { !I::UNROLLS } => 1,
                // A single row is slow, so four go as two and two.
                4 => 2,
                len => len.min(3),
            };
            let left = match height {
                3 => [0, 4, 2][rows.len() % 3],
                _ => rows.len() & (height - 1),
            };
            let end = rows.end - left;
            let own = [rows.start..end, cols.clone()];
            // SAFETY: `Product::run` has checked the shapes, and tiles of that height cover `own`.
            unsafe {
                match height {
                    4 if const { I::F32::LANES == PANEL } => {
                        outline!(isa, self.tiles::<I, 4>(isa, own, step))
                    }
                    3 if const { I::UNROLLS } => {
                        outline!(isa, self.tiles::<I, 3>(isa, own, step))
                    }
                    2 if const { I::UNROLLS } => outline!(isa, self.tiles::<I, 2>(isa, own, step)),
                    _ => outline!(isa, self.tiles::<I, 1>(isa, own, step)),
                }
            }
            rows.start = end;
        }
    }

    /// # Safety
    /// The shapes are as [`Product::run`] checks. The rows and columns lie in the block and are not
    /// empty, and the rows are a multiple of `ROWS`.
    #[inline(always)]
    unsafe fn tiles<I: Isa, const ROWS: usize>(
        &self,
        isa: I,
        [rows, cols]: [Range<usize>; 2],
        step: usize,
    ) {
        let (advance, end) = if step == 1 { (QUAD, cols.end) } else { (1, cols.start + step) };
        let (mut this, mut top, mut first) = (self, rows.start, cols.start);
        while top < rows.end {
            this = isa::reread(this);
            let (Self { p, q, .. }, count) = (this, QUAD.min(cols.end - first));
            let mut of_p = [p.address(top, 0); ROWS];
            for row in 1..ROWS {
                of_p[row] = of_p[row - 1].offset(p.row_stride());
            }
            let (mut of_q, gap) = ([q.address(first, 0); QUAD], q.row_stride() * step as isize);
            // Past the end a quad repeats its first column, so it needs no code of its own.
            for col in (1..QUAD).take_while(|&col| col < count) {
                of_q[col] = of_q[col - 1].offset(gap);
            }

            for (row, sums) in (top..).zip(products::<I, ROWS>(isa, of_p, of_q, p.cols())) {
                this.store([row, first], step, count, sums);
            }
            first += advance;
            if first >= end {
                (top, first) = (top + ROWS, cols.start);
            }
        }
    }

    /// Finishes `count` elements of a row that lie `step` apart, from the first lanes of `sums`.
    ///
    /// # Safety
    /// The shapes are as [`Product::run`] checks, and those elements lie in the block.
    #[inline(always)]
    unsafe fn store<V: Vector>(&self, [row, col]: [usize; 2], step: usize, count: usize, sums: V) {
        let Self { c, addend, bias, bias_steps: [down, along], scales: [alpha, beta], .. } = self;
        let bias = bias.add(row * down + col * along);
        let bias = match along {
            0 => sums.constant(*bias),
            _ => load_spaced(sums, bias, step as isize, count),
        };
        let mut values = sums.constant(*alpha).mul_add(sums, bias);
        if addend.rows() > 0 {
            let gap = addend.col_stride() * step as isize;
            values = sums
                .constant(*beta)
                .mul_add(load_spaced(sums, addend.address(row, col), gap, count), values);
        }
        let (target, gap) = (c.address(row, col), c.col_stride() * step as isize);
        if gap == 1 && count == QUAD {
            return values.store(target, QUAD);
        }
        let mut lanes = [0.0; QUAD];
        values.store(lanes.as_mut_ptr(), QUAD);
        for (index, lane) in (0..).zip(lanes).take_while(|&(index, _)| index < count as isize) {
            *target.offset(index * gap) = lane;
        }
    }
}

/// `count` floats that lie `gap` apart, in the first quad of a vector like `model`.
///
/// # Safety
/// They are readable, and from one to four.
#[inline(always)]
unsafe fn load_spaced<V: Vector>(model: V, first: *const f32, gap: isize, count: usize) -> V {
    if gap == 1 && count == QUAD {
        return V::load(model.isa(), first, QUAD);
    }
    let mut lanes = [0.0; QUAD];
    for (index, lane) in (0..).zip(&mut lanes).take_while(|&(index, _)| index < count as isize) {
        *lane = *first.offset(index * gap);
    }
    V::load(model.isa(), lanes.as_ptr(), QUAD)
}

/// The dot products of each of `p` with the four of `q`, in the first quad of a register.
///
/// # Safety
/// `len` floats are readable at each address.
#[inline(always)]
unsafe fn products<I: Isa, const ROWS: usize>(
    isa: I,
    p: [*mut f32; ROWS],
    q: [*mut f32; QUAD],
    len: usize,
) -> [I::F32; ROWS] {
    let (mut totals, mut start) = ([I::F32::zero(isa); ROWS], 0);
    while start < len {
        let end = len.min(start + DOT_DEPTH);
        if const { ROWS == 1 || I::F32::LANES == PANEL } {
            for (total, sums) in
                zip(&mut totals, lane_sums::<I::F32, ROWS, QUAD>(isa, p, q, start..end))
            {
                *total = *total + Register::sums(sums);
            }
        } else {
            // Sixteen lanes take several registers, so there is room for only two columns at a time.
            let left = lane_sums::<I::F32, ROWS, 2>(isa, p, [q[0], q[1]], start..end);
            let right = lane_sums::<I::F32, ROWS, 2>(isa, p, [q[2], q[3]], start..end);
            for (row, total) in totals.iter_mut().enumerate() {
                let ([first, second], [third, fourth]) = (left[row], right[row]);
                *total = *total + Register::sums([first, second, third, fourth]);
            }
        }
        start = end;
    }
    totals
}

/// The products of each of `p` with each of `q` in one block. They are summed over sixteen lanes, in
/// as many *pieces* as those take registers, and the pieces are then added.
///
/// # Safety
/// The floats of `block` are readable at each address.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "an index also gives the piece's offset")]
unsafe fn lane_sums<V: Vector, const ROWS: usize, const COLS: usize>(
    isa: V::Isa,
    p: [*mut f32; ROWS],
    q: [*mut f32; COLS],
    block: Range<usize>,
) -> [[V; COLS]; ROWS] {
    let (mut sums, pieces) = ([[[V::zero(isa); COLS]; ROWS]; 4], PANEL / V::LANES);
    let Range { start: mut at, end } = block;
    while end - at >= PANEL {
        for piece in 0..pieces {
            add_products(&mut sums[piece], p, q, at + piece * V::LANES, V::LANES);
        }
        at = isa::opaque_index(at + PANEL);
    }
    for piece in 0..pieces {
        let at = at + piece * V::LANES;
        if at < end {
            add_products(&mut sums[piece], p, q, at, V::LANES.min(end - at));
        }
    }
    let mut folded = sums[0];
    for (row, folded) in folded.iter_mut().enumerate() {
        for (col, sum) in folded.iter_mut().enumerate() {
            *sum = match pieces {
                1 => *sum,
                2 => *sum + sums[1][row][col],
                _ => (*sum + sums[2][row][col]) + (sums[1][row][col] + sums[3][row][col]),
            };
        }
    }
    folded
}

/// # Safety
/// `len` floats from `at` on are readable at each address, and they fit a register.
#[inline(always)]
unsafe fn add_products<V: Vector, const ROWS: usize, const COLS: usize>(
    sums: &mut [[V; COLS]; ROWS],
    p: [*mut f32; ROWS],
    q: [*mut f32; COLS],
    at: usize,
    len: usize,
) {
    let isa = sums[0][0].isa();
    let mut of_p = [V::zero(isa); ROWS];
    for (vector, p) in zip(&mut of_p, p) {
        *vector = V::load(isa, p.add(at), len);
    }
    for (col, q) in q.into_iter().enumerate() {
        let of_q = V::load(isa, q.add(at), len);
        for (sums, of_p) in zip(&mut *sums, of_p) {
            sums[col] = of_p.mul_add(of_q, sums[col]);
        }
    }
}
