//! One AdaGrad step on one example.

use super::facing::for_each_facing;
use super::rows::Rows;
use super::{Entries, OutOfRange, Parameters, Shape, dispatch_shape, is_shifted};
use crate::isa::{Isa, Register, Vector, prefetch};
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
                let row = Row::new(isa, step, x, [latent.row(feature), fetched.of(feature)]);
                let field = Chunk::one_of(field, shape.fields);
                row.update::<DIM>(
                    sums.cols_at(field.scaled(shape.dim)),
                    field,
                    fetched.ahead_of(index, feature),
                );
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
    let (weight, pull) = (weights.get(feature), step.weight * step.slope * x);
    let gradient = isa.mul_add(step.weight * step.lambda_linear, weight, pull);
    let square = isa.mul_add(gradient, gradient, squares.get(feature));
    squares.set(feature, square);
    weights.set(feature, weight - step.learning_rate * gradient / square.sqrt());
}

/// One entry's latent row, and the factors of its step.
#[derive(Clone, Copy)]
struct Row<'a, I: Isa> {
    weights: SpanMut<'a>,
    squares: SpanMut<'a>,
    x: I::F32,
    decay: I::F32,
    pull: I::F32,
    descent: I::F32,
}

impl<'a, I: Isa> Row<'a, I> {
    #[inline(always)]
    fn new(isa: I, step: Step, x: f32, [weights, squares]: [SpanMut<'a>; 2]) -> Self {
        Self {
            weights,
            squares,
            x: Vector::splat(isa, x),
            decay: Vector::splat(isa, step.weight * step.lambda_latent),
            pull: Vector::splat(isa, step.weight * step.slope * x),
            descent: Vector::splat(isa, -step.learning_rate),
        }
    }

    /// `column` is that of the entry's `field` in Q. Meanwhile `ahead` is fetched.
    #[inline(always)]
    fn update<const DIM: usize>(self, column: Matrix, field: Chunk, ahead: *const f32) {
        let (dim, facing_own) = (column.cols(), column.rows_at(field).row(0));
        let own = self.slice_at(field.scaled(dim));
        if DIM == 0 {
            for_each_chunk!(I::F32::LANES, dim, |chunk| {
                own.store(chunk, own.step_in_own_field(chunk, facing_own));
            });
            for others in [0..field.start(), field.start() + 1..column.rows()] {
                if !others.is_empty() {
                    let others = Chunk::at(others.start, others.len());
                    let (row, ahead) = (
                        self.slice_at(others.scaled(dim)),
                        ahead.wrapping_add(others.start() * dim),
                    );
                    row.update_all::<DIM>(column.rows_at(others), ahead);
                }
            }
            return;
        }
        // One loop without a branch takes every block for that of another field. The right values
        // of the entry's own block wait in registers, and then replace what the loop made of it.
        let mut held = [[self.x; 2]; super::MAX_KNOWN_DIM / 4];
        for_each_chunk!(I::F32::LANES, DIM, |chunk| {
            held[chunk.start() / I::F32::LANES] = own.step_in_own_field(chunk, facing_own);
        });
        self.update_all::<DIM>(column, ahead);
        for_each_chunk!(I::F32::LANES, DIM, |chunk| {
            own.store(chunk, held[chunk.start() / I::F32::LANES]);
        });
    }

    #[inline(always)]
    fn update_all<const DIM: usize>(self, column: Matrix, ahead: *const f32) {
        let shifted = is_shifted(self.weights);
        for_each_facing::<I::F32, DIM>(
            self.x.isa(),
            column,
            column.rows(),
            shifted,
            #[inline(always)]
            |chunk, facing| {
                prefetch::<1>(ahead.wrapping_add(chunk.start()));
                self.store(chunk, self.step(chunk, facing));
            },
        );
    }

    /// The entry does not face itself. The product is rounded as in the forward pass, so that
    /// nothing at all is left of an entry that is alone in its field.
    #[inline(always)]
    fn step_in_own_field(self, chunk: Chunk, facing: Span) -> [I::F32; 2] {
        let isa = self.x.isa();
        self.step(chunk, facing.load::<I::F32>(isa, chunk) - self.x * self.weights.load(isa, chunk))
    }

    /// The new weights and squares of a chunk.
    #[inline(always)]
    fn step(self, chunk: Chunk, facing: I::F32) -> [I::F32; 2] {
        let weight: I::F32 = self.weights.load(facing.isa(), chunk);
        let gradient = self.pull.mul_add(facing, self.decay * weight);
        let square = gradient.mul_add(gradient, self.squares.load_or(facing.isa(), chunk, 1.0));
        [(self.descent * gradient).mul_add(square.recip_sqrt_estimate(), weight), square]
    }

    #[inline(always)]
    fn store(self, chunk: Chunk, [weights, squares]: [I::F32; 2]) {
        self.squares.store(chunk, squares);
        self.weights.store(chunk, weights);
    }

    #[inline(always)]
    fn slice_at(self, floats: Chunk) -> Self {
        Self {
            weights: self.weights.slice_at(floats),
            squares: self.squares.slice_at(floats),
            ..self
        }
    }
}
