"""`load_word2vec_format` against stock gensim's."""

import os
from unittest import mock

import numpy as np
import pytest
from gensim.models import KeyedVectors, keyedvectors

from keyed import as_in_gensim, keyed, outcome
from support import stock_gensim


def floats(*values):
    return np.array(values, np.float32).tobytes()


def state(path, cls=KeyedVectors, **options):
    """All that a load leaves, in a form that compares bit for bit."""

    def whole(array):
        return array.dtype, array.shape, array.flags.writeable, array.tobytes()

    kv = cls.load_word2vec_format(path, **options)
    return vars(kv) | {
        "type": type(kv),
        "vectors": whole(kv.vectors),
        "key_to_index": list(kv.key_to_index.items()),
        "expandos": {name: whole(values) for name, values in kv.expandos.items()},
        "lifecycle_events": [event | {"datetime": None} for event in kv.lifecycle_events],
    }


@pytest.fixture
def file(tmp_path):
    def write(content, name="vectors"):
        (tmp_path / name).write_bytes(content)
        return str(tmp_path / name)

    return write


@pytest.mark.parametrize("name", ["vectors", "vectors.gz", "vectors.bz2"])
@pytest.mark.parametrize("form", [{}, {"binary": True}, {"no_header": True}])
def test_files_of_several_blocks(tmp_path, name, form):
    path, kv = tmp_path / name, keyed(500, 50)
    with stock_gensim():
        kv.save_word2vec_format(path, binary="binary" in form, write_header="no_header" not in form)
    for limit in None, 333:
        loaded = as_in_gensim(lambda: state(path, limit=limit, **form))  # noqa: B023
        assert loaded["vectors"][-1] == kv.vectors[:limit].tobytes()


@pytest.mark.parametrize("binary", [False, True])
def test_an_entry_longer_than_a_block(tmp_path, binary):
    path, kv = tmp_path / "vectors", keyed(["a" * 100_000, "b"], 30_000)
    kv.save_word2vec_format(path, binary=binary)
    assert as_in_gensim(lambda: state(path, binary=binary))["index_to_key"] == kv.index_to_key


def test_gensims_reader_is_not_used(file):
    with mock.patch.object(keyedvectors, "_add_word_to_kv", side_effect=AssertionError):
        assert KeyedVectors.load_word2vec_format(file(b"1 2\na 1 2\n"))["a"].tolist() == [1, 2]


NUMBERS = (
    "1 -0 +1. .5 1e5 1E-5 1e-46 1e39 1e400 1_0 -nan inf Infinity ٣ \t2 2\x0b 0x10 1e 1,5 . - 2j "
    "nan(1) 1.00000005960464477539062501 0.1234567890123456789012345 123456789012345678901234567"
)


@pytest.mark.parametrize("datatype", [np.float16, np.float32, np.float64])
def test_spellings_of_numbers(file, datatype):
    for number in NUMBERS.split(" "):
        path = file(f"3 2\na 1 2\nb {number} {number}\nc 3 4\n".encode())
        as_in_gensim(lambda: state(path, datatype=datatype))  # noqa: B023


TEXTS = [
    *(b"0 2\n", b"2 0\na\r \nb\n", b"-1 2\n", b"1 -2\n", b"2 2 2\n", b"a 1 2\n", b"1 2"),
    *(b" 2\t2 \r\na 1 2 \r\nb 3 4\t\x0c", b"1 2\ra 1 2\r"),
    *(b"2 2\na 1 2\n", b"2 2\na 1 2\n\nb 3 4\n", b"1 2\na 1 2\nmore", b"1 2\na 1 2 3\n"),
    *(b"1 2\na 1  2\n", b"1 2\n 1 2\n", b"1 2\na\n", b"1 2\na\t1\t2\n", b"1 2\nnew york 1 2\n"),
    *(b"1 2\na\tb\xc2\xa0 1 2\n", b"1 2\na\xe4\xba 1 2\n", b"1 2\na 1 2\xff\n", b"1 2\na 1 2\0"),
]
BINARIES = [
    b"2 1\n\n\na\n " + floats(1) + b"\r\nb " + floats(np.nan) + b"more",
    b"2 1\na " + floats(1) + b"b " + floats(2)[:3],
    b"2 1\n \x20\x20\x20\x20\xff\na \n\n\n\n",
    b"1 0\na ",
    b"1 1\na",
    b"",
]
OPTIONS = [
    {},
    *({"unicode_errors": errors} for errors in ("ignore", "replace", "surrogateescape")),
    *({"encoding": encoding} for encoding in ("latin1", "ascii", "gbk", "utf-8-sig", "unknown")),
    *({"limit": limit} for limit in (0, 1, np.int64(5), -1, 1.5)),
    *({"datatype": datatype} for datatype in (np.float16, np.float64, np.int32, "float32")),
]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_odd_and_bad_files(file, options):
    for binary, contents in (False, TEXTS), (True, BINARIES):
        for content in contents:
            path = file(content)
            as_in_gensim(lambda: state(path, binary=binary, **options))  # noqa: B023


