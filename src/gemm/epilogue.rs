//! The epilogue: the scaling, bias, activation and addend that turn finished sums into C.
//!
//! The linear steps are applied while the sums are still in registers. For an activation, a 16-bit
//! output or a part-filled panel, the tile first goes to a small buffer in L1.

use std::ops::Range;

use super::finish::Finish;
use super::{PANEL, PanelRow};
use crate::isa::{self, Isa, Vector, outline};
use crate::view::{self, Bf16, Chunk, Element, Matrix, MatrixMut, Span, for_each_chunk};

/// C, with contiguous rows.
#[derive(Clone, Copy)]
pub enum Output<'a> {
    F32(MatrixMut<'a>),
    Bf16(MatrixMut<'a, Bf16>),
}

impl Output<'_> {
    /// M and N.
    #[inline(always)]
    pub fn shape(self) -> [usize; 2] {
        match self {
            Self::F32(c) => [c.rows(), c.cols()],
            Self::Bf16(c) => [c.rows(), c.cols()],
        }
    }

    /// Prefetches column `col` of each of the rows. The column may lie past the end.
    #[inline(always)]
    pub(super) fn prefetch(self, rows: Range<usize>, col: usize) {
        match self {
            Self::F32(c) => rows.for_each(|row| isa::prefetch::<1>(c.address(row, col))),
            Self::Bf16(c) => rows.for_each(|row| isa::prefetch::<1>(c.address(row, col))),
        }
    }
}

/// A function of each element, which may depend on the element's column.
pub trait Nonlinearity: Sync {
    /// Applies the function in place. `values` holds the columns `cols` of C in strips, one after
    /// another. A strip has `height` rows of `width` floats, and the last may reach past `cols`.
    fn apply(&self, values: &mut [f32], strip: [usize; 2], cols: Range<usize>);
}

/// `output` = nonlinearity(`alpha` A B + `bias`) + `beta` `addend`.
///
/// An absent bias or addend is an empty view, not an `Option`. The compiler would move checks of an
/// `Option`'s content ahead of the test for `None`, and valgrind would report those reads of
/// uninitialised memory in the host's process.
#[derive(Clone, Copy)]
pub struct Epilogue<'a> {
    pub output: Output<'a>,
    pub alpha: f32,
    /// A value for each column, or empty.
    pub bias: Span<'a>,
    pub nonlinearity: Option<&'a dyn Nonlinearity>,
    pub beta: f32,
    /// Either the same view as the output, or one that shares no element with it. It has no rows if
    /// there is no addend.
    pub addend: Matrix<'a>,
}

impl<'a> Epilogue<'a> {
    /// `output` = A B.
    #[inline(always)]
    pub fn plain(output: Output<'a>) -> Self {
        let (bias, addend) = (Span::from(&[][..]), Matrix::empty());
        Self { output, alpha: 1.0, bias, nonlinearity: None, beta: 0.0, addend }
    }

    /// The same epilogue, plus `beta` times `addend`. If `beta` is 0, the addend is not read.
    #[inline(always)]
    pub fn adding(self, beta: f32, addend: Matrix<'a>) -> Self {
        if beta == 0.0 { self } else { Self { beta, addend, ..self } }
    }

    /// The steps that finish C straight from registers. `None` if there is a nonlinearity, or if C
    /// is not `f32`.
    #[inline(always)]
    pub(super) fn linear(&self) -> Option<Finish<'a>> {
        match self.output {
            Output::F32(c) if self.nonlinearity.is_none() => Some(self.finish(c)),
            _ => None,
        }
    }

    /// Finishes a block of rows and columns from `sums`, which holds its rows without gaps.
    #[inline(never)]
    pub(super) fn store_rows(&self, sums: &mut [f32], [rows, cols]: [Range<usize>; 2]) {
        let (height, width) = (rows.len(), cols.len());
        let (sums, &Self { alpha, beta, addend, .. }) = (&mut sums[..height * width], self);
        let mut affine =
            (alpha, if self.bias.len() > 0 { self.bias.slice(cols.clone()) } else { self.bias });
        if let Some(nonlinearity) = self.nonlinearity {
            let c = Matrix::dense(&mut *sums, height, width);
            Finish { alpha, bias: affine.1, ..Finish::plain(c) }.apply(c.read_only());
            nonlinearity.apply(sums, [height, width], cols.clone());
            affine = (1.0, self.bias.slice(0..0));
        }
        let ((alpha, bias), sums) = (affine, Matrix::dense(sums, height, width));
        let addend =
            if addend.rows() > 0 { addend.block(rows.clone(), cols.clone()) } else { addend };
        let finish = Finish { alpha, bias, beta, addend, ..Finish::plain(sums) };
        match self.output {
            Output::F32(c) => Finish { c: c.block(rows, cols), ..finish }.apply(sums.read_only()),
            Output::Bf16(c) => {
                finish.apply(sums.read_only());
                view::copy(sums.read_only(), c.block(rows, cols));
            }
        }
    }

    /// Finishes a block of rows and columns from `sums`, which holds one panel after another. The
    /// columns are whole panels, so they may reach past the end of C.
    #[inline(always)]
    pub(super) fn store<I: Isa>(&self, isa: I, sums: &mut [PanelRow], block: [Range<usize>; 2]) {
        match self.output {
            Output::F32(c) => outline!(isa, self.store_to(isa, sums, c, block)),
            Output::Bf16(c) => outline!(isa, self.store_to(isa, sums, c, block)),
        }
    }

    #[inline(always)]
    fn store_to<I: Isa, T: Element>(
        &self,
        isa: I,
        sums: &mut [PanelRow],
        c: MatrixMut<'a, T>,
        [rows, cols]: [Range<usize>; 2],
    ) {
        let (height, cols) = (rows.len(), cols.start..cols.end.min(c.cols()));
        let mut finish = self.finish(c).block(0..c.rows(), cols.clone());
        let panel_of = |columns: Chunk| {
            let first = columns.start() / PANEL * height;
            first..first + height
        };
        if let Some(nonlinearity) = self.nonlinearity {
            for_each_chunk!(PANEL, cols.len(), |columns| {
                let [alpha, bias] = finish.affine::<I::F32x16>(isa, columns);
                for sums in &mut sums[panel_of(columns)] {
                    alpha.mul_add(Vector::read(isa, sums), bias).write(sums);
                }
            });
            nonlinearity.apply(sums.as_flattened_mut(), [height, PANEL], cols.clone());
            // Alpha and the bias have been applied, so only the addend is left.
            (finish.alpha, finish.bias) = (1.0, finish.bias.slice(0..0));
        }
        for_each_chunk!(PANEL, cols.len(), |columns| {
            for (row, sums) in (rows.start..).zip(&sums[panel_of(columns)]) {
                finish.store(isa, [I::F32x16::read(isa, sums)], row, columns);
            }
        });
    }

    #[inline(always)]
    fn finish<T: Element>(&self, c: MatrixMut<'a, T>) -> Finish<'a, T> {
        let Self { alpha, bias, beta, addend, .. } = *self;
        Finish { alpha, bias, beta, addend, ..Finish::plain(c) }
    }
}
