//! The product of a band's queries and a strip of keys, or of its weights and some values.
//!
//! Each element is one chain of multiply-adds. The tiles are shaped like those of the dense layers,
//! but read B at any stride, each to a depth of its own, and merge their sums into a running softmax.

use std::array::from_fn;
use std::convert::identity;
use std::iter::zip;
use std::ops::Range;

use super::prefetch::Prefetcher;
use super::state::{Factors, blend};
use super::{FEW_ROWS, LANES, SHORT_TILE_ROWS, TILE_ROWS};
use crate::isa::{self, Isa, Vector, dispatch, dispatch_narrow, outline};
use crate::view::{AnyMatrix, Bf16, Chunk, Dtype, Element, F16, Matrix, MatrixMut, Read, Span};

/// The most vectors across a tile with 1, 2 and so on rows.
const fn max_widths<I: Isa>() -> [usize; TILE_ROWS] {
    match (I::F32::LANES, I::REGISTERS) {
        (16, _) => [4; TILE_ROWS],
        (8, _) | (_, 32) => [4, 2, 1, 1, 1, 1],
        _ => [1, 1, 1, 0, 0, 0],
    }
}

/// The columns of B that the tallest tile takes.
pub fn strip_width() -> usize {
    fn of<I: Isa>(_: I) -> usize {
        LANES * max_widths::<I>()[TILE_ROWS - 1].max(1)
    }
    dispatch!(|isa| of(isa))
}

/// A and C of the product C = A B, which is then run on a B. The rows of B and C are contiguous, and
/// whole vectors.
#[derive(Clone, Copy)]
pub struct Product<'a> {
    pub a: Matrix<'a>,
    pub c: MatrixMut<'a>,
    /// Without it, C is overwritten.
    pub merge: Option<Merge<'a>>,
}

/// How a product joins what C holds.
#[derive(Clone, Copy)]
pub struct Merge<'a> {
    /// For each [`TILE_ROWS`] rows, how many columns of A count.
    pub depths: &'a [u8],
    pub factors: Factors<'a>,
}

