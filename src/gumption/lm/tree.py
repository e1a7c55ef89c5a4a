"""Token trees, and the plans that walk them.

A plan is a generator. It yields the nodes whose predictions it needs, and is resumed once the
engine has filled them in. So each search is written for one query, and the engine does the batching.
"""

import math
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from torch import Tensor

T = TypeVar("T")
GAP = -1  # padding: it takes up a position, but is not run and nothing attends to it


class Node:
    """A token and all that came before it. Sequences that start alike share their nodes."""

    __slots__ = (
        "children",
        "ends_prompt",
        "known",
        "parent",
        "path",
        "position",
        "state",
        "token",
        "top",
        "wanted",
    )

    def __init__(self, token: int = GAP, parent: "Node | None" = None) -> None:
        self.token = token
        self.parent = parent
        self.position: int = parent.position + 1 if parent else -1
        self.ends_prompt = False
        self.children: dict[int, Node] = {}
        self.path: tuple[int, ...] = ()  # cache slots from the root to here, once it has been run
        self.state: Tensor | None = None  # the last layer's vector, once a plan has needed it
        self.top: list[tuple[float, int]] = []  # the likeliest next tokens: (log-probability, token)
        self.known: dict[int, float] = {}  # log-probabilities of particular next tokens
        self.wanted: set[int] = set()  # next tokens to add to `known`

    def child(self, token: int) -> "Node":
        if token not in self.children:
            self.children[token] = Node(token, self)
        return self.children[token]

    def descend(self, tokens: Iterable[int]) -> "Node":
        node = self
        for token in tokens:
            node = node.child(token)
        return node

    def lineage(self, stop: "Node | None" = None) -> list["Node"]:
        """The nodes below `stop` (or below the root, which holds no token), down to this one."""
        nodes, node = [], self
        while node is not stop and node.parent:
            nodes.append(node)
            node = node.parent
        return nodes[::-1]


@dataclass(frozen=True)
class Request:
    """Nodes to run now. `spare` lists ones that may be needed next, for when the batch has room."""

    nodes: Sequence[Node]
    spare: Callable[[], Iterable[Node]] = tuple


Plan = Generator[Request, None, T]


def log_probability(node: Node, tokens: Sequence[int]) -> Plan[float]:
    """The summed log-probability of `tokens` after `node`."""
    nodes = node.descend(tokens[:-1]).lineage(node.parent)
    steps = list(zip(nodes, tokens, strict=True))
    for step, token in steps:
        if token not in step.known:
            step.wanted.add(token)
    if missing := [step for step in nodes if step.wanted]:
        yield Request(missing)
    return sum(step.known[token] for step, token in steps)


def probability_above(node: Node, tokens: Sequence[int], floor: float) -> Plan[float]:
    """The probability of `tokens` after `node`, or 0 if it is below `floor`, which is cheaper to show."""
    probability = 1.0
    for length in range(1, len(tokens) + 1):
        if (probability := math.exp((yield from log_probability(node, tokens[:length])))) < floor:
            return 0.0
    return probability


def state(node: Node) -> Plan[Tensor]:
    """The last layer's vector at `node`."""
    yield Request([node])
    assert node.state is not None
    return node.state
