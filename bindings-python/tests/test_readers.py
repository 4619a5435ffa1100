"""gensim's readers on local files, which lanekit reads itself."""

import bz2
import gzip
import io
import random
import sys
import zlib

import pytest
from gensim.models import Doc2Vec, FastText, Word2Vec
from gensim.models.doc2vec import TaggedLineDocument
from gensim.models.word2vec import LineSentence, PathLineSentences, Text8Corpus

from lanekit._native import TextJob, TextReader
from lanekit.gensim._models import producer
from lanekit.gensim._readers import source_of
from states import assert_as_gensim, assert_fails_as_gensim, state
from support import LEE, AfterEpoch, assert_same, stock_gensim, untrained, write

SPACES = [chr(code) for code in range(sys.maxunicode) if chr(code).isspace()]
WORDS = ["a", "bc", "é", "東京", "😀", "\ufeff", "\ufeffx", "n\0l", "\u200b", "\x1b", "w" * 40]
ITERATORS = [
    f"{reader.__name__}.__iter__"
    for reader in (LineSentence, PathLineSentences, Text8Corpus, TaggedLineDocument)
]
# The bytes that the native reader takes at once.
BLOCK = 1 << 16


def noise(seed, pieces):
    draw = random.Random(seed)
    return "".join(draw.choices([*WORDS * 4, *SPACES, *" " * 20, *"\n" * 5], k=pieces)).encode()


def saved(path, data):
    path.write_bytes(gzip.compress(data, 1) if path.suffix == ".gz" else data)
    return str(path)


def jobs(corpus, batch_words=100):
    reader = TextReader(source_of(corpus))
    return list(iter(lambda: reader.next_job(batch_words), None))


def assert_reads_alike(corpus):
    assert [sentence for job in jobs(corpus) for sentence in job] == list(corpus)


@pytest.mark.parametrize("name", ["text", "text.gz"])
def test_sentences(name, tmp_path):
    texts = [b"", b"\n", b" ", b"a", b"a\n ", b"a b c d\r\n\n", noise(1, 300), noise(2, 30_000)]
    for data in [*texts, b"x" * 3 * BLOCK + b" y", b"ab " * BLOCK]:
        path = saved(tmp_path / name, data)
        assert_reads_alike(TaggedLineDocument(path))
        for longest, limit in (10_000, None), (2, None), (1, 3), (3, 0):
            assert_reads_alike(LineSentence(path, longest, limit))


def test_any_byte_may_be_the_last_of_a_block(tmp_path):
    tail = "\u3000東\u2003😀\x85é\r\n\nb".encode()
    for size in range(BLOCK - len(tail) - 1, BLOCK + 1):
        assert_reads_alike(TaggedLineDocument(saved(tmp_path / "text", b"x" * size + tail)))


def test_text8(tmp_path):
    texts = [b"", b"a b c d e\nf\ng\nh", b"a b c d ", b"a\nb\nc", noise(3, 900), b"ab c " * BLOCK]
    for data in texts:
        for longest in 2, 1000:
            assert_reads_alike(Text8Corpus(saved(tmp_path / "text", data), longest))


def test_text8_joins_no_words(tmp_path):
    corpus = Text8Corpus(saved(tmp_path / "text", b"x " + b"abcd\n" * 5000))
    assert {word for job in jobs(corpus) for words in job for word in words} == {"x", "abcd"}


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "a", [*LEE[:20], [], *LEE[20:30]])
    saved(tmp_path / "b.gz", noise(4, 3000))
    (tmp_path / "c").touch()
    return tmp_path


READERS = {
    "lines": lambda folder: LineSentence(folder / "a", max_sentence_length=70),
    "gzip": lambda folder: LineSentence(str(folder / "b.gz")),
    "folder": lambda folder: PathLineSentences(str(folder), limit=25),
    "text8": lambda folder: Text8Corpus(str(folder / "a"), 300),
    "documents": lambda folder: TaggedLineDocument(str(folder / "b.gz")),
}


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize("most", [None, 3, 300])
@pytest.mark.parametrize("rule", [None, lambda word, count, least: len(word) % 3])
def test_the_scan(name, most, rule, folder):
    corpus = READERS[name](folder)

    def work():
        model = (Doc2Vec if name == "documents" else Word2Vec)(max_vocab_size=most)
        return model.scan_vocab(corpus, progress_per=1000, trim_rule=rule), model

    assert_as_gensim(work, without=ITERATORS)


def test_the_progress_of_a_scan(folder):
    corpus = READERS["lines"](folder)
    assert_as_gensim(lambda: Word2Vec().scan_vocab(corpus, progress_per=7), without=ITERATORS)


@pytest.mark.parametrize("kind", [Word2Vec, Doc2Vec])
@pytest.mark.parametrize("packed", [False, True])
def test_a_corpus_file_with_marks_scans_like_a_clean_one(kind, packed, tmp_path):
    def scanned(text):
        path = tmp_path / ("text.bz2" if packed else "text")
        path.write_bytes(bz2.compress(text.encode()) if packed else text.encode())
        model = kind()
        return state([model.scan_vocab(corpus_file=str(path)), model])

    marked = scanned("\ufeffa b\n\ufeff\n\ufeff \ufeff\ufeffb c\ufeff\n")
    with stock_gensim():
        assert marked == scanned("a b\n\nb c\ufeff\n")