impl Product<'_> {
    /// B is `f32`, unless A has only a few rows. Meanwhile `ahead` moves on at about the pace of B.
    pub fn run(&self, b: AnyMatrix, ahead: &mut Prefetcher) {
        match b.dtype() {
            Dtype::F16 => dispatch!(|isa| self.in_tiles::<_, F16>(isa, b.typed(), ahead)),
            Dtype::Bf16 => dispatch!(|isa| self.in_tiles::<_, Bf16>(isa, b.typed(), ahead)),
            _ => dispatch!(|isa| self.in_tiles::<_, f32>(isa, b.typed(), ahead)),
        }
    }

    #[inline(always)]
    fn in_tiles<I: Isa, T: Element>(&self, isa: I, b: Matrix<Read, T>, ahead: &mut Prefetcher) {
        let tallest = match self.a.rows() {
            _ if max_widths::<I>()[TILE_ROWS - 1] == 0 => TILE_ROWS / 2,
            few @ 1..=FEW_ROWS => few.div_ceil(few.div_ceil(SHORT_TILE_ROWS)),
            _ => TILE_ROWS,
        };
        let (rows, rest) = (self.a.rows(), self.a.rows() % tallest);
        for (rows, height) in [(0..rows - rest, tallest), (rows - rest..rows, rest)] {
            match height {
                _ if rows.is_empty() => {}
                1 => self.across::<I, T, 1>(isa, b, rows, ahead),
                2 => self.across::<I, T, 2>(isa, b, rows, ahead),
                3 => self.across::<I, T, 3>(isa, b, rows, ahead),
                4 => self.across::<I, T, 4>(isa, b, rows, ahead),
                5 if T::IS_F32 => self.across::<I, T, 5>(isa, b, rows, ahead),
                6 if T::IS_F32 => self.across::<I, T, 6>(isa, b, rows, ahead),
                _ => unreachable!("many rows get a copy in f32"),
            }
        }
    }

    /// Computes `rows` in tiles of `ROWS`, which are as wide as possible.
    #[inline(always)]
    fn across<I: Isa, T: Element, const ROWS: usize>(
        &self,
        isa: I,
        b: Matrix<Read, T>,
        rows: Range<usize>,
        ahead: &mut Prefetcher,
    ) {
        let (mut left, b) = (0, &b);
        while left < b.cols() {
            let (rows, ahead) = (rows.clone(), &mut *ahead);
            // The constant guards keep tile shapes that this back end never uses from being compiled.
            left += match (b.cols() - left) / LANES {
                4.. if const { max_widths::<I>()[ROWS - 1] >= 4 } => {
                    outline!(isa, self.down::<I, T, ROWS, 4>(isa, *b, rows, left, ahead))
                }
                2.. if const { max_widths::<I>()[ROWS - 1] >= 2 } => {
                    outline!(isa, self.down::<I, T, ROWS, 2>(isa, *b, rows, left, ahead))
                }
                1.. if const { max_widths::<I>()[ROWS - 1] >= 1 } => {
                    outline!(isa, self.down::<I, T, ROWS, 1>(isa, *b, rows, left, ahead))
                }
                _ => unreachable!("only tiles that fit are asked for"),
            };
        }
    }

    /// Computes a column of tiles from column `left` on, and returns its width.
    #[inline(always)]
    fn down<I: Isa, T: Element, const ROWS: usize, const WIDTH: usize>(
        &self,
        isa: I,
        b: Matrix<Read, T>,
        rows: Range<usize>,
        left: usize,
        ahead: &mut Prefetcher,
    ) -> usize {
        let Self { a, c, merge } = *self;
        let (b, c) =
            (b.col_block(left..left + WIDTH * LANES), c.col_block(left..left + WIDTH * LANES));
        for rows in Chunk::split_range(ROWS, rows) {
            let (a, c, top) = (a.rows_at(rows), c.rows_at(rows), rows.start());
            let depth = merge.map_or(a.cols(), |merge| merge.depths[top / TILE_ROWS].into());
            let a = from_fn(|row| a.row(row).slice(0..depth).opaque());
            let sums = chains::<I::F32x16, T, ROWS, WIDTH>(isa, a, b.row_block(0..depth), ahead);
            let vector = |index: usize| Chunk::at(index * LANES, LANES);
            if let Some(Merge { factors, .. }) = merge {
                for (row, sums) in sums.into_iter().enumerate() {
                    let (c, factors) = (c.row(row), factors.of_row(isa, top + row));
                    for (index, sum) in sums.into_iter().enumerate() {
                        c.store(vector(index), blend([c.load(isa, vector(index)), sum], factors));
                    }
                }
            } else {
                for (row, sums) in sums.into_iter().enumerate() {
                    for (index, sum) in sums.into_iter().enumerate() {
                        c.row(row).store(vector(index), sum);
                    }
                }
            }
        }
        WIDTH * LANES
    }

    /// [`Self::run`] with a [`Merge`], on only the rows of B whose bits `seen` sets for each row of
    /// A. The others meet a 0 in A, so if they are finite this changes at most the sign of a zero.
    pub fn run_only(&self, b: Matrix, seen: &dyn Fn(usize) -> u128) {
        dispatch_narrow!(|isa| self.row_by_row(isa, b, seen));
    }

    #[inline(always)]
    fn row_by_row<I: Isa>(&self, isa: I, b: Matrix, seen: &dyn Fn(usize) -> u128) {
        let Merge { factors, .. } = self.merge.expect("values are merged");
        for row in 0..self.a.rows() {
            let (a, c, seen) = (self.a.row(row), self.c.row(row), seen(row));
            for cols in Chunk::split(LANES, b.cols()).0 {
                let mut sum = I::F32x16::zero(isa);
                for k in (0..b.rows()).filter(|k| seen >> k & 1 != 0) {
                    sum = sum.constant(a.get(k)).mul_add(b.row(k).load(isa, cols), sum);
                }
                c.store(cols, blend([c.load(isa, cols), sum], factors.of_row(isa, row)));
            }
        }
    }
}

/// The sums of one tile. This is the inner loop, where the time goes.
#[inline(always)]
fn chains<V: Vector, T: Element, const ROWS: usize, const WIDTH: usize>(
    isa: V::Isa,
    a: [Span; ROWS],
    b: Matrix<Read, T>,
    ahead: &mut Prefetcher,
) -> [[V; WIDTH]; ROWS] {
    let mut sums = [[V::zero(isa); WIDTH]; ROWS];
    // A copy stays in registers.
    let mut cursor = *ahead;
    if ROWS > SHORT_TILE_ROWS {
        (0..WIDTH.max(2)).for_each(|_| ahead.step());
    }
    let mut step = identity(
        #[inline(always)]
        |k: Chunk| {
            let b = b.rows_at(k).row(0);
            let per_step = Prefetcher::STEP / (WIDTH * LANES * size_of::<T>());
            if ROWS <= SHORT_TILE_ROWS && k.start().is_multiple_of(per_step) {
                cursor.step();
            }
            for index in 0..WIDTH {
                let b: V = b.load(isa, Chunk::at(index * LANES, LANES));
                for (sums, a) in zip(&mut sums, a) {
                    sums[index] = a.broadcast::<V>(isa, k).mul_add(b, sums[index]);
                }
            }
            isa::end_step_of(sums.as_flattened_mut());
        },
    );
    // Only the tallest tiles are bound by arithmetic, and gain from unrolling.
    let (rounds, rest) = Chunk::split(if ROWS == TILE_ROWS { 4 } else { 1 }, b.rows());
    for round in rounds {
        for k in round.elements() {
            step(k);
        }
    }
    if let Some(rest) = rest {
        for k in rest.elements() {
            step(k);
        }
    }
    if ROWS <= SHORT_TILE_ROWS {
        *ahead = cursor;
    }
    sums
}
