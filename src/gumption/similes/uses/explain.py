"""The properties that a simile conveys."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gumption.graph.spelling import node_key
from gumption.similes.base.records import Base, Vehicle
from gumption.similes.decency import is_decent_property
from gumption.similes.properties.words import adjective_of, is_property
from gumption.similes.uses.live import Live, Spread
from gumption.similes.uses.ranking import Candidates, Weights, logarithm
from gumption.similes.uses.reading import Asked
from gumption.similes.uses.records import Property, Source
from gumption.similes.uses.tally import Tally, shares

_LEFT, _GLOSSED = 60, 7  # words before the simile in the two prompts
_ROWS, _SPELLINGS = 500, 30  # read for a vehicle
_NEIGHBOURS, _COMPARED, _NEAR_ENOUGH = 8, 4000, 0.3  # similar vehicles, out of the commonest, by cosine
_NEUTRAL = ("It was as", " as that.")


@dataclass(frozen=True)
class Findings:
    """All that is known of one simile."""

    candidates: Candidates
    compared: Spread
    tallies: dict[Source, Tally]

    @property
    def source(self) -> Source:
        """The closest match that the base had."""
        return next((source for source, tally in self.tallies.items() if tally.stated), "models")

    def properties(self, weights: Weights) -> list[Property]:
        return [
            Property(self.compared.spelling(word), score, self._source_of(word))
            for word, score in self.candidates.ranked(weights)
        ]

    def _source_of(self, word: str) -> Source:
        return next((source for source, tally in self.tallies.items() if word in tally), "models")


class Explainer:
    def __init__(self, base: Base, live: Live) -> None:
        self._base, self._live = base, live

    def findings(self, similes: Sequence[Asked]) -> list[Findings]:
        if not similes:
            return []
        compared = self._live.reader([each.context.compared(_LEFT, ending=True) for each in similes])
        described = self._live.adjectives([each.context.described(_GLOSSED) for each in similes])
        known = self._live.knowledge([node_key(each.term) for each in similes])
        return [self._weigh(*each) for each in zip(similes, compared, described, known, strict=True)]

    def tallies(self, simile: Asked) -> tuple[Tally, Tally]:
        """What the base has for the vehicle in any spelling, and for other vehicles with its head noun."""
        key = node_key(simile.term)
        kin = (each for each in self._base.vehicles("head", simile.head, _SPELLINGS) if each.key != key)
        own = self._base.vehicles("key", key, _SPELLINGS)
        return self._tally(own, _ROWS, simile.topic), self._tally(list(kin), _ROWS // 5, simile.topic)

    def _weigh(self, simile: Asked, compared: Spread, described: Spread, known: dict[str, float]) -> Findings:
        own, kin = self.tallies(simile)
        similar = self._similar(simile.head)
        context = simile.context  # a word that the sentence has already is seldom what its simile adds
        named = set(
            map(
                adjective_of, re.findall(r"\w+", f"{context.before} {context.vehicle}{context.after}".lower())
            )
        )
        pool = [*compared.best(60), *described.best(25), *list(known)[-10:], *own.best(20), *kin.best(10)]
        words = sorted(
            {word for word in [*pool, *similar.best(10)] if is_decent_property(word) and is_property(word)}
        )
        neutral, stated = self._live.adjectives([_NEUTRAL])[0], self._stated
        features = {
            "mask": [logarithm(compared[word]) for word in words],
            "mask_gloss": [logarithm(described[word]) for word in words],
            "mask_anything": [logarithm(neutral[word]) for word in words],
            "knowledge": [logarithm(known.get(word, 0.0)) for word in words],
            "in_sentence": [float(word in named) for word in words],
            "often_stated": [math.log1p(stated[word]) for word in words],
            "stated": [math.log1p(own.stated[word]) for word in words],
            "topic": [math.log1p(own.topical[word] + kin.topical[word]) for word in words],
        }
        tallies: dict[Source, Tally] = {"base": own, "head": kin, "similar": similar}
        for source, tally in tallies.items():
            for name, share in (("stated", shares(tally.stated)), ("implied", shares(tally.implied))):
                features[f"{source}_{name}"] = [math.log1p(50 * share[word]) for word in words]
        return Findings(Candidates(words, features), compared, tallies)

    def _tally(self, vehicles: Sequence[Vehicle], limit: int, topic: str | None = None) -> Tally:
        rows = self._base.of_vehicles([each.term for each in vehicles], limit)
        return Tally(rows, lambda row: adjective_of(row.property), topic)

    def _similar(self, head: str) -> Tally:
        vehicles, vectors = self._nouns
        cosines = vectors @ self._live.vectors([head])[0]
        nearest = [
            n for n in np.argsort(-cosines, kind="stable")[: _NEIGHBOURS + 1] if vehicles[n].key != head
        ]
        total = Tally((), str)
        for number in (n for n in nearest if cosines[n] >= _NEAR_ENOUGH):
            tally = self._tally([vehicles[number]], _ROWS // 5)
            for summed, counts in ((total.stated, tally.stated), (total.implied, tally.implied)):
                for word, share in shares(counts).items():
                    summed[word] += float(cosines[number]) * share
        return total

    @cached_property
    def _nouns(self) -> tuple[list[Vehicle], NDArray[np.float32]]:
        """The commonest spelling of each one-word vehicle."""
        by_key = {each.key: each for each in self._base.commonest(_COMPARED)[::-1] if " " not in each.term}
        return list(by_key.values()), self._live.vectors(list(by_key))

    @cached_property
    def _stated(self) -> Counter[str]:
        return stated_adjectives(self._base)


def stated_adjectives(base: Base) -> Counter[str]:
    counts: Counter[str] = Counter()
    for word, count in base.stated().items():
        counts[adjective_of(word)] += count
    return counts
