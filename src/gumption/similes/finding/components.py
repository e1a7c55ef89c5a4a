"""A simile's topic and vehicle, from a constituency tree (Algorithm 2 of MAPS-KB)."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from gumption.similes.finding.chooser import Chooser
from gumption.similes.finding.comparison import Comparison
from gumption.similes.finding.options import options_of
from gumption.similes.finding.patterns import Candidate
from gumption.similes.finding.phrases import Part, Phrase, Reading
from gumption.similes.finding.topics import topic_of
from gumption.similes.finding.vehicles import vehicle_of
from gumption.syntax.tree import Tree
from gumption.text.lexicon import look_up

Parse = Callable[[Sequence[str]], Sequence[Tree]]

_REACH = 400  # characters on each side of an anchor
_STOP = re.compile(r"(?:[;:!?]|(?<=[a-z]{4})\.|\s\.)[\"”’']?\s")
VAGUE = ("it", "that", "this", "something")  # topics that say nothing without their sentence


@dataclass(frozen=True, slots=True)
class Components:
    topic: Part | None = None
    vehicle: Part | None = None

    @property
    def usable(self) -> bool:
        """Whether the pair passes the paper's filters, and so says something without its sentence."""
        topic, vehicle = self.topic, self.vehicle
        if not topic or not vehicle or topic.head.lower() in VAGUE or "VBG" in (topic.tag, vehicle.tag):
            return False
        pronoun = vehicle.tag in ("PRP", "DT") or look_up(vehicle.head.lower()).tag == "pron"
        return not pronoun and not _nouns(topic) & _nouns(vehicle)


def extract(
    candidates: Sequence[Candidate], parse: Parse, chooser: Chooser | None = None
) -> dict[Candidate, Components]:
    """Parse each anchor's own clause, which is faster and surer; and more only if the topic is not there."""
    found: dict[Candidate, Components] = {}
    for own_clause in (True, False):
        excerpts = {each: excerpt_of(each, own_clause) for each in candidates}
        texts = list(dict.fromkeys(excerpt.sentence for excerpt in excerpts.values()))
        trees, candidates = dict(zip(texts, parse(texts), strict=True)), []
        for each, excerpt in excerpts.items():
            shift = each.start - excerpt.start
            parts = components(
                excerpt, trees[excerpt.sentence], chooser=chooser, guess=not (own_clause and shift)
            )
            found[each] = Components(_shifted(parts.topic, shift), _shifted(parts.vehicle, shift))
            if shift and (not parts.topic or parts.topic.head.lower() == "it"):
                candidates.append(each)
    return found


def components(
    candidate: Candidate, tree: Tree, *, chooser: Chooser | None = None, guess: bool = True
) -> Components:
    """`tree` is any parser's tree of the candidate's sentence. With no `chooser`, the rules decide."""
    if not (found := comparison_of(candidate, tree)):
        return Components()
    at, vehicle = found
    topic = chooser(options_of(at, vehicle)).phrase if chooser else topic_of(at, guess=guess)
    return Components(*(phrase.part(candidate.sentence) if phrase else None for phrase in (topic, vehicle)))


def comparison_of(candidate: Candidate, tree: Tree) -> tuple[Comparison, Phrase | None] | None:
    """The comparison and its vehicle, if the tree has words at the anchor."""
    reading = Reading(tree)
    opening, anchor = (reading.path(offset)[-1] for offset in (candidate.opening, candidate.start))
    if not (opening.is_leaf and anchor.is_leaf):
        return None
    adjective = candidate.property is not None and not candidate.property.endswith("ly")
    vehicle = vehicle_of(reading, anchor)
    return Comparison(reading, opening, vehicle.words[-1] if vehicle else anchor, adjective), vehicle


def excerpt_of(candidate: Candidate, own_clause: bool) -> Candidate:
    """The candidate within the text that is parsed, which ends with its clause."""
    text, first = candidate.sentence, max(0, candidate.opening - _REACH)
    if first:
        first = text.find(" ", first, candidate.opening) + 1 or first
    if own_clause:
        first = max((stop.end() for stop in _STOP.finditer(text, first, candidate.opening)), default=first)
    stop = _STOP.search(text, candidate.end, limit := candidate.end + _REACH)
    start, end, opening = (n - first for n in (candidate.start, candidate.end, candidate.opening))
    return replace(
        candidate, sentence=text[first : stop.end() if stop else limit], start=start, end=end, opening=opening
    )


def _shifted(part: Part | None, shift: int) -> Part | None:
    return part and replace(part, start=part.start + shift, end=part.end + shift)


def _nouns(part: Part) -> set[str]:
    entries = [(word, look_up(word)) for word in part.text.lower().split()]
    nouns = {entry.singular or word for word, entry in entries if entry.tag in ("noun", "plural")}
    return nouns | {look_up(part.head.lower()).singular or part.head.lower()}
