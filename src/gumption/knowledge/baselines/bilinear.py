"""Bilinear AVG (Li et al. 2016), the classifier behind the COMET paper's ConceptNet score."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gumption.errors import GumptionError
from gumption.graph.readers import read_triples
from gumption.knowledge.baselines.network import Design, Network
from gumption.knowledge.layout import FILE, Layout
from gumption.knowledge.prompts import Prompts
from gumption.knowledge.relations import Relations
from gumption.knowledge.wording import tidy
from gumption.lm.checkpoint import Checkpoint, locate
from gumption.lm.packing import Example
from gumption.lm.tokenizer import read_tokenizer

_SWAPS = 4  # false subjects, and false objects, for each true tuple
_TUPLES_AT_ONCE = 4096


def examples(tuples: Sequence[tuple[str, str, str]], prompts: Prompts) -> list[Example]:
    """A prompt is the relation, the subject's length, the subject and the object. The target is "true"."""
    phrases = dict.fromkeys(phrase for subject, _, object_ in tuples for phrase in (subject, object_))
    words = {phrase: prompts.encode(tidy(phrase)) for phrase in phrases}
    return [Example((*prompts.relations[r], len(words[s]), *words[s], *words[o]), (1,)) for s, r, o in tuples]


class BilinearNetwork(Network):
    """The logit of a tuple is u(subject)' M[relation] u(object), where u = tanh(W mean(word vectors) + b)."""

    spread = 0.1

    def __init__(self, design: Design, words: int, relations: Sequence[int], dropout: float = 0.0) -> None:
        super().__init__(design, words, relations, dropout)
        self.phrase = nn.Linear(design.embedding_size, design.hidden_size)
        self.matrices = nn.Parameter(torch.eye(design.hidden_size).repeat(len(relations), 1, 1))

    def logits(self, examples: Sequence[Example]) -> Tensor:
        subjects, relations, objects = self._read(examples)
        return (_products(subjects, relations, self.matrices) * objects).sum(1)

    def losses(self, examples: Sequence[Example]) -> Tensor:
        """Cross-entropy on each tuple and on false ones, which take one part from a neighbour in the batch.

        The true and the false weigh the same, so that a probability of one half divides them.
        """
        subjects, relations, objects = self._read(examples)
        left = _products(subjects, relations, self.matrices)
        right = _products(objects, relations, self.matrices.mT)
        false = sum(
            F.softplus((side * other.roll(shift, 0)).sum(1)) / _SWAPS
            for side, other in ((left, objects), (right, subjects))
            for shift in range(1, _SWAPS + 1)
        )
        swapped = relations.roll(1)
        differs = swapped != relations
        misfit = F.softplus((_products(subjects, swapped, self.matrices) * objects).sum(1))
        return (F.softplus(-(left * objects).sum(1)) + (false + misfit * differs) / (2 + differs)) / 2

    def _read(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor, Tensor]:
        prompts = [example.prompt for example in examples]
        phrases = [p[2 : 2 + p[1]] for p in prompts] + [p[2 + p[1] :] for p in prompts]
        offsets = self.ids(list(accumulate(map(len, phrases[:-1]), initial=0)))
        means = F.embedding_bag(self.ids(list(chain(*phrases))), self.embedding.weight, offsets)
        subjects, objects = torch.tanh(self.phrase(self.dropout(means))).chunk(2)
        return subjects, self.ids([self.relations[prompt[0]] for prompt in prompts]), objects


def _products(vectors: Tensor, relations: Tensor, matrices: Tensor) -> Tensor:
    """Each row times its relation's matrix, in one product for each relation."""
    order = relations.argsort()
    groups = torch.split(vectors.index_select(0, order), relations.bincount(minlength=len(matrices)).tolist())
    products = [group @ matrix for group, matrix in zip(groups, matrices.unbind(), strict=True)]
    return torch.cat(products).index_select(0, order.argsort())


@dataclass(frozen=True)
class Bilinear:
    """A trained scorer. It runs on the CPU."""

    relations: Relations
    _prompts: Prompts
    _network: BilinearNetwork

    @classmethod
    def open(cls, folder: str | Path) -> "Bilinear":
        """Open what `gumption train --recipe bilinear` wrote."""
        checkpoint = Checkpoint(locate(folder))
        if (
            not checkpoint.file(FILE).exists()
            or (layout := Layout.read(checkpoint.base)).method != "bilinear"
        ):
            raise GumptionError(
                f"{folder} is not a scorer. Make one with `gumption train --recipe bilinear`."
            )
        prompts = Prompts(layout, read_tokenizer(checkpoint.file("tokenizer.json")), checkpoint.context)
        return cls(Relations(layout.relations), prompts, BilinearNetwork.open(checkpoint))

    @torch.inference_mode()
    def probabilities(self, tuples: Sequence[tuple[str, str, str]]) -> list[float]:
        """The probability that each (subject, relation, object) is true. With an empty phrase it is 0."""
        rows = examples([(s, self.relations.resolve(r), o) for s, r, o in tuples], self._prompts)
        found: list[float] = []
        for start in range(0, len(rows), _TUPLES_AT_ONCE):
            found += self._network.logits(rows[start : start + _TUPLES_AT_ONCE]).sigmoid().tolist()
        return [p if tidy(s) and tidy(o) else 0.0 for p, (s, _, o) in zip(found, tuples, strict=True)]

    def accuracy(self, path: str | Path, *, threshold: float = 0.5) -> float:
        """The percentage of a labelled file's tuples that are classed as their labels say."""
        probabilities, labels = self._labelled(path)
        return 100 * int(((probabilities >= threshold) == labels).sum()) / len(labels)

    def best_threshold(self, path: str | Path) -> float:
        """The threshold with the best accuracy on a labelled file, midway between two of its tuples."""
        probabilities, labels = self._labelled(path)
        values, places = torch.unique(probabilities, return_inverse=True)
        gains = torch.zeros(len(values)).index_add(0, places, 1.0 - 2.0 * labels)  # from rejecting each value
        rejected = int(F.pad(gains.cumsum(0), (1, 0)).argmax())
        bounds = [0.0, *values.tolist(), 1.0]
        return float(bounds[rejected] + bounds[rejected + 1]) / 2

    def _labelled(self, path: str | Path) -> tuple[Tensor, Tensor]:
        if not (triples := list(read_triples(path))):
            raise GumptionError(f"There are no tuples in {path}.")
        if bare := next((triple for triple in triples if triple.label is None), None):
            raise GumptionError(f"{path}, line {bare.line}: the tuple is not labelled true or false.")
        probabilities = self.probabilities([(t.subject, t.relation, t.object) for t in triples])
        return torch.tensor(probabilities, dtype=torch.float64), torch.tensor([t.label for t in triples])
