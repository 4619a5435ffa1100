"""The settings of a training, from its flags and from the model that it continues."""

from __future__ import annotations

from typing import Any

from lanekit import _native
from lanekit._shell.arguments import Arguments, UsageError
from lanekit.ffm._model import DEFAULTS, Model, Settings

LIBFFM_EPOCHS = 15
"""The passes if neither `-t` nor early stopping chooses their number."""


def choose(given: Arguments, earlier: Model | None) -> Settings:
    """Every setting. A bad one is refused here, before any data is read."""
    base = _native.Ffm(dict(DEFAULTS)).settings if earlier is None else earlier.settings
    chosen = {name: it for name in base if (it := getattr(given, name, None)) is not None}
    if given.regression:
        chosen["objective"] = "regression"
    if earlier is not None:
        _require_same_shape(given, chosen, base)
    settings = base | chosen | _stopping(given, base)
    try:
        _native.Ffm(settings)
    except ValueError as error:
        raise UsageError(error) from None
    return settings


def _require_same_shape(given: Arguments, chosen: Settings, fitted: Settings) -> None:
    for name, flag, how in (
        ("objective", "--regression", "as a classifier"),
        ("normalize", "--no-norm", "without it"),
        ("latent_dim", given.flag("latent_dim"), f"with {fitted['latent_dim']}"),
    ):
        if chosen.get(name, fitted[name]) != fitted[name]:
            raise UsageError(f"{flag} cannot change {given.earlier}, which was fitted {how}")


def _stopping(given: Arguments, base: Settings) -> dict[str, Any]:
    """`epochs`, `patience` and `validation_fraction`."""
    sources = ["validation", "watched", "validation_fraction"]
    if len(flags := [given.flag(it) for it in sources if getattr(given, it) is not None]) > 1:
        raise UsageError(f"{flags[0]} and {flags[1]} each choose the validation set; give only one")
    has_file, is_fresh = (given.validation, given.watched) != (None, None), given.earlier is None

    share = given.validation_fraction
    if share and not is_fresh:
        raise UsageError("--continue holds out no share; give --validation FILE instead")
    if share is None:
        holds_out = is_fresh and not has_file and given.epochs is None
        share = DEFAULTS["validation_fraction"] if holds_out else 0.0
    is_validated = has_file or share != 0
    for name in ("auto_stop", "patience", "metric"):
        if getattr(given, name) and not is_validated:
            ways = "-p FILE, --validation FILE" + " or --validation-fraction X" * is_fresh
            raise UsageError(f"{given.flag(name)} needs a validation set: {ways}")

    if given.patience is not None:
        patience = given.patience
    elif given.auto_stop:
        patience = 1
    elif given.watched is not None:
        patience = 0
    else:
        patience = base["patience"] or DEFAULTS["patience"]

    if given.epochs is not None:
        epochs = given.epochs
    elif is_validated and patience > 0 and given.watched is None:
        epochs = DEFAULTS["epochs"]
    else:
        epochs = LIBFFM_EPOCHS if is_fresh or has_file else 1
    return {"epochs": epochs, "patience": patience, "validation_fraction": share}
