//! Products with matrices that are used once, and so are not packed ahead.

use std::ops::Range;

use crate::gemm::{self, Epilogue, Input, Operand, Output, matvec};
use crate::isa::dispatch;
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

/// y = `matrix` x, on the calling thread.
#[inline]
pub fn matrix_vector(matrix: Matrix, x: Span, y: SpanMut) {
    matvec::row_products(matrix, x, y);
}

/// y = x `matrix`, on the calling thread.
#[inline]
pub fn vector_matrix(x: Span, matrix: Matrix, y: SpanMut) {
    matvec::scaled_rows(matrix, x, y, y.len());
}

/// Some columns of a matrix, each named by its number plus an offset.
#[derive(Clone, Copy)]
pub struct Columns<'a> {
    positions: &'a [i32],
    offset: i32,
}

impl<'a> Columns<'a> {
    /// The columns `positions[t] - offset` for each t in `listed`, of `count` in all.
    #[inline]
    pub fn new(
        positions: &'a [i32],
        listed: Range<usize>,
        offset: i32,
        count: usize,
    ) -> Result<Self> {
        let positions = &positions[listed.clone()];
        for (t, &position) in listed.zip(positions) {
            let inside = (0..count as i64).contains(&(i64::from(position) - i64::from(offset)));
            require!(
                inside,
                format_args!("positions[{t}]"),
                position,
                "name one of {count} columns from {offset} on"
            );
        }
        Ok(Self { positions, offset })
    }

    /// [`matrix_vector`] over these columns alone. No other element of `x` is read.
    #[inline]
    pub fn matrix_vector(self, matrix: Matrix, x: Span, y: SpanMut) {
        let Self { positions, offset } = self;
        let columns = positions.iter().map(move |it| it.wrapping_sub(offset) as u32 as usize);
        dispatch!(|isa| matvec::listed_row_dots(isa, matrix, columns, x, y));
    }
}
