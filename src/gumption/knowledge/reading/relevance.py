"""How near a phrase is in meaning to a passage."""

from collections.abc import Sequence

import torch
from torch.nn import functional as F

from gumption.encoders.bases import MINILM
from gumption.encoders.encoder import Encoder
from gumption.lm.loading import Precision

_TOKENS = 192  # of a passage


class Relevance:
    """The cosine of two sentence embeddings, each the mean of its tokens' states."""

    def __init__(self, *, precision: Precision = "auto", device: str = "auto") -> None:
        self._encoder = Encoder(MINILM, precision=precision, device=device)

    @property
    def fingerprint(self) -> str:
        return self._encoder.fingerprint

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        tokens = [self._encoder.tokenizer.encode(text).ids[:_TOKENS] for text in texts]
        means = self._encoder.map(tokens, lambda _, states: F.normalize(states.mean(0), dim=0))
        vectors = dict(zip(texts, means, strict=True))
        return [round(float(torch.dot(vectors[a], vectors[b])), 4) for a, b in pairs]
