//! The product of unsigned bytes and signed bytes, as dot products of rows in `i32`.
//!
//! Nothing is packed. B is given transposed, so the rows of both operands run along K. One step
//! loads a register from each row of a tile, and each `i32` lane adds the products of four bytes:
//!
//! ```text
//! row of A   | a0 a1 a2 a3 | a4 a5 a6 a7 | ...     u8
//! row of B   | b0 b1 b2 b3 | b4 b5 b6 b7 | ...     i8
//! sums       |   lane 0    |   lane 1    | ...     i32, one register for each element of C
//! ```
//!
//! A tile is 2 or 4 rows of A by 4 rows of B. At the end of K, the lanes of each register are added
//! up. Integer sums are the same in any order, so each back end uses its own register width.

use std::array::from_fn;
use std::ops::Range;

use bytemuck::cast_slice;

use super::split::{self, Grain};
use crate::isa::{Integers, Isa, cpu, dispatch_integers, end_step};
use crate::runtime::{Result, scratch};
use crate::view::{Chunk, Matrix, MatrixMut, Read, Shared, blocks};

/// How the products are added.
#[derive(Clone, Copy, Debug)]
pub enum Summation {
    Exact,
    /// First in pairs, each of which saturates at the range of an `i16`. It is faster on x86
    /// without VNNI.
    SaturatedPairs,
    /// Whichever is faster, as no pair can saturate.
    Either,
}

impl Summation {
    /// The fastest way that is exact for this B and any A.
    pub fn exact_for(b: &[i8]) -> Self {
        let greatest = b.iter().fold(0, |greatest, b| b.unsigned_abs().max(greatest));
        if pair_may_saturate(u8::MAX, greatest) { Self::Exact } else { Self::Either }
    }
}

/// Whether two products of these magnitudes may leave the range of an `i16`.
#[inline(always)]
fn pair_may_saturate(unsigned: u8, signed: u8) -> bool {
    2 * i32::from(unsigned) * i32::from(signed) > i16::MAX.into()
}

/// The rows of B in a tile.
const WIDTH: usize = 4;
/// The most rows of A in a tile. The sums take half of the registers.
const MAX_HEIGHT: usize = 4;
/// The most rows of B in a block.
const MAX_BLOCK: usize = 32;
/// The bytes in the widest register.
const MAX_BYTES: usize = 64;
/// The most rows and columns of sums that [`multiply_to_bytes`] holds at once: 128 KB.
const HELD_SUMS: [usize; 2] = [128, 256];

/// `c` = `a` times the transpose of `b`, whose rows are `k` long and have no gaps. Sums wrap.
pub fn multiply(a: &[u8], b: &[i8], k: usize, c: MatrixMut<i32>, how: Summation) -> Result<()> {
    #[allow(unsafe_code)]
    // SAFETY: the parts write different elements of `c`.
    let shared = unsafe { Shared::new(Product { a, b: cast_slice(b), k, c }) };
    split::run(
        [c.rows(), c.cols(), k / 2],
        || Grain::FINE,
        |rows, cols| {
            shared.get().compute([rows, cols], how);
            Ok(())
        },
    )
}

/// Turns a block of sums, which starts at the given column, into the same block of bytes.
pub type Narrowing<'a> = &'a (dyn Fn(Matrix<Read, i32>, usize, MatrixMut<u8>) + Sync);

/// [`multiply`] for a `c` of bytes. Each block of sums goes to `narrow` while it is in the cache.
pub fn multiply_to_bytes(
    a: &[u8],
    b: &[i8],
    k: usize,
    c: MatrixMut<u8>,
    how: Summation,
    narrow: Narrowing,
) -> Result<()> {
    let (b, [height, width]) = (cast_slice(b), HELD_SUMS);
    let held = c.rows().min(height) * c.cols().min(width);
    #[allow(unsafe_code)]
    // SAFETY: the parts write different elements of `c`.
    let shared = unsafe { Shared::new(c) };
    split::run(
        [c.rows(), c.cols(), k / 2],
        || Grain::FINE,
        |rows, cols| {
            scratch::with(held, |sums: &mut [i32]| {
                for rows in blocks(rows, height) {
                    for cols in blocks(cols.clone(), width) {
                        let sums = Matrix::dense(&mut *sums, rows.len(), cols.len());
                        let (a, b) = (&a[rows.start * k..], &b[cols.start * k..]);
                        Product { a, b, k, c: sums }.compute([0..rows.len(), 0..cols.len()], how);
                        narrow(
                            sums.read_only(),
                            cols.start,
                            shared.get().block(rows.clone(), cols),
                        );
                    }
                }
            })
        },
    )
}

#[derive(Clone, Copy)]
struct Product<'a> {
    a: &'a [u8],
    b: &'a [u8],
    k: usize,
    c: MatrixMut<'a, i32>,
}

/// A row of an operand. `tail` is a copy of the bytes after its last whole register, padded with
/// zeros.
#[derive(Clone, Copy)]
struct Row<'a> {
    bytes: &'a [u8],
    tail: [u8; MAX_BYTES],
}

impl<'a> Row<'a> {
    const EMPTY: Self = Self { bytes: &[], tail: [0; MAX_BYTES] };

    #[inline(always)]
    fn assign<V: Integers>(&mut self, zero: V, matrix: &'a [u8], k: usize, row: usize) {
        self.bytes = &matrix[row * k..][..k];
        if !k.is_multiple_of(V::BYTES) {
            zero.isa().read_bytes(&self.bytes[k - k % V::BYTES..], &mut self.tail[..V::BYTES]);
        }
    }
}

