"""Greedy, beam and sampling search. Each is a stream of hypotheses, computed only as far as it is read."""

import heapq
import math
import random
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

from gumption.lm.tree import Node, Plan, Request, T


@dataclass(frozen=True)
class Hypothesis:
    """Generated tokens, with the end token unless they were `cut` at the length limit."""

    tokens: tuple[int, ...]
    log_probability: float
    cut: bool


@dataclass(frozen=True)
class Stop:
    """A sequence ends at one of the `ends` tokens, or once it has `max_tokens`."""

    ends: frozenset[int]
    max_tokens: int

    def finish(self, tokens: tuple[int, ...], score: float) -> Hypothesis | None:
        if tokens[-1] in self.ends or len(tokens) >= self.max_tokens:
            return Hypothesis(tokens, score, cut=tokens[-1] not in self.ends)
        return None


Search = Iterator[Request | Hypothesis]


def take(search: Search, limit: int, accept: Callable[[Hypothesis], T | None]) -> Plan[list[T]]:
    """Read a search until `accept` has made something of `limit` hypotheses."""
    taken: list[T] = []
    for item in search:
        if isinstance(item, Request):
            yield item
        elif (result := accept(item)) is not None:
            taken.append(result)
            if len(taken) == limit:
                break
    return taken


def beam(root: Node, width: int, stop: Stop) -> Search:
    """Beam search by probability, with the same results as transformers', best first.

    Candidates leave one heap in order of probability. Since probabilities
    only fall, a candidate's rank among those of its length is known when it leaves, and a beam
    less likely than the last hypothesis read is never run.
    """
    seen: Counter[int] = Counter()  # by length: candidates taken from the heap
    running: Counter[int] = Counter()  # by length: those of them that are beams
    found = 0
    order = count()
    heap: list[tuple[float, int, Node, tuple[int, ...]]] = []  # (-score, tie-break, parent, tokens)

    def is_open(length: int) -> bool:
        return running[length] < width and running[length + 1] < width

    def spare() -> Iterator[Node]:
        for cost, _, parent, tokens in heapq.nsmallest(width - 1 - found, heap):
            if is_open(len(tokens)) and not stop.finish(tokens, -cost):
                yield parent.child(tokens[-1])

    def expand(node: Node, tokens: tuple[int, ...], cost: float) -> Search:
        if not node.top:
            yield Request([node], spare)
        for score, token in node.top[: width + len(stop.ends)]:
            heapq.heappush(heap, (cost - score, next(order), node, (*tokens, token)))

    yield from expand(root, (), 0.0)
    while heap:
        cost, _, parent, tokens = heapq.heappop(heap)
        length = len(tokens)
        seen[length] += 1
        if hypothesis := stop.finish(tokens, -cost):
            if seen[length] <= width:
                found += 1
                yield hypothesis
        else:
            if is_open(length):
                yield from expand(parent.child(tokens[-1]), tokens, cost)
            running[length] += 1


def normalised_beam(root: Node, width: int, stop: Stop, penalty: float) -> Search:
    """COMET's beam search: rank by log-probability / length ** penalty; finished beams keep their place."""
    pool: list[tuple[tuple[int, ...], float]] = [((), 0.0)]
    while live := {beam: root.descend(beam[0]) for beam in pool if not (beam[0] and stop.finish(*beam))}:
        if missing := [node for node in live.values() if not node.top]:
            yield Request(missing)
        pool = [beam for beam in pool if beam not in live]
        for (tokens, score), node in live.items():
            pool += [((*tokens, token), score + step) for step, token in node.top[:width]]
        pool = heapq.nlargest(width, pool, key=lambda beam: beam[1] / len(beam[0]) ** penalty)
    yield from filter(None, (stop.finish(*beam) for beam in pool))


def greedy(root: Node, starts: int, stop: Stop) -> Search:
    """The greedy sequence, then the greedy completions of the next best first tokens."""
    for rank in range(starts):
        yield from _walk(root, stop, lambda node, rank=rank: node.top[rank if node is root else 0])  # type: ignore[misc]
        if rank + 1 == len(root.top):
            return


def sample(root: Node, draws: int, stop: Stop, top_k: int, generator: random.Random) -> Search:
    """Independent draws, each token from the `top_k` likeliest."""

    def draw(node: Node) -> tuple[float, int]:
        options = node.top[:top_k]
        return generator.choices(options, [math.exp(score) for score, _ in options])[0]

    for _ in range(draws):
        yield from _walk(root, stop, draw)


def _walk(node: Node, stop: Stop, choose: Callable[[Node], tuple[float, int]]) -> Search:
    tokens: tuple[int, ...] = ()
    total = 0.0
    while True:
        if not node.top:
            yield Request([node])
        score, token = choose(node)
        tokens, total = (*tokens, token), total + score
        if hypothesis := stop.finish(tokens, total):
            yield hypothesis
            return
        node = node.child(token)
