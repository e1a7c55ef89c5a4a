"""Filling SQLite tables quickly."""

import math
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from gumption.graph.edges import ROLES

Columns = Mapping[str, Sequence[Any]]

SORTED_BYTES = 120_000_000  # of edges that are held and put in order at a time
_STATEMENT_ROWS = 200
_CHUNK_ROWS = 20_000


def insert(database: sqlite3.Connection, table: str, values: Mapping[str, Any], conflict: str = "") -> None:
    """Add rows from columns, many in one statement, which is about three times as quick as `executemany`."""
    width, count = len(values), len(next(iter(values.values())))
    cells: list[Any] = [None] * (width * count)
    for place, column in enumerate(values.values()):
        cells[place::width] = column
    start, marks = f"INSERT INTO {table} ({', '.join(values)}) VALUES ", f"({','.join('?' * width)})"
    first = 0
    for rows in (_STATEMENT_ROWS, 1):  # only two statements, so that SQLite has them compiled already
        if places := range(first, len(cells) - rows * width + 1, rows * width):
            groups = (cells[place : place + places.step] for place in places)
            database.executemany(f"{start}{','.join([marks] * rows)} {conflict}", groups)
            first = places[-1] + places.step


def in_key_order(batches: Iterable[Columns]) -> Iterator[Columns]:
    """Regroup edges so that they come sorted by their ids, in long runs. Repeats keep their order.

    Appending to the table is several times quicker than inserting all over it, and fills its pages.
    """
    batches = iter(batches)
    first, second = next(batches, None), next(batches, None)
    if first is None or second is None:  # too few to be worth loading numpy
        yield from filter(None, [first])
        return
    import numpy as np

    held: list[dict[str, Any]] = []
    size = 0
    for batch in chain((first, second), batches):
        held.append(
            {name: np.array(each, np.int32 if name in ROLES else object) for name, each in batch.items()}
        )
        size += sum(len(each) * (4 if name in ROLES else 32) for name, each in batch.items())
        if size > SORTED_BYTES:
            yield from _sorted(held)
            size = 0
    if held:
        yield from _sorted(held)


def _sorted(held: list[dict[str, Any]]) -> Iterator[Columns]:
    """Empty `held`. A batch may lack a column: it has no such scores, or only seeds."""
    import numpy as np

    columns = {}
    for name in dict.fromkeys(chain(*held)):
        absent = 0 if name == "origin" else None
        parts = [each[name] if name in each else np.full(len(each["subject"]), absent) for each in held]
        columns[name] = np.concatenate(parts)
    held.clear()
    ids = [columns[role] for role in ROLES]
    sizes = [int(each.max()) + 1 for each in ids]
    packs = math.prod(sizes) < 2**63  # one key sorts twice as quickly as three
    order = np.argsort(np.ravel_multi_index(ids, sizes), kind="stable") if packs else np.lexsort(ids[::-1])
    for start in range(0, len(order), _CHUNK_ROWS):
        yield {name: each[order[start : start + _CHUNK_ROWS]].tolist() for name, each in columns.items()}
