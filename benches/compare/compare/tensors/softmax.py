"""Softmax, log-softmax and their gradients, over one axis of a dense tensor or a view."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import as_strided

from compare import arrays, onnx_peer, torch_peer
from compare.arrays import Array, Doubles, Kind, Shape
from compare.tensors.problem import Output, Problem, Rival
from compare.workload import Call


class Function(Enum):
    """An entry point."""

    SOFTMAX = "hpt_softmax"
    LOG = "hpt_log_softmax"
    GRADIENT = "hpt_softmax_backward"
    LOG_GRADIENT = "hpt_log_softmax_backward"


@dataclass(frozen=True)
class View:
    """A view of a dense matrix, as numpy takes it and as ONNX nodes that copy `x` to `view`."""

    take: Callable[[Array], Array]
    nodes: str


TRANSPOSED = View(np.transpose, "view = Transpose(x)")
EVERY_SECOND_COLUMN = View(
    lambda array: array[:, ::2],
    """start = Constant<value_ints = [0]>()
    end = Constant<value_ints = [2147483647]>()
    axis = Constant<value_ints = [1]>()
    step = Constant<value_ints = [2]>()
    view = Slice(x, start, end, axis, step)""",
)


@dataclass(frozen=True)
class Softmax:
    """Each input is an array with this shape, or a view of one. The output is dense."""

    shape: Shape
    axis: int
    view: View | None = None
    function: Function = Function.SOFTMAX

    def on_one_element(self) -> Self:
        return replace(self, shape=(1,) * len(self.shape))

    def problem(self, kind: Kind) -> Problem:
        rng = arrays.generator()

        def random(limit: float) -> Array:
            base = arrays.uniform_of(kind, rng, self.shape, -limit, limit)
            return self.view.take(base) if self.view else base

        inputs = [random(5)]
        if self.function in (Function.GRADIENT, Function.LOG_GRADIENT):
            forward = Function.SOFTMAX if self.function is Function.GRADIENT else Function.LOG
            inputs[0][...], _ = model(forward, inputs, self.axis)
            inputs.append(random(1))
        output = arrays.zeros_of(kind, inputs[0].shape)
        result = Output.within(output, *model(self.function, inputs, self.axis))
        return Problem(self.function.value, inputs, [result], [self.axis])

    def rivals(self, problem: Problem) -> list[Rival]:
        """Both peers compute on dense input alone, so they or numpy copy a view. Both are tried."""
        *inputs, output = problem.arrays
        peers = {torch_peer.NAME: self._pytorch}
        if self.function is Function.SOFTMAX and output.dtype == np.float32:
            peers = {onnx_peer.NAME: self._onnxruntime, **peers}
        rivals = [(name, peer(inputs, output)) for name, peer in peers.items()]
        if self.view:
            copies = [arrays.zeros_of(view.dtype.type, view.shape) for view in inputs]
            dense = replace(problem, inputs=copies)
            rivals += [
                (name, partial(_after_copying, inputs, copies, call))
                for name, call in replace(self, view=None).rivals(dense)
            ]
        return rivals

    def _onnxruntime(self, inputs: Sequence[Array], output: Array) -> Call:
        (x,), softmax = inputs, f"y = Softmax<axis = {self.axis}>"
        if not self.view:
            return onnx_peer.model(f"{softmax}(x)", x, output)
        base = as_strided(x, self.shape, (self.shape[1] * x.itemsize, x.itemsize))
        return onnx_peer.model(f"{self.view.nodes} {softmax}(view)", base, output)

    def _pytorch(self, inputs: Sequence[Array], output: Array) -> Call:
        """The operators behind `softmax` and autograd, which write into the caller's tensor."""
        torch = torch_peer.load()
        x, *dy = map(torch.from_numpy, inputs)
        out = torch.from_numpy(output)
        backward = *dy, x, self.axis, x.dtype
        match self.function:
            case Function.SOFTMAX:
                return partial(torch._softmax, x, self.axis, False, out=out)
            case Function.LOG:
                return partial(torch._log_softmax, x, self.axis, False, out=out)
            case Function.GRADIENT:
                return partial(torch._softmax_backward_data, *backward, grad_input=out)
            case Function.LOG_GRADIENT:
                return partial(torch._log_softmax_backward_data, *backward, out=out)


def _after_copying(views: Sequence[Array], copies: Sequence[Array], call: Call) -> None:
    for view, copy in zip(views, copies, strict=True):
        np.copyto(copy, view)
    call()


def model(function: Function, inputs: Sequence[Array], axis: int) -> tuple[Doubles, Doubles]:
    """The result in float64, and the error that lanekit promises, in roundoffs."""
    total = partial(np.sum, axis=axis, keepdims=True)
    x, *rest = (array.astype(np.float64, order="C") for array in inputs)
    match function:
        case Function.SOFTMAX:
            x -= x.max(axis, keepdims=True)
            y = np.exp(x)
            y /= total(y)
            return y, (64 - 2 * x) * y
        case Function.LOG:
            x -= x.max(axis, keepdims=True)
            y = x - np.log(total(np.exp(x)))
            return y, 64 - 4 * y
        case Function.GRADIENT:
            y, (dy,) = x, rest
            return y * (dy - total(y * dy)), 64 * y * (np.abs(dy) + total(np.abs(y * dy)))
        case Function.LOG_GRADIENT:
            share, (dy,) = np.exp(x), rest
            return dy - share * total(dy), 64 * (np.abs(dy) + share * total(np.abs(dy)))


VOCABULARY = Softmax((64, 32000), -1)

LONG_LAST_AXIS = {
    "4096x128, last axis": Softmax((4096, 128), -1),
    "1536x128, last axis": Softmax((1536, 128), -1),
    "64x32000, last axis": VOCABULARY,
}
SHORT_OR_OUTER_AXIS = {
    "100000x10, last axis": Softmax((100000, 10), -1),
    "64x1000x49, middle axis": Softmax((64, 1000, 49), 1),
    "1024x1024, first axis": Softmax((1024, 1024), 0),
    "1024x1024 transposed, last axis": Softmax((1024, 1024), -1, TRANSPOSED),
}
STEPPED = {
    "1024x1024 of every second column, last axis": Softmax((1024, 2048), -1, EVERY_SECOND_COLUMN),
}
WORKLOADS = LONG_LAST_AXIS | SHORT_OR_OUTER_AXIS | STEPPED
