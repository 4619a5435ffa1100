//! The one kernel that changes a layout or a type: it packs, transposes, gathers, scatters and
//! converts.
//!
//! The other kernels take only contiguous rows. An operand in any other form is copied to a buffer
//! here, so their code is not multiplied by the number of layouts and types.

use std::ops::Range;

use bytemuck::Pod;

use super::{Chunk, Element, Matrix, MatrixMut, Read, Span, for_each_chunk};
use crate::isa::{Isa, LINE, Register, Vector, dispatch, dispatch_narrow, outline, prefetch};

/// The CPU's prefetcher does not follow rows that lie more elements apart than this.
const FAR: usize = 128;
/// How many such rows ahead a transposition prefetches.
const PREFETCH_ROWS: usize = 32;

/// Copies `source` to `target`, which has the same shape and does not overlap it.
pub fn copy<S: Element, T: Element>(source: Matrix<Read, S>, target: MatrixMut<T>) {
    let (source, target) = oriented(source, target);
    let (rows, cols) = (target.rows(), target.cols());
    let transposes =
        source.row_stride() == 1 && source.col_stride() != 1 && target.col_stride() == 1;
    if !transposes || rows.min(cols) < 4 || rows.max(cols) < 8 {
        return dispatch!(|isa| copy_by_rows(isa, source, target));
    }
    let source = source.transposed();
    // AVX-512 would read sixteen rows at once. If they lie far apart they may share a set of L1,
    // which has fewer ways than that.
    if rows.max(cols) < 16 || source.row_stride().unsigned_abs() > FAR {
        dispatch_narrow!(|isa| transpose(isa, source, target));
    } else {
        dispatch!(|isa| transpose(isa, source, target));
    }
}

/// Both matrices, turned so that a loop along their rows is fastest.
///
/// If neither has gaps, they become a single row. Otherwise the rows follow the target's memory.
/// But if one side is shorter than four elements, they run along the longer side.
#[inline(always)]
pub(super) fn oriented<'a, 'b, S: Pod, T: Pod>(
    source: Matrix<'a, Read, S>,
    target: MatrixMut<'b, T>,
) -> (Matrix<'a, Read, S>, MatrixMut<'b, T>) {
    let (rows, cols) = (target.rows(), target.cols());
    assert!(source.rows() == rows && source.cols() == cols);
    if let (Some(source), Some(target)) = (source.flatten(), target.flatten()) {
        return (Matrix::dense(source, 1, source.len()), Matrix::dense(target, 1, target.len()));
    }
    let down_columns = if rows.min(cols) < 4 {
        rows > cols
    } else {
        target.row_stride().unsigned_abs() < target.col_stride().unsigned_abs()
    };
    if down_columns { (source.transposed(), target.transposed()) } else { (source, target) }
}

#[inline(always)]
fn copy_by_rows<I: Isa, S: Element, T: Element>(
    isa: I,
    source: Matrix<Read, S>,
    target: MatrixMut<T>,
) {
    let (rows, cols) = (target.rows(), target.cols());
    if source.has_contiguous_rows() && target.has_contiguous_rows() {
        for row in 0..rows {
            let (source, target) = (source.row(row), target.row(row));
            for_each_chunk!(I::F32::LANES, cols, |chunk| target
                .store(chunk, source.load::<I::F32>(isa, chunk)));
        }
    } else if target.has_contiguous_rows() && source.col_stride() == 0 {
        for row in 0..rows {
            let lanes = [source.get(row, 0); 16];
            target
                .row(row)
                .fill(Span::from(&lanes[..]).load::<I::F32>(isa, Chunk::at(0, I::F32::LANES)));
        }
    } else if target.has_contiguous_rows() {
        for row in 0..rows {
            let target = target.row(row);
            for_each_chunk!(I::F32::LANES, cols, |chunk| target
                .store(chunk, source.gather::<I::F32>(isa, row, chunk)));
        }
    } else {
        for row in 0..rows {
            for_each_chunk!(I::F32::LANES, cols, |chunk| target.scatter(
                row,
                chunk,
                source.gather::<I::F32>(isa, row, chunk)
            ));
        }
    }
}

/// Both matrices have contiguous rows, and are large enough for a tile of one of the two shapes.
#[inline(never)]
fn transpose<I: Isa, S: Element, T: Element>(
    isa: I,
    source: Matrix<Read, S>,
    target: MatrixMut<T>,
) {
    outline!(
        isa,
        if target.cols() >= I::F32::LANES {
            transpose_into_vectors::<I::F32, S, T>(isa, source, target);
        } else {
            transpose_into_quads::<I::F32, S, T>(isa, source, target);
        }
    );
}

/// The starts of tiles of `size` that cover `0..len`. The last tile is moved back to fit. That
/// copies some elements twice, but needs no code for a tail.
#[inline(always)]
fn tile_starts(len: usize, size: usize) -> impl Iterator<Item = usize> {
    (0..len.div_ceil(size)).map(move |index| (index * size).min(len - size))
}

/// Transposes tiles of `LANES` by 4. Each quad is loaded from a different row, so no shuffle has to
/// cross quads.
#[inline(always)]
fn transpose_into_vectors<V: Register, S: Element, T: Element>(
    isa: V::Isa,
    source: Matrix<Read, S>,
    target: MatrixMut<T>,
) {
    for row in tile_starts(source.rows(), V::LANES) {
        if source.row_stride().unsigned_abs() > FAR {
            prefetch_rows(source, row + PREFETCH_ROWS..row + PREFETCH_ROWS + V::LANES);
        }
        let rows = row..row + V::LANES;
        let (source, target) = (source.row_block(rows.clone()), target.col_block(rows));
        for col in tile_starts(source.cols(), 4) {
            let (source, target) = (source.col_block(col..col + 4), target.row_block(col..col + 4));
            let mut tile = [V::zero(isa); 4];
            for (index, quads) in tile.iter_mut().enumerate() {
                *quads = source.load_quads(isa, index, 4, 0);
            }
            for (index, vector) in V::transpose_quads(tile).into_iter().enumerate() {
                target.row(index).store(Chunk::at(0, V::LANES), vector);
            }
        }
    }
}

/// Prefetches the start of some rows, which may lie outside the matrix.
#[inline(always)]
fn prefetch_rows<S: Element>(source: Matrix<Read, S>, rows: Range<usize>) {
    let per_line = LINE * size_of::<f32>() / size_of::<S>();
    for row in rows {
        for line in 0..source.cols().div_ceil(per_line).min(4) {
            prefetch::<2>(source.address(row, line * per_line));
        }
    }
}

/// Transposes tiles of 4 by `LANES`, for a target whose rows are shorter than a vector.
#[inline(always)]
fn transpose_into_quads<V: Register, S: Element, T: Element>(
    isa: V::Isa,
    source: Matrix<Read, S>,
    target: MatrixMut<T>,
) {
    for col in tile_starts(source.cols(), V::LANES) {
        for row in tile_starts(source.rows(), 4) {
            let mut tile = [V::zero(isa); 4];
            for (index, vector) in tile.iter_mut().enumerate() {
                *vector = source.row(row + index).load(isa, Chunk::at(col, V::LANES));
            }
            for (index, quads) in V::transpose_quads(tile).into_iter().enumerate() {
                target.store_quads(col + index, 4, row, quads);
            }
        }
    }
}
