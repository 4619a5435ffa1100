"""Whole fits of the factorization machine to the Adult census data, from C#.

The peer is ML.NET's `Fit` on Microsoft's library, with its defaults, on encoded and cached rows.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from compare import mlnet_app
from compare.checks import CheckError
from compare.native import Libraries
from compare.timing import race
from compare.workload import Contender, Group, LongRow, Pace, Role, each

PEER = "ML.NET"
SHUFFLED, IN_ORDER = "fit shuffled", "fit in-order"

WORK = {
    "ML.NET's Fit on lanekit": (SHUFFLED, SHUFFLED, 1.35),
    "lk_ffm from C#, one worker": ("fit-directly 1", SHUFFLED, 3.7),
    "ML.NET's Fit on lanekit, neither side shuffling": (IN_ORDER, IN_ORDER, 1.5),
}
"""What each row asks of lanekit and of the peer, and its floor.

ML.NET's cache is slow to read out of order.
"""

EXAMPLES = 32_561 * 5
"""Adult's training rows, in the five passes that both trainers make by default."""

PACE = Pace(turn_seconds=0, seconds=0, rotations=7)
"""One fit in each turn."""

TOLERANCE = 2e-5
"""How far the library under ML.NET may move its AUC and log-loss."""

LEAST_AUC = 0.915
"""For every fit. lanekit's trainer draws other random numbers, so its metrics are its own."""


def group(libraries: Libraries) -> Group:
    contests = {
        request: partial(contest, libraries.lanekit.path, request)
        for request in (SHUFFLED, IN_ORDER)
    }
    floors = {
        LongRow(label, contests[peer], subject, PEER): floor
        for label, (subject, peer, floor) in WORK.items()
    }
    return Group("FFM fit on Adult, per example", list(floors), each("Adult", floors))


def contest(
    lanekit: Path, peer: str, subjects: Sequence[str], _limit: int | None
) -> dict[str, float]:
    """A process loads one library under ML.NET's name, so two processes take turns."""
    files = dict.fromkeys(("libCpuMathNative.so", "liblanekit.so"), lanekit)
    with mlnet_app.running({}) as stock, mlnet_app.running(files) as swapped:
        contenders = [Contender(PEER, Role.PEER, partial(stock.ask, peer), units=EXAMPLES)]
        expected = learn(stock, peer)
        check_maker(stock, "Microsoft")
        for request in subjects:
            scores = learn(swapped, request)
            if request == peer:
                check_maker(swapped, "lanekit")
                check_agreement(scores, expected)
            fit = partial(swapped.ask, request)
            contenders.append(Contender(request, Role.SUBJECT, fit, units=EXAMPLES))
        return dict(zip([PEER, *subjects], race(contenders, PACE), strict=True))


def learn(app: mlnet_app.App, request: str) -> Mapping[str, float]:
    """Makes the fit that will be timed, and returns its metrics on the test set."""
    app.ask(request)
    scores: Mapping[str, float] = app.ask("score")
    if not scores["AUC"] >= LEAST_AUC:
        raise CheckError(f"{request!r} reaches an AUC of {scores['AUC']:.5f} only")
    return scores


def check_maker(app: mlnet_app.App, expected: str) -> None:
    if (maker := app.ask("maker")) != expected:
        raise CheckError(f"ML.NET has loaded {maker}'s library, not {expected}'s")


def check_agreement(scores: Mapping[str, float], expected: Mapping[str, float]) -> None:
    for metric, value in expected.items():
        if not abs(scores[metric] - value) <= TOLERANCE:
            raise CheckError(f"{metric} is {scores[metric]:.6f}, and the peer's {value:.6f}")
