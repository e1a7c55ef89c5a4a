"""Score a parser on a treebank."""

from collections.abc import Sequence
from pathlib import Path

from gumption.syntax.parser import Parser
from gumption.syntax.scoring import ParserScores, score_trees, words_of
from gumption.syntax.treebanks import named, read_treebank


def evaluate_parser(
    parser: Parser, treebank: str | Path, *, split: str = "test", apart: Sequence[str] = ()
) -> dict[str, ParserScores]:
    """Scores for "all", and for the documents that match each of `apart`. It is given words but no tags."""
    gold = read_treebank(treebank, split=split)
    groups = {"all": list(gold)} | {part: named(gold, part) for part in apart}
    found = {name: parser.parse_words(list(map(words_of, trees))) for name, trees in gold.items()}
    return {
        group: score_trees(*([tree for name in names for tree in side[name]] for side in (gold, found)))
        for group, names in groups.items()
    }
