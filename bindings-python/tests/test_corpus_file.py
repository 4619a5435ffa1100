"""Training from a `corpus_file`."""

import os

import numpy as np
import pytest
from gensim.models import Word2Vec, word2vec

from support import (
    LEE,
    LEE_WORDS,
    SETTINGS,
    AfterEpoch,
    assert_follows,
    assert_same,
    both,
    only_lanekit,
    stock_gensim,
    untrained,
    write,
)

WORKERS = [1, 2, 3, 8]


@pytest.fixture
def lee(tmp_path):
    return write(tmp_path / "lee", LEE)


def train_file(model, path, total_words=LEE_WORDS, **arguments):
    model.train(corpus_file=path, total_words=total_words, epochs=model.epochs, **arguments)
    return model


@pytest.mark.parametrize("settings", SETTINGS.values(), ids=SETTINGS)
def test_follows_gensim(settings, lee):
    assert_follows(*both(lambda: Word2Vec(corpus_file=lee, workers=1, epochs=2, **settings)))


def test_follows_gensim_by_words(lee):
    assert_follows(*both(lambda: train_file(untrained(), lee, start_alpha=0.05, end_alpha=0.01)))


def test_follows_gensim_on_one_long_line(tmp_path):
    path = write(tmp_path / "line", [[word for words in LEE for word in words]])
    # gensim drops what a batch keeps beyond 10,000 words, so keep fewer.
    assert_follows(*both(lambda: Word2Vec(corpus_file=path, workers=1, epochs=2, sample=1e-4)))


def test_vocabulary_update_in_a_callback(lee):
    def work():
        grow = AfterEpoch(lambda model: model.build_vocab(LEE[100:], update=True))
        return train_file(untrained(LEE[:100], hs=1), lee, callbacks=[grow])

    assert_follows(*both(work))


def rates(path, words, workers, epochs):
    """The sum of the learning rates with which each of these distinct words was trained.

    The input vectors are frozen, equal and tiny, and every negative sample is a spare word. Each
    visit then adds the same multiple of the rate to the word's output vector.
    """
    model = Word2Vec(vector_size=1, negative=1, sample=0, min_count=1, alpha=1, min_alpha=0.2)
    model.workers = workers
    model.build_vocab_from_freq({"spare": 2} | dict.fromkeys(words, 1))
    model.cum_table[:] = 1
    model.wv.vectors[:] = 1e-9
    model.wv.vectors_lockf[:] = 0
    with only_lanekit():
        counts = model.train(corpus_file=path, total_words=len(words), epochs=epochs)
    assert counts == (epochs * len(words), epochs * len(words))
    outputs = model.syn1neg[[model.wv.key_to_index[word] for word in words], 0]
    return outputs / 1e-9 * (1 + np.exp(-0.024))


@pytest.mark.parametrize("workers", WORKERS)
@pytest.mark.parametrize("line", [25, 200_000])
def test_each_word_once_as_the_rate_falls(workers, line, tmp_path):
    words = [f"w{number}" for number in range(200_000)]
    path = write(tmp_path / "words", np.reshape(words, (-1, line)))
    found = rates(path, words, workers, epochs=1)
    # A batch has at most a tenth of the words, and the rate of its start.
    assert found.max() == pytest.approx(1, abs=1e-3)
    assert 0.2 < found.min() < 0.281
    assert 0.6 < found.mean() < 0.641


@pytest.mark.parametrize("workers", WORKERS)
def test_fewer_lines_than_workers(workers, tmp_path):
    found = rates(write(tmp_path / "line", [["a", "b"]]), ["a", "b"], workers, epochs=2)
    assert ((found > 1.199) & (found < 1.601)).all()


