import pytest

import lanekit


@pytest.fixture(autouse=True)
def enabled():
    lanekit.gensim.enable()
    yield
    lanekit.gensim.disable()
