//! Attention, and the other steps between the dense layers of a transformer: RMS normalisation, the
//! rotary embedding and the gated activation.
//!
//! Each tensor is f32, f16 or bf16, whatever the others are, and has any strides. The arithmetic is
//! in f32, and a result of 16 bits is rounded once. A large call, but for the tables, takes up to
//! `lk_get_num_threads` threads. Results have the same bits at any thread count, and on AVX2, AVX-512
//! and NEON.

use std::mem::offset_of;

use super::lanekit::{LkStatus, LkTensor};
use super::linear::{LK_SOFTPLUS, LkActivation};
use super::support::arguments::{slice, unless_null};
use super::support::descriptor::input;
use super::support::{options, with_status};
use crate::attention::{AttentionOptions, attention};
use crate::dense::{self, ActivationKind, RotaryLayout};
use crate::runtime::{Error, Result, require, trace};
use crate::tensor::TensorViewMut;

/// The settings of `lk_attention`. Fill them with `lk_attention_options_init`, and then change what
/// you need.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct LkAttentionOptions {
    /// The size of this struct, so that later releases can add fields.
    pub struct_size: usize,
    /// 1 if a query sees only the keys up to its own position, and by default 0. The last query is
    /// at the position of the last key.
    pub causal: u32,
    /// The factor of each score, or by default 0 for 1 / sqrt(size).
    pub scale: f32,
}

// SAFETY: it starts with its size, and holds only numbers.
unsafe impl options::Options for LkAttentionOptions {
    const FIRST_SIZE: usize = offset_of!(Self, scale) + size_of::<f32>();
}

impl Default for LkAttentionOptions {
    fn default() -> Self {
        Self { struct_size: size_of::<Self>(), causal: 0, scale: 0.0 }
    }
}

/// Which elements of a row form pair i.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LkRotaryLayout(pub i32);

/// i and i + the number of pairs, as in GPT-NeoX and in Hugging Face's Llama.
pub const LK_ROTARY_HALVES: LkRotaryLayout = LkRotaryLayout(0);
/// 2i and 2i + 1, as in GPT-J and in GGUF's Llama.
pub const LK_ROTARY_INTERLEAVED: LkRotaryLayout = LkRotaryLayout(1);

/// Fills `options` with the defaults. `size` is `sizeof *options`.
///
/// # Safety
/// `options` points to `size` writable bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_attention_options_init(
    options: *mut LkAttentionOptions,
    size: usize,
) -> LkStatus {
    let defaults = LkAttentionOptions { struct_size: size, ..Default::default() };
    with_status("lk_attention_options_init", || options::init(options, size, defaults))
}

/// out = softmax(scale q k^T + mask) v, for each head.
///
/// | Tensor | Shape                                     |
/// |--------|-------------------------------------------|
/// | `q`    | (..., heads, queries, size)               |
/// | `k`    | (..., key heads, keys, size)              |
/// | `v`    | (..., key heads, keys, value size)        |
/// | `mask` | broadcasts to (..., heads, queries, keys) |
/// | `out`  | (..., heads, queries, value size)         |
///
/// The key heads divide the heads, and each serves that many consecutive ones. A leading axis of `k`
/// or `v` may have an extent of 1. `out` may be `q`. `options` may be NULL for the defaults.
///
/// `mask` is NULL for none. A bool says whether the query sees the key. A float is added to the
/// score, and negative infinity hides the key. A hidden key and its value may hold anything, NaN
/// included. A query that sees no key gives zeros.
///
/// A query has the same bits whatever other queries are in the call, and whatever hidden keys follow
/// those that it sees. The scratch memory does not grow with the keys or the queries.
///
/// # Safety
/// The descriptors are true to `LkTensor`, and no other thread writes their elements meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_attention(
    q: *const LkTensor,
    k: *const LkTensor,
    v: *const LkTensor,
    mask: *const LkTensor,
    options: *const LkAttentionOptions,
    out: *const LkTensor,
) -> LkStatus {
    const NAME: &str = "lk_attention";
    with_status(NAME, || {
        let (q, k, v, out) = (input("q", q)?, input("k", k)?, input("v", v)?, output("out", out)?);
        let mask = unless_null(mask, || input("mask", mask))?;
        let LkAttentionOptions { causal, scale, .. } = options::read(options)?;
        require!(causal <= 1, "options->causal", causal, "be 0 or 1");
        let scale = Some(scale).filter(|&scale| scale != 0.0);
        let options = AttentionOptions { causal: causal == 1, scale, mask };
        trace(
            NAME,
            move |f| write!(f, "q={:?} k={:?} causal={causal}", q.shape(), k.shape()),
            || attention(q, k, v, out, &options),
        )
        .map_err(|error| error.renamed(&[("scale", "options->scale")]))
    })
}

