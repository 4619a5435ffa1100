"""The interpreter exits cleanly while daemon threads are inside calls."""

import pytest

from support import run_python

PROGRAM = """
import sys, threading, time
import numpy as np
import lanekit

class Slow:
    '''Gives up the GIL in Python code that lanekit calls.'''
    def __array__(self, dtype=None, copy=None):
        time.sleep(0.001)
        return x
    def __index__(self):
        time.sleep(0.001)
        return 0

class Lingering:
    '''Keeps the interpreter in its shutdown until each thread has asked for the GIL.'''
    def __del__(self, sleep=time.sleep):
        sleep(0.3)

def repeat():
    while True:
        running.set()
        {call}

x, running = np.ones((256, 256), np.float32), threading.Event()
layer = lanekit.Linear(x)
{setup}
for _ in range(2):
    threading.Thread(target=repeat, daemon=True).start()
running.wait()
time.sleep(0.2)
sys.modules["lingering"] = Lingering()
print("done")
"""

GENSIM = """
from gensim.models import Word2Vec
from gensim.test.utils import datapath
lanekit.gensim.enable()
path = datapath("lee_background.cor")
sentences = [line.split() for line in open(path)]
model = Word2Vec(sentences, hs=1, epochs=1)
"""


@pytest.mark.parametrize(
    "call",
    [
        "lanekit.softmax(x)",
        "lanekit.softmax(Slow())",
        "lanekit.softmax(x, Slow())",
        "lanekit.softmax_backward(x, Slow())",
        "lanekit.add(x, Slow())",
        "lanekit.add(x, x, b_scale=Slow())",
        "lanekit.divide_backward(x, x[0], Slow())",
        "lanekit.Linear(x.T)",
        "layer(Slow())",
        "layer(x, axis=Slow())",
        "lanekit.Linear.from_blocks(Slow(), storage='float32').to_blocks()",
        "lanekit.attention(x[None], x[None], x[None], scale=Slow(), mask=Slow())",
    ],
)
def test_array_functions(call):
    assert run_python(PROGRAM.format(setup="", call=call)) == "done"


GREENLETS = """
import ctypes, os, threading, time
import greenlet, numpy as np, lanekit

class Switching:
    def __array__(self, dtype=None, copy=None):
        greenlet.getcurrent().parent.switch()
        return np.ones(2)

def work():
    calls = [greenlet.greenlet(lambda: lanekit.softmax(Switching())) for _ in range(2)]
    for call in calls * 2:
        call.switch()
    ctypes.CDLL(None).pthread_exit(None)

thread = threading.Thread(target=work, daemon=True)
thread.start()
while os.path.exists(f"/proc/self/task/{thread.native_id}"):
    time.sleep(0.01)
print("done")
"""


def test_calls_that_end_out_of_order_leave_no_handler_behind():
    assert run_python(GREENLETS) == "done"


@pytest.mark.parametrize(
    "call",
    [
        "model.train(sentences, total_examples=300, epochs=999)",
        "Word2Vec(corpus_file=path, epochs=999)",
        "Word2Vec(sentences * 9, sg=1, epochs=999)",
        "model.score(sentences, 300)",
    ],
)
def test_gensim(call):
    assert run_python(PROGRAM.format(setup=GENSIM, call=call)) == "done"


FFM = """
ids = np.random.default_rng(0).integers(0, 4, (500, 12))
model = lanekit.FFMRegressor(epochs=1, n_jobs=2).fit(ids, ids[:, 0])
endless = dict(epochs=10**9, patience=0, n_jobs=2)
calls = [lambda: model.predict(ids), lambda: lanekit.FFMRegressor(**endless).fit(ids, ids[:, 0])]
own = threading.local()
"""


def test_the_factorization_machine():
    call = "own.call = getattr(own, 'call', None) or calls.pop(); own.call()"
    assert run_python(PROGRAM.format(setup=FFM, call=call)) == "done"
