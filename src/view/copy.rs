//! The one kernel that changes a layout or a type: it packs, transposes, gathers, scatters and
//! converts.
//!
//! The other kernels take only contiguous rows. An operand in any other form is copied to a buffer
//! here, so their code is not multiplied by the number of layouts and types.

use std::any::TypeId;

use bytemuck::Pod;

use super::strided::{move_elements, try_short_rows};
use super::{Chunk, Element, Matrix, MatrixMut, Read, Span, blocks, for_each_chunk};
use crate::isa::{Isa, LINE, Register, Vector, dispatch, dispatch_narrow, outline};

/// The CPU's prefetcher does not follow rows that lie more elements apart than this.
pub(super) const FAR: usize = 128;
/// How many such rows ahead a transposition prefetches.
const PREFETCH_ROWS: usize = 32;

/// The elements that are converted at a time, on their way to or from a strided matrix.
const PIECE: usize = 512;

/// Copies `source` to `target`, which has the same shape and does not overlap it.
pub fn copy<S: Element, T: Element>(source: Matrix<Read, S>, target: MatrixMut<T>) {
    if TypeId::of::<S>() == TypeId::of::<T>()
        && try_short_rows(source.bits::<S::Bits>(), target.bits())
    {
        return;
    }
    let (source, target) = oriented(source, target);
    let (rows, cols) = (target.rows(), target.cols());
    if target.has_contiguous_rows() && (source.has_contiguous_rows() || source.col_stride() == 0) {
        return along_rows(source, target);
    }
    if !transposes(source, target) || rows.max(cols) < 8 {
        return by_elements(source, target);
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

/// [`copy`] for elements of eight bytes, each of which is moved as two floats.
pub fn copy_pairs(source: Matrix<Read, u64>, target: MatrixMut<u64>) {
    if try_short_rows(source, target) {
        return;
    }
    let (source, target) = oriented(source, target);
    if source.has_contiguous_rows() && target.has_contiguous_rows() {
        along_rows(source.halves(), target.halves());
    } else if transposes(source, target) {
        let (source, target) = (source.transposed().halves(), target.halves());
        dispatch_narrow!(|isa| transpose_pairs(isa, source, target));
    } else {
        move_elements(source, target);
    }
}

/// Whether the source's columns and the target's rows are contiguous, with at least four elements each.
#[inline(always)]
fn transposes<S: Pod, T: Pod>(source: Matrix<Read, S>, target: MatrixMut<T>) -> bool {
    source.row_stride() == 1 && target.col_stride() == 1 && target.rows().min(target.cols()) >= 4
}

/// Both matrices, turned so that a loop along their rows is fastest.
///
/// If one stride steps through each, they become a single row. Otherwise the rows follow the target's
/// memory. But if one side is shorter than four elements, they run along the longer side.
#[inline(always)]
pub(super) fn oriented<'a, 'b, S: Pod, T: Pod>(
    source: Matrix<'a, Read, S>,
    target: MatrixMut<'b, T>,
) -> (Matrix<'a, Read, S>, MatrixMut<'b, T>) {
    let (rows, cols) = (target.rows(), target.cols());
    assert!(source.rows() == rows && source.cols() == cols);
    if let (Some(source), Some(target)) = (source.joined(), target.joined()) {
        return (source, target);
    }
    let down_columns = if rows.min(cols) < 4 {
        rows > cols
    } else {
        target.row_stride().unsigned_abs() < target.col_stride().unsigned_abs()
    };
    let (mut source, mut target) =
        if down_columns { (source.transposed(), target.transposed()) } else { (source, target) };
    // The tiles of a transposition need rising order on each side's contiguous axis.
    if source.col_stride().unsigned_abs() > 4 && source.row_stride().abs() == 1 {
        if target.col_stride() == -1 {
            (source, target) = (source.mirrored(), target.mirrored());
        }
        if source.row_stride() == -1 {
            source = source.transposed().mirrored().transposed();
            target = target.transposed().mirrored().transposed();
        }
    }
    (source, target)
}

/// The target has contiguous rows. So has the source, unless it repeats one column.
#[inline(never)]
fn along_rows<S: Element, T: Element>(source: Matrix<Read, S>, target: MatrixMut<T>) {
    dispatch!(|isa| copy_by_rows(isa, source, target));
}

#[inline(always)]
fn copy_by_rows<I: Isa, S: Element, T: Element>(
    isa: I,
    source: Matrix<Read, S>,
    target: MatrixMut<T>,
) {
    let (rows, cols) = (target.rows(), target.cols());
    let source = source.block(0..rows, 0..cols);
    if source.has_contiguous_rows() {
        for row in 0..rows {
            let (source, target) = (source.row(row), target.row(row));
            for_each_chunk!(I::F32::LANES, cols, |chunk| target
                .store(chunk, source.load::<I::F32>(isa, chunk)));
        }
    } else {
        for row in 0..rows {
            let lanes = [source.get(row, 0); 16];
            target
                .row(row)
                .fill(Span::from(&lanes[..]).load::<I::F32>(isa, Chunk::at(0, I::F32::LANES)));
        }
    }
}

/// Any strides. Between types, the elements are converted from one buffer to another.
#[inline(never)]
fn by_elements<S: Element, T: Element>(source: Matrix<Read, S>, target: MatrixMut<T>) {
    if TypeId::of::<S>() == TypeId::of::<T>() {
        return move_elements(source.bits::<S::Bits>(), target.bits());
    }
    let (mut from, mut to) = ([S::zeroed(); PIECE], [T::zeroed(); PIECE]);
    let width = target.cols().min(PIECE / target.rows().clamp(1, 4));
    for cols in blocks(0..target.cols(), width) {
        for rows in blocks(0..target.rows(), PIECE / width) {
            let (height, width) = (rows.len(), cols.len());
            let (mut source, target) =
                (source.block(rows.clone(), cols.clone()), target.block(rows, cols.clone()));
            if !source.has_contiguous_rows() {
                let buffer = Matrix::dense(&mut from[..], height, width);
                move_elements(source.bits::<S::Bits>(), buffer.bits());
                source = buffer.read_only();
            }
            let buffer = Matrix::dense(&mut to[..], height, width);
            let near = if target.has_contiguous_rows() { target } else { buffer };
            match source.joined().zip(near.joined()) {
                Some((source, near)) => along_rows(source, near),
                None => along_rows(source, near),
            }
            if !target.has_contiguous_rows() {
                move_elements(buffer.read_only().bits::<T::Bits>(), target.bits());
            }
        }
    }
}

/// Transposes tiles of half a register of pairs by 2. The matrices are pairs of floats, with
/// contiguous rows, and have at least four on each side.
#[inline(always)]
fn transpose_pairs<I: Isa>(isa: I, source: Matrix, target: MatrixMut) {
    /// The rows of the source that fill a cache line of the target.
    const HEIGHT: usize = LINE / 2;
    let height = I::F32::LANES / 2;
    for band in blocks(0..source.rows().div_ceil(height), HEIGHT / height) {
        if source.row_stride().unsigned_abs() > FAR {
            let ahead = band.start * height + PREFETCH_ROWS;
            source.prefetch_rows(ahead..ahead + HEIGHT);
        }
        for col in tile_starts(source.cols() / 2, 2) {
            for row in band.clone().map(|tile| (tile * height).min(source.rows() - height)) {
                let tile = [
                    source.load_quads(isa, row, 2, 2 * col),
                    source.load_quads(isa, row + 1, 2, 2 * col),
                ];
                for (index, vector) in I::F32::transpose_pairs(tile).into_iter().enumerate() {
                    target.row(col + index).store(Chunk::at(2 * row, I::F32::LANES), vector);
                }
            }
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
            source.prefetch_rows(row + PREFETCH_ROWS..row + PREFETCH_ROWS + V::LANES);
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
