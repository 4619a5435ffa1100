//! Products with matrices that are used once, and so are not packed ahead.

use crate::gemm::{self, Epilogue, Input, Operand, Output, listed, matvec};
use crate::runtime::{Result, require};
use crate::view::{Matrix, MatrixMut, Span, SpanMut};

/// C = `alpha` A B + `beta` C. With a `beta` of 0, C is not read. C overlaps neither factor.
#[inline(always)]
pub fn general(alpha: f32, a: Matrix, b: Matrix, beta: f32, c: MatrixMut) -> Result<()> {
    let epilogue = Epilogue {
        // An empty sum stays zero even under an infinite factor.
        alpha: if a.cols() == 0 { 0.0 } else { alpha },
        ..Epilogue::plain(Output::F32(c)).adding(beta, c.read_only())
    };
    gemm::multiply(Input::F32(a), Operand::Plain(Input::F32(b)), &epilogue)
}

/// C = A B + `bias`, which has a value for each column or is empty. C overlaps no input.
#[inline]
pub fn with_bias(a: Matrix, b: Matrix, bias: Span, c: MatrixMut) -> Result<()> {
    let epilogue = Epilogue { bias, ..Epilogue::plain(Output::F32(c)) };
    gemm::multiply(Input::F32(a), Operand::Plain(Input::F32(b)), &epilogue)
}

/// y = `matrix` x, on the calling thread. The matrix has a row for each element of y, without gaps.
#[inline(always)]
pub fn matrix_vector(matrix: Span, x: Span, y: SpanMut) {
    matvec::row_products(matrix, x, y);
}

/// y = x `matrix`, likewise.
#[inline(always)]
pub fn vector_matrix(x: Span, matrix: Span, y: SpanMut) {
    matvec::column_products(matrix, x, y);
}

/// Some columns of a matrix: those that are `positions[t] - offset`, for each t from `first` on.
#[derive(Clone, Copy)]
pub struct Columns<'a> {
    pub positions: &'a [i32],
    pub first: usize,
    pub offset: i32,
}

impl Columns<'_> {
    /// [`matrix_vector`] over these columns alone. No other element of `x` is read. If
    /// [`Self::check`] would refuse them, it returns `None` and writes nothing.
    #[inline(always)]
    pub fn matrix_vector(self, matrix: Span, x: Span, y: SpanMut) -> Option<()> {
        listed::row_dots(Matrix::dense(matrix, y.len(), x.len()), self.numbers(), x, y)
    }

    /// Refuses a column that is not one of `count`.
    pub fn check(self, count: usize) -> Result<()> {
        for (t, number) in (self.first..).zip(self.numbers()) {
            let offset = self.offset;
            require!(
                number < count,
                format_args!("positions[{t}]"),
                self.positions[t],
                "name one of {count} columns from {offset} on"
            );
        }
        Ok(())
    }

    /// A negative number wraps around, and so is too great for any matrix.
    #[inline(always)]
    fn numbers(self) -> impl Iterator<Item = usize> + Clone {
        let positions = self.positions[self.first..].iter();
        positions.map(move |&position| (i64::from(position) - i64::from(self.offset)) as usize)
    }
}
