//! Moves elements of one size between any two layouts, without looking at their bits.
//!
//! Elements of four and eight bytes go by vectors if a side is reversed, repeated, or takes every
//! second, third or fourth element. Those of two bytes do if the source takes every second. All
//! others go one by one.

#![allow(unsafe_op_in_unsafe_fn, reason = "every access is to an element of a matrix")]

use bytemuck::Pod;

use super::copy::FAR;
use super::{Matrix, MatrixMut, Read, blocks};
use crate::isa::{self, Isa, LINE, Register, Vector, dispatch};

/// The columns that are taken together from rows that share their cache lines.
const STRIP: usize = 512;
/// The columns that are taken together from a transposed source, one cache line from each.
const TILE: usize = 8;
/// Fewer rows than this share the cache lines of a transposed source even in a wide strip.
const FEW_ROWS: usize = 16;

/// The bytes of elements by which vectors prefetch ahead. Callers copy a block, compute on it and come
/// back for the next, and the CPU's own prefetcher is slow to start again.
const LEAD: usize = 4096;

/// Copies `source` to `target`, which has the same shape and does not overlap it.
#[inline(never)]
pub fn move_elements<T: Pod>(source: Matrix<Read, T>, target: MatrixMut<T>) {
    assert!(source.rows() == target.rows() && source.cols() == target.cols());
    // A reversed target is the same as a reversed source.
    let is_mirrored = target.col_stride() < 0;
    let (source, target) =
        if is_mirrored { (source.mirrored(), target.mirrored()) } else { (source, target) };
    let is_transposed = |down: isize, along: isize| down != 0 && down.abs() < along.abs();
    let width = match target.rows() {
        1 => target.cols(),
        _ if is_transposed(target.row_stride(), target.col_stride()) => STRIP,
        ..FEW_ROWS if is_transposed(source.row_stride(), source.col_stride()) => STRIP,
        // Follow the one whose lines lie further apart.
        _ if is_transposed(source.row_stride(), source.col_stride()) => {
            if source.col_stride().abs() < target.row_stride().abs() { STRIP / 4 } else { TILE }
        }
        _ => target.cols(),
    };
    let is_far = source.col_stride().unsigned_abs() > FAR && target.rows() >= FEW_ROWS;
    for cols in blocks(0..target.cols(), width) {
        if is_far {
            let ahead = if cols.start == 0 { 0 } else { cols.end };
            source.col_block(ahead..target.cols().min(cols.end + width)).prefetch();
        }
        let (source, target) = (source.col_block(cols.clone()), target.col_block(cols));
        let (source, target) = (&source, &target);
        // SAFETY: the two have one shape.
        unsafe {
            let steps = [source.col_stride(), target.col_stride()];
            let is_spaced = matches!(steps, [-1 | 0 | 2..=4, 1] | [1, 2..=4]);
            let mut done = 0;
            if const { size_of::<T>() >= 4 } && is_spaced && target.cols() * size_of::<T>() >= 64 {
                done = dispatch!(|isa| by_vectors(isa, *source, *target, is_mirrored));
            } else if const { size_of::<T>() == 2 } && steps == [2, 1] && target.cols() >= 16 {
                done = dispatch!(|_isa| every_second(*source, *target));
            }
            one_by_one(*source, *target, done);
        }
    }
}

/// Copies `source` to `target` and returns true, if both have many contiguous rows of a few bytes, with
/// gaps or repeats between them. A row takes one or two plain moves, which are faster than a masked one.
#[inline(always)]
pub fn try_short_rows<T: Pod>(source: Matrix<Read, T>, target: MatrixMut<T>) -> bool {
    let (rows, cols) = (target.rows(), target.cols());
    assert!(source.rows() == rows && source.cols() == cols);
    const { assert!(size_of::<T>() >= 2) };
    let suits = (2..=32 / size_of::<T>()).contains(&cols)
        && rows >= 8
        && [source.col_stride(), target.col_stride()] == [1; 2]
        && [source.row_stride(), target.row_stride()] != [cols as isize; 2];
    if suits {
        let [from, to] = [source, target.read_only()]
            .map(|it| (it.address(0, 0).cast::<u8>(), it.row_stride() * size_of::<T>() as isize));
        // SAFETY: those are the rows of the matrices.
        unsafe { short_rows(from, to, rows, cols * size_of::<T>()) }
    }
    suits
}

/// The address of a first row, and the bytes to the next.
type Rows = (*mut u8, isize);

/// # Safety
/// That many `rows` of `len` bytes, from 4 to 32, are valid on both sides.
#[inline(never)]
unsafe fn short_rows(from: Rows, to: Rows, rows: usize, len: usize) {
    match len {
        4 => by_ends::<4>(from, to, rows, 4),
        5..8 => by_ends::<4>(from, to, rows, len),
        8 => by_ends::<8>(from, to, rows, 8),
        9..16 => by_ends::<8>(from, to, rows, len),
        16 => by_ends::<16>(from, to, rows, 16),
        _ => by_ends::<16>(from, to, rows, len),
    }
}

/// Moves the first `SIZE` bytes of each row, and the last.
///
/// # Safety
/// As for [`short_rows`], and `len` is from `SIZE` to twice that.
#[inline(always)]
unsafe fn by_ends<const SIZE: usize>(
    (from, from_step): Rows,
    (to, to_step): Rows,
    rows: usize,
    len: usize,
) {
    for row in 0..rows as isize {
        let (from, to) = (from.offset(row * from_step), to.offset(row * to_step));
        to.copy_from_nonoverlapping(from, SIZE);
        if len > SIZE {
            to.add(len - SIZE).copy_from_nonoverlapping(from.add(len - SIZE), SIZE);
        }
    }
}

