"""Which relations to ask of a node, and which objects are worth asking about in turn."""

from collections.abc import Sequence

from gumption.graph.sentences import as_event
from gumption.knowledge.relations import CONCEPTUAL, SOCIAL, Relations
from gumption.knowledge.wording import tidy
from gumption.text.grammar import is_adjective
from gumption.text.lexicon import listed, look_up
from gumption.text.people import mask_people
from gumption.text.subjects import kind_of

_LONGEST_FOLLOWED = 4  # words in a concept or activity
_OF_OBJECTS = ("UsedFor", "ObjectUse", "MadeOf", "MadeUpOf")
_PEOPLE = frozenset(("person", "people", "human", "child", "baby", "kid", "teenager", "parent", "slave"))


def relations_to_ask(subject: str, known: Relations, wanted: Sequence[str] | None = None) -> list[str]:
    """The relations that fit a subject. Of those `wanted`, all but the ones for another kind of subject."""
    kind = kind_of(subject := tidy(subject))
    if wanted:
        foreign = CONCEPTUAL if kind == "event" else SOCIAL
        return [name for name in wanted if name not in foreign] or list(wanted)
    fitting = known.fitting(kind)
    if kind == "concept" and subject and _describes(subject):
        return [name for name in fitting if name == "IsA" or name not in CONCEPTUAL] or fitting
    if kind == "concept" and subject and _is_person(subject):
        return [name for name in fitting if name not in _OF_OBJECTS] or fitting
    if kind == "activity" and look_up(subject.lower()).share("noun") > 0.1:  # "sink", "paint"
        return list(dict.fromkeys(known.fitting("concept") + fitting))
    return fitting


def next_subject(subject: str, relation: str, object: str) -> str | None:
    """An edge's object as a subject, or None if it makes no sense as one: "happy", "your bed", "you fall"."""
    if relation in SOCIAL:
        return as_event(relation, mask_people(tidy(subject)).mask(object))
    if relation not in CONCEPTUAL:
        return object
    words = object.lower().split()
    tags = [look_up(word).tag for word in words]
    stands_alone = not {"pron", "poss", "wh"} & set(tags) and not {"prep", "adv", "num", "det"} & {tags[0]}
    fits = "Property" not in relation and len(words) <= _LONGEST_FOLLOWED and kind_of(object) != "event"
    return object if fits and stands_alone and not _describes(object) else None


def _describes(phrase: str) -> bool:
    return is_adjective(phrase) and look_up(phrase.lower().split()[-1]).share("adj") > 0.7


def _is_person(phrase: str) -> bool:
    """Trades are left out, since many are also things: a ruler, a printer."""
    noun = look_up(last := phrase.lower().split()[-1]).singular or last
    return noun in _PEOPLE or noun in listed("man") or noun in listed("woman")
