//! The kernel for chains that reads both factors where they lie, and writes straight to C.
//!
//! It packs nothing, so it starts in a few nanoseconds, and a tile costs
//! little more than its multiply-adds even if K is 1. That suits a B that stays in the caches.
//!
//! A tile is up to six rows by up to four registers. If the columns do not fill its last register,
//! that one moves back over its neighbour. So only a C that is narrower than one register needs
//! partial loads and stores:
//!
//! ```text
//! columns     0               16      24      32      40
//! registers   |------- 0 -----|------- 1 -----|
//!                                     |------- 2 -----|
//! ```
//!
//! The views' own checks would take longer than a small tile. So [`Product::run`] checks the shapes
//! once, and the tiles work on addresses.

use std::array::from_fn;
use std::convert::identity;
use std::iter::zip;
use std::ops::Range;

use super::finish::Finish;
use super::tile::{MAX_ROWS, max_rows};
use crate::isa::{self, Isa, LINE, Vector, outline, with_isa, with_narrow};
use crate::view::{Chunk, Matrix, Span};

/// The rows of C that are completed before the next ones start. Their cache lines stay in L1 until
/// the narrower tiles at the right edge have filled them.
const BAND: usize = 8 * MAX_ROWS;
/// The floats by which a streamed row is prefetched ahead.
const LEAD: usize = 8 * LINE;
/// The widest C that has tiles for its very width.
const NARROW: usize = 8;

/// `finish`(`start` + `a` `b`), as one chain. `a` has any strides, and `b` has contiguous rows.
pub struct Product<'a> {
    pub a: Matrix<'a>,
    pub b: Matrix<'a>,
    /// The sums that the chain continues from. It has no rows if they are zeros.
    pub start: Matrix<'a>,
    pub finish: Finish<'a>,
    /// Unless it is empty, a value for each row that takes the place of `finish`'s bias.
    pub row_bias: Span<'a>,
    /// Whether `b` may be in no cache, so that each row is prefetched ahead of the tiles.
    pub is_streamed: bool,
}

/// The most registers in a row of a tile with 1, 2 and so on rows.
const fn max_registers<I: Isa>() -> [usize; MAX_ROWS] {
    match (I::UNROLLS, I::REGISTERS) {
        (false, _) => [2, 2, 2, 0, 0, 0],
        (_, 32) => [4; MAX_ROWS],
        _ => [4, 4, 2, 2, 2, 2],
    }
}

impl<'a> Product<'a> {
    /// A chain that starts from zeros.
    #[inline(always)]
    pub fn new(a: Matrix<'a>, b: Matrix<'a>, finish: Finish<'a>) -> Self {
        Self {
            a,
            b,
            start: Matrix::empty(),
            finish,
            row_bias: Span::from(&[][..]),
            is_streamed: false,
        }
    }

    #[inline(always)]
    pub fn run(&self) {
        let Self { a, b, start, finish, .. } = self;
        let shape = [a.rows(), b.cols()];
        assert!(a.cols() == b.rows() && b.has_contiguous_rows());
        assert!(finish.has_shape(shape) && finish.has_contiguous_rows());
        assert!(start.rows() == 0 || [start.rows(), start.cols()] == shape);
        assert!(start.has_contiguous_rows() && [0, a.rows()].contains(&self.row_bias.len()));
        self.run_checked();
    }

    #[inline(never)]
    fn run_checked(&self) {
        let (m, n) = (self.a.rows(), self.b.cols());
        // Plain stores of a few floats are faster than masked ones of 64 bytes.
        if n <= NARROW && m >= 2 * MAX_ROWS {
            with_narrow!(|isa| self.narrow(isa));
        } else if n <= 2 * NARROW && m >= 2 * MAX_ROWS {
            with_isa!(|isa| self.one_register(isa));
        } else {
            with_isa!(|isa| self.rows_from(isa, 0));
        }
    }

    /// Computes the rows from `top` down. One or two tiles need no loop.
    #[inline(always)]
    fn rows_from<I: Isa>(&self, isa: I, mut top: usize) {
        let (m, n, tallest) =
            (self.a.rows(), self.b.cols(), const { max_rows(max_registers::<I>()) });
        let (rows, registers) = (m - top, n.div_ceil(I::F32::LANES));
        let most = const { max_registers::<I>()[max_rows(max_registers::<I>()) - 1] };
        if rows > 2 * tallest || !(1..=most).contains(&registers) {
            return self.in_bands(isa, top);
        }
        let height = if rows > tallest { rows / 2 } else { rows };
        if rows > tallest && rows % 2 == 1 {
            self.in_tiles(isa, [top..top + height + 1, 0..n], height + 1, registers);
            top += height + 1;
        }
        if rows > 0 {
            self.in_tiles(isa, [top..m, 0..n], height, registers);
        }
    }

