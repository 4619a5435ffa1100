//! What happens to finished sums on their way into C, while they are in L1.

use std::ops::Range;

use super::{PANEL, PanelRow};
use crate::isa::{Isa, Vector, outline};
use crate::view::{Bf16, Chunk, Element, Matrix, MatrixMut, Span};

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
}

/// A function of each element, which may depend on the element's column.
pub trait Nonlinearity: Sync {
    /// Replaces the values, which start with those of the columns `cols` in each row.
    fn apply(&self, values: &mut [PanelRow], cols: Range<usize>);
}

/// `output` = nonlinearity(`alpha` A B + `bias`) + beta D.
pub struct Epilogue<'a> {
    pub output: Output<'a>,
    pub alpha: f32,
    /// A value for each column.
    pub bias: Option<Span<'a>>,
    pub nonlinearity: Option<&'a dyn Nonlinearity>,
    /// Beta and D, which is the very view of the output or has no element in common with it.
    pub addend: Option<(f32, Matrix<'a>)>,
}

impl<'a> Epilogue<'a> {
    /// `output` = A B.
    #[inline(always)]
    pub fn plain(output: Output<'a>) -> Self {
        Self { output, alpha: 1.0, bias: None, nonlinearity: None, addend: None }
    }

    /// Finishes the elements under one panel, from `row` down and from `col` on.
    #[inline(always)]
    pub(super) fn store<I: Isa>(&self, isa: I, sums: &mut [PanelRow], row: usize, col: usize) {
        // Whole panels of `f32` are the hot case, in which the loop has no partial store.
        match self.output {
            Output::F32(c) if col + PANEL <= c.cols() => {
                self.write::<I::F32x16, _>(isa, sums, c, row, col..col + PANEL);
            }
            Output::F32(c) => outline!(isa, {
                self.write::<I::F32x16, _>(isa, sums, c, row, col..c.cols());
            }),
            Output::Bf16(c) => outline!(isa, {
                self.write::<I::F32x16, _>(isa, sums, c, row, col..c.cols().min(col + PANEL));
            }),
        }
    }

    #[inline(always)]
    fn write<V: Vector, T: Element>(
        &self,
        isa: V::Isa,
        sums: &mut [PanelRow],
        c: MatrixMut<T>,
        first_row: usize,
        cols: Range<usize>,
    ) {
        // Times 1 and plus -0 leaves every float as it is, the sign of a zero included.
        let (one, nothing) = (V::splat(isa, 1.0), V::splat(isa, -0.0));
        let columns = Chunk::at(cols.start, cols.end - cols.start);
        let (mut alpha, mut bias) = (V::splat(isa, self.alpha), nothing);
        if let Some(biases) = self.bias {
            bias = biases.load(isa, columns);
        }
        if let Some(nonlinearity) = self.nonlinearity {
            for sums in &mut *sums {
                alpha.mul_add(V::read(isa, sums), bias).write(sums);
            }
            nonlinearity.apply(sums, cols);
            (alpha, bias) = (one, nothing);
        }
        for (row, sums) in (first_row..).zip(sums) {
            let mut value = alpha.mul_add(V::read(isa, sums), bias);
            if let Some((beta, addend)) = self.addend {
                value = V::splat(isa, beta).mul_add(addend.row(row).load(isa, columns), value);
            }
            c.row(row).store(columns, value);
        }
    }
}
