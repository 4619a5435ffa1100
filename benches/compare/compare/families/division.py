"""Element-wise division, plain, cyclic and along an axis, against numpy with `out=`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np

from compare import arrays
from compare.arrays import Floats, Shape
from compare.checks import ROUNDOFF, check_output
from compare.native import Libraries, tensor
from compare.workload import Call, Contender, Family, Role, Row, Rule, Target


@dataclass(frozen=True)
class Case:
    """c = a / b + alpha * c.

    A divisor with as many axes as `a` repeats along `axis`. One with fewer lies along that axis.
    """

    shape: Shape
    divisor: Shape
    axis: int = 0
    alpha: float = 0.0


SQUARE = (1024, 1024)
CASES = {
    "4096": Case((4096,), (4096,)),
    "1024x1024": Case(SQUARE, SQUARE),
    "4096x4096": Case((4096, 4096), (4096, 4096)),
    "1024x1024, alpha = 0.5": Case(SQUARE, SQUARE, alpha=0.5),
    "1024x1024 by 4x1024, cyclic on axis 0": Case(SQUARE, (4, 1024), axis=0),
    "1024x1024 by 1024x4, cyclic on axis 1": Case(SQUARE, (1024, 4), axis=1),
    "DivDim 1024x1024, first axis": Case(SQUARE, (1024,), axis=0),
    "DivDim 1024x1024, last axis": Case(SQUARE, (1024,), axis=1),
    "DivDim 262144x4, last axis": Case((262144, 4), (4,), axis=1),
}


def family(libraries: Libraries) -> Family:
    rows = [Row(label, partial(prepare, libraries, case)) for label, case in CASES.items()]
    return Family("Division", rows, [Target("Division", rows, Rule.EACH, 0.95)])


@contextmanager
def prepare(libraries: Libraries, case: Case) -> Iterator[list[Contender]]:
    random = partial(arrays.uniform, arrays.generator(), low=0.5, high=2)
    a, b, c = random(case.shape), random(case.divisor), random(case.shape)

    tensors = tensor(a), tensor(b), tensor(c)
    if b.ndim == a.ndim:
        subject = libraries.subject("nts_Div", *tensors, case.alpha, case.axis)
    else:
        subject = libraries.subject("nts_DivDim", *tensors, case.axis, case.alpha)
        b = np.expand_dims(b, [axis for axis in range(a.ndim) if axis != case.axis])

    unit = random((1,)), random((1,)), random((1,))
    peer = Contender("numpy", Role.PEER, numpy(case, a, b, c), numpy(case, *unit))

    quotient = a.astype(np.float64) / np.take(b, range(a.shape[case.axis]), case.axis, mode="wrap")
    # What lanekit promises: a bound with alpha, and the correctly rounded quotient without.
    if case.alpha:
        expected = quotient + case.alpha * c
        check_output([subject, peer], c, expected, 4 * ROUNDOFF * expected, initial=c.copy())
    else:
        check_output([subject, peer], c, quotient.astype(np.float32), 0)
    yield [subject, peer]


def numpy(case: Case, a: Floats, b: Floats, c: Floats) -> Call:
    if b.shape != a.shape:
        # An axis of its own for the repeats turns cycling into broadcasting.
        before, after = a.shape[: case.axis], a.shape[case.axis + 1 :]
        a, c = (array.reshape(*before, -1, b.shape[case.axis], *after) for array in (a, c))
        b = np.expand_dims(b, case.axis)
    if not case.alpha:
        return partial(np.divide, a, b, out=c)

    quotient, alpha = arrays.zeros(c.shape), np.float32(case.alpha)
    return lambda: np.add(np.divide(a, b, out=quotient), np.multiply(c, alpha, out=c), out=c)