    /// The tall tiles of a C that is wider than [`NARROW`], if it still fits in one register.
    #[inline(always)]
    fn one_register<I: Isa>(&self, isa: I) {
        let (m, n, mut tall) = (self.a.rows(), self.b.cols(), 0);
        if const { I::F32::LANES > NARROW } {
            tall = m - m % MAX_ROWS;
            // SAFETY: `run` has checked the shapes, and the width is what it was.
            outline!(isa, unsafe {
                self.down::<I::F32>(isa, tall, n.clamp(NARROW + 1, 2 * NARROW))
            });
        }
        self.rows_from(isa, tall);
    }

    /// Computes the first `rows`, in tall tiles of one register.
    ///
    /// # Safety
    /// The shapes are as [`Self::run`] checks. C has those rows, and is `width` columns wide.
    #[inline(always)]
    unsafe fn down<V: Vector>(&self, isa: V::Isa, rows: usize, width: usize) {
        for rows in Chunk::split(MAX_ROWS, rows).0 {
            // SAFETY: the tile lies in C.
            unsafe { self.tile::<V, MAX_ROWS, 1>(isa, [rows.start(), 0], width) }
        }
    }

    /// The tall tiles of a C that fits in one register. Each width has its own code, without a
    /// branch at every load and store.
    #[inline(always)]
    fn narrow<I: Isa>(&self, isa: I) {
        let (m, n) = (self.a.rows(), self.b.cols());
        let tall = if I::UNROLLS && n <= I::F32::LANES { m - m % MAX_ROWS } else { 0 };
        macro_rules! by_width {
            ($($width:literal)*) => {
                match n {
                    $($width if const { I::UNROLLS && $width <= I::F32::LANES } => {
                        // SAFETY: `run` has checked the shapes.
                        outline!(isa, unsafe { self.down::<I::F32>(isa, tall, $width) })
                    })*
                    _ => {}
                }
            };
        }
        by_width!(1 2 3 4 5 6 7 8);
        if tall < m {
            with_isa!(|isa| self.rows_from(isa, tall));
        }
    }

    /// [`Self::rows_from`] for any C.
    #[inline(never)]
    fn in_bands<I: Isa>(&self, isa: I, mut top: usize) {
        let (m, tallest) = (self.a.rows(), const { max_rows(max_registers::<I>()) });
        let registers = self.b.cols().div_ceil(I::F32::LANES);
        let band = if registers <= 2 { m } else { BAND };
        while top < m {
            // A tile of few rows has too few sums to hide the latency of a multiply-add. So the
            // last two tiles share their rows evenly.
            let left = m - top;
            let (height, rows) = if left <= tallest {
                (left, left)
            } else if left < 2 * tallest {
                (left / 2, left / 2)
            } else {
                let spared = if left.is_multiple_of(tallest) { 0 } else { tallest };
                (tallest, band.min(left - spared) / tallest * tallest)
            };
            self.along_rows(isa, top..top + rows, height);
            top += rows;
        }
    }

    /// Computes all columns of `rows`, in tiles of that `height`.
    #[inline(always)]
    fn along_rows<I: Isa>(&self, isa: I, rows: Range<usize>, height: usize) {
        let (n, lanes) = (self.b.cols(), I::F32::LANES);
        let most = (&const { max_registers::<I>() })[height - 1];
        let mut left = 0;
        // Under a K of 1 or 2 the stores take the time, and twice as long across cache lines.
        if n >= 32 * lanes && self.a.rows() == 1 && self.a.cols() <= 2 {
            left = self.finish.c.row(0).before_aligned(lanes);
            if left > 0 {
                self.in_tiles(isa, [0..1, 0..left], 1, 1);
            }
        }
        while left < n {
            // The last register needs a neighbour in its own tile.
            let (registers, all) = match (n - left).div_ceil(lanes) {
                count if count <= most => (count, count),
                count if count == most + 1 => (most - 1, most - 1),
                count if count & (most - 1) == 1 => (most, count - most - 1),
                count => (most, count & !(most - 1)),
            };
            self.in_tiles(isa, [rows.clone(), left..n.min(left + all * lanes)], height, registers);
            left += all * lanes;
        }
    }

    /// Computes a block of C that tiles of one shape cover.
    #[inline(always)]
    fn in_tiles<I: Isa>(
        &self,
        isa: I,
        [rows, cols]: [Range<usize>; 2],
        height: usize,
        registers: usize,
    ) {
        macro_rules! kernels {
            ($($rows:literal)*) => {
                [$([
                    kernel::<I, $rows, 1> as Kernel<I>,
                    kernel::<I, $rows, 2> as Kernel<I>,
                    kernel::<I, $rows, 3> as Kernel<I>,
                    kernel::<I, $rows, 4> as Kernel<I>,
                ]),*]
            };
        }
        let kernels = &const { kernels!(1 2 3 4 5 6) };
        // SAFETY: `run` has checked the shapes, and such tiles cover the block.
        unsafe {
            kernels[height - 1][registers - 1](
                self, isa, rows.start, rows.end, cols.start, cols.end,
            )
        }
    }

