"""A simile knowledge base in use: explain, suggest and polish."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Self, get_args

from gumption.errors import GumptionError
from gumption.graph.edges import Evidence
from gumption.graph.spelling import node_key, storable
from gumption.graph.store import Graph
from gumption.knowledge.model import KnowledgeModel
from gumption.knowledge.wording import tidy
from gumption.lm.loading import Precision, choose_device, is_exact
from gumption.similes.base import packed
from gumption.similes.base.records import Base, Triplet
from gumption.similes.base.stored import StoredBase
from gumption.similes.decency import is_decent
from gumption.similes.nouns import agreeing
from gumption.similes.properties.words import adjective_of, spellings
from gumption.similes.uses import paper, ranking
from gumption.similes.uses.explain import Explainer, Findings, stated_adjectives
from gumption.similes.uses.live import Live
from gumption.similes.uses.polish import polish
from gumption.similes.uses.reading import Asked, read_simile
from gumption.similes.uses.records import (
    Explanation,
    Form,
    Polished,
    Property,
    ScoringName,
    Suggested,
    Suggestion,
)
from gumption.similes.uses.suggest import Request, Suggester, request_for
from gumption.tables.notebook import Results

MOST_CHARACTERS, MOST_ANSWERS = 20_000, 100
_BATCH = 64  # texts whose evidence is held at once
_MOST_ROWS = 5000  # of a vehicle, in a look-up by property too


class Similes:
    """Made by `Similes.open`. Threads may share one: calls that run models take turns.

    Each use takes one text or several, and returns a list with one answer for each.
    """

    def __init__(self, base: Base, live: Live, weights: ranking.Ranking) -> None:
        self.base, self.live, self.ranking = base, live, weights
        self.explainer, self.suggester = Explainer(base, live), Suggester(base, live)

    @classmethod
    def open(
        cls,
        path: str | Path | None = None,
        *,
        weights: str | Path | None = None,
        mask: str | Path | None = None,
        model: str | Path | KnowledgeModel | None = None,
        precision: Precision = "exact",
        device: str = "auto",
        sharing: "Similes | None" = None,
    ) -> Self:
        """The bundled base, a .kb file or a .pack file. The models load when they are first needed.

        They run in float32 by default, since rounding them to 8 bits takes longer than a few answers do.
        With `sharing`, the models are those of another `Similes`.
        """
        is_exact(precision), choose_device(device)  # refuse a mistake now
        path = packed.BUNDLED if path is None else Path(path)
        base = packed.PackedBase(path) if packed.is_packed(path) else StoredBase(Graph.open(path))
        fitted = ranking.Ranking.read(Path(weights or ranking.BUNDLED))
        return cls(base, sharing.live if sharing else Live(mask, model, precision, device), fitted)

    def __len__(self) -> int:
        """The number of triplets."""
        return len(self.base)

    def explain(
        self, texts: str | Iterable[str], *, k: int = 5, scoring: ScoringName = "fitted"
    ) -> list[Explanation]:
        """The properties that each simile conveys. A text is a sentence or a bare vehicle."""
        texts, explanations = _checked(texts, "Text", k, scoring), []
        for start in range(0, len(texts), _BATCH):
            with self.live.lock:
                batch = texts[start : start + _BATCH]
                asked = [read_simile(tidy(text), self.live) for text in batch]
                findings = iter(
                    self.explainer.findings([each for each in asked if each and scoring == "fitted"])
                )
                for text, each in zip(batch, asked, strict=True):
                    explanations.append(
                        self._explanation(text, each, next(findings, None) if each else None, k)
                    )
        return Results(explanations)

    def suggest(
        self,
        properties: str | Iterable[str],
        *,
        topic: str | None = None,
        k: int = 5,
        fresh: bool = False,
        scoring: ScoringName = "fitted",
    ) -> list[Suggestion]:
        """Vehicles for each property. `fresh` leaves out clichés."""
        words = _checked(properties, "Property", k, scoring)
        topic = tidy(_checked([topic], "Topic", k, scoring)[0]) if topic and topic.strip() else None
        requests = [request_for(tidy(word), topic, fresh=fresh) for word in words]
        with self.live.lock:
            found = [self._vehicles(request, k, scoring) for request in requests]
        return Results(
            Suggestion(word, topic, tuple(vehicles)) for word, vehicles in zip(words, found, strict=True)
        )

    def polish(
        self,
        texts: str | Iterable[str],
        *,
        k: int = 3,
        form: Form = "auto",
        fresh: bool = False,
        scoring: ScoringName = "fitted",
    ) -> list[Polished]:
        """Each text with one simile written in. Square brackets choose the word: "The room was [cold]"."""
        texts = _checked(texts, "Text", k, scoring)
        if form not in get_args(Form):
            raise GumptionError(f"form must be auto, like or as, not {form!r}.")
        form = "like" if scoring == "paper" and form == "auto" else form
        suggest = partial(self._vehicles, k=k, scoring=scoring)
        with self.live.lock:
            parser = self.live.finder.parser
            return Results(
                polish(text, parser, suggest, self._stated, form=form, fresh=fresh) for text in texts
            )

    def triplets(
        self, *, vehicle: str | None = None, property: str | None = None, limit: int = 20
    ) -> list[Triplet]:
        """The most frequent triplets of a vehicle, a property or both, in any spelling. No model runs."""
        if not isinstance(limit, int) or limit < 1:
            raise GumptionError(f"limit must be a whole number above 0, not {limit!r}.")
        words = spellings(tidy(property).lower()) if property else []
        if not vehicle:
            if not words:
                raise GumptionError("Give a vehicle, a property or both.")
            return self.base.of_properties(words, limit)
        terms = [each.term for each in self.base.vehicles("key", node_key(tidy(vehicle)), _MOST_ROWS)]
        rows = self.base.of_vehicles(terms, _MOST_ROWS if words else limit)
        return [row for row in rows if not words or row.property in words][:limit]

    def sentences(self, *, vehicle: str, property: str | None = None, limit: int = 5) -> list[Evidence]:
        """The sentences behind those triplets, the best first. A packed or imported base has none."""
        rows = self.triplets(vehicle=vehicle, property=property, limit=limit * 10)
        found = sorted((each for row in rows for each in self.base.sentences(row, limit)), key=_weakness)
        distinct: dict[tuple[str, int], Evidence] = {}
        for each in found:
            distinct.setdefault((each.document, each.start), each)
        return list(distinct.values())[:limit]

    @cached_property
    def _stated(self) -> dict[str, int]:
        return stated_adjectives(self.base)

    def _explanation(self, text: str, asked: Asked | None, findings: Findings | None, k: int) -> Explanation:
        if not asked:
            return Explanation(
                text, note="No simile was found. Give a sentence that has one, or a bare vehicle."
            )
        if not findings:
            found = tuple(Property(*pair, "base") for pair in paper.properties_of(self.base, asked.term)[:k])
            note = None if found else "The base does not have this vehicle."
            return Explanation(text, asked.topic, asked.vehicle, found, "base" if found else None, note)
        said = set(map(adjective_of, asked.stated))
        others = [
            each for each in findings.properties(self.ranking.explain) if adjective_of(each.text) not in said
        ]
        properties = [*(Property(word, 1.0, "text") for word in asked.stated), *others][:k]
        return Explanation(
            text, asked.topic, asked.vehicle, tuple(properties), "text" if said else findings.source
        )

    def _vehicles(self, request: Request, k: int, scoring: ScoringName) -> Sequence[Suggested]:
        if scoring == "fitted":
            return self.suggester.options(request, k).ranked(self.ranking.suggest)[:k]
        found = [pair for pair in paper.vehicles_for(self.base, request.word) if is_decent(pair[0].term)]
        return [
            Suggested(each.term, score, agreeing(each.phrase, plural=False), "base")
            for each, score in found[:k]
        ]


def _weakness(evidence: Evidence) -> float:
    return -(evidence.score or 0.0)


def _checked(texts: str | Iterable[str], noun: str, k: int, scoring: str) -> list[str]:
    if isinstance(k, bool) or not isinstance(k, int) or not 1 <= k <= MOST_ANSWERS:
        raise GumptionError(f"k must be a whole number from 1 to {MOST_ANSWERS}, not {k!r}.")
    if scoring not in get_args(ScoringName):
        raise GumptionError(f"scoring must be fitted or paper, not {scoring!r}.")
    listed = [texts] if isinstance(texts, str) else list(texts)
    for number, text in enumerate(listed, 1):
        if isinstance(text, str) and len(text) > MOST_CHARACTERS:
            raise GumptionError(
                f"{noun} {number} is longer than the limit of {MOST_CHARACTERS:,} characters."
            )
        if not isinstance(text, str) or not tidy(text):
            raise GumptionError(f"{noun} {number} must be text that is not empty, not {text!r:.40}.")
    return list(map(storable, listed))
