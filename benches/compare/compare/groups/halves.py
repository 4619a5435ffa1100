"""Softmax and division in f16 and bf16, against lanekit's own in f32 on as many elements."""

from collections.abc import Mapping
from dataclasses import replace

from compare.native import Libraries
from compare.tensors import arithmetic, softmax
from compare.tensors.problem import HALVES, Work
from compare.tensors.rows import against_f32
from compare.workload import Group, Rule, Target


def softmax_group(libraries: Libraries) -> Group:
    return group(libraries, "Softmax", softmax.WORKLOADS)


def division_group(libraries: Libraries) -> Group:
    return group(libraries, "Division", arithmetic.DIVISIONS)


def group(libraries: Libraries, title: str, works: Mapping[str, Work]) -> Group:
    targets = []
    for name, kind in HALVES.items():
        rows = [
            against_f32(libraries, f"{name} {label}", work, kind) for label, work in works.items()
        ]
        targets.append(Target(f"{title} in {name}", rows, Rule.EACH, 0.7))
    return replace(Group.of_targets(f"{title} in 16 bits", targets), against_itself=True)
