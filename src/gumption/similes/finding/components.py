"""A simile's topic and vehicle, from a constituency tree (Algorithm 2 of MAPS-KB)."""

from dataclasses import dataclass

from gumption.similes.finding.patterns import Candidate
from gumption.similes.finding.phrases import Part, Reading
from gumption.similes.finding.topics import topic_of
from gumption.similes.finding.vehicles import vehicle_of
from gumption.syntax.tree import Tree
from gumption.text.lexicon import look_up

_VAGUE = ("it", "that", "this", "something")


@dataclass(frozen=True, slots=True)
class Components:
    topic: Part | None = None
    vehicle: Part | None = None

    @property
    def usable(self) -> bool:
        """Whether the pair passes the paper's filters, and so says something without its sentence."""
        topic, vehicle = self.topic, self.vehicle
        if not topic or not vehicle or topic.head.lower() in _VAGUE or "VBG" in (topic.tag, vehicle.tag):
            return False
        pronoun = vehicle.tag in ("PRP", "DT") or look_up(vehicle.head.lower()).tag == "pron"
        return not pronoun and not _nouns(topic) & _nouns(vehicle)


def components(candidate: Candidate, tree: Tree) -> Components:
    """`tree` is a parse of the candidate's sentence, by any parser, with offsets into it."""
    reading = Reading(tree)
    opening, anchor = (reading.path(offset)[-1] for offset in (candidate.opening, candidate.start))
    if not (opening.is_leaf and anchor.is_leaf):
        return Components()
    adjective = candidate.property is not None and not candidate.property.endswith("ly")
    found = topic_of(reading, opening, adjective=adjective), vehicle_of(reading, anchor)
    return Components(*(phrase.part(candidate.sentence) if phrase else None for phrase in found))


def _nouns(part: Part) -> set[str]:
    entries = [(word, look_up(word)) for word in part.text.lower().split()]
    nouns = {entry.singular or word for word, entry in entries if entry.tag in ("noun", "plural")}
    return nouns | {look_up(part.head.lower()).singular or part.head.lower()}
