"""Files of similes whose topics and vehicles are labelled, and what counts as finding them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gumption.errors import GumptionError
from gumption.similes.finding.labels import SENTENCE_COLUMNS, anchor_offset, meant
from gumption.similes.finding.patterns import Candidate, candidates
from gumption.similes.finding.phrases import Part
from gumption.tables import cell_text, open_table
from gumption.text.lexicon import look_up

_COLUMNS = ("topic", "vehicle", "pattern", "source", "anchor")
_WORD = re.compile(r"[^\W_]+")
_LEADING = ("a", "an", "the", "my", "your", "his", "her", "its", "our", "their", "this", "that")


@dataclass(frozen=True, slots=True)
class Gold:
    sentence: str
    topic: str
    vehicle: str
    pattern: str = ""
    source: str = ""
    anchor: int | None = None

    def candidate(self) -> Candidate | None:
        """The one at `anchor`, or else the last before the labelled vehicle, or else the first."""
        if self.anchor is not None:
            return next((each for each in candidates(self.sentence) if each.start == self.anchor), None)
        found, vehicle = meant(self.sentence, self.pattern.lower()), _spaced(self.vehicle)
        before = [each for each in found if vehicle in _spaced(self.sentence[each.end :])]
        return next(iter(before[-1:] or found), None)


def read_gold(path: str | Path, *, needs: Sequence[str] = ("topic", "vehicle")) -> list[Gold]:
    """A table with the columns `sentence` and `needs`, and perhaps `pattern`, `source` and `anchor`."""
    rows = []
    with open_table(path, is_header=lambda names: needs[-1] in names) as table:
        text, columns = table.find(*SENTENCE_COLUMNS), [table.find(name) for name in _COLUMNS]
        if text is None or None in map(table.find, needs):
            raise table.column_error(f"needs the columns 'sentence' and {' and '.join(map(repr, needs))}")
        for row in table.rows():
            topic, vehicle, pattern, source, anchor = (
                cell_text(row.cells.get(n or "")).strip() for n in columns
            )
            if (sentence := cell_text(row.cells.get(text))).strip():
                start = anchor_offset(table, row, sentence, anchor) if anchor else None
                rows.append(Gold(sentence, topic, vehicle, pattern, source, start))
    if not rows:
        raise GumptionError(f"{path} has no rows.")
    return rows


def is_stated(row: Gold) -> bool:
    """Whether the topic's head is in the sentence. In dialogue it is often in an earlier turn."""
    return any(word in _words(row.sentence) for word in _core(row.topic)[-1:])


def head_is_right(part: Part | None, gold: str) -> bool:
    """Whether the head found stands in the labelled phrase, before that phrase's first preposition."""
    if part is None:
        return False
    head = _words(part.head)[-1:]
    return any(word in _core(gold) for word in head) or is_exact(part, gold)


def is_exact(part: Part | None, gold: str) -> bool:
    return part is not None and _bare(part.text) == _bare(gold)


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def _bare(text: str) -> list[str]:
    words = _words(text)
    return words[1:] if len(words) > 1 and words[0] in _LEADING else words


def _spaced(text: str) -> str:
    return f" {' '.join(_words(text))} "


def _core(text: str) -> list[str]:
    words = _bare(text)
    return words[: next((n for n, word in enumerate(words) if n and look_up(word).tag == "prep"), len(words))]
