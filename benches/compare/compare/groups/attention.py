"""`lk_attention` in f32, against PyTorch and onnxruntime's fused operators."""

from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import sizeof
from functools import lru_cache, partial

from compare import torch_peer
from compare.attention import peers
from compare.attention.problem import Problem, Work
from compare.native import Libraries, LkAttentionOptions, tensor
from compare.workload import LONG_CALLS, THREADS, Contender, Group, Row, Rule, Target

PROMPTS = {128: 12, 512: 12, 1024: 12, 4096: 4}
"""The heads for each number of tokens. Twelve heads on 4,096 would take a second for a call."""

WORKS = {
    **{
        f"{tokens} tokens, {heads} heads of 64, {kind}": Work(tokens, tokens, causal, heads, heads)
        for tokens, heads in PROMPTS.items()
        for kind, causal in {"unmasked": False, "causal": True}.items()
    },
    "One query on 4096 keys, 12 heads of 64": Work(1, 4096, False, 12, 12),
    "One query on 4096 keys, 32 heads of 128 in 8 groups": Work(1, 4096, False, 32, 8, 128),
}

random_problem = lru_cache(maxsize=1)(Problem.random)
"""Both thread counts share the result in float64, which takes seconds."""


def group(libraries: Libraries) -> Group:
    rows = [
        Row(f"{label}, {name}", partial(prepare, libraries, work, threads), LONG_CALLS)
        for label, work in WORKS.items()
        for threads, name in THREADS.items()
    ]
    return Group("Attention", rows, [Target("Attention", rows, Rule.EACH, 1.2)])


@contextmanager
def prepare(libraries: Libraries, work: Work, threads: int) -> Iterator[list[Contender]]:
    lanekit, problem, options = libraries.lanekit, random_problem(work), LkAttentionOptions()
    lanekit.call("lk_attention_options_init", options, sizeof(options))
    options.causal = work.causal
    q, k, v, out = map(tensor, (problem.q, problem.k, problem.v, problem.out))
    subject = libraries.subject("lk_attention", q, k, v, None, options, out)
    with lanekit.on_threads(threads), torch_peer.on_threads(threads):
        problem.check([subject])
        yield [subject, *peers.contenders(problem, threads)]
