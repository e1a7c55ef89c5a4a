"""Who is who across the sentences of one document. A pronoun in doubt is left alone."""

import re
from collections import deque
from dataclasses import dataclass, field
from itertools import islice

from gumption.knowledge.reading.references import Reference
from gumption.text.lexicon import listed
from gumption.text.mentions import Referent, named
from gumption.text.words import Words

Resolved = dict[Reference, Referent]

REMEMBERED = 200  # people
REACH = 4  # sentences with people in them that a pronoun can look back over
_INDEFINITE = re.compile(r"(?i)(?:an?|another|one|some) ")


@dataclass
class Thread:
    """The people in the latest sentences of narration, or of speech, and whether each was a subject."""

    sentences: deque[dict[Referent, bool]] = field(default_factory=lambda: deque(maxlen=3 * REACH))
    things: bool = False  # whether "they" may stand for things that were just spoken of

    def people(self) -> list[Referent]:
        return list(
            dict.fromkeys(person for sentence in islice(self.sentences, REACH) for person in sentence)
        )


class Characters:
    def __init__(self) -> None:
        self.narrator = Referent("I")
        self._people: list[Referent] = []  # the latest first
        self._nouns: dict[tuple[str, Referent | None], Referent] = {}  # by head noun and owner

    @property
    def name_words(self) -> frozenset[str]:
        return frozenset(part for person in self._people for part in person.parts)

    def by_name(self, name: str) -> Referent:
        person = named(name, Words(name), self._people)
        self._people = [person, *(other for other in self._people[:REMEMBERED] if other is not person)]
        return person

    def resolve(
        self, text: str, references: list[Reference], thread: Thread, present: dict[str, Referent]
    ) -> Resolved:
        """`present` gives "I" and "you", where they are known. The thread moves on by one sentence."""
        resolved: Resolved = {}
        ends: dict[int, Referent] = {}
        here: dict[Referent, bool] = {}
        for previous, reference in zip([None, *references], references, strict=False):
            words = text[reference.start : reference.end]
            if reference.kind == "name":
                person = self.by_name(words)
            elif reference.kind == "noun":
                person = self._by_noun(words, reference, ends.get(reference.owner))
            elif reference.word in ("he", "she"):
                absent = [*present.values()]
                person = _antecedent(
                    reference, ends.get(reference.subject), [here, *thread.sentences], absent
                )
            elif reference.word == "they" and thread.things:
                person = Referent("")
            else:
                person = present.get(reference.word) or Referent(reference.word)
            if previous and _is_apposition(text, previous, reference):
                person = self._merge(previous, reference, resolved, person)
                here[person] = here.pop(resolved[previous], False)
                resolved[previous] = ends[previous.end] = person
            resolved[reference] = ends[reference.end] = person
            doubted = person.label in ("he", "she") and reference.case != "subject"
            if reference.kind != "pronoun" or (reference.word in ("he", "she") and not doubted):
                here[person] = here.get(person, False) or reference.case == "subject"
        if here:
            thread.sentences.appendleft(here)
        return resolved

    def _by_noun(self, words: str, reference: Reference, owner: Referent | None) -> Referent:
        key = reference.word, owner
        unowned = owner is None and not _INDEFINITE.match(words)
        person = self._nouns.pop(key, None) if owner or unowned else None
        if person is None:
            gender = "he" if key[0] in listed("man") else "she" if key[0] in listed("woman") else ""
            label = re.sub(r"^(?i:an?|another|one|some|this|that|the) ", "the ", words)
            if owner and owner.label not in ("I", "you", "we", "he", "she", "they"):
                label = f"{owner.label}'s {words.split()[-1]}"
            elif label.split()[0].lower() in ("my", "your", "our", "his", "her", "their"):
                label = label[0].lower() + label[1:]
            animal = key[0] in listed("no_character") and words.split()[-1].islower()
            person = Referent("" if animal else label, gender)
        self._nouns[key] = person
        if len(self._nouns) > REMEMBERED:
            del self._nouns[next(iter(self._nouns))]
        return person

    def _merge(self, first: Reference, second: Reference, resolved: Resolved, person: Referent) -> Referent:
        """ "Her brother, Tom" and "Tom, her brother" are one person, who goes by the name."""
        name, noun = (person, resolved[first]) if second.kind == "name" else (resolved[first], person)
        name.gender = name.gender or noun.gender
        self._nouns = {key: name if each is noun else each for key, each in self._nouns.items()}
        return name


def _is_apposition(text: str, first: Reference, second: Reference) -> bool:
    if (first.kind, text[first.end : second.start], second.kind) == ("noun", " ", "name"):
        return first.owner >= 0 and first.subject == second.subject
    if {first.kind, second.kind} != {"name", "noun"} or second.case == "subject":
        return False
    closed = not text[second.end :].strip(".") or re.match(r", (?!and |or )", text[second.end :])
    return text[first.end : second.start] == ", " and bool(closed)


def _antecedent(
    pronoun: Reference,
    subject: Referent | None,
    sentences: list[dict[Referent, bool]],
    absent: list[Referent],
) -> Referent:
    """Whom "he" or "she" stands for, given its clause's subject and the sentences, the latest first."""
    gender = pronoun.word
    fitting = [
        {each: led for each, led in sentence.items() if each.gender in (gender, "") and each not in absent}
        for sentence in sentences
    ]
    sure = [any(each.gender for each in sentence) for sentence in fitting]
    near = any(sure[: REACH + 1])  # somebody who is known to have this gender was just mentioned
    found = None
    if subject in fitting[0] and subject and pronoun.case in ("reflexive", "possessive"):
        found = subject if subject.gender or not near or pronoun.case == "reflexive" else None
    for sentence in () if found else fitting[: REACH + 1]:
        # A person of unknown gender counts only as a subject, or where nobody else could be meant.
        rivals = [each for each, led in sentence.items() if each.gender or led or not any(sure)]
        if pronoun.case == "object" and not pronoun.beside:
            rivals = [each for each in rivals if each is not subject]
        if rivals:
            found = rivals[0] if len(rivals) == 1 and (rivals[0].gender or not near) else None
            break
    if found is None or not found.label:
        return Referent(gender, gender)
    found.gender = gender
    return found
