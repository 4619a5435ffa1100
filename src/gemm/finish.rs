//! The linear steps of an epilogue, which kernels apply while their sums are still in registers.

use std::ops::Range;

use crate::isa::{Isa, Vector, dispatch_narrow};
use crate::view::{Chunk, Element, Matrix, MatrixMut, Span, copy, for_each_chunk};

/// `c` = `alpha` sums + `bias` + `beta` `addend`.
#[derive(Clone, Copy)]
pub struct Finish<'a, T = f32> {
    pub c: MatrixMut<'a, T>,
    pub alpha: f32,
    /// A value for each column, or empty.
    pub bias: Span<'a>,
    /// What stands in for an empty bias. Adding -0 changes no float, not even the sign of a zero.
    pub offset: f32,
    pub beta: f32,
    /// Either the same view as `c`, or one that shares no element with it. It has no rows if there
    /// is no addend.
    pub addend: Matrix<'a>,
}

impl<'a, T: Element> Finish<'a, T> {
    /// `c` = sums.
    #[inline(always)]
    pub fn plain(c: MatrixMut<'a, T>) -> Self {
        let (bias, addend) = (Span::from(&[][..]), Matrix::empty());
        Self { c, alpha: 1.0, bias, offset: -0.0, beta: 0.0, addend }
    }

    /// The steps for a part of `c`.
    #[inline(always)]
    pub fn block(self, rows: Range<usize>, cols: Range<usize>) -> Self {
        let Self { c, bias, addend, .. } = self;
        Self {
            c: c.block(rows.clone(), cols.clone()),
            bias: if bias.len() > 0 { bias.slice(cols.clone()) } else { bias },
            addend: if addend.rows() > 0 { addend.block(rows, cols) } else { addend },
            ..self
        }
    }

    /// The steps for a `c` of one column, as a row.
    #[inline(always)]
    pub fn column_as_row(self) -> Self {
        let Self { c, bias, offset, addend, .. } = self;
        Self {
            c: c.transposed(),
            bias: bias.slice(0..0),
            offset: if bias.len() > 0 { bias.get(0) } else { offset },
            addend: addend.transposed(),
            ..self
        }
    }

    /// Whether these are the steps for that many rows and columns.
    #[inline(always)]
    pub fn has_shape(&self, shape @ [_, cols]: [usize; 2]) -> bool {
        let Self { c, bias, addend, .. } = self;
        [c.rows(), c.cols()] == shape
            && (bias.len() == 0 || bias.len() == cols)
            && (addend.rows() == 0 || [addend.rows(), addend.cols()] == shape)
    }

    /// Whether [`Self::store`] can be used.
    #[inline(always)]
    pub fn has_contiguous_rows(&self) -> bool {
        self.c.has_contiguous_rows() && self.addend.has_contiguous_rows()
    }

    #[inline(always)]
    pub fn has_contiguous_columns(&self) -> bool {
        self.c.transposed().has_contiguous_rows() && self.addend.transposed().has_contiguous_rows()
    }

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

    /// Alpha and the bias.
    #[inline(always)]
    pub fn affine<V: Vector>(&self, isa: V::Isa, columns: Chunk) -> [V; 2] {
        let bias = match self.bias.len() {
            0 => V::splat(isa, self.offset),
            _ => self.bias.load(isa, columns),
        };
        [V::splat(isa, self.alpha), bias]
    }
}

impl<'a> Finish<'a> {
    /// `c` = sums, or with `adds`, `c` += sums.
    #[inline(always)]
    pub fn onto(c: MatrixMut<'a>, adds: bool) -> Self {
        let addend = if adds { c.read_only() } else { Matrix::empty() };
        Self { beta: 1.0, addend, ..Self::plain(c) }
    }

    /// Finishes all of `c` from `sums`, which may be that very view.
    #[inline(never)]
    pub fn apply(&self, sums: Matrix) {
        let (finish, sums) = match sums.flatten() {
            Some(all) if sums.cols() == 1 && self.has_contiguous_columns() => {
                (self.column_as_row(), Matrix::dense(all, 1, all.len()))
            }
            _ => (*self, sums),
        };
        // Rows of a few floats take AVX2's plain stores, which are faster than masked ones.
        dispatch_narrow!(|isa| finish.by_rows(isa, sums));
    }

    /// The same without an addend, from `sums` that have a row for each column of `c`. It overwrites
    /// them.
    pub fn apply_to_columns(&self, sums: MatrixMut) {
        if self.alpha != 1.0 || self.bias.len() > 0 {
            for col in 0..sums.rows() {
                let c = sums.row_block(col..col + 1);
                let offset = if self.bias.len() > 0 { self.bias.get(col) } else { self.offset };
                Finish { alpha: self.alpha, offset, ..Finish::plain(c) }.apply(c.read_only());
            }
        }
        copy(sums.read_only().transposed(), self.c);
    }

    #[inline(always)]
    fn by_rows<I: Isa>(self, isa: I, sums: Matrix) {
        for row in 0..sums.rows() {
            for_each_chunk!(I::F32::LANES, sums.cols(), |chunk| {
                self.store(isa, [sums.row(row).load::<I::F32>(isa, chunk)], row, chunk);
            });
        }
    }
}
