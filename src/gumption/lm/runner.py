"""Run the nodes of token trees through a transformer, each token once."""

from collections.abc import Sequence
from typing import Protocol

import torch
from torch import Tensor

from gumption.lm.cache import Cache
from gumption.lm.transformer import Transformer
from gumption.lm.tree import GAP, Node


class Runner(Protocol):
    """One job's use of a model."""

    def states(self, nodes: Sequence[Node]) -> Tensor:
        """The last layer's vector at each node: [nodes, hidden]."""

    def logits(self, states: Tensor) -> Tensor:
        """[rows, hidden] -> [rows, vocabulary]."""

    def release(self, nodes: Sequence[Node]) -> None:
        """Forget nodes that no plan will use again."""


class TreeRunner:
    def __init__(self, transformer: Transformer, slots: int) -> None:
        self._transformer = transformer
        self._device = transformer.device
        self._cache = Cache(transformer.architecture, slots, self._device)

    def states(self, nodes: Sequence[Node]) -> Tensor:
        rows: dict[Node, int] = {}
        for node in nodes:
            new, ancestor = [], node
            while ancestor.parent and not ancestor.path:
                new.append(ancestor)
                ancestor = ancestor.parent
            path = ancestor.path
            for step in reversed(new):
                if step.token != GAP:
                    path = (*path, self._cache.take())
                    rows[step] = len(rows)
                step.path = path
            rows.setdefault(node, len(rows))  # run before, but only as an ancestor
        tokens = torch.tensor([row.token for row in rows], device=self._device)
        positions = torch.tensor([row.position for row in rows], device=self._device)
        states = self._transformer(tokens, positions, self._cache.attention([row.path for row in rows]))
        return states[[rows[node] for node in nodes]]

    def logits(self, states: Tensor) -> Tensor:
        return self._transformer.head(states)

    def release(self, nodes: Sequence[Node]) -> None:
        self._cache.release([node.path[-1] for node in nodes if node.path and node.token != GAP])
