"""Activations in float64, and how far lanekit may be from them."""

import math

import numpy as np

from compare.arrays import Doubles

GELU_SLOPE = 1.13
"""GELU is nowhere steeper."""


def gelu(x: Doubles) -> Doubles:
    erf: Doubles = np.vectorize(math.erf)(x / math.sqrt(2))
    return x * (1 + erf) / 2


def sigmoid(x: Doubles) -> Doubles:
    decay: Doubles = np.exp(-x)
    return 1 / (1 + decay)


def bound(exact: Doubles) -> Doubles:
    """The error that Simd's contract allows an activation."""
    return 2e-6 + 4e-6 * np.abs(exact)
