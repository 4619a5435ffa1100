"""`lanekit ffm train`."""

from __future__ import annotations

import os
import sys
from contextlib import nullcontext

from lanekit._shell import csv_data, files, settings
from lanekit._shell.arguments import Arguments, UsageError
from lanekit._shell.messages import listed, quoted
from lanekit.ffm._encoding import Categories, Knots, TableEncoding
from lanekit.ffm._model import Labelled, Model, Settings
from lanekit.ffm._reports import Display, Listener, Report
from lanekit.ffm._values import text_of

Job = tuple[Model, Labelled, Labelled | None]
"""A model with its training set and its validation set."""


def train(given: Arguments) -> None:
    output = os.path.basename(given.data) + ".model" if given.model is None else given.model
    inputs = {"TRAIN": given.data, "--validation": given.validation, "-p": given.watched}
    files.check(inputs, "MODEL", output)
    earlier = None if given.earlier is None else Model.load(given.earlier)
    with_sums = bool(given.checkpoint) or (earlier is not None and earlier.native.has_sums)
    chosen = settings.choose(given, earlier)
    prepare = _read_csv if csv_data.is_csv(given, earlier, given.earlier) else _name_files

    stream, is_classifier = files.stream_beside(output), chosen["objective"] == "classification"
    display = None if given.quiet else Display(is_classifier, chosen["epochs"], stream, sys.stderr)
    epochs: list[Report] = []

    def listen(report: Report) -> None:
        if report.epoch_done:
            epochs.append(report)
        if display is not None:
            display(report)

    with display or nullcontext():
        model, training, validation = prepare(given, chosen, earlier, listen)
        before, more_epochs = model.native.epoch_count, chosen["epochs"] if earlier else None
        model.train(chosen, training, validation, more_epochs, listen)
    with files.destination(output) as path:
        model.save(path, with_sums)

    if not given.quiet:
        lines = _describe_columns(model)
        if chosen["patience"] > 0 and epochs[-1].validation_loss is not None:
            lines.append(f"kept epoch {model.native.epoch_count - before} of {len(epochs)}")
        print(*lines, f"saved {output}", sep="\n", file=stream, flush=True)


def _validation_path(given: Arguments) -> str | None:
    path: str | None = given.validation or given.watched
    return path


def _name_files(given: Arguments, chosen: Settings, earlier: Model | None, _: Listener) -> Job:
    """libffm files are read by the native model."""
    training, path = Labelled(given.data), _validation_path(given)
    return earlier or Model.new(chosen, training), training, Labelled(path) if path else None


def _read_csv(given: Arguments, chosen: Settings, earlier: Model | None, listen: Listener) -> Job:
    data = csv_data.read(given.data, given, earlier, listen, is_training_set=True)
    model = earlier or data.new_model(chosen)
    model.label = data.label
    assert isinstance(model.encoding, TableEncoding)
    for at, place in enumerate(data.roles.features):
        if (name := data.names[place]) in data.categorical:
            if isinstance(model.encoding.columns[at], Knots):
                raise UsageError(f"--categorical cannot change {quoted(name)}, fitted as numbers")
            model.encoding.columns[at] = model.encoding.columns[at] or Categories()
    training, path = data.labelled(model), _validation_path(given)
    if path is None:
        return model, training, None
    return model, training, csv_data.read(path, given, model, listen).labelled(model)


def _describe_columns(model: Model) -> list[str]:
    """How a CSV file was understood, so that the user sees an id that was taken for a number."""
    if not isinstance(encoding := model.encoding, TableEncoding):
        return []
    names, lines = encoding.names or list(map(str, range(encoding.width))), []
    for title, kind in (("numbers", Knots), ("categories", Categories)):
        if own := [names[at] for at, it in enumerate(encoding.columns) if isinstance(it, kind)]:
            lines.append(f"{title}: {listed(own, most=20)}")
    if model.classes is not None:
        lines.append(f"predicts the probability of {quoted(text_of(model.classes[1]))}")
    return lines
