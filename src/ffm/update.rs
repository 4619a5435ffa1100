//! One AdaGrad step on one example.

use super::facing::for_each_facing;
use super::{Entries, Parameters, Shape, dispatch_shape, prefetch_lead};
use crate::isa::{Isa, Register, Vector};
use crate::view::{Chunk, Matrix, Span, SpanMut, Write, for_each_chunk};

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
        let rates = Rates {
            decay: I::F32::splat(isa, step.weight * step.lambda_latent),
            pull: I::F32::splat(isa, step.weight * step.slope * x),
            descent: I::F32::splat(isa, -step.learning_rate),
        };
        for others in [0..field, field + 1..shape.fields] {
            for_each_facing(
                isa,
                shape,
                sums,
                field,
                others,
                #[inline(always)]
                |chunk, facing| self.descend(rates, chunk, facing),
            );
        }
        // The entry does not face itself. The product is rounded as in the forward pass, so that
        // nothing at all is left of an entry that is alone in its field.
        for_each_chunk!(I::F32::LANES, shape.dim, |chunk| {
            let chunk = chunk.moved_by(field * shape.dim);
            let own = I::F32::splat(isa, x) * self.weights.load(isa, chunk);
            self.descend(rates, chunk, sums.row(field).load::<I::F32>(isa, chunk) - own);
        });
        self.ahead.prefetch(self.ahead.len().wrapping_sub(1));
    }

    #[inline(always)]
    fn descend<V: Register>(self, rates: Rates<V>, chunk: Chunk, facing: V) {
        self.ahead.prefetch(chunk.start());
        let (isa, weight) = (facing.isa(), self.weights.load::<V>(facing.isa(), chunk));
        let gradient = rates.pull.mul_add(facing, rates.decay * weight);
        let square = gradient.mul_add(gradient, self.squares.load_or(isa, chunk, 1.0));
        self.squares.store(chunk, square);
        let stride = rates.descent * gradient;
        self.weights.store(chunk, stride.mul_add(square.recip_sqrt_estimate(), weight));
    }
}

/// The gradient is `decay` weight + `pull` facing, and `descent` is minus the learning rate.
#[derive(Clone, Copy)]
struct Rates<V> {
    decay: V,
    pull: V,
    descent: V,
}
