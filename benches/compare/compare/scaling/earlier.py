"""Earlier builds of the library, which the jobs are measured against."""

import subprocess
from functools import cache, partial
from pathlib import Path

from compare import baseline, store
from compare.checks import CheckError
from compare.native import ROOT, Lanekit

RELEASE = "0.1.0"


def release() -> Lanekit:
    """The yardstick of speed."""
    return _library("6b46dd1")


def sequential() -> Lanekit:
    """The yardstick of an FFM's loss. On one worker it takes a whole step after each example.

    So does the release, but from worse first weights, which would make it too easy to match.
    """
    return _library("6ff356a")


@cache
def _library(commit: str) -> Lanekit:
    """The first use builds it from this checkout's history."""
    return baseline.load(store.file(f"liblanekit-{commit}.so", partial(_build, commit)))


def _build(commit: str, path: Path) -> None:
    folder = path.parent
    for command in (
        ["git", "-C", str(ROOT), "archive", f"--output={folder}/source.tar", commit],
        ["tar", "-xf", "source.tar"],
        ["cargo", "build", "--release", "--locked", "--target-dir=target"],
    ):
        if subprocess.run(command, cwd=folder, check=False).returncode:
            raise CheckError(f"{command[0]} failed on commit {commit}")
    (folder / "target/release/liblanekit.so").replace(path)
