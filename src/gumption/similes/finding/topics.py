"""The topic: Algorithm 2 climbs from the anchor to the nearest clause or noun phrase."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile

from gumption.similes.finding.phrases import (
    NOUN_PHRASES,
    Phrase,
    Reading,
    core,
    is_noun,
    is_word,
    lemma,
    lower,
)
from gumption.similes.finding.reference import antecedent
from gumption.similes.finding.wordlists import CAUSING, HANDLING, HAVING, PEOPLE, SUBJECTS, TIMES
from gumption.syntax.tree import Tree
from gumption.text.lexicon import listed, look_up

_CLAUSES = ("S", "SINV", "SQ", "FRAG", "ROOT")
_FINITE = ("VBZ", "VBD", "VBP", "MD")
_RELATIVES = ("who", "which", "that")


@dataclass(frozen=True)
class Comparison:
    """Its first word and its vehicle's last. With `adjective`, it may describe the noun just before it."""

    reading: Reading
    first: Tree
    last: Tree
    adjective: bool = False

    def topic(self, *, guess: bool) -> Phrase | None:
        """The first proposal that can be a topic. With `guess`, some noun will do if no rule finds one."""
        near = self._activity, self._adjacent, self._fronted, self._aside, self._neighbour, self._caused
        rules = *near, self._speaker, self._sibling, self._climb, *[self._guesses] * guess
        proposals = (proposal for rule in rules for proposal in rule())
        found = next((each for each in proposals if each and self._is_possible(each)), None)
        if found and lower(found.head) == "it" and not self._is_activity():
            found = antecedent(self.reading, found.head) or found
        if not found or lower(found.head) in ("what", "how", "there"):
            return None
        whole = self.reading.with_of(found)
        return whole if self._is_possible(whole) else found

    def _is_possible(self, phrase: Phrase) -> bool:
        outside = phrase.words[-1].end <= self.first.start or phrase.words[0].start >= self.last.end
        head = phrase.head
        return outside and head.label != "CD" and (is_noun(head) or head.label in ("DT", "VBG", "WP", "EX"))

    def _is_activity(self) -> bool:
        return any(word.label == "VBG" for word in self.reading.following(self.first, 1))

    def _activity(self) -> Iterator[Phrase]:
        """The first gerund in "reading this book is like wading", where parsers often lose their way."""
        before = self.reading.preceding(self.first, 12)
        verb = next((n for n, word in enumerate(before[:3]) if word.label in _FINITE), None)
        if verb is not None and self._is_activity():
            run = takewhile(lambda word: is_word(word) and word.label not in _FINITE, before[verb + 1 :])
            words = list(run)[::-1]
            first = next((n for n, word in enumerate(words) if word.label == "VBG"), None)
            if first is not None and not (
                first and words[first - 1].label.startswith(("DT", "NN", "JJ", "PRP"))
            ):
                yield Phrase(words[first:], words[first])

    def _adjacent(self) -> Iterator[Phrase | None]:
        """A subject with only its verb between it and the comparison. This needs the tags alone."""
        before = [self.first, *self.reading.preceding(self.first, 6)]
        verbs = list(takewhile(lambda word: word.label.startswith(("VB", "MD", "RB", "RP")), before[1:]))
        for word in before[len(verbs) + 1 :][:1]:
            phrase, finite = self.reading.noun_before(word), before[len(verbs)].label in _FINITE
            opens = all(not is_word(each) for each in self.reading.preceding(phrase.words[0], 1))
            if lower(word) in _RELATIVES and word.label != "DT" and finite:
                yield self._modified(word)
            elif lower(word) in SUBJECTS or (is_noun(word) and finite and opens):
                yield phrase

    def _fronted(self) -> Iterator[Phrase]:
        """The pronoun after an opening comparison: "Like a son, I lift my hands"."""
        before = [lower(word) for word in self.reading.preceding(self.first, 2) if is_word(word)]
        after = [word for word in self.reading.following(self.last, 2) if is_word(word)]
        if set(before[:1]) <= {"and", "but", "for"} and after and lower(after[0]) in SUBJECTS:
            yield Phrase(after[:1], after[0])

    def _aside(self) -> Iterator[Phrase | None]:
        """A comparison between a subject and its verb: "Death, like a parent, comes"."""
        before, after = self._before(), self.reading.following(self.last, 2)
        labels = [word.label for word in before[:1] + after]
        if labels[:2] == [",", ","] and labels[-1] in _FINITE and len(before) > 1:
            relative = lower(before[1]) in _RELATIVES
            phrase = self._modified(before[1]) if relative else self.reading.noun_before(before[1])
            if relative or (phrase and not self._is_object(phrase)):
                yield phrase

    def _neighbour(self) -> Iterator[Phrase]:
        """The noun just before the comparison, in "a face like a fist" and "wore it like a badge"."""
        before = self._before()
        if not before or not is_noun(before[0]) or self.first.label.startswith("VB"):
            return
        phrase = self.reading.noun_before(before[0])
        governor = next(iter(self.reading.preceding(phrase.words[0], 1)), None)
        word, label = (lemma(governor), governor.label) if governor else ("", "")
        indefinite = not _is_definite(phrase.words[0])
        if self.adjective:
            described = indefinite or label != "IN" or word == "with"
        else:
            listing = "," in [each.label for each in self.reading.preceding(phrase.words[0], 2)]
            described = indefinite and (word in HAVING or (listing and label in (",", "CC")))
        if described or (label.startswith("VB") and word in HANDLING):
            yield phrase

    def _caused(self) -> Iterator[Phrase]:
        """The object that acts, in "set the trough rocking like a cradle"."""
        before = self._before()
        if len(before) > 1 and before[0].label in ("VB", "VBG", "VBN") and is_noun(before[1]):
            phrase = self.reading.noun_before(before[1])
            if any(lemma(word) in CAUSING for word in self.reading.preceding(phrase.words[0], 1)):
                yield phrase

    def _speaker(self) -> Iterator[Phrase | None]:
        """The subject after its verb, in: "Out!" cried Ivo, rushing at them like a bull."""
        before = self.reading.preceding(self.first, 20)
        verb = next((n for n, word in enumerate(before[:-1]) if word.label in _FINITE), None)
        if verb and lower(before[verb]) in listed("quotes") and not is_word(before[verb + 1]):
            yield self.reading.noun_after(before[verb])

    def _sibling(self) -> Iterator[Phrase | None]:
        """The topic of the comparison before, in "clouds soft as pearl and warm as flame"."""
        before = self.reading.preceding(self.first, 8)
        run = list(takewhile(lambda word: not word.label.startswith("VB"), before))
        anchor = next((n for n, word in enumerate(run[:-1]) if lower(word) == "as"), None)
        if self.adjective and anchor and run[0].label in ("CC", ",") and run[anchor + 1].label == "JJ":
            yield from Comparison(self.reading, run[anchor + 1], self.last, True)._neighbour()

    def _before(self) -> list[Tree]:
        """The words before the comparison, nearest first, past any adverbs."""
        words = self.reading.preceding(self.first, 5)
        return words[next((n for n, word in enumerate(words) if word.label not in ("RB", "RP")), 5) :]

    def _climb(self) -> Iterator[Phrase | None]:
        verbal = self.first.label.startswith("VB")  # whether a verb of the comparison has been passed
        for child, parent in pairwise(reversed(self.reading.path(self.first.start))):
            left = [node for node in parent.children if node.end <= child.start][::-1]
            if parent.label in _CLAUSES:
                yield from self._handled(parent)
                yield from self._subjects(left, verbal)
                if not verbal:
                    yield from self._subjects([n for n in parent.children if n.start >= child.end], True)
            elif not left:
                pass
            elif parent.label == "SBAR" and left[-1].label in ("WHNP", "WDT", "WP"):
                pronoun = left[-1].leaves()
                yield self._modified(pronoun[0]) if lower(pronoun[-1]) in _RELATIVES else core(left[-1])
            elif parent.label in NOUN_PHRASES:
                phrase = core(left[-1]) if left[-1].children else self.reading.noun_before(left[0])
                close = child.label in ("VP", "ADJP") and (left[0].label != "," or self.adjective)
                if phrase and (close or child.label == "SBAR" or not self._is_object(phrase)):
                    yield phrase
            elif parent.label == "VP" and verbal and child.label in ("S", "VP") and _controls(child, left):
                yield core(left[0])
            verbal = verbal or parent.label == "VP"

    def _subjects(self, nodes: list[Tree], verbal: bool) -> Iterator[Phrase]:
        """The noun phrases that are no apposition or adverbial of time, and then a gerund's clause."""
        if [node.label for node in nodes[:4]] == [",", "NP", ",", "NP"]:
            nodes = nodes[3:]
        phrases = [phrase for node in nodes if node.label in NOUN_PHRASES and (phrase := core(node))]
        for phrase in sorted(phrases, key=lambda each: lower(each.head) in TIMES):
            if lower(phrase.head) in _RELATIVES and phrase.head.label != "DT":
                yield from filter(None, [self._modified(phrase.head)])
            elif verbal or not self._is_object(phrase):
                yield phrase
        if nodes and nodes[0].label == "S" and (words := nodes[0].leaves())[0].label == "VBG":
            yield Phrase(words, words[0])

    def _handled(self, clause: Tree) -> Iterator[Phrase | None]:
        """The missing object in "the cane which he wielded like a sword"."""
        verb, before = self._before(), self.reading.preceding(clause.leaves()[0], 1)
        subject = clause.children[0].label == "NP"
        if subject and verb and before and before[0].label == "WDT" and lemma(verb[0]) in HANDLING:
            yield self._modified(before[0])

    def _modified(self, pronoun: Tree) -> Phrase | None:
        """The noun that a relative clause modifies."""
        reading = self.reading
        noun = next(filter(is_noun, reading.preceding(pronoun, 8)), None)
        phrase = reading.noun_before(noun) if noun else None
        before = reading.preceding(phrase.words[0], 2) if phrase and _is_definite(phrase.words[0]) else []
        if len(before) == 2 and lower(before[0]) in ("in", "on") and before[1].label.startswith("NN"):
            return reading.noun_before(before[1])  # "a door in the cellar that creaked"
        return phrase

    def _is_object(self, phrase: Phrase) -> bool:
        """Whether it follows a preposition or a verb other than "be"."""
        return any(
            look_up(lower(word)).tag == "prep" or (word.label.startswith("VB") and lemma(word) != "be")
            for word in self.reading.preceding(phrase.words[0], 1)
        )

    def _guesses(self) -> Iterator[Phrase]:
        """The last person before the anchor, or else the first noun phrase."""
        phrases = self.reading.phrases_before(self.first)
        yield from (each for each in reversed(phrases) if lower(each.head) in PEOPLE)
        yield from phrases


def _is_definite(first: Tree) -> bool:
    return first.label in ("PRP", "PRP$", "NNP") or lower(first) in (
        "the",
        "this",
        "that",
        "these",
        "those",
        "all",
    )


def _controls(child: Tree, left: list[Tree]) -> bool:
    """Whether the object before a clause is its subject, as in "made the hall look like a barn"."""
    form = next((word.label for word in child.leaves() if word.label != "RB"), "")
    caused = form in ("TO", "VB", "VBN") or (form == "VBG" and lemma(left[-1]) in CAUSING)
    return left[0].label in NOUN_PHRASES and caused
