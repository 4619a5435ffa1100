"""Two or more workers give the same bits, whatever their number."""

import gc
import itertools
import logging
import os
import random
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from gensim.models import Word2Vec

import lanekit
from support import (
    HS,
    LEE,
    LEE_WORDS,
    AfterEpoch,
    assert_same,
    run_python,
    train,
    trained,
    untrained,
    write,
)
from topics import LENGTH, TEXT, WORDS, accuracy, new_model, outcome

SETTINGS = {
    "cbow": {},
    "sum": {"cbow_mean": 0, "shrink_windows": False},
    "sg": {"sg": 1},
    "sg-all-words": {"sg": 1, "sample": 0, "negative": 2, "window": 1},
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return write(tmp_path_factory.mktemp("topics") / "text", TEXT)


@pytest.fixture(params=["iterable", "file"])
def corpus(request, path):
    return path if request.param == "file" else TEXT


@pytest.mark.parametrize("settings", SETTINGS.values(), ids=SETTINGS)
def test_any_count_gives_the_same_bits(settings, corpus):
    outcomes = {outcome(new_model(workers, **settings), corpus) for workers in (2, 2, 3, 8)}
    assert len(outcomes) == 1
    assert outcome(new_model(2, **settings, seed=2), corpus) not in outcomes


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
@pytest.mark.parametrize("sg", [0, 1])
def test_one_cpu_gives_the_same_bits(sg, path):
    code = f"""
import os, sys, zlib
os.sched_setaffinity(0, list(os.sched_getaffinity(0))[: int(sys.argv[1])])
sys.path.insert(0, {str(Path(__file__).parent)!r})
import lanekit, topics
lanekit.gensim.enable()
for corpus in topics.TEXT, {path!r}:
    model = topics.new_model(4, sg={sg})
    print(topics.outcome(model, corpus)[:2], zlib.crc32(model.wv.vectors))
"""
    assert run_python(code, 1) == run_python(code, 4)


@pytest.mark.parametrize("batch_words", [LENGTH, 700, 25_000, 10**6])
@pytest.mark.parametrize("sg", [0, 1])
def test_any_size_of_job(batch_words, sg):
    models = [new_model(workers, sg=sg, sample=0) for workers in (2, 5)]
    for model in models:
        model.batch_words = batch_words
    first, second = (outcome(model, total_words=None, total_examples=len(TEXT)) for model in models)
    assert first == second
    assert first[0] == (2 * WORDS, 2 * WORDS)


@pytest.mark.parametrize("is_hooked", [False, True])
def test_an_empty_first_job_does_not_make_the_epoch_look_short(is_hooked):
    """gensim makes one if the first sentence is too long. A short epoch would get one thread."""

    class Hooked(Word2Vec):
        def _do_train_job(self, *arguments):
            return super()._do_train_job(*arguments)

    def work(**totals):
        model = new_model(2, Hooked if is_hooked else Word2Vec, sg=1, sample=0, min_alpha=0.025)
        return outcome(model, text, epochs=1, **totals)

    text = np.reshape(TEXT, (-1, 15_000)).tolist()
    assert work(total_words=None, total_examples=len(text)) == work(total_words=WORDS)


def test_a_title_does_not_make_the_vocabularys_own_text_look_short():
    def work(total_words):
        model = Word2Vec(vector_size=8, window=2, sg=1, workers=2)
        model.build_vocab(text)
        return outcome(model, text, 1, total_examples=model.corpus_count, total_words=total_words)

    text = [["title"], *np.reshape(TEXT, (-1, 15_000)).tolist()]
    assert work(None) == work(WORDS + 1)


def test_workers_that_finish_out_of_order():
    class Slow(list):
        """Its words are looked up by a worker, which now and then loses its turn there."""

        def __iter__(self):
            if random.random() < 0.002:
                time.sleep(0.01)
            return super().__iter__()

    assert outcome(new_model(6), list(map(Slow, TEXT))) == outcome(new_model(2))


@pytest.mark.parametrize("settings", [{}, {"sg": 1}, {"hs": 1}, {"sg": 1, "hs": 1}], ids=str)
def test_they_learn_as_one_worker_does(settings, corpus):
    one, three = (new_model(workers, sample=0, alpha=0.1, **settings) for workers in (1, 3))
    loss = [outcome(model, corpus, epochs=3)[1] for model in (one, three)]
    assert min(accuracy(one), accuracy(three)) > 0.95
    assert loss[1] == pytest.approx(loss[0], rel=0.15)


@pytest.mark.parametrize("batch_words", [100, 10_000, 50_000])
@pytest.mark.parametrize("count", [2000, 200_000])
def test_each_word_takes_the_rate_of_its_job(batch_words, count):
    """With frozen, equal and tiny inputs, a word's output vector shows the rate that it got."""
    words = [f"w{number}" for number in range(count)]

    def rates(workers):
        model = Word2Vec(vector_size=1, negative=1, sample=0, min_count=1, alpha=1, min_alpha=0.2)
        model.workers, model.batch_words = workers, batch_words
        model.build_vocab_from_freq({"spare": 2} | dict.fromkeys(words, 1))
        model.cum_table[:], model.wv.vectors[:], model.wv.vectors_lockf[:] = 1, 1e-9, 0
        model.train(np.reshape(words, (-1, 25)).tolist(), total_words=count, epochs=1)
        return model.syn1neg[1:]

    np.testing.assert_allclose(rates(3), rates(1), rtol=0.011)


@pytest.mark.parametrize("sg", [0, 1])
def test_lock_factors(sg, corpus):
    model = new_model(3, sg=sg)
    model.wv.vectors_lockf = np.resize(np.float32([0, 0.5, 1]), len(model.wv))
    before = model.wv.vectors.copy()
    outcome(model, corpus)
    frozen, half, whole = (np.abs(model.wv.vectors - before)[at::3].mean() for at in range(3))
    assert frozen == 0
    assert half == pytest.approx(whole / 2, rel=0.1)


def test_an_epoch_is_whole_at_its_callback(corpus):
    def look(model):
        seen.append((model.wv.vectors.tobytes(), model.get_latest_training_loss()))

    seen, once = [], new_model(2, min_alpha=0.025)
    outcome(new_model(3, min_alpha=0.025), corpus, epochs=1, callbacks=[AfterEpoch(look)])
    outcome(once, corpus, epochs=1)
    look(once)
    assert seen[0] == seen[1]


def test_continued_training(corpus):
    def work(workers):
        model, more = new_model(workers, sg=1), [[f"{w}!" for w in s] for s in TEXT[:4000]]
        first = outcome(model, corpus)
        model.build_vocab(more, update=True)
        short = outcome(model, more[:3], total_words=3 * LENGTH)
        return first, short, outcome(model, more, total_words=4000 * LENGTH)

    assert work(2) == work(4)


def test_each_epoch_draws_anew(corpus):
    model = new_model(2)
    assert len({outcome(model, corpus, epochs=1)[0] for _ in range(3)}) == 3


@pytest.mark.parametrize("sg", [0, 1])
def test_tied_weights(sg, corpus):
    def work(workers):
        model = new_model(workers, sg=sg)
        model.syn1neg = model.wv.vectors
        return outcome(model, corpus)

    assert work(2) == work(2) == work(4)


def test_the_log_counts_all_words(corpus, caplog):
    with caplog.at_level(logging.INFO, "gensim"):
        (kept, raw), *_ = outcome(new_model(3), corpus, epochs=1, report_delay=0)
    assert raw == WORDS
    assert f"EPOCH 0: training on {raw} raw words ({kept} effective words)" in caplog.text
    assert "WARNING" not in caplog.text


def test_progress_is_logged_while_the_iterator_is_read(caplog):
    def sentences():
        yield from TEXT[:4000]
        time.sleep(1.1)
        yield from TEXT[4000:8000]
        while "PROGRESS" not in caplog.text:
            time.sleep(0.01)
        yield from TEXT[8000:]

    with caplog.at_level(logging.INFO, "gensim"):
        outcome(new_model(3), sentences(), epochs=1)
    assert "EPOCH 0 - PROGRESS: at 3" in caplog.text


def test_reading_and_training_overlap_within_bounds():
    """An endless iterator is read a little ahead of the training, and no further."""
    model, losses = new_model(2, sample=0, alpha=0, min_alpha=0, negative=50), []

    def sentences():
        for sentence in itertools.islice(itertools.cycle(TEXT), 120_000):
            losses.append(model.running_training_loss)
            yield sentence

    outcome(model, sentences(), epochs=1, total_words=10 * WORDS)
    # Without learning, each word adds the same loss, which so counts the words that are trained.
    trained = np.array(losses) / model.running_training_loss * len(losses)
    lead = (np.arange(len(losses)) - trained) * LENGTH
    stretch = 125_000
    assert 1.5 * stretch < np.median(lead) < max(lead) < 4.5 * stretch


def test_a_file_as_people_save_it(path, tmp_path):
    text = Path(path).read_text().replace(" ", " \t").replace("\n", "\r\n\n \ufeff")
    (tmp_path / "saved").write_bytes(("\ufeff" + text).encode())
    assert outcome(new_model(3), str(tmp_path / "saved")) == outcome(new_model(2), path)


def test_one_long_sentence():
    sentence = [word for words in TEXT for word in words]
    found = {outcome(new_model(workers, sg=1, sample=0), [sentence], 1) for workers in (2, 3)}
    assert [counts for counts, *_ in found] == [(WORDS, WORDS)]


@pytest.mark.parametrize("text", [[], [[]], [["unknown"]] * 20_000], ids=len)
@pytest.mark.parametrize("sg", [0, 1])
def test_nothing_to_train(text, sg, tmp_path):
    for corpus in text, write(tmp_path / "text", text):
        model = new_model(3, sg=sg)
        assert outcome(model, corpus, epochs=1)[:2] == ((0, sum(map(len, text))), 0)
        assert not model.syn1neg.any()


def test_an_array_that_the_iterator_replaces_misses_no_waiting_job():
    def sentences():
        yield from TEXT[:3000]
        model.syn1neg = model.syn1neg.copy()

    model, plain = new_model(2), new_model(2)
    assert outcome(model, sentences(), 1, total_words=10**9) == outcome(
        plain, TEXT[:3000], 1, total_words=10**9
    )


def test_shared_negatives(corpus):
    def work(workers, **settings):
        model = new_model(workers, sample=0, alpha=0.1, **settings)
        return outcome(model, corpus), accuracy(model)

    unshared, cbow = work(2, sg=1), [work(1), work(2)]
    lanekit.gensim.enable(share_negatives=True)
    (shared,) = {work(workers, sg=1) for workers in (1, 2, 5)}
    assert shared[0] != unshared[0]
    assert shared[1] > 0.95
    assert [work(1), work(2)] == cbow
    lanekit.gensim.enable()
    assert work(2, sg=1) == unshared


def test_sharing_changes_nothing_without_negatives():
    def work():
        model = untrained(sg=1, vector_size=8, **HS)
        train(model)
        return model.wv.vectors.tobytes()

    unshared = work()
    lanekit.gensim.enable(share_negatives=True)
    assert work() == unshared


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("from_file", [False, True])
def test_calls_on_the_same_weights_lose_no_update(workers, from_file, tmp_path):
    """Each visit adds the same amount to a word's output vector, so that counts them."""
    text = [["a", "b"] * 50] * 2000
    corpus = {"corpus_file": write(tmp_path / "ab", text)} if from_file else {}

    def new():
        model = Word2Vec(vector_size=1, negative=1, sample=0, min_count=1, alpha=1, min_alpha=1)
        model.build_vocab_from_freq({"spare": 2, "a": 1, "b": 1})
        model.workers, model.window = workers, 1
        model.cum_table[:], model.wv.vectors[:], model.wv.vectors_lockf[:] = 1, 2.0**-40, 0
        return model

    def work(model):
        model.train(**corpus or {"corpus_iterable": text}, total_words=200_000, epochs=3)

    alone, first, second = new(), new(), new()
    second.syn1neg = first.syn1neg
    work(alone)
    work(alone)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, [first, second]))
    assert np.array_equal(first.syn1neg, alone.syn1neg)


