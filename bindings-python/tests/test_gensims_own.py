"""The suites that ship with gensim give with lanekit enabled what they give without.

They take minutes, so only `make test-gensim` runs them. For each suite, `gensims_own.json` holds:

- `stock`: how many tests pass in stock gensim, and the names of those with another outcome.
  `UPDATE_STOCK_OUTCOMES=1 make test-gensim` measures that again.
- `by_chance`: tests that sometimes fail in stock gensim. They get more attempts.
- `left_to_gensim`: the only tests that may reach gensim's own training kernels.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

RUNNER = Path(__file__).with_name("gensim_suite.py")
EXPECTED = Path(__file__).with_name("gensims_own.json")
ATTEMPTS = 4

pytestmark = [pytest.mark.gensim_suite, pytest.mark.timeout(3600)]


def run(who, suite, folder, *tests):
    """Python's hash salt is fixed, as it seeds `infer_vector`."""
    report = folder / "report.json"
    environment = {**os.environ, "PYTHONHASHSEED": "0"}
    # Four tests need the `fasttext` program. They take it from the PATH.
    environment.pop("FT_HOME", None)
    command = [sys.executable, RUNNER, who, suite, report, *tests]
    subprocess.run(command, check=True, cwd=folder, env=environment)
    return json.loads(report.read_text())


def run_suite(who, suite, folder, by_chance):
    found = run(who, suite, folder)
    outcomes = found["outcomes"]
    for _ in range(ATTEMPTS - 1):
        if unlucky := [test for test in by_chance if outcomes.get(test) == "failed"]:
            outcomes |= run(who, suite, folder, *unlucky)["outcomes"]
    return found


def summary(outcomes):
    others = {test: outcome for test, outcome in sorted(outcomes.items()) if outcome != "passed"}
    return {"passed": len(outcomes) - len(others), **others}


@pytest.mark.parametrize("suite", json.loads(EXPECTED.read_text()))
def test_gensims_own_suite(suite, tmp_path):
    suites = json.loads(EXPECTED.read_text())
    expected = suites[suite]
    if os.environ.get("UPDATE_STOCK_OUTCOMES"):
        stock = run_suite("stock", suite, tmp_path, expected["by_chance"])
        expected["stock"] = summary(stock["outcomes"])
        EXPECTED.write_text(json.dumps(suites, indent=2) + "\n")

    found = run_suite("lanekit", suite, tmp_path, expected["by_chance"])
    differences = summary(found["outcomes"]).items() ^ expected["stock"].items()
    assert not differences, f"in only one of this run and stock gensim's: {differences}"
    assert found["lanekit_was_called"], "lanekit did no work"
    missed = sorted(set(found["trained_by_gensim"]) - set(expected["left_to_gensim"]))
    assert not missed, f"gensim's own kernels trained in {missed}"
