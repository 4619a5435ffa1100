"""What a sweep has measured, and the report on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import geometric_mean

from compare import report

SLOW, MOST_SLOW = 1.25, 0.01
"""The target: at most that share of the cases take over that many times the peer's time."""

CLIFF = 2
"""And none takes over this many times."""


@dataclass(frozen=True)
class Outcome:
    language: str
    family: str
    number: int
    label: str
    seconds: float
    peer_seconds: float

    @property
    def ratio(self) -> float:
        return self.seconds / self.peer_seconds

    @property
    def name(self) -> str:
        """What `--case` takes."""
        return f"{self.language}:{self.family}:{self.number}"


def by_family(outcomes: Sequence[Outcome]) -> dict[tuple[str, str], list[Outcome]]:
    return {key: list(own) for key, own in groupby(outcomes, lambda it: (it.language, it.family))}


def by_language(outcomes: Sequence[Outcome]) -> dict[str, list[Outcome]]:
    return {key: list(own) for key, own in groupby(outcomes, lambda it: it.language)}


def share_over(outcomes: Sequence[Outcome], ratio: float) -> float:
    return sum(it.ratio > ratio for it in outcomes) / len(outcomes)


def meet_target(outcomes: Sequence[Outcome]) -> bool:
    return all(
        share_over(own, SLOW) <= MOST_SLOW and not share_over(own, CLIFF)
        for own in by_language(outcomes).values()
    )


def summary(outcomes: Sequence[Outcome]) -> str:
    totals = {(language, "all"): own for language, own in by_language(outcomes).items()}
    records = [
        {
            "From": language,
            "Family": family,
            "Cases": str(len(own)),
            "Geometric mean": f"{geometric_mean(it.ratio for it in own):.2f}",
            f"Over {SLOW}": f"{share_over(own, SLOW):.1%}",
            f"Over {CLIFF}": str(sum(it.ratio > CLIFF for it in own)),
            "Worst": f"{max(it.ratio for it in own):.2f}",
        }
        for (language, family), own in (by_family(outcomes) | totals).items()
    ]
    return report.section("lanekit's time over its peer's", records)


def worst(outcomes: Sequence[Outcome], count: int, seed: int) -> str:
    """The slowest cases, each with the command that repeats it."""
    return "\n".join(
        f"{it.ratio:5.2f}  {it.seconds * 1e6:,.3f} µs against {it.peer_seconds * 1e6:,.3f}: "
        f"{it.label}\n       make sweep ARGS='--seed {seed} --case {it.name}'"
        for it in sorted(outcomes, key=lambda it: -it.ratio)[:count]
    )