def test_a_child_of_fork_trains_while_its_parent_does(path):
    code = f"""
import os, signal, sys, threading, time
sys.path.insert(0, {str(Path(__file__).parent)!r})
import lanekit, topics
lanekit.gensim.enable()
model = topics.new_model(2, sg=1, negative=200, sample=0)
threading.Thread(target=topics.outcome, args=[model, {path!r}, 99], daemon=True).start()
while not model.syn1neg.any():
    time.sleep(0.001)
if not os.fork():
    signal.alarm(20)
    os._exit(topics.outcome(model, topics.TEXT[:8], 1)[0] != (200, 200))
print(os.wait()[1])
"""
    assert run_python(code) == "0"


@pytest.mark.skipif(not os.path.isdir("/proc/self/task"), reason="needs Linux")
def test_nothing_outlives_a_call(corpus):
    def names():
        return [(task / "comm").read_text() for task in Path("/proc/self/task").iterdir()]

    model, threads = new_model(3), threading.active_count()
    vectors = weakref.ref(model.wv.vectors)
    gc.disable()
    try:
        outcome(model, corpus)
        del model
        assert vectors() is None
    finally:
        gc.enable()
    assert threading.active_count() == threads
    # A thread's entry may linger for a moment after it has been joined.
    time.sleep(0.1)
    assert not [name for name in names() if name.startswith("lanekit-job")]


def test_a_small_vocabulary_gives_the_same_bits_too():
    assert len({outcome(untrained(workers=n), LEE, total_words=LEE_WORDS) for n in (2, 5)}) == 1


def test_hierarchical_softmax_on_a_corpus_of_one_job_is_that_of_one_worker():
    assert_same(*(trained(LEE[:30], hs=1, workers=count, epochs=5) for count in (1, 3)))
