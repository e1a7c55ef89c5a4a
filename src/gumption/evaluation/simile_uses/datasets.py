"""Labelled similes and properties, in two halves that share no vehicle or property."""

import logging
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from gumption.errors import GumptionError
from gumption.graph.spelling import node_key
from gumption.tables import Row, Table, cell_text, open_table

log = logging.getLogger(__name__)

Part = Literal["held-out", "fit", "all"]
_GAP = re.compile(r"\b(?:as )?_+ as\b", re.IGNORECASE)
_LIKE = re.compile(r"\blike\b", re.IGNORECASE)
_AFTER_HEAD = re.compile(r"[,.;]| (?:of|in|on|at|with|from|to|that|who|which|through) ")


@dataclass(frozen=True)
class Labelled:
    """The text on each side of a simile's "like", and the words that count as its property."""

    before: str
    after: str
    right: frozenset[str]

    @property
    def text(self) -> str:
        return f"{self.before}like{self.after}"


def read_similes(path: str | Path, part: Part) -> list[Labelled]:
    """A table with a `sentence` and its `property`, or options and `ans_idx`. "as _ as" becomes "like"."""
    with open_table(path) as table:
        found = list(dict.fromkeys(each for each, vehicle in _similes(table) if _is_in(vehicle, part)))
    if not found:
        raise GumptionError(f"{path} has no rows in the part {part!r}.")
    return found


def read_vehicles(path: str | Path, part: Part) -> dict[str, dict[str, float]]:
    """A table with `property` and `vehicle`, and perhaps `count`: each property's vehicles, by key."""
    vehicles: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    with open_table(path) as table:
        columns = table.find("property", "ground"), table.find("vehicle"), table.find("count")
        if None in columns[:2]:
            raise table.column_error("needs the columns 'property' and 'vehicle'")
        for row in table.rows():
            word, vehicle, count = (cell(row, name) for name in columns)
            if not re.fullmatch(r"(?:[1-9]\d*(?:\.0)?)?", count):
                raise table.row_error(row, f"the count is {count[:40]!r}, and must be a whole number above 0")
            if word and vehicle and _is_in(word, part):
                vehicles[word.lower()][node_key(vehicle)] += float(count or 1)
    if not vehicles:
        raise GumptionError(f"{path} has no rows in the part {part!r}.")
    return vehicles


def cell(row: Row, column: str | None) -> str:
    return " ".join(cell_text(row.cells.get(column or "")).split())


def _similes(table: Table) -> Iterator[tuple[Labelled, str]]:
    text, answer = table.find("sentence", "narrative", "text"), table.find("property", "ans_idx")
    if not (text and answer):
        raise table.column_error("needs the columns 'sentence' and 'property'")
    unfit = []
    for row in table.rows():
        sentence, right, vehicle = cell(row, text), cell(row, answer), cell(row, table.find("vehicle"))
        if answer == table.find("ans_idx"):
            right = cell(row, table.find(f"option{right}"))
        if not sentence + right:
            continue
        anchor = _GAP.search(sentence) or next(reversed(list(_LIKE.finditer(sentence))), None)
        if not anchor or not right:
            unfit.append(row.line)
            continue
        before, after = sentence[: anchor.start()], sentence[anchor.end() :]
        words = _AFTER_HEAD.split(cell(row, table.find("simile")).strip(" .") or after)[0].split()
        yield (
            Labelled(before, after, frozenset(re.findall("[a-z]+", right.lower()))),
            vehicle or "".join(words[-1:]),
        )
    if unfit:
        problem = 'no property, or no "like" or "as _ as"'
        log.warning(
            "%s: left out %d row(s) with %s, the first on line %d.", table.name, len(unfit), problem, unfit[0]
        )


def _is_in(key: str, part: Part) -> bool:
    return part == "all" or (part == "held-out") == bool(zlib.crc32(node_key(key).encode()) % 2)
