"""lanekit's Python package, which is built from this checkout and carries a library of its own."""

import hashlib
import importlib
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from compare.checks import CheckError
from compare.native import ROOT

PACKAGE = ROOT / "bindings-python"
SOURCES = "Cargo.*", "build.rs", "src/**/*", f"{PACKAGE.name}/**/*"


@contextmanager
def enabled() -> Iterator[None]:
    """Makes gensim train through lanekit."""
    install()
    switch = importlib.import_module("lanekit.gensim")
    switch.enable()
    try:
        yield
    finally:
        switch.disable()


@cache
def install() -> None:
    """pip runs only if a source has changed since it last did."""
    stamp, digest = Path(sys.prefix, "lanekit-sources.sha256"), _digest_sources()
    if not stamp.exists() or stamp.read_text() != digest:
        print(f"Installing {PACKAGE} into {sys.prefix}", file=sys.stderr)
        stamp.unlink(missing_ok=True)
        flags = "--quiet", "--disable-pip-version-check", "--no-deps", "--force-reinstall"
        command = [sys.executable, "-m", "pip", "install", *flags, str(PACKAGE)]
        if subprocess.run(command, check=False).returncode:
            raise CheckError(f"pip could not install {PACKAGE}")
        stamp.write_text(digest)
        importlib.invalidate_caches()


def _digest_sources() -> str:
    digest = hashlib.sha256()
    for path in sorted(path for pattern in SOURCES for path in ROOT.glob(pattern)):
        name = path.relative_to(ROOT)
        if path.suffix in (".rs", ".py", ".toml", ".lock"):
            digest.update(bytes(name) + path.read_bytes())
    return digest.hexdigest()
