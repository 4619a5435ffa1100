//! A copy of B for repeated use, in a weight format that is chosen at run time.
//!
//! One buffer holds the panels, and then the *leftover columns*: those after the last whole panel.
//! Each of them is a contiguous row of `f32`, whatever the format, and is summed as dots. For N =
//! 35:
//!
//! ```text
//! |  panel 0         |  panel 1          | column 32 | column 33 | column 34 |
//! |  columns 0 to 15 |  columns 16 to 31 | K floats  | K floats  | K floats  |
//! ```
//!
//! If K is too short for dots to pay, those columns go into one more panel instead. The layout
//! depends only on K and N, so a row of C has the same bits whatever other rows are computed with
//! it.

use std::fmt;
use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use super::format::WeightFormat;
use super::panels::Panels;
use super::sums::Sums;
use super::{CHAIN, PANEL, dots, tile};
use crate::runtime::{AlignedBuffer, Result};
use crate::view::{Matrix, MatrixMut};

/// The format in which a layer keeps its weights, such as [`Self::F32`].
// Each constant stands for one implementation of `WeightFormat`.
#[derive(Clone, Copy)]
pub struct Format(&'static Functions);

/// A format's constants, and the code that is compiled for it.
struct Functions {
    name: &'static str,
    /// The size of a block, in floats of the buffer.
    block_len: usize,
    block_depth: usize,
    pack: fn(Matrix, &mut [f32]),
    pack_leftover: fn(Matrix, MatrixMut),
    multiply: fn(&Matrix, &Packed, &[Range<usize>; 2], &mut Sums),
    #[cfg(feature = "bindings")]
    unpack_row: fn(&Packed, usize, &mut [f32]),
}

impl Format {
    pub(super) const fn of<F: WeightFormat>() -> Self {
        assert!(size_of::<F::Block>().is_multiple_of(size_of::<f32>()));
        assert!(F::BLOCK_DEPTH.is_power_of_two() && CHAIN.is_multiple_of(F::BLOCK_DEPTH));
        Self(
            &const {
                Functions {
                    name: F::NAME,
                    block_len: size_of::<F::Block>() / size_of::<f32>(),
                    block_depth: F::BLOCK_DEPTH,
                    pack: |b, buffer| F::pack(b, cast_slice_mut(buffer)),
                    pack_leftover: F::pack_leftover,
                    multiply: |a, b, [depth, cols], sums| {
                        let b = b.panels::<F>().block(depth.clone(), cols.clone());
                        tile::multiply(*a, b, None, sums);
                    },
                    #[cfg(feature = "bindings")]
                    unpack_row: |b, k, row| b.panels::<F>().unpack_row(k, row),
                }
            },
        )
    }
}

impl PartialEq for Format {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        // A constant may have several addresses, so only equal ones are conclusive.
        std::ptr::eq(self.0, other.0) || self.0.name == other.0.name
    }
}

impl Eq for Format {}

impl fmt::Debug for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.0.name)
    }
}

/// A packed B of K by N.
pub struct Packed {
    buffer: AlignedBuffer,
    format: Format,
    k: usize,
    n: usize,
    /// The number of columns in panels.
    chained: usize,
    /// The floats of the buffer that the panels take.
    panels_len: usize,
}

impl Packed {
    /// A `k` by `n` matrix of zeros.
    pub fn zeroed(k: usize, n: usize, format: Format) -> Result<Self> {
        let chained = dots::chained_columns(k, n);
        let blocks = chained.div_ceil(PANEL).saturating_mul(k.div_ceil(format.0.block_depth));
        let panels_len = blocks.saturating_mul(format.0.block_len);
        // A length that has saturated is refused like any other that is too large.
        let buffer =
            AlignedBuffer::zeroed(panels_len.saturating_add(k.saturating_mul(n - chained)))?;
        buffer.prefer_huge_pages();
        Ok(Self { buffer, format, k, n, chained, panels_len })
    }

    /// Replaces the contents by `b`, which has the same shape and any strides.
    pub fn assign(&mut self, b: Matrix) {
        assert_eq!([b.rows(), b.cols()], self.shape());
        let (panels, rows) = self.buffer.split_at_mut(self.panels_len);
        let rows = Matrix::dense(rows, self.n - self.chained, self.k);
        (self.format.0.pack)(b.col_block(0..self.chained), panels);
        (self.format.0.pack_leftover)(b.col_block(self.chained..self.n), rows);
    }

    /// Copies row `k` to `row`, which is N long, with the values that a product uses.
    #[cfg(feature = "bindings")]
    pub fn unpack_row(&self, k: usize, row: &mut [f32]) {
        assert!(k < self.k && row.len() == self.n);
        let (chained, rest) = row.split_at_mut(self.chained);
        (self.format.0.unpack_row)(self, k, chained);
        let leftover = self.leftover(k..k + 1, self.chained..self.n);
        for (col, weight) in rest.iter_mut().enumerate() {
            *weight = leftover.get(col, 0);
        }
    }

    /// K and N.
    pub fn shape(&self) -> [usize; 2] {
        [self.k, self.n]
    }

    /// The bytes that the copy takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.buffer)
    }

    /// The format's [`WeightFormat::BLOCK_DEPTH`].
    #[inline(always)]
    pub(super) fn block_depth(&self) -> usize {
        self.format.0.block_depth
    }

    /// The number of columns that are summed as chains. They come first.
    #[inline(always)]
    pub(super) fn chained(&self) -> usize {
        self.chained
    }

    /// Multiplies a band of A by a block of rows and columns, which lie in the panels.
    #[inline(always)]
    pub(super) fn multiply(&self, a: &Matrix, block: &[Range<usize>; 2], sums: &mut Sums) {
        (self.format.0.multiply)(a, self, block, sums);
    }

    /// The panels. `F` is the format that they were packed in.
    #[inline(always)]
    fn panels<F: WeightFormat>(&self) -> Panels<'_, F> {
        let blocks = cast_slice(&self.buffer[..self.panels_len]);
        Panels::over(blocks, [self.k, self.chained], self.k.div_ceil(F::BLOCK_DEPTH))
    }

    /// The rows `depth` of the leftover columns `cols`, transposed.
    #[inline(always)]
    pub(super) fn leftover(&self, depth: Range<usize>, cols: Range<usize>) -> Matrix<'_> {
        let rows = Matrix::dense(&self.buffer[self.panels_len..], self.n - self.chained, self.k);
        rows.block(cols.start - self.chained..cols.end - self.chained, depth)
    }
}
