//! Copies between matrices whose element types are known only at run time.

use std::iter::zip;

use bytemuck::{Pod, cast_slice_mut};

use super::copy::{copy_pairs, oriented};
use super::strided::move_elements;
use super::{
    AnyMatrix, AnyMatrixMut, Axis, Bf16, Dtype, F16, Matrix, MatrixMut, Read, Span, blocks, copy,
};
use crate::isa::dispatch_narrow;

/// The columns that are taken together from a transposed source.
const TILE: usize = 8;

impl AnyMatrix<'_> {
    /// Copies the elements to `target`, which has the same shape and does not overlap them.
    ///
    /// There are three cases: the types are the same; a type of at most 16 bits is widened to
    /// `f32`; or `f32` is rounded to a 16-bit float.
    pub fn copy_to(self, target: AnyMatrixMut) {
        use Dtype as D;
        match (self.dtype(), target.dtype()) {
            (D::F16, D::F32) => copy::<F16, f32>(self.typed(), target.typed()),
            (D::Bf16, D::F32) => copy::<Bf16, f32>(self.typed(), target.typed()),
            (D::F32, D::F16) => copy::<f32, F16>(self.typed(), target.typed()),
            (D::F32, D::Bf16) => copy::<f32, Bf16>(self.typed(), target.typed()),
            (D::Bool, D::F32) => map(self.typed(), target.typed(), bits_of_truth),
            (D::I8, D::F32) => map::<i8, f32>(self.typed(), target.typed(), f32::from),
            (D::U8, D::F32) => map::<u8, f32>(self.typed(), target.typed(), f32::from),
            (D::I16, D::F32) => map::<i16, f32>(self.typed(), target.typed(), f32::from),
            (D::U16, D::F32) => map::<u16, f32>(self.typed(), target.typed(), f32::from),
            (from, to) if from != to => unreachable!("no copy leads from {from} to {to}"),
            _ => self.copy_bits_to(target),
        }
    }

    /// [`Self::copy_to`] for one type.
    fn copy_bits_to(self, target: AnyMatrixMut) {
        match self.dtype().size() {
            1 => move_narrow::<u8>(self.typed(), target.typed()),
            2 => move_narrow::<u16>(self.typed(), target.typed()),
            // Vectors of floats move any bits unchanged.
            4 => copy::<f32, f32>(self.typed(), target.typed()),
            _ => copy_pairs(self.typed(), target.typed()),
        }
    }
}

/// The bits of the float 0 or 1. The compiler vectorises this, where a choice between two floats
/// would become a branch.
#[inline(always)]
fn bits_of_truth(byte: u8) -> u32 {
    u32::from(byte != 0).wrapping_neg() & 1f32.to_bits()
}

/// The floats that [`widen`] and [`narrow`] take at a time, through a buffer that is aligned.
const PIECE: usize = 256;

/// Reads a `row` of floats from `bytes`, which hold them as `dtype` and may have any alignment.
pub fn widen(bytes: &[u8], dtype: Dtype, row: MatrixMut) {
    let mut aligned = [0u32; PIECE];
    for (bytes, cols) in zip(bytes.chunks(PIECE * dtype.size()), blocks(0..row.cols(), PIECE)) {
        let aligned = &mut cast_slice_mut(&mut aligned)[..bytes.len()];
        aligned.copy_from_slice(bytes);
        row_of(Span::from(&*aligned), dtype, cols.len()).copy_to(row.col_block(cols).into());
    }
}

/// The reverse of [`widen`].
pub fn narrow(row: Matrix, dtype: Dtype, bytes: &mut [u8]) {
    let mut aligned = [0u32; PIECE];
    for (cols, bytes) in zip(blocks(0..row.cols(), PIECE), bytes.chunks_mut(PIECE * dtype.size())) {
        let aligned = &mut cast_slice_mut(&mut aligned)[..bytes.len()];
        let target = row_of(Span::from(&mut *aligned), dtype, cols.len());
        AnyMatrix::from(row.col_block(cols)).copy_to(target);
        bytes.copy_from_slice(aligned);
    }
}

fn row_of<Access: Copy>(bytes: Span<Access, u8>, dtype: Dtype, len: usize) -> AnyMatrix<Access> {
    AnyMatrix::within(bytes, dtype, 0, [Axis::UNIT, Axis { extent: len, stride: 1 }])
}

fn move_narrow<T: Pod>(source: Matrix<Read, T>, target: MatrixMut<T>) {
    /// The elements of a row that repay a call of `memmove`.
    const LONG: usize = 12;
    let (source, target) = oriented(source, target);
    if source.has_contiguous_rows() && target.has_contiguous_rows() && target.cols() >= LONG {
        return (0..target.rows()).for_each(|row| target.row(row).copy_from(source.row(row)));
    }
    move_elements(source, target);
}

/// `target = function(source)`, in loops that the compiler vectorises where rows are contiguous.
fn map<S: Pod, T: Pod>(source: Matrix<Read, S>, target: MatrixMut<T>, function: impl Fn(S) -> T) {
    let (source, target) = oriented(source, target);
    dispatch_narrow!(|_isa| {
        if source.has_contiguous_rows() && target.has_contiguous_rows() {
            for row in 0..target.rows() {
                let (source, target) = (source.row(row).slice(0..target.cols()), target.row(row));
                (0..target.len()).for_each(|col| target.set(col, function(source.get(col))));
            }
            return;
        }
        let down = source.row_stride().unsigned_abs() < source.col_stride().unsigned_abs();
        let width = if down && target.rows() > 1 { TILE } else { target.cols() };
        for cols in blocks(0..target.cols(), width) {
            let (source, target) =
                (source.block(0..target.rows(), cols.clone()), target.col_block(cols));
            for row in 0..target.rows() {
                for col in 0..target.cols() {
                    target.set(row, col, function(source.get(row, col)));
                }
            }
        }
    });
}
