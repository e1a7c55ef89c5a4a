"""What "it" refers to."""

from gumption.similes.finding.phrases import NOUN_PHRASES, Phrase, Reading
from gumption.similes.finding.wordlists import TIMES
from gumption.syntax.tree import Tree
from gumption.text.lexicon import listed

_RECENT = 120  # characters


def antecedent(reading: Reading, pronoun: Tree) -> Phrase | None:
    """An earlier singular thing: by preference a near subject, or else an object."""

    def fits(phrase: Phrase) -> bool:
        head = phrase.head
        thing = head.label == "NN" and head.word.islower() and head.word not in listed("animate")
        placed = any(
            word.word.lower() in ("in", "at", "on") for word in reading.preceding(phrase.words[0], 1)
        )
        return thing and not placed and head.word not in TIMES and pronoun.start - head.end < _RECENT

    def salience(phrase: Phrase) -> float:
        above = [
            node.label for node in reading.path(phrase.head.start)[:-1] if node.label not in NOUN_PHRASES
        ]
        return {"S": 2, "VP": 1}.get("".join(above[-1:]), 0) - (pronoun.start - phrase.head.end) / 100

    return max(filter(fits, reading.phrases_before(pronoun)), key=salience, default=None)
