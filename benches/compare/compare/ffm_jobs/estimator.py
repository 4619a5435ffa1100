"""The Python package's classifier, with the clicks' settings. The package must be installed."""

import importlib
from typing import Any

from compare.scaling.examples import CLICK_SETTINGS


def classifier(**settings: int) -> Any:
    """It holds no rows out, and runs every epoch."""
    make = importlib.import_module("lanekit").FFMClassifier
    return make(**CLICK_SETTINGS, validation_fraction=0, patience=0, random_state=1, **settings)
