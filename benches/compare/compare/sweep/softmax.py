"""Softmax, its logarithm and their gradients, against numpy."""

from functools import partial

import numpy as np

from compare.arrays import Array
from compare.sweep.case import Caller, Case, Result, checked, in_numpy, wide
from compare.sweep.draw import Draw, describe


def softmax(x: Array, axis: int, out: Array | None = None) -> Array:
    terms = x - x.max(axis, keepdims=True)
    np.exp(terms, out=terms)
    result: Array = np.divide(
        terms, terms.sum(axis, keepdims=True), out=terms if out is None else out
    )
    return result


def log_softmax(x: Array, axis: int, out: Array | None = None) -> Array:
    shifted = x - x.max(axis, keepdims=True)
    log_sum = np.log(np.exp(shifted).sum(axis, keepdims=True))
    result: Array = np.subtract(shifted, log_sum, out=shifted if out is None else out)
    return result


def softmax_backward(y: Array, dy: Array, axis: int, out: Array | None = None) -> Array:
    terms = y * dy
    np.subtract(dy, terms.sum(axis, keepdims=True), out=terms)
    result: Array = np.multiply(y, terms, out=terms if out is None else out)
    return result


def log_softmax_backward(y: Array, dy: Array, axis: int, out: Array | None = None) -> Array:
    terms = np.exp(y)
    terms *= dy.sum(axis, keepdims=True)
    result: Array = np.subtract(dy, terms, out=terms if out is None else out)
    return result


def forward(draw: Draw, caller: Caller) -> Case:
    formula = draw.one_of([softmax, log_softmax])
    shape, kind = draw.shape(), draw.kind()
    axis = draw.one_of(range(len(shape)))
    x = draw.array("x", shape, kind, (-4, 4))
    exact, out = formula(wide(x), axis), caller.output(draw, "out", x, kind)
    name = formula.__name__
    if caller.package:
        ours = caller.from_python(name, x, axis, out=out)
    else:
        ours = caller.from_c(f"hpt_{name}", x, out, axis, like="hpt_softmax")
    peer = in_numpy(partial(formula, axis=axis), [x], out)
    result = Result(out, exact, exact if formula is softmax else 1 + np.abs(exact))
    return checked(draw, f"{name} {describe(x)}, axis {axis}", ours, peer, [result])


def backward(draw: Draw, caller: Caller) -> Case:
    function, formula = draw.one_of(
        [(softmax, softmax_backward), (log_softmax, log_softmax_backward)]
    )
    shape, kind = draw.shape(), draw.kind()
    axis = draw.one_of(range(len(shape)))
    y, dy = draw.array("y", shape, kind, (-4, 4)), draw.array("dy", shape, kind)
    y[...] = function(wide(y), axis)
    exact, out = formula(wide(y), wide(dy), axis), caller.output(draw, "out", y, kind)
    name = formula.__name__
    if caller.package:
        ours = caller.from_python(name, y, dy, axis, out=out)
    else:
        ours = caller.from_c(f"hpt_{name}", y, dy, out, axis, like="hpt_softmax_backward")
    peer = in_numpy(partial(formula, axis=axis), [y, dy], out)
    # dy is under 1 in magnitude, and the probabilities of a row add up to 1.
    scale = 2 * wide(y) if function is softmax else 1 + np.exp(wide(y)) * shape[axis]
    label = f"{name} {describe(y)}, axis {axis}"
    return checked(draw, label, ours, peer, [Result(out, exact, scale)])
