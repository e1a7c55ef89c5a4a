"""The models that answer beside a base. Each is loaded when it is first asked."""

import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gumption.knowledge.model import KnowledgeModel, load
from gumption.lm.loading import Precision
from gumption.similes.finding.finder import Finder
from gumption.similes.properties.knowledge import first_words
from gumption.similes.properties.mask import ROBERTA_BASE, ROBERTA_LARGE, Choices, Mask, Probabilities, Prompt
from gumption.similes.properties.words import adjective_of, is_property
from gumption.text.lexicon import look_up

_REMEMBERED = 4000  # prompts, of about 20 KB each
_KNOWN = 40  # properties that the knowledge model gives


class Spread:
    """Probabilities of words. Spellings that share a key, as "quick" and "quickly" do, are summed."""

    def __init__(self, gaps: "Gaps", probabilities: Probabilities) -> None:
        self._gaps, self._spelled = gaps, probabilities
        self._summed = np.bincount(gaps.columns, probabilities)

    def __getitem__(self, key: str) -> float:
        return float(self._summed[self._gaps.places[key]]) if key in self._gaps.places else 0.0

    def best(self, count: int) -> list[str]:
        return [self._gaps.keys[place] for place in np.argsort(-self._summed, kind="stable")[:count]]

    def spelling(self, key: str) -> str:
        """The likeliest word that has this key."""
        places = np.flatnonzero(self._gaps.columns == self._gaps.places.get(key, -1))
        return self._gaps.choices.words[places[self._spelled[places].argmax()]] if len(places) else key


class Gaps:
    """Fills gaps with one kind of word, and remembers the latest prompts."""

    def __init__(self, choices: Choices, keys: Sequence[str]) -> None:
        self.choices, self.keys = choices, sorted(set(keys))
        self.places = {key: place for place, key in enumerate(self.keys)}
        self.columns = np.array([self.places[key] for key in keys], np.intp)
        self._memory: dict[Prompt, Probabilities] = {}

    def __call__(self, prompts: Sequence[Prompt]) -> list[Spread]:
        new = [prompt for prompt in dict.fromkeys(prompts) if prompt not in self._memory]
        self._memory.update(zip(new, self.choices.probabilities(new), strict=True))
        spreads = [Spread(self, self._memory[prompt]) for prompt in prompts]
        for prompt in list(self._memory)[:-_REMEMBERED]:
            del self._memory[prompt]
        return spreads


class Live:
    """Callers hold `lock` while they use it."""

    def __init__(
        self,
        mask: str | Path | None,
        model: str | Path | KnowledgeModel | None,
        precision: Precision,
        device: str,
    ) -> None:
        self._mask, self._model, self._precision, self._device = mask, model, precision, device
        self.lock = threading.Lock()

    @cached_property
    def finder(self) -> Finder:
        return Finder.open(precision=self._precision, device=self._device)

    @cached_property
    def mask(self) -> Mask:
        return Mask(self._mask or ROBERTA_BASE, precision=self._precision, device=self._device)

    @cached_property
    def adjectives(self) -> Gaps:
        return _adjectives(self.mask)

    @cached_property
    def reader(self) -> Gaps:
        """For explain's one pass over the whole sentence, where the larger model is much the better."""
        if self._mask:
            return self.adjectives
        return _adjectives(Mask(ROBERTA_LARGE, precision=self._precision, device=self._device))

    @cached_property
    def nouns(self) -> Gaps:
        choices = self.mask.choices(lambda word: word.islower() and len(word) > 2 and _is_noun(word))
        return Gaps(choices, [look_up(word).singular or word for word in choices.words])

    @cached_property
    def model(self) -> KnowledgeModel:
        if isinstance(self._model, KnowledgeModel):
            return self._model
        return load(self._model, precision=self._precision, device=self._device)

    def knowledge(self, keys: Sequence[str]) -> list[dict[str, float]]:
        """HasProperty of each vehicle."""
        return [
            {adjective_of(word): probability for word, probability in ranked[::-1]}
            for ranked in first_words(self.model, keys, _KNOWN)
        ]

    def vectors(self, words: Sequence[str]) -> NDArray[np.float32]:
        """Unit vectors from the mask's table of tokens, which needs no forward pass."""
        encodings = self.mask.encoder.tokenizer.encode_batch(
            [f" {word}" for word in words], add_special_tokens=False
        )
        table, centre = self._table
        vectors = np.array([table[each.ids or [0]].mean(0) - centre for each in encodings], np.float32)
        vectors = vectors.reshape(len(words), len(centre))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
        return vectors

    @cached_property
    def _table(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        table = self.mask.embeddings.cpu().numpy()
        return table, table[::10].mean(0)


def _adjectives(mask: Mask) -> Gaps:
    choices = mask.choices(lambda word: word.islower() and is_property(word))
    return Gaps(choices, list(map(adjective_of, choices.words)))


def _is_noun(word: str) -> bool:
    entry = look_up(word)
    return (
        entry.share("noun", "plural") > 0.2
        and entry.share("adj", "adv") < 0.6
        and not entry.share("ing") > 0.5
    )
