"""The installed wheel."""

import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest

import lanekit
from support import run_python


def test_the_version_is_cargos():
    manifest = tomllib.loads((Path(__file__).parents[2] / "Cargo.toml").read_text("utf-8"))
    version = manifest["workspace"]["package"]["version"]
    assert lanekit.__version__ == metadata.version("lanekit") == version


def test_isa():
    assert lanekit.isa() in {"avx512", "avx2", "sse2", "neon", "portable"}


def test_contents():
    names = {file.name for file in metadata.files("lanekit")}
    assert names >= {"py.typed", "_native.pyi", "LICENSE-APACHE", "LICENSE-MIT"}
    required, extra = (it.replace(" ", "").replace('"', "'") for it in metadata.requires("lanekit"))
    assert (required, extra) == ("numpy>=1.23", "scikit-learn>=1.6;extra=='sklearn'")


@pytest.mark.parametrize("module", ["lanekit", "lanekit.gensim"])
def test_only_enable_imports_gensim(module):
    code = f"""
import sys, {module}
print("gensim" in sys.modules, lanekit.gensim.is_enabled())
lanekit.gensim.enable()
print("gensim" in sys.modules, lanekit.gensim.is_enabled())
"""
    assert run_python(code).split() == ["False", "False", "True", "True"]


@pytest.mark.skipif(sys.platform != "linux", reason="only ELF has a SONAME")
def test_the_module_does_not_pose_as_the_shared_library():
    code = """
import ctypes, os, lanekit
try:
    ctypes.CDLL("liblanekit.so.0", os.RTLD_NOLOAD)
except OSError:
    print("not loaded")
"""
    assert run_python(code) == "not loaded"
