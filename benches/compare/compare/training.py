"""Contenders that train one shared model on one stream of examples, in a loop of the C driver."""

from collections.abc import Callable
from itertools import cycle

from compare.native import SUBJECT
from compare.workload import Contender, Role

Steps = Callable[[int, int], object]
"""Takes training steps, given the number of the first example and a count."""


def trainers(
    subject: Steps, peer_name: str, peer: Steps, stream: int, chunk: int
) -> list[Contender]:
    """Each call trains on the next `chunk` of `stream` examples, whoever makes it.

    Repeating a chunk would find its rows in the cache, however large the model.
    """
    starts = cycle(range(0, stream - chunk + 1, chunk))
    return [
        Contender(SUBJECT, Role.SUBJECT, lambda: subject(next(starts), chunk), units=chunk),
        Contender(peer_name, Role.PEER, lambda: peer(next(starts), chunk), units=chunk),
    ]