def test_other_sources_go_through_gensim(folder):
    class Upper(LineSentence):
        def __iter__(self):
            return ([word.upper() for word in words] for words in super().__iter__())

    (folder / "d.bz2").write_bytes(bz2.compress(b"a b\n"))
    others = [Upper(folder / "a"), LineSentence(io.BytesIO(b"a b")), LineSentence(folder / "d.bz2")]
    for corpus in others:
        assert_as_gensim(lambda it=corpus: ((model := Word2Vec()).scan_vocab(it), model))


GZIP = gzip.compress(b"some words\n" * 100, mtime=0)
BROKEN = {
    "latin1": (b"good line\nna\xefve\n", UnicodeDecodeError),
    "cut-character": (b"good line\n" * BLOCK + b"\xe6\x9d", UnicodeDecodeError),
    "packed": (GZIP, UnicodeDecodeError),
    "plain.gz": (b"some words\n", gzip.BadGzipFile),
    "cut.gz": (GZIP[:-10], EOFError),
    "junk.gz": (GZIP + b"junk", gzip.BadGzipFile),
    "checksum.gz": (GZIP[:-8] + bytes(8), gzip.BadGzipFile),
    "stream.gz": (GZIP[:10] + b"\xff" * 20, zlib.error),
    "missing": (None, FileNotFoundError),
}


@pytest.mark.parametrize("name", BROKEN)
def test_errors(name, tmp_path):
    (data, error), corpus = BROKEN[name], LineSentence(tmp_path / name)
    if data:
        (tmp_path / name).write_bytes(data)
    assert assert_fails_as_gensim(lambda: Word2Vec().build_vocab(corpus)) is error
    with pytest.raises(error):
        untrained(LEE[:5], workers=2).train(corpus, total_examples=5, epochs=1)


def test_nothing_past_the_limit_is_an_error(tmp_path):
    assert_reads_alike(LineSentence(saved(tmp_path / "text", b"a b\nc\n\xff\n"), limit=2))


@pytest.fixture
def native_jobs(monkeypatch):
    """The jobs that lanekit's own producer has made."""
    made = []

    class Watched:
        def __init__(self, source):
            self.reader = TextReader(source)

        def next_job(self, batch_words):
            made.append(self.reader.next_job(batch_words))
            return made[-1]

    monkeypatch.setattr(producer, "TextReader", Watched)
    return made


@pytest.mark.parametrize("name", ["lines", "folder", "text8"])
@pytest.mark.parametrize(
    ("settings", "total"),
    [
        ({"workers": 1, "batch_words": 500}, "total_examples"),
        ({"workers": 1, "batch_words": 50, "hs": 1}, "total_words"),
        ({"workers": 3, "batch_words": 500, "sg": 1}, "total_examples"),
    ],
)
def test_a_reader_trains_like_its_sentences(name, settings, total, folder, native_jobs):
    def run(corpus):
        model = untrained(sentences, vector_size=8, min_count=2, **settings)
        size = model.corpus_count if total == "total_examples" else model.corpus_total_words
        return model, model.train(corpus, epochs=2, **{total: size}), model.min_alpha_yet_reached

    reader = READERS[name](folder)
    sentences = list(reader)
    (ours, *counts), (listed, *expected) = run(reader), run(sentences)
    assert_same(ours, listed)
    assert counts == expected
    assert sum(job.words for job in native_jobs if job) == counts[0][1]


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(
    ("kind", "settings"),
    [(FastText, {"bucket": 500}), (Doc2Vec, {"dm": 0}), (Doc2Vec, {"dm_concat": 1})],
)
def test_so_it_does_for_the_other_models(kind, settings, workers, folder, native_jobs):
    reader = (TaggedLineDocument if kind is Doc2Vec else LineSentence)(str(folder / "a"))
    settings = {"vector_size": 8, "epochs": 2, "batch_words": 500, "workers": workers, **settings}
    assert state(kind(reader, **settings).wv) == state(
        (listed := kind(list(reader), **settings)).wv
    )
    assert sum(job.words for job in native_jobs if job) == 2 * listed.corpus_total_words
    if kind is Doc2Vec:
        assert state(kind(reader, **settings).dv) == state(listed.dv)


def test_keys_of_bytes_match_no_word_of_a_reader(folder):
    reader = READERS["lines"](folder)
    sentences = [[word.encode() if word == "the" else word for word in it] for it in reader]
    models = [untrained(sentences, vector_size=8, batch_words=500) for _ in range(2)]
    for model, corpus in zip(models, [reader, list(reader)], strict=True):
        model.train(corpus, total_examples=len(sentences), epochs=1)
    assert_same(*models)


@pytest.mark.parametrize("name", ["_do_train_job", "_raw_word_count"])
def test_an_override_gets_lists(name, folder):
    kinds = set()

    def override(self, job, *rest):
        kinds.add(type(job))
        return getattr(Word2Vec, name)(self, job, *rest)

    type("Model", (Word2Vec,), {name: override})(READERS["lines"](folder), epochs=1)
    assert kinds == {list}


def test_each_epoch_reads_the_attributes_anew(folder):
    corpus, model = LineSentence(folder / "a", limit=1), untrained(LEE[:5])
    callback = AfterEpoch(lambda _: setattr(corpus, "limit", 2))
    _, words = model.train(corpus, total_examples=2, epochs=2, callbacks=[callback])
    assert words == 2 * len(LEE[0]) + len(LEE[1])


def test_a_job_knows_its_first_line(folder):
    made = jobs(READERS["documents"](folder))
    assert len(made) > 3
    assert all(type(job) is TextJob and job.first_line == next(iter(job)).tags[0] for job in made)
