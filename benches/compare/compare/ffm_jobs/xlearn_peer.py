"""xLearn's jobs, through its Python package. Each takes over the process that it runs in."""

import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from compare import mlnet_app
from compare.scaling.examples import CLICK_SETTINGS, Examples, log_loss
from compare.scaling.job import Outcome, timed

NAME = "xLearn"


def install() -> str:
    """Returns the folder that holds the package. The first use builds it."""
    return mlnet_app.script("benches/compare/fetch-xlearn", sys.executable)


def fit(package: str, files: Examples, epochs: int, threads: int, saved: Path) -> Outcome:
    """Times the fit and the save, and then takes the loss on the validation file."""
    xlearn = _imported(package)
    settings = {
        "task": "binary",
        "k": CLICK_SETTINGS["latent_dim"],
        "lr": CLICK_SETTINGS["learning_rate"],
        "lambda": CLICK_SETTINGS["lambda_latent"],
        "epoch": epochs,
        "nthread": threads,
    }
    with _uncached(files.training) as training, _uncached(files.validation) as validation:
        model = xlearn.create_ffm()
        model.setTrain(training)
        if files.validates:
            model.setValidate(validation)
        model.disableEarlyStop()
        with timed() as outcome:
            model.fit(settings, str(saved))
    with TemporaryDirectory() as folder:
        predict(package, saved, files.validation, out := Path(folder, "predictions"))
        outcome.loss = log_loss(np.loadtxt(out), files.validation)
    return outcome


def predict(package: str, saved: Path, data: Path, out: Path) -> Outcome:
    """Loads, reads and writes. It starts a thread for each CPU, whatever its settings say."""
    model = _imported(package).create_ffm()
    with _uncached(data) as link:
        model.setTest(link)
        model.setSigmoid()
        with timed() as outcome:
            model.predict(str(saved), str(out))
    return outcome


@contextmanager
def _uncached(path: Path) -> Iterator[str]:
    """A link in an empty folder. xLearn leaves a binary copy beside a file, and would reuse it."""
    with TemporaryDirectory() as folder:
        (link := Path(folder, path.name)).symlink_to(path)
        yield str(link)


def _imported(package: str) -> Any:
    """xLearn needs `USER`, and its native code prints its progress."""
    os.environ.setdefault("USER", "lanekit")
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), sys.stdout.fileno())
    sys.path.append(package)
    return importlib.import_module("xlearn")