/// Copies the columns from `first` on.
///
/// # Safety
/// The matrices have one shape.
#[inline(always)]
unsafe fn one_by_one<T: Pod>(source: Matrix<Read, T>, target: MatrixMut<T>, first: usize) {
    let (from_step, to_step, len) =
        (source.col_stride(), target.col_stride(), target.cols() - first);
    let rows = source.row_starts(0, first).zip(target.row_starts(0, first));
    for (mut from, mut to) in rows.take(if len > 0 { target.rows() } else { 0 }) {
        for _ in 0..len / 4 {
            for index in 0..4 {
                *to.offset(index * to_step) = *from.offset(index * from_step);
            }
            from = isa::opaque(from.wrapping_offset(from_step.wrapping_mul(4)));
            to = to.wrapping_offset(to_step.wrapping_mul(4));
        }
        for index in (0..3).take_while(|&index| index < (len % 4) as isize) {
            *to.offset(index * to_step) = *from.offset(index * from_step);
        }
    }
}

/// Copies all columns, and returns their number. The compiler vectorises a constant stride.
///
/// # Safety
/// The matrices have one shape. The source's stride along a row is 2, and the target's 1.
#[inline(always)]
unsafe fn every_second<T: Pod>(source: Matrix<Read, T>, target: MatrixMut<T>) -> usize {
    for (from, to) in source.row_starts(0, 0).zip(target.row_starts(0, 0)).take(target.rows()) {
        for col in 0..target.cols() {
            *to.add(col) = *from.add(2 * col);
        }
    }
    target.cols()
}

/// Copies as many columns as it can by vectors, and returns their number.
///
/// # Safety
/// The matrices have one shape, and `T` has four or eight bytes.
#[inline(always)]
unsafe fn by_vectors<I: Isa, T: Pod>(
    isa: I,
    source: Matrix<Read, T>,
    target: MatrixMut<T>,
    is_mirrored: bool,
) -> usize {
    if const { I::F32::LANES == 4 } {
        return 0;
    }
    let scatters = const { I::F32::MASKS_STORES };
    match [source.col_stride(), target.col_stride()] {
        [-1, 1] => with_steps::<I::F32, T, -1, 1>(isa, source, target, is_mirrored),
        [0, 1] if const { size_of::<T>() == 8 } => {
            with_steps::<I::F32, T, 0, 1>(isa, source, target, is_mirrored)
        }
        [2, 1] => with_steps::<I::F32, T, 2, 1>(isa, source, target, is_mirrored),
        [3, 1] => with_steps::<I::F32, T, 3, 1>(isa, source, target, is_mirrored),
        [4, 1] => with_steps::<I::F32, T, 4, 1>(isa, source, target, is_mirrored),
        [1, 2] if scatters => with_steps::<I::F32, T, 1, 2>(isa, source, target, is_mirrored),
        [1, 3] if scatters => with_steps::<I::F32, T, 1, 3>(isa, source, target, is_mirrored),
        [1, 4] if scatters => with_steps::<I::F32, T, 1, 4>(isa, source, target, is_mirrored),
        _ => 0,
    }
}

/// # Safety
/// As for [`by_vectors`]. `FROM` and `TO` are the strides along a row, and a row fills a register.
#[inline(always)]
unsafe fn with_steps<V: Register, T: Pod, const FROM: isize, const TO: isize>(
    isa: V::Isa,
    source: Matrix<Read, T>,
    target: MatrixMut<T>,
    is_mirrored: bool,
) -> usize {
    let (lanes, len) = (V::LANES * 4 / size_of::<T>(), target.cols());
    // Rows are walked in the caller's direction, so what lies past one is what it copies next.
    let is_backwards = FROM < 0 && is_mirrored;
    let ahead = (LEAD / size_of::<T>()) as isize * if is_backwards { -1 } else { 1 };
    for (from, to) in source.row_starts(0, 0).zip(target.row_starts(0, 0)).take(target.rows()) {
        // The last register moves back over its neighbour.
        let mut col = 0;
        while col < len {
            let start = col.min(len - lanes);
            let start = if is_backwards { len - lanes - start } else { start } as isize;
            for line in 0..(FROM.unsigned_abs() * V::LANES).div_ceil(LINE) {
                isa::prefetch::<1>(
                    from.wrapping_offset((start + ahead) * FROM)
                        .cast::<f32>()
                        .wrapping_add(line * LINE),
                );
            }
            for line in
                (0..(TO as usize * V::LANES).div_ceil(LINE)).filter(|_| TO > 1 || is_backwards)
            {
                isa::prefetch::<1>(
                    to.wrapping_offset((start + ahead) * TO)
                        .cast::<f32>()
                        .wrapping_add(line * LINE),
                );
            }
            let vector = match FROM {
                0 => V::load(isa, [*from; 8].as_ptr().cast(), V::LANES),
                1 => V::load(isa, from.offset(start).cast(), V::LANES),
                _ => V::load_spaced::<T, FROM>(isa, from.offset(start * FROM)),
            };
            match TO {
                1 => vector.store(to.offset(start).cast(), V::LANES),
                _ => vector.store_spaced::<T, TO>(to.offset(start * TO)),
            }
            col = isa::opaque_index(col + lanes);
        }
    }
    len
}
