"""How explain and suggest weigh their evidence: a softmax over weighted features, and fitting its weights."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from gumption.errors import GumptionError
from gumption.lm.checkpoint import read_json

BUNDLED = Path(__file__).parents[2] / "bundled" / "similes" / "ranking.json"
Weights = Mapping[str, float]
_FORMAT = 1
_EITHER_WAY = ("mask_anything", "in_sentence", "often_stated", "familiar", "words")
_LEAST = 0.05  # weight of every other feature
_SHRINKAGE = 2.0  # against the summed loss, on features of unit spread


@dataclass(frozen=True)
class Candidates:
    """Words to rank, and each feature's value for each of them."""

    words: list[str]
    features: Mapping[str, Sequence[float]]

    def ranked(self, weights: Weights) -> list[tuple[str, float]]:
        """The words with their probabilities, best first."""
        if not self.words:
            return []
        scores = self.matrix() @ np.array([weights.get(name, 0.0) for name in self.features])
        shares = np.exp(scores - scores.max())
        shares /= shares.sum()
        return [(self.words[n], float(f"{shares[n]:.3g}")) for n in np.argsort(-scores, kind="stable")]

    def matrix(self) -> NDArray[np.float64]:
        return np.array(list(self.features.values()), np.float64).T  # [words, features]


@dataclass(frozen=True)
class Ranking:
    explain: Weights
    suggest: Weights

    @classmethod
    def read(cls, path: Path) -> "Ranking":
        if not path.is_file():
            raise GumptionError(f"cannot read {path}: no such file")
        match read_json(path):
            case {"format": int(version)} if version > _FORMAT:
                raise GumptionError(f"{path} was made by a later release. Upgrade gumption to use it.")
            case {"format": int(), "explain": dict(explain), "suggest": dict(suggest)} if all(
                isinstance(value, int | float) and abs(value) < 1e6
                for value in (*explain.values(), *suggest.values())
            ):
                return cls(explain, suggest)
        raise GumptionError(f"{path} is not a file of weights from `gumption similes fit`.")

    def to_bytes(self) -> bytes:
        return json.dumps({"format": _FORMAT, **vars(self)}, indent=2).encode() + b"\n"


def logarithm(probability: float) -> float:
    """With a floor, so that one source's silence does not outweigh the rest."""
    return math.log(probability + 1e-4)


def fit_weights(examples: Sequence[tuple[Candidates, Mapping[str, float]]]) -> dict[str, float]:
    """Each example has its candidates and the right words, with how often each was given."""
    usable = [(each, [right.get(word, 0.0) for word in each.words]) for each, right in examples]
    usable = [(each, counts) for each, counts in usable if any(counts)]
    if not usable:
        raise GumptionError("No row has its answer among the candidates, so there is nothing to fit.")

    def padded(rows: list[torch.Tensor]) -> torch.Tensor:
        return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)

    features = padded([torch.from_numpy(each.matrix()) for each, _ in usable])  # [examples, words, features]
    targets = padded([torch.tensor(counts).double() / sum(counts) for _, counts in usable])
    present = padded([torch.ones(len(counts), dtype=torch.bool) for _, counts in usable])
    spread = features[present].std(0, correction=0).clamp_min(0.01)
    # Evidence always counts for a word: a base of another kind may have only what this one could do without.
    names = list(usable[0][0].features)
    bound = torch.tensor([name not in _EITHER_WAY for name in names])
    free = torch.full((len(names),), 0.3, dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.LBFGS([free], max_iter=300, line_search_fn="strong_wolfe")

    def weights() -> torch.Tensor:
        return torch.where(bound, _LEAST + free.square() / spread, free / spread)

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        scores = (features @ weights()).masked_fill(~present, -1e9).log_softmax(1)
        value = _SHRINKAGE * (weights() * spread).square().sum() - (targets * scores).sum()
        value.backward()  # type: ignore[no-untyped-call]
        return value

    optimiser.step(loss)  # type: ignore[no-untyped-call]
    return {name: round(value, 3) for name, value in zip(names, weights().tolist(), strict=True)}
