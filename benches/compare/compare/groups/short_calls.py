"""What a whole call on 16 elements costs from C, with its checks and its planning."""

from dataclasses import replace
from functools import partial

import numpy as np

from compare.native import Libraries, tensor
from compare.tensors.arithmetic import Arithmetic
from compare.tensors.problem import Problem, Work
from compare.tensors.softmax import Function, Softmax
from compare.timing import race
from compare.workload import Contender, Role, Survey

CALLS = 2000
SIMD, MEMCPY = "Softmax, 16, under Simd's name", "memcpy, 16"

ROW, VECTORS = Softmax((16,), 0), Arithmetic((16,), (16,))
WORKS: dict[str, tuple[Work, int]] = {
    "Softmax, 16": (ROW, 48),
    "Log-softmax, 16": (replace(ROW, function=Function.LOG), 62),
    "Gradient of softmax, 16": (replace(ROW, function=Function.GRADIENT), 35),
    "Softmax 4x4, first axis": (Softmax((4, 4), 0), 80),
    "Div, 16": (VECTORS, 35),
    "Sum, 16": (replace(VECTORS, operation="Sum"), 35),
    "DivDim 4x4, last axis": (Arithmetic((4, 4), (4,), axis=1), 68),
}
"""Each with its ceiling."""

LABELS = [*WORKS, SIMD, MEMCPY]


def group(libraries: Libraries) -> Survey:
    ceilings = {label: ceiling for label, (_, ceiling) in WORKS.items()}
    ceilings[SIMD] = ceilings["Softmax, 16"]
    title = "Calls on 16 elements from C, nanoseconds"
    return Survey(title, LABELS, ceilings, lambda _: measure(libraries))


def measure(libraries: Libraries) -> dict[str, float]:
    problems = [work.problem(np.float32) for work, _ in WORKS.values()]
    loops = [in_a_loop(libraries, problem) for problem in problems]
    times = race([*loops, under_simds_name(libraries, problems[0]), problems[0].memcpy(libraries)])
    return {label: 1e9 * seconds for label, seconds in zip(LABELS, times, strict=True)}


def in_a_loop(libraries: Libraries, problem: Problem) -> Contender:
    arguments = *map(tensor, problem.arrays), *problem.scalars
    return repeated(libraries, problem, problem.symbol, arguments)


def under_simds_name(libraries: Libraries, problem: Problem) -> Contender:
    x, y = problem.arrays
    arguments = x.ctypes.data, 1, x.size, 1, y.ctypes.data
    return repeated(libraries, problem, "SimdSynetSoftmax32f", arguments)


def repeated(
    libraries: Libraries, problem: Problem, symbol: str, arguments: tuple[object, ...]
) -> Contender:
    """A C loop of calls of `symbol`, whose result has been checked against the problem's."""
    loop = partial(libraries.driver[f"repeat_{symbol}"], libraries.lanekit.address(symbol))
    call, overhead = (partial(loop, calls, *arguments) for calls in (CALLS, 0))
    contender = Contender(symbol, Role.SUBJECT, call, overhead, CALLS)
    problem.check([contender])
    return contender
