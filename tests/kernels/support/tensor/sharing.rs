//! Matrices that share a buffer.

use super::{Arrangement, Geometry};

/// Shapes that take more than 2 MB in any float type.
pub const OVER_2_MB: [[i64; 2]; 3] = [[2, 550_000], [1050, 1050], [110_000, 10]];

/// One view, `N` times.
pub fn in_place<const N: usize>(shape: [i64; 2]) -> Vec<[Geometry; N]> {
    let layouts = [Arrangement::ROW_MAJOR, Arrangement::COLUMN_MAJOR, Arrangement::STEPPED];
    layouts.map(|layout| std::array::from_fn(|_| layout.of(&shape))).into()
}

/// `N` views, each in a part of the buffer of its own. The last is laid out as an output.
pub fn apart<const N: usize>(shape: [i64; 2]) -> Vec<[Geometry; N]> {
    let views = |layouts: [Arrangement; 2]| {
        let mut start = 0;
        std::array::from_fn(|index| {
            let mut view = layouts[usize::from(index == N - 1)].of(&shape);
            view.offset += start;
            start = view.room() as i64;
            view
        })
    };
    Arrangement::PAIRS.map(views).into()
}

/// `N` views whose addresses intersect, though they have no element in common.
pub fn interleaved<const N: usize>(shape @ [rows, columns]: [i64; 2]) -> Vec<[Geometry; N]> {
    let n = N as i64;
    let views = |strides: [i64; 2], first, step| {
        std::array::from_fn(|index| Geometry::new(&shape, &strides, first + step * index as i64))
    };
    vec![
        // Every n-th element, forwards and backwards.
        views([n * columns, n], 0, 1),
        views([-n * columns, -n], n * rows * columns - 1, -1),
        // Blocks of columns, which is also every n-th row; and those of a transposed matrix.
        views([n * columns, 1], 0, columns),
        views([1, n * rows], 0, rows),
    ]
}

/// Pairs of an input and an output that have elements in common.
pub fn overlapping(shape @ [rows, columns]: [i64; 2]) -> Vec<[Geometry; 2]> {
    let view = |strides: [i64; 2], offset| Geometry::new(&shape, &strides, offset);
    let dense = |offset| view([columns, 1], offset);
    vec![
        [dense(0), dense(1)],
        [dense(3), dense(0)],
        [dense(0), dense(columns)],
        // One element in common.
        [dense(rows * columns - 1), dense(0)],
        [view([1, rows], 0), dense(0)],
        [view([-columns, -1], rows * columns - 1), dense(0)],
        [view([0, 1], 0), dense(0)],
        [view([columns, 0], 0), dense(0)],
        [dense(0), view([2 * columns, 2], 0)],
        // These only look interleaved.
        [view([2 * columns, 2], 0), view([2 * columns, 2], 2)],
        [view([2 * columns, 1], 0), view([2 * columns, 1], columns - 1)],
        [view([2 * columns - 1, 1], 0), view([2 * columns - 1, 1], columns)],
    ]
}

/// The length of a buffer that holds all of `views`.
pub fn room(views: &[Geometry]) -> i64 {
    views.iter().map(Geometry::room).max().unwrap() as i64
}
