"""Prints what a call on 16 floats costs, beside numpy's. It needs the installed package."""

import timeit

import numpy as np

import lanekit

CALLS = [
    ("lanekit.divide(a, b, out)", "np.divide(a, b, out)"),
    ("lanekit.divide(a, b)", "np.divide(a, b)"),
    ("lanekit.divide(a, row)", "np.divide(a, row)"),
    ("lanekit.multiply(a, 0.5)", "np.multiply(a, 0.5)"),
    ("lanekit.softmax(a)", "e = np.exp(a - a.max(-1)[:, None]); e / e.sum(-1)[:, None]"),
    ("lanekit.divide_backward(a, b, a)", "q = a / b; -q * a / b"),
    ("layer(a)", "a @ b + row"),
]
ROUNDS, REPEATS = 300, 1000


def main() -> None:
    a, b, out = np.random.default_rng(0).uniform(1, 2, (3, 4, 4)).astype(np.float32)
    names = {"np": np, "lanekit": lanekit, "a": a, "b": b, "out": out, "row": b[0]}
    names["layer"] = lanekit.Linear(b.T, b[0])
    print("| Call | ns | In numpy | ns |\n|---|---:|---|---:|")
    for pair in CALLS:
        timers = [timeit.Timer(call, globals=names) for call in pair]
        best = np.min([[timer.timeit(REPEATS) for timer in timers] for _ in range(ROUNDS)], axis=0)
        ours, theirs = best / REPEATS * 1e9
        print(f"| `{pair[0]}` | {ours:.0f} | `{pair[1]}` | {theirs:.0f} |")


if __name__ == "__main__":
    main()
