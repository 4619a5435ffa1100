"""`lanekit ffm predict`."""

from __future__ import annotations

import math
import sys
from contextlib import nullcontext

from lanekit._shell import csv_data, files
from lanekit._shell.arguments import Arguments
from lanekit.ffm._model import Labelled, Model
from lanekit.ffm._reports import Display


def predict(given: Arguments) -> None:
    files.check({"DATA": given.data, "MODEL": given.model}, "OUT", given.out)
    model = Model.load(given.model)
    stream, is_classifier = files.stream_beside(given.out), model.classes is not None
    # On a terminal, the bar would mix with predictions that go there too.
    has_bar = not given.quiet and not (files.is_stdout(given.out) and sys.stdout.isatty())
    with Display(is_classifier, 1, stream, sys.stderr) if has_bar else nullcontext() as display:
        rows = Labelled(given.data)
        if csv_data.is_csv(given, model, given.model):
            data = csv_data.read(given.data, given, model, display)
            rows = data.without_blank_labels().labelled(model)
        with files.destination(given.out) as path:
            scores = model.predict_to_file(rows, path, given.workers, display)
    if not given.quiet and not math.isnan(scores.loss):
        print(scores.describe(is_classifier), file=stream, flush=True)
