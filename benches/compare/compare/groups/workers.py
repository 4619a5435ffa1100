"""Whole jobs on two cores: against release 0.1.0 on one worker, and where the cores are crowded."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from ml_dtypes import bfloat16

from compare.native import Lanekit, Libraries
from compare.scaling import decoder, examples, races, trainers
from compare.scaling.cores import Cores
from compare.scaling.job import Job, Runner
from compare.word2vec.trainer import MODES
from compare.workload import Finding, Part, Study

WORD2VEC = [
    Job(label, partial(trainers.word2vec, MODES[label]), floors)
    for label, floors in {
        "Skip-gram": (1.1, 2.2),
        "Skip-gram, shared negatives": (1.0, 1.8),
        "CBOW": (0.9, 1.5),
    }.items()
]

FFM = [
    Job("Clicks", partial(trainers.ffm, examples.clicks, examples.CLICK_SETTINGS), (0.9, 1.5)),
    Job("Adult", partial(trainers.ffm, examples.adult, {}), (0.9, 1.2), rounds=3),
]

DECODER_ROUNDS = 4
DECODER = [
    Job(label, partial(decoder.generation, kind), (1.0, 1.6), DECODER_ROUNDS, trains=False)
    for label, kind in (("f32", np.float32), ("bf16", bfloat16))
]
PLAIN_READ = "A plain read of as many bytes as in f32"

Race = Callable[[Job, Runner, Lanekit, Cores, int], Iterator[Finding]]


def word2vec_group(libraries: Libraries) -> Study:
    title = "Counting and one epoch on the dictionaries, times as fast as 0.1.0 on one worker"
    return Study(title, _parts(libraries, races.against_release, WORD2VEC))


def ffm_group(libraries: Libraries) -> Study:
    title = "Reading, five epochs and saving an FFM, times as fast as 0.1.0 on one worker"
    return Study(title, _parts(libraries, races.against_release, FFM))


def decoder_group(libraries: Libraries) -> Study:
    title = "One row through a decoder's layers, times as fast as 0.1.0 on one thread"
    parts = _parts(libraries, races.against_release, DECODER)
    return Study(title, {**parts, PLAIN_READ: partial(_plain_read, libraries)})


def word2vec_crowded_group(libraries: Libraries) -> Study:
    title = "Training on two crowded cores, times as long"
    return Study(title, _parts(libraries, races.crowded, WORD2VEC))


def ffm_crowded_group(libraries: Libraries) -> Study:
    title = "Fitting an FFM on two crowded cores, times as long"
    return Study(title, _parts(libraries, races.crowded, FFM))


def decoder_crowded_group(libraries: Libraries) -> Study:
    title = "A decoder's layers on two crowded cores, times as long"
    return Study(title, _parts(libraries, races.crowded, DECODER))


def _parts(libraries: Libraries, race: Race, jobs: Sequence[Job]) -> dict[str, Part]:
    def measure(job: Job, runs: int, limit: int | None) -> list[Finding]:
        cores = Cores(libraries.driver)
        with cores.confining(), job.prepare(libraries, limit) as run:
            return list(race(job, run, libraries.lanekit, cores, runs))

    return {job.label: partial(measure, job) for job in jobs}


def _plain_read(libraries: Libraries, runs: int, _limit: int | None) -> list[Finding]:
    cores = Cores(libraries.driver)
    run, rounds = decoder.plain_read(libraries, cores), runs * DECODER_ROUNDS
    return list(races.against_one_core(PLAIN_READ, run, libraries.lanekit, cores, rounds))