@pytest.mark.parametrize("content", [b"a 1 2", b"a 1 2\nb 3 4\n\n", b"a\nb\n", b"a x\n"])
@pytest.mark.parametrize("binary", [False, True])
def test_without_a_header(file, content, binary):
    as_in_gensim(lambda: state(file(content), no_header=True, binary=binary))


@pytest.mark.parametrize(
    "counts", [b"b 7\na 5\nc 1\na 6\n", b"a\t5\r\n b  7", b"a 5\n\n", b"\xff 1"]
)
def test_a_file_of_counts(file, counts):
    as_in_gensim(lambda: state(file(b"2 1\na 1\nb 2\n"), fvocab=file(counts, "counts")))


def test_other_sources(file, tmp_path):
    assert as_in_gensim(lambda: state(tmp_path / "missing")) is FileNotFoundError
    path = file(b"1 1\na 1\n")
    assert KeyedVectors.load_word2vec_format(os.open(path, os.O_RDONLY)).index_to_key == ["a"]
    assert as_in_gensim(lambda: state(f"file://{path}"))["index_to_key"] == ["a"]


def test_subclasses(file):
    class Plain(KeyedVectors):
        pass

    class Doubled(KeyedVectors):
        def add_vector(self, key, vector):
            return super().add_vector(key, [2 * value for value in vector])

    path = file(b"1 1\na 1\n")
    assert as_in_gensim(lambda: state(path, Plain))["type"] is Plain
    assert as_in_gensim(lambda: state(path, Doubled))["vectors"][-1] == floats(2)


@pytest.mark.parametrize("binary", [False, True])
def test_a_repeated_word_leaves_no_empty_row(file, binary):
    entries = zip([b"a ", b"b ", b"a ", b"c ", b"c ", b"d "], range(6), strict=True)
    lines = (word + (floats(n) if binary else b"%d\n" % n) for word, n in entries)
    path = file(b"6 1\n" + b"".join(lines))
    kv, log = outcome(lambda: KeyedVectors.load_word2vec_format(path, binary=binary))
    assert (kv.index_to_key, kv.next_index) == (list("abcd"), 4)
    assert kv.key_to_index == {"a": 0, "b": 1, "c": 2, "d": 3}
    assert kv.vectors.tolist() == [[0], [1], [3], [5]]
    assert kv.expandos["count"].tolist() == [6, 5, 4, 3]
    assert [line[0] for line in log].count("WARNING") == 2


def test_refusals_name_their_cause(file):
    load = KeyedVectors.load_word2vec_format
    with pytest.raises(ValueError, match=r"line 3: .* has 1 numbers .* is 2"):
        load(file(b"2 2\na 1 2\nb 1\n"))
    with pytest.raises(ValueError, match="counts has no count for the word 'b'"):
        load(file(b"2 1\na 1\nb 2\n"), file(b"a 5\n", "counts"))
    with pytest.raises(ValueError, match="no_header=True"):
        load(file(b"a 1 2\n"))
    with pytest.raises(EOFError, match="has 1 of 2 vectors"):
        load(file(b"2 1\na 1\n"))
    with pytest.raises(EOFError, match="is empty"):
        load(file(b""), no_header=True)


@pytest.mark.parametrize("header", [b"", b"2 2\n"])
def test_a_byte_order_mark_is_dropped(tmp_path, header):
    (tmp_path / "vectors").write_bytes(b"\xef\xbb\xbf" + header + b"a 1 2\nb 3 4\n")
    kv = KeyedVectors.load_word2vec_format(tmp_path / "vectors", no_header=not header)
    assert (kv.index_to_key, kv.vectors.tolist()) == (["a", "b"], [[1, 2], [3, 4]])
