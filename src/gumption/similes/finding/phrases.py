"""The extent and the head noun of a component: GETCOMP of Algorithm 2."""

from dataclasses import dataclass

from gumption.syntax.tree import Tree
from gumption.text.lexicon import listed, look_up

NOUN_PHRASES = ("NP", "NX", "NML")
_NOMINAL = ("NN", "PRP", "CD", "FW")
_OPENERS = (",", "DT", "PDT", "PRP", "PRP$")  # after a noun, these start another phrase
_MEASURES = ("kind", "sort", "that", "those", "couple", "lot", "rest", "all", "some", "most", "many", "each")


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
        first, *rest = self.text.lower().split()
        return " ".join(
            rest if rest and (first in _DROPPED or first in listed("tag_poss")) else [first, *rest]
        )


_DROPPED = ("a", "an", "the", "this", "these", "some", "any", "her")


@dataclass(frozen=True, slots=True)
class Phrase:
    """The words of a component."""

    words: list[Tree]
    head: Tree

    def part(self, sentence: str) -> Part:
        words = self.words
        start, end = words[0].start, words[-1].end
        if sum(map(sentence[start:end].count, '"“”')) % 2 and sentence[end : end + 1] in ('"', "”"):
            end += 1
        return Part(sentence[start:end], start, end, self.head.word, self.head.label)


def is_word(leaf: Tree) -> bool:
    return any(map(str.isalnum, leaf.word))


def lower(node: Tree) -> str:
    return node.word.lower()


def lemma(verb: Tree) -> str:
    word = lower(verb).replace("’", "'")
    return "be" if word in ("'s", "'re", "'m", "s", "m", "been", "being") else look_up(word).verb or word


def core(node: Tree) -> Phrase | None:
    """The noun phrase that `node` starts with, without clauses, prepositional phrases or appositions."""
    while node.children:
        children = [child for child in node.children if child.children or is_word(child) or child.word == ","]
        if not children:
            return None
        first = children[0]
        if first.label not in NOUN_PHRASES or _modifies(first, children[1:]):
            break
        if len(children) > 2 and children[1].label == "CC" and children[2].label in NOUN_PHRASES:
            left, right = core(first), core(children[2])
            if left and right and left.words[-1].end == first.end:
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
    nouns = [n for n, word in enumerate(words) if word.label.startswith(_NOMINAL) and word.label != "PRP$"]
    if end := next((n for n, word in enumerate(words) if word.label in _OPENERS and n - 1 in nouns), 0):
        words, nouns = words[:end], [n for n in nouns if n < end]
    spoken = [n for n, word in enumerate(words) if is_word(word)]
    if not spoken:
        return None
    named = [n for n in nouns if words[n].label != "CD"] or nouns or spoken
    conjunct = next((n for n in named if words[n + 1 : n + 2] and words[n + 1].label == "CC"), None)
    head = named[-1] if conjunct is None or len(named) > 2 else conjunct
    return Phrase(words[spoken[0] : spoken[-1] + 1], words[head])


def joined(phrase: Phrase, link: list[Tree], after: Phrase) -> Phrase:
    """`phrase`, a preposition and its object. The head of "a kind of wolf" and "that of a wolf" is "wolf"."""
    measure = lower(link[-1]) == "of" and lower(phrase.head) in _MEASURES
    return Phrase([*phrase.words, *link, *after.words], after.head if measure else phrase.head)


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
        while ahead and (not is_word(ahead[0]) and ahead[0].label not in (".", ":")):
            ahead = ahead[1:]
        if not ahead:
            return None
        nodes = (node for node in self.path(ahead[0].start) if node.start >= leaf.end)
        found = next((core(node) for node in nodes if node.label in NOUN_PHRASES), None)
        if found and found.head.label.startswith(_NOMINAL):
            return found
        return _by_tags(ahead) or found

    def with_of(self, phrase: Phrase) -> Phrase:
        while (link := self.following(phrase.words[-1], 1)) and lower(link[0]) == "of":
            if not (after := self.noun_after(link[0])):
                break
            phrase = joined(phrase, link, after)
        return phrase


def _by_tags(ahead: list[Tree]) -> Phrase | None:
    """The words up to the end of the first run of nouns."""
    words: list[Tree] = []
    for word in ahead:
        noun = word.label.startswith(_NOMINAL) and word.label != "PRP$"
        ended = words and words[-1].label.startswith(_NOMINAL) and words[-1].label != "PRP$"
        if (ended and not noun and word.label not in ("HYPH", "POS")) or word.label in (
            "IN",
            "TO",
            ".",
            ":",
            "CC",
        ):
            break
        words.append(word)
    return _flat(words)