impl Product<'_> {
    /// Computes these rows and columns of C. All callers share this one copy of the tiles.
    #[inline]
    fn compute(self, part: [Range<usize>; 2], how: Summation) {
        dispatch_integers!(|zero| self.run(zero, part, how));
    }

    #[inline(always)]
    fn run<V: Integers>(self, zero: V, [rows, cols]: [Range<usize>; 2], how: Summation) {
        // Where exact sums are faster, use them if no pair can saturate. Scanning an operand for
        // its greatest element costs about as much as multiplying it by two rows of the other.
        let worth_a_scan = V::PREFERS_EXACT && rows.len().min(cols.len()) >= 8;
        let in_pairs = match how {
            Summation::Exact => false,
            Summation::SaturatedPairs => !worth_a_scan || self.may_saturate(&rows, &cols),
            Summation::Either => !V::PREFERS_EXACT,
        };
        match in_pairs {
            true => self.in_blocks::<V, true>(zero, rows, cols),
            false => self.in_blocks::<V, false>(zero, rows, cols),
        }
    }

    /// Whether the greatest elements would make a pair of products leave the range of an `i16`.
    #[inline(always)]
    fn may_saturate(self, rows: &Range<usize>, cols: &Range<usize>) -> bool {
        let (mut unsigned, mut signed) = (0, 0);
        for &a in &self.a[rows.start * self.k..rows.end * self.k] {
            unsigned = a.max(unsigned);
        }
        for &b in &self.b[cols.start * self.k..cols.end * self.k] {
            signed = b.cast_signed().unsigned_abs().max(signed);
        }
        pair_may_saturate(unsigned, signed)
    }

    /// The cache blocking. A band of A's rows stays in L2, and a block of B's rows stays in L1
    /// while each tile of the band is multiplied by it.
    #[inline(always)]
    fn in_blocks<V: Integers, const SATURATE: bool>(
        self,
        zero: V,
        rows: Range<usize>,
        cols: Range<usize>,
    ) {
        let (Self { a, b, k, c }, height) = (self, V::Isa::REGISTERS / 2 / WIDTH);
        let fitting = |level: usize| cpu::cache_bytes(level) / 2 / k.max(1);
        let block_len = (fitting(1) / WIDTH * WIDTH).clamp(WIDTH, MAX_BLOCK);
        let (mut a_rows, mut b_rows) = ([Row::EMPTY; MAX_HEIGHT], [Row::EMPTY; MAX_BLOCK]);
        for band in blocks(rows, fitting(2).max(1).next_multiple_of(height)) {
            for block in blocks(cols.clone(), block_len) {
                // A tile that overhangs repeats the last row of B.
                let b_rows = &mut b_rows[..block.len().next_multiple_of(WIDTH)];
                for (col, b_row) in (block.start..).zip(&mut *b_rows) {
                    b_row.assign(zero, b, k, col.min(block.end - 1));
                }
                let mut top = band.start;
                while top < band.end {
                    let rows = top..top + (1 << height.min(band.end - top).ilog2());
                    top = rows.end;
                    for (row, a_row) in rows.clone().zip(&mut a_rows) {
                        a_row.assign(zero, a, k, row);
                    }
                    let c = c.block(rows, block.clone());
                    match c.rows() {
                        4 if height == 4 => tiles::<V, 4, SATURATE>(zero, &a_rows, b_rows, c),
                        2 => tiles::<V, 2, SATURATE>(zero, &a_rows, b_rows, c),
                        _ => tiles::<V, 1, SATURATE>(zero, &a_rows, b_rows, c),
                    }
                }
            }
        }
    }
}

/// The first `ROWS` rows of `a` times all of `b`.
#[inline(always)]
fn tiles<V: Integers, const ROWS: usize, const SATURATE: bool>(
    zero: V,
    a: &[Row; MAX_HEIGHT],
    b: &[Row],
    c: MatrixMut<i32>,
) {
    let k = a[0].bytes.len();
    let a_bytes: [_; ROWS] = from_fn(|i| &a[i].bytes[..k]);
    for (cols, b) in blocks(0..c.cols(), WIDTH).zip(b.as_chunks::<WIDTH>().0) {
        let b_bytes: [_; WIDTH] = from_fn(|j| &b[j].bytes[..k]);
        let mut sums = [[zero; WIDTH]; ROWS];
        let (whole, tail) = Chunk::split(V::BYTES, k);
        for chunk in whole {
            let part = |bytes| chunk.all_of(bytes);
            step::<V, ROWS, SATURATE>(&mut sums, a_bytes.map(part), b_bytes.map(part));
        }
        if tail.is_some() {
            let (a, b) = (from_fn(|i| &a[i].tail[..]), from_fn(|j| &b[j].tail[..]));
            step::<V, ROWS, SATURATE>(&mut sums, a, b);
        }
        for (row, sums) in sums.into_iter().enumerate() {
            let sums = V::sums(sums);
            match cols.len() {
                4 => c.row(row).set_all(cols.start, &sums),
                len => c.row(row).set_all(cols.start, &sums[..len]),
            }
        }
    }
}

/// Adds the products of one register of each row to a tile's sums.
#[inline(always)]
fn step<V: Integers, const ROWS: usize, const SATURATE: bool>(
    sums: &mut [[V; WIDTH]; ROWS],
    a: [&[u8]; ROWS],
    b: [&[u8]; WIDTH],
) {
    for (j, b) in b.into_iter().enumerate() {
        let b = sums[0][0].read(b);
        for (sums, a) in sums.iter_mut().zip(a) {
            let a = b.read(a);
            sums[j] = if SATURATE {
                sums[j].add_saturated_pairs(a, b)
            } else {
                sums[j].add_products(a, b)
            };
        }
        end_step();
    }
}
