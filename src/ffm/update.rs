//! One AdaGrad step on one example.

use super::facing::for_each_facing;
use super::{Entries, Parameters, Shape, dispatch_shape, prefetch_lead};
use crate::isa::{Isa, Register, Vector};
use crate::view::{Matrix, Span, SpanMut, Write};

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
) {
    dispatch_shape!(shape, |isa| {
        let sums = Matrix::dense(sums, shape.fields, shape.row_len());
        let lead = prefetch_lead(shape);
        for &feature in entries.features.iter().take(lead) {
            squares.latent.row(feature as usize).prefetch_all();
        }
        update_linear(entries, step, weights.linear, squares.linear);
        for (index, (field, feature, x)) in entries.iter().enumerate() {
            let row = Row {
                weights: weights.latent.row(feature),
                squares: squares.latent.row(feature),
                ahead: squares.latent.row(entries.feature_ahead(index, lead)),
            };
            row.update(isa, shape, step, sums, field, x);
        }
    });
}

#[inline(always)]
fn update_linear(entries: Entries, step: Step, weights: SpanMut, squares: SpanMut) {
    for (_, feature, x) in entries.iter() {
        let weight = weights.get(feature);
        let gradient = step.weight * (step.lambda_linear * weight + step.slope * x);
        let square = squares.get(feature) + gradient * gradient;
        squares.set(feature, square);
        weights.set(feature, weight - step.learning_rate * gradient / square.sqrt());
    }
}

/// One feature's latent row.
#[derive(Clone, Copy)]
struct Row<'a> {
    weights: SpanMut<'a>,
    squares: SpanMut<'a>,
    /// The squares of a later entry. Its weights are in the cache from the forward pass.
    ahead: SpanMut<'a>,
}

impl Row<'_> {
    #[inline(always)]
    fn update<I: Isa>(self, isa: I, shape: Shape, step: Step, sums: Matrix, field: usize, x: f32) {
        let [x, decay, pull, descent] = [
            I::F32::splat(isa, x),
            I::F32::splat(isa, step.weight * step.lambda_latent),
            I::F32::splat(isa, step.weight * step.slope * x),
            I::F32::splat(isa, -step.learning_rate),
        ];
        for_each_facing(
            isa,
            shape,
            sums,
            field,
            0..shape.fields,
            #[inline(always)]
            |chunk, blocks, mut facing: I::F32| {
                self.ahead.prefetch(chunk.start());
                let weight = self.weights.load(isa, chunk);
                if blocks.contains(&field) {
                    // The entry does not face itself. The product is rounded as in the forward
                    // pass, so that nothing at all is left of an entry that is alone in its field.
                    let without_entry = facing - x * weight;
                    let own = (field - blocks.start) * 4;
                    facing = if blocks.len() == 1 {
                        without_entry
                    } else {
                        in_quad(own, without_entry, facing)
                    };
                }
                let gradient = pull.mul_add(facing, decay * weight);
                let square = gradient.mul_add(gradient, self.squares.load_or(isa, chunk, 1.0));
                self.squares.store(chunk, square);
                self.weights.store(
                    chunk,
                    (descent * gradient).mul_add(square.recip_sqrt_estimate(), weight),
                );
            },
        );
        self.ahead.prefetch(self.ahead.len().wrapping_sub(1));
    }
}

/// `inside` in the four lanes from `lane` on, and `outside` in the others.
#[inline(always)]
fn in_quad<V: Vector>(lane: usize, inside: V, outside: V) -> V {
    let from_lane = V::select(V::first(inside.isa(), lane), outside, inside);
    V::select(V::first(inside.isa(), lane + 4), from_lane, outside)
}
