"""Prints the version and a softmax from the installed package."""

import numpy as np

import lanekit

print(lanekit.__version__, *(f"{y:.3f}" for y in lanekit.softmax(np.float32([1, 2, 3]))))
