//! Root-mean-square normalisation (Zhang and Sennrich, 2019).

use crate::isa::{Isa, Pair, Vector, dispatch_narrow};
use crate::runtime::{Result, require};
use crate::tensor::{Needs, Operand, TensorView, TensorViewMut, for_rows};
use crate::vector;
use crate::view::{Span, SpanMut, for_each_chunk};

/// `out` = `x` / √(mean of `x`² + `epsilon`) × `weight`, with the mean along the last axis.
///
/// `weight` broadcasts to `x`. Each tensor is f32, f16 or bf16, and the arithmetic is in f32. `out`
/// may be `x`.
pub fn rms_norm(
    x: TensorView,
    weight: Option<TensorView>,
    epsilon: f32,
    out: TensorViewMut,
) -> Result<()> {
    let (x, out) = (Operand::input("x", x)?, Operand::output("out", out)?);
    let weight = weight.map(|weight| Operand::input("weight", weight)).transpose()?;
    require!(
        (0.0..f32::INFINITY).contains(&epsilon),
        "epsilon",
        epsilon,
        "be finite and at least 0"
    );
    out.require_shape_of(x)?;
    weight.map_or(Ok(()), |weight| weight.require_broadcast_to(x))?;
    let inputs = [x, weight.unwrap_or(x)].map(|input| (input, x.row_len()));
    for_rows(&inputs[..1 + usize::from(weight.is_some())], out, Needs::WholeRows, &|inputs, out| {
        dispatch_narrow!(|isa| for row in 0..out.rows() {
            let weight = inputs.get(1).map_or(Span::from(&[][..]), |weight| weight.row(row));
            normalise(isa, inputs[0].row(row), weight, epsilon.into(), out.row(row));
        });
    })
}

/// `weight` is empty if there is none.
#[inline(always)]
fn normalise<I: Isa>(isa: I, x: Span, weight: Span, epsilon: f64, out: SpanMut) {
    let [squares] = vector::sums(
        isa,
        x.len(),
        #[inline(always)]
        |chunk, [squares]: [Pair<I::F32x16>; 1]| {
            let x: Pair<I::F32x16> = x.load(isa, chunk);
            [x.mul_add(x, squares)]
        },
    );
    let mean = squares / x.len() as f64 + epsilon;
    if !(1e-30..f64::INFINITY).contains(&mean) {
        return normalise_in_f64(x, weight, epsilon, out);
    }
    let factor = I::F32::splat(isa, mean.sqrt().recip() as f32);
    for_each_chunk!(I::F32::LANES, x.len(), |chunk| {
        let y = x.load::<I::F32>(isa, chunk) * factor;
        out.store(chunk, if weight.len() > 0 { y * weight.load(isa, chunk) } else { y });
    });
}

/// For a row whose squares leave the range of `f32`.
#[cold]
#[inline(never)]
fn normalise_in_f64(x: Span, weight: Span, epsilon: f64, out: SpanMut) {
    let wide = |index| f64::from(x.get(index));
    let squares: f64 = (0..x.len()).map(|index| wide(index) * wide(index)).sum();
    let root = (squares / x.len() as f64 + epsilon).sqrt();
    for index in 0..x.len() {
        let weight = if weight.len() > 0 { weight.get(index) } else { 1.0 };
        out.set(index, (wide(index) / root) as f32 * weight);
    }
}
