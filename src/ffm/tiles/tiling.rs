//! The groups of fields, and where their segments lie.

use std::iter::once;
use std::ops::Range;

use crate::ffm::layout::Shape;
use crate::isa::LINE;
use crate::view::{Matrix, MatrixMut, SpanMut, even_blocks};

/// Eight groups give work to 32 threads. More would make the segments needlessly short.
pub const MAX_GROUPS: usize = 8;
/// The floats of an example that a tile should have, to repay the cost of starting on it.
const TILE_FLOATS: usize = 512;

/// A part of the model that one thread works on at a time.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Tile {
    /// The linear weights and the intercept.
    Linear,
    /// The pairs between two groups, or within one. The first group is not the greater.
    Pairs([usize; 2]),
}

/// The layout of a model's latent weights. It follows from the model's size alone.
///
/// Each group has an array of its own, which holds that group's segment of every row. If a row were
/// contiguous, the CPU's prefetcher would take its other segments from the threads that own them.
#[derive(Clone, Copy)]
pub struct Tiling {
    shape: Shape,
    features: usize,
    groups: usize,
    /// The first field of each group, and then the number of fields.
    starts: [usize; MAX_GROUPS + 1],
}

impl Tiling {
    /// `shape` is padded and valid.
    pub fn new(shape: Shape, features: usize) -> Self {
        assert!(shape.fields > 0 && shape.dim > 0 && shape.dim.is_multiple_of(4));
        // A block of two quads is one vector, and takes no longer than a block of one.
        let cost = if shape.dim <= 8 { 4 } else { shape.dim };
        let enough = (TILE_FLOATS.div_ceil(2 * cost) - 1).isqrt() + 1;
        let groups = even_blocks(0..shape.fields, enough.max(shape.fields.div_ceil(MAX_GROUPS)));
        let mut starts = [shape.fields; MAX_GROUPS + 1];
        starts.iter_mut().zip(groups.clone()).for_each(|(start, fields)| *start = fields.start);
        Self { shape, features, groups: groups.len(), starts }
    }

    /// The layout of AdaGrad's sums, which has the same groups and one float for each block.
    pub fn of_squares(&self) -> Self {
        Self { shape: Shape { dim: 1, ..self.shape }, ..*self }
    }

    #[inline(always)]
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The number of rows.
    #[inline(always)]
    pub fn features(&self) -> usize {
        self.features
    }

    /// The number of groups.
    #[inline(always)]
    pub fn groups(&self) -> usize {
        self.groups
    }

    #[inline(always)]
    pub fn fields(&self, group: usize) -> Range<usize> {
        self.starts[group]..self.starts[group + 1]
    }

    pub fn group_of(&self, field: usize) -> usize {
        self.starts[1..self.groups].partition_point(|&start| start <= field)
    }

    /// The field after each group. That is the number of fields for the groups that there are not.
    #[inline(always)]
    pub fn limits(&self) -> [u32; MAX_GROUPS] {
        std::array::from_fn(|group| self.starts[group + 1] as u32)
    }

    /// The floats in a segment.
    #[inline(always)]
    pub fn width(&self, group: usize) -> usize {
        self.fields(group).len() * self.shape.dim
    }

    /// The tiles, in the order in which their shares are added.
    pub fn tiles(&self) -> impl Iterator<Item = Tile> + use<> {
        let groups = self.groups;
        let pairs = (0..groups).flat_map(move |a| (a..groups).map(move |b| Tile::Pairs([a, b])));
        once(Tile::Linear).chain(pairs)
    }

    /// The floats of all arrays, with the gaps between them.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.features.saturating_mul(self.shape.row_len()).saturating_add(self.groups * LINE)
    }

    /// Where a group's array lies. It starts on a cache line.
    #[inline(always)]
    pub fn array(&self, group: usize) -> Range<usize> {
        let before = self.features * self.starts[group] * self.shape.dim;
        let start = before.next_multiple_of(LINE) + group * LINE;
        start..start + self.features * self.width(group)
    }

    /// That array of `store`, with a segment in each row.
    pub fn matrix<'a>(&self, store: SpanMut<'a>, group: usize) -> MatrixMut<'a> {
        Matrix::dense(store.slice(self.array(group)), self.features, self.width(group))
    }

    /// Runs of floats that together are the first `rows` of V, row by row, with only the first
    /// `len` of each block.
    pub fn in_row_order(self, rows: usize, len: u32) -> impl Iterator<Item = Range<usize>> {
        let (len, dim) = (len as usize, self.shape.dim);
        let runs = move |row: usize, group: usize| {
            let width = self.width(group);
            let start = self.array(group).start + row * width;
            let (count, len) =
                if len == dim { (1, width) } else { (self.fields(group).len(), len) };
            (0..count).map(move |block| start + block * dim..start + block * dim + len)
        };
        (0..rows).flat_map(move |row| (0..self.groups).flat_map(move |it| runs(row, it)))
    }
}
