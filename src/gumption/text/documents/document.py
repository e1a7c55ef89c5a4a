"""A document and its sentences."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from gumption.text.documents import gutenberg, splitting
from gumption.text.documents.splitting import Span

_WORD = re.compile(r"\S+")
_LETTER = re.compile(r"[^\W_]")
_EMPHASIS = re.compile(r"(?<![^\W_])[_*]{1,2}(?=[^\s_*])|(?<=[^\s_*])[_*]{1,2}(?![^\W_])")


@dataclass(frozen=True, slots=True)
class Sentence:
    """`source` is `Document.text()[start:end]`, and `text` is the same with single spaces between words.

    `line` counts from 1. `paragraph` is the offset at which the sentence's paragraph starts.
    """

    text: str
    document: str
    start: int
    end: int
    line: int
    paragraph: int
    source: str = field(repr=False)

    @property
    def plain(self) -> str:
        """`text` with spaces for the marks of _italics_ and *stress*, so that offsets hold in both."""
        return _EMPHASIS.sub(lambda marks: " " * len(marks[0]), self.text)

    def locate(self, start: int, end: int) -> Span:
        """Where `text[start:end]` stands in the document."""
        first = self._offset(start)
        return first, self._offset(end - 1) + 1 if end > start else first

    def _offset(self, index: int) -> int:
        for word in _WORD.finditer(self.source):
            if index <= len(word[0]):
                return self.start + word.start() + index
            index -= len(word[0]) + 1
        return self.end


@dataclass(frozen=True, slots=True)
class Document:
    """A file, or one cell of a table, whose `name` is then "FILE:ROW".

    `digest` is the same for two documents whose texts differ only in white space.
    """

    name: str
    digest: str
    length: int  # characters
    row: int | None
    by_line: bool
    blocks: Iterable[str] = field(repr=False)  # the text in pieces; can be read again
    body: tuple[Span, ...] = field(repr=False)

    @classmethod
    def of(
        cls, text: str | Iterable[str], name: str = "text", *, row: int | None = None, by_line: bool = False
    ) -> "Document":
        """The document of a string, or of blocks of text. Reads it once, so any fault shows here."""
        blocks = (text,) if isinstance(text, str) else text
        digest, length = hashlib.sha256(), 0
        marks: list[gutenberg.Mark] = []
        for block in blocks:
            digest.update(block.encode(errors="replace").translate(None, b" \t\r\n"))
            if not by_line:
                marks += gutenberg.find_marks(block, length)
            length += len(block)
        return cls(name, digest.hexdigest()[:32], length, row, by_line, blocks, gutenberg.body(marks, length))

    def text(self) -> str:
        """The whole text, which offsets index."""
        return "".join(self.blocks)

    def sentences(self, keep: Callable[[str], object] | None = None) -> Iterator[Sentence]:
        """The sentences in order, or those that pass `keep`, such as `re.compile(...).search`.

        `keep` first sees whole paragraphs, with a space for each line break; those that fail are never split.
        """
        offset, line = 0, 1
        for block in self.blocks:
            counted = 0
            for paragraph, start, end in self._spans(block, offset, keep):
                source = block[start:end]
                text = " ".join(source.split())
                if text and (self.by_line or _LETTER.search(text)) and (keep is None or keep(text)):
                    start += len(source) - len(source.lstrip())
                    source = source.strip()
                    line, counted = line + block.count("\n", counted, start), start
                    span = offset + start, offset + start + len(source)
                    yield Sentence(text, self.name, *span, self.row or line, offset + paragraph, source)
            offset, line = offset + len(block), line + block.count("\n", counted)

    def _spans(
        self, block: str, offset: int, keep: Callable[[str], object] | None
    ) -> Iterator[tuple[int, int, int]]:
        """The start of each sentence's paragraph, and its own start and end, within the block."""
        if self.by_line:
            for line in [(0, len(block))] if self.row else splitting.lines(block, 0, len(block)):
                yield from ((line[0], *s) for s in splitting.bounded(block, *line, splitting.MAX_PARAGRAPH))
            return
        flat = block.replace("\n", " ").replace("\r", " ")  # a cell keeps its own line endings
        for first, last in self.body:
            if first >= offset + len(block) or last <= offset:
                continue
            for run in splitting.runs(block, max(first - offset, 0), min(last - offset, len(block))):
                if keep is None or keep(flat[run[0] : run[1]]):
                    for start, end in splitting.paragraphs(block, *run):
                        if not flat.startswith("[Illustration", start):
                            found = splitting.sentences(flat[start:end])
                            yield from ((start, start + a, start + b) for a, b in found)
