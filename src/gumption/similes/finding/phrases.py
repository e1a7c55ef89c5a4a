"""The extent and the head noun of a component: GETCOMP of Algorithm 2."""

from dataclasses import dataclass
from itertools import takewhile

from gumption.similes.finding.wordlists import MEASURES
from gumption.syntax.tree import Tree
from gumption.text.lexicon import listed, look_up

NOUN_PHRASES = ("NP", "NX", "NML")
FINITE = ("VBZ", "VBD", "VBP", "MD")
OF = ("of", "o'", "o’", "o")
_DROPPED = ("a", "an", "the", "this", "these", "some", "any", "her")
_CONTINUING = ("NN", "CD", "FW", "POS", "HYPH", "CC", "JJ")  # the tags that may follow a noun in its phrase


@dataclass(frozen=True, slots=True)
class Part:
    """A topic or a vehicle: `sentence[start:end]`, and its head word with that word's tag."""

    text: str
    start: int
    end: int
    head: str
    tag: str

    @property
    def term(self) -> str:
        """The text in lower case, without one leading determiner or possessive."""
        words = self.text.lower().split()
        return " ".join(words[len(words) > 1 and (words[0] in _DROPPED or words[0] in listed("tag_poss")) :])


@dataclass(frozen=True, slots=True)
class Phrase:
    """The words of a component."""

    words: list[Tree]
    head: Tree

    def part(self, sentence: str) -> Part:
        start, end = self.words[0].start, self.words[-1].end
        if sum(map(sentence[start:end].count, '"“”')) % 2 and sentence[end : end + 1] in ('"', "”"):
            end += 1
        return Part(sentence[start:end], start, end, self.head.word, self.head.label)

    def joined(self, link: list[Tree], after: "Phrase") -> "Phrase":
        """With a preposition and its object. The head of "a kind of wolf" and "that of a wolf" is "wolf"."""
        measure = lower(link[-1]) in OF and lower(self.head) in MEASURES
        return Phrase([*self.words, *link, *after.words], after.head if measure else self.head)


def is_word(leaf: Tree) -> bool:
    return any(map(str.isalnum, leaf.word))


def is_noun(leaf: Tree) -> bool:
    return (leaf.label.startswith(("NN", "CD", "FW")) or leaf.label == "PRP") and is_word(leaf)


def lower(node: Tree) -> str:
    return node.word.lower()


def lemma(verb: Tree) -> str:
    word = lower(verb).replace("’", "'")
    return "be" if word in ("'s", "'re", "'m", "s", "m", "been", "being") else look_up(word).verb or word


def core(node: Tree) -> Phrase | None:
    """The noun phrase that `node` starts with, without clauses, prepositional phrases or appositions."""
    while children := [
        child for child in node.children if child.children or is_word(child) or child.word == ","
    ]:
        first = children[0]
        if first.label not in NOUN_PHRASES or _modifies(first, children[1:]):
            break
        if len(children) > 2 and children[1].label == "CC" and children[2].label in NOUN_PHRASES:
            left, right = core(first), core(children[2])
            if left and right and left.words[-1].end == first.end and is_noun(right.head):
                return Phrase([*left.words, children[1], *right.words], left.head)
        node = first
    words: list[Tree] = []
    for child in node.children or [node]:
        if words and child.label in ("PP", "SBAR", "S", "VP", "PRN", "RRC", "-LRB-", ":"):
            break
        words += child.leaves()
    return _flat(words)


def _modifies(first: Tree, rest: list[Tree]) -> bool:
    """Whether the first noun phrase is a possessor or a modifier of the noun after it."""
    return bool(rest) and (first.leaves()[-1].label == "POS" or rest[0].label.startswith(("NN", "JJ")))


