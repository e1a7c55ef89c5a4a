"""From sentences to similes: patterns, then detectors, then the parser on what they accept."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from gumption.errors import GumptionError
from gumption.lm.loading import Precision
from gumption.similes.finding.components import Components, extract
from gumption.similes.finding.detector import Detectors
from gumption.similes.finding.patterns import (
    DEFAULT_PATTERNS,
    PATTERNS,
    Candidate,
    Pattern,
    candidates,
    check_patterns,
    check_threshold,
)
from gumption.similes.finding.phrases import Part
from gumption.syntax.parser import Parser

_RULES = 2  # raise it when the patterns or the component rules change


@dataclass(frozen=True, slots=True)
class Simile:
    """One anchor of a sentence. `start` and `end` hold "like", the copula, or the whole of "as cold as".

    `usable` says that topic and vehicle pass the paper's filters. A rejected candidate has neither.
    """

    pattern: Pattern
    start: int
    end: int
    probability: float
    is_simile: bool
    property: str | None = None
    topic: Part | None = None
    vehicle: Part | None = None
    usable: bool = False

    def to_dict(self) -> dict[str, Any]:
        record: dict[str, Any] = {
            "pattern": self.pattern,
            "probability": self.probability,
            "is_simile": self.is_simile,
        }
        parts = {"topic": self.topic, "vehicle": self.vehicle}
        record |= {name: part and part.text for name, part in parts.items()} | {"property": self.property}
        record |= {"usable": self.usable, "anchor_start": self.start, "anchor_end": self.end}
        for name, part in parts.items():
            record |= {f"{name}_{key}": part and getattr(part, key) for key in ("head", "start", "end")}
        return record


class Finder:
    """A sentence's similes do not depend on the other sentences in the call."""

    def __init__(
        self,
        detectors: Detectors,
        parser: Parser,
        *,
        patterns: Collection[str] = DEFAULT_PATTERNS,
        threshold: float | None = None,
    ) -> None:
        self.detectors, self.parser, self.patterns = detectors, parser, check_patterns(patterns)
        self.thresholds = {
            pattern: detectors.layout.thresholds[pattern] if threshold is None else check_threshold(threshold)
            for pattern in self.patterns
        }

    @classmethod
    def open(
        cls,
        detectors: str | Path | None = None,
        parser: str | Path | None = None,
        *,
        patterns: Collection[str] = DEFAULT_PATTERNS,
        threshold: float | None = None,
        precision: Precision = "auto",
        device: str = "auto",
    ) -> "Finder":
        """The bundled models, or those in these folders. `threshold` replaces the detectors' own."""
        return cls(
            Detectors(detectors, precision=precision, device=device),
            Parser.open(parser, precision=precision, device=device),
            patterns=patterns,
            threshold=threshold,
        )

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever the results might."""
        settings = _RULES, self.detectors.fingerprint, self.parser.fingerprint, self.thresholds
        return hashlib.sha256(repr(settings).encode()).hexdigest()[:32]

    def find(self, sentences: Sequence[str], *, rejected: bool = False) -> list[list[Simile]]:
        """Each sentence's similes from left to right, and with `rejected` its other candidates too."""
        found = _candidates(sentences, self.patterns)
        distinct = list(dict.fromkeys(each for group in found for each in group))
        probabilities = dict(zip(distinct, self.detectors(distinct), strict=True))
        parts = self.components(
            [each for each, p in probabilities.items() if p >= self.thresholds[each.pattern]]
        )
        return [
            [
                _simile(each, probabilities[each], parts.get(each))
                for each in group
                if rejected or each in parts
            ]
            for group in found
        ]

    def analyse(self, sentences: Sequence[str]) -> list[list[Simile]]:
        """The plausible candidates of every pattern, taken for similes without asking a detector."""
        found = [[each for each in group if each.plausible] for group in _candidates(sentences, PATTERNS)]
        parts = self.components([each for group in found for each in group])
        return [[_simile(each, 1.0, parts[each]) for each in group] for group in found]

    def components(self, accepted: Sequence[Candidate]) -> dict[Candidate, Components]:
        return extract(accepted, self.parser.parse, self.detectors.chooser)


def _candidates(sentences: Sequence[str], patterns: Collection[Pattern]) -> list[list[Candidate]]:
    if isinstance(sentences, str):
        raise GumptionError("Give a list of sentences, not one string.")
    return [candidates(sentence, patterns) for sentence in sentences]


def _simile(candidate: Candidate, probability: float, parts: Components | None) -> Simile:
    verdict = candidate.pattern, candidate.opening, candidate.end, probability, parts is not None
    found = (parts.topic, parts.vehicle, parts.usable) if parts else (None, None, False)
    return Simile(*verdict, candidate.property, *found)
