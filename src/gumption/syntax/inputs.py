"""What the network sees of a sentence: its word pieces, and the shapes that an uncased encoder loses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from tokenizers import Tokenizer

MAX_WORDS = 100  # parsed at once
SHAPES = 6
_MAX_PIECES = 5  # of a word: the first four and the last
_MARKS = str.maketrans("\u2018\u2019\u02bc`\u201c\u201d\u00ab\u00bb", "''''\"\"\"\"")
_SAME = {"''": '"', "--": "\u2014", "---": "\u2014", "----": "\u2014", "\u2026": "..."}


@dataclass(frozen=True)
class Input:
    """`positions` holds each word's first and last piece. The encoder's two marks count as words."""

    ids: list[int]
    positions: list[int]
    shapes: list[int]


class Speller:
    """Turns words into an encoder's input."""

    def __init__(self, tokenizer: Tokenizer, context: int) -> None:
        self.max_words = min(MAX_WORDS, (context - 2) // _MAX_PIECES)
        self._tokenizer = tokenizer
        self._open, self._close = tokenizer.encode("").ids
        self._pieces = lru_cache(maxsize=50_000)(self._spell)

    def __call__(self, words: Sequence[str]) -> Input:
        ids, positions = [self._open], [0, 0]
        for word in words:
            pieces = self._pieces(word)
            positions += len(ids), len(ids) + len(pieces) - 1
            ids += pieces
        return Input([*ids, self._close], [*positions, len(ids), len(ids)], [0, *map(_shape, words), 0])

    def _spell(self, word: str) -> list[int]:
        plain = word[:100].translate(_MARKS)
        ids: list[int] = self._encode(_SAME.get(plain, plain)) or self._encode("*")
        return ids[:-1][: _MAX_PIECES - 1] + ids[-1:]

    def _encode(self, word: str) -> list[int]:
        # The space marks the start of a word for RoBERTa. A lone surrogate would stop the tokeniser.
        text = f" {word}".encode(errors="replace").decode()
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)


def _shape(word: str) -> int:
    if word[0].isupper():
        return 1 if len(word) > 1 and word.isupper() else 2
    return 3 if word[0].isalpha() else 4 if word[0].isdigit() else 5
