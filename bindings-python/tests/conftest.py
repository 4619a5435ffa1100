import signal

import pytest

import lanekit


@pytest.fixture(autouse=True)
def enabled():
    lanekit.gensim.enable()
    yield
    lanekit.gensim.disable()


@pytest.fixture(autouse=True)
def ctrl_c_raises():
    """A shell starts a background job with SIGINT ignored, and Python leaves it so."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)
