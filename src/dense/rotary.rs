//! The rotary position embedding (Su et al., 2021), which turns pairs of elements by angles that
//! follow from a token's position.

use arrayvec::ArrayVec;

use crate::isa::{Isa, Pair, Vector, dispatch_narrow};
use crate::runtime::{Result, require};
use crate::tensor::{Layout, Needs, Operand, Shape, TensorView, TensorViewMut, for_rows};
use crate::view::{AnyMatrix, Dtype, Matrix, MatrixMut, Span, SpanMut, blocks, for_each_chunk};

/// Rows of fewer pairs are faster without vectors.
const FEW_PAIRS: usize = 4;

/// Which elements of a row form pair i.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RotaryLayout {
    /// i and i + the number of pairs, as in GPT-NeoX and in Hugging Face's Llama.
    Halves,
    /// 2i and 2i + 1, as in GPT-J and in GGUF's Llama.
    Interleaved,
}

/// Turns each pair (a, b) along the last axis of `x` into (a cos - b sin, b cos + a sin).
///
/// `cos` and `sin` have one shape, with an element for each pair last. Their other axes broadcast to
/// those of `x`. Elements after the last pair are copied. Each tensor is f32, f16 or bf16, and the
/// arithmetic is in f32. `out` may be `x`.
pub fn rotary(
    x: TensorView,
    cos: TensorView,
    sin: TensorView,
    layout: RotaryLayout,
    out: TensorViewMut,
) -> Result<()> {
    let (x, out) = (Operand::input("x", x)?, Operand::output("out", out)?);
    let (cos, sin) = (Operand::input("cos", cos)?, Operand::input("sin", sin)?);
    out.require_shape_of(x)?;
    sin.require_shape_of(cos)?;
    let (size, pairs) = (x.row_len(), cos.row_len());
    let (Some((_, leading)), false) = (x.shape().split_last(), cos.shape().is_empty()) else {
        return Err((if x.shape().is_empty() { x } else { cos }).wrong_shape("have an axis"));
    };
    if pairs > size / 2 {
        return Err(cos.wrong_shape(format_args!("end in a number of pairs up to {}", size / 2)));
    }
    cos.require_broadcast_to_shape(
        &leading.iter().copied().chain([pairs as i64]).collect::<Shape>(),
    )?;
    for_rows(&[(x, size), (cos, pairs), (sin, pairs)], out, Needs::WholeRows, &|inputs, out| {
        if pairs < FEW_PAIRS && 2 * pairs == size {
            let inputs = [inputs[0], inputs[1], inputs[2]];
            return dispatch_narrow!(|isa| turn_singly(isa, inputs, layout, out));
        }
        dispatch_narrow!(|isa| for row in 0..out.rows() {
            let ([x, cos, sin], out) = ([0, 1, 2].map(|it| inputs[it].row(row)), out.row(row));
            match layout {
                RotaryLayout::Halves => turn_halves(isa, x, [cos, sin], out),
                RotaryLayout::Interleaved => turn_neighbours(isa, x, [cos, sin], out),
            }
            if 2 * pairs < size {
                out.slice(2 * pairs..size).copy_from(x.slice(2 * pairs..size));
            }
        });
    })
}

#[inline(always)]
fn turn<V: Vector>([a, b]: [V; 2], cos: V, sin: V) -> [V; 2] {
    [a.mul_add(cos, b * sin * sin.constant(-1.0)), b.mul_add(cos, a * sin)]
}

/// [`turn`] without vectors, down one pair of all rows at a time.
#[inline(always)]
fn turn_singly<I: Isa>(isa: I, [x, cos, sin]: [Matrix; 3], layout: RotaryLayout, out: MatrixMut) {
    let (rows, pairs) = (0..out.rows(), cos.cols());
    for pair in 0..pairs {
        let [first, second] = match layout {
            RotaryLayout::Halves => [pair, pair + pairs],
            RotaryLayout::Interleaved => [2 * pair, 2 * pair + 1],
        };
        let [a, b, cos, sin] = [(x, first), (x, second), (cos, pair), (sin, pair)]
            .map(|(matrix, col)| matrix.block(rows.clone(), col..col + 1));
        let targets = [first, second].map(|col| out.block(rows.clone(), col..col + 1));
        for row in rows.clone() {
            let [a, b, cos, sin] = [a.get(row, 0), b.get(row, 0), cos.get(row, 0), sin.get(row, 0)];
            targets[0].set(row, 0, isa.mul_add(a, cos, -(b * sin)));
            targets[1].set(row, 0, isa.mul_add(b, cos, a * sin));
        }
    }
}

