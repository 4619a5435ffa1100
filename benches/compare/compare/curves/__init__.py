"""Looks for cliffs: sizes at which lanekit is much slower than at the size before."""
