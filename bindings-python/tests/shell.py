"""Runs the command `lanekit` in this process, in a folder of its own."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from lanekit._shell.main import main


@dataclass
class Shell:
    capture: pytest.CaptureFixture

    def run(self, line):
        """The status, stdout and stderr of `lanekit ffm` with these words."""
        return main(["ffm", *line.split()]), *self.capture.readouterr()

    def ok(self, line):
        status, out, err = self.run(line)
        assert (status, err) == (0, "")
        return out

    def error(self, line):
        """The one line of a refusal, which must leave the folder as it was."""
        before = snapshot()
        status, _, err = self.run(line)
        assert status != 0
        assert err.startswith("lanekit: ")
        assert err.count("\n") == 1
        assert snapshot() == before
        return err.strip()

    def predictions(self, line):
        self.ok(f"predict {line} out")
        return np.loadtxt("out", np.float32, ndmin=1)


@pytest.fixture(name="shell")
def shell_fixture(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Shell(capfd)


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def libffm_text(rows, seed=0):
    """Noisy examples with a field of ids, so that a few epochs overfit."""
    random = np.random.default_rng(seed)
    a, b, ids = (random.integers(count, size=rows) for count in (4, 4, 200))
    labels = random.random(rows) < 0.2 + 0.15 * a
    return "".join(
        f"{label:d} 0:{x}:1 1:{y + 4}:1 2:{z + 8}:1\n"
        for label, x, y, z in zip(labels.tolist(), a, b, ids, strict=True)
    )
