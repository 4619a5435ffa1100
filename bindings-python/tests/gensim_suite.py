"""usage: gensim_suite.py lanekit|stock SUITE REPORT [TEST...]

Runs one of the test suites that ship with gensim, or some of its tests. Writes each test's outcome
to REPORT as JSON, with who did the work.
"""

import functools
import json
import sys
import threading
from pathlib import Path

import pytest
from gensim.models import doc2vec, fasttext, word2vec

import lanekit

KERNELS = {
    word2vec: ["train_batch_sg", "train_batch_cbow", "train_epoch_sg", "train_epoch_cbow"],
    fasttext: ["train_batch_any", "train_epoch_sg", "train_epoch_cbow"],
    doc2vec: [
        f"{source}_{mode}"
        for source in ("train_document", "d2v_train_epoch")
        for mode in ("dbow", "dm", "dm_concat")
    ],
}


class Recorder:
    """A pytest plugin."""

    def __init__(self):
        self.test = None
        self.outcomes = {}
        self.trained_by_gensim = set()
        self.lanekit_was_called = False

    def pytest_runtest_logstart(self, nodeid):
        self.test = nodeid.partition("::")[2]

    def pytest_runtest_logreport(self, report):
        # A test passes only if its set-up, its body, its subtests and its tear-down all do.
        if report.failed or self.outcomes.get(self.test, "passed") == "passed":
            self.outcomes[self.test] = report.outcome

    def pytest_collection_finish(self):
        if lanekit.gensim.is_enabled():
            threading.setprofile(self._notice_lanekit)
            sys.setprofile(self._notice_lanekit)

    def watch(self, kernel):
        """Wraps one of gensim's own kernels."""

        @functools.wraps(kernel)
        def watched(*args, **kwargs):
            self.trained_by_gensim.add(self.test)
            return kernel(*args, **kwargs)

        return watched

    def _notice_lanekit(self, _frame, event, function):
        """Waits for a call of a native function or method. Then it stops, as profiling is slow."""
        if event == "c_call":
            module = function.__module__ or type(function.__self__).__module__
            self.lanekit_was_called |= module.startswith("lanekit")
        if self.lanekit_was_called:
            sys.setprofile(None)


def main(who, suite, report, *tests):
    recorder = Recorder()
    for module, names in KERNELS.items():
        for name in names:
            kernel = getattr(module, name)
            watched = recorder.watch(kernel)
            # In the compiled module too, or lanekit would take it for a program's own wrapper.
            for home in module, sys.modules[kernel.__module__]:
                setattr(home, name, watched)
    if who == "lanekit":
        lanekit.gensim.enable()
    module = f"gensim.test.{suite}"
    chosen = [f"{module}::{test}" for test in tests] or [module]
    options = "-q", "--tb=no", "-p", "no:cacheprovider", "--timeout=900", "--pyargs"
    pytest.main([*options, *chosen], [recorder])
    found = {
        "outcomes": recorder.outcomes,
        "trained_by_gensim": sorted(recorder.trained_by_gensim),
        "lanekit_was_called": recorder.lanekit_was_called,
    }
    Path(report).write_text(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
