"""Training examples, their order, and the loss."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from gumption.syntax.chart import log_partition
from gumption.syntax.network import Scores
from gumption.syntax.parser import Labels
from gumption.syntax.spans import Chain, spans_of
from gumption.syntax.tree import Tree

_RARE = 5  # a chain of phrases that is seen less often is learnt as its innermost phrase
_LOWERED, _UNSTOPPED = 0.1, 0.08  # shares of sentences, as people type them
_POOL = 80  # sentences sorted by length together, so that a batch's chart has little padding


@dataclass(frozen=True)
class Example:
    words: list[str]
    tags: list[str]
    spans: dict[tuple[int, int], Chain]
    foreign: bool  # from a treebank whose conventions the parser is not to follow

    @classmethod
    def of(cls, tree: Tree, *, foreign: bool = False) -> "Example":
        leaves = tree.leaves()
        return cls([leaf.word for leaf in leaves], [leaf.label for leaf in leaves], spans_of(tree), foreign)

    def varied(self, rng: random.Random) -> "Example":
        """Now and then in lower case, or without its full stop."""
        words = [word.lower() for word in self.words] if rng.random() < _LOWERED else self.words
        size = len(words) - (rng.random() < _UNSTOPPED and len(words) > 3 and words[-1] == ".")
        spans: dict[tuple[int, int], Chain] = {}
        for (first, last), chain in self.spans.items():  # inner spans come first
            if first < size:
                span = first, min(last, size)
                spans[span] = chain + spans.get(span, ())
        return Example(words[:size], self.tags[:size], spans, self.foreign)


def labels_of(examples: Sequence[Example]) -> Labels:
    counts = Counter(chain for example in examples for chain in example.spans.values())
    chains = {chain for chain, count in counts.items() if count >= _RARE} | {chain[-1:] for chain in counts}
    return Labels(tuple(sorted({tag for example in examples for tag in example.tags})), tuple(sorted(chains)))


def batches_of(examples: Sequence[Example], words: int, rng: random.Random) -> list[list[Example]]:
    """One epoch, in batches of about `words` words."""

    def cut(pool: list[Example]) -> Iterator[list[Example]]:
        pool.sort(key=lambda example: len(example.words))
        total = sum(len(example.words) for example in pool)
        size, seen, batch = total / max(1, round(total / words)), 0, []
        for example in pool:
            batch.append(example)
            seen += len(example.words)
            if seen >= size or example is pool[-1]:
                yield batch
                seen, batch = seen - round(size), []

    mixed = [example.varied(rng) for example in rng.sample(examples, len(examples))]
    batches = [batch for first in range(0, len(mixed), _POOL) for batch in cut(mixed[first : first + _POOL])]
    return rng.sample(batches, len(batches))


def tree_loss(scores: Scores, batch: Sequence[Example], labels: Labels) -> Tensor:
    """The negative log-likelihood of the batch's trees under a tree CRF, and of its tags."""
    device, posts = scores.tags.device, scores.tags.shape[1] + 1
    numbers = {chain: number for number, chain in enumerate(labels.chains)}
    gold = torch.full((len(batch), posts, posts), -1)
    for chart, example in zip(gold.numpy(), batch, strict=True):
        for span, chain in example.spans.items():
            chart[span] = numbers.get(chain, numbers.get(chain[-1:], -1))
    wanted = gold.to(device)[scores.spans]
    charts = torch.zeros(gold.shape, device=device).index_put(scores.spans, scores.labels.logsumexp(1))
    every = log_partition(charts, torch.tensor([len(example.words) for example in batch], device=device))
    tags = [torch.tensor(list(map(labels.tags.index, example.tags)), device=device) for example in batch]
    tagging = F.cross_entropy(scores.tags.mT, pad_sequence(tags, True, -100), reduction="sum")
    return every.sum() - scores.labels[wanted >= 0, wanted[wanted >= 0]].sum() + tagging
