"""Labelled bracket scores, by the rules of evalb with Collins's parameters."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from gumption.errors import GumptionError
from gumption.syntax.spans import spans_of
from gumption.syntax.tree import Tree
from gumption.syntax.words import Word

_PUNCTUATION = {",", ":", "``", "''", "."}
_SAME = {"PRT": "ADVP"}


@dataclass(frozen=True)
class ParserScores:
    """Percentages. `exact` is the share of sentences with every bracket right."""

    sentences: int
    precision: float
    recall: float
    f1: float
    exact: float
    tags: float


def words_of(tree: Tree) -> list[Word]:
    return [Word(leaf.word, leaf.start, leaf.end) for leaf in tree.leaves()]


def score_trees(gold: Sequence[Tree], found: Sequence[Tree]) -> ParserScores:
    """The root is left out, and so is punctuation, by its gold tag. Sentences of any length count."""
    n = Counter[str]()
    for number, (right, guess) in enumerate(zip(gold, found, strict=True), 1):
        tags, guessed = ([leaf.label for leaf in tree.leaves()] for tree in (right, guess))
        if len(tags) != len(guessed):
            raise GumptionError(f"Sentence {number} has {len(tags)} words, and its parse {len(guessed)}.")
        counted = [tag not in _PUNCTUATION for tag in tags]
        posts = list(accumulate(counted, initial=0))
        wanted, given = _brackets(right, posts), _brackets(guess, posts)
        n.update(wanted=wanted.total(), given=given.total(), both=(wanted & given).total())
        n.update(exact=int(wanted == given), words=posts[-1])
        n.update(tags=sum(real and a == b for real, a, b in zip(counted, tags, guessed, strict=True)))

    def percent(part: int, whole: int) -> float:
        return round(100 * part / whole, 2) if whole else 0.0

    return ParserScores(
        sentences=len(gold),
        precision=percent(n["both"], n["given"]),
        recall=percent(n["both"], n["wanted"]),
        f1=percent(2 * n["both"], n["given"] + n["wanted"]),
        exact=percent(n["exact"], len(gold)),
        tags=percent(n["tags"], n["words"]),
    )


def _brackets(tree: Tree, posts: list[int]) -> Counter[tuple[str, int, int]]:
    return Counter(
        (_SAME.get(label, label), posts[first], posts[last])
        for (first, last), chain in spans_of(tree).items()
        for label in chain
        if posts[first] < posts[last]
    )
