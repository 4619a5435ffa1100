//! The response to one example, on whole rows as ML.NET stores them.

use std::convert::identity;
use std::ops::Range;

use super::layout::{Entries, OutOfRange, Parameters, Shape};
use super::paired_blocks::{dispatch_shape, for_each_pair, is_shifted};
use super::rows::Rows;
use crate::isa::{Isa, LINE, Vector, outline, prefetch};
use crate::view::{Chunk, Matrix, MatrixMut, Read, Span, SpanMut, for_each_chunk, for_few_chunks};

/// Overwrites `sums` with Q, and returns the linear term plus that of every pair of entries.
#[inline]
pub fn forward(
    shape: Shape,
    entries: Entries,
    weights: Parameters,
    sums: SpanMut,
) -> Result<f32, OutOfRange> {
    dispatch_shape!(shape, |isa, DIM| {
        let sums = Matrix::dense(sums, shape.fields, shape.row_len());
        let rows = Rows::fetch(shape, entries, weights)?;
        let within_fields = add_up_fields(isa, shape, entries, rows, sums);
        let mut linear = 0.0;
        for (_, feature, x) in entries.iter() {
            linear = isa.mul_add(weights.linear.get(feature), x, linear);
        }
        if shape.is_sparse(entries.values.len()) {
            return Ok(linear + within_fields.sum() + sparse_term(isa, shape, entries, weights));
        }
        Ok(linear
            + (within_fields + pairs_across_fields::<_, DIM>(isa, shape, sums.read_only())).sum())
    })
}

/// Fills `sums` with Q. It returns the term of the pairs within each field, as a vector whose lanes
/// have yet to be added up.
#[inline(always)]
fn add_up_fields<I: Isa>(
    isa: I,
    shape: Shape,
    entries: Entries,
    rows: Rows<Read>,
    sums: MatrixMut,
) -> I::F32 {
    // The rows of Q before this one hold their sums so far. The first entry of a field overwrites
    // its row, so entries that come in field order never need a row cleared first.
    let mut written = 0;
    // Most examples have one entry for each field in turn, and need no more than this loop.
    for (field, feature, x) in entries.iter() {
        if field != written {
            break;
        }
        let (x, ahead) = (I::F32::splat(isa, x), rows.prefetch_address(field, feature));
        assign(
            isa,
            sums.row(written),
            rows.of(feature),
            ahead,
            #[inline(always)]
            |v, _| x * v,
        );
        written += 1;
    }
    let mut pairs = I::F32::zero(isa);
    for (index, (field, feature, x)) in entries.iter().enumerate().skip(written) {
        let (row, ahead) = (rows.of(feature), rows.prefetch_address(index, feature));
        let (sum, x) = (sums.row(field), I::F32::splat(isa, x));
        if field >= written {
            if field > written {
                clear(isa, sums, written..field);
            }
            written = field + 1;
            assign(
                isa,
                sum,
                row,
                ahead,
                #[inline(always)]
                |v, _| x * v,
            );
        } else {
            // Pair the entry with the sum of the earlier ones in its field. The usual formula, the
            // square of the sum minus the sum of the squares, could lose its digits in the
            // subtraction.
            let own = field * shape.dim..(field + 1) * shape.dim;
            let (block, earlier) = (row.slice(own.clone()), sum.slice(own));
            for_each_chunk!(I::F32::LANES, shape.dim, |chunk| {
                pairs = (x * block.load(isa, chunk)).mul_add(earlier.load(isa, chunk), pairs);
            });
            assign(
                isa,
                sum,
                row,
                ahead,
                #[inline(always)]
                |v, sum| x.mul_add(v, sum),
            );
        }
    }
    clear(isa, sums, written..shape.fields);
    pairs
}

#[inline(always)]
fn clear<I: Isa>(isa: I, sums: MatrixMut, fields: Range<usize>) {
    for field in fields {
        sums.row(field).clear(isa);
    }
}

