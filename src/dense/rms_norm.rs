//! Root-mean-square normalisation (Zhang and Sennrich, 2019).

use crate::isa::{Isa, Pair, Register, Vector, dispatch_narrow};
use crate::runtime::{Result, require};
use crate::tensor::{Needs, Operand, TensorView, TensorViewMut, for_rows};
use crate::vector;
use crate::view::{Matrix, MatrixMut, Span, SpanMut, blocks, copy, copy_columns, for_each_chunk};

/// Rows up to this long are faster without vectors along them.
const SHORT_ROW: usize = 7;

/// This many short rows repay transposing them.
const MANY_ROWS: usize = 32;

/// Below this, squares that have underflowed would matter to their mean.
const LEAST_MEAN: f32 = 1e-30;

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
            let kernel =
                if out.rows() < MANY_ROWS { normalise_each_short } else { normalise_many_short };
            return kernel(inputs[0], inputs.get(1).copied(), epsilon, out);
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
    if !(LEAST_MEAN.into()..f64::INFINITY).contains(&mean) {
        return normalise_in_f64(x, weight, epsilon, out);
    }
    let factor = I::F32::splat(isa, mean.sqrt().recip() as f32);
    for_each_chunk!(I::F32::LANES, x.len(), |chunk| {
        let y = x.load::<I::F32>(isa, chunk) * factor;
        out.store(chunk, if weight.len() > 0 { y * weight.load(isa, chunk) } else { y });
    });
}

/// Short rows, one element at a time.
#[inline(never)]
fn normalise_each_short(x: Matrix, weight: Option<Matrix>, epsilon: f32, out: MatrixMut) {
    dispatch_narrow!(|isa| for row in 0..out.rows() {
        let (x, out) = (x.row(row).slice(0..out.cols()), out.row(row));
        let weight = weight.map_or(Span::from(&[][..]), |weight| weight.row(row));
        let (len, mut squares) = (x.len().min(SHORT_ROW), 0.0);
        for at in 0..len {
            squares = isa.mul_add(x.get(at), x.get(at), squares);
        }
        let mean = squares / len as f32 + epsilon;
        if !(LEAST_MEAN..f32::INFINITY).contains(&mean) {
            normalise_in_f64(x, weight, epsilon.into(), out);
            continue;
        }
        let factor = mean.sqrt().recip();
        for at in 0..len {
            let y = x.get(at) * factor;
            out.set(at, if weight.len() > 0 { y * weight.get(at) } else { y });
        }
    });
}

/// The same bits for many short rows. They are transposed, and each SIMD lane works on a different row.
#[inline(never)]
fn normalise_many_short(x: Matrix, weight: Option<Matrix>, epsilon: f32, out: MatrixMut) {
    const ROWS: usize = 128;
    let (len, mut buffers) = (out.cols(), [[0.0; SHORT_ROW * ROWS]; 2]);
    let [columns, weights] = buffers.each_mut().map(|it| Matrix::dense(&mut it[..], len, ROWS));
    for rows in blocks(0..out.rows(), ROWS) {
        let x = x.block(rows.clone(), 0..len);
        let weight = weight.map(|weight| weight.block(rows.clone(), 0..len));
        let [columns, weights] = [columns, weights].map(|it| it.col_block(0..rows.len()));
        copy_columns(x, columns);
        // One weight for all rows is copied only once.
        if let Some(weight) = weight.filter(|it| rows.start == 0 || it.row_stride() != 0) {
            copy_columns(weight, weights);
        }
        let weights = weight.map(|_| weights.read_only());
        if dispatch_narrow!(|isa| normalise_columns(isa, columns, weights, epsilon)) {
            copy(columns.read_only().transposed(), out.row_block(rows));
        } else {
            normalise_each_short(x, weight, epsilon, out.row_block(rows));
        }
    }
}

/// Normalises each column in place. It returns false if some mean of squares is out of `f32`'s range.
#[inline(always)]
fn normalise_columns<I: Isa>(
    isa: I,
    columns: MatrixMut,
    weights: Option<Matrix>,
    epsilon: f32,
) -> bool {
    let (len, zero) = (columns.rows(), I::F32::zero(isa));
    let mut outside = zero;
    for_each_chunk!(I::F32::LANES, columns.cols(), |chunk| {
        let mut squares = zero;
        for position in 0..len {
            let x: I::F32 = columns.row(position).load(isa, chunk);
            squares = x.mul_add(x, squares);
        }
        let (mean, one) =
            (squares / zero.constant(len as f32) + zero.constant(epsilon), zero.constant(1.0));
        // The lanes past the end must not count as out of range.
        let mean = Vector::select(I::F32::first(isa, chunk.len()), mean, one);
        let is_finite = mean.lt(zero.constant(f32::INFINITY));
        outside = Vector::select(
            mean.lt(zero.constant(LEAST_MEAN)),
            one,
            Vector::select(is_finite, outside, one),
        );
        let factor = one / mean.sqrt();
        for position in 0..len {
            let y = columns.row(position).load::<I::F32>(isa, chunk) * factor;
            let y = if let Some(weights) = weights {
                y * weights.row(position).load(isa, chunk)
            } else {
                y
            };
            columns.row(position).store(chunk, y);
        }
    });
    outside.sum() == 0.0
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
