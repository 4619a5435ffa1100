"""The examples that the factorization machine is fitted to, as libffm files."""

import csv
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from compare import mlnet_app, store
from compare.checks import CheckError
from compare.word2vec import corpora


class Examples(NamedTuple):
    """A file to fit to, and one to judge the model on."""

    training: Path
    validation: Path
    validates: bool
    """Whether the fit is given the second file too."""

    def copied_to(self, folder: Path, limit: int | None) -> Self:
        """With a copy of the training file, cut short after `limit` entries unless that is None."""
        text = corpora.write(folder / "training.ffm", corpora.read_lines(self.training, limit))
        return self._replace(training=text.path)


def labels(path: Path) -> NDArray[np.bool_]:
    """Whether each example of a file is positive."""
    with path.open("rb") as file:
        return np.array([line.startswith(b"1") for line in file])


def log_loss(probabilities: ArrayLike, path: Path) -> float:
    """The mean over the examples of a file."""
    positive, found = labels(path), np.asarray(probabilities, np.float64)
    if found.shape != positive.shape or not np.all((found >= 0) & (found <= 1)):
        raise CheckError(f"the predictions are not one probability for each line of {path.name}")
    return float(-np.log(np.where(positive, found, 1 - found)).mean())


def clicks() -> Examples:
    """Made-up clicks in 39 fields: 300,000 rows to fit to, and 30,000 more."""
    return Examples(
        store.file("clicks-training.ffm", partial(_write_clicks, seed=1, rows=300_000)),
        store.file("clicks-validation.ffm", partial(_write_clicks, seed=2, rows=30_000)),
        validates=True,
    )


def adult() -> Examples:
    """The Adult census data, encoded as in bindings-csharp/MlNet/Adult.cs."""
    return Examples(
        store.file("adult-training.ffm", partial(_write_adult, "adult.data")),
        store.file("adult-validation.ffm", partial(_write_adult, "adult.test")),
        validates=False,
    )


CLICK_SETTINGS = {
    "latent_dim": 4,
    "learning_rate": 0.2,
    "lambda_linear": 2e-5,
    "lambda_latent": 2e-5,
}
"""What the clicks are fitted with."""

CLICK_VALUES = np.geomspace(4, 50_000, 39).round().astype(np.int64)
"""The number of values of each field."""


def _write_clicks(path: Path, seed: int, rows: int) -> None:
    """Each value has four hidden numbers, which are the same for every seed.

    The first acts alone. Number k acts through its product with that of the field k further on.
    """
    hidden = np.random.default_rng(0).uniform(-1, 1, (4, CLICK_VALUES.sum()))
    rng = np.random.default_rng(seed)
    # Low values are by far the commonest, as among the ids of a click log.
    values = CLICK_VALUES ** rng.random((rows, len(CLICK_VALUES))) ** 1.5
    features = CLICK_VALUES.cumsum() - CLICK_VALUES + values.astype(np.int64)

    logits = -1 + 0.3 * hidden[0][features].sum(axis=1)
    for k in 1, 2, 3:
        numbers = hidden[k][features]
        logits += 0.4 * (numbers * np.roll(numbers, -k, axis=1)).sum(axis=1)
    clicked = rng.random(rows) < 1 / (1 + np.exp(-logits))

    line = " ".join(["%d", *(f"{field}:%d:1" for field in range(len(CLICK_VALUES)))])
    np.savetxt(path, np.column_stack([clicked, features]), line)


ADULT_FIELDS = 14
ADULT_SCALED = 2
"""The field `fnlwgt`, which is divided by its greatest value. The others are one-hot."""


def _write_adult(name: str, path: Path) -> None:
    """The training rows number the features. A value that they lack gives no entry."""
    folder = Path(mlnet_app.script("scripts/fetch-mlnet", "adult"))
    training = _read_adult(folder / "adult.data")
    greatest = max(float(row[ADULT_SCALED]) for row in training)
    one_hot = (it for row in training for it in enumerate(row[:-1]) if it[0] != ADULT_SCALED)
    features = {pair: number for number, pair in enumerate(dict.fromkeys(one_hot), 1)}

    with path.open("w") as file:
        for *values, income in _read_adult(folder / name):
            entries = [
                f"{field}:{features[field, value]}:1"
                for field, value in enumerate(values)
                if (field, value) in features
            ]
            scaled = float(values[ADULT_SCALED]) / greatest
            entries.insert(ADULT_SCALED, f"{ADULT_SCALED}:0:{scaled:.6g}")
            print(int(">50K" in income), *entries, file=file)


def _read_adult(path: Path) -> list[list[str]]:
    with path.open(newline="") as file:
        return [row for row in csv.reader(file) if len(row) == ADULT_FIELDS + 1]
