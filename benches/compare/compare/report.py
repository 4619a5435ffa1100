"""Writes the report, in Markdown."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from statistics import median

from threadpoolctl import threadpool_info

from compare import torch_peer
from compare.native import Libraries
from compare.results import Results, Run, Verdict, median_ratio
from compare.workload import AnyRow, Family, LongRow, Role, Rule, Survey, Target

PEER_PACKAGES = ("numpy", "onnxruntime", "gensim")


def header(libraries: Libraries, runs: int) -> str:
    """Says what is compared, and on what."""
    lanekit = libraries.lanekit
    openblas = sorted(
        f"- OpenBLAS {pool['version']} in {Path(pool['filepath']).parent.stem}: "
        f"{pool['architecture']} kernels, threads: {pool['num_threads']}"
        for pool in threadpool_info()
        if pool["internal_api"] == "openblas"
    )
    return "\n".join(
        [
            "# lanekit beside its peers",
            "",
            f"- CPU: {lanekit.text('SimdCpuDesc', 0)}",
            f"- lanekit {lanekit.text('lk_version')}, back end {lanekit.text('lk_isa')}",
            *(f"- {package} {version(package)}" for package in PEER_PACKAGES),
            f"- {torch_peer.NAME} {torch_peer.version()}",
            *openblas,
            f"- ML.NET: {Path(*libraries.cpumath.parts[-2:])}",
            f"- Runs: {runs}; each figure is their median",
            "",
            "Times are in microseconds, unless a heading says otherwise.",
            "A ratio is the fastest peer's time over lanekit's.",
        ]
    )


def family_table(family: Family, results: Results) -> str:
    """Lists the times, ratio and floor of each row that was timed."""
    return section(
        family.title,
        [
            {"Work": row.label, **_figures(row, runs), "Floor": _floors(family, row)}
            for row, runs in results.items()
        ],
    )


def survey_table(survey: Survey, figures: Mapping[str, float]) -> str:
    """Lists each figure, with a verdict if it has a ceiling."""
    records = []
    for label, figure in figures.items():
        record = {"Work": label, "lanekit": f"{figure:.1f}"}
        if label in survey.ceilings:
            record["Ceiling"] = str(survey.ceilings[label])
            record["Verdict"] = outcome(survey.exceeded(label, figure))
        records.append(record)
    return section(survey.title, records)


def outcome(missed: bool, complete: bool = True) -> str:
    return "MISSED" if missed else "met" if complete else "partial"


def summary(verdicts: Sequence[Verdict]) -> str:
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


def _figures(row: AnyRow, runs: Sequence[Run]) -> dict[str, str]:
    write = _thousands_per_second if isinstance(row, LongRow) else _microseconds
    cells = {}
    for name, role, _ in runs[0].times:
        cells[name] = write(median(run.seconds(name) for run in runs))
        if role is Role.LIMIT:
            cells[f"Share of {name}"] = f"{median_ratio(runs, role):.0%}"
    return cells | {"Ratio": f"{median_ratio(runs):.2f}"}


def _floors(family: Family, row: AnyRow) -> str:
    return ", ".join(_floor(target) for target in family.targets if row in target.rows)


def _floor(target: Target) -> str:
    """A floor on a share is a percentage, as the share is."""
    floor = f"{target.floor:.0%}" if target.against is Role.LIMIT else str(target.floor)
    return floor if target.rule is Rule.EACH else f"mean {floor}"


def _microseconds(seconds: float) -> str:
    """Gives at least three significant digits, without an exponent."""
    value = seconds * 1e6
    return f"{value:.0f}" if value >= 99.95 else f"{value:#.3g}"


def _thousands_per_second(seconds: float) -> str:
    return f"{1e-3 / seconds:.0f}"


def section(title: str, records: Sequence[dict[str, str]]) -> str:
    """A heading and a table, with the first column to the left and the others to the right."""
    names = dict.fromkeys(name for record in records for name in record)
    columns = []
    for index, name in enumerate(names):
        cells = [name, *(record.get(name, "") for record in records)]
        width = max(map(len, cells))
        pad, rule_end = (str.rjust, ":") if index else (str.ljust, "-")
        cells.insert(1, rule_end.rjust(width, "-"))
        columns.append([pad(cell, width) for cell in cells])
    lines = (f"| {' | '.join(cells)} |" for cells in zip(*columns, strict=True))
    return "\n".join(["", f"## {title}", "", *lines])
