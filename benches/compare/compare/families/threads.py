"""The inner product on two threads, against itself on one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from compare import arrays
from compare.checks import CheckError, check_output
from compare.layers import subjects
from compare.layers.layer import Layer
from compare.native import Lanekit, Libraries
from compare.workload import Call, Contender, Family, Role, Row, Rule, Target

SIZE = (512, 768, 768)


def family(libraries: Libraries) -> Family:
    row = Row(arrays.label(SIZE), partial(prepare, libraries))
    target = Target("Two threads", [row], Rule.EACH, 1.8)
    return Family("Inner product on two threads, MxNxK", [row], [target])


@contextmanager
def prepare(libraries: Libraries) -> Iterator[list[Contender]]:
    lanekit = libraries.lanekit
    layer = Layer.random(SIZE)
    threads_before = lanekit["lk_get_num_threads"]()
    try:
        with subjects.inner_product(libraries, layer) as subject:
            two = on_threads(lanekit, 2, subject)
            one = replace(on_threads(lanekit, 1, subject), name="One thread", role=Role.PEER)
            layer.check([one, two])
            check_output([one], layer.y, layer.y.copy(), 0)
            yield [two, one]
    finally:
        lanekit["lk_set_num_threads"](threads_before)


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
