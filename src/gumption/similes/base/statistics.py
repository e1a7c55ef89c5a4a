"""From scored instances to triplets, with the frequency, plausibility and typicalities of MAPS-KB."""

from array import array
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.signedinteger[Any]]
Reals = NDArray[np.float64]


@dataclass(frozen=True)
class Triplets:
    """Columns in order of (topic, property, vehicle), which index the sorted `terms` and `properties`.

    `stated` counts the instances whose sentence gave the property itself.
    """

    terms: list[str]
    properties: list[str]
    topic: Integers
    property: Integers
    vehicle: Integers
    frequency: Integers
    stated: Integers
    plausibility: Reals

    def __len__(self) -> int:
        return len(self.topic)

    def stated_counts(self) -> dict[str, int]:
        counts = np.bincount(self.property, self.stated).astype(int).tolist()
        return {word: number for word, number in zip(self.properties, counts, strict=False) if number}

    def typicalities(self) -> tuple[Reals, Reals]:
        """T(p|t,v) and T(t,v|p): a triplet's share of N * P in its pair, and in its property."""
        weight = self.frequency * self.plausibility
        pairs = np.unique(self.topic.astype(np.int64) * len(self.terms) + self.vehicle, return_inverse=True)[
            1
        ]
        return _shares(weight, pairs), _shares(weight, self.property)


@dataclass(frozen=True)
class Support:
    """Each instance's triplet (as a row of `Triplets`), sentence and score, in order of the triplets."""

    triplet: Integers
    sentence: Integers
    score: Reals


class Instances:
    """Collects (sentence, topic, property, vehicle, score) in a few bytes each."""

    def __init__(self) -> None:
        self._terms: dict[str, int] = defaultdict(count().__next__)
        self._words: dict[str, int] = defaultdict(count().__next__)
        self._similes = array("i")  # topic, vehicle, sentence, stated, and how many properties
        self._properties, self._scores = array("i"), array("d")

    def __len__(self) -> int:
        return len(self._scores)

    def add(
        self,
        topic: str,
        vehicle: str,
        scores: Mapping[str, float],
        *,
        sentence: int = 0,
        stated: bool = False,
    ) -> None:
        """One simile, with each property's score from 0 to 1."""
        if scores:
            self._similes.extend((self._terms[topic], self._terms[vehicle], sentence, stated, len(scores)))
            self._properties.extend(map(self._words.__getitem__, scores))
            self._scores.extend(scores.values())

    def summarise(self) -> tuple[Triplets, Support]:
        """The result is the same to the last bit in whatever order the similes were added."""
        (terms, term_ranks), (words, word_ranks) = ranked(self._terms), ranked(self._words)
        topics, vehicles, sentences, stated, sizes = np.asarray(self._similes, np.int32).reshape(-1, 5).T
        topic, vehicle = (np.repeat(term_ranks[each], sizes) for each in (topics, vehicles))
        word, score = word_ranks[np.asarray(self._properties, np.int32)], np.asarray(self._scores)
        order = np.lexsort((-score, vehicle, topic.astype(np.int64) * len(words) + word))
        topic, word, vehicle, score = topic[order], word[order], vehicle[order], score[order]
        first = firsts(topic, word, vehicle)
        row = np.cumsum(first) - 1
        with np.errstate(divide="ignore"):  # a score of 1
            # Noisy-or, 1 - product of (1 - S), in logarithms: thousands of small scores lose nothing.
            plausibility = -np.expm1(np.bincount(row, np.log1p(-score)))
        said = np.bincount(row, np.repeat(stated, sizes)[order]).astype(np.int64)
        columns = topic[first], word[first], vehicle[first], np.bincount(row), said, plausibility
        return Triplets(terms, words, *columns), Support(row, np.repeat(sentences, sizes)[order], score)


def ranked(numbers: Mapping[str, int]) -> tuple[list[str], Integers]:
    """The texts in order, and the place there of each text's number."""
    texts = sorted(numbers)
    ranks = np.empty(len(texts), np.int32)
    ranks[[numbers[text] for text in texts]] = np.arange(len(texts))
    return texts, ranks


def firsts(*columns: Integers) -> NDArray[np.bool_]:
    """Which rows of sorted columns differ from the row before."""
    first = np.ones(len(columns[0]), bool)
    first[1:] = np.any([column[1:] != column[:-1] for column in columns], axis=0)
    return first


def _shares(weight: Reals, group: Integers) -> Reals:
    totals = np.bincount(group, weight)[group]
    return np.divide(weight, totals, out=np.zeros(len(weight)), where=totals > 0)
