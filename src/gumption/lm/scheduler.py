"""Drive many plans at once, keeping every forward pass full."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic

import torch
from torch import Tensor

from gumption.lm.runner import Runner
from gumption.lm.tree import Node, Plan, Request, T

_BLOCK = 128  # of the vocabulary, in the search for the likeliest tokens


@dataclass(frozen=True)
class Task(Generic[T]):
    """A plan to start at the last token of a prompt."""

    prompt: Sequence[int]
    plan: Callable[[Node], Plan[T]]

    def start(self, root: Node) -> Plan[T]:
        node = root.descend(self.prompt)
        node.ends_prompt = True
        return self.plan(node)


@dataclass(frozen=True)
class Batching:
    """Rows in a forward pass: new jobs start below `rows`, and guesses are added below `free_rows`."""

    rows: int
    free_rows: int
    head_rows: int  # rows of logits held at once
    slots: int = 4096  # new jobs also wait while those under way may need this much of the cache


@dataclass
class _Tree(Generic[T]):
    root: Node
    plans: dict[int, Plan[T]]
    slots: int = 0  # of the cache, as far as can be told at the start
    requests: list[Request] = field(default_factory=list)
    results: list[tuple[int, T]] = field(default_factory=list)

    def advance(self) -> None:
        self.requests = []
        for index, plan in list(self.plans.items()):
            try:
                self.requests.append(next(plan))
            except StopIteration as done:
                self.results.append((index, done.value))
                del self.plans[index]

    def dismantle(self) -> list[Node]:
        """All the nodes, unlinked so that they are freed without the cycle collector."""
        nodes = [self.root]
        for node in nodes:
            nodes += node.children.values()
            node.children = {}
        return nodes

    def rows(self) -> int:
        """How many tokens the requests will run."""
        new: set[Node] = set()
        for request in self.requests:
            for node in request.nodes:
                while node.parent and not node.path and node not in new:
                    new.add(node)
                    node = node.parent
        return len(new)


def drive(
    runner: Runner, jobs: Iterator[Sequence[tuple[int, Task[T]]]], *, top: int, batching: Batching
) -> Iterator[tuple[int, T]]:
    """Yield the results of numbered tasks as they end. The tasks of one job share a tree."""
    trees: list[_Tree[T]] = []
    while True:
        for tree in trees:
            tree.advance()
        rows, slots = sum(tree.rows() for tree in trees), sum(tree.slots for tree in trees)
        while rows < batching.rows and slots < batching.slots and (job := next(jobs, None)):
            root = Node()
            trees.append(tree := _Tree(root, {n: task.start(root) for n, task in job}))
            tree.advance()
            new_rows = tree.rows()
            tree.slots = (
                new_rows + 2 * min(top, 8) * len(job) + top * len(job) // 2
            )  # wider searches run more
            rows, slots = rows + new_rows, slots + tree.slots
        for tree in trees:
            if not tree.plans:
                runner.release(tree.dismantle())
                yield from tree.results
        if not trees:
            return
        if not (trees := [tree for tree in trees if tree.plans]):
            continue
        requests = [request for tree in trees for request in tree.requests]
        nodes = dict.fromkeys(node for request in requests for node in request.nodes)
        if rows < batching.free_rows:
            nodes |= dict.fromkeys(_guesses(requests)[: batching.free_rows - rows])
        _fill(runner, list(nodes), top, batching.head_rows)


def _guesses(requests: Sequence[Request]) -> list[Node]:
    """Spare nodes: every request's first choice, then every second choice, and so on."""
    ranked = [pair for request in requests for pair in enumerate(request.spare()) if not pair[1].top]
    return [node for _, node in sorted(ranked, key=lambda pair: pair[0])]


def _fill(runner: Runner, nodes: list[Node], top: int, head_rows: int) -> None:
    if new := [node for node in nodes if node.state is None]:
        for node, state in zip(new, runner.states(new), strict=True):
            node.state = state
    nodes = [node for node in nodes if top or node.wanted]
    parts = -(-len(nodes) // head_rows)
    for part in (nodes[start::parts] for start in range(parts)):
        logits = runner.logits(torch.stack([node.state for node in part if node.state is not None]))
        scores = torch.log_softmax(logits, -1, out=logits)
        if wanted := [(row, token) for row, node in enumerate(part) for token in node.wanted]:
            rows, tokens = zip(*wanted, strict=True)
            for (row, token), score in zip(wanted, scores[rows, tokens].tolist(), strict=True):
                part[row].known[token] = score
                part[row].wanted.discard(token)
        if top:
            best, likeliest = (tensor.tolist() for tensor in top_tokens(scores, top))
            for node, row_best, row_tokens in zip(part, best, likeliest, strict=True):
                node.top = list(zip(row_best, row_tokens, strict=True))


def top_tokens(scores: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`scores.topk(count)`, faster: the best tokens lie in the blocks with the best maxima."""
    rows, size = scores.shape
    whole = size // _BLOCK * _BLOCK
    if 2 * count * _BLOCK > size:
        return tuple(scores.topk(min(count, size)))  # type: ignore[return-value]
    blocks = scores[:, :whole].view(rows, -1, _BLOCK).amax(-1).topk(count, sorted=False).indices
    offsets = torch.arange(_BLOCK, device=scores.device)
    rest = (whole + offsets[: size - whole]).expand(rows, -1)
    tokens = torch.cat(((blocks[..., None] * _BLOCK + offsets).flatten(1), rest), 1)
    best, places = scores.gather(1, tokens).topk(count)
    return best, tokens.gather(1, places)
