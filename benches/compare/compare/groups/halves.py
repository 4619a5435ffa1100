"""Softmax and division in f16 and bf16, against lanekit's own in f32 on as many elements."""

from collections.abc import Mapping
from dataclasses import replace

from compare.native import Libraries
from compare.tensors import arithmetic, softmax
from compare.tensors.problem import HALVES, Work
from compare.tensors.rows import against_f32
from compare.workload import Group, each_and_mean


def softmax_group(libraries: Libraries) -> Group:
    return group(
        libraries, "Softmax", softmax.WORKLOADS, {"f16": (0.52, 0.69), "bf16": (0.5, 0.65)}
    )


def division_group(libraries: Libraries) -> Group:
    return group(
        libraries, "Division", arithmetic.DIVISIONS, {"f16": (0.85, 1.0), "bf16": (0.53, 0.64)}
    )


def group(
    libraries: Libraries,
    title: str,
    works: Mapping[str, Work],
    floors: Mapping[str, tuple[float, float]],
) -> Group:
    """`floors` has, for each type, that of each row and that of their mean."""
    targets = []
    for name, kind in HALVES.items():
        rows = [
            against_f32(libraries, f"{name} {label}", work, kind) for label, work in works.items()
        ]
        targets += each_and_mean(f"{title} in {name}", rows, *floors[name])
    return replace(Group.of_targets(f"{title} in 16 bits", targets), against_itself=True)
