//! One AdaGrad step on one example, on whole rows as ML.NET stores them.

use super::layout::{Entries, OutOfRange, Parameters, Shape};
use super::paired_blocks::{dispatch_shape, for_each_pair, is_shifted};
use super::rows::Rows;
use crate::isa::{Isa, LINE, Register, Vector, prefetch};
use crate::view::{Chunk, Matrix, Span, SpanMut, Write};

/// The scalars of a step.
#[derive(Clone, Copy)]
pub struct Step {
    pub lambda_linear: f32,
    pub lambda_latent: f32,
    pub learning_rate: f32,
    /// The example's weight.
    pub weight: f32,
    /// The derivative of the loss by the response.
    pub slope: f32,
}

/// Updates each entry's feature in turn. `sums` is what [`super::forward()`] left, and `squares`
/// holds each parameter's sum of squared gradients.
#[inline]
pub fn update(
    shape: Shape,
    entries: Entries,
    step: Step,
    sums: Span,
    weights: Parameters<Write>,
    squares: Parameters<Write>,
) -> Result<(), OutOfRange> {
    dispatch_shape!(shape, |isa, DIM| {
        let sums = Matrix::dense(sums, shape.fields, shape.row_len());
        let squares =
            Parameters { linear: squares.linear.slice(0..weights.linear.len()), ..squares };
        // The weights are in the cache from the forward pass.
        let (latent, fetched) = (weights.rows(shape), Rows::fetch(shape, entries, squares)?);
        for (index, (field, feature, x)) in entries.iter().enumerate() {
            update_linear(isa, step, x, feature, [weights.linear, squares.linear]);
            if shape.dim > 0 {
                let column = sums.cols_at(Chunk::one_of(field, shape.fields).scaled(shape.dim));
                let row = [latent.row(feature), fetched.of(feature)];
                let ahead = fetched.prefetch_address(index, feature);
                update_row::<_, DIM>(isa, step, (field, x), column, row, ahead);
            }
        }
        Ok(())
    })
}

#[inline(always)]
fn update_linear<I: Isa>(
    isa: I,
    step: Step,
    x: f32,
    feature: usize,
    [weights, squares]: [SpanMut; 2],
) {
    let (weight, loss_gradient) = (weights.get(feature), step.weight * step.slope * x);
    let gradient = isa.mul_add(step.weight * step.lambda_linear, weight, loss_gradient);
    let square = isa.mul_add(gradient, gradient, squares.get(feature));
    squares.set(feature, square);
    weights.set(feature, weight - step.learning_rate * gradient / square.sqrt());
}

/// Updates the latent row of one entry, whose blocks are paired with its field's `column` of Q.
/// Meanwhile it prefetches the row at `ahead`.
#[inline(always)]
fn update_row<I: Isa, const DIM: usize>(
    isa: I,
    step: Step,
    (field, x): (usize, f32),
    column: Matrix,
    [weights, squares]: [SpanMut; 2],
    ahead: *const f32,
) {
    let decay = I::F32::splat(isa, step.weight * step.lambda_latent);
    let loss_gradient = decay.constant(step.weight * step.slope * x);
    let minus_rate = decay.constant(-step.learning_rate);
    let (own, dim) = (field * column.cols(), column.cols());
    for_each_pair::<I::F32, DIM>(
        isa,
        column,
        column.rows(),
        is_shifted(weights),
        #[inline(always)]
        |chunk, mut paired| {
            prefetch::<1>(ahead.wrapping_add(chunk.start()));
            let weight: I::F32 = weights.load(isa, chunk);
            // How far the chunk's last lane lies past the start of the block for the entry's own
            // field. One comparison then tells whether the chunk overlaps that block.
            let reach = (chunk.start() + chunk.len() - 1).wrapping_sub(own);
            if reach < dim + chunk.len() - 1 {
                // An entry forms no pair with itself, so take its share out of Q. The product is
                // rounded as in the forward pass, so exactly 0 is left if the entry is alone in its
                // field.
                let without_entry = paired - weight.constant(x) * weight;
                paired = match DIM {
                    0 => without_entry,
                    _ => in_block::<_, DIM>(reach + LINE + 1 - chunk.len(), without_entry, paired),
                };
            }
            let gradient = loss_gradient.mul_add(paired, decay * weight);
            let square = gradient.mul_add(gradient, squares.load_or(isa, chunk, 1.0));
            squares.store(chunk, square);
            weights.store(
                chunk,
                (minus_rate * gradient).mul_add(square.recip_sqrt_estimate(), weight),
            );
        },
    );
}

/// `inside` in the lanes that lie within a block, and `outside` in the others. `place` is the
/// offset of the first lane from the block's start, plus `LINE` so that it is never negative.
#[inline(always)]
fn in_block<V: Vector, const DIM: usize>(place: usize, inside: V, outside: V) -> V {
    let marks: &[f32] = const {
        &{
            let (mut marks, mut index) = ([0.0; 4 * LINE], LINE);
            while index < LINE + DIM {
                marks[index] = 1.0;
                index += 1;
            }
            marks
        }
    };
    V::select(inside.constant(0.0).lt(V::read(inside.isa(), &marks[place..])), inside, outside)
}
