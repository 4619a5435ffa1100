"""Subclasses of `Word2Vec` that call gensim's kernels themselves, or look at the corpus."""

import inspect
import os
import pickle
import threading

import numpy as np
import pytest
from gensim.models import Word2Vec, word2vec

from support import HS, LEE, LEE_WORDS, assert_follows, both, only_lanekit, untrained, write

NAMES = ["sg", "cbow"]
PARAMETERS = {
    name: list(inspect.signature(getattr(word2vec, name)).parameters)
    for kind in ("train_batch", "train_epoch")
    for name in (f"{kind}_sg", f"{kind}_cbow")
}


def call_by_keywords(name, *arguments):
    return getattr(word2vec, name)(**dict(zip(PARAMETERS[name], arguments, strict=True)))


@pytest.fixture
def lee(tmp_path):
    return write(tmp_path / "lee", LEE)


@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize("kernels", [["sg"], ["cbow"], NAMES], ids="+".join)
@pytest.mark.parametrize("from_file", [False, True])
def test_the_kernel_that_is_named_runs(sg, kernels, from_file, lee):
    class Naming(Word2Vec):
        def _do_train_job(self, sentences, alpha, inits):
            for name in kernels:
                scratch = inits[:1] if name == "sg" else inits
                kept = call_by_keywords(f"train_batch_{name}", self, sentences, alpha, *scratch, 0)
            return kept, sum(map(len, sentences))

        def _do_train_epoch(self, path, thread, offset, vocabulary, scratch, epoch, **totals):
            totals = totals["total_examples"], totals["total_words"]
            arguments = self, path, offset, vocabulary, epoch, *totals, *scratch, False
            return [call_by_keywords(f"train_epoch_{name}", *arguments) for name in kernels][-1]

    corpus = {"corpus_file": lee} if from_file else {"sentences": LEE}
    assert_follows(*both(lambda: Naming(**corpus, sg=sg, workers=1, epochs=1)))


@pytest.mark.parametrize("sg", [0, 1])
def test_the_scoring_kernel_that_is_named_runs(sg, monkeypatch):
    model = Word2Vec(LEE, sg=sg, workers=1, epochs=1, **HS)

    def other_kernel(model, sentence, work, *_):
        if sg:
            return word2vec.score_sentence_cbow(model, sentence, work, _neu1=np.zeros(100, "f"))
        return word2vec.score_sentence_sg(model, sentence=sentence, _work=work)

    def work():
        with monkeypatch.context() as patch:
            patch.setattr(word2vec, f"score_sentence_{NAMES[1 - sg]}", other_kernel)
            return model.score(LEE[:20], 20)

    ours, stock = both(work)
    assert ours == pytest.approx(stock, rel=1e-4)
    assert not np.allclose(ours, model.score(LEE[:20], 20), rtol=1e-2)


def redirected(start, **settings):
    """A model whose workers read from the file and offset that `start` makes of gensim's."""

    class Redirecting(Word2Vec):
        def _do_train_epoch(self, path, thread, offset, *rest, **named):
            path, offset = start(thread, path, offset)
            return super()._do_train_epoch(path, thread, offset, *rest, **named)

    model = untrained(**settings)
    model.__class__ = Redirecting
    return model


@pytest.mark.parametrize("offset", [3, 100_000, 100_001.5])
def test_a_worker_starts_at_its_offset(offset, lee):
    def work():
        model = redirected(lambda thread, path, _: (path, offset))
        model.train(corpus_file=lee, total_words=LEE_WORDS, epochs=2)
        return model

    assert_follows(*both(work))


def test_workers_with_gensims_offsets_read_each_word_once(lee):
    model = redirected(lambda thread, path, offset: (path, int(offset)), workers=7)
    with only_lanekit():
        assert model.train(corpus_file=lee, total_words=LEE_WORDS, epochs=1)[1] == LEE_WORDS


def test_workers_with_other_offsets_read_their_part_of_the_words(tmp_path):
    path = write(tmp_path / "halves", [["the"] * 73] * 1000 + [["zzz"] * 73] * 1000)
    middle = os.path.getsize(path) // 2
    model = redirected(lambda thread, path, _: (path, [4, middle + 4][thread]), workers=2, sample=0)
    # Each worker skips a word, and stops after the batch that passes 15,000 words: its second.
    with only_lanekit():
        kept, raw = model.train(corpus_file=path, total_words=30_000, epochs=1)
    words = (138 + 137) * 73 - 1
    assert (kept, raw) == (words, 2 * words)


def test_a_file_for_each_worker(tmp_path):
    shards = [write(tmp_path / name, LEE) for name in "abc"]
    together = threading.Barrier(3)

    def start(thread, path, offset):
        together.wait()
        return shards[thread], 0

    # Slow enough for all workers to have started when the first has read a third of its file.
    model = redirected(start, workers=3, sg=1, window=20, negative=20, sample=0)
    with only_lanekit():
        counts = model.train(corpus_file=shards[0], total_words=3 * LEE_WORDS, epochs=1)
    assert counts[1] == 3 * LEE_WORDS


def test_the_job_producer_gets_the_corpus_itself():
    class Reversing(Word2Vec):
        def _job_producer(self, data_iterator, job_queue, **named):
            seen.append(data_iterator)
            super()._job_producer(data_iterator=data_iterator[::-1], job_queue=job_queue, **named)

    seen = []
    assert_follows(*both(lambda: Reversing(LEE, workers=1, epochs=1)))
    assert [corpus is LEE for corpus in seen] == [True, True]


def test_the_scan_of_a_file_gets_a_line_sentence(lee):
    class Limiting(Word2Vec):
        def _scan_vocab(self, sentences, *rest):
            assert isinstance(sentences, word2vec.LineSentence)
            assert (sentences.source, sentences.max_sentence_length) == (lee, 10_000)
            sentences.limit = 50
            return super()._scan_vocab(pickle.loads(pickle.dumps(sentences)), *rest)

    def work():
        model = Limiting()
        model.build_vocab(corpus_file=lee)
        return model.corpus_count, model.wv.index_to_key

    ours, stock = both(work)
    assert ours == stock
    assert ours[0] == 50


def test_a_negative_offset(lee):
    with pytest.raises(ValueError, match="`offset` is -1; it must be at least 0"):
        redirected(lambda thread, path, _: (path, -1)).train(
            corpus_file=lee, total_words=1, epochs=1
        )
