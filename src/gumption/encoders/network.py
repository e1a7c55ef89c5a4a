"""The forward pass of BERT and RoBERTa, on sequences laid end to end with no padding."""

from collections.abc import Callable, Sequence
from itertools import accumulate, groupby

import torch
from torch import Tensor
from torch.nn import functional as F

from gumption.errors import GumptionError
from gumption.lm.checkpoint import Adapted, Checkpoint
from gumption.lm.transformer import Layer

Ids = Sequence[int]
_LINEARS = (
    ("attention.self.query", "attention.self.key", "attention.self.value"),
    ("attention.output.dense",),
    ("intermediate.dense",),
    ("output.dense",),
)


def read_weights(checkpoint: Checkpoint) -> Adapted:
    config = checkpoint.config
    if (
        config.get("model_type") not in ("bert", "roberta")
        or config.get("hidden_act", "gelu") != "gelu"
        or config.get("position_embedding_type", "absolute") != "absolute"
    ):
        raise GumptionError(
            f"{checkpoint.name} is not a BERT or RoBERTa encoder. Use one that is, such as "
            "sentence-transformers/all-MiniLM-L6-v2 or google-bert/bert-base-uncased."
        )
    return Adapted(checkpoint, f"{config['model_type']}.")


def context_of(checkpoint: Checkpoint) -> int:
    """The most tokens in a sequence. RoBERTa's first position comes after its padding token's."""
    config = checkpoint.config
    return checkpoint.context - (config["pad_token_id"] + 1 if config.get("model_type") == "roberta" else 0)


class Network:
    """The caller supplies each tensor by name, and each product, given the modules that it stacks."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        tensor: Callable[[str], Tensor],
        linear: Callable[[tuple[str, ...]], Layer],
    ) -> None:
        config = checkpoint.config
        self._heads: int = config["num_attention_heads"]
        self._first = checkpoint.context - context_of(checkpoint)
        self._words, self._places, self._types = (
            tensor(f"embeddings.{name}_embeddings.weight") for name in ("word", "position", "token_type")
        )

        def norm(module: str) -> Layer:
            weight, bias = (tensor(f"{module}.LayerNorm.{name}") for name in ("weight", "bias"))
            return lambda x: F.layer_norm(x, weight.shape, weight, bias, config.get("layer_norm_eps", 1e-12))

        self._norm = norm("embeddings")
        self._layers = [
            (
                *(linear(tuple(f"{layer}.{name}" for name in names)) for names in _LINEARS),
                norm(f"{layer}.attention.output"),
                norm(f"{layer}.output"),
            )
            for layer in (f"encoder.layer.{number}" for number in range(config["num_hidden_layers"]))
        ]

    def __call__(
        self,
        sequences: Sequence[Ids],
        positions: Sequence[Sequence[int]] | None = None,
        drop: Layer = lambda x: x,
    ) -> Tensor:
        """The last layer's states, [tokens, width], or only those at each sequence's `positions`.

        It is fastest when the sequences are sorted by length.
        """
        device = self._words.device
        ids = torch.tensor([token for ids in sequences for token in ids], device=device)
        places = torch.tensor([n for ids in sequences for n in range(len(ids))], device=device) + self._first
        runs = [(len(list(run)), length) for length, run in groupby(map(len, sequences))]
        x = drop(
            self._norm(F.embedding(ids, self._words) + F.embedding(places, self._places) + self._types[0])
        )
        for number, (qkv, output, widen, narrow, first_norm, second_norm) in enumerate(self._layers, 1):
            mixed = self._attend(qkv(x), runs)
            if positions is not None and number == len(self._layers):
                starts = accumulate(map(len, sequences), initial=0)
                rows = [start + n for picks, start in zip(positions, starts, strict=False) for n in picks]
                x, mixed = x[rows], mixed[rows]
            x = first_norm(x + drop(output(mixed)))
            x = second_norm(x + drop(narrow(F.gelu(widen(x)))))
        return x

    def _attend(self, qkv: Tensor, runs: list[tuple[int, int]]) -> Tensor:
        """Each run of sequences of one length is a batch that needs no mask."""
        pieces = []
        for part, (count, length) in zip(qkv.split_with_sizes([c * n for c, n in runs]), runs, strict=True):
            q, k, v = part.view(count, length, 3, self._heads, -1).permute(2, 0, 3, 1, 4).unbind()
            pieces.append(F.scaled_dot_product_attention(q, k, v).transpose(1, 2).reshape(count * length, -1))
        return torch.cat(pieces)
