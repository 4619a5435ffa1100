//! The kernels of a tile of pairs, for an example that has many entries in each field.
//!
//! They go through the sums Q. The work then grows in proportion to the entries and not to their
//! pairs.
//!
//! A side's sums are stored transposed: row f has the block `Q[g, f]` for each field g of that
//! side. So a segment of the other side's field f is paired with one contiguous row.

use super::entry::Entry;
use super::side::{Side, for_each_vector};
use super::tiling::Tiling;
use crate::isa::Vector;
use crate::view::{Chunk, Matrix, MatrixMut, Span, SpanMut};

/// The floats that the kernels need for a tile: the sums of one side, and one more block.
pub fn room_for_sums(tiling: &Tiling, [a, b]: [usize; 2]) -> usize {
    tiling.fields(a).len() * tiling.width(b) + tiling.shape().dim
}

/// A side, with the entries that one example has there.
pub type Filled<'a> = (Side, &'a [Entry]);

/// The tile's share of the response, as a vector whose lanes have yet to be added up.
#[inline(always)]
pub fn share<V: Vector>(
    isa: V::Isa,
    ((a, entries), b): (Filled, Filled),
    dim: usize,
    latent: Span,
    room: SpanMut,
) -> V {
    let (sums, within_fields) = add_up::<V>(isa, b, a, dim, latent, room);
    let mut total = within_fields;
    for &entry in entries {
        let field = entry.field as usize - a.first_field;
        // Within a group, an entry is paired with the fields before its own.
        let len = if a.group == b.0.group { field * dim } else { a.width };
        let (segment, paired) = (latent.slice(a.segment(entry.row)), sums.row(field).read_only());
        total = dot::<V>(isa, segment.slice(0..len), paired).mul_add(V::splat(isa, entry.x), total);
    }
    total
}

/// Adds the example's gradients to those of each side's slots. `gradient` is that of its loss by
/// the response.
#[inline(always)]
pub fn add_gradients<V: Vector>(
    (a, b): (Filled, Filled),
    dim: usize,
    gradient: V,
    latent: Span,
    (for_a, for_b): (MatrixMut, MatrixMut),
    room: SpanMut,
) {
    let (isa, diagonal) = (gradient.isa(), a.0.group == b.0.group);
    for &((side, entries), other, gradients) in
        &[(a, b, for_a), (b, a, for_b)][..if diagonal { 1 } else { 2 }]
    {
        let (sums, whole) = (
            add_up::<V>(isa, other, side, dim, latent, room).0,
            room.slice(room.len() - dim..room.len()),
        );
        let mut latest_field = None;
        for &entry in entries {
            let (field, x) = (entry.field as usize - side.first_field, V::splat(isa, entry.x));
            let (paired, target) = (sums.row(field), gradients.row(entry.slot as usize));
            if diagonal {
                // An entry forms no pair with itself, so take its share out of Q. The product is
                // rounded as in `add_up`, so exactly 0 is left if the entry is alone in its field.
                let own = field * dim..(field + 1) * dim;
                let (block, others) =
                    (latent.slice(side.segment(entry.row)).slice(own.clone()), paired.slice(own));
                let is_first = latest_field.replace(field) != Some(field);
                for_each_vector!(V::LANES, dim, |at| {
                    let sum: V = if is_first { others.load(isa, at) } else { whole.load(isa, at) };
                    whole.store(at, sum);
                    others.store(at, sum - x * block.load(isa, at));
                });
            }
            let factor = gradient * x;
            for_each_vector!(V::LANES, side.width, |at| {
                target.store(at, factor.mul_add(paired.load(isa, at), target.load(isa, at)))
            });
        }
    }
}

/// Writes the sums of a side to `room`, with a row for each field of `other`. It also returns the
/// tile's term of the pairs within a field, as a vector whose lanes have yet to be added up.
#[inline(always)]
fn add_up<'a, V: Vector>(
    isa: V::Isa,
    (side, entries): Filled,
    other: Side,
    dim: usize,
    latent: Span,
    room: SpanMut<'a>,
) -> (MatrixMut<'a>, V) {
    let sums = Matrix::dense(room, other.fields, side.fields * dim);
    let repeats = entries.array_windows().filter(|[a, b]| a.field == b.field).count();
    if entries.len() - repeats < side.fields {
        room.slice(0..other.fields * side.fields * dim).clear(isa);
    }
    let (mut within_fields, mut latest_field) = (V::zero(isa), None);
    for &entry in entries {
        let (field, x) = (entry.field as usize - side.first_field, V::splat(isa, entry.x));
        let blocks = Matrix::dense(latent.slice(side.segment(entry.row)), other.fields, dim);
        let column = sums.cols_at(Chunk::one_of(field, side.fields).scaled(dim));
        if latest_field.replace(field) != Some(field) {
            for index in 0..other.fields {
                let (sum, block) = (column.row(index), blocks.row(index));
                for_each_vector!(V::LANES, dim, |at| sum.store(at, x * block.load(isa, at)));
            }
            continue;
        }
        if side.group == other.group {
            // Pair the entry with the sum of the earlier ones in its field.
            let products: V = dot(isa, blocks.row(field), column.row(field).read_only());
            within_fields = products.mul_add(x, within_fields);
        }
        for index in 0..other.fields {
            let (sum, block) = (column.row(index), blocks.row(index));
            for_each_vector!(V::LANES, dim, |at| {
                sum.store(at, x.mul_add(block.load(isa, at), sum.load(isa, at)))
            });
        }
    }
    (sums, within_fields)
}

/// The dot product of `u` and the start of `v`, as a vector whose lanes have yet to be added up.
#[inline(always)]
fn dot<V: Vector>(isa: V::Isa, u: Span, v: Span) -> V {
    let mut sum = V::zero(isa);
    for_each_vector!(V::LANES, u.len(), |at| sum =
        u.load::<V>(isa, at).mul_add(v.load(isa, at), sum));
    sum
}
