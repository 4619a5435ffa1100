"""Prints the version and a dot product from the library whose path is the argument."""

import ctypes
import sys

lanekit = ctypes.CDLL(sys.argv[1])
lanekit.lk_version.restype = ctypes.c_char_p
lanekit.DotU.restype = ctypes.c_float
Vector = ctypes.c_float * 3
print(lanekit.lk_version().decode(), lanekit.DotU(Vector(1, 2, 3), Vector(4, 5, 6), 3))
