"""An error in any of gensim's threads, or Ctrl-C, reaches the caller and leaves no thread."""

import itertools
import queue
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from gensim.models import Word2Vec, word2vec

from support import (
    HS,
    LEE,
    LEE_WORDS,
    AfterEpoch,
    assert_same,
    only_lanekit,
    train,
    trained,
    untrained,
    write,
)

pytestmark = pytest.mark.timeout(30)


@pytest.fixture(autouse=True)
def no_thread_is_left():
    before = set(threading.enumerate())
    yield
    assert set(threading.enumerate()) <= before


@pytest.fixture
def lee(tmp_path):
    return write(tmp_path / "lee", LEE)


def overriding(model, **methods):
    model.__class__ = type("Overriding", (Word2Vec,), methods)
    return model


def raising(error, stock, at_call):
    calls = itertools.count()

    def function(*args, **kwargs):
        if next(calls) == at_call:
            raise error
        return stock(*args, **kwargs)

    return function


def press_ctrl_c():
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)


EITHER = ["_get_thread_working_mem", "_log_epoch_end"]
ITERABLE = ["_worker_loop", "_do_train_job", "_job_producer", "_get_next_alpha", "_raw_word_count"]
FILE = ["_worker_loop_corpusfile", "_do_train_epoch"]


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("at_call", [0, 1])
@pytest.mark.parametrize(
    ("method", "from_file"),
    [*((name, False) for name in EITHER + ITERABLE), *((name, True) for name in EITHER + FILE)],
)
def test_an_override_that_raises(method, from_file, at_call, workers, lee):
    error, model = OSError("mine"), untrained(workers=workers, vector_size=8)
    overriding(model, **{method: raising(error, getattr(Word2Vec, method), at_call)})
    corpus = {"corpus_file": lee} if from_file else {"corpus_iterable": LEE}
    with only_lanekit():
        with pytest.raises(OSError, match="mine") as raised:
            model.train(**corpus, total_words=LEE_WORDS, epochs=2)
        assert raised.value is error
        assert model.train(**corpus, total_words=LEE_WORDS, epochs=1)[1] == LEE_WORDS


def test_an_error_after_a_workers_last_report():
    def loop(model, *queues):
        Word2Vec._worker_loop(model, *queues)
        time.sleep(0.1)
        raise SystemExit(3)

    finished = []
    with pytest.raises(SystemExit, match="3"):
        train(overriding(untrained(), _worker_loop=loop), callbacks=[AfterEpoch(finished.append)])
    assert not finished


def test_an_override_may_catch_a_kernels_error():
    def job(model, sentences, *rest):
        with pytest.raises(TypeError, match="unhashable"):
            Word2Vec._do_train_job(model, [[["list"]]], *rest)
        return Word2Vec._do_train_job(model, sentences, *rest)

    model = overriding(untrained(), _do_train_job=job)
    assert train(model)[1] == 2 * LEE_WORDS
    assert_same(model, trained())


def test_threads_that_a_subclass_makes_itself():
    def epoch(model, sentences, **_):
        jobs, reports = queue.Queue(), queue.Queue()
        for job in (sentences, model.alpha), None:
            jobs.put(job)
        worker = threading.Thread(target=model._worker_loop, args=(jobs, reports), daemon=True)
        worker.start()
        _, kept, raw = reports.get()
        worker.join()
        return kept, raw, 1

    model = overriding(untrained(), _train_epoch=epoch)
    with only_lanekit():
        assert train(model)[1] == 2 * LEE_WORDS
        with pytest.raises(TypeError, match="unhashable"):
            train(model, [[["list"]]])


@pytest.mark.parametrize("read_by_override", [False, True])
def test_an_error_does_not_wait_for_a_blocked_iterator(read_by_override):
    blocked, release, readers = threading.Event(), threading.Event(), []

    class Stream:
        def __iter__(self):
            yield from LEE[:100]
            readers.append(threading.current_thread())
            blocked.set()
            release.wait()
            yield LEE[0]
            readers.append("read on")

    def job(*_):
        blocked.wait()
        raise OSError("mine")

    def producer(model, sentences, jobs, **_):
        for sentence in sentences:
            if sentence is LEE[0]:
                jobs.put(([sentence], model.alpha))

    methods = {"_job_producer": producer} if read_by_override else {}
    model = overriding(untrained(), _do_train_job=job, **methods)
    with pytest.raises(OSError, match="mine"):
        model.train(Stream(), total_examples=300, epochs=1)
    release.set()
    readers[0].join()
    assert len(readers) == 1


