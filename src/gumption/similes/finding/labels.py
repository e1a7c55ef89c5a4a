"""Files of sentences that are labelled as similes or not."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from gumption.errors import GumptionError
from gumption.similes.finding.patterns import PATTERNS, Candidate, candidates
from gumption.tables import Row, Table, cell_text, open_table

SENTENCE_COLUMNS = ("sentence", "text")
_ANCHOR = re.compile(r"\b(?:like|as|is|are|was|were|am|s|re|m)\b", re.IGNORECASE)
_LABELS = {
    **dict.fromkeys(("1", "1.0", "true", "yes", "simile"), True),
    **dict.fromkeys(("0", "0.0", "false", "no", "literal"), False),
}


@dataclass(frozen=True, slots=True)
class Labelled:
    """A row, and the candidates that its label speaks of: one of them is a simile, or none is."""

    candidates: tuple[Candidate, ...]
    is_simile: bool


def read_labelled(paths: Iterable[str | Path]) -> list[Labelled]:
    """Tables with the columns `sentence` and `label`, and perhaps `pattern` and `anchor`."""
    rows: list[Labelled] = []
    for path in paths:
        with open_table(path, is_header=lambda names: "label" in names) as table:
            rows += _rows(table)
    if not rows:
        raise GumptionError("There are no labelled rows.")
    return rows


def meant(sentence: str, pattern: str = "") -> list[Candidate]:
    """The candidates of `pattern`, or else of the first pattern that has a plausible one."""
    by_pattern = [candidates(sentence, [each]) for each in PATTERNS if pattern in ("", each)]
    plausible = (found for found in by_pattern if any(candidate.plausible for candidate in found))
    return next(plausible, None) or next(filter(None, by_pattern), [])


def _rows(table: Table) -> Iterator[Labelled]:
    columns = table.find(*SENTENCE_COLUMNS), table.find("label"), table.find("pattern"), table.find("anchor")
    if None in columns[:2]:
        raise table.column_error("needs the columns 'sentence' and 'label'")
    for row in table.rows():
        sentence, label, pattern, anchor = (cell_text(row.cells.get(name or "")) for name in columns)
        if (sentence + label).strip():
            yield _labelled(table, row, sentence, label.strip(), pattern.strip().lower(), anchor.strip())


def _labelled(table: Table, row: Row, sentence: str, label: str, pattern: str, anchor: str) -> Labelled:
    if label.lower() not in _LABELS:
        raise table.row_error(row, f"the label is {label[:40]!r}; use 1 for a simile and 0 for none")
    if pattern not in ("", *PATTERNS):
        raise table.row_error(row, f"the pattern is {pattern[:40]!r}; use {', '.join(PATTERNS)} or nothing")
    if not anchor:
        return Labelled(tuple(meant(sentence, pattern)), _LABELS[label.lower()])
    start = anchor_offset(table, row, sentence, anchor)
    return Labelled(
        tuple(each for each in candidates(sentence) if each.start == start), _LABELS[label.lower()]
    )


def anchor_offset(table: Table, row: Row, sentence: str, anchor: str) -> int:
    start = int(digits[1]) if (digits := re.fullmatch(r"(\d{1,9})(?:\.0)?", anchor)) else len(sentence)
    if not _ANCHOR.match(sentence, start):
        raise table.row_error(row, f'the anchor {anchor[:40]!r} is not the offset of "like", "as" or "be"')
    return start