def _flat(words: list[Tree]) -> Phrase | None:
    """From the first word that is no adverb to the last noun of the first run."""
    while len(words) > 1 and (
        not is_word(words[0]) or (words[0].label in ("RB", "CC") and words[1].label != "JJ")
    ):
        words = words[1:]
    if not any(map(is_noun, words)):
        words = list(takewhile(lambda word: word.word != ",", words))
    for n in range(1, len(words)):
        modifier = words[n].label in ("VBG", "VBN", "``", "''") and any(map(is_noun, words[n + 1 : n + 2]))
        if is_noun(words[n - 1]) and not words[n].label.startswith(_CONTINUING) and not modifier:
            words = words[:n]
            break
    nouns = [n for n, word in enumerate(words) if is_noun(word)] or [
        n for n, w in enumerate(words) if is_word(w)
    ]
    if not nouns:
        return None
    named = [n for n in nouns if words[n].label != "CD"] or nouns
    paired = len(named) == 2 and words[named[0] + 1].label == "CC"
    ends = nouns[-1] + 1
    while (
        ends < len(words)
        and words[ends].start == words[ends - 1].end
        and (is_word(words[ends]) or words[ends].word == "-")
    ):
        ends += 1  # "a blackbird's"
    return Phrase(words[:ends], words[named[0] if paired else named[-1]])


class Reading:
    """A tree, read from left to right, so that a wrong attachment need not spoil a phrase."""

    def __init__(self, tree: Tree) -> None:
        self.tree, self.leaves = tree, tree.leaves()
        self._numbers = {leaf.start: number for number, leaf in enumerate(self.leaves)}

    def path(self, offset: int) -> list[Tree]:
        """The nodes over a character, from the root down to its leaf."""
        path = [self.tree]
        while child := next((each for each in path[-1].children if each.end > offset), None):
            path.append(child)
        return path

    def following(self, leaf: Tree, count: int) -> list[Tree]:
        number = self._numbers[leaf.start] + 1
        return self.leaves[number : number + count]

    def preceding(self, leaf: Tree, count: int) -> list[Tree]:
        """Nearest first."""
        number = self._numbers[leaf.start]
        return self.leaves[max(0, number - count) : number][::-1]

    def noun_after(self, leaf: Tree) -> Phrase | None:
        """The noun phrase after a word: by the tree if it has one there, or else by the tags."""
        ahead = self.following(leaf, 12)
        while ahead and not is_word(ahead[0]) and ahead[0].label not in (".", ":"):
            ahead = ahead[1:]
        if not ahead:
            return None
        nodes = (node for node in self.path(ahead[0].start) if node.start >= leaf.end)
        found = next((core(node) for node in nodes if node.label in NOUN_PHRASES), None)
        if not (found and (is_noun(found.head) or found.head.label == "DT")):
            end = next(
                (n for n, word in enumerate(ahead) if word.label in ("IN", "TO", ".", ":", "CC")), None
            )
            found = _flat(ahead[:end]) or found
        return found and self._hyphenated(found)

    def noun_before(self, leaf: Tree) -> Phrase:
        """The noun phrase that ends with a word, or the one whose "of" it follows."""
        nodes = [node for node in self.path(leaf.start) if node.label in NOUN_PHRASES]
        phrase = _flat([word for word in nodes[-1].leaves() if word.end <= leaf.end]) if nodes else None
        if not phrase or phrase.words[-1].end != leaf.end:
            phrase = Phrase([leaf], leaf)
        before = self.preceding(phrase.words[0], 2)
        if len(before) == 2 and lower(before[0]) in OF and before[1].label.startswith("NN"):
            return self.noun_before(before[1])
        return phrase

    def phrases_before(self, leaf: Tree) -> list[Phrase]:
        phrases = (core(node) for node in self.tree.walk() if node.label == "NP")
        return [phrase for phrase in phrases if phrase and phrase.words[-1].end <= leaf.start]

    def with_of(self, phrase: Phrase) -> Phrase:
        while (link := self.following(phrase.words[-1], 1)) and lower(link[0]) in OF:
            if not (after := self.noun_after(link[0])):
                break
            phrase = phrase.joined(link, after)
        return phrase

    def _hyphenated(self, phrase: Phrase) -> Phrase:
        """A phrase does not end inside "jack-in-the-box"."""
        while len(more := self.following(phrase.words[-1], 2)) == 2 and more[0].word == "-":
            if more[0].start != phrase.words[-1].end or more[1].start != more[0].end or not is_word(more[1]):
                break
            phrase = Phrase([*phrase.words, *more], more[1] if is_noun(more[1]) else phrase.head)
        return phrase
