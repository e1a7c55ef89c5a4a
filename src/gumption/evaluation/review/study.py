"""A study: candidates to judge, and the judgements so far."""

import hashlib
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gumption.errors import GumptionError
from gumption.evaluation.review.database import is_study as is_study
from gumption.evaluation.review.database import transaction
from gumption.evaluation.review.records import (
    VERDICTS,
    Item,
    Judgement,
    Offer,
    Turn,
    Verdict,
    rater_key,
    rater_name,
)
from gumption.graph.database import read_meta
from gumption.graph.spelling import storable


@dataclass(frozen=True)
class Recorded:
    """How many judgements were new, replaced a rater's earlier one, or were there already."""

    new: int = 0
    changed: int = 0
    repeated: int = 0


@dataclass(frozen=True)
class Study:
    """Made by `Study.open` or `draw`. Each call connects anew, so threads and processes can share a file."""

    path: Path

    @classmethod
    def open(cls, path: str | Path) -> Self:
        with transaction(path := Path(path)) as database:
            _size(database)
        return cls(path.absolute())

    def __len__(self) -> int:
        with transaction(self.path) as database:
            return _size(database)

    @property
    def settings(self) -> dict[str, Any]:
        """How it was drawn."""
        with transaction(self.path) as database:
            return dict(read_meta(database, "settings"))

    def items(self, rater: str | None = None) -> list[Item]:
        """Every item, shuffled; or those that a rater has left, in that rater's order."""
        with transaction(self.path) as database:
            items = _items(database)
            return items if rater is None else [items[n] for n in _waiting(database, rater_key(rater))]

    def offers(self) -> list[Offer]:
        """Which system gave which item. This is not for raters."""
        with transaction(self.path) as database:
            items = _items(database)
            rows = database.execute("SELECT * FROM offers ORDER BY rowid")
            return [Offer(row[0], items[row[1]], row[2:4], row[4:7]) for row in rows]

    def judgements(self, *, without: Collection[str] = ()) -> list[Judgement]:
        """Oldest first. `without` names raters to leave out."""
        query = "SELECT id, rater, verdict FROM judgements JOIN items ON number = item ORDER BY step"
        with transaction(self.path) as database:
            names = dict(database.execute("SELECT key, name FROM raters"))
            rows = database.execute(query).fetchall()
        for name in [without] if isinstance(without, str) else without:
            if rater_key(name) not in names:
                raise GumptionError(f"{self.path.name} has no rater named {name!r}")
            names[rater_key(name)] = None
        return [Judgement(item, names[key], verdict) for item, key, verdict in rows if names[key]]

    def turn(self, rater: str) -> Turn:
        """A rater's next item. Each has an order of their own, and carries on where they left off."""
        with transaction(self.path) as database:
            return _turn(database, rater)

    def judge(self, rater: str, item: str, verdict: Verdict) -> Turn:
        """Save a verdict, in place of any that this rater gave the item before."""
        self.record([Judgement(item, rater, verdict)])
        return self.turn(rater)

    def undo(self, rater: str, item: str) -> Turn:
        """Take a verdict back, and put its item before the rater again."""
        with transaction(self.path, write=True) as database:
            number = _number(database, item)
            database.execute(
                "DELETE FROM judgements WHERE rater = ? AND item = ?", (rater_key(rater), number)
            )
            return replace(_turn(database, rater), item=_item(database, number))

    def record(self, judgements: Iterable[Judgement]) -> Recorded:
        """Save all of these, or none."""
        outcomes: Counter[str] = Counter()
        with transaction(self.path, write=True) as database:
            for each in judgements:
                if each.verdict not in VERDICTS:
                    raise GumptionError(f"a verdict is 'true', 'false' or 'unsure', not {each.verdict!r:.40}")
                key = rater_key(each.rater), _number(database, each.item)
                query = "SELECT verdict FROM judgements WHERE rater = ? AND item = ?"
                if (earlier := database.execute(query, key).fetchone()) == (each.verdict,):
                    outcomes["repeated"] += 1
                    continue
                outcomes["changed" if earlier else "new"] += 1
                database.execute(
                    "INSERT OR IGNORE INTO raters VALUES (?, ?)", (key[0], rater_name(each.rater))
                )
                query = "INSERT OR REPLACE INTO judgements (rater, item, verdict) VALUES (?, ?, ?)"
                database.execute(query, (*key, each.verdict))
        return Recorded(**outcomes)


def _turn(database: sqlite3.Connection, rater: str) -> Turn:
    key = rater_key(rater)
    counts = dict(
        database.execute("SELECT verdict, count(*) FROM judgements WHERE rater = ? GROUP BY 1", (key,))
    )
    query = "SELECT item, verdict, max(step) FROM judgements WHERE rater = ?"
    last, verdict, _ = database.execute(query, (key,)).fetchone()
    waiting = _waiting(database, key)
    return Turn(
        rater=rater_name(rater),
        total=_size(database),
        counts={each: counts.get(each, 0) for each in VERDICTS},
        item=_item(database, int(waiting[0])) if len(waiting) else None,
        previous=None if last is None else _item(database, last),
        previous_verdict=verdict,
    )


def _waiting(database: sqlite3.Connection, key: str) -> NDArray[np.int64]:
    """The numbers of the items that a rater has yet to judge, in that rater's order."""
    seed = hashlib.sha256(f"{read_meta(database, 'settings')['seed']} {key}".encode()).digest()
    order = np.random.default_rng(list(seed)).permutation(_size(database))
    judged = [number for (number,) in database.execute("SELECT item FROM judgements WHERE rater = ?", (key,))]
    return order[np.isin(order, judged, invert=True)]


def _size(database: sqlite3.Connection) -> int:
    return int(database.execute("SELECT coalesce(max(number) + 1, 0) FROM items").fetchone()[0])


def _items(database: sqlite3.Connection) -> list[Item]:
    return [Item(*row) for row in database.execute("SELECT id, sentence FROM items ORDER BY number")]


def _item(database: sqlite3.Connection, number: int) -> Item:
    return Item(*database.execute("SELECT id, sentence FROM items WHERE number = ?", (number,)).fetchone())


def _number(database: sqlite3.Connection, item: str) -> int:
    if found := database.execute("SELECT number FROM items WHERE id = ?", (storable(item),)).fetchone():
        return int(found[0])
    raise GumptionError(f"this study has no item {item!r:.40}")
