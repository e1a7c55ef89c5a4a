"""Reading one document from start to end."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from gumption.batches import batched
from gumption.knowledge.reading.characters import Characters, Resolved, Thread
from gumption.knowledge.reading.clauses import clauses, lemma, subject_and_verb
from gumption.knowledge.reading.concepts import concepts_in
from gumption.knowledge.reading.events import Event, Scene, event_of
from gumption.knowledge.reading.references import references
from gumption.knowledge.reading.speech import Voices, is_question, label_of, voices
from gumption.syntax.tree import Tree
from gumption.text.documents import Sentence
from gumption.text.lexicon import listed, look_up
from gumption.text.mentions import PRONOUNS, Referent
from gumption.text.names import find_names
from gumption.text.words import Words

Parse = Callable[[Sequence[str]], list[Tree]]

STRETCH = 64  # sentences that are parsed together
LONGEST_PARAGRAPH = 200  # sentences


def scenes(sentences: Iterable[Sentence], parse: Parse) -> Iterator[Scene]:
    """One scene for each sentence of a document, in order."""
    story = _Story()
    before = ""
    for stretch in _stretches(sentences):
        flat = [sentence for paragraph in stretch for sentence in paragraph]
        story.note_labels([sentence.plain for sentence in flat])
        split = [list(voices([s.plain.strip() for s in paragraph], story.labels)) for paragraph in stretch]
        texts = list({text: 0 for each in split for v in each for text in (v.narration, v.speech)})
        trees = dict(zip(texts, parse(texts), strict=True))
        around = [before, *(sentence.text for sentence in flat)]
        found = (each for paragraph in split for each in story.read(paragraph, trees))
        for index, (sentence, (events, concepts)) in enumerate(zip(flat, found, strict=True)):
            yield Scene(sentence, " ".join(around[index : index + 3]).strip(), events, concepts)
        before = around[-1]


def _stretches(sentences: Iterable[Sentence]) -> Iterator[list[list[Sentence]]]:
    stretch: list[list[Sentence]] = []
    for _, group in groupby(sentences, lambda sentence: sentence.paragraph):
        for paragraph in batched(group, LONGEST_PARAGRAPH):
            stretch.append(paragraph)
            if sum(map(len, stretch)) >= STRETCH:
                yield stretch
                stretch = []
    if stretch:
        yield stretch


def _are_people(plural: Tree) -> bool:
    noun = look_up(plural.word.lower()).singular
    return noun == "people" or (noun in listed("animate") and noun not in listed("no_character"))


@dataclass(frozen=True)
class _Line:
    """The narration or the speech of one sentence, with its people."""

    text: str
    tree: Tree
    resolved: Resolved

    def subject(self) -> tuple[Referent | None, str]:
        """The person who is the subject of the first clause, and its verb."""
        for node in self.tree.walk():
            subject, phrase = subject_and_verb(node)
            if subject and phrase:
                found = (p for r, p in self.resolved.items() if r.case == "subject" and r.end <= subject.end)
                verbs = (lemma(leaf) for leaf in phrase.leaves() if leaf.label.startswith("VB"))
                return next(found, None), next(verbs, "")
        return None, ""


class _Story:
    def __init__(self) -> None:
        self.labels: frozenset[str] = frozenset()
        self._characters = Characters()
        self._narration, self._speech = Thread(), Thread()
        self._turns: deque[Referent | None] = deque([None, None], maxlen=2)  # of the last two paragraphs

    def note_labels(self, sentences: list[str]) -> None:
        """Find the speakers of a script. A lone "Note: ..." is none."""
        counts = Counter(filter(None, map(label_of, sentences)))
        script = counts.total() >= max(2, len(sentences) / 8)
        found = {label for label in counts if script or find_names(Words(f"{label} said"))}
        self.labels = frozenset(found | self.labels if len(self.labels) < 100 else found)

    def read(
        self, paragraph: list[Voices], trees: dict[str, Tree]
    ) -> Iterator[tuple[tuple[Event, ...], tuple[str, ...]]]:
        """The events and concepts of each sentence. Narration comes first, since it tells who speaks."""
        narrator = {"I": self._characters.narrator}
        narrated = [self._line(each.narration, trees, self._narration, narrator) for each in paragraph]
        speaker = self._speaker(paragraph, narrated)
        for each, narration in zip(paragraph, narrated, strict=True):
            speaker = self._characters.by_name(each.label) if each.label else speaker
            present = {"I": speaker, "you": self._hearer(speaker, each.label)} if speaker else {}
            speech = self._line(each.speech, trees, self._speech, {k: v for k, v in present.items() if v})
            found = [self._found(narration, tag=bool(each.speech)), self._found(speech, tag=False)]
            events = {event.text: event for events, _ in found for event in events}
            yield tuple(events.values()), tuple(dict.fromkeys(c for _, concepts in found for c in concepts))
            if each.label and speaker is not self._turns[-1]:
                self._turns.append(speaker)
        if not paragraph[-1].label:
            self._turns.append(speaker)

    def _line(self, text: str, trees: dict[str, Tree], thread: Thread, present: dict[str, Referent]) -> _Line:
        found = references(text, trees[text], self._characters.name_words)
        plurals = [leaf for leaf in trees[text].leaves() if leaf.label == "NNS" and not _are_people(leaf)]
        first = next((each.start for each in found if each.word == "they"), len(text))
        thread.things |= any(leaf.start < first for leaf in plurals)
        resolved = self._characters.resolve(text, found, thread, present)
        if text and not (thread.things and first < len(text)):
            thread.things = bool(plurals)
        return _Line(text, trees[text], resolved)

    def _speaker(self, paragraph: list[Voices], narrated: list[_Line]) -> Referent | None:
        """Whom a speech tag names; else the one person who acts in the paragraph; else whose turn it is."""
        if not any(each.speech and not each.label for each in paragraph):
            return None
        subjects = [
            (*line.subject(), each) for line, each in zip(narrated, paragraph, strict=True) if line.text
        ]
        tagged = {person for person, verb, each in subjects if each.speech or verb in listed("says")}
        people = tagged or {person for person, _, _ in subjects if person}
        if not people and self._turns[-1] and self._turns[0] is not self._turns[-1]:
            return self._turns[0]
        person = people.pop() if len(people) == 1 else None
        return person if person and self._is_known(person) else None

    def _hearer(self, speaker: Referent, label: str) -> Referent | None:
        """The one other person in the script or in the scene."""
        if label:
            people = (
                [self._characters.by_name(each) for each in sorted(self.labels)]
                if len(self.labels) < 5
                else []
            )
        else:
            people = [*self._narration.people(), *filter(None, self._turns)]
        others = {person for person in people if person is not speaker and person.label}
        return others.pop() if len(others) == 1 and all(map(self._is_known, others)) else None

    def _is_known(self, person: Referent) -> bool:
        return person is self._characters.narrator or person.label not in ("", *PRONOUNS)

    def _found(self, line: _Line, *, tag: bool) -> tuple[list[Event], list[str]]:
        people = {each.end for each, person in line.resolved.items() if person.label}
        concepts = {end: concept for end, concept in concepts_in(line.tree).items() if end not in people}
        stated = [] if is_question(line.text) else clauses(line.tree)
        facts = (clause for clause in stated if not (tag and clause.verb in listed("says")))
        events = (event_of(clause, line.resolved, concepts, self._characters.narrator) for clause in facts)
        return [event for event in events if event], list(concepts.values())
