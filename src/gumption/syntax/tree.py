"""Constituency trees, and their plain bracketed form."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from gumption.errors import GumptionError

ROOT = "ROOT"
MAX_DEPTH = 200  # the deepest tree of a treebank is about 40
_ITEM = re.compile(r"[()]|[^\s()]+")
_ESCAPES = {"(": "-LRB-", ")": "-RRB-"}
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPED = re.compile("|".join(_BRACKETS))


@dataclass(frozen=True, slots=True, repr=False)
class Tree:
    """A phrase with its children, or a leaf: a word whose label is its part-of-speech tag.

    `sentence[tree.start : tree.end]` is the text of either.
    """

    label: str
    children: tuple["Tree", ...] = ()
    word: str = ""
    start: int = 0
    end: int = 0

    @classmethod
    def phrase(cls, label: str, children: Sequence["Tree"]) -> "Tree":
        start, end = (children[0].start, children[-1].end) if children else (0, 0)
        return cls(label, tuple(children), "", start, end)

    @classmethod
    def read(cls, text: str) -> "Tree":
        """One bracketed tree. Its offsets count in its words, joined by spaces."""
        trees = list(read_trees(text))
        if len(trees) != 1:
            raise GumptionError(f"Expected one bracketed tree, and found {len(trees)}.")
        return trees[0]

    @property
    def is_leaf(self) -> bool:
        return bool(self.word)

    def walk(self) -> Iterator["Tree"]:
        """This node and all below it, parents first, from left to right."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.children)

    def leaves(self) -> list["Tree"]:
        return [node for node in self.walk() if node.word]

    def to_json(self) -> dict[str, Any]:
        place = {"start": self.start, "end": self.end}
        if self.word:
            return {"tag": self.label, "word": self.word, **place}
        return {"label": self.label, **place, "children": [child.to_json() for child in self.children]}

    def indented(self, width: int = 100, margin: int = 0) -> str:
        """The bracketed form, with each phrase that is wider than `width` over several lines."""
        if margin + len(flat := str(self)) <= width or not self.children:
            return flat
        lines = [f"\n{' ' * (margin + 2)}{child.indented(width, margin + 2)}" for child in self.children]
        return f"({self.label}{''.join(lines)})"

    def __str__(self) -> str:
        parts = [self.word.translate(str.maketrans(_ESCAPES))] if self.word else map(str, self.children)
        return f"({' '.join([self.label, *parts])})"

    def __repr__(self) -> str:
        return f"<Tree {self}>"


@dataclass
class _Open:
    at: int
    label: str = ""
    word: str = ""
    children: list[Tree] = field(default_factory=list)


def read_trees(text: str, name: str = "The tree") -> Iterator[Tree]:
    """Every tree of a text in Penn Treebank brackets. A bracket with no label is ROOT."""

    def problem(at: int, message: str) -> GumptionError:
        return GumptionError(f"{name}, line {text.count(chr(10), 0, at) + 1}: {message}")

    stack: list[_Open] = []
    offset = 0
    for match in _ITEM.finditer(text):
        item, at = match[0], match.start()
        if not stack and item != "(":
            raise problem(at, f"{item[:40]!r} stands outside any tree. A tree looks like (NP (NN rain)).")
        if stack and item != ")" and (stack[-1].word or (item != "(" and stack[-1].children)):
            raise problem(at, "each word needs a bracket and a tag of its own, as in (NP (NN rain)).")
        if item == "(":
            if len(stack) == MAX_DEPTH:
                raise problem(at, f"brackets are nested more than {MAX_DEPTH} deep.")
            stack.append(_Open(at))
        elif item == ")":
            done = stack.pop()
            if stack and not (done.word or done.children):
                raise problem(done.at, "a bracket holds no word.")
            if done.word:
                tree = Tree(done.label, (), done.word, offset, offset + len(done.word))
                offset = tree.end + 1
            else:
                tree = Tree.phrase(done.label or ROOT, done.children)
            if stack:
                stack[-1].children.append(tree)
            else:
                offset = 0
                yield tree
        elif stack[-1].label:
            stack[-1].word = _ESCAPED.sub(lambda escape: _BRACKETS[escape[0]], item)
        else:
            stack[-1].label = item
    if stack:
        raise problem(stack[0].at, "the tree that starts here is never closed.")
