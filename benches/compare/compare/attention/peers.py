"""PyTorch's and onnxruntime's ways to compute attention, each on the layout that it wants."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from compare import arrays, onnx_peer, torch_peer
from compare.arrays import Floats
from compare.attention.problem import Problem
from compare.onnx_peer import Arrays
from compare.workload import Call, Contender, Role

OPSET = 23
"""The first with the standard `Attention`."""


class Way(NamedTuple):
    """A prepared call."""

    call: Call
    result: Callable[[], Floats]
    """Makes the call, and returns its result as 1 by heads by tokens by size."""


Form = Callable[[Problem, int], Way]


def contenders(problem: Problem, threads: int) -> list[Contender]:
    """Every way that can do the work, checked. The caller sets PyTorch's threads."""
    work = problem.work
    forms: list[tuple[str, Form, Problem]] = [
        (torch_peer.NAME, _pytorch, problem),
        (onnx_peer.NAME, _standard, problem),
        (onnx_peer.NAME, _group_query, problem),
    ]
    if work.heads == work.kv_heads:
        forms.append((onnx_peer.NAME, _multi_head, problem))
    elif not work.causal:
        forms += [
            (torch_peer.NAME, _pytorch, problem.folded()),
            (onnx_peer.NAME, _standard, problem.folded()),
            (onnx_peer.NAME, _multi_head, problem.folded()),
        ]

    def deliver(way: Way) -> None:
        problem.out[...] = way.result().reshape(problem.out.shape)

    least = Problem.random(work._replace(queries=1, keys=1, heads=1, kv_heads=1, size=8))
    checked = []
    for name, form, posed in forms:
        way = form(posed, threads)
        peer = Contender(name, Role.PEER, partial(deliver, way), form(least, 1).call)
        problem.check([peer])
        checked.append(replace(peer, call=way.call))
    return checked


def _pytorch(problem: Problem, _threads: int) -> Way:
    torch, work = torch_peer.load(), problem.work
    call = partial(
        torch.nn.functional.scaled_dot_product_attention,
        *map(torch.from_numpy, (problem.q, problem.k, problem.v)),
        is_causal=work.causal,
        enable_gqa=work.heads != work.kv_heads,
    )
    return Way(call, lambda: call().numpy())


def _standard(problem: Problem, threads: int) -> Way:
    inputs = {"q": problem.q, "k": problem.k, "v": problem.v}
    node = f"y = Attention<is_causal={problem.causal:d}>(q, k, v)"
    return _operator(node, inputs, {"y": problem.out}, threads, problem.out)


def _multi_head(problem: Problem, threads: int) -> Way:
    """A few queries read the keys as a cache. In a prompt, the keys lie token by token."""
    work = problem.work
    k, v = (it if work.queries < work.keys else _by_token(it) for it in (problem.k, problem.v))
    inputs, y = {"q": _by_token(problem.q), "k": k, "v": v}, _by_token(problem.out)
    attributes = f"num_heads={work.heads}, unidirectional={work.causal:d}"
    node = f"y = com.microsoft.MultiHeadAttention<{attributes}>(q, k, v)"
    return _operator(node, inputs, {"y": y}, threads, _by_head(y, work.heads))


def _group_query(problem: Problem, threads: int) -> Way:
    """It always writes the queries' own keys and values to its cache, here over equal ones."""
    work, y = problem.work, _by_token(problem.out)
    inputs = {
        "q": _by_token(problem.q),
        "k": _by_token(problem.k[:, :, -work.queries :]),
        "v": _by_token(problem.v[:, :, -work.queries :]),
        "past_k": problem.k,
        "past_v": problem.v,
        "last": np.array([work.keys - 1], np.int32),
        "total": np.array([work.keys], np.int32),
    }
    outputs = {"y": y, "present_k": problem.k, "present_v": problem.v}
    causal = work.causal or work.queries == 1
    attributes = f"num_heads={work.heads}, kv_num_heads={work.kv_heads}, causal={causal:d}"
    operator = f"com.microsoft.GroupQueryAttention<{attributes}>"
    node = f"{', '.join(outputs)} = {operator}({', '.join(inputs)})"
    return _operator(node, inputs, outputs, threads, _by_head(y, work.heads))


def _operator(node: str, inputs: Arrays, outputs: Arrays, threads: int, view: Floats) -> Way:
    """`view` shows the output by heads."""
    model = onnx_peer.graph(node, inputs, outputs, {}, OPSET)
    call = onnx_peer.Session(model, threads).bind(inputs, outputs)

    def result() -> Floats:
        view[...] = np.nan
        call()
        return view

    return Way(call, result)


def _by_token(array: Floats) -> Floats:
    """A copy with a row for each token, in which its heads lie side by side."""
    _, heads, tokens, size = array.shape
    copy = arrays.zeros((1, tokens, heads * size))
    _by_head(copy, heads)[...] = array
    return copy


def _by_head(array: Floats, heads: int) -> Floats:
    """A view that undoes `_by_token`."""
    return array.reshape(*array.shape[:2], heads, -1).swapaxes(1, 2)
