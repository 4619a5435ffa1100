"""One epoch of `FFMClassifier.fit` on a file whose examples do not fit in the memory allowed.

The file is the clicks ten times over: 3,000,000 rows, which take 1.4 GB in memory. Each fit has one
worker and a new process. Its yardstick is the fit of the plain file with no cap and a buffer that
holds it all. The system's cache of files counts towards neither the cap nor the peak.
"""

import gzip
import math
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from safetensors import safe_open

from compare import resident
from compare.ffm_jobs.estimator import classifier
from compare.ffm_jobs.process import fresh
from compare.native import SUBJECT, Libraries
from compare.scaling import examples, races
from compare.scaling.cores import Cores
from compare.scaling.job import Outcome, timed
from compare.scaling.races import Pair
from compare.word2vec import package
from compare.workload import Finding

LABEL = "The clicks ten times over"
OTHER = "in memory"
COPIES = 10

CAP = 800_000_000
"""The bytes that a fit may allocate, its model included."""
BUFFER = 256 << 20
"""The default `buffer_size`."""
BUFFER_FOR_ALL = 4 << 30
BUFFERS_ALLOWED = 1.5
"""The peak may hold the model, AdaGrad's sums and this many times the buffer."""

RUNS_PER_ROUND = 3
"""A round takes about a minute, so it stands for this many runs."""


class Footprint(NamedTuple):
    """One fit. The sizes are in bytes."""

    outcome: Outcome
    peak: int
    """Beyond what was resident before the fit."""
    model: int
    sums: int


def fitting(libraries: Libraries, runs: int, limit: int | None) -> list[Finding]:
    """For a plain file and for gzip: the peak, the speed per example and the loss."""
    package.install()
    cpus = Cores(libraries.driver).cpus[:1]
    with TemporaryDirectory() as folder:
        files = examples.clicks().copied_to(Path(folder), limit)
        rows, text = COPIES * len(examples.labels(files.training)), files.training.read_bytes()
        paths = {
            "plain": _repeated(text, Path(folder, "large.ffm")),
            "gzip": _repeated(gzip.compress(text, compresslevel=1), Path(folder, "large.ffm.gz")),
        }

        def fit(path: Path, capped: bool) -> Footprint:
            return fresh(SUBJECT, partial(_fit_here, path, files.validation, rows, capped), cpus)

        rounds = [
            (fit(paths["plain"], False), {form: fit(path, True) for form, path in paths.items()})
            for _ in range(math.ceil(runs / RUNS_PER_ROUND))
        ]
    findings: list[Finding] = []
    for form in paths:
        label = f"{LABEL}, {form}"
        pairs = [Pair(capped[form].outcome, whole.outcome) for whole, capped in rounds]
        findings += (
            _peak(f"{label}, peak MB", [capped[form] for _, capped in rounds]),
            races.speed(f"{label}, speed per example", pairs, OTHER, None),
            races.added_loss(label, pairs, OTHER),
        )
    return findings


def _repeated(content: bytes, path: Path) -> Path:
    with path.open("wb") as file:
        file.writelines([content] * COPIES)
    return path


def _fit_here(path: Path, validation: Path, rows: int, capped: bool) -> Footprint:
    """The outcome's time is that of one example."""
    model = classifier(epochs=1, n_jobs=1, buffer_size=BUFFER if capped else BUFFER_FOR_ALL)
    if capped:
        resident.cap(CAP)
    before = resident.now()
    with timed() as outcome:
        model.fit(path)
    peak = resident.peak() - before
    outcome.seconds /= rows
    outcome.loss = examples.log_loss(model.predict_proba(validation)[:, 1], validation)
    with TemporaryDirectory() as folder:
        model.save(saved := Path(folder, "model"))
        with safe_open(saved, "numpy") as tensors:
            features, fields, latent_dim = tensors.get_slice("latent").get_shape()
    # As in the table of docs/ffm.md. It takes 24 bytes to find a feature.
    weights, sums = 4 * (fields * latent_dim + 1) + 24, 4 * (fields + 1)
    return Footprint(outcome, peak, features * weights, features * sums)


def _peak(label: str, fits: list[Footprint]) -> Finding:
    worst = max(fits, key=lambda fit: fit.peak)
    ceiling = round((worst.model + worst.sums + BUFFERS_ALLOWED * BUFFER) / 1e6)
    cells = f"{worst.peak / 1e6:.0f} MB", f"the model {worst.model / 1e6:.0f} MB"
    return Finding(label, worst.peak / 1e6, len(fits), *cells, ceiling=ceiling, digits=0)
