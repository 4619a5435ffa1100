"""Attention and the steps around it, against numpy."""

import math
from ctypes import byref, sizeof
from functools import partial

import numpy as np

from compare import arrays
from compare.arrays import Array
from compare.native import LkAttentionOptions
from compare.sweep.case import Caller, Case, Result, checked, in_numpy, wide
from compare.sweep.draw import MOST_ELEMENTS, Draw, describe
from compare.sweep.softmax import softmax

MOST_PRODUCTS = 1 << 27
EPSILON = 1e-5
SWISH = 9
ROTARY_LAYOUTS = ("halves", "interleaved")


def attention(draw: Draw, caller: Caller) -> Case:
    key_heads, group, queries, keys, size = _attention_extents(draw)
    heads, kind = key_heads * group, draw.kind(doubles=False)
    q = draw.array("q", (heads, queries, size), kind)
    k, v = (draw.array(name, (key_heads, keys, size), kind) for name in "kv")

    masking = draw.one_of(["no", "causal", "bool", "float"] if queries <= keys else ["no", "bool"])
    seen = draw.rng.random((queries, keys)) < 0.8
    seen[:, 0] = True
    if masking == "causal":
        seen = np.tri(queries, keys, keys - queries, np.bool)
    # numpy gets the mask in the form that is fastest for it.
    addend = None if masking == "no" else np.where(seen, 0, -np.inf).astype(np.float32)
    mask, causal = {"bool": seen, "float": addend}.get(masking), masking == "causal"

    formula = partial(_attention, addend=addend)
    out = caller.output(draw, "out", q, kind)
    if caller.package:
        ours = caller.from_python("attention", q, k, v, causal=causal, mask=mask, out=out)
    else:
        options = LkAttentionOptions(sizeof(LkAttentionOptions), causal)
        ours = caller.from_c("lk_attention", q, k, v, mask, byref(options), out)
    label = f"attention {describe(q)} on {arrays.label(k.shape)}, {masking} mask"
    result = Result(out, formula(wide(q), wide(k), wide(v)), 1)
    return checked(draw, label, ours, in_numpy(formula, [q, k, v], out), [result])


def _attention_extents(draw: Draw) -> list[int]:
    while True:
        extents = [draw.extent(most) for most in (16, 8, 2048, 8192, 256)]
        key_heads, group, queries, keys, size = extents
        rows = key_heads * group * queries
        largest = max(rows * keys, rows * size, key_heads * keys * size)
        if largest <= MOST_ELEMENTS and rows * keys * size <= MOST_PRODUCTS:
            return extents


def _attention(
    q: Array, k: Array, v: Array, addend: Array | None, out: Array | None = None
) -> Array:
    heads, queries, size = q.shape
    scores = (q * size**-0.5).reshape(len(k), -1, size) @ k.mT
    if addend is not None:
        by_head = scores.reshape(heads, queries, -1)
        by_head += addend
    result: Array = (softmax(scores, -1) @ v).reshape(q.shape)
    if out is None:
        return result
    out[...] = result
    return out


def step(draw: Draw, caller: Caller) -> Case:
    return draw.one_of([_normalise, _rotate, _gate])(draw, caller)


def _normalise(draw: Draw, caller: Caller) -> Case:
    shape, kind = draw.shape(), draw.kind(doubles=False)
    x, weight = draw.array("x", shape, kind), draw.array("weight", shape[-1:], kind)
    exact, out = _rms_norm(wide(x), wide(weight)), caller.output(draw, "out", x, kind)
    if caller.package:
        ours = caller.from_python("rms_norm", x, weight, epsilon=EPSILON, out=out)
    else:
        ours = caller.from_c("lk_rms_norm", x, weight, EPSILON, out)
    peer, result = in_numpy(_rms_norm, [x, weight], out), Result(out, exact, np.abs(exact))
    return checked(draw, f"rms_norm {describe(x)}", ours, peer, [result])


def _rms_norm(x: Array, weight: Array, out: Array | None = None) -> Array:
    scaled = x / np.sqrt(np.square(x).mean(-1, keepdims=True) + EPSILON)
    result: Array = np.multiply(scaled, weight, out=scaled if out is None else out)
    return result


def _rotate(draw: Draw, caller: Caller) -> Case:
    *others, positions, size = draw.shape((2, 3, 3, 4))
    pairs, kind = math.ceil(size / 2), draw.kind(doubles=False)
    layout = draw.one_of(ROTARY_LAYOUTS)
    x = draw.array("x", (*others, positions, 2 * pairs), kind)
    cos, sin = (draw.array(name, (positions, pairs)) for name in ("cos", "sin"))
    formula, out = partial(_rotary, layout=layout), caller.output(draw, "out", x, kind)
    if caller.package:
        ours = caller.from_python("rotary", x, cos, sin, layout=layout, out=out)
    else:
        ours = caller.from_c("lk_rotary", x, cos, sin, ROTARY_LAYOUTS.index(layout), out)
    peer, result = in_numpy(formula, [x, cos, sin], out), Result(out, formula(wide(x), cos, sin), 2)
    return checked(draw, f"rotary {describe(x)}, {layout}", ours, peer, [result])


def _rotary(x: Array, cos: Array, sin: Array, layout: str, out: Array | None = None) -> Array:
    pairs, result = cos.shape[-1], np.empty_like(x) if out is None else out
    halves = layout == "halves"
    first, second = np.s_[:pairs, pairs:] if halves else np.s_[::2, 1::2]
    a, b = x[..., first], x[..., second]
    np.subtract(a * cos, b * sin, out=result[..., first])
    np.add(b * cos, a * sin, out=result[..., second])
    return result


def _gate(draw: Draw, caller: Caller) -> Case:
    shape, kind = draw.shape(), draw.kind(doubles=False)
    gate, up = draw.array("gate", shape, kind, (-4, 4)), draw.array("up", shape, kind)
    exact, out = _swiglu(wide(gate), wide(up)), caller.output(draw, "out", gate, kind)
    if caller.package:
        ours = caller.from_python("gated_activation", gate, up, out=out)
    else:
        ours = caller.from_c("lk_gated_activation", gate, up, SWISH, None, out)
    peer, result = in_numpy(_swiglu, [gate, up], out), Result(out, exact, np.abs(exact))
    return checked(draw, f"gated_activation {describe(gate)}", ours, peer, [result])


def _swiglu(gate: Array, up: Array, out: Array | None = None) -> Array:
    terms = np.negative(gate)
    np.exp(terms, out=terms)
    terms += 1
    np.divide(gate, terms, out=terms)
    return np.multiply(terms, up, out=terms if out is None else out)
