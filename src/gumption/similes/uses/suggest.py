"""Vehicles for a property."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from itertools import dropwhile, islice

from gumption.errors import GumptionError
from gumption.graph.spelling import node_key
from gumption.similes.base.records import Base, Triplet, Vehicle
from gumption.similes.decency import is_decent
from gumption.similes.nouns import agreeing, is_general, phrase_for
from gumption.similes.properties.words import FILLERS, adjective_of, spellings
from gumption.similes.uses.live import Live, Spread
from gumption.similes.uses.ranking import Candidates, Weights, logarithm
from gumption.similes.uses.records import Source, Suggested
from gumption.similes.uses.tally import Sums, Tally
from gumption.similes.vocabulary import word_list
from gumption.text.grammar import is_plural
from gumption.text.lexicon import look_up

_ROWS, _RELATED, _RELATED_ROWS = 1000, 4, 200
_MOST_WORDS = 4
_OFTEN = 8  # similes, from which a vehicle's "the" is part of it, as in "the grave"
_NEUTRAL = ("It is just like a", ".")
_TOPICAL = 3  # statements that one simile of the same topic is worth
_CLICHE_STATEMENTS, _CLICHE_PROBABILITY = 3, 0.15  # in the base, or as the mask's guess
_NO_IMAGE = word_list("no_image")
_IMAGE_AFTER_ALL = frozenset(("life", "day", "hell"))  # where a base has heard them said


@dataclass(frozen=True)
class Request:
    """`lead` is the text before the property, "Her hands were". No vehicle repeats a word of `avoid`."""

    word: str
    topic: str | None = None
    lead: str = "He was"
    avoid: str = ""
    fresh: bool = False


def request_for(word: str, topic: str | None, *, fresh: bool = False) -> Request:
    """For a property as a user gives it, such as "Very cold"."""
    words = word.lower().strip(" .,!?\"'").split() or [word]
    if len(words) > _MOST_WORDS or not re.search("[a-z]", word.lower()):
        raise GumptionError(
            f"{word[:40]!r} is not a property. Give an English adjective or adverb, such as cold."
        )
    word = " ".join(dropwhile(lambda each: each in FILLERS, words)) or words[-1]
    if not topic:
        return Request(
            word,
            lead="He moved" if word != adjective_of(word) and word.endswith("ly") else "He was",
            fresh=fresh,
        )
    opened = look_up(topic.split()[0].lower()).tag in ("det", "poss", "pron") or topic[0].isupper()
    subject = topic[0].upper() + topic[1:] if opened else f"The {topic}"
    return Request(word, topic, f"{subject} {'were' if is_plural(topic) else 'was'}", fresh=fresh)


@dataclass(frozen=True)
class Options:
    """Candidates by key, with how to write each and where it came from."""

    candidates: Candidates
    vehicles: dict[str, Suggested]

    def ranked(self, weights: Weights) -> list[Suggested]:
        found = ((self.vehicles[key], score) for key, score in self.candidates.ranked(weights))
        return [Suggested(each.text, score, each.phrase, each.source, each.cliche) for each, score in found]


class Suggester:
    def __init__(self, base: Base, live: Live) -> None:
        self._base, self._live = base, live

    def rows(self, word: str) -> list[Triplet]:
        return self._base.of_properties(spellings(word), _ROWS)

    def options(self, request: Request, count: int, *, unseen: bool = False) -> Options:
        """At least `count` vehicles, if there are as many. `unseen` hides the property's own triplets."""
        adjective = adjective_of(request.word)
        rows = [] if unseen else self.rows(request.word)
        own = Tally(rows, lambda row: row.vehicle.key, request.topic)
        related = self._related(adjective)
        borrowed = self._borrowed(related)
        guesses = self._guesses(request, adjective)
        heard: dict[str, Counter[Vehicle]] = {}
        for row in rows:
            heard.setdefault(row.vehicle.key, Counter())[row.vehicle] += row.frequency

        def is_cliche(key: str) -> bool:
            likeliest = max(guesses["counted"][key], guesses["bare"][key])
            return own.stated[key] >= _CLICHE_STATEMENTS or likeliest >= _CLICHE_PROBABILITY

        chosen: dict[str, Vehicle] = {}
        avoided = {node_key(word) for word in re.findall(r"\w+", f"{request.avoid} {request.topic or ''}")}
        sources = [(own.best(_ROWS), 12), (sorted(borrowed, key=lambda key: (-borrowed[key], key)), 4)]
        sources += [
            (spread.best(20 + 2 * count), 2 if name == "vowel" else 5) for name, spread in guesses.items()
        ]
        for keys, share in sources:
            found = (
                self._vehicle(key, heard.get(key)) for key in keys if not (request.fresh and is_cliche(key))
            )
            fit = (each for each in found if _is_image(each, own.stated[each.key], adjective, avoided))
            chosen |= {each.key: each for each in islice(fit, share * max(count, 10) // 10)}
        keys = sorted(chosen)
        heads = [chosen[key].head for key in keys]
        (anything,) = self._live.nouns([_NEUTRAL])
        conveyed = self._live.adjectives([("It is as", f" as {chosen[key].phrase}.") for key in keys])
        # The mask knows only adjectives of one token, so related ones stand in for a rarer one.
        meant = {word: weight / 4 for word, weight in related.items()} | {adjective: 1.0}
        features = {
            "stated": [_trust(own.stated[key] + _TOPICAL * own.topical[key]) for key in keys],
            "implied": [math.log1p(own.implied[key]) for key in keys],
            "related": [math.log1p(borrowed[key]) for key in keys],
            "familiar": [math.log1p(chosen[key].similes) for key in keys],
            "words": [float(len(key.split())) for key in keys],
            "mask": [
                logarithm(guesses["counted"][h] + guesses["bare"][h] + guesses["vowel"][h] / 6) for h in heads
            ],
            "mask_anything": [logarithm(anything[head]) for head in heads],
            "mask_topic": [logarithm(guesses["placed"][head] + guesses["likened"][head]) for head in heads],
            "conveys": [logarithm(sum(w * each[word] for word, w in meant.items())) for each in conveyed],
        }

        def source(key: str) -> Source:
            return "base" if key in own else "similar" if key in borrowed else "models"

        vehicles = {
            key: Suggested(each.term, 0.0, agreeing(each.phrase, plural=False), source(key), is_cliche(key))
            for key, each in chosen.items()
        }
        return Options(Candidates(keys, features), vehicles)

    def _related(self, adjective: str) -> dict[str, float]:
        """Adjectives that go with this one and resemble it. Resemblance alone would give its opposite too."""
        person, thing = self._live.adjectives(
            [(f"{lead} {adjective} and", ".") for lead in ("He was so", "It is")]
        )
        words = sorted({*person.best(25), *thing.best(25)} - {adjective})
        vectors = self._live.vectors([adjective, *words])
        scores = {
            word: math.sqrt(person[word] + thing[word]) * max(float(cosine), 0.02) ** 2
            for word, cosine in zip(words, vectors[1:] @ vectors[0], strict=True)
        }
        best = sorted(scores, key=lambda word: -scores[word])[:_RELATED]
        return {word: scores[word] / sum(map(scores.__getitem__, best)) for word in best}

    def _borrowed(self, related: dict[str, float]) -> dict[str, float]:
        borrowed = Sums()
        for word, weight in related.items():
            tally = Tally(self._base.of_properties([word], _RELATED_ROWS), lambda row: row.vehicle.key)
            for key in tally.stated:
                borrowed[key] += weight * (tally.stated[key] + tally.implied[key] / 3)
        return borrowed

    def _guesses(self, request: Request, adjective: str) -> dict[str, Spread]:
        prompts = {
            "counted": (f"It is as {adjective} as a", "."),
            "vowel": (f"It is as {adjective} as an", "."),
            "bare": (f"It is as {adjective} as", "."),
            "placed": (f"{request.lead} as {request.word} as a", "."),
            "likened": (f"{request.lead} {request.word}, like a", "."),
        }
        return dict(zip(prompts, self._live.nouns(list(prompts.values())), strict=True))

    def _vehicle(self, key: str, heard: Counter[Vehicle] | None) -> Vehicle:
        """The usual spelling with this property, or else in the base. `similes` counts all spellings."""
        known = self._base.vehicles("key", key, 5)
        ranked = [*(each for each, _ in (heard or Counter()).most_common()), *known]
        usual = next((each for each in ranked if is_general(each.term, each.phrase)), None)
        if usual and usual.phrase.startswith("the ") and usual.similes < _OFTEN and usual.phrase.islower():
            usual = usual._replace(phrase=phrase_for(usual.term))  # "the car" was one that its book had named
        if usual and usual.similes > 1:
            return usual._replace(similes=sum(each.similes for each in known))
        return usual or (ranked[0] if " " in key else Vehicle(key, key, key, phrase_for(key), 0))


def _trust(statements: float) -> float:
    """A lone statement counts half: it may be one author's whim, or a wrong parse."""
    return math.log1p(statements**2 / (statements + 1))


def _is_image(vehicle: Vehicle, statements: float, adjective: str, avoided: set[str]) -> bool:
    """Whether a vehicle can stand in another writer's sentence, and shows something there."""
    words = vehicle.term.split()
    if (
        len(words) > _MOST_WORDS
        or not is_general(vehicle.term, vehicle.phrase)
        or not is_decent(vehicle.term)
    ):
        return False
    if not re.fullmatch(r"[^\W\d_]+(?:[ '’-][^\W\d_]+)*", vehicle.term) or vehicle.head in avoided:
        return False
    if any(
        look_up(word).tag in ("pron", "poss", "wh", "aux") or word in ("that", "this", "these")
        for word in words
    ):
        return False
    if look_up(words[0]).tag in ("det", "num", "prep") or any(
        word.startswith(adjective[:4].removesuffix("e")) for word in words
    ):
        return False
    named = not vehicle.phrase.islower()  # mostly a book's own characters
    vague = vehicle.key in _NO_IMAGE and not (
        vehicle.key in _IMAGE_AFTER_ALL and statements >= _CLICHE_STATEMENTS
    )
    return not vague and not (named and vehicle.similes < 4)
