"""The stages of a build. Each is a pure function of its items, so any process may run any batch."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from gumption.graph.spelling import node_key
from gumption.knowledge.model import KnowledgeModel
from gumption.similes.finding.components import VAGUE, Components
from gumption.similes.finding.finder import Finder, Simile
from gumption.similes.finding.patterns import candidates
from gumption.similes.finding.phrases import Part
from gumption.similes.properties.context import Context
from gumption.similes.properties.knowledge import RELATION, Ranked, first_words, phrases
from gumption.similes.properties.mask import Choices, Mask
from gumption.similes.properties.scoring import TOP
from gumption.similes.properties.words import is_property, stated_words

_RULES = 1  # raise it when anything here changes a result
_WINDOW = 6  # words before the anchor
_SHORT = 2  # words; a longer vehicle seldom comes twice, so HasProperty is asked about its head noun
_NO_TOPIC = Part("something", 0, 0, "", "NN")
_CAPITAL = re.compile(r"^(?:A|An|The)\b")


class Mined(NamedTuple):
    """A row of the table `similes`. `context` and `knowledge` are what to ask those sources."""

    pattern: str
    probability: float
    topic: str
    vehicle: str
    head: str
    phrase: str
    stated: str | None
    context: str | None
    knowledge: str | None


@dataclass(frozen=True)
class Miner:
    """The models of a build. See `Recipe` for `literal`."""

    finder: Finder
    mask: Mask
    model: KnowledgeModel
    literal: bool

    def __post_init__(self) -> None:
        self.model.resolve([RELATION])

    @property
    def settings(self) -> dict[str, object]:
        """All that the results depend on."""
        return {
            "the recipe": "paper" if self.literal else "default",
            "the patterns": self.finder.patterns,
            "the detector, parser or threshold": self.finder.fingerprint,
            "the mask": self.mask.encoder.fingerprint,
            "the knowledge model": self.model.fingerprint,
            "the release's rules": _RULES,
        }

    def may_hold(self, sentence: str) -> bool:
        return any(each.plausible for each in candidates(sentence, self.finder.patterns))

    def similes(self, sentences: Sequence[str]) -> list[list[Mined]]:
        return [
            [mined for simile in found if (mined := self._mined(sentence, simile))]
            for sentence, found in zip(sentences, self.finder.find(sentences), strict=True)
        ]

    def context(self, items: Sequence[str]) -> list[Ranked]:
        found = self._choices.best([tuple(json.loads(item)) for item in items], TOP)
        return [[(word.lower(), probability) for word, probability in ranked] for ranked in found]

    def knowledge(self, items: Sequence[str]) -> list[Ranked]:
        return (phrases if self.literal else first_words)(self.model, items, TOP)

    @cached_property
    def _choices(self) -> Choices:
        return self.mask.choices((lambda word: True) if self.literal else is_property)

    def _mined(self, sentence: str, simile: Simile) -> Mined | None:
        topic, vehicle = simile.topic, simile.vehicle
        stated = " ".join(stated_words(simile.property or ""))
        if stated and not self.literal and (not topic or topic.head.lower() in VAGUE):
            topic = _NO_TOPIC  # "it was as cold as ice" still says what ice is like
        if not (topic and vehicle and Components(topic, vehicle).usable) or (simile.property and not stated):
            return None
        phrase = _CAPITAL.sub(lambda article: article[0].lower(), " ".join(vehicle.text.split()))
        head = node_key(vehicle.head)
        parts = simile.pattern, simile.probability, topic.term, vehicle.term, head, phrase
        if stated:
            return Mined(*parts, stated, None, None)
        context = Context.around(sentence, simile, vehicle)
        prompt = context.whole() if self.literal else context.compared(_WINDOW)
        key = node_key(vehicle.term)
        subject = vehicle.term if self.literal else key if len(key.split()) <= _SHORT else head
        return Mined(*parts, None, json.dumps(prompt), subject)