CLEAN = "".join(" ".join([*words, "café", "слово"]) + "\n" for words in LEE[:100])
SAVED = {
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "tabs": CLEAN.replace(" ", "\t"),
    "padding": CLEAN.replace(" ", "  ").replace("\n", " \n "),
    "blank-lines": CLEAN.replace("\n", "\n\n"),
    "no-final-newline": CLEAN.rstrip(),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_files_as_people_save_them(text, tmp_path):
    sentences = [line.split() for line in CLEAN.splitlines()]

    def model_from(text):
        (tmp_path / "é.txt").write_bytes(text.encode())
        model = untrained(sentences, min_count=1, sample=0)
        return train_file(model, str(tmp_path / "é.txt"), total_examples=100)

    model = model_from(text)
    assert_same(model, model_from(CLEAN))
    assert not np.array_equal(model.wv["слово"], untrained(sentences, min_count=1).wv["слово"])


def test_keys_with_a_nul_match_no_other_word(lee):
    def model_with(*keys):
        return train_file(untrained([[*keys] * 5000, *LEE]), lee)

    assert_same(model_with("\0", "a\0b"), model_with("absent-1", "absent-2"))


def test_keys_of_bytes(lee):
    encoded = [[word.encode() for word in words] for words in LEE]
    assert_same(train_file(untrained(encoded), lee), train_file(untrained(), lee))


def test_a_path_object_and_an_empty_file(tmp_path):
    (tmp_path / "empty").touch()
    assert untrained(workers=3).train(corpus_file=tmp_path / "empty", total_words=1, epochs=1) == (
        0,
        0,
    )


@pytest.mark.parametrize("workers", WORKERS)
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_file_in_utf16(workers, encoding, tmp_path):
    (tmp_path / "wide").write_text("\ufeff" + CLEAN, encoding)
    with pytest.raises(ValueError, match="wide: the text is UTF-16"):
        train_file(untrained(workers=workers), str(tmp_path / "wide"))


LONG = "x" * 200_000
ODD = {
    "cr-in-a-line": CLEAN.replace(" the ", " the\r"),
    "only-cr": CLEAN[:40_000].replace("\n", "\r"),
    "nul": CLEAN.replace(" of ", " o\0f \0 "),
    "long-words": CLEAN.replace("café", LONG, 6).replace("слово", LONG + "y", 2),
    "controls": CLEAN.replace(" a ", "\va\f").replace(" in ", " \x01in "),
    "wide-spaces": CLEAN.replace(" to ", " to\xa0").replace(" is ", " is\u2028"),
    "mark-within-a-line": CLEAN.replace(" and ", " \ufeffand ", 4),
}


@pytest.mark.parametrize("text", ODD.values(), ids=ODD)
def test_odd_text_follows_gensim(text, tmp_path):
    (path := tmp_path / "odd").write_bytes(text.encode())
    ours, stock = both(lambda: Word2Vec(corpus_file=str(path), workers=1, epochs=2))
    assert ours.wv.index_to_key == stock.wv.index_to_key
    assert_follows(ours, stock)


@pytest.mark.parametrize("workers", WORKERS)
@pytest.mark.parametrize("space", [" ", "\r", "\n"])
def test_pieces_do_not_cut_a_long_word(workers, space, tmp_path):
    words = ["a\0", LONG, "b", LONG + "y", "c"]
    (tmp_path / "long").write_bytes(space.join(words).encode())
    model = untrained([words], min_count=1, sample=0, workers=workers)
    with only_lanekit():
        assert model.train(corpus_file=str(tmp_path / "long"), total_words=5, epochs=1) == (5, 5)


def test_bytes_that_are_not_utf8(tmp_path):
    (path := tmp_path / "latin1").write_bytes(CLEAN.encode("latin1", "ignore"))
    assert_follows(*both(lambda: train_file(untrained(), str(path))))


def test_a_path_of_bytes(lee):
    path = os.fsencode(lee) + b"\xe9"
    os.link(lee, path)
    assert_follows(*both(lambda: train_file(untrained(), path)))
    assert_same(*(Word2Vec(corpus_file=name, workers=1, epochs=1) for name in (path, lee)))


def test_a_file_that_vanishes(lee, tmp_path, monkeypatch):
    def remove_and_train(*arguments):
        (tmp_path / "lee").unlink(missing_ok=True)
        return train_epoch(*arguments)

    train_epoch = word2vec.train_epoch_cbow
    monkeypatch.setattr(word2vec, "train_epoch_cbow", remove_and_train)
    with pytest.raises(FileNotFoundError, match=r"cannot read .*lee"):
        train_file(untrained(), lee)
    monkeypatch.undo()


MARKED = {
    "first-word": "\ufeff" + CLEAN,
    "before-a-space": "\ufeff " + CLEAN,
    "own-line": "\ufeff\n" + CLEAN,
    "joined-files": "\ufeff" + CLEAN.replace("\n", "\n\ufeff", 9),
}


@pytest.mark.parametrize("text", MARKED.values(), ids=MARKED)
def test_a_byte_order_mark_stays_out_of_the_vocabulary(text, tmp_path):
    def model_from(text):
        (path := tmp_path / "corpus").write_text(text, "utf-8")
        return Word2Vec(corpus_file=str(path), min_count=1, workers=1, epochs=1)

    marked = model_from(text)
    with stock_gensim():
        clean = model_from(CLEAN)
    assert marked.wv.index_to_key == clean.wv.index_to_key
    assert_follows(marked, clean)


def test_a_vocabulary_that_has_the_marked_words(tmp_path):
    (path := tmp_path / "corpus").write_text(MARKED["joined-files"], "utf-8")
    sentences = [line.split() for line in MARKED["joined-files"].splitlines()]
    assert_follows(*both(lambda: train_file(untrained(sentences, min_count=1), str(path))))


@pytest.mark.parametrize("workers", [1, 2])
def test_only_a_mark_that_starts_a_line_is_dropped_wherever_a_read_ends(workers, tmp_path):
    # The lines have an odd length, so a read ends at each of their bytes in turn.
    (path := tmp_path / "corpus").write_text("\ufeff \ufeffa \ufeffb \n" * 100_000, "utf-8")
    model = untrained([["a", "b"]], min_count=1, sample=0, workers=workers)
    assert model.train(corpus_file=str(path), total_words=200_000, epochs=1) == (100_000, 200_000)
