"""The thread count, set directly and through threadpoolctl."""

import os

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import lanekit
from arrays import sample
from support import run_python

TWO = min(2, os.cpu_count())


@pytest.fixture(autouse=True)
def two_threads():
    before = lanekit.get_num_threads()
    lanekit.set_num_threads(2)
    yield
    lanekit.set_num_threads(before)


def test_set_and_get():
    with pytest.raises(ValueError, match="`threads` is -1; it must be at least 0"):
        lanekit.set_num_threads(-1)
    assert lanekit.get_num_threads() == TWO
    lanekit.set_num_threads(1)
    assert lanekit.get_num_threads() == 1


def test_results_do_not_depend_on_the_count():
    x = sample((256, 4096))
    layer = lanekit.Linear(x[:64])
    on_two = lanekit.softmax(x), layer(x)
    lanekit.set_num_threads(1)
    assert all(map(np.array_equal, on_two, (lanekit.softmax(x), layer(x))))


def test_threadpoolctl_sees_them():
    (info,) = (info for info in threadpool_info() if info["user_api"] == "lanekit")
    assert (info["num_threads"], info["version"]) == (TWO, lanekit.__version__)
    assert os.path.samefile(info["filepath"], lanekit._native.__file__)


@pytest.mark.parametrize(("user_api", "inside"), [(None, 1), ("lanekit", 1), ("blas", TWO)])
def test_threadpoolctl_limits_them(user_api, inside):
    with threadpool_limits(1, user_api):
        assert lanekit.get_num_threads() == inside
    assert lanekit.get_num_threads() == TWO


@pytest.mark.parametrize("limit", [-1, -2, 0])
def test_a_limit_below_one_means_every_cpu(limit):
    lanekit.set_num_threads(0)
    every_cpu = lanekit.get_num_threads()
    lanekit.set_num_threads(1)
    with threadpool_limits(limits=limit):
        assert lanekit.get_num_threads() == every_cpu
    assert lanekit.get_num_threads() == 1


@pytest.mark.parametrize(
    "imports",
    ["import lanekit, threadpoolctl", "import threadpoolctl; threadpoolctl.threadpool_info()"],
)
def test_either_may_be_imported_first(imports):
    code = f"""
{imports}
import lanekit
print([info["user_api"] for info in threadpoolctl.threadpool_info()].count("lanekit"))
"""
    assert run_python(code) == "1"


def test_threadpoolctl_and_gensim_are_optional():
    code = """
import sys
sys.modules.update(threadpoolctl=None, gensim=None, ml_dtypes=None)
import lanekit
print(lanekit.softmax([1.0, 1.0]))
"""
    assert run_python(code) == "[0.5 0.5]"
