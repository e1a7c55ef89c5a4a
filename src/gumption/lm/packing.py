"""Training examples packed into token trees, so that what they share is run once."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, takewhile
from operator import eq

import torch
from torch import Tensor
from torch.nn import functional as F

from gumption.lm.tree import GAP

ROW_TOKENS = 128  # attention is dense within a row


@dataclass(frozen=True, slots=True, order=True)
class Example:
    """The loss is on `target` alone, which ends with the end token."""

    prompt: tuple[int, ...]
    target: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Bundle:
    """Examples that stay together. `tokens` is the size of their tree."""

    examples: tuple[Example, ...]
    tokens: int


def bundle(groups: Iterable[Iterable[Example]], limit: int) -> list[Bundle]:
    """Cut each group, usually one subject's examples, into trees of at most `limit` tokens where it can."""
    bundles = []
    for group in groups:
        examples: list[Example] = []
        tokens = 0
        previous: tuple[int, ...] = ()
        for example in sorted(group):
            inputs = example.prompt + example.target[:-1]
            new = len(inputs) - sum(takewhile(bool, map(eq, previous, inputs)))
            if examples and tokens + new > limit:
                bundles.append(Bundle(tuple(examples), tokens))
                examples, tokens, new = [], 0, len(inputs)
            examples.append(example)
            tokens, previous = tokens + new, inputs
        if examples:
            bundles.append(Bundle(tuple(examples), tokens))
    return bundles


def runs(bundles: Iterable[Bundle], tokens: int) -> Iterator[list[Bundle]]:
    """Consecutive bundles, about `tokens` tokens at a time."""
    run: list[Bundle] = []
    size = 0
    for item in bundles:
        if run and size + item.tokens > tokens:
            yield run
            run, size = [], 0
        run.append(item)
        size += item.tokens
    if run:
        yield run


def epochs(bundles: Sequence[Bundle], seed: int) -> Iterator[list[Bundle]]:
    """The bundles, shuffled anew for each epoch, for ever."""
    for epoch in count():
        yield random.Random(f"{seed} {epoch}").sample(bundles, len(bundles))


class Packed:
    """Bundles as tensors. Tokens are one flat list; only attention sees them in padded rows."""

    def __init__(self, bundles: Sequence[Bundle], device: torch.device) -> None:
        tokens: list[int] = []
        positions: list[int] = []
        parents: list[int] = []
        starts: list[int] = []
        sources: list[int] = []  # for each target token, the token that predicts it
        for row in runs(bundles, ROW_TOKENS):
            starts.append(len(tokens))
            nodes: dict[tuple[int, int, int], int] = {}
            for example in (example for item in row for example in item.examples):
                node = -1
                for position, token in enumerate(example.prompt + example.target[:-1]):
                    if token != GAP:
                        parent, node = node, nodes.setdefault((node, token, position), len(tokens))
                        if node == len(tokens):
                            tokens.append(token)
                            positions.append(position)
                            parents.append(node if parent < 0 else parent)
                    if position >= len(example.prompt) - 1:
                        sources.append(node)
        targets = [token for item in bundles for example in item.examples for token in example.target]
        self.tokens, self.positions, self.targets, ancestors, bounds = (
            torch.tensor(values, device=device)
            for values in (tokens, positions, targets, parents, [*starts, len(tokens)])
        )
        # The output layer runs at `predicting` tokens only; `sources` points into those.
        self.predicting, self.sources = torch.unique(
            torch.tensor(sources, device=device), return_inverse=True
        )

        sizes = bounds.diff()
        rows, width = len(sizes), int(sizes.max())
        row_of = torch.repeat_interleave(sizes)
        own = torch.arange(len(tokens), device=device)
        self._shape = (rows, width)
        self._places = row_of * width + own - bounds[row_of]
        mask = torch.eye(width, dtype=torch.bool, device=device).repeat(rows, 1)
        reached = own
        for _ in range(max(positions)):
            reached = ancestors[reached]
            mask[self._places, reached - bounds[row_of]] = True
        self._mask = mask.view(rows, 1, width, width)

    def attend(
        self, block: int, queries: Tensor, keys: Tensor, values: Tensor, *, dropout: float = 0.0
    ) -> Tensor:
        def in_rows(x: Tensor) -> Tensor:  # [tokens, heads, size] -> [rows, heads, width, size]
            padded = x.new_zeros((self._shape[0] * self._shape[1], *x.shape[1:])).index_copy(
                0, self._places, x
            )
            padded = padded.view(*self._shape, *x.shape[1:]).transpose(1, 2).to(values.dtype)
            group = queries.shape[1] // x.shape[1]
            return padded if group == 1 else padded.repeat_interleave(group, 1)

        mixed = F.scaled_dot_product_attention(
            in_rows(queries), in_rows(keys), in_rows(values), self._mask, dropout
        )
        return mixed.transpose(1, 2).flatten(2).flatten(0, 1).index_select(0, self._places)
