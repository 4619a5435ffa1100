"""Softmax and division in f16 and bf16, against lanekit's own in f32 on as many elements."""

from collections.abc import Mapping

from compare.native import Libraries
from compare.tensors import arithmetic, softmax
from compare.tensors.problem import HALVES, Work
from compare.tensors.rows import against_f32
from compare.workload import Family, Rule, Target


def softmax_family(libraries: Libraries) -> Family:
    return family(libraries, "Softmax", softmax.WORKLOADS)


def division_family(libraries: Libraries) -> Family:
    return family(libraries, "Division", arithmetic.DIVISIONS)


def family(libraries: Libraries, title: str, works: Mapping[str, Work]) -> Family:
    targets = []
    for name, kind in HALVES.items():
        rows = [
            against_f32(libraries, f"{name} {label}", work, kind) for label, work in works.items()
        ]
        targets.append(Target(f"{title} in {name}", rows, Rule.EACH, 0.7))
    return Family.of_targets(f"{title} in 16 bits", targets)
