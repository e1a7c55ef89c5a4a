"""Fill a gap in a sentence with a masked language model."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from gumption.encoders.encoder import Encoder
from gumption.errors import GumptionError
from gumption.lm.loading import Precision

T = TypeVar("T")
Prompt = tuple[str, ...]  # pieces of text, with a gap between each two
Probabilities = NDArray[np.float32]

ROBERTA_BASE, ROBERTA_LARGE = "FacebookAI/roberta-base", "FacebookAI/roberta-large"
_HEADS = (  # the transform, its norm and the output bias
    ("lm_head.dense", "lm_head.layer_norm", "lm_head.bias"),
    ("cls.predictions.transform.dense", "cls.predictions.transform.LayerNorm", "cls.predictions.bias"),
)


class Mask:
    """A BERT or RoBERTa model with its masked-word head."""

    def __init__(self, name: str | Path, *, precision: Precision = "auto", device: str = "auto") -> None:
        self.encoder = Encoder(name, precision=precision, device=device)
        tokenizer, weights = self.encoder.tokenizer, self.encoder.weights
        gaps = [token for token in map(tokenizer.token_to_id, ("<mask>", "[MASK]")) if token is not None]
        heads = [head for head in _HEADS if weights.has(head[2])]
        if not (gaps and heads):
            raise GumptionError(f"{name} cannot fill a mask. Use a model that can, such as {ROBERTA_BASE}.")
        self._gap, (dense, norm, self._bias) = gaps[0], heads[0]
        self._opening, self._closing = tokenizer.encode("").ids
        self._head = [
            self._tensor(f"{module}.{part}") for module in (dense, norm) for part in ("weight", "bias")
        ]

    @cached_property
    def tokens(self) -> dict[int, str]:
        """Each token's text if it starts a word, and otherwise an empty string."""
        vocabulary = self.encoder.tokenizer.get_vocab()
        spaced = any(text.startswith("Ġ") for text in vocabulary)  # RoBERTa marks starts; BERT, the rest
        return {
            token: (text[1:] if text.startswith("Ġ") else "") if spaced else ("" if "##" in text else text)
            for text, token in sorted(vocabulary.items(), key=lambda item: item[1])
        }

    @cached_property
    def embeddings(self) -> Tensor:
        """[tokens, width]. The output layer shares them."""
        return self._tensor("embeddings.word_embeddings.weight")

    def choices(self, allowed: Callable[[str], bool]) -> "Choices":
        """The output layer over the allowed words only, which is most of what makes it cheap."""
        tokens = [token for token, word in self.tokens.items() if allowed(word)]
        matrix = self.embeddings[tokens]
        return Choices(
            self, [self.tokens[token] for token in tokens], matrix, self._tensor(self._bias)[tokens]
        )

    def states(self, prompts: Sequence[Prompt], read: Callable[[Tensor], T]) -> list[T]:
        """`read` of what the output layer is given at each prompt's gaps, [gaps, width]."""
        dense, dense_bias, scale, shift = self._head
        epsilon = self.encoder.checkpoint.config.get("layer_norm_eps", 1e-12)

        def transformed(_: int, states: Tensor) -> T:
            hidden = F.gelu(F.linear(states, dense, dense_bias))
            return read(F.layer_norm(hidden, scale.shape, scale, shift, epsilon))

        sequences = [self._encode(prompt) for prompt in prompts]
        gaps = [[place for place, token in enumerate(ids) if token == self._gap] for ids in sequences]
        return self.encoder.map(sequences, transformed, positions=gaps)

    def _encode(self, prompt: Prompt) -> list[int]:
        room = (self.encoder.context - 2) // len(prompt) - 1
        ids = [self._opening]
        for number, piece in enumerate(prompt):
            text = piece.rstrip()  # a gap stands for a word and the space before it
            tokens = self.encoder.tokenizer.encode(text, add_special_tokens=False).ids
            ids += [self._gap, *tokens[:room]] if number else tokens[-room:]
        return [*ids, self._closing]

    def _tensor(self, name: str) -> Tensor:
        return self.encoder.weights.tensor(name).float().to(self.encoder.device)


class Choices:
    """The words that may fill a gap. Probabilities are among these words, averaged over a prompt's gaps."""

    def __init__(self, mask: Mask, words: list[str], matrix: Tensor, bias: Tensor) -> None:
        self._mask, self._bias = mask, bias
        self.words, self._matrix = words, matrix

    def probabilities(self, prompts: Sequence[Prompt]) -> list[Probabilities]:
        return self._mask.states(prompts, lambda states: self._spread(states).cpu().numpy())

    def best(self, prompts: Sequence[Prompt], count: int) -> list[list[tuple[str, float]]]:
        def top(states: Tensor) -> list[tuple[str, float]]:
            values, places = torch.topk(self._spread(states), min(count, len(self.words)))
            return [(self.words[n], p) for n, p in zip(places.tolist(), values.tolist(), strict=True)]

        return self._mask.states(prompts, top)

    def _spread(self, states: Tensor) -> Tensor:
        return F.linear(states, self._matrix, self._bias).softmax(-1).mean(0)
