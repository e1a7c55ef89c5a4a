"""The documents in one file: its first bytes and its extension tell the format."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from gumption.errors import GumptionError
from gumption.tables import Row, Table, cell_text, fold_name
from gumption.tables.reading import recognise_table
from gumption.tables.source import Source, open_source
from gumption.tables.table import extension
from gumption.text.documents.document import Document
from gumption.text.documents.splitting import last_break

logger = logging.getLogger(__name__)

FORMATS = {
    **dict.fromkeys((".txt", ".text"), "text"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".parquet"), "table"),
    ".epub": "epub",
}
TEXT_COLUMNS = ("text", "content", "body", "sentence", "story", "review", "utterance", "dialogue", "message")
BLOCK = 1_000_000  # characters

_STARTS = {
    "epub": re.compile(rb"PK\x03\x04"),
    "table": re.compile(rb'PAR1\x15|\s*\{\s*"[^"]*"\s*:'),
    "html": re.compile(rb"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)", re.IGNORECASE),
}


@dataclass(frozen=True)
class _Blocks:
    """A text file in blocks that end where a paragraph does, if one ends near."""

    source: Source

    def __iter__(self) -> Iterator[str]:
        held = ""
        for chunk in self.source.chunks(BLOCK):
            if len(held) >= BLOCK:
                cut = last_break(held, len(held) - BLOCK // 2, len(held))
                yield held[:cut]
                held = held[cut:]
            held += chunk
        yield held


def documents_in(path: str | Path, column: str | None, by_line: bool) -> Iterator[Document]:
    with open_source(path) as source:
        kind = _format(source, column)
        if kind == "table":
            yield from _cells(source, column, by_line)
        elif kind == "text":
            first = tuple(islice(_Blocks(source), 2))  # most files are one block, and are read only once
            yield Document.of(first if len(first) == 1 else _Blocks(source), source.name, by_line=by_line)
        else:
            yield Document.of(_prose(source, kind), source.name, by_line=by_line)


def _format(source: Source, column: str | None) -> str:
    with source.open() as stream:
        head = stream.read(1024).removeprefix(b"\xef\xbb\xbf")
    if head.startswith((b"%PDF-", b"{\\rtf")):
        raise GumptionError(f"{source.name} is a PDF or RTF file; save it as text, HTML or EPUB")
    found = next((kind for kind, start in _STARTS.items() if start.match(head)), None)
    named = FORMATS.get(extension(source.name))
    return (found or named if named == "text" else named or found) or ("table" if column else "text")


def _prose(source: Source, kind: str) -> str:
    from gumption.text.documents import markup

    with source.open() as stream:
        if kind == "epub":
            return markup.epub_text(stream, source.name)
        page = markup.read_page(stream, source.name)
    if kind == "html":
        return markup.html_text(page, source.name)
    return markup.markdown_text("".join(source.chunks(BLOCK)), source.name)


def _cells(source: Source, column: str | None, by_line: bool) -> Iterator[Document]:
    wanted = {fold_name(column)} if column else set(TEXT_COLUMNS)
    table = recognise_table(source, lambda names: bool(names & wanted), headerless=False, ragged=False)
    if not table.columns:
        return
    name = _text_column(table, column)
    for row in table.rows():
        if text := cell_prose(table, row, name):
            yield Document.of(text, f"{source.name}:{row.line}", row=row.line, by_line=by_line)


def cell_prose(table: Table, row: Row, column: str) -> str:
    """A cell as a document's text, or "" if it is blank."""
    value = row.cells.get(column)
    turns = value if isinstance(value, list) else [value]  # a list holds paragraphs, or turns of talk
    if any(isinstance(turn, dict | list | bytes) for turn in turns):
        raise table.row_error(row, f"{column!r} must be text, or a list of texts")
    text = "\n\n".join(map(cell_text, turns)).encode(errors="replace").decode()  # JSON allows half a pair
    return text if text.strip() else ""


def _text_column(table: Table, column: str | None) -> str:
    if column is not None:
        if (found := table.find(column)) is None:
            raise table.column_error(f"has no column {column!r}")
        return found
    if (found := table.find(*TEXT_COLUMNS)) is not None:
        return found
    rows = list(islice(table.rows(), 100))
    prose = [
        name
        for name in table.columns
        if sum(str(row.cells.get(name)).count(" ") for row in rows) >= 3 * len(rows)  # four words a cell
    ]
    if len(prose) != 1:
        raise table.column_error("has no evident column of text; name one with --column")
    logger.info("%s: reading the column headed %r", table.name, prose[0])
    return prose[0]
