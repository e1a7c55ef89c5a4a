"""The models that read, with their settings."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, Self

from gumption.errors import GumptionError
from gumption.graph.selection import check_range
from gumption.jobs.journal import Stage
from gumption.knowledge.growing.candidates import Grower
from gumption.knowledge.reading.answers import SPARE, Answer, answering
from gumption.knowledge.reading.events import Scene
from gumption.knowledge.reading.questions import questions
from gumption.knowledge.reading.relevance import Relevance
from gumption.knowledge.relations import Relations
from gumption.syntax.parser import Parser
from gumption.syntax.tree import Tree

THRESHOLD = 0.7  # below that of `grow`, which leaves an event little but how people feel
MIN_RELEVANCE = 0.1
RULES = 1  # raise it when the same settings would read a text differently, so that no job mixes the two


class Parses(Protocol):
    @property
    def fingerprint(self) -> str: ...

    def parse(self, sentences: Sequence[str], /) -> list[Tree]: ...


@dataclass(frozen=True)
class Reader:
    parser: Parses
    stage: Stage
    known: Relations
    wanted: list[str] | None

    @classmethod
    def open(
        cls,
        model: Grower,
        *,
        parser: Parses | str | Path | None = None,
        relations: Iterable[str] | None = None,
        k: int,
        min_relevance: float | None = None,
        device: str = "auto",
    ) -> Self:
        check_range(k=(k, 1, 100 - SPARE))
        min_relevance = MIN_RELEVANCE if min_relevance is None else min_relevance
        if not -1 <= min_relevance <= 1:
            raise GumptionError(f"min_relevance is a cosine, from -1 to 1, not {min_relevance!r}")
        named = [relations] if isinstance(relations, str) else relations or ()
        wanted = list(dict.fromkeys(map(model.relations.resolve, named))) or None
        if parser is None or isinstance(parser, str | Path):
            parser = Parser.open(parser, device=device)
        stage = answering(model, Relevance(device=device), k=k, min_relevance=min_relevance)
        return cls(parser, stage, model.relations, wanted)

    @property
    def settings(self) -> dict[str, Any]:
        """All that the results depend on, besides the text."""
        return {
            "rules": RULES,
            "parser": self.parser.fingerprint,
            "relations": self.wanted,
            **self.stage.settings,
        }

    def answer(self, scenes: Sequence[Scene], dropped: Counter[str]) -> list[list[Answer]]:
        """Each scene's answers. Those that were set aside are counted in `dropped`, by reason."""
        items = [json.dumps([scene.passage, questions(scene, self.known, self.wanted)]) for scene in scenes]
        results = list(map(json.loads, self.stage.compute(items)))
        for result in results:
            dropped.update(result["dropped"])
        return [[Answer(*each) for each in result["answers"]] for result in results]
