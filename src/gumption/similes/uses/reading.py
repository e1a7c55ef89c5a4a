"""Which simile a text asks about: one in a sentence, or a bare vehicle."""

import re
from dataclasses import dataclass

from gumption.graph.spelling import node_key
from gumption.similes.finding.finder import Finder, Simile
from gumption.similes.finding.patterns import Candidate, candidates
from gumption.similes.finding.phrases import Part
from gumption.similes.nouns import head_of, phrase_for
from gumption.similes.properties.context import Context
from gumption.similes.properties.words import stated_words
from gumption.similes.uses.live import Live
from gumption.syntax.tree import Tree
from gumption.text.documents import Document
from gumption.text.lexicon import look_up

_OPENING = re.compile(r"^\W*(?:like\s+)?|[\s.,;:!?\"”]*$", re.IGNORECASE)
_AFTER_LIKE = re.compile(r"\s*((?:[^\s,.;:!?]+ ?){1,6})")
_FINITE = ("VBD", "VBZ", "VBP", "MD")
_MOST_WORDS = 15  # of a bare vehicle


@dataclass(frozen=True)
class Asked:
    """`topic` and `vehicle` are as written. `term` is the vehicle as a base spells it; `head` is a key."""

    topic: str | None
    vehicle: str
    term: str
    head: str
    context: Context
    stated: tuple[str, ...] = ()


def read_simile(text: str, live: Live) -> Asked | None:
    """None for a sentence that has no simile."""
    sentences = [each.plain for each in Document.of(text).sentences()]
    bare = _OPENING.sub("", text)
    tags = {look_up(word).tag for word in re.findall("[a-z]+", bare.lower())}
    if not sentences or tags <= {"det", "prep", "conj", "pron"}:
        return None
    if len(sentences) == 1 and not candidates(bare) and len(bare.split()) <= _MOST_WORDS:
        opened = text.lower().startswith("like ")
        if len(bare.split()) < 3 and look_up(bare.split()[0].lower()).tag != "pron":
            return _bare(bare)
        return _bare(bare) if opened or not _is_clause(live.finder.parser.parse([text])[0], text) else None
    if not (chosen := _choose(sentences, live.finder)):
        return None
    sentence, simile, vehicle = chosen
    context = Context.around(sentence, simile, vehicle)
    stated = tuple(stated_words(simile.property or ""))
    topic = simile.topic.text if simile.topic else None
    return Asked(topic, vehicle.text, vehicle.term, node_key(vehicle.head), context, stated)


def _bare(text: str) -> Asked:
    """The models read the singular with its usual article, so that "a Rock" and "rocks" get one answer."""
    term = Part(text, 0, len(text), "", "").term
    singular = term if " " in term else look_up(term).singular or term
    named = text.istitle() and look_up(term).tag == "unknown"
    return Asked(
        None, text, term, head_of(term), Context("It was", text if named else phrase_for(singular), ".")
    )


def _is_clause(tree: Tree, text: str) -> bool:
    """A noun phrase such as "a dog bite" may be parsed as a clause, so that alone is not enough."""
    leaves = tree.leaves()
    verb = next((place for place, leaf in enumerate(leaves) if leaf.label in _FINITE), None)
    relative = any(leaf.label.startswith("W") or leaf.word == "that" for leaf in leaves[1:verb])
    written = text[0].isupper() or text.endswith((".", "!", "?")) or leaves[0].label == "PRP"
    return verb is not None and written and not relative and tree.children[0].label != "NP"


def _choose(sentences: list[str], finder: Finder) -> tuple[str, Simile, Part] | None:
    """The first accepted "like" of the last sentence that has one, or else the likeliest candidate."""
    numbers = {
        each: number
        for number, sentence in enumerate(sentences)
        for each in candidates(sentence)
        if each.plausible
    }
    found = list(numbers)
    judged = len(found) > 1 or any(each.pattern == "be" for each in found)
    scored = dict(zip(found, finder.detectors(found) if judged else [1.0] * len(found), strict=True))

    def preference(each: Candidate) -> tuple[bool, bool, float, int]:
        accepted = scored[each] >= finder.detectors.layout.thresholds[each.pattern]
        return each.pattern == "like", accepted, numbers[each] if accepted else scored[each], -each.start

    for each in sorted(found, key=preference, reverse=True):
        if each.pattern == "be" and scored[each] < 0.5:  # "she is a doctor"
            continue
        parts = finder.components([each])[each]
        vehicle = parts.vehicle or (_following(each.sentence, each.end) if each.pattern == "like" else None)
        if vehicle:
            simile = Simile(
                each.pattern, each.opening, each.end, scored[each], True, each.property, parts.topic
            )
            return each.sentence, simile, vehicle
    return None


def _following(sentence: str, position: int) -> Part | None:
    match = _AFTER_LIKE.match(sentence, position)
    text = match[1].strip() if match else ""
    return (
        Part(text, match.start(1), match.start(1) + len(text), head_of(text), "NN")
        if match and text
        else None
    )