@pytest.mark.parametrize("workers", [1, 3])
def test_ctrl_c_drops_the_queued_batches(workers):
    calls = itertools.count()

    def job(model, *arguments):
        if next(calls) == 0:
            press_ctrl_c()
        time.sleep(0.5)
        return Word2Vec._do_train_job(model, *arguments)

    model = overriding(untrained(workers=workers), _do_train_job=job)
    with only_lanekit(), pytest.raises(KeyboardInterrupt):
        train(model, LEE * 10)
    assert next(calls) <= workers


@pytest.mark.parametrize("workers", [1, 3])
def test_ctrl_c_ends_an_epoch_on_a_file(workers, tmp_path):
    path, read = write(tmp_path / "long", LEE * 30), []

    def share(model, *args, **kwargs):
        read.append(Word2Vec._do_train_epoch(model, *args, **kwargs)[2])
        return 0, 0, 0

    def wait_for_workers(model, *args, **kwargs):
        while not model.syn1neg.any():
            time.sleep(0.001)
        press_ctrl_c()
        return Word2Vec._log_epoch_progress(model, *args, **kwargs)

    model = untrained(workers=workers, sg=1, window=20, negative=20)
    overriding(model, _do_train_epoch=share, _log_epoch_progress=wait_for_workers)
    with only_lanekit(), pytest.raises(KeyboardInterrupt):
        model.train(corpus_file=path, total_words=30 * LEE_WORDS, epochs=1)
    assert 0 < sum(read) < 10 * LEE_WORDS


@pytest.mark.parametrize("error", [OSError("mine"), KeyboardInterrupt()], ids=repr)
@pytest.mark.parametrize("where", ["iterator", "worker"])
def test_a_score_that_fails(where, error, monkeypatch):
    model, sentences = untrained(workers=3, **HS), LEE * 10
    with monkeypatch.context() as patch:
        if where == "iterator":
            sentences = map(raising(error, list, 250), sentences)
        else:
            kernel = raising(error, word2vec.score_sentence_cbow, 250)
            patch.setattr(word2vec, "score_sentence_cbow", kernel)
        with pytest.raises(type(error)) as raised:
            model.score(sentences, 3000)
    assert raised.value is error


@pytest.mark.parametrize("workers", [1, 3])
def test_two_threads_train_one_model_from_files(workers, tmp_path):
    together = threading.Barrier(2 * workers, timeout=20)

    def share(model, *args, **kwargs):
        together.wait()
        return Word2Vec._do_train_epoch(model, *args, **kwargs)

    def work(copies):
        path = write(tmp_path / str(copies), LEE * copies)
        return model.train(corpus_file=path, total_words=copies * LEE_WORDS, epochs=2)[1]

    model = overriding(untrained(workers=workers), _do_train_epoch=share)
    with only_lanekit(), ThreadPoolExecutor(2) as pool:
        assert list(pool.map(work, [1, 3])) == [2 * LEE_WORDS, 6 * LEE_WORDS]


def test_each_of_two_threads_gets_its_own_error():
    together = threading.Barrier(2, timeout=20)

    def memory(model):
        together.wait()
        return Word2Vec._get_thread_working_mem(model)

    model = overriding(untrained(epochs=1), _get_thread_working_mem=memory)
    with only_lanekit(), ThreadPoolExecutor(2) as pool:
        good, bad = (pool.submit(train, model, corpus) for corpus in (LEE, [[["list"]]]))
    assert good.result()[1] == LEE_WORDS
    assert isinstance(bad.exception(), TypeError)


def test_threads_of_a_subclass_that_could_serve_either_of_two_calls(lee):
    together = threading.Barrier(2, timeout=20)

    def epoch(model, path, **_):
        together.wait()
        with ThreadPoolExecutor(1) as own:
            arguments = path, 0, 0, None, (None, None), 0, None, LEE_WORDS
            counts = own.submit(model._do_train_epoch, *arguments).result()
        together.wait()
        return counts

    model = overriding(untrained(), _train_epoch_corpusfile=epoch)
    with only_lanekit(), ThreadPoolExecutor(2) as pool:
        calls = [pool.submit(model.train, None, lee, None, LEE_WORDS, 1) for _ in range(2)]
    for call in calls:
        with pytest.raises(ValueError, match="another thread is training it"):
            call.result()


def test_ctrl_c_ends_a_stretch_that_is_in_training():
    def press_once_trained():
        while not model.syn1neg.any():
            time.sleep(0.001)
        press_ctrl_c()

    # One stretch would take minutes.
    model = untrained(workers=3, sg=1, window=20, negative=500, sample=0)
    presser = threading.Thread(target=press_once_trained)
    presser.start()
    with only_lanekit(), pytest.raises(KeyboardInterrupt):
        model.train(itertools.cycle(LEE), total_words=10**9, epochs=1)
    presser.join()
