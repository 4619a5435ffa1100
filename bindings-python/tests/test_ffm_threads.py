"""Workers, the GIL and Ctrl-C."""

import _thread
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest

from shop import bits, classifier, clicks, regressor, state

X, Y = clicks()
# Enough fields to give several workers something to do.
WIDE = np.random.default_rng(0).integers(0, 4, (1000, 24))


@pytest.mark.parametrize("make", [classifier, regressor])
def test_n_jobs_changes_no_bit(make):
    y = WIDE[:, 0] == WIDE[:, 1]

    def run(jobs):
        model = make(n_jobs=jobs, validation_fraction=0.1, epochs=2).fit(WIDE, y)
        return state(model.partial_fit(WIDE[::-1], y[::-1])), bits(model, np.tile(WIDE, (5, 1)))

    assert run(1) == run(2) == run(-1) == run(None) == run(-99) == run(5)


def test_many_threads_predict_at_once():
    model = classifier(n_jobs=2).fit(X, Y)
    parts = [X[start:] for start in range(0, 600, 15)]
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda part: bits(model, part), parts))
    assert found == [bits(model, part) for part in parts]


@contextmanager
def ctrl_c_within(native_method):
    """Presses Ctrl-C from another thread, which can run only once that method has let go of the
    GIL. Fails unless the method itself then ends in an exception."""
    entered, events = threading.Event(), []

    def profile(_frame, event, function):
        if event.startswith("c_") and function.__qualname__ == f"Ffm.{native_method}":
            events.append(event)
            entered.set()

    def press():
        entered.wait()
        if events == ["c_call"]:
            _thread.interrupt_main()

    thread, interval = threading.Thread(target=press), sys.getswitchinterval()
    thread.start()
    sys.setswitchinterval(1000)
    sys.setprofile(profile)
    try:
        with pytest.raises(KeyboardInterrupt):
            yield
    finally:
        sys.setprofile(None)
        sys.setswitchinterval(interval)
        entered.set()
        thread.join()
    assert events == ["c_call", "c_exception"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_ends_a_fit_and_leaves_the_earlier_one(jobs):
    model = classifier().fit(X, Y)
    before = state(model)
    with ctrl_c_within("train"):
        model.set_params(epochs=10**9, n_jobs=jobs).fit(WIDE, WIDE[:, 0] > 1)
    assert state(model) == before


@pytest.fixture(scope="module")
def slow():
    """A model and rows that take it many seconds."""
    model = regressor(latent_dim=4096, epochs=1).fit(WIDE[:2].astype(str), [0, 1])
    return model, np.tile(WIDE, (60, 1))


def test_ctrl_c_ends_a_partial_fit_and_leaves_the_model(slow):
    model, rows = slow
    before = state(model)
    with ctrl_c_within("train"):
        model.partial_fit(rows, rows[:, 0])
    assert state(model) == before


def test_ctrl_c_ends_a_prediction(slow):
    model, rows = slow
    before = bits(model, rows[:5])
    with ctrl_c_within("respond"):
        model.predict(rows)
    assert bits(model, rows[:5]) == before
