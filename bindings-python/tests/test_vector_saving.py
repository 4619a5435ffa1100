"""`save_word2vec_format` against stock gensim's."""

import errno
import gzip
import io
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from gensim import utils
from gensim.models import Doc2Vec, FastText, KeyedVectors
from gensim.models.doc2vec import TaggedDocument

from keyed import as_in_gensim, keyed
from lanekit.gensim._vectors import saving
from support import LEE, run_python

OLD = b"old\n"


@pytest.fixture
def saved(tmp_path):
    """The bytes of the two files, which are also those of stock gensim."""
    paths = tmp_path / "vectors", tmp_path / "counts"

    def save(kv, counts, options):
        for path in paths:
            path.write_bytes(OLD)
        assert kv.save_word2vec_format(paths[0], paths[1] if counts else None, **options) is None
        return [path.read_bytes() for path in paths]

    return lambda kv, counts=False, **options: as_in_gensim(lambda: save(kv, counts, options))


OPTIONS = [
    *({}, {"counts": True}, {"total_vec": 0}, {"write_header": False}, {"sort_attr": "none"}),
    {"counts": True, "prefix": "*dt_", "append": True},
    *({"counts": True, "sort_attr": name} for name in ("score", "unsigned")),
]


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_arguments(saved, binary, options):
    kv = keyed(1100, 3, counts=np.arange(1100) * 7 % 13)
    kv.expandos["score"] = kv.vectors[:, 0]
    kv.expandos["unsigned"] = kv.expandos["count"].astype(np.uint32)
    assert len(saved(kv, binary=binary, **options)[0]) > 1100 * 12


def test_numbers_are_written_as_numpy_writes_them(saved):
    random = np.random.default_rng(1).integers(0, 2**32, 20_000, np.uint32).view(np.float32)
    edges = np.float32([0, np.inf, *(10.0 ** np.arange(-45, 39)), *(2.0 ** np.arange(-149, 128))])
    values = [random, edges, -edges, np.nextafter(edges, 0), np.nextafter(edges, np.inf)]
    kv = keyed(sum(map(len, values)), 1)
    kv.vectors = np.concatenate(values)[:, None]
    assert b" 1e-45\n" in saved(kv)[0]
    with np.printoptions(legacy="1.13"):
        saved(keyed(5))


@pytest.mark.parametrize("binary", [False, True])
def test_other_vectors(saved, binary):
    strided, short = keyed(5), keyed(5)
    strided.vectors, short.vectors = np.asfortranarray(strided.vectors), short.vectors[:4]
    types = keyed(5, dtype=np.float16), keyed(5, dtype=np.float64)
    keys = keyed([5, "a b", np.int64(0)]), keyed(["a", ("x", 1)]), keyed(["\ud800"])
    for kv in strided, short, *types, *keys, KeyedVectors(3), KeyedVectors(1, 2), keyed(2, 0):
        saved(kv, binary=binary)
    assert saved(keyed(2), counts=True, binary=binary) is ValueError


def test_models(saved):
    documents = [TaggedDocument(words, [n, f"tag{n % 3}"]) for n, words in enumerate(LEE[:9])]
    doc2vec, fasttext = Doc2Vec(vector_size=4), FastText(vector_size=4, bucket=50)
    doc2vec.build_vocab(documents)
    fasttext.build_vocab(LEE[:9])
    assert saved(doc2vec.dv, sort_attr="doc_count")[0].startswith(b"12 4\n0 ")
    assert b"\nthe " in saved(fasttext.wv, counts=True)[0]


def test_overrides_are_called(saved):
    class Doubled(KeyedVectors):
        def get_vector(self, key, norm=False):
            return 2 * super().get_vector(key, norm)

        def get_vecattr(self, key, attr):
            return -super().get_vecattr(key, attr)

    kv = Doubled(1)
    kv.add_vectors(["a", "b"], [[1], [2]])
    kv.expandos["count"] = np.array([2, 1])
    assert saved(kv, counts=True) == [b"2 1\nb 4.0\na 2.0\n", b"b -1\na -2\n"]


@pytest.mark.parametrize("counts", [None, [1, 9, 3, 5]])
def test_leading_int_keys_are_written_once(tmp_path, counts):
    keyed([0, 1, "a", 7], counts=counts).save_word2vec_format(tmp_path / "vectors")
    lines = (tmp_path / "vectors").read_text().splitlines()[1:]
    assert [line.split()[0] for line in lines] == list("017a" if counts else "01a7")


