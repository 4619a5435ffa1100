//! Q8_0 and Q4_0: how weights are quantised, and how their blocks lie in a panel.
//!
//! A GGUF block is an f16 scale and then the codes. A panel's block holds sixteen of those, with
//! their codes interleaved in words of four bytes. A SIMD lane then has four codes of one column:
//!
//! ```text
//! scales   | column 0 | column 1 | ... | column 15 |     2 bytes each
//! line 0   | column 0 | column 1 | ... | column 15 |     bytes 0 to 3 of each column's codes
//! line 1   | column 0 | column 1 | ... | column 15 |     bytes 4 to 7
//! ...                                                    8 lines in Q8_0, and 4 in Q4_0
//! ```

use std::iter::zip;

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut, cast_slice_mut};

use super::BLOCK;
use super::inputs::InputBlock;
use super::tile::{self, Codes, Line, PanelBlock};
use crate::gemm::format::WeightFormat;
use crate::gemm::panels::Panels;
use crate::gemm::sums::Sums;
use crate::gemm::{Format, PANEL, PanelRow};
use crate::isa::{Isa, dispatch_narrow};
use crate::math::ROUNDER;
use crate::view::{self, Chunk, Dtype, F16, Matrix, MatrixMut, Span, SpanMut, blocks};

impl Format {
    /// GGUF's Q8_0: each 32 weights of an output are signed bytes, times a scale.
    pub const Q8_0: Self = Self::of::<Q8_0>();
    /// GGUF's Q4_0: each 32 weights of an output are integers from -8 to 7, times a scale.
    pub const Q4_0: Self = Self::of::<Q4_0>();
}

/// The rows of a panel that one block holds.
type Rows<T = f32> = [PanelRow<T>; BLOCK];

/// A format whose panel block is this type.
///
/// Quantising repeats each operation of GGUF's reference quantiser, so it gives the same bytes. Its
/// loops run across the sixteen columns, which the compiler vectorises.
trait Quantised: PanelBlock {
    const NAME: &str;
    /// A block's scale is its weight of the greatest magnitude, divided by this.
    const DIVISOR: f32;

    /// The scale of a block with that weight.
    fn scale(extreme: f32) -> f32;

    /// The code for a weight that has been divided by its scale.
    fn code(scaled: f32) -> u32;

    /// Line `index` of the block, as a word for each column.
    fn line(codes: &Rows<u32>, index: usize) -> PanelRow<u32>;

    /// One weight of a block, in units of its scale.
    fn weight(lines: &[Line], row: usize, col: usize) -> i8;
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Q8_0 {
    scales: PanelRow<F16>,
    lines: [Line; 8],
}

impl PanelBlock for Q8_0 {
    const CODES: Codes = Codes::Bytes;
}

impl Quantised for Q8_0 {
    const NAME: &str = "q8_0";
    const DIVISOR: f32 = 127.0;

    #[inline(always)]
    fn scale(extreme: f32) -> f32 {
        extreme.abs() / Self::DIVISOR
    }

    /// The nearest integer, with ties away from zero.
    #[inline(always)]
    fn code(scaled: f32) -> u32 {
        let is_tie = (scaled - ((scaled + ROUNDER) - ROUNDER)).abs() == 0.5;
        let untied = if is_tie { scaled + 0.5f32.copysign(scaled) } else { scaled };
        // A caller's mode of rounding can take the extreme past 127, where its byte would wrap.
        (untied.clamp(-127.0, 127.0) + ROUNDER).to_bits() & 0xFF
    }

    #[inline(always)]
    fn line(codes: &Rows<u32>, index: usize) -> PanelRow<u32> {
        words(codes, 4 * index)
    }

