"""A tree as a set of labelled spans over its words, and back."""

from collections.abc import Mapping, Sequence

from gumption.syntax.tree import Tree

Chain = tuple[str, ...]  # the labels of the phrases over one span, outermost first


def spans_of(tree: Tree) -> dict[tuple[int, int], Chain]:
    """The phrases below the root, by first word and the word after the last."""
    spans: dict[tuple[int, int], Chain] = {}

    def visit(node: Tree, first: int) -> int:
        if node.word:
            return first + 1
        last = first
        for child in node.children:
            last = visit(child, last)
        if node is not tree:
            spans[first, last] = (node.label, *spans.get((first, last), ()))
        return last

    visit(tree, 0)
    return spans


def build(leaves: Sequence[Tree], spans: Mapping[tuple[int, int], Chain]) -> list[Tree]:
    """The root's children, given spans that do not cross."""
    rows = [[leaf] for leaf in leaves]  # the finished nodes, by first word
    for (first, last), chain in sorted(spans.items(), key=lambda span: span[0][1] - span[0][0]):
        nodes = [node for row in rows[first:last] for node in row]
        for label in reversed(chain):
            nodes = [Tree.phrase(label, nodes)]
        rows[first:last] = [nodes, *[[]] * (last - first - 1)]
    return [node for row in rows for node in row]
