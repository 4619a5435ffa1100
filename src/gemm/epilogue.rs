//! What happens to finished sums on their way into C.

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

    /// Asks the cache for the element at `col`, which may lie past the end, in each of the rows.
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
    /// Replaces the values of the columns `cols`, which lie panel after panel, `height` rows each.
    fn apply(&self, values: &mut [PanelRow], height: usize, cols: Range<usize>);
}

/// `output` = nonlinearity(`alpha` A B + `bias`) + `beta` `addend`.
///
/// An absent operand is an empty view. With an `Option`, the compiler moves the checks of its
/// content ahead of the test for `None`, and valgrind reports them in the host's process.
pub struct Epilogue<'a> {
    pub output: Output<'a>,
    pub alpha: f32,
    /// A value for each column, or none.
    pub bias: Span<'a>,
    pub nonlinearity: Option<&'a dyn Nonlinearity>,
    pub beta: f32,
    /// The very view of the output, or one with no element in common with it, or without rows.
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

    /// The same, and then plus `beta` times `addend`. With a `beta` of 0 that is not read.
    #[inline(always)]
    pub fn adding(self, beta: f32, addend: Matrix<'a>) -> Self {
        if beta == 0.0 { self } else { Self { beta, addend, ..self } }
    }

    /// The way to finish `cols` from registers, if C has them all and they need no more than two
    /// multiply-adds.
    #[inline(always)]
    pub(super) fn direct(&self, cols: Range<usize>) -> Option<Finish<'a, f32>> {
        match self.output {
            Output::F32(c) if self.nonlinearity.is_none() && cols.end <= c.cols() => {
                Some(self.finish(c, cols))
            }
            _ => None,
        }
    }

    /// Finishes `rows` under whole panels, which may overhang C. `sums` goes panel by panel.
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

    /// Alpha and the bias. Adding -0 leaves every float as it is, the sign of a zero included.
    #[inline(always)]
    fn affine<V: Vector>(&self, isa: V::Isa, columns: Chunk) -> [V; 2] {
        let bias = match self.bias.len() {
            0 => V::splat(isa, -0.0),
            _ => self.bias.load(isa, columns),
        };
        [V::splat(isa, self.alpha), bias]
    }
}