/// `sum = combine(row, sum)`. Meanwhile it prefetches the row at `ahead`.
#[inline(always)]
fn assign<I: Isa>(
    isa: I,
    mut sum: SpanMut,
    mut row: Span,
    ahead: *const f32,
    combine: impl Fn(I::F32, I::F32) -> I::F32,
) {
    let store = identity(
        #[inline(always)]
        |sum: SpanMut, row: Span, chunk| {
            sum.store(chunk, combine(row.load(isa, chunk), sum.load(isa, chunk)))
        },
    );
    if is_shifted(sum) {
        store(sum, row, Chunk::at(0, 4));
        (sum, row) = (sum.slice(4..sum.len()), row.slice(4..sum.len()));
    }
    let (sum, row, len) = (sum.opaque(), row.opaque(), sum.len());
    for lines in Chunk::split(2 * LINE, len).0 {
        prefetch::<1>(ahead.wrapping_add(lines.start() + LINE));
        prefetch::<1>(ahead.wrapping_add(lines.start() + 2 * LINE));
        for chunk in lines.pieces(I::F32::LANES) {
            store(sum, row, chunk);
        }
    }
    let rest = len - len % (2 * LINE);
    if rest < len {
        prefetch::<1>(ahead.wrapping_add(rest + LINE));
        for_few_chunks::<8>(
            4,
            rest..len,
            #[inline(always)]
            |chunk| store(sum, row, chunk),
        );
    }
}

/// [`sparse_pairs_across_fields`] out of line, in one copy for all block lengths.
#[inline(always)]
fn sparse_term<I: Isa>(isa: I, shape: Shape, entries: Entries, weights: Parameters) -> f32 {
    outline!(isa, sparse_pairs_across_fields(isa, shape, entries, weights))
}

/// The term of the pairs of entries in different fields, for an example that leaves most of Q at 0.
#[inline(always)]
fn sparse_pairs_across_fields<I: Isa>(
    isa: I,
    shape: Shape,
    entries: Entries,
    weights: Parameters,
) -> f32 {
    let (latent, dim) = (weights.rows(shape), shape.dim);
    let block = |feature, field| latent.row(feature).slice(field * dim..(field + 1) * dim);
    let mut total = I::F32::zero(isa);
    for (index, (f, j, x)) in entries.iter().enumerate() {
        let mut own = I::F32::zero(isa);
        for (g, k, y) in entries.iter().take(index).filter(|entry| entry.0 != f) {
            let (u, v, y) = (block(j, g), block(k, f), I::F32::splat(isa, y));
            for_each_chunk!(I::F32::LANES, dim, |chunk| {
                own = (y * v.load(isa, chunk)).mul_add(u.load(isa, chunk), own);
            });
        }
        total = own.mul_add(own.constant(x), total);
    }
    total.sum()
}

/// The sum of `<Q[f, g], Q[g, f]>` over g < f, as a vector whose lanes have yet to be added up.
#[inline(always)]
fn pairs_across_fields<I: Isa, const DIM: usize>(isa: I, shape: Shape, sums: Matrix) -> I::F32 {
    let mut total = I::F32::zero(isa);
    if shape.dim == 0 {
        return total;
    }
    // The last rows are the likeliest to be in the cache.
    for field in (1..shape.fields).rev() {
        let (row, own) =
            (sums.row(field).opaque(), Chunk::one_of(field, shape.fields).scaled(shape.dim));
        // Alternate between two sums, which halves the chain of dependent additions.
        let mut chains = (I::F32::zero(isa), I::F32::zero(isa));
        for_each_pair::<I::F32, DIM>(
            isa,
            sums.cols_at(own).opaque(),
            field,
            false,
            #[inline(always)]
            |chunk, paired| {
                chains = (chains.1, paired.mul_add(row.load(isa, chunk), chains.0).in_order());
            },
        );
        total = total + (chains.0 + chains.1);
    }
    total
}
