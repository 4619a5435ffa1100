"""Softmax over one axis of a dense tensor or a view, against onnxruntime."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from compare import arrays, onnx_peer
from compare.arrays import Floats, Shape
from compare.checks import ROUNDOFF, check_output
from compare.native import Libraries, tensor
from compare.workload import Call, Contender, Family, Role, Row, Rule, Target


@dataclass(frozen=True)
class View:
    """A view of a dense array, as numpy takes it and as ONNX nodes that copy `x` to `view`."""

    take: Callable[[Floats], Floats]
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
class Case:
    """Softmax over `axis` of an array with this shape, or of a view of it. The output is dense."""

    shape: Shape
    axis: int
    view: View | None = None

    def make_arrays(self) -> tuple[Floats, Floats, Floats]:
        """The dense array, the input within it, and the output."""
        base = arrays.uniform(arrays.generator(), self.shape, -5, 5)
        x = self.view.take(base) if self.view else base
        return base, x, arrays.zeros(x.shape)


CASES = {
    "4096x128, last axis": Case((4096, 128), -1),
    "1536x128, last axis": Case((1536, 128), -1),
    "64x32000, last axis": Case((64, 32000), -1),
    "100000x10, last axis": Case((100000, 10), -1),
    "64x1000x49, middle axis": Case((64, 1000, 49), 1),
    "1024x1024, first axis": Case((1024, 1024), 0),
    "1024x1024 transposed, last axis": Case((1024, 1024), -1, TRANSPOSED),
    "1024x1024 of every second column, last axis": Case((1024, 2048), -1, EVERY_SECOND_COLUMN),
}


def family(libraries: Libraries) -> Family:
    rows = [Row(label, partial(prepare, libraries, case)) for label, case in CASES.items()]
    return Family("Softmax", rows, [Target("Softmax", rows, Rule.EACH, 1.0)])


@contextmanager
def prepare(libraries: Libraries, case: Case) -> Iterator[list[Contender]]:
    base, x, y = data = case.make_arrays()
    unit = replace(case, shape=(1,) * base.ndim).make_arrays()
    peers = zip(onnxruntime(case, *data), onnxruntime(case, *unit), strict=True)
    contenders = [
        libraries.subject("hpt_softmax", tensor(x), tensor(y), case.axis),
        *(Contender(onnx_peer.NAME, Role.PEER, call, overhead) for call, overhead in peers),
    ]

    shifted = x.astype(np.float64) - x.max(case.axis, keepdims=True)
    expected = np.exp(shifted)
    expected /= expected.sum(case.axis, keepdims=True)
    # The bound that `hpt_softmax` promises.
    check_output(contenders, y, expected, (64 + 2 * np.abs(shifted)) * ROUNDOFF * expected)
    yield contenders


def onnxruntime(case: Case, base: Floats, x: Floats, y: Floats) -> list[Call]:
    """onnxruntime takes dense input alone, so it or numpy has to copy a view. Both are tried."""
    softmax = f"y = Softmax<axis = {case.axis}>"
    if not case.view:
        return [onnx_peer.Model(f"{softmax}(x)", x, y)]

    copy = arrays.zeros(x.shape)
    on_copy = onnx_peer.Model(f"{softmax}(x)", copy, y)

    def copy_in_numpy() -> None:
        np.copyto(copy, x)
        on_copy()

    return [onnx_peer.Model(f"{case.view.nodes} {softmax}(view)", base, y), copy_in_numpy]
