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

CEILING = 100
CALLS = 2000
MEMCPY = "memcpy, 16"

ROW, VECTORS = Softmax((16,), 0), Arithmetic((16,), (16,))
WORKS: dict[str, Work] = {
    "Softmax, 16": ROW,
    "Log-softmax, 16": replace(ROW, function=Function.LOG),
    "Gradient of softmax, 16": replace(ROW, function=Function.GRADIENT),
    "Softmax 4x4, first axis": Softmax((4, 4), 0),
    "Div, 16": VECTORS,
    "Sum, 16": replace(VECTORS, operation="Sum"),
    "DivDim 4x4, last axis": Arithmetic((4, 4), (4,), axis=1),
}


def group(libraries: Libraries) -> Survey:
    ceilings = dict.fromkeys(WORKS, CEILING)
    title = "Calls on 16 elements from C, nanoseconds"
    return Survey(title, [*WORKS, MEMCPY], ceilings, lambda _: measure(libraries))


def measure(libraries: Libraries) -> dict[str, float]:
    problems = [work.problem(np.float32) for work in WORKS.values()]
    loops = [in_a_loop(libraries, problem) for problem in problems]
    times = race([*loops, problems[0].memcpy(libraries)])
    return {label: 1e9 * seconds for label, seconds in zip([*WORKS, MEMCPY], times, strict=True)}


def in_a_loop(libraries: Libraries, problem: Problem) -> Contender:
    symbol = problem.symbol
    loop = partial(libraries.driver[f"repeat_{symbol}"], libraries.lanekit.address(symbol))
    arguments = *map(tensor, problem.arrays), *problem.scalars
    call, overhead = (partial(loop, calls, *arguments) for calls in (CALLS, 0))
    contender = Contender(symbol, Role.SUBJECT, call, overhead, CALLS)
    problem.check([contender])
    return contender