/// out = x / sqrt(mean of x^2 + epsilon) weight, with the mean along the last axis.
///
/// `weight` broadcasts to `x`, or is NULL for none. `epsilon` is finite and at least 0. `out` has
/// the shape of `x`, and may be `x`.
///
/// # Safety
/// As for `lk_attention`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_rms_norm(
    x: *const LkTensor,
    weight: *const LkTensor,
    epsilon: f32,
    out: *const LkTensor,
) -> LkStatus {
    const NAME: &str = "lk_rms_norm";
    with_status(NAME, || {
        let (x, out) = (input("x", x)?, output("out", out)?);
        let weight = unless_null(weight, || input("weight", weight))?;
        trace(
            NAME,
            move |f| write!(f, "{:?}", x.shape()),
            || dense::rms_norm(x, weight, epsilon, out),
        )
    })
}

/// Turns each pair (a, b) along the last axis of `x` into (a cos - b sin, b cos + a sin).
///
/// `cos` and `sin` have one shape, with an element for each pair last. Their other axes broadcast to
/// those of `x`. Elements after the last pair are copied. `out` has the shape of `x`. It may be `x`,
/// or the place of the new keys in a cache.
///
/// # Safety
/// As for `lk_attention`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_rotary(
    x: *const LkTensor,
    cos: *const LkTensor,
    sin: *const LkTensor,
    layout: LkRotaryLayout,
    out: *const LkTensor,
) -> LkStatus {
    const NAME: &str = "lk_rotary";
    with_status(NAME, || {
        let (x, out) = (input("x", x)?, output("out", out)?);
        let (cos, sin) = (input("cos", cos)?, input("sin", sin)?);
        let layout = match layout {
            LK_ROTARY_HALVES => RotaryLayout::Halves,
            LK_ROTARY_INTERLEAVED => RotaryLayout::Interleaved,
            unknown => return Err(Error::invalid("layout", unknown.0, "be 0 or 1")),
        };
        trace(
            NAME,
            move |f| write!(f, "{:?}", x.shape()),
            || dense::rotary(x, cos, sin, layout, out),
        )
    })
}

/// Fills the usual tables for `lk_rotary`, of shape (positions, pairs). The angle at (p, i) is
/// (`first_position` + p) `base`^(-i / pairs). `base` is finite and at least 1; 10,000 is common.
///
/// The angles are computed in f64, so far positions lose no accuracy. A row depends only on its
/// position.
///
/// # Safety
/// As for `lk_attention`, and the tables share no element.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_rotary_tables(
    base: f64,
    first_position: i64,
    cos: *const LkTensor,
    sin: *const LkTensor,
) -> LkStatus {
    with_status("lk_rotary_tables", || {
        dense::rotary_tables(base, first_position, output("cos", cos)?, output("sin", sin)?)
    })
}

/// out = activation(gate) up, element by element. `LK_SWISH` makes that SwiGLU, and `LK_GELU` GEGLU.
/// `LK_PRELU` is refused. `params` are the activation's, or NULL for their defaults.
///
/// The tensors have one shape, and `out` may be either input.
///
/// # Safety
/// As for `lk_attention`, and `params` is NULL or has the activation's parameters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_gated_activation(
    gate: *const LkTensor,
    up: *const LkTensor,
    activation: LkActivation,
    params: *const f32,
    out: *const LkTensor,
) -> LkStatus {
    const NAME: &str = "lk_gated_activation";
    with_status(NAME, || {
        let (gate, up, out) = (input("gate", gate)?, input("up", up)?, output("out", out)?);
        let kind = ActivationKind::numbered("activation", activation.0, LK_SOFTPLUS.0)?;
        let params = match kind.defaults {
            Some(defaults) if params.is_null() => defaults,
            _ => slice("params", params, kind.param_count(0))?,
        };
        trace(
            NAME,
            move |f| write!(f, "{:?}", gate.shape()),
            || dense::gated_activation(gate, up, kind.with_params(params), out),
        )
    })
}

/// # Safety
/// The descriptor is true to `LkTensor`, and its elements can be written.
unsafe fn output<'a>(name: &str, pointer: *const LkTensor) -> Result<TensorViewMut<'a>> {
    Ok(TensorViewMut::from_view(input(name, pointer)?))
}
