//! Root-mean-square normalisation (Zhang and Sennrich, 2019).

use crate::isa::{Isa, Pair, Register, Vector, dispatch, dispatch_narrow};
use crate::runtime::{Result, require};
use crate::tensor::{Needs, Operand, TensorView, TensorViewMut, for_rows};
use crate::vector;
use crate::view::{
    Chunk, Matrix, MatrixMut, Span, SpanMut, blocks, copy, copy_columns, for_each_chunk,
};

/// Rows up to this long are faster without vectors along them.
const SHORT_ROW: usize = 7;

/// The longest rows of a column-major input that are normalised where they lie.
const SIDEWAYS_ROW: usize = 128;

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
    let on_columns = &|inputs: &[Matrix], out: MatrixMut| {
        let (x, weight) = (inputs[0], inputs.get(1).copied());
        dispatch!(|isa| normalise_sideways(isa, x, weight, epsilon.into(), out));
    };
    let needs = match x.row_len() {
        len if SHORT_ROW < len && len <= SIDEWAYS_ROW => Needs::WholeRowsOrColumns(on_columns),
        _ => Needs::WholeRows,
    };
    for_rows(&inputs[..1 + usize::from(weight.is_some())], out, needs, &|inputs, out| {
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

/// What a row of `len` elements with this sum of `squares` is multiplied by. It is infinite if the
/// squares have left the range of `f32`.
#[inline(always)]
fn factor(squares: f64, len: usize, epsilon: f64) -> f32 {
    let mean = squares / len as f64 + epsilon;
    let factor = mean.sqrt().recip() as f32;
    if (LEAST_MEAN.into()..f64::INFINITY).contains(&mean) { factor } else { f32::INFINITY }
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
    let factor = factor(squares, x.len(), epsilon);
    if factor == f32::INFINITY {
        return normalise_row_in_f64(x, weight, epsilon, out);
    }
    let factor = I::F32::splat(isa, factor);
    for_each_chunk!(I::F32::LANES, x.len(), |chunk| {
        let y = x.load::<I::F32>(isa, chunk) * factor;
        out.store(chunk, if weight.len() > 0 { y * weight.load(isa, chunk) } else { y });
    });
}

/// The bits of [`normalise`] for each column. Each SIMD lane works on a different one, and what that
/// function sums in one of its lanes is here a register.
#[inline(always)]
fn normalise_sideways<I: Isa>(
    isa: I,
    x: Matrix,
    weight: Option<Matrix>,
    epsilon: f64,
    out: MatrixMut,
) {
    const SUMS: usize = 32;
    let (len, zero) = (out.rows(), I::F32::zero(isa));
    for chunk in Chunk::at(0, out.cols()).pieces(I::F32::LANES) {
        let mut sums = [zero; SUMS];
        for position in 0..len {
            let x: I::F32 = x.row(position).load(isa, chunk);
            sums[position % SUMS] = x.mul_add(x, sums[position % SUMS]);
        }
        for half in [16, 8, 4, 2, 1] {
            for index in 0..half {
                sums[index] = sums[index] + sums[index + half];
            }
        }
        let mut factors = [0.0; 16];
        sums[0].write(&mut factors);
        for each in &mut factors[..I::F32::LANES] {
            *each = factor((*each).into(), len, epsilon);
        }
        // A column that is out of range is left as it is for now, as the output may be an input.
        let factor = I::F32::read(isa, &factors);
        let is_in_range = factor.lt(zero.constant(f32::INFINITY));
        let all_in_range = Vector::select(is_in_range, zero, factor).sum() == 0.0;
        for position in 0..len {
            let x: I::F32 = x.row(position).load(isa, chunk);
            let mut y = match weight {
                Some(weight) => x * factor * weight.row(position).load(isa, chunk),
                None => x * factor,
            };
            if !all_in_range {
                y = Vector::select(is_in_range, y, out.row(position).load(isa, chunk));
            }
            out.row(position).store(chunk, y);
        }
        if !all_in_range {
            for col in (0..chunk.len()).filter(|&lane| factors[lane] == f32::INFINITY) {
                let col = chunk.start() + col..chunk.start() + col + 1;
                let weight = weight.map(|it| it.col_block(col.clone()));
                normalise_in_f64(x.col_block(col.clone()), weight, epsilon, out.col_block(col));
            }
        }
    }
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
            normalise_row_in_f64(x, weight, epsilon.into(), out);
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
fn normalise_row_in_f64(x: Span, weight: Span, epsilon: f64, out: SpanMut) {
    let weight = (weight.len() > 0).then(|| Matrix::dense(weight, x.len(), 1));
    normalise_in_f64(Matrix::dense(x, x.len(), 1), weight, epsilon, Matrix::dense(out, x.len(), 1));
}

/// The same for a column.
#[cold]
#[inline(never)]
fn normalise_in_f64(x: Matrix, weight: Option<Matrix>, epsilon: f64, out: MatrixMut) {
    let wide = |index| f64::from(x.get(index, 0));
    let squares: f64 = (0..x.rows()).map(|index| wide(index) * wide(index)).sum();
    let root = (squares / x.rows() as f64 + epsilon).sqrt();
    for index in 0..x.rows() {
        let weight = weight.map_or(1.0, |weight| weight.get(index, 0));
        out.set(index, 0, (wide(index) / root) as f32 * weight);
    }
}
