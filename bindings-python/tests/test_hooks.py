"""Several workers, and a program's own code around the kernels."""

import itertools
import threading
import time

import pytest
from gensim.models import Word2Vec, word2vec

from lanekit.gensim._models import threads
from support import write
from topics import TEXT, WORDS, accuracy, new_model, outcome

pytestmark = pytest.mark.timeout(60)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return write(tmp_path_factory.mktemp("topics") / "text", TEXT)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(threads, "PATIENCE_SECONDS", 0.2)


def subclass(name, around):
    """`around` gets the model, and gensim's method as a function without arguments."""

    def method(model, *args, **kwargs):
        return around(model, lambda: getattr(Word2Vec, name)(model, *args, **kwargs))

    return type("Hooked", (Word2Vec,), {name: method})


def plainly_hooked():
    """The outcome of an epoch with a hook that does nothing but train."""
    return outcome(new_model(2, subclass("_do_train_job", lambda model, call: call())), epochs=1)


@pytest.mark.parametrize("settings", [{}, {"sg": 1}, {"hs": 1}], ids=str)
@pytest.mark.parametrize("way", ["subclass", "patched-class", "patched-kernel"])
def test_a_job_is_trained_when_its_hook_resumes(way, settings, monkeypatch):
    def around(model, call):
        before = model.syn1neg.tobytes(), model.running_training_loss
        result = call()
        trained.append(model.syn1neg.tobytes() != before[0])
        trained.append(model.running_training_loss > before[1])
        return result

    def patch(owner, name):
        stock = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda m, *rest: around(m, lambda: stock(m, *rest)))

    trained, model = [], new_model(3, **settings)
    if way == "subclass":
        model.__class__ = subclass("_do_train_job", around)
    elif way == "patched-class":
        patch(Word2Vec, "_do_train_job")
    else:
        patch(word2vec, "train_batch_sg" if model.sg else "train_batch_cbow")
    outcome(model, epochs=1)
    monkeypatch.undo()
    assert trained == [True] * (2 * WORDS // 10_000)


@pytest.mark.parametrize("sg", [0, 1])
def test_a_hook_that_locks_and_changes_the_model_gets_the_same_bits(sg):
    lock = threading.Lock()

    def around(model, call):
        with lock:
            model.window = 1 + model.window % 3
            model.wv.vectors *= 0.999
            return call()

    kind = subclass("_do_train_job", around)
    models = [new_model(workers, kind, sg=sg, sample=0, alpha=0.1) for workers in (2, 2, 6)]
    assert len({outcome(model, epochs=3) for model in models}) == 1
    assert accuracy(models[0]) > 0.95


@pytest.mark.usefixtures("impatient")
def test_hooks_that_wait_for_each_other(caplog):
    together = threading.Barrier(3, timeout=20)

    def around(model, call):
        together.wait()
        return call()

    assert outcome(new_model(3, subclass("_do_train_job", around)), epochs=1) == plainly_hooked()
    assert "hooks now overlap" in caplog.text


@pytest.mark.usefixtures("impatient")
@pytest.mark.parametrize("slow_job", [0, 7, WORDS // 10_000 - 1])
@pytest.mark.parametrize("when", ["before", "after"])
def test_a_slow_hook_changes_no_bit(when, slow_job, caplog):
    def around(model, call):
        pause = 0.5 * (next(numbers) == slow_job)
        time.sleep(pause * (when == "before"))
        result = call()
        time.sleep(pause * (when == "after"))
        return result

    numbers = itertools.count()
    assert outcome(new_model(3, subclass("_do_train_job", around)), epochs=1) == plainly_hooked()
    assert "hooks now overlap" in caplog.text


@pytest.mark.usefixtures("impatient")
@pytest.mark.parametrize("then", ["ends", "waits"])
def test_a_worker_that_leaves_after_one_job(then):
    class Leaving(Word2Vec):
        def _worker_loop(self, jobs, reports):
            if next(numbers):
                taken.wait()
                super()._worker_loop(jobs, reports)
                return others_ended.set()
            sentences, alpha = jobs.get()
            taken.set()
            counts = self._do_train_job(sentences, alpha, self._get_thread_working_mem())
            reports.put((len(sentences), *counts))
            assert then == "ends" or others_ended.wait(20)
            return reports.put(None)

    numbers, taken, others_ended = itertools.count(), threading.Event(), threading.Event()
    assert outcome(new_model(2, Leaving), epochs=1) == plainly_hooked()


@pytest.mark.parametrize("name", ["_train_epoch", "_job_producer", "_get_thread_working_mem"])
def test_other_hooks_change_no_bit(name):
    calls = []
    kind = subclass(name, lambda model, call: calls.append(name) or call())
    assert outcome(new_model(3, kind)) == outcome(new_model(2))
    assert calls


@pytest.mark.parametrize(
    "name",
    ["_train_epoch", "_train_epoch_corpusfile", "_worker_loop_corpusfile", "_do_train_epoch"],
)
def test_the_epoch_is_trained_when_its_hook_resumes(name, path):
    def around(model, call):
        result = call()
        seen.add(model.wv.vectors.tobytes())
        return result

    seen, corpus = set(), TEXT if name == "_train_epoch" else path
    model = new_model(3, subclass(name, around))
    assert outcome(model, corpus, epochs=1) == outcome(new_model(2), corpus, epochs=1)
    assert seen == {model.wv.vectors.tobytes()}


@pytest.mark.usefixtures("impatient")
def test_workers_on_a_file_that_a_lock_keeps_apart(path):
    lock = threading.Lock()

    def around(model, call):
        with lock:
            return call()

    kind = subclass("_do_train_epoch", around)
    assert outcome(new_model(3, kind), path) == outcome(new_model(2), path)


def test_a_hook_that_trains_several_files_in_an_epoch(path, tmp_path):
    class TwoFiles(Word2Vec):
        def _train_epoch_corpusfile(self, first, **named):
            train = super()._train_epoch_corpusfile
            return tuple(map(sum, zip(train(first, **named), train(second, **named), strict=True)))

    second = write(tmp_path / "second", TEXT[::-1])
    (found,) = {outcome(new_model(workers, TwoFiles), path, epochs=1) for workers in (2, 3, 8)}
    assert found[0][1] == 2 * WORDS


def test_one_worker_that_starts_elsewhere(path):
    class Skipping(Word2Vec):
        def _do_train_epoch(self, path, thread, offset, *rest, **named):
            time.sleep(delays[thread])
            return super()._do_train_epoch(path, thread, max(offset, 100), *rest, **named)

    found = set()
    for delays in [0, 0.1], [0.1, 0]:  # noqa: B007 (the hook reads it)
        found.add(outcome(new_model(2, Skipping), path, epochs=1))
    (((_, raw), *_),) = found
    assert raw == pytest.approx(WORDS, abs=20_000)


def test_a_worker_that_reads_nothing(path):
    class Idling(Word2Vec):
        def _do_train_epoch(self, path, thread, *rest, **named):
            return (0, 0, 0) if thread else super()._do_train_epoch(path, thread, *rest, **named)

    raw = outcome(new_model(2, Idling), path, epochs=1)[0][1]
    assert WORDS / 2 < raw < WORDS / 2 + 11_000


def test_workers_that_call_both_kernels_make_a_pass_with_each(path):
    class Both(Word2Vec):
        def _do_train_epoch(self, *args, **named):
            path, _, offset, vocabulary, scratch, epoch = args
            arguments = self, path, offset, vocabulary, epoch, None, WORDS, *scratch, False
            counts = word2vec.train_epoch_sg(*arguments), word2vec.train_epoch_cbow(*arguments)
            return tuple(map(sum, zip(*counts, strict=True)))

    (found,) = {outcome(new_model(workers, Both), path, epochs=1) for workers in (2, 4)}
    assert found[0][1] == 2 * WORDS
