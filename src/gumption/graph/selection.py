"""Reading edges from one state of a file: by their parts, by words, and above a threshold."""

import re
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from gumption.errors import GumptionError
from gumption.graph.database import UNJUDGED, read_kind, read_meta
from gumption.graph.edges import ORIGINS, Edge, Status
from gumption.graph.spelling import find_nodes, storable
from gumption.graph.writer import checked_threshold

Key = tuple[int, int, int]  # the ids of an edge's subject, relation and object
Ids = Collection[int] | None  # None stands for any
MAX_WORDS = 64  # in one search
_COLUMNS = """
    (SELECT text FROM phrases WHERE id = subject), (SELECT text FROM relations WHERE id = relation),
    (SELECT text FROM phrases WHERE id = object), (SELECT text FROM models WHERE id = model),
    weight, label, origin, plausibility, probability, hop, strength"""
_RANKED = 1000  # matching phrases that are put in order at a time


class Selection:
    """The edges that pass a threshold.

    By default that is the file's own, and unjudged edges follow the rest. They cannot meet a
    `min_plausibility`, so giving one leaves them out. `rejected` lets every edge through.
    """

    def __init__(
        self,
        database: sqlite3.Connection,
        min_plausibility: float | None = None,
        rejected: bool = False,
        origins: Collection[str] | None = None,
    ) -> None:
        self.database, self.kind = database, read_kind(database)
        given = min_plausibility is not None
        self.threshold = checked_threshold(
            read_meta(database, "threshold") if min_plausibility is None else min_plausibility
        )
        self.ranges = [f"strength >= {self.threshold!r}"]
        if rejected:
            self.ranges = ["strength >= -3"]
        elif not given:
            self.ranges.append("strength BETWEEN {} AND {}".format(*UNJUDGED))
        if origins is not None:
            if unknown := set(origins) - set(ORIGINS):
                raise GumptionError(f"unknown origin {min(unknown)!r}; choose from {', '.join(ORIGINS)}")
            wanted = ",".join(str(number) for number, each in enumerate(ORIGINS) if each in origins)
            self.ranges = [f"{each} AND origin IN ({wanted})" for each in self.ranges]
        self.condition = f"({' OR '.join(f'+{each}' for each in self.ranges)})"
        self._extras = self.kind.extras
        self._columns = _COLUMNS + "".join(f', "{name}"' for name in self._extras)

    def all(self) -> Iterator[Edge]:
        """Subject by subject, in the order that they were added."""
        return map(
            self._edge, self.database.execute(f"SELECT {self._columns} FROM edges WHERE {self.condition}")
        )

    def best(
        self, subjects: Ids, relations: Ids, objects: Ids, limit: int | None
    ) -> Iterator[tuple[Key, float]]:
        """The keys and strengths of matching edges, strongest first."""
        parts = {"subject": subjects, "object": objects, "relation": relations}
        given = {name: ",".join(map(str, ids)) for name, ids in parts.items() if ids is not None}
        if not all(given.values()):
            return
        # A "+" keeps SQLite from an index. The first part narrows most; with a second, the table's key does.
        by_key = subjects is not None and len(given) > 1
        if by_key:
            given.setdefault("relation", "SELECT id FROM relations")
        terms = [
            f"{'+' * (n and not by_key)}{name} IN ({ids})" for n, (name, ids) in enumerate(given.items())
        ]
        strength = "+" * by_key
        for span in self.ranges:
            rows = self.database.execute(
                f"SELECT subject, relation, object, strength FROM edges WHERE {' AND '.join(terms)} "
                f"AND {strength}{span} ORDER BY {strength}strength DESC LIMIT ?",
                (-1 if limit is None else limit,),
            )
            for row in rows:
                limit = limit and limit - 1
                yield row[:3], row[3]
            if limit == 0:
                return

    def search(
        self, text: str, subjects: Ids, relations: Ids, objects: Ids, limit: int | None
    ) -> Iterator[Key]:
        """Edges with an end that has all the words of `text`: that very node first, then short phrases."""
        words = list(dict.fromkeys(re.findall(r"[^\W_](?:[^\W_]|[\u0300-\u036f])*", storable(text))))
        if len(words) > MAX_WORDS:
            raise GumptionError(f"a search may have {MAX_WORDS} words, and this has {len(words)}")
        words = [word for word in words if word.lower() not in ("a", "an", "the")] or words
        match = " ".join(f'"{word}"' for word in words) or '""'
        same = find_nodes(self.database, text)
        if subjects is not None or objects is not None:
            hits = {
                *same,
                *(row[0] for row in self.database.execute("SELECT rowid FROM search(?)", (match,))),
            }
            keys = (key for key, _ in self.best(subjects, relations, objects, None))
            yield from (key for key in keys if key[0] in hits or key[2] in hits)
            return
        seen: set[Key] = set()
        for nodes in self._matches(same, match):
            found = [*self.best(nodes, relations, None, limit), *self.best(None, relations, nodes, limit)]
            for key, _ in sorted(found, key=lambda pair: -pair[1]):
                if key not in seen:
                    seen.add(key)
                    yield key

    def edges(self, keys: Iterable[Key]) -> Iterator[Edge]:
        query = f"SELECT {self._columns} FROM edges WHERE subject = ? AND relation = ? AND object = ?"
        return (self._edge(self.database.execute(query, key).fetchone()) for key in keys)

    def _matches(self, same: Collection[int], match: str) -> Iterator[Collection[int]]:
        """Groups of nodes, the closest matches first. A common word is never ranked as a whole."""
        yield same
        query = (
            "SELECT id, length(text) FROM phrases WHERE id IN (SELECT value FROM json_each(?)) ORDER BY 2, 1"
        )
        found = self.database.execute("SELECT rowid FROM search(?)", (match,))
        while ids := [number for (number,) in found.fetchmany(_RANKED)]:
            ranked = (number for number, _ in self.database.execute(query, (str(ids),)) if number not in same)
            size = 4
            while group := list(islice(ranked, size)):
                yield group
                size *= 4

    def _edge(self, row: Sequence[Any] | None) -> Edge:
        if (
            row is None
            or set(map(type, row[:3])) != {str}
            or row[6] not in range(len(ORIGINS))
            or row[10] is None
        ):
            raise sqlite3.DatabaseError("an edge is incomplete")
        subject, relation, object_, model, weight, label, origin, plausibility, probability, hop, strength = (
            row[:11]
        )
        return Edge(
            subject, relation, object_, weight, None if label is None else bool(label),
            origin=ORIGINS[origin], plausibility=plausibility, probability=probability, hop=hop, model=model,
            status=self.status(strength), extras=dict(zip(self._extras, row[11:], strict=True)),
        )  # fmt: skip

    def status(self, strength: float) -> Status:
        if strength >= self.threshold:
            return "kept"
        return "unjudged" if UNJUDGED[0] <= strength <= UNJUDGED[1] else "rejected"


def check_range(**options: tuple[int, int, int]) -> None:
    """Each option is (its value, the least, the most)."""
    for name, (value, least, most) in options.items():
        if not isinstance(value, int) or not least <= value <= most:
            raise GumptionError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}")
