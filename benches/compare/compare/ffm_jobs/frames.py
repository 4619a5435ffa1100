"""`FFMClassifier.fit` from a pandas DataFrame of strings, beside the same call on a libffm file.

Only that call is timed, without validation, and the contenders take turns in this process. The
frame is in memory already, as `read_csv` leaves it: each cell is the number of a feature, as text.
"""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from compare.ffm_jobs.estimator import classifier
from compare.native import Libraries
from compare.scaling import examples, races
from compare.scaling.cores import Cores
from compare.scaling.job import Outcome, timed
from compare.scaling.races import Pair
from compare.scaling.trainers import EPOCHS
from compare.word2vec import package
from compare.workload import Finding

LABEL = "A DataFrame of strings"
OTHER = "the file"

STORAGES = {"Arrow strings": "pyarrow", "Python strings": "python"}
"""pandas keeps strings in the first way where pyarrow is installed, and else in the second."""
WORKERS = {"one worker": 1, "two workers": 2}


def fitting(libraries: Libraries, floor: float, runs: int, limit: int | None) -> list[Finding]:
    """Each model is judged on the validation rows, in the form that it was fitted to."""
    package.install()
    cores, findings = Cores(libraries.driver), []

    def fit(workers: int, training: tuple[object, ...], validation: object) -> Outcome:
        model = classifier(epochs=EPOCHS, n_jobs=workers)
        with timed() as outcome:
            model.fit(*training)
        outcome.loss = examples.log_loss(model.predict_proba(validation)[:, 1], files.validation)
        return outcome

    with cores.confining(), TemporaryDirectory() as folder:
        files = examples.clicks().copied_to(Path(folder), limit)
        labels = examples.labels(files.training).astype(int)
        trainings, validations = _frames(files.training), _frames(files.validation)
        every_pair = []
        for count, workers in WORKERS.items():
            pairs: dict[str, list[Pair]] = {name: [] for name in STORAGES}
            for _ in range(runs):
                from_file = fit(workers, (files.training,), files.validation)
                for name, own in pairs.items():
                    from_frame = fit(workers, (trainings[name], labels), validations[name])
                    own.append(Pair(from_frame, from_file))
            for name, own in pairs.items():
                findings.append(races.speed(f"{name}, {count}", own, OTHER, floor))
                every_pair += own
    return [*findings, races.added_loss(LABEL, every_pair, OTHER)]


def _frames(path: Path) -> dict[str, pd.DataFrame]:
    """A file of clicks in each of the `STORAGES`. Every row has each field once, and in order."""
    names = [f"field {number}" for number in range(len(examples.CLICK_VALUES))]
    # After the label come a field, a feature and a value in turn.
    features = range(2, 3 * len(names), 3)
    cells = BytesIO(path.read_bytes().replace(b":", b" "))
    frame = pd.read_csv(cells, sep=" ", header=None, usecols=features, dtype=object)
    frame.columns = names
    return {name: frame.astype(pd.StringDtype(it, np.nan)) for name, it in STORAGES.items()}