#[inline(always)]
fn turn_halves<I: Isa>(isa: I, x: Span, [cos, sin]: [Span; 2], out: SpanMut) {
    for_each_chunk!(I::F32::LANES, cos.len(), |lower| {
        let upper = lower.moved_by(cos.len());
        let pair: [I::F32; 2] = [x.load(isa, lower), x.load(isa, upper)];
        let [a, b] = turn(pair, cos.load(isa, lower), sin.load(isa, lower));
        out.store(lower, a);
        out.store(upper, b);
    });
}

/// The compiler turns the loops over the small arrays into shuffles.
#[inline(always)]
fn turn_neighbours<I: Isa>(isa: I, x: Span, [cos, sin]: [Span; 2], out: SpanMut) {
    let lanes = I::F32::LANES;
    for_each_chunk!(lanes, cos.len(), |pairs| {
        let (mut both, mut parts) = ([0.0; 16], [[0.0; 8]; 2]);
        x.load::<Pair<I::F32>>(isa, pairs.scaled(2)).write(&mut both);
        (0..2 * lanes).for_each(|index| parts[index % 2][index / 2] = both[index]);
        let pair = [I::F32::read(isa, &parts[0]), I::F32::read(isa, &parts[1])];
        let [a, b] = turn(pair, cos.load(isa, pairs), sin.load(isa, pairs));
        a.write(&mut parts[0]);
        b.write(&mut parts[1]);
        (0..2 * lanes).for_each(|index| both[index] = parts[index % 2][index / 2]);
        out.store(pairs.scaled(2), Pair::<I::F32>::read(isa, &both));
    });
}

/// Fills the usual tables for [`rotary`], of shape (positions, pairs). The angle at (p, i) is
/// (`first_position` + p) × `base`^(-i / pairs).
///
/// The angles are computed in f64, so far positions lose no accuracy. A row depends only on its
/// position.
pub fn rotary_tables(
    base: f64,
    first_position: i64,
    cos: TensorViewMut,
    sin: TensorViewMut,
) -> Result<()> {
    const PIECE: usize = 64;
    require!((1.0..f64::INFINITY).contains(&base), "base", base, "be finite and at least 1");
    let (cos, sin) = (Operand::output("cos", cos)?, Operand::output("sin", sin)?);
    if cos.shape().len() != 2 {
        return Err(cos.wrong_shape("be (positions, pairs)"));
    }
    sin.require_shape_of(cos.read_only())?;
    [cos, sin].iter().try_for_each(|table| table.require_type(Dtype::COMPUTED_IN_F32, None))?;
    let [in_cos, in_sin] = &mut <[Layout; 2]>::default();
    let tensors = [cos.tensor(in_cos)?, sin.tensor(in_sin)?];
    if cos.count() == 0 {
        return Ok(());
    }
    let tables = tensors.map(|it| it.plane(it.layout.origin, it.layout.axes[0], it.layout.axes[1]));

    let pairs = tables[0].cols();
    for cols in blocks(0..pairs, PIECE) {
        let frequency = |pair: usize| libm::pow(base, -(pair as f64) / pairs as f64);
        let frequencies = ArrayVec::<f64, PIECE>::from_iter(cols.clone().map(frequency));
        for row in 0..tables[0].rows() {
            let mut values = [[0.0; PIECE]; 2];
            for (index, frequency) in frequencies.iter().enumerate() {
                let (sin, cos) = libm::sincos((first_position as f64 + row as f64) * frequency);
                (values[0][index], values[1][index]) = (cos as f32, sin as f32);
            }
            for (values, table) in values.iter().zip(tables) {
                let values = AnyMatrix::from(Matrix::dense(&values[..], 1, cols.len()));
                values.copy_to(table.block(row..row + 1, cols.clone()));
            }
        }
    }
    Ok(())
}
