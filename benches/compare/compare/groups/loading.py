"""What it costs a new process to load the library and make its first call."""

import subprocess
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from compare.checks import CheckError
from compare.native import ROOT, Libraries
from compare.workload import Survey

CEILING = 1000
PROCESSES = 51
ENTRY_POINTS = "SimdGemm32fNN", "hpt_softmax", "nts_Div", "DotU", "w2v_sdot"
"""One of each family. loading.c knows how to call them."""


def group(libraries: Libraries) -> Survey:
    title = "dlopen and a first call in a new process, microseconds"
    ceilings = dict.fromkeys(ENTRY_POINTS, CEILING)
    return Survey(title, ENTRY_POINTS, ceilings, lambda _: measure(libraries.lanekit.path))


def measure(library: Path) -> dict[str, float]:
    with TemporaryDirectory() as folder:
        source, program = Path(__file__).with_suffix(".c"), Path(folder, "loading")
        flags = "-O2", f"-I{ROOT / 'include'}"
        subprocess.run(["cc", *flags, source, "-o", program, "-ldl"], check=True)
        return {
            name: median(microseconds(program, library, name) for _ in range(PROCESSES))
            for name in ENTRY_POINTS
        }


def microseconds(program: Path, library: Path, name: str) -> float:
    done = subprocess.run([program, library, name], capture_output=True, text=True, check=False)
    if done.returncode:
        raise CheckError(done.stderr.strip())
    return float(done.stdout)
