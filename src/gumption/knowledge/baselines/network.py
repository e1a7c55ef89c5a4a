"""What the trained baselines share: their settings, their word vectors and their files."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import ClassVar, Literal, Self

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from gumption.errors import GumptionError
from gumption.knowledge.baselines.words import UNKNOWN
from gumption.lm.checkpoint import Checkpoint, Tensors
from gumption.lm.packing import Bundle, Example


@dataclass(frozen=True, kw_only=True)
class Design:
    """A baseline's settings. `cell`, `decoders` and `two_way` are for the recurrent model alone."""

    embedding_size: int = 200
    hidden_size: int = 200
    vectors: str | None = None  # a file of word vectors, whose size replaces `embedding_size`
    cell: Literal["gru", "lstm"] = "lstm"
    decoders: Literal["each", "shared"] = "shared"  # one for each relation, or one that is told the relation
    two_way: bool = False  # also learn to generate subjects from objects


class Network(nn.Module):
    """Token ids below `words` are words. `relations` are the ids of the relations that it learns."""

    spread: ClassVar[float]  # the standard deviation of word vectors that start at random

    def __init__(self, design: Design, words: int, relations: Sequence[int], dropout: float = 0.0) -> None:
        super().__init__()
        self.config = {"design": asdict(design), "words": words, "relations": list(relations)}
        self.relations = {token: index for index, token in enumerate(relations)}
        self.embedding = nn.Embedding(words, design.embedding_size)
        self.embedding.weight.detach().mul_(self.spread)[UNKNOWN] = 0
        self.dropout = nn.Dropout(dropout)

    @classmethod
    def open(cls, checkpoint: Checkpoint) -> Self:
        config, tensors = checkpoint.config, Tensors(checkpoint.base, "model.safetensors", ())
        try:
            with torch.random.fork_rng([]):  # the starting weights are drawn only to be replaced
                network = cls(Design(**config["design"]), config["words"], config["relations"])
            network.load_state_dict(dict(tensors))
        except (KeyError, TypeError, RuntimeError):
            raise GumptionError(f"{checkpoint.base}: config.json does not describe the weights.") from None
        return network.eval()

    def losses(self, examples: Sequence[Example]) -> Tensor:
        """One loss for each target token."""
        raise NotImplementedError

    def ids(self, values: Sequence[int]) -> Tensor:
        return torch.tensor(values, dtype=torch.long, device=self.embedding.weight.device)


@dataclass(frozen=True)
class NetworkLearner:
    network: Network
    half: bool  # save in float16

    @property
    def parameters(self) -> dict[str, Tensor]:
        return dict(self.network.named_parameters())

    def losses(self, bundles: Sequence[Bundle], *, training: bool) -> Tensor:
        with torch.autocast("cuda", enabled=False):  # too small to gain from it
            return self.network.train(training).losses([each for item in bundles for each in item.examples])

    def save(self, folder: Path) -> None:
        dtype = torch.float16 if self.half else torch.float32
        tensors = {name: t.to("cpu", dtype, copy=True) for name, t in self.network.state_dict().items()}
        save_file(tensors, folder / "model.safetensors")
        (folder / "config.json").write_text(json.dumps(self.network.config) + "\n", encoding="utf-8")
