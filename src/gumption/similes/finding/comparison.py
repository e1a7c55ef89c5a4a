"""A comparison in its sentence, and the questions that the topic rules ask of it."""

from dataclasses import dataclass

from gumption.similes.finding.phrases import Phrase, Reading, is_noun, lemma, lower
from gumption.similes.finding.wordlists import PREPOSITIONS
from gumption.syntax.tree import Tree
from gumption.text.lexicon import look_up

_DEFINITE = ("the", "this", "that", "these", "those", "all")


@dataclass(frozen=True)
class Comparison:
    """Its first word and its vehicle's last. With `adjective`, it may describe the noun just before it."""

    reading: Reading
    first: Tree
    last: Tree
    adjective: bool = False

    def is_possible(self, phrase: Phrase) -> bool:
        outside = phrase.words[-1].end <= self.first.start or phrase.words[0].start >= self.last.end
        head = phrase.head
        return outside and head.label != "CD" and (is_noun(head) or head.label in ("DT", "VBG", "WP", "EX"))

    def whole(self, phrase: Phrase) -> Phrase:
        """With the "of" phrases that follow it."""
        longer = self.reading.with_of(phrase)
        return longer if self.is_possible(longer) else phrase

    def is_activity(self) -> bool:
        return any(word.label == "VBG" for word in self.reading.following(self.first, 1))

    def before(self) -> list[Tree]:
        """The words before the comparison, nearest first, past any adverbs."""
        words = self.reading.preceding(self.first, 5)
        return words[next((n for n, word in enumerate(words) if word.label not in ("RB", "RP")), 5) :]

    def modified(self, pronoun: Tree) -> Phrase | None:
        """The noun that a relative clause modifies."""
        reading = self.reading
        nouns = list(filter(is_noun, reading.preceding(pronoun, 12)))
        plural = any(lower(word) in ("are", "were") for word in reading.following(pronoun, 1))
        noun = next(iter([word for word in nouns if plural and word.label.endswith("S")] or nouns), None)
        phrase = reading.noun_before(noun) if noun else None
        before = reading.preceding(phrase.words[0], 2) if phrase and is_definite(phrase.words[0]) else []
        if len(before) == 2 and lower(before[0]) in ("in", "on") and before[1].label.startswith("NN"):
            return reading.noun_before(before[1])  # "a door in the cellar that creaked"
        return phrase

    def is_object(self, phrase: Phrase) -> bool:
        """Whether it follows a preposition or a verb other than "be"."""
        return any(
            look_up(lower(word)).tag == "prep" or (word.label.startswith("VB") and lemma(word) != "be")
            for word in self.reading.preceding(phrase.words[0], 1)
        )

    def is_governed(self, phrase: Phrase) -> bool:
        """Whether it follows a plain preposition, and has no participle of its own."""
        acts = any(word.label == "VBG" for word in self.reading.following(phrase.words[-1], 1))
        return not acts and any(
            lower(word) in PREPOSITIONS for word in self.reading.preceding(phrase.words[0], 1)
        )


def is_definite(first: Tree) -> bool:
    return first.label in ("PRP", "PRP$", "NNP") or lower(first) in _DEFINITE
