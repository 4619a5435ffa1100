//! A copy of B for repeated use, in a weight format that is chosen at run time.
//!
//! One buffer holds the panels, and then the *leftover columns*: those after the last whole panel.
//! Each of them is a contiguous row of `f32`, also in a 16-bit format, and is summed as dots. For N =
//! 35:
//!
//! ```text
//! |  panel 0         |  panel 1          | column 32 | column 33 | column 34 |
//! |  columns 0 to 15 |  columns 16 to 31 | K floats  | K floats  | K floats  |
//! ```
//!
//! If K is too short for dots to pay, or the format is quantised, those columns go into one more
//! panel instead.
//!
//! [Light](Order::of_light) weights are all kept as `f32`, in one matrix whose columns or rows are
//! contiguous, as their order needs. A quantised format has its panels too, but only to give its
//! blocks back.
//!
//! The layout depends only on the format, K and N, so a row of C has the same bits
//! whatever other rows are computed with it.

use std::fmt;
use std::iter::zip;
use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use super::format::WeightFormat;
use super::panels::Panels;
use super::sums::Sums;
use super::{CHAIN, Order, PANEL};
use crate::runtime::{AlignedBuffer, Result};
use crate::view::{Dtype, Matrix, MatrixMut, Span, narrow, widen};

/// The most light weights that are kept as `f32` although their format is smaller. They take 256 KB,
/// and so stay in L2.
const MOST_WIDENED: usize = 64 << 10;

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
    max_weight: Option<f32>,
    float: Option<Dtype>,
    input_len: usize,
    pack: fn(Matrix, &mut [f32]),
    round: fn(Matrix, MatrixMut),
    dequantise: fn(&[f32], MatrixMut),
    /// Sets a column of a panel from its GGUF blocks.
    set_column: fn(&mut [f32], usize, &[u8]),
    get_column: fn(&[f32], usize, &mut [u8]),
    multiply: Multiply,
}

/// See [`Packed::multiply`].
type Multiply = fn(&Matrix, &Packed, &[Range<usize>; 2], &mut [f32], &mut Sums);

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
                    max_weight: F::MAX_WEIGHT,
                    float: F::FLOAT,
                    input_len: F::INPUT_LEN,
                    pack: |b, buffer| F::pack(b, cast_slice_mut(buffer)),
                    round: F::round,
                    dequantise: |panels, b| F::dequantise(cast_slice(panels), b),
                    set_column: |panel, col, bytes| {
                        let pieces = bytes.chunks_exact(size_of::<F::Block>() / PANEL);
                        zip(cast_slice_mut(panel), pieces)
                            .for_each(|(block, bytes)| F::set_column(block, col, bytes));
                    },
                    get_column: |panel, col, bytes| {
                        let pieces = bytes.chunks_exact_mut(size_of::<F::Block>() / PANEL);
                        zip(cast_slice(panel), pieces)
                            .for_each(|(block, bytes)| F::get_column(block, col, bytes));
                    },
                    multiply: |a, b, [depth, cols], scratch, sums| {
                        let b = b.panels::<F>().block(depth.clone(), cols.clone());
                        F::multiply(*a, b, scratch, sums);
                    },
                }
            },
        )
    }

    /// The bytes that a GGUF file has for a row of that many weights. It saturates.
    pub fn row_bytes(self, weights: usize) -> usize {
        let per_block = self.0.block_len * size_of::<f32>() / PANEL;
        weights.div_ceil(self.0.block_depth).saturating_mul(per_block)
    }

    /// Where the panel that holds a column lies, among panels of `k` rows.
    fn panel_of(self, col: usize, k: usize) -> Range<usize> {
        let len = k.div_ceil(self.0.block_depth) * self.0.block_len;
        col / PANEL * len..(col / PANEL + 1) * len
    }

    /// The greatest magnitude of a weight, unless the format has the range of `f32`.
    pub(crate) fn max_weight(self) -> Option<f32> {
        self.0.max_weight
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
    /// The order of all columns, if the weights are light.
    light: Option<Order>,
}

impl Packed {
    /// A `k` by `n` matrix of zeros.
    pub fn zeroed(k: usize, n: usize, format: Format) -> Result<Self> {
        // A smaller format was chosen to save memory, so only a few of its weights become `f32`, or
        // those of a few columns, which would leave a panel mostly empty.
        let are_few = format == Format::F32 || n < PANEL || k.saturating_mul(n) <= MOST_WIDENED;
        let light = Order::of_light(k, n).filter(|_| are_few);
        let chained = match (format.0.float, light) {
            (None, _) => n,
            (_, None) => Order::chained_columns(k, n),
            _ => 0,
        };
        let blocks = chained.div_ceil(PANEL).saturating_mul(k.div_ceil(format.0.block_depth));
        let panels_len = blocks.saturating_mul(format.0.block_len);

        let [runs, len] = floats_shape(light, [k, n], chained);
        let floats_len = len.div_ceil(PANEL).saturating_mul(PANEL).saturating_mul(runs);
        // A length that has saturated is refused like any other that is too large.
        let buffer = AlignedBuffer::zeroed(panels_len.saturating_add(floats_len))?;
        buffer.prefer_huge_pages();
        Ok(Self { buffer, format, k, n, chained, light })
    }

    /// Replaces the contents by `b`, which has the same shape and any strides.
    pub fn assign(&mut self, b: Matrix) {
        assert_eq!([b.rows(), b.cols()], self.shape());
        let (functions, chained) = (self.format.0, self.chained);
        let (panels, floats) = self.parts();
        (functions.pack)(b.col_block(0..chained), panels);
        (functions.round)(b.col_block(chained..b.cols()), floats);
        (functions.dequantise)(panels, floats);
    }

