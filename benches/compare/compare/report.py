"""Writes the report, in Markdown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from threadpoolctl import threadpool_info

from compare import torch_peer
from compare.figures import Line
from compare.native import Libraries
from compare.results import Results, Verdict
from compare.workload import Finding, Group, Role, Study, Survey

PEER_PACKAGES = ("numpy", "onnxruntime", "gensim")
UNITS = {"ns": 1e-9, "µs": 1e-6, "ms": 1e-3, "s": 1}

Record = Mapping[str, str]
"""The cells of a table's row, by their columns' names."""


@dataclass(frozen=True)
class Table:
    """The figures of one group."""

    family: str
    title: str
    records: Sequence[Record]
    charted: bool
    """Whether its ratios are to other libraries."""

    @property
    def heading(self) -> str:
        return f"{self.family}: {self.title}"


def machine(libraries: Libraries) -> str:
    lanekit = libraries.lanekit
    return (
        f"lanekit {lanekit.text('lk_version')} on {lanekit.text('SimdCpuDesc', 0)}, "
        f"{back_end(libraries)}"
    )


def back_end(libraries: Libraries) -> str:
    return f"back end {libraries.lanekit.text('lk_isa')}"


def peers(libraries: Libraries) -> str:
    """A list of the peers and their versions."""
    packages = [
        *(f"{package} {version(package)}" for package in PEER_PACKAGES),
        f"{torch_peer.NAME} {torch_peer.version()}",
        f"ML.NET's native library from {libraries.cpumath.parent.name}",
    ]
    openblas = sorted(
        f"{pool['version']} in {Path(pool['filepath']).parent.stem} "
        f"(threads: {pool['num_threads']})"
        for pool in _openblas_pools()
    )
    return f"- Peers: {', '.join(packages)}\n- OpenBLAS: {', '.join(openblas)}"


def openblas_kernels() -> str:
    """Which kernels OpenBLAS has chosen for this machine."""
    names = sorted({pool["architecture"] for pool in _openblas_pools()})
    return f"- OpenBLAS's kernels: {', '.join(names)}"


def _openblas_pools() -> list[Mapping[str, str]]:
    return [pool for pool in threadpool_info() if pool["internal_api"] == "openblas"]


def comparison(family: str, group: Group, results: Results) -> Table:
    """What was timed beside a peer."""
    records = [line_record(Line.of(row, runs, group.targets)) for row, runs in results.items()]
    return Table(family, group.title, records, not group.against_itself)


def ceilings(
    family: str, survey: Survey, figures: Mapping[str, float], baseline: Mapping[str, float]
) -> Table:
    """The figures of lanekit alone, with a verdict for each that has a ceiling."""
    records = []
    for label, figure in figures.items():
        record = {"Work": label, "lanekit": f"{figure:.1f}"}
        if label in baseline:
            record["Baseline"] = f"{baseline[label]:.1f}"
        if label in survey.ceilings:
            verdict = outcome(survey.exceeded(label, figure))
            record |= {"Ceiling": str(survey.ceilings[label]), "Verdict": verdict}
        records.append(record)
    return Table(family, survey.title, records, charted=False)


def findings(family: str, study: Study, found: Sequence[Finding]) -> Table:
    """What a study has found, with a verdict for each figure that has a bound."""
    records = []
    for it in found:
        figure = "not measured" if it.figure is None else f"{it.figure:.{it.digits}f}"
        judged = it.figure is not None and (it.floor, it.ceiling) != (None, None)
        records.append(
            {
                "Work": it.label,
                "lanekit": it.ours,
                "Beside": it.other,
                "Figure": figure,
                "Runs": str(it.runs),
                "Floor": str(it.floor or ""),
                "Ceiling": str(it.ceiling or ""),
                "Verdict": outcome(it.missed) if judged else "",
            }
        )
    return Table(family, study.title, records, charted=False)


def floors(verdicts: Sequence[Verdict]) -> str:
    """Lists each target with its ratio: the lowest, where each row has to reach the floor."""
    return section(
        "Floors",
        [
            {
                "Work": f"{verdict.target.name}, {verdict.target.rule.value}",
                "Rows": f"{verdict.rows_timed} of {len(verdict.target.rows)}",
                "Ratio": f"{verdict.ratio:.3f}",
                "Floor": str(verdict.target.floor),
                "Verdict": outcome(verdict.missed, verdict.complete),
            }
            for verdict in verdicts
        ],
    )


def outcome(missed: bool, complete: bool = True) -> str:
    return "**missed**" if missed else "met" if complete else "partial"


def line_record(line: Line) -> Record:
    """A floor on a share is a percentage, as the share is."""
    floors = (
        (f"{target.floor:.0%}" if target.against is Role.LIMIT else str(target.floor))
        + (f" {outcome(missed)}" if missed else "")
        for target, missed in line.floors
    )
    return {
        "Work": line.label,
        "lanekit": duration(line.seconds),
        "Peers": ", ".join(f"{name} {duration(seconds)}" for name, seconds in line.peers.items()),
        "Ratio": f"{line.ratio:.2f}",
        "Floor": ", ".join(floors),
        "Limit": ", ".join(f"{share:.0%} of {name}" for name, share in line.shares.items()),
        "Error": _error(line.error),
        "Peer's error": _error(line.peer_error),
    }


def duration(seconds: float) -> str:
    """Gives at least three significant digits, without an exponent."""
    unit = next((unit for unit, size in UNITS.items() if seconds < 999.5 * size), "s")
    value = seconds / UNITS[unit]
    return f"{value:.0f} {unit}" if value >= 99.95 else f"{value:#.3g} {unit}"


def _error(error: float | None) -> str:
    return "" if error is None else f"{error:.1e}".replace("e-0", "e-") if error else "0"


def section(title: str, records: Sequence[Record], remark: str = "") -> str:
    """A heading and a table, without empty columns. Empty without records."""
    if not records:
        return ""
    names = list(dict.fromkeys(name for record in records for name in record))
    names = [name for name in names if any(record.get(name) for record in records)]
    rule = ["---", *["---:"] * (len(names) - 1)]
    rows = [names, rule, *([record.get(name, "") for name in names] for record in records)]
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return "".join(f"\n{part}\n" for part in (f"## {title}", remark, table) if part)
