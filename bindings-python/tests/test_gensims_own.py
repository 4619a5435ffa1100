"""The word2vec tests that ship with gensim, with lanekit enabled."""

import pytest

from support import run_python

CODE = """
import pytest, lanekit
from unittest import mock
from lanekit.gensim import _trainers
_trainers.Trainer = spy = mock.Mock(wraps=_trainers.Trainer)
lanekit.gensim.enable()
pytest.main(["-q", "--tb=no", "-p", "no:cacheprovider", "--pyargs", "gensim.test.test_word2vec"])
assert spy.call_count > 100, "lanekit trained too few epochs"
"""


@pytest.mark.timeout(1800)
def test_gensims_own_suite(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = run_python(CODE)
    assert report.splitlines()[-1].startswith("80 passed, 4 skipped"), report
