"""Element-wise arithmetic and the gradients of division, against numpy."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from compare import arrays
from compare.arrays import Array, Shape
from compare.sweep.case import Caller, Case, Loop, Result, checked, in_python, wide, working
from compare.sweep.draw import Draw, describe, replaced

OPERATIONS: dict[str, np.ufunc] = {
    "Div": np.divide,
    "Multiply": np.multiply,
    "Sum": np.add,
    "Sub": np.subtract,
}

DIVISORS = (0.5, 2)


def binary(draw: Draw, caller: Caller) -> Case:
    if caller.package:
        return _broadcast(draw, caller)
    return draw.one_of([_equal, _along_axis, _along_axis, _cyclic, _flat])(draw, caller)


def _broadcast(draw: Draw, caller: Caller) -> Case:
    function, kind = draw.one_of(list(OPERATIONS.values())), draw.kind()
    a_shape, b_shape = _broadcast_shapes(draw)
    a, b = draw.array("a", a_shape, kind), draw.array("b", b_shape, kind, DIVISORS)
    exact = function(wide(a), wide(b))
    out = caller.output(draw, "out", exact, kind)
    ours = caller.from_python(function.__name__, a, b, out=out)
    label = f"{function.__name__} {describe(a)} by {arrays.label(b_shape)}"
    return checked(draw, label, ours, in_python(function, a, b, out=out), [Result(out, exact, 0)])


def _equal(draw: Draw, caller: Caller) -> Case:
    name, shape = draw.one_of(list(OPERATIONS)), draw.shape()
    a, b, c = _operands(draw, [shape] * 3)
    if name in ("Sum", "Sub"):
        ours = caller.from_c(f"nts_{name}", a, b, c, 1.0, like="nts_Sum")
    else:
        ours = caller.from_c(f"nts_{name}", a, b, c, 0.0, 0, like="nts_Div")
    return _race(draw, f"{name} {describe(a)}", ours, OPERATIONS[name], lambda: (a, b), c)


def _along_axis(draw: Draw, caller: Caller) -> Case:
    name, shape = draw.one_of(list(OPERATIONS)), draw.shape((2, 2, 3, 3, 4))
    axis = draw.one_of(range(len(shape)))
    a, b, c = _operands(draw, [shape, (shape[axis],), shape])
    scale = float(name in ("Sum", "Sub"))
    ours = caller.from_c(f"nts_{name}Dim", a, b, c, axis, scale, like="nts_DivDim")
    label, spread = f"{name}Dim {describe(a)}, axis {axis}", _along(b, axis, shape)
    return _race(draw, label, ours, OPERATIONS[name], lambda: (a, spread), c)


def _cyclic(draw: Draw, caller: Caller) -> Case:
    """numpy has no such rule, so its time includes repeating an input."""
    name, shape = draw.one_of(["Div", "Multiply"]), draw.shape()
    axis = draw.one_of(range(len(shape)))
    extent = shape[axis]
    periods = [extent if draw.chance(1 / 2) else draw.extent(extent), draw.extent(extent)]
    a, b, c = _operands(draw, [*(replaced(shape, axis, it) for it in periods), shape])
    ours = caller.from_c(f"nts_{name}", a, b, c, 0.0, axis, like="nts_Div")

    def repeated(array: Array) -> Array:
        period = array.shape[axis]
        if period in (1, extent):
            return array
        tiled = np.tile(array, replaced((1,) * len(shape), axis, -(-extent // period)))
        return tiled[(*[slice(None)] * axis, slice(extent))]

    label = f"{name} {describe(c)}, periods {periods[0]} and {periods[1]} on axis {axis}"
    return _race(draw, label, ours, OPERATIONS[name], lambda: (repeated(a), repeated(b)), c)


def _flat(draw: Draw, caller: Caller) -> Case:
    """Unlike shapes, whose elements pair in row-major order."""
    shape = draw.shape((2, 2, 3, 3, 4))
    others = [tuple(draw.rng.permutation(shape).tolist()) for _ in range(2)]
    a, b, c = _operands(draw, [*others, shape])
    ours = caller.from_c("nts_Sum", a, b, c, 1.0)
    label = f"Sum {describe(a)} and {arrays.label(b.shape)} to {arrays.label(shape)}"
    return _race(draw, label, ours, np.add, lambda: (a.reshape(shape), b.reshape(shape)), c)


def _operands(draw: Draw, shapes: Sequence[Shape]) -> list[Array]:
    kind = draw.kind()
    return [draw.array(name, it, kind, DIVISORS) for name, it in zip("abc", shapes, strict=True)]


def _race(
    draw: Draw,
    label: str,
    ours: Loop,
    function: np.ufunc,
    inputs: Callable[[], Sequence[Array]],
    c: Array,
) -> Case:
    exact = np.broadcast_to(function(*map(wide, inputs())), c.shape)
    peer = in_python(lambda: function(*inputs(), out=c))
    return checked(draw, label, ours, peer, [Result(c, exact, 0)])


def division_gradient(draw: Draw, caller: Caller) -> Case:
    """From C the gradients are added to what is there, and from Python they are new arrays."""
    kind, axis = draw.kind(), None
    if caller.package:
        a_shape, b_shape = _broadcast_shapes(draw)
    else:
        a_shape = draw.shape()
        axis = draw.one_of(range(len(a_shape))) if draw.chance(2 / 3) else None
        b_shape = a_shape if axis is None else (a_shape[axis],)
    a, b = draw.array("a", a_shape, kind), draw.array("b", b_shape, kind, DIVISORS)
    spread = b if axis is None else _along(b, axis, a_shape)
    dc = draw.array("dc", np.broadcast_shapes(a_shape, spread.shape), kind)
    by_a, by_b = _gradients(wide(a), wide(spread), wide(dc))
    # A term is at most 4 in magnitude.
    scales = [4 * dc.size / it.size for it in (a, b)]
    label = f"gradients of {describe(a)} / {arrays.label(b_shape)}"

    if caller.package:
        ours = caller.from_python("divide_backward", a, b, dc)
        peer = in_python(_new_gradients, a, b, dc)
        results = [Result(None, by_a, scales[0]), Result(None, by_b, scales[1])]
        return checked(draw, label, ours, peer, results)

    da, db = draw.array("da", a_shape, kind), draw.array("db", b_shape, kind)
    if axis is None:
        ours = caller.from_c("nts_DivBackward", a, b, dc, da, db)
    else:
        ours = caller.from_c("nts_DivDimBackward", a, b, dc, da, db, axis)
        label += f", axis {axis}"
    peer = in_python(partial(_add_gradients, a, spread, dc, da, db))
    results = [
        Result(da, wide(da) + by_a, scales[0]),
        Result(db, wide(db) + by_b.reshape(b_shape), scales[1]),
    ]
    return checked(draw, label, ours, peer, results)


def _gradients(a: Array, b: Array, dc: Array) -> tuple[Array, Array]:
    by_a = dc / b
    by_b = _summed(by_a * a, b.shape)
    by_b /= -b
    return _summed(by_a, a.shape), by_b


def _new_gradients(a: Array, b: Array, dc: Array) -> tuple[Array, ...]:
    return tuple(it.astype(a.dtype, copy=False) for it in _gradients(*map(working, (a, b, dc))))


def _add_gradients(a: Array, b: Array, dc: Array, da: Array, db: Array) -> None:
    by_a, by_b = _gradients(*map(working, (a, b, dc)))
    np.add(da, by_a, out=da, casting="unsafe")
    np.add(db, by_b.reshape(db.shape), out=db, casting="unsafe")


def _summed(terms: Array, shape: Shape) -> Array:
    """The sums over the axes along which an input of that shape is repeated."""
    axes = tuple(axis for axis, extent in enumerate(shape) if extent != terms.shape[axis])
    return terms.sum(axes, keepdims=True) if axes else terms


def _along(vector: Array, axis: int, shape: Shape) -> Array:
    """A view of the vector that broadcasts along that axis."""
    return np.expand_dims(vector, [other for other in range(len(shape)) if other != axis])


def _broadcast_shapes(draw: Draw) -> tuple[Shape, Shape]:
    """b is mostly repeated along some axes, and a sometimes."""
    shape = draw.shape()
    a, b = (
        tuple(1 if repeats and draw.chance(1 / 2) else extent for extent in shape)
        for repeats in (draw.chance(1 / 4), draw.chance(3 / 4))
    )
    return a, b
