"""Workers, the GIL and Ctrl-C."""

import _thread
import pickle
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


class Paused:
    """Rows whose reading calls a function, and so in the midst of the call that has them."""

    def __init__(self, meanwhile):
        self.meanwhile = meanwhile

    def __array__(self, dtype=None, copy=None):
        self.meanwhile()
        return X.to_numpy()


@pytest.mark.parametrize("in_thread", [True, False])
def test_a_call_that_meets_a_partial_fit_is_refused_and_harms_nothing(in_thread, tmp_path):
    model, alone, refused = classifier().fit(X, Y), classifier().fit(X, Y), []

    def refuse(cause, function, *arguments):
        with ThreadPoolExecutor(1) as pool, pytest.raises(RuntimeError, match=cause):
            pool.submit(function, *arguments).result() if in_thread else function(*arguments)
        refused.append(function)

    def during_a_fit():
        cause = "the model is being fitted by a call that has not returned"
        refuse(cause, model.predict, X)
        refuse(cause, model.predict_proba, X)
        refuse(cause, model.save, tmp_path / "model")
        refuse(cause, pickle.dumps, model)
        refuse(cause, model.partial_fit, X.assign(user="new"), Y)

    model.predict(Paused(lambda: refuse("is being used", model.partial_fit, X, Y)))
    model.partial_fit(Paused(during_a_fit), Y)
    assert len(refused) == 6
    assert state(model) == state(alone.partial_fit(X, Y))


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
