"""lanekit on two threads, against itself on one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np

from compare import arrays
from compare.arrays import Array
from compare.checks import CheckError, check_output
from compare.layers import subjects
from compare.layers.layer import Layer
from compare.native import Lanekit, Libraries
from compare.tensors import arithmetic, softmax
from compare.tensors.problem import Work
from compare.workload import Call, Contender, Group, Role, Row, Rule, Target

SIZE = (512, 768, 768)


def inner_product_group(libraries: Libraries) -> Group:
    row = Row(arrays.label(SIZE), partial(prepare, libraries))
    target = Target("Inner product on two threads", [row], Rule.EACH, 1.7)
    return Group(f"{target.name}, MxNxK", [row], [target], against_itself=True)


def softmax_group(libraries: Libraries) -> Group:
    works = {
        "64x32000": softmax.VOCABULARY,
        "One row of 2,048,000": softmax.Softmax((2_048_000,), 0),
    }
    rows = [Row(label, partial(prepare_tensors, libraries, work)) for label, work in works.items()]
    target = Target("Softmax on two threads", rows, Rule.EACH, 1.4)
    return Group(target.name, rows, [target], against_itself=True)


def division_group(libraries: Libraries) -> Group:
    row = Row("4096x4096", partial(prepare_tensors, libraries, arithmetic.LARGE))
    target = Target("Division on two threads", [row], Rule.EACH, 1.05)
    return Group(target.name, [row], [target], against_itself=True)


@contextmanager
def prepare(libraries: Libraries) -> Iterator[list[Contender]]:
    layer = Layer.random(SIZE)
    with (
        subjects.inner_product(libraries, layer) as subject,
        two_and_one(libraries.lanekit, subject, layer.y) as contenders,
    ):
        layer.check(contenders)
        yield contenders


@contextmanager
def prepare_tensors(libraries: Libraries, work: Work) -> Iterator[list[Contender]]:
    problem = work.problem(np.float32)
    subject, output = problem.subject(libraries), problem.outputs[0].array
    with two_and_one(libraries.lanekit, subject, output) as contenders:
        problem.check(contenders)
        yield [*contenders, problem.memcpy(libraries)]


@contextmanager
def two_and_one(lanekit: Lanekit, subject: Contender, output: Array) -> Iterator[list[Contender]]:
    """The subject on two threads and on one, which must give the same result."""
    with lanekit.on_threads(2):
        two = on_threads(lanekit, 2, subject)
        one = replace(on_threads(lanekit, 1, subject), name="one thread", role=Role.PEER)
        two.call()
        check_output([one], output, output.copy(), 0)
        yield [two, one]


def on_threads(lanekit: Lanekit, threads: int, subject: Contender) -> Contender:
    """The count is process-wide, so every call sets it, and so does the overhead."""
    set_threads = partial(lanekit["lk_set_num_threads"], threads)
    set_threads()
    if (granted := lanekit["lk_get_num_threads"]()) != threads:
        raise CheckError(f"the row needs {threads} threads, and lanekit grants {granted}")

    def after_setting(call: Call) -> Call:
        return lambda: (set_threads(), call())

    overhead = after_setting(subject.overhead) if subject.overhead else set_threads
    return replace(subject, call=after_setting(subject.call), overhead=overhead)
