"""What to ask about the events and concepts of a sentence."""

from collections.abc import Sequence
from typing import NamedTuple

from gumption.knowledge.growing.questions import relations_to_ask
from gumption.knowledge.reading.events import Event, Scene
from gumption.knowledge.relations import CONCEPTUAL, OF_OTHERS, SOCIAL, Relations

_OF_WILL = ("xIntent", "xNeed", "HinderedBy")
_ANATOMY = ("HasA", "PartOf", "MadeOf", "MadeUpOf")  # true of a thing, but seldom of use in a story


class Question(NamedTuple):
    """`subject` is the `node` as the model reads it, with placeholders for `people`. `gender` is X's."""

    node: str
    subject: str
    relations: Sequence[str]
    people: Sequence[str] = ()
    gender: str = ""


def questions(scene: Scene, known: Relations, wanted: Sequence[str] | None) -> list[Question]:
    """One for each event, then one for each concept. Some may have no relation that fits."""
    asked = [
        Question(
            each.text, each.cast.text, _of_event(each, known, wanted), each.cast.people or (), each.gender
        )
        for each in scene.events
    ]
    for concept in scene.concepts:
        fitting = [name for name in relations_to_ask(f"the {concept}", known) if name not in _ANATOMY]
        asked.append(Question(concept, concept, [name for name in wanted or fitting if name not in SOCIAL]))
    return asked


def _of_event(event: Event, known: Relations, wanted: Sequence[str] | None) -> list[str]:
    people = len(event.cast.people or ())

    def fits(name: str) -> bool:
        if name in CONCEPTUAL:
            return name == "Causes" and not people
        if name not in SOCIAL:
            return True
        if not event.personal:  # "the storm tore PersonX's nets"
            return people > 0 and name in ("xReact", "xWant")
        return people > 1 if name in OF_OTHERS else event.willed or name not in _OF_WILL

    usual = [*known.fitting("event"), *(name for name in known.names if name == "Causes")]
    return list(filter(fits, dict.fromkeys(wanted or usual)))
