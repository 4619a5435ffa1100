"""Training and prediction from file to file, beside xLearn.

Every run is a new process that may use as many cores as it has threads, and only the library's
calls are timed. xLearn always parses the text, and cannot be kept from writing a binary copy of it.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from compare.arrays import Doubles
from compare.checks import CheckError
from compare.ffm_jobs import c_library, xlearn_peer
from compare.ffm_jobs.process import fresh
from compare.ffm_jobs.xlearn_peer import NAME as PEER
from compare.native import SUBJECT, Libraries
from compare.scaling import examples, races
from compare.scaling.cores import Cores
from compare.scaling.job import Outcome
from compare.scaling.races import Pair, Sampler
from compare.scaling.trainers import EPOCHS
from compare.workload import Finding

TRAINING = "Read, five epochs and save"
PREDICTION = "Predict from a file to a file"

PRINTING_ERROR = 1e-6
"""Six decimals are within half of this."""

Side = Callable[[int], Outcome]
"""Does a job on that many threads, and checks the result."""
Floors = tuple[float, float]
"""For one thread, and for two."""


def training(libraries: Libraries, floors: Floors, runs: int, limit: int | None) -> list[Finding]:
    """Both sides take the validation loss after each epoch, and neither stops early."""
    package, cores = xlearn_peer.install(), Cores(libraries.driver)

    def run(name: str, fit: Callable[[int, Path], Outcome], threads: int) -> Outcome:
        with TemporaryDirectory() as models:
            return fresh(name, partial(fit, threads, Path(models, "model")), cores.cpus[:threads])

    with TemporaryDirectory() as folder:
        files = examples.clicks().copied_to(Path(folder), limit)
        ours = partial(run, SUBJECT, partial(c_library.fit, libraries.lanekit.path, files, EPOCHS))
        theirs = partial(run, PEER, partial(xlearn_peer.fit, package, files, EPOCHS))
        ones, twos = _rounds(ours, theirs, cores, runs)
    return [*_speeds(TRAINING, ones, twos, floors), races.added_loss(TRAINING, ones + twos, PEER)]


def prediction(libraries: Libraries, floors: Floors, runs: int, limit: int | None) -> list[Finding]:
    """Each side predicts the training file with a model that it has fitted for one epoch.

    lanekit's numbers must be those of `lk_ffm_predict`, and both sides' must beat the base rate.
    """
    package, cores, lanekit = xlearn_peer.install(), Cores(libraries.driver), libraries.lanekit

    def ours(threads: int) -> Outcome:
        job = partial(c_library.predict, lanekit.path, our_model, data, out, threads)
        outcome = fresh(SUBJECT, job, cores.cpus[:threads])
        if np.abs(_take_predictions(SUBJECT, out, data) - expected).max() > PRINTING_ERROR:
            raise CheckError("lk_ffm_predict_file writes other numbers than lk_ffm_predict returns")
        return outcome

    def theirs(threads: int) -> Outcome:
        job = partial(xlearn_peer.predict, package, their_model, data, out)
        outcome = fresh(PEER, job, cores.cpus[:threads])
        _take_predictions(PEER, out, data)
        return outcome

    with TemporaryDirectory() as folder:
        our_model, their_model, out = (Path(folder, it) for it in (SUBJECT, PEER, "predictions"))
        files = examples.clicks().copied_to(Path(folder), limit)
        data = files.training
        fresh(PEER, partial(xlearn_peer.fit, package, files, 1, 2, their_model), cores.cpus[:])
        c_library.fit(lanekit.path, files, 1, 2, our_model)
        expected = c_library.predict_in_memory(lanekit, our_model, data)
        return list(_speeds(PREDICTION, *_rounds(ours, theirs, cores, runs), floors))


def _take_predictions(name: str, out: Path, data: Path) -> Doubles:
    """Reads and removes the file, so that no later run can pass on it."""
    found = np.loadtxt(out)
    out.unlink()
    base_rate = np.full_like(found, examples.labels(data).mean())
    if not examples.log_loss(found, data) < examples.log_loss(base_rate, data):
        raise CheckError(f"{name} predicts no better than the base rate")
    return found


def _rounds(ours: Side, theirs: Side, cores: Cores, runs: int) -> tuple[list[Pair], list[Pair]]:
    """The pairs on one thread, and those of two threads with xLearn's faster run of the round.

    A pair counts as near or far only if the cores were so for both sides' runs on two threads.
    """
    our_two, their_two = Sampler(cores, partial(ours, 2)), Sampler(cores, partial(theirs, 2))
    ones, twos = [], []
    for _ in range(runs):
        ones.append(Pair(ours(1), theirs(1)))
        before, (other, their_distance), after = our_two(), their_two(), our_two()
        better = min(ones[-1].other, other, key=lambda outcome: outcome.seconds)
        for two, distance in before, after:
            twos.append(Pair(two, better, distance if distance is their_distance else None))
    return ones, twos


def _speeds(label: str, ones: list[Pair], twos: list[Pair], floors: Floors) -> Iterator[Finding]:
    yield races.speed(f"{label}, one worker", ones, PEER, floors[0])
    yield from races.speeds_by_distance(f"{label}, two workers", twos, PEER, floors[1])
