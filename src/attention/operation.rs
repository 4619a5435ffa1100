//! The operation: its options, and the checks of its arguments.

use std::f64::consts::LOG2_E;

use super::problem::Problem;
use super::schedule;
use crate::runtime::{Result, require};
use crate::tensor::{Layout, Operand, Shape, Spare, Tensor, TensorMut, TensorView, TensorViewMut};
use crate::view::{Dtype, Write};

/// The settings of [`attention`].
#[derive(Clone, Copy, Debug, Default)]
pub struct AttentionOptions<'a> {
    /// Whether a query sees only the keys up to its own position. The last query is at the position
    /// of the last key.
    pub causal: bool,
    /// The factor of each score. By default it is 1 / √size.
    pub scale: Option<f32>,
    /// It broadcasts to (..., heads, queries, keys). A bool says whether the query sees the key. A
    /// float is added to the score, and negative infinity hides the key.
    pub mask: Option<TensorView<'a>>,
}

/// `out` = softmax(scale `q` `k`ᵀ + mask) `v`, for each head.
///
/// | Tensor | Shape |
/// |---|---|
/// | `q` | (..., heads, queries, size) |
/// | `k` | (..., key heads, keys, size) |
/// | `v` | (..., key heads, keys, value size) |
/// | `out` | (..., heads, queries, value size) |
///
/// Each is f32, f16 or bf16, with any strides, and the arithmetic is in f32. The key heads divide
/// the heads, and each serves that many consecutive ones. A leading axis of `k` or `v` may have an
/// extent of 1.
///
/// A query has the same bits whatever other queries are in the call, and whatever masked keys
/// follow those that it sees. One that sees no key gives zeros.
///
/// ```
/// use lanekit::{AttentionOptions, TensorView, TensorViewMut};
///
/// let (zeros, values, mut out) = ([0.0f32; 2], [2.0f32, 4.0], [0.0f32; 2]);
/// let (qk, v) = (TensorView::new(&zeros, &[1, 2, 1])?, TensorView::new(&values, &[1, 2, 1])?);
/// let options = AttentionOptions { causal: true, ..Default::default() };
/// lanekit::attention(qk, qk, v, TensorViewMut::new(&mut out, &[1, 2, 1])?, &options)?;
/// assert_eq!(out, [2.0, 3.0]);
/// # Ok::<(), lanekit::Error>(())
/// ```
pub fn attention(
    q: TensorView,
    k: TensorView,
    v: TensorView,
    out: TensorViewMut,
    options: &AttentionOptions,
) -> Result<()> {
    let [q, k, v] = [Operand::input("q", q)?, Operand::input("k", k)?, Operand::input("v", v)?];
    let mask = options.mask.map(|mask| Operand::input("mask", mask)).transpose()?;
    let out = Operand::output("out", out)?;
    check([q, k, v], mask, out)?;
    let size = q.shape()[q.shape().len() - 1];
    let scale = options.scale.map_or(1.0 / (size as f64).sqrt(), f64::from);
    require!(
        scale.abs() <= 1e38,
        "scale",
        format_args!("{:e}", scale as f32),
        "be finite, and at most 1e38"
    );

    let [in_q, in_k, in_v, in_mask, in_out] = &mut <[Layout; 5]>::default();
    let (q, k, v, out) = (q.tensor(in_q)?, k.tensor(in_k)?, v.tensor(in_v)?, out.tensor(in_out)?);
    let mask = mask.map(|mask| mask.tensor(in_mask)).transpose()?;
    if out.layout.count() == 0 {
        return Ok(());
    }
    let [spare_q, spare_k, spare_v, spare_mask] = &mut <[Spare; 4]>::default();
    // A query is read before its row of `out` is written. Other queries still need the rest.
    let q = q.apart_from(&[out], spare_q)?;
    let (k, v) = (wholly_apart(k, out, spare_k)?, wholly_apart(v, out, spare_v)?);
    let mask = mask.map(|mask| wholly_apart(mask, out, spare_mask)).transpose()?;
    schedule::run(&Problem::new([q, k, v], mask, out, options.causal, (scale * LOG2_E) as f32))
}

fn wholly_apart<'a>(input: Tensor<'a>, out: TensorMut, spare: &'a mut Spare) -> Result<Tensor<'a>> {
    if input.may_overlap(out) { input.copy_to(spare).map(Tensor::read_only) } else { Ok(input) }
}

fn check(
    inputs @ [q, k, v]: [Operand; 3],
    mask: Option<Operand>,
    out: Operand<Write>,
) -> Result<()> {
    for operand in inputs.into_iter().chain([out.read_only()]) {
        operand.require_type(Dtype::COMPUTED_IN_F32, None)?;
    }
    let (batch, &[heads, queries, size @ 1..=i64::MAX]) =
        q.shape().split_last_chunk().unwrap_or((&[], &[0; 3]))
    else {
        return Err(q.wrong_shape("be (..., heads, queries, size), with a size of at least 1"));
    };
    let [key_heads, keys, key_size] = last_three(k, batch, q)?;
    if key_size != size {
        return Err(k.shape_unlike("have the last extent of", q, ""));
    }
    if heads > 0 && (key_heads == 0 || heads % key_heads != 0) {
        return Err(k.shape_unlike("have a number of heads that divides that of", q, ""));
    }
    let [value_heads, values, value_size] = last_three(v, batch, q)?;
    if [value_heads, values] != [key_heads, keys] {
        return Err(v.shape_unlike("have the heads and the tokens of", k, ""));
    }
    let with_last = |last| batch.iter().copied().chain([heads, queries, last]).collect::<Shape>();
    if out.shape() != &with_last(value_size)[..] {
        return Err(out.shape_other_than("be", &with_last(value_size)));
    }
    let Some(mask) = mask else { return Ok(()) };
    mask.require_type(&[Dtype::Bool, Dtype::F16, Dtype::Bf16, Dtype::F32], None)?;
    mask.require_broadcast_to_shape(&with_last(keys))
}

/// The heads, tokens and size of the keys or the values, whose other axes broadcast to `batch`.
fn last_three(operand: Operand, batch: &[i64], q: Operand) -> Result<[i64; 3]> {
    let suits = |own: &[i64]| {
        own.len() == batch.len() && own.iter().zip(batch).all(|(&own, &due)| own == due || own == 1)
    };
    match operand.shape().split_last_chunk() {
        Some((own, &last)) if suits(own) => Ok(last),
        _ => Err(operand.shape_unlike("have the axes of", q, ", with its batch extents or 1")),
    }
}
