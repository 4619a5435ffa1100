"""Who holds the GIL, and when."""

import sys
import threading
import time
from contextlib import contextmanager

import numpy as np
import pytest

import lanekit
from lanekit._native import Scorer, Trainer, Workers
from lanekit.gensim._models.calls import Kernel, Reading
from lanekit.gensim._models.paths import paths_of
from lanekit.gensim._models.trainers import Tables
from support import HS, LEE, LEE_WORDS, untrained, write

SENTENCE = [word for words in LEE for word in words]
SKIP_GRAM = Kernel(skip_gram=True, compute_loss=False)


@contextmanager
def other_thread(action):
    """Runs `action` whenever the GIL is free. Python never takes it from a thread by force."""

    def repeat():
        while not done.is_set():
            action()
            time.sleep(1e-4)

    done, interval = threading.Event(), sys.getswitchinterval()
    thread = threading.Thread(target=repeat)
    sys.setswitchinterval(1000)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        sys.setswitchinterval(interval)


@pytest.mark.parametrize("call", ["batch", "jobs", "file", "score"])
def test_long_calls_release_it(call, tmp_path):
    model, path = untrained(sg=1, window=20, **HS), write(tmp_path / "lee", LEE)
    paths = paths_of(model)
    trainer, scorer = Trainer(model, Tables(paths, None, False), False), Scorer(model, paths)
    workers, job = Workers(), trainer.subsample(LEE, 0.025, 1, 0)
    work = {
        "batch": lambda: workers.train_batch(trainer, SKIP_GRAM, LEE, 0.025),
        "jobs": lambda: workers.train_jobs(trainer, SKIP_GRAM, [job], LEE_WORDS),
        "file": lambda: workers.train_file(
            trainer, SKIP_GRAM, Reading(path, 0, 0, None, LEE_WORDS)
        ),
        "score": lambda: scorer.score(True, SENTENCE),
    }[call]
    turns = []
    # A worker may read a job's counts while another trains it.
    with other_thread(lambda: turns.append(job.kept)):
        turns.clear()
        work()
        assert turns


def test_a_batch_keeps_it_until_all_draws_are_made():
    def position():
        return model.random.get_state()[1][0], model.random.get_state()[2]

    model, seen = untrained(sg=1), set()
    trainer = Trainer(model, Tables(None, None, False), False)
    with other_thread(lambda: seen.add(position())):
        seen.clear()
        Workers().train_batch(trainer, SKIP_GRAM, LEE, 0.025)
        assert seen == {position()}


def turns_during(work, repeats):
    turns = []
    with other_thread(lambda: turns.append(1)):
        turns.clear()
        for _ in range(repeats):
            work()
            if turns:
                break
        return len(turns)


@pytest.mark.parametrize(
    "call",
    [
        "softmax",
        "softmax_backward",
        "add",
        "gradient",
        "linear",
        "from_blocks",
        "attention",
        "rms_norm",
        "rotary",
        "rotary_tables",
        "gated_activation",
    ],
)
@pytest.mark.parametrize(("rows", "released"), [(2, False), (4096, True)])
def test_only_large_arrays_release_it(call, rows, released):
    x, out = np.ones((2, rows, 64), np.float32)
    layer = lanekit.Linear(np.ones((64, 64)))
    work = {
        "softmax": lambda: lanekit.softmax(x, out=out),
        "softmax_backward": lambda: lanekit.softmax_backward(x, x, out=out),
        "add": lambda: lanekit.add(x, x, out),
        "gradient": lambda: lanekit.divide_backward(x, 2, x, out=(out, None), accumulate=True),
        "linear": lambda: layer(x, out=out),
        "from_blocks": lambda: lanekit.Linear.from_blocks(x, storage="float32"),
        "attention": lambda: lanekit.attention(x[None, :1], x[None], x[None], out=out[None, :1]),
        "rms_norm": lambda: lanekit.rms_norm(x, out=out),
        "rotary": lambda: lanekit.rotary(x, x[:, :32], x[:, 32:], out=out),
        "rotary_tables": lambda: lanekit.rotary_tables(rows, 4),
        "gated_activation": lambda: lanekit.gated_activation(x, x, out=out),
    }[call]
    assert bool(turns_during(work, 5000)) == released