    fn weight(lines: &[Line], row: usize, col: usize) -> i8 {
        lines[row / 4][col][row % 4].cast_signed()
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Q4_0 {
    scales: PanelRow<F16>,
    lines: [Line; 4],
}

impl PanelBlock for Q4_0 {
    const CODES: Codes = Codes::Nibbles;
}

impl Quantised for Q4_0 {
    const NAME: &str = "q4_0";
    const DIVISOR: f32 = 8.0;

    /// The sign is such that the extreme weight becomes -8, which has no positive counterpart.
    #[inline(always)]
    fn scale(extreme: f32) -> f32 {
        extreme / -Self::DIVISOR
    }

    /// The nearest integer plus 8, with ties upwards, and at most 15.
    #[inline(always)]
    fn code(scaled: f32) -> u32 {
        let shifted = scaled + 8.5;
        let nearest = shifted + ROUNDER;
        ((nearest.to_bits() & 0xFF) - u32::from(nearest - ROUNDER > shifted)).min(15)
    }

    #[inline(always)]
    fn line(codes: &Rows<u32>, index: usize) -> PanelRow<u32> {
        let (mut line, high) = (words(codes, 4 * index), words(codes, 4 * index + BLOCK / 2));
        zip(&mut line, high).for_each(|(word, high)| *word |= high << 4);
        line
    }

    fn weight(lines: &[Line], row: usize, col: usize) -> i8 {
        let byte = lines[row / 4 % 4][col][row % 4];
        (if row < BLOCK / 2 { byte & 15 } else { byte >> 4 }).cast_signed() - 8
    }
}

/// The codes of four rows from `first` on, as the bytes of a word for each column.
#[inline(always)]
fn words(codes: &Rows<u32>, first: usize) -> PanelRow<u32> {
    let mut words = [0; PANEL];
    for (byte, row) in codes[first..first + 4].iter().enumerate() {
        zip(&mut words, row).for_each(|(word, code)| *word |= code << (8 * byte));
    }
    words
}

#[inline(always)]
fn quantise<I: Isa, Q: Quantised>(isa: I, rows: &Rows, block: &mut Q) {
    // The first weight of the greatest magnitude.
    let mut scales = rows[0];
    for row in rows {
        for (extreme, &weight) in zip(&mut scales, row) {
            *extreme = if weight.abs() > extreme.abs() { weight } else { *extreme };
        }
    }
    let mut factors = [0.0; PANEL];
    for (scale, factor) in zip(&mut scales, &mut factors) {
        *scale = Q::scale(*scale);
        *factor = if *scale == 0.0 { 0.0 } else { 1.0 / *scale };
    }
    let mut codes = [[0; PANEL]; BLOCK];
    for (codes, row) in zip(&mut codes, rows) {
        for (code, (weight, factor)) in zip(codes, zip(row, factors)) {
            // A scale whose reciprocal overflows is 0 as an f16, so its codes mean nothing.
            *code = if factor.is_finite() { Q::code(weight * factor) } else { 0 };
        }
    }

    let (halves, lines) = bytes_of_mut(block).split_at_mut(size_of::<PanelRow<F16>>());
    let all = Chunk::at(0, PANEL);
    let scales: I::F32x16 = Span::from(&scales[..]).load(isa, all);
    SpanMut::<F16>::from(cast_slice_mut(halves)).store(all, scales);
    for (index, line) in lines.chunks_exact_mut(size_of::<Line>()).enumerate() {
        line.copy_from_slice(bytes_of(&Q::line(&codes, index)));
    }
}

impl<Q: Quantised> WeightFormat for Q {
    const NAME: &str = <Q as Quantised>::NAME;
    type Block = Self;
    const BLOCK_DEPTH: usize = BLOCK;
    const MAX_WEIGHT: Option<f32> = Some(Q::DIVISOR * F16::MAX);
    const FLOAT: Option<Dtype> = None;
    const INPUT_LEN: usize = size_of::<InputBlock>() / size_of::<f32>();

    fn pack(b: Matrix, panels: &mut [Self]) {
        let mut targets = panels.iter_mut();
        for cols in blocks(0..b.cols(), PANEL) {
            for (depth, block) in zip(blocks(0..b.rows(), BLOCK), &mut targets) {
                let rows = &mut [[0.0; PANEL]; BLOCK];
                let padded = Matrix::dense(rows.as_flattened_mut(), BLOCK, PANEL);
                let target = padded.block(0..depth.len(), 0..cols.len());
                view::copy(b.block(depth, cols.clone()), target);
                dispatch_narrow!(|isa| quantise(isa, rows, block));
            }
        }
    }

    fn dequantise(panels: &[Self], b: MatrixMut) {
        let mut sources = panels.iter();
        for cols in blocks(0..b.cols(), PANEL) {
            for (depth, block) in zip(blocks(0..b.rows(), BLOCK), &mut sources) {
                let scales = &mut [0.0; PANEL];
                view::copy(
                    Matrix::dense(block.scales(), 1, PANEL),
                    Matrix::dense(&mut scales[..], 1, PANEL),
                );
                let target = b.block(depth, cols.clone());
                for row in 0..target.rows() {
                    for (col, scale) in scales[..target.cols()].iter().enumerate() {
                        let code = Q::weight(block.lines(), row, col);
                        target.set(row, col, scale * f32::from(code));
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn set_column(block: &mut Self, col: usize, bytes: &[u8]) {
        let (scales, lines) = bytes_of_mut(block).split_at_mut(size_of::<PanelRow<F16>>());
        scales[2 * col..][..2].copy_from_slice(&bytes[..2]);
        for (line, word) in zip(cast_slice_mut::<_, Line>(lines), bytes[2..].as_chunks().0) {
            line[col] = *word;
        }
    }

    #[inline(always)]
    fn get_column(block: &Self, col: usize, bytes: &mut [u8]) {
        bytes[..2].copy_from_slice(bytes_of(&block.scales()[col]));
        for (word, line) in zip(bytes[2..].as_chunks_mut().0, block.lines()) {
            *word = line[col];
        }
    }

    fn multiply(a: Matrix, b: Panels<Self>, scratch: &mut [f32], sums: &mut Sums) {
        tile::multiply(a, b, scratch, sums);
    }
}
