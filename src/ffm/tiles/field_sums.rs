//! A tile's part of the sums Q, for an example that has several entries in one field.
//!
//! With Q, the work grows in proportion to the entries and not to their pairs, and each weight takes
//! one step for each entry, as in ML.NET.

use super::adagrad::AdaGrad;
use super::batch::{BatchView, Entry};
use super::tiling::Tiling;
use crate::ffm::update::update_row;
use crate::isa::{Register, Vector};
use crate::view::{Chunk, Matrix, MatrixMut, Span, SpanMut, for_each_chunk};

/// The floats of the sums of a tile.
pub fn sums_len(tiling: &Tiling, [a, b]: [usize; 2]) -> usize {
    tiling.fields(a).len() * tiling.width(b) * if a == b { 1 } else { 2 }
}

/// For each of a tile's two groups, a row per field: the sum of x times the segment for the other
/// group, over the entries of that field.
#[derive(Clone, Copy)]
pub struct FieldSums<'a> {
    batch: BatchView<'a>,
    groups: [usize; 2],
    dim: usize,
    /// The same matrix twice, if the two groups are one.
    sums: [MatrixMut<'a>; 2],
}

impl<'a> FieldSums<'a> {
    /// `dim` is that of the tiling, and `room` has [`sums_len`] floats.
    #[inline(always)]
    pub fn new(batch: BatchView<'a>, groups: [usize; 2], dim: usize, room: SpanMut<'a>) -> Self {
        let (tiling, [a, b]) = (batch.tiling(), groups);
        let (rows, cols) = (tiling.fields(a).len(), tiling.fields(b).len());
        let second = room.slice(if a == b { 0 } else { rows * cols * dim }..room.len());
        let sums = [Matrix::dense(room, rows, cols * dim), Matrix::dense(second, cols, rows * dim)];
        Self { batch, groups, dim, sums }
    }

    #[inline(always)]
    pub fn of_side(self, side: usize) -> Matrix<'a> {
        self.sums[side].read_only()
    }

    /// 1 if the two groups are one, and else 2.
    #[inline(always)]
    fn sides(self) -> usize {
        1 + usize::from(self.groups[0] != self.groups[1])
    }

    /// The entries of one group, and its first field.
    #[inline(always)]
    fn entries(self, example: usize, side: usize) -> (&'a [Entry], usize) {
        let group = self.groups[side];
        (self.batch.entries_in(example, group), self.batch.tiling().fields(group).start)
    }

    /// Computes the sums of an example. It returns the tile's term of the pairs within a field, as
    /// a vector whose lanes have yet to be added up.
    #[inline(always)]
    pub fn add_up<V: Vector>(self, isa: V::Isa, example: usize, latent: Span) -> V {
        let mut within_fields = V::zero(isa);
        for side in 0..self.sides() {
            let segments = self.batch.tiling().segments(latent, self.groups[1 - side]);
            let ((entries, first), sums) = (self.entries(example, side), self.sums[side]);
            // The rows before this one hold their sums so far.
            let mut written = 0;
            for entry in entries {
                let (field, x) = (entry.field as usize - first, V::splat(isa, entry.x));
                let (segment, sum) = (segments.row(entry.row as usize), sums.row(field));
                if field >= written {
                    for absent in written..field {
                        sums.row(absent).clear(isa);
                    }
                    written = field + 1;
                    for_each_chunk!(V::LANES, sum.len(), |at| sum
                        .store(at, x * segment.load(isa, at)));
                    continue;
                }
                if self.sides() == 1 {
                    // Pair the entry with the sum of the earlier ones in its field.
                    let own = field * self.dim..(field + 1) * self.dim;
                    let (block, earlier) = (segment.slice(own.clone()), sum.slice(own));
                    for_each_chunk!(V::LANES, self.dim, |at| {
                        let scaled = x * block.load(isa, at);
                        within_fields = scaled.mul_add(earlier.load(isa, at), within_fields);
                    });
                }
                for_each_chunk!(V::LANES, sum.len(), |at| {
                    sum.store(at, x.mul_add(segment.load(isa, at), sum.load(isa, at)))
                });
            }
            for absent in written..sums.rows() {
                sums.row(absent).clear(isa);
            }
        }
        within_fields
    }

    /// Takes the step of an example, entry by entry. It calls `before_entry` for each.
    #[inline(always)]
    pub fn update<V: Register, const DIM: usize>(
        self,
        isa: V::Isa,
        example: usize,
        (adagrad, gradient): (AdaGrad<V>, f32),
        [weights, squares]: [SpanMut; 2],
        mut before_entry: impl FnMut(),
    ) {
        self.add_up::<V>(isa, example, weights.read_only());
        for side in 0..self.sides() {
            let (tiling, other) = (self.batch.tiling(), self.groups[1 - side]);
            let segments = [tiling.segments(weights, other), tiling.segments(squares, other)];
            let ((entries, first), paired) = (self.entries(example, side), self.of_side(1 - side));
            let fields = self.sums[side].rows();
            for entry in entries {
                before_entry();
                let (field, row) = (entry.field as usize - first, entry.row as usize);
                let column = paired.cols_at(Chunk::one_of(field, fields).scaled(self.dim));
                let own = if self.sides() == 1 { field } else { column.rows() };
                let (factor, squares) = (V::splat(isa, gradient * entry.x), segments[1].row(row));
                update_row::<V, DIM>(
                    isa,
                    (own, entry.x),
                    column,
                    segments[0].row(row),
                    #[inline(always)]
                    |chunk, weight, paired| {
                        let before = [weight, squares.load_or(isa, chunk, 1.0)];
                        let [weight, square] = adagrad.step(factor, paired, before);
                        squares.store(chunk, square);
                        weight
                    },
                );
            }
        }
    }
}
