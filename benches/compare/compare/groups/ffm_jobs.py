"""The factorization machine on the clicks, as a script or a notebook uses it."""

from functools import partial

from compare.ffm_jobs import against_xlearn, frames, large_files
from compare.native import Libraries
from compare.workload import Part, Study

TRAINING_FLOORS = 2.0, 3.0
PREDICTION_FLOORS = 3.0, 3.0
"""On one worker against xLearn on one thread, and on two against the better of its one and two."""

FRAME_FLOOR = 0.8


def xlearn_group(libraries: Libraries) -> Study:
    parts: dict[str, Part] = {
        against_xlearn.TRAINING: partial(against_xlearn.training, libraries, TRAINING_FLOORS),
        against_xlearn.PREDICTION: partial(against_xlearn.prediction, libraries, PREDICTION_FLOORS),
    }
    return Study("An FFM on the clicks, times as fast as xLearn", parts)


def frame_group(libraries: Libraries) -> Study:
    title = "Fitting an FFM to a DataFrame, times as fast as to a libffm file"
    return Study(title, {frames.LABEL: partial(frames.fitting, libraries, FRAME_FLOOR)})


def large_group(libraries: Libraries) -> Study:
    title = f"One epoch of an FFM on a large file, under a cap of {large_files.CAP / 1e6:.0f} MB"
    return Study(title, {large_files.LABEL: partial(large_files.fitting, libraries)})
