"""Softmax against the faster of onnxruntime and PyTorch, and its relatives against PyTorch."""

from dataclasses import replace

from compare.native import Libraries
from compare.tensors import softmax
from compare.tensors.rows import against_peers, brisk, with_floors
from compare.tensors.softmax import Function
from compare.workload import Group, each_and_mean

FLOORS = {
    "Softmax, dense last axis of 128 or more": (softmax.LONG_LAST_AXIS, 1.05),
    "Softmax, axis of 10, outer axis or transposed": (softmax.SHORT_OR_OUTER_AXIS, 2.35),
    "Softmax, every second column": (softmax.STEPPED, 1.22),
}


def group(libraries: Libraries) -> Group:
    return with_floors(libraries, "Softmax", FLOORS)


def log_group(libraries: Libraries) -> Group:
    return relative(libraries, "Log-softmax", Function.LOG, 2.05, 2.55)


def gradient_group(libraries: Libraries) -> Group:
    return relative(libraries, "Gradient of softmax", Function.GRADIENT, 0.95, 1.35)


def log_gradient_group(libraries: Libraries) -> Group:
    return relative(libraries, "Gradient of log-softmax", Function.LOG_GRADIENT, 1.5, 2.1)


def relative(
    libraries: Libraries, title: str, function: Function, least: float, mean: float
) -> Group:
    rows = [
        brisk(against_peers(libraries, label, replace(work, function=function)))
        for label, work in softmax.WORKLOADS.items()
    ]
    return Group(title, rows, each_and_mean(title, rows, least, mean))
