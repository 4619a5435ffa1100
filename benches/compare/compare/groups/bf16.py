"""The inner product with bfloat16 weights, against lanekit's own with f32 weights."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from compare import arrays
from compare.layers import subjects
from compare.layers.layer import Layer, Size
from compare.layers.subjects import Subject
from compare.native import Libraries
from compare.workload import Contender, Group, Row, Rule, Target

BOUND_BY_BANDWIDTH = (1, 4096, 1024)
BOUND_BY_ARITHMETIC = (128, 1536, 384)
SUBJECTS = {"InnerProduct16b": subjects.inner_product_16b, "lk_linear": subjects.linear_bf16}


def group(libraries: Libraries) -> Group:
    single, batch = (
        [
            Row(f"{name} {arrays.label(size)}", partial(prepare, libraries, subject, size))
            for name, subject in SUBJECTS.items()
        ]
        for size in (BOUND_BY_BANDWIDTH, BOUND_BY_ARITHMETIC)
    )
    targets = [
        Target(f"bf16 weights, {arrays.label(BOUND_BY_BANDWIDTH)}", single, Rule.EACH, 1.25),
        Target(f"bf16 weights, {arrays.label(BOUND_BY_ARITHMETIC)}", batch, Rule.EACH, 0.92),
    ]
    return Group(
        "Inner product with bf16 weights, MxNxK", single + batch, targets, against_itself=True
    )


@contextmanager
def prepare(libraries: Libraries, subject: Subject, size: Size) -> Iterator[list[Contender]]:
    layer = Layer.random(size)
    with subject(libraries, layer) as bf16, subjects.f32_baseline(libraries, layer) as f32:
        yield [bf16, f32]
