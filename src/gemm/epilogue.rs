//! The epilogue: the scaling, bias, activation and addend that turn finished sums into C.
//!
//! The linear steps are applied while the sums are still in registers. For an activation, a 16-bit
//! output or a part-filled panel, the tile first goes to a small buffer in L1.

use std::ops::Range;

use super::{PANEL, PanelRow};
use crate::isa::{self, Isa, Vector, outline};
use crate::view::{Bf16, Chunk, Element, Matrix, MatrixMut, Span, for_each_chunk};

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
    /// Applies the function in place. `values` holds the columns `cols` of C, one panel after
    /// another, and each panel has `height` rows.
    fn apply(&self, values: &mut [PanelRow], height: usize, cols: Range<usize>);
}

/// `output` = nonlinearity(`alpha` A B + `bias`) + `beta` `addend`.
///
/// An absent bias or addend is an empty view, not an `Option`. The compiler would move checks of an
/// `Option`'s content ahead of the test for `None`, and valgrind would report those reads of
/// uninitialised memory in the host's process.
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
        let bias = Span::from(&[][..]);
        let addend = Matrix::dense(bias, 0, 0);
        Self { output, alpha: 1.0, bias, nonlinearity: None, beta: 0.0, addend }
    }

    /// The same epilogue, plus `beta` times `addend`. If `beta` is 0, the addend is not read.
    #[inline(always)]
    pub fn adding(self, beta: f32, addend: Matrix<'a>) -> Self {
        if beta == 0.0 { self } else { Self { beta, addend, ..self } }
    }

    /// The steps that finish `cols` straight from registers. `None` if there is a nonlinearity, if
    /// C is not `f32`, or if the columns reach past its end.
    #[inline(always)]
    pub(super) fn direct(&self, cols: Range<usize>) -> Option<Finish<'a, f32>> {
        match self.output {
            Output::F32(c) if self.nonlinearity.is_none() && cols.end <= c.cols() => {
                Some(self.finish(c, cols))
            }
            _ => None,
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
        let mut finish = self.finish(c, cols.clone());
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
            nonlinearity.apply(sums, height, cols.clone());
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
    fn finish<T: Element>(&self, c: MatrixMut<'a, T>, cols: Range<usize>) -> Finish<'a, T> {
        let Self { alpha, bias, beta, addend, .. } = *self;
        Finish {
            c: c.col_block(cols.clone()),
            alpha,
            bias: if bias.len() > 0 { bias.slice(cols.clone()) } else { bias },
            beta,
            addend: if addend.rows() > 0 { addend.col_block(cols) } else { addend },
        }
    }
}

/// The linear steps of an [`Epilogue`], for some of the columns.
#[derive(Clone, Copy)]
pub(super) struct Finish<'a, T> {
    c: MatrixMut<'a, T>,
    alpha: f32,
    bias: Span<'a>,
    beta: f32,
    addend: Matrix<'a>,
}

impl<T: Element> Finish<'_, T> {
    /// Finishes `ROWS` rows from `row` down.
    #[inline(always)]
    pub fn store<V: Vector, const ROWS: usize>(
        &self,
        isa: V::Isa,
        mut sums: [V; ROWS],
        row: usize,
        columns: Chunk,
    ) {
        let [alpha, bias] = self.affine::<V>(isa, columns);
        for sum in &mut sums {
            *sum = alpha.mul_add(*sum, bias);
        }
        if self.addend.rows() > 0 {
            let (beta, addend) = (V::splat(isa, self.beta), self.addend.row_block(row..row + ROWS));
            for (row, sum) in sums.iter_mut().enumerate() {
                *sum = beta.mul_add(addend.row(row).load(isa, columns), *sum);
            }
        }
        let c = self.c.row_block(row..row + ROWS);
        for (row, sum) in sums.into_iter().enumerate() {
            c.row(row).store(columns, sum);
        }
    }

    /// Alpha and the bias. An absent bias is -0, as adding that changes no float, not even the sign
    /// of a zero.
    #[inline(always)]
    fn affine<V: Vector>(&self, isa: V::Isa, columns: Chunk) -> [V; 2] {
        let bias = match self.bias.len() {
            0 => V::splat(isa, -0.0),
            _ => self.bias.load(isa, columns),
        };
        [V::splat(isa, self.alpha), bias]
    }
}