@pytest.mark.parametrize("name", ["vectors.gz", "vectors.bz2"])
def test_compressed_files(tmp_path, name):
    def work():
        for append in False, True:
            kv.save_word2vec_format(tmp_path / name, append=append)
        with utils.open(tmp_path / name, "rb") as stream:
            return (tmp_path / name).read_bytes()[:3], stream.read()

    kv = keyed(50)
    magic, content = as_in_gensim(work)
    assert magic in (gzip.compress(b"")[:3], b"BZh")
    assert content.count(b"\n") == 2 * 51


@pytest.mark.parametrize("append", [False, True])
@pytest.mark.parametrize("name", ["vectors", "vectors.gz"])
@pytest.mark.parametrize("failure", [ZeroDivisionError, KeyboardInterrupt])
def test_a_failure_leaves_both_files(tmp_path, name, append, failure):
    class Failing(KeyedVectors):
        def get_vector(self, key, norm=False):
            if key == self.index_to_key[-1]:
                raise failure
            return super().get_vector(key, norm)

    kv, paths = keyed(1500, counts=[1] * 1500), [tmp_path / "counts", tmp_path / name]
    kv.__class__ = Failing
    for path in paths:
        path.write_bytes(OLD)
    with pytest.raises(failure):
        kv.save_word2vec_format(paths[1], paths[0], append=append)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == dict.fromkeys(paths, OLD)


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_full_disk_leaves_the_file(tmp_path):
    (tmp_path / "vectors").write_bytes(OLD)
    code = """
import resource, sys, numpy, lanekit
from gensim.models import KeyedVectors
lanekit.gensim.enable()
kv = KeyedVectors(1000)
kv.add_vectors(["a"], numpy.ones((1, 1000)))
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
try:
    kv.save_word2vec_format(sys.argv[1])
except OSError as error:
    print(error.errno)
"""
    assert run_python(code, tmp_path / "vectors") == str(errno.EFBIG)
    assert (tmp_path / "vectors").read_bytes() == OLD


@pytest.mark.skipif(os.name != "posix", reason="needs links and named pipes")
def test_links_pipes_and_bad_paths(tmp_path):
    kv, target, link, pipe = keyed(2), *(tmp_path / name for name in ("target", "link", "pipe"))
    target.touch(0o600)
    link.symlink_to(target)
    kv.save_word2vec_format(link)
    assert (link.is_symlink(), target.stat().st_mode & 0o777) == (True, 0o600)
    os.mkfifo(pipe)
    with ThreadPoolExecutor() as pool:
        piped = pool.submit(pipe.read_bytes)
        kv.save_word2vec_format(pipe)
    assert piped.result() == target.read_bytes()
    assert as_in_gensim(lambda: kv.save_word2vec_format(tmp_path)) is IsADirectoryError
    assert as_in_gensim(lambda: kv.save_word2vec_format(tmp_path / "a/b")) is FileNotFoundError


@pytest.mark.skipif(os.name != "posix", reason="opens a file twice")
@pytest.mark.parametrize("old", [b"", OLD, OLD * 100_000], ids=["empty", "short", "long"])
def test_a_handle_that_is_open_on_the_path_sees_the_vectors(old, tmp_path):
    def work():
        with (tmp_path / "vectors").open("w+b", buffering=0) as file:
            file.write(old)
            keyed(50, counts=[1] * 50).save_word2vec_format(file.name)
            file.seek(0)
            return file.read()

    assert as_in_gensim(work).count(b"\n") == 51


@pytest.mark.parametrize("exists", [False, True])
def test_a_failure_in_doc2vecs_tags_undoes_its_words(tmp_path, exists):
    model, path = Doc2Vec([TaggedDocument(["a", "b"], ["\ud800"])], min_count=1), tmp_path / "old"
    if exists:
        path.write_bytes(OLD)
    with pytest.raises(UnicodeEncodeError):
        model.save_word2vec_format(path, doctag_vec=True)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [OLD] * exists


def test_ctrl_c_at_the_end_of_a_save_finishes_it(tmp_path, monkeypatch):
    class Interrupting(io.BufferedRandom):
        def write(self, block):
            writes.append(super().write(block))
            if len(writes) == 3:
                raise KeyboardInterrupt

    kv, writes = keyed(50), []
    kv.save_word2vec_format(tmp_path / "new")
    (tmp_path / "old").write_bytes(OLD)
    monkeypatch.setattr(saving, "_BLOCK_BYTES", 100)
    monkeypatch.setattr(saving, "open", lambda *it: Interrupting(io.FileIO(*it)), raising=False)
    with pytest.raises(KeyboardInterrupt):
        kv.save_word2vec_format(tmp_path / "old")
    assert (tmp_path / "old").read_bytes() == (tmp_path / "new").read_bytes()
