"""What training needs of a model, and the choice of what to train."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from torch import Tensor

from gumption.lm.packing import Bundle


class Learner(Protocol):
    @property
    def parameters(self) -> dict[str, Tensor]:
        """The tensors to train."""

    def losses(self, bundles: Sequence[Bundle], *, training: bool) -> Tensor:
        """The negative log-probability of every target token, in the order of the examples."""

    def save(self, folder: Path) -> None: ...


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """With `adapter`, only LoRA matrices of this `rank`, and any new tokens, are trained."""

    adapter: bool = True
    rank: int = 16
    pretrained: bool = True
    dropout: float = 0.05
    attention_dropout: float = 0.0
    half: bool = False  # save in float16


@dataclass(frozen=True)
class NewTokens:
    """Tokens from id `first` on. Each starts at the mean vector of its `like` tokens, if it has any."""

    first: int
    like: Sequence[Sequence[int]]

    def vectors(self, table: Tensor) -> Tensor:
        vectors = table.new_empty((len(self.like), table.shape[1])).normal_(std=0.02)
        for vector, tokens in zip(vectors, self.like, strict=True):
            if tokens:
                vector += table[list(tokens)].mean(0)
        return vectors
