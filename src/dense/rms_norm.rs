//! Root-mean-square normalisation (Zhang and Sennrich, 2019).

use crate::isa::{Isa, Pair, Vector, dispatch_narrow};
use crate::runtime::{Result, require};
use crate::tensor::{Needs, Operand, TensorView, TensorViewMut, for_rows};
use crate::vector;
use crate::view::{Matrix, MatrixMut, Span, SpanMut, blocks, for_each_chunk};

/// Rows up to this long are faster without vectors along them.
const SHORT_ROW: usize = 7;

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
        if out.cols() <= SHORT_ROW {
            return dispatch_narrow!(|isa| normalise_short(isa, inputs, epsilon, out));
        }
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

/// The inputs are x and perhaps the weight. A short row would spend its time on one square root, so
/// the roots of many are taken together.
#[inline(always)]
fn normalise_short<I: Isa>(isa: I, inputs: &[Matrix], epsilon: f32, out: MatrixMut) {
    const ROWS: usize = 64;
    let len = out.cols();
    for rows in blocks(0..out.rows(), ROWS) {
        let (x, out) = (inputs[0].block(rows.clone(), 0..len), out.row_block(rows.clone()));
        let weight = inputs.get(1).map(|weight| weight.block(rows.clone(), 0..len));
        let mut factors = [0.0; ROWS];
        for col in 0..len {
            for (row, squares) in factors[..x.rows()].iter_mut().enumerate() {
                *squares = isa.mul_add(x.get(row, col), x.get(row, col), *squares);
            }
        }
        for factor in &mut factors {
            let mean = *factor / len as f32 + epsilon;
            *factor =
                if (1e-30..f32::INFINITY).contains(&mean) { mean.sqrt().recip() } else { 0.0 };
        }
        for (row, &factor) in factors[..x.rows()].iter().enumerate() {
            if factor == 0.0 {
                let weight = weight.map_or(Span::from(&[][..]), |weight| weight.row(row));
                normalise_in_f64(x.row(row), weight, epsilon.into(), out.row(row));
                continue;
            }
            for col in 0..len.min(SHORT_ROW) {
                let y = x.get(row, col) * factor;
                out.set(row, col, weight.map_or(y, |weight| y * weight.get(row, col)));
            }
        }
    }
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
