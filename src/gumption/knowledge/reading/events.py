"""Clauses as events: with names for the graph, and with placeholders for the model."""

from dataclasses import dataclass

from gumption.knowledge.reading.characters import Resolved
from gumption.knowledge.reading.clauses import Clause, Leaves
from gumption.knowledge.reading.references import Reference
from gumption.text.documents import Sentence
from gumption.text.mentions import CASES, PRONOUNS, Referent, is_joined
from gumption.text.people import AGREEMENT, Cast
from gumption.text.verbs import Agreement, agree
from gumption.text.words import PLACEHOLDERS, Words, rewrite

_EMPTY_SUBJECTS = frozenset(
    ("", "it", "this", "that", "there", "they", "these", "those", "what", "which", "one", "such")
)
_CLITICS = ("'s", "'m", "'re", "'ve", "'ll", "'d", "n't")


@dataclass(frozen=True)
class Event:
    """`text` names the people, and `cast` holds the same event with placeholders.

    If it is `personal`, its subject is PersonX, whose pronoun is `gender` where that is known.
    """

    text: str
    cast: Cast
    people: tuple[str, ...]  # those who are known: not a bare "he" or "they"
    concepts: tuple[str, ...]
    personal: bool
    willed: bool
    gender: str = ""


@dataclass(frozen=True)
class Scene:
    """What was found in one sentence. `passage` is the sentence with its neighbours."""

    sentence: Sentence
    passage: str
    events: tuple[Event, ...]
    concepts: tuple[str, ...]


def event_of(
    clause: Clause, resolved: Resolved, concepts: dict[int, str], narrator: Referent
) -> Event | None:
    """`concepts` holds each concept under its end. None if the subject stands for something unknown."""
    draft = _Draft(resolved)
    draft.add(clause.subject)
    subject = draft.text
    if subject.lower() in _EMPTY_SUBJECTS:
        return None
    doer = draft.people[0] if subject == "PersonX" else None
    draft.add(clause.predicate, doer)
    masked = draft.agreed()
    if clause.subject[0].label[:3] != "NNP" and not subject.startswith(("PersonX", "I ")):
        masked = masked[0].lower() + masked[1:]
    labels = [person.label for person in draft.people]
    known = [each.label for each in draft.people if each.label not in PRONOUNS or each is narrator]
    if doer and doer.gender:  # "Mara carried her sister's cello"
        labels = [label.replace(f"{doer.label}'s ", f"{PRONOUNS[doer.gender][2]} ") for label in labels]
    cast = Cast(masked, tuple(labels))
    found = (concepts[leaf.end] for leaf in (*clause.subject, *clause.predicate) if leaf.end in concepts)
    personal = bool(doer) or subject.startswith("PersonX and Person")
    gender = draft.people[0].gender if draft.people else ""
    return Event(
        cast.restore(masked), cast, tuple(known), tuple(dict.fromkeys(found)), personal, clause.willed, gender
    )


class _Draft:
    """An event's words, with placeholders for its first three people."""

    def __init__(self, resolved: Resolved) -> None:
        self.text = ""
        self.people: list[Referent] = []
        self._resolved = resolved
        self._subjects: dict[int, Agreement] = {}  # by offset: what a replaced subject's verbs agree with

    def add(self, leaves: Leaves, doer: Referent | None = None) -> None:
        ends = {leaf.end for leaf in leaves}
        starts = {each.start: each for each, who in self._resolved.items() if each.end in ends and who.label}
        position = -2
        for leaf in leaves:
            if 0 <= leaf.start < position:
                continue
            word = leaf.word.replace("’", "'")
            gap = "" if leaf.start == position or not self.text or word in _CLITICS else " "
            position = leaf.end
            if (reference := starts.get(leaf.start)) and (form := self._form(reference, doer)):
                word, position = form, reference.end
                if reference.kind == "name" and self.text.endswith(form):  # "her sister Mara"
                    continue
                if reference.kind == "pronoun" and reference.case == "subject":
                    self._subjects[len(self.text + gap)] = AGREEMENT.get(reference.word, "it")
            self.text += gap + word

    def agreed(self) -> str:
        """The text with its verbs in the third person."""
        words = Words(self.text)
        edits = (
            edit
            for index, word in enumerate(words)
            if word.start in self._subjects and not is_joined(words, index)
            for edit in agree(words, index, index + 1, self._subjects[word.start], "it")
        )
        return rewrite(self.text, edits)

    def _form(self, reference: Reference, doer: Referent | None) -> str:
        """What stands in for a reference, or "" to keep its words."""
        person, labels = self._resolved[reference], [each.label for each in self.people]
        if reference.word == "they" and (self.text or reference.case != "subject"):
            return ""
        if reference.case == "reflexive":
            return "" if person.label in PRONOUNS else PRONOUNS[person.gender or "they"][-1]
        owns = reference.case in ("possessive", "independent")
        if (
            person.gender
            and reference.kind == "pronoun"
            and (person is doer or (owns and person.label in PRONOUNS))
        ):
            return PRONOUNS[person.gender][CASES.index(reference.case)]
        if person.label not in labels:
            if len(labels) == len(PLACEHOLDERS):
                return ""
            self.people.append(person)
            labels.append(person.label)
        return PLACEHOLDERS[labels.index(person.label)] + ("'s" if owns else "")