    /// Computes a block of C.
    ///
    /// # Safety
    /// The shapes are as [`Self::run`] checks. The block lies in C, and has a whole number of tiles,
    /// at least one, but that the last register of each row may be partly filled.
    #[inline(always)]
    unsafe fn tiles<V: Vector, const ROWS: usize, const REGISTERS: usize>(
        &self,
        isa: V::Isa,
        [rows, cols]: [Range<usize>; 2],
    ) {
        let (mut this, mut top, mut left) = (self, rows.start, cols.start);
        while top < rows.end {
            this = isa::reread(this);
            let width = (cols.end - left).min(REGISTERS * V::LANES);
            // SAFETY: the tile lies in the block.
            unsafe { this.tile::<V, ROWS, REGISTERS>(isa, [top, left], width) };
            left += width;
            if left == cols.end {
                (top, left) = (top + ROWS, cols.start);
            }
        }
    }

    /// # Safety
    /// As for [`Self::tiles`], with a block of one tile that is `width` columns wide.
    #[inline(always)]
    #[allow(unsafe_op_in_unsafe_fn, reason = "every access lies in the tile, or in what it needs")]
    unsafe fn tile<V: Vector, const ROWS: usize, const REGISTERS: usize>(
        &self,
        isa: V::Isa,
        [top, left]: [usize; 2],
        width: usize,
    ) {
        let Self { a, b, start, finish, row_bias, is_streamed } = self;
        let len = if REGISTERS == 1 { width } else { V::LANES };
        let mut offsets: [usize; REGISTERS] = from_fn(|index| index * V::LANES);
        offsets[REGISTERS - 1] = width - len;
        let load = identity(
            #[inline(always)]
            |row: *mut f32| {
                let mut vectors = [V::zero(isa); REGISTERS];
                for (vector, offset) in zip(&mut vectors, offsets) {
                    *vector = V::load(isa, row.add(offset), len);
                }
                vectors
            },
        );

        let mut sums = [[V::zero(isa); REGISTERS]; ROWS];
        if start.rows() > 0 {
            for (sums, row) in zip(&mut sums, start.row_starts(top, left)) {
                *sums = load(row);
            }
        }
        let (mut of_a, mut of_b) = (a.address(top, 0), b.address(0, left));
        for _ in 0..a.cols() {
            if REGISTERS > 1 && *is_streamed {
                for line in 0..(REGISTERS * V::LANES).div_ceil(LINE) {
                    isa::prefetch::<1>(of_b.wrapping_add(LEAD + line * LINE));
                }
            }
            let vectors = if REGISTERS == 1 {
                [V::load_masked(isa, of_b, len); REGISTERS]
            } else {
                load(of_b)
            };
            for (row, sums) in (0..).zip(&mut sums) {
                let factor = V::splat(isa, *of_a.offset(row * a.row_stride()));
                for (sum, vector) in zip(sums, vectors) {
                    *sum = factor.mul_add(vector, *sum);
                }
            }
            of_a = isa::opaque(of_a.wrapping_offset(a.col_stride()));
            of_b = isa::opaque(of_b.wrapping_offset(b.row_stride()));
            isa::end_step_of(sums.as_flattened_mut());
        }

        let alpha = V::splat(isa, finish.alpha);
        let bias = match finish.bias.len() {
            0 => [V::splat(isa, finish.offset); REGISTERS],
            _ => load(finish.bias.address().add(left).cast_mut()),
        };
        if row_bias.len() > 0 {
            isa::out_of_line();
            for (row, sums) in (top..).zip(&mut sums) {
                let bias = V::splat(isa, *row_bias.address().add(row));
                for sum in sums {
                    *sum = alpha.mul_add(*sum, bias);
                }
            }
        } else {
            for sums in &mut sums {
                for (sum, bias) in zip(sums, bias) {
                    *sum = alpha.mul_add(*sum, bias);
                }
            }
        }
        // Registers may overlap, and the addend may be C. So all of it is read first.
        if finish.addend.rows() > 0 {
            let beta = V::splat(isa, finish.beta);
            for (sums, row) in zip(&mut sums, finish.addend.row_starts(top, left)) {
                for (sum, addend) in zip(sums, load(row)) {
                    *sum = beta.mul_add(addend, *sum);
                }
            }
        }
        for (sums, row) in zip(&sums, finish.c.row_starts(top, left)) {
            for (sum, offset) in zip(sums, offsets) {
                sum.store(row.add(offset), len);
            }
        }
    }
}

type Kernel<I> = unsafe fn(&Product, I, usize, usize, usize, usize);

/// [`Product::tiles`], with its arguments in registers.
///
/// # Safety
/// As for that.
unsafe fn kernel<I: Isa, const ROWS: usize, const REGISTERS: usize>(
    product: &Product,
    isa: I,
    top: usize,
    bottom: usize,
    left: usize,
    right: usize,
) {
    // This keeps tile shapes that the back end never uses from being compiled.
    if const { max_registers::<I>()[ROWS - 1] >= REGISTERS } {
        isa.enter(
            #[inline(always)]
            // SAFETY: the caller vouches.
            move || unsafe {
                product.tiles::<I::F32, ROWS, REGISTERS>(isa, [top..bottom, left..right])
            },
        );
    } else {
        unreachable!("only tiles that fit are asked for");
    }
}
