"""The memory that a call on large tensors takes, on the routes that need scratch."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from compare import resident
from compare.arrays import Kind
from compare.native import Libraries
from compare.tensors.arithmetic import Arithmetic, DivGradients
from compare.tensors.problem import Problem, Work
from compare.tensors.softmax import TRANSPOSED, Function, Softmax
from compare.workload import Call, Survey

CEILING = 2
LONG = 1 << 19

WORKS: dict[str, tuple[Work, Kind]] = {
    "f16 softmax, one row of 2,097,152": (Softmax((4 * LONG,), 0), np.float16),
    "Softmax 524288x4, first axis": (Softmax((LONG, 4), 0), np.float32),
    "Softmax 4x524288, first axis": (Softmax((4, LONG), 0), np.float32),
    "Gradient of softmax 4x524288 transposed, last axis": (
        Softmax((LONG, 4), -1, TRANSPOSED, Function.GRADIENT),
        np.float32,
    ),
    "f16 Div 1536x1536, divisor transposed": (
        Arithmetic((1536, 1536), (1536, 1536), b_transposed=True),
        np.float16,
    ),
    "DivDimBackward 2x1048576, last axis": (
        DivGradients((2, 2 * LONG), (2 * LONG,), axis=1),
        np.float32,
    ),
}


def group(libraries: Libraries) -> Survey:
    def measure(_: int | None) -> dict[str, float]:
        return {
            label: megabytes(libraries, work.problem(kind)) for label, (work, kind) in WORKS.items()
        }

    title = "Scratch of one thread on large tensors, MB"
    return Survey(title, list(WORKS), dict.fromkeys(WORKS, CEILING), measure)


def megabytes(libraries: Libraries, problem: Problem) -> float:
    """The check makes the code and the arrays resident. A new thread has no scratch yet."""
    subject = problem.subject(libraries)
    problem.check([subject])
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(growth, subject.call).result() / 1e6


def growth(call: Call) -> int:
    before = resident.now()
    call()
    return resident.peak() - before