    /// Replaces the contents by a GGUF tensor, which has a row of blocks for each column.
    pub fn assign_blocks(&mut self, blocks: &[u8]) {
        let (format, chained, k) = (self.format, self.chained, self.k);
        let (panels, floats) = self.parts();
        for (col, bytes) in blocks.chunks(format.row_bytes(k)).enumerate() {
            match format.0.float.zip(col.checked_sub(chained)) {
                Some((dtype, col)) => {
                    widen(bytes, dtype, floats.transposed().row_block(col..col + 1))
                }
                None => {
                    (format.0.set_column)(&mut panels[format.panel_of(col, k)], col % PANEL, bytes)
                }
            }
        }
        (format.0.dequantise)(panels, floats);
    }

    /// The reverse of [`Self::assign_blocks`].
    pub fn write_blocks(&self, blocks: &mut [u8]) {
        let (format, columns) = (self.format, self.floats().transposed());
        for (col, bytes) in blocks.chunks_mut(format.row_bytes(self.k)).enumerate() {
            match format.0.float.zip(col.checked_sub(self.chained)) {
                Some((dtype, col)) => narrow(columns.row_block(col..col + 1), dtype, bytes),
                None => (format.0.get_column)(
                    &self.buffer[format.panel_of(col, self.k)],
                    col % PANEL,
                    bytes,
                ),
            }
        }
    }

    /// The floats of the buffer that the panels take.
    #[inline(always)]
    fn panels_len(&self) -> usize {
        let [runs, len] = floats_shape(self.light, self.shape(), self.chained);
        self.buffer.len() - runs * len.next_multiple_of(PANEL)
    }

    /// The panels, and the matrix of floats.
    fn parts(&mut self) -> (&mut [f32], MatrixMut<'_>) {
        let panels_len = self.panels_len();
        let (panels, floats) = self.buffer.split_at_mut(panels_len);
        (panels, floats_in(floats.into(), self.light, [self.k, self.n], self.chained))
    }

    /// The columns that are kept as `f32`. They end at column N.
    #[inline(always)]
    pub(super) fn floats(&self) -> Matrix<'_> {
        floats_in(self.buffer[self.panels_len()..].into(), self.light, self.shape(), self.chained)
    }

    /// [`Self::floats`], found sooner, if the weights are one light column.
    #[inline(always)]
    pub(super) fn only_column(&self) -> Option<Matrix<'_>> {
        let start = self.buffer.len().wrapping_sub(self.k.next_multiple_of(PANEL));
        let column = self
            .buffer
            .get(start..)?
            .get(..self.k)
            .filter(|_| self.n == 1 && self.light.is_some())?;
        Some(Matrix::dense(column, self.k, 1))
    }

    /// The order of all columns, if the weights are light.
    #[inline(always)]
    pub(super) fn order(&self) -> Option<Order> {
        self.light
    }

    pub fn format(&self) -> Format {
        self.format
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

    /// The format's [`WeightFormat::INPUT_LEN`].
    #[inline(always)]
    pub(super) fn input_len(&self) -> usize {
        self.format.0.input_len
    }

    /// The number of columns that are summed as chains. They come first.
    #[inline(always)]
    pub(super) fn chained(&self) -> usize {
        self.chained
    }

    /// Multiplies a band of A by a block of rows and columns, which lie in the panels.
    #[inline(always)]
    pub(super) fn multiply(
        &self,
        a: &Matrix,
        block: &[Range<usize>; 2],
        scratch: &mut [f32],
        sums: &mut Sums,
    ) {
        (self.format.0.multiply)(a, self, block, scratch, sums);
    }

    /// The panels. `F` is the format that they were packed in.
    #[inline(always)]
    fn panels<F: WeightFormat>(&self) -> Panels<'_, F> {
        let blocks = cast_slice(&self.buffer[..self.panels_len()]);
        Panels::over(blocks, [self.k, self.chained], self.k.div_ceil(F::BLOCK_DEPTH))
    }

    /// The rows `depth` of the leftover columns `cols`, transposed.
    #[inline(always)]
    pub(super) fn leftover(&self, depth: Range<usize>, cols: Range<usize>) -> Matrix<'_> {
        self.floats().block(depth, cols.start - self.chained..cols.end - self.chained).transposed()
    }
}

/// Whether the floats have contiguous rows. A single column has those too when it is contiguous itself.
#[inline(always)]
fn lies_in_rows(light: Option<Order>, n: usize) -> bool {
    light == Some(Order::Chains) && n > 1
}

/// How many contiguous runs the floats of a K by N matrix lie in, and how long each is.
#[inline(always)]
fn floats_shape(light: Option<Order>, [k, n]: [usize; 2], chained: usize) -> [usize; 2] {
    match light {
        Some(_) if lies_in_rows(light, n) => [k, n],
        Some(_) => [n, k],
        None => [n - chained, k],
    }
}

/// Those floats with a row for each k. Each run starts on a cache line.
#[inline(always)]
fn floats_in<Access: Copy>(
    memory: Span<Access>,
    light: Option<Order>,
    shape: [usize; 2],
    chained: usize,
) -> Matrix<Access> {
    let [runs, len] = floats_shape(light, shape, chained);
    let runs = Matrix::dense(memory, runs, len.next_multiple_of(PANEL)).col_block(0..len);
    if lies_in_rows(light, shape[1]) { runs } else { runs.transposed() }
}
