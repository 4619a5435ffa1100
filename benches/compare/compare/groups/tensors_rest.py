"""A sample of the other functions, types and layouts of the two tensor families."""

from dataclasses import replace

import numpy as np

from compare.native import Libraries
from compare.tensors.arithmetic import SQUARE, Arithmetic, DivGradients
from compare.tensors.problem import Work
from compare.tensors.rows import against_peers, brisk
from compare.tensors.softmax import Softmax
from compare.workload import Group, each_and_mean

DIV = Arithmetic(SQUARE, SQUARE)

ARITHMETIC: dict[str, Work] = {
    "Multiply 1024x1024": replace(DIV, operation="Multiply"),
    "Sum 1024x1024": replace(DIV, operation="Sum"),
    "SumDim 1024x1024, last axis": Arithmetic(SQUARE, (1024,), axis=1, operation="Sum"),
    "Div 1024x1024, divisor transposed": replace(DIV, b_transposed=True),
    "DivBackward 1024x1024": DivGradients(SQUARE, SQUARE),
    "DivDimBackward 1024x1024, first axis": DivGradients(SQUARE, (1024,), axis=0),
    "DivDimBackward 1024x1024, last axis": DivGradients(SQUARE, (1024,), axis=1),
}
SOFTMAX = {
    "4096x128, last axis": Softmax((4096, 128), -1),
    "1024x1024, first axis": Softmax(SQUARE, 0),
}


def arithmetic_group(libraries: Libraries) -> Group:
    rows = [against_peers(libraries, label, work) for label, work in ARITHMETIC.items()]
    rows.append(against_peers(libraries, "f64 Div 1024x1024", DIV, np.float64))
    title = "Other arithmetic"
    return Group.of_targets(title, each_and_mean(title, list(map(brisk, rows)), 0.85, 1.55))


def softmax_group(libraries: Libraries) -> Group:
    rows = (against_peers(libraries, label, work, np.float64) for label, work in SOFTMAX.items())
    title = "Softmax in f64"
    return Group.of_targets(title, each_and_mean(title, list(map(brisk, rows)), 2.15, 3.5))
