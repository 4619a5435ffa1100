//! The response to one example.

use super::facing::for_each_facing;
use super::{Entries, Parameters, Shape, dispatch_shape, prefetch_lead};
use crate::isa::{Isa, Vector};
use crate::view::{Matrix, MatrixMut, SpanMut, for_each_chunk};

/// Overwrites `sums` with Q, and returns the linear term plus that of every pair of entries.
#[inline]
pub fn forward(shape: Shape, entries: Entries, weights: Parameters, sums: SpanMut) -> f32 {
    dispatch_shape!(shape, |isa| {
        let sums = Matrix::dense(sums, shape.fields, shape.row_len());
        let within_fields = add_up_fields(isa, shape, entries, weights, sums);
        within_fields + pairs_across_fields(isa, shape, sums.read_only())
    })
}

/// Fills `sums`, and returns the linear term plus that of the pairs within a field.
#[inline(always)]
fn add_up_fields<I: Isa>(
    isa: I,
    shape: Shape,
    entries: Entries,
    weights: Parameters,
    sums: MatrixMut,
) -> f32 {
    let (zero, lead) = (I::F32::zero(isa), prefetch_lead(shape));
    for &feature in entries.features.iter().take(lead) {
        weights.latent.row(feature as usize).prefetch_all();
    }
    // A loop of its own lets the misses on these weights overlap.
    let linear: f32 = entries.iter().map(|(_, feature, x)| weights.linear.get(feature) * x).sum();

    let mut pairs = zero;
    // Rows below this one are written. Entries in field order thus never clear a row first.
    let mut written = 0;
    for (index, (field, feature, x)) in entries.iter().enumerate() {
        let (row, sum, x) = (weights.latent.row(feature), sums.row(field), zero.constant(x));
        let ahead = weights.latent.row(entries.feature_ahead(index, lead));
        let first_of_field = field >= written;
        if first_of_field {
            for skipped in written..field {
                sums.row(skipped).fill(zero);
            }
            written = field + 1;
        } else {
            // Pairing with the sum of the earlier entries needs no subtraction that could cancel.
            let own = field * shape.dim..(field + 1) * shape.dim;
            let (block, earlier) = (row.slice(own.clone()), sum.slice(own));
            for_each_chunk!(I::F32::LANES, shape.dim, |chunk| {
                pairs = (x * block.load(isa, chunk)).mul_add(earlier.load(isa, chunk), pairs);
            });
        }
        let x = I::F32x16::splat(isa, entries.values[index]);
        for_each_chunk!(I::F32x16::LANES, sum.len(), |chunk| {
            ahead.prefetch(chunk.start());
            let v = row.load(isa, chunk);
            sum.store(
                chunk,
                if first_of_field { x * v } else { x.mul_add(v, sum.load(isa, chunk)) },
            );
        });
        ahead.prefetch(ahead.len().wrapping_sub(1));
    }
    for absent in written..shape.fields {
        sums.row(absent).fill(zero);
    }
    linear + pairs.sum()
}

/// The sum of <Q[f, g], Q[g, f]> over f < g.
#[inline(always)]
fn pairs_across_fields<I: Isa>(isa: I, shape: Shape, sums: Matrix) -> f32 {
    let mut total = I::F32::zero(isa);
    for field in 0..shape.fields {
        let row = sums.row(field);
        // Two sums take turns, which halves the chain of dependent additions.
        let mut turns = (I::F32::zero(isa), I::F32::zero(isa));
        for_each_facing(
            isa,
            shape,
            sums,
            field,
            field + 1..shape.fields,
            #[inline(always)]
            |chunk, _, facing: I::F32| {
                turns = (turns.1, facing.mul_add(row.load(isa, chunk), turns.0))
            },
        );
        total = total + (turns.0 + turns.1);
    }
    total.sum()
}
