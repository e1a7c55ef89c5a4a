"""Adding to an open knowledge base. `files.py` opens one."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from operator import itemgetter
from typing import Any

from gumption.errors import GumptionError
from gumption.graph.bulk import in_key_order, insert
from gumption.graph.database import INDEXES, create_index, read_kind, read_meta
from gumption.graph.edges import ORIGINS, ROLES, Edge
from gumption.graph.names import Names
from gumption.graph.spelling import relation_key, rough_key, storable
from gumption.graph.triples import Row, Triple

BATCH = 1000  # edges
_FIELDS = ("subject", "relation", "object", "weight", "label")
_EDGE = "subject = ? AND relation = ? AND object = ?"
_SCORES = ("origin", "plausibility", "probability", "hop", "model")
# An edge that is given twice keeps its best scores, its earliest origin and its first label.
_MERGE = {
    **{
        name: f"coalesce({best}({name}, excluded.{name}), {name}, excluded.{name})"
        for best, names in (("max", ("weight", "plausibility", "probability")), ("min", ("origin", "hop")))
        for name in names
    },
    "label": "coalesce(label, excluded.label)",
    "model": "iif(excluded.plausibility > plausibility OR model IS NULL, excluded.model, model)",
}


class Writer:
    """The one writer of a file. Every change belongs inside `transaction`.

    `database` is there for a kind's own tables, and for filling `edges` and `evidence` by SQL.
    """

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        self.kind = read_kind(database)
        self._forget()

    @contextmanager
    def transaction(self, *, bulk: bool = False, anew: bool = False) -> Iterator[None]:
        """Readers see all of these changes or none. `bulk` is quicker when most edges are rewritten.

        `anew` first empties the graph, but for its documents and sentences.
        """
        self.database.execute("BEGIN IMMEDIATE")
        try:
            if anew:
                for table in ("edges", "evidence", "phrases", "relations"):
                    self.database.execute(f"DELETE FROM {table}")
                self.database.execute("INSERT INTO search (search) VALUES ('delete-all')")
                self._forget()
            searchable = self._phrases.count
            for name in INDEXES if bulk else ():
                if name.startswith("edges") or not searchable:
                    self.database.execute(f"DROP INDEX {name}")
            yield
            self.database.execute(
                "INSERT INTO search (rowid, text) SELECT id, text FROM phrases WHERE id > ?", (searchable,)
            )
            for name in INDEXES if bulk else ():
                create_index(self.database, name)
            self.database.execute("COMMIT")
        except BaseException:
            self.database.rollback()
            self._forget()
            raise

    def get(self, name: str) -> Any:
        return read_meta(self.database, name)

    def set(self, name: str, value: Any) -> None:
        """Store a JSON value, which `Graph.meta` reads."""
        self.database.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (name, json.dumps(value)))

    def set_threshold(self, threshold: float) -> None:
        self.set("threshold", checked_threshold(threshold))

    def phrase_ids(self, texts: Sequence[str]) -> list[int]:
        """The ids of these exact texts, which are added if they are new."""
        return self._phrases.ids(texts)

    def relation_ids(self, names: Sequence[str]) -> list[int]:
        return self._relations.ids(names)

    def add(self, edges: Iterable[Triple | Row]) -> None:
        """Add edges. A plain `Triple`, or a tuple of its fields, is a seed."""
        edges = iter(edges)
        batches = iter(lambda: list(islice(edges, BATCH)), [])
        for columns in in_key_order(map(self._columns, batches)):
            self.add_columns(columns)

    def add_columns(self, columns: Mapping[str, Sequence[Any]]) -> None:
        """Add edges as the table has them: ids for the parts and the model, a position for the origin."""
        changed = [name for name in columns if name not in ROLES]
        merged = {name: _MERGE.get(name, f"excluded.{name}") for name in (*changed, "origin")}
        conflict = ", ".join(f"{name} = {value}" for name, value in merged.items())
        insert(self.database, "edges", columns, f"ON CONFLICT DO UPDATE SET {conflict}")

    def label(self, edge: Triple, label: bool | None) -> bool:
        """Accept or reject an edge whatever its scores; None undoes that. Return whether it exists."""
        query = f"UPDATE edges SET label = ? WHERE {_EDGE}"
        return bool(self.database.execute(query, (label, *self._key(edge))).rowcount)

    def has(self, edge: Triple) -> bool:
        return bool(self.database.execute(f"SELECT 1 FROM edges WHERE {_EDGE}", self._key(edge)).fetchone())

    def add_document(self, name: str, digest: str | None = None) -> int:
        """`digest` stands for the content, so that a job can tell what it has read already."""
        query = "INSERT INTO documents (name, digest) VALUES (?, ?)"
        return self.database.execute(query, (storable(name), digest)).lastrowid or 0

    def add_sentence(self, document: int, start: int, end: int, text: str) -> int:
        query = "INSERT INTO sentences (document, start, end, text) VALUES (?, ?, ?, ?)"
        return self.database.execute(query, (document, start, end, storable(text))).lastrowid or 0

    def link(self, links: Iterable[tuple[Triple, int, float | None]]) -> None:
        """Tie edges to sentences: (edge, the id from `add_sentence`, how well it supports the edge)."""
        for edge, sentence, score in links:
            subject, object_ = self.phrase_ids((edge.subject, edge.object))
            row = (subject, *self.relation_ids((edge.relation,)), object_, sentence, score)
            self.database.execute("INSERT OR REPLACE INTO evidence VALUES (?, ?, ?, ?, ?)", row)

    def _columns(self, batch: list[Any]) -> dict[str, Sequence[Any]]:
        """The table's columns, less those that are empty."""
        plain = set(map(type, batch)) == {tuple}
        names = _FIELDS if plain else (*_FIELDS, *_SCORES, *self.kind.extras)
        rows = batch if plain else list(map(self._row, batch))
        columns: dict[str, Sequence[Any]] = {
            name: list(map(itemgetter(n), rows)) for n, name in enumerate(names)
        }
        ends = [""] * (2 * len(batch))
        ends[::2], ends[1::2] = columns["subject"], columns["object"]
        ids = self.phrase_ids(ends)
        columns |= {
            "subject": ids[::2],
            "relation": self.relation_ids(columns["relation"]),
            "object": ids[1::2],
        }
        if "model" in columns:
            models = {name: self._model_id(name) for name in dict.fromkeys(columns["model"]) if name}
            columns["model"] = [models.get(name) for name in columns["model"]]
        return {
            name: each for name, each in columns.items() if name in ROLES or each.count(None) < len(batch)
        }

    def _key(self, edge: Triple) -> tuple[int | None, ...]:
        return (
            self._phrases.find(edge.subject),
            self._relations.find(edge.relation),
            self._phrases.find(edge.object),
        )

    def _row(self, edge: Triple | Row) -> tuple[Any, ...]:
        edge = Triple(*edge) if isinstance(edge, tuple) else edge
        given = (edge.subject, edge.relation, edge.object, edge.weight, edge.label)
        if not isinstance(edge, Edge):
            return (*given, 0, *[None] * (len(_SCORES) - 1 + len(self.kind.extras)))
        scores = (ORIGINS.index(edge.origin), edge.plausibility, edge.probability, edge.hop, edge.model)
        return (*given, *scores, *map(edge.extras.get, self.kind.extras))

    def _model_id(self, name: str) -> int:
        query = "INSERT INTO models (text) VALUES (?) ON CONFLICT DO UPDATE SET text = text RETURNING id"
        return int(self.database.execute(query, (storable(name),)).fetchall()[0][0])

    def _forget(self) -> None:
        self._phrases = Names(self.database, "phrases", rough_key)
        self._relations = Names(self.database, "relations", relation_key)


def checked_threshold(threshold: float) -> float:
    if isinstance(threshold, bool) or not isinstance(threshold, int | float) or not 0 <= threshold <= 1:
        raise GumptionError(f"a plausibility threshold must be from 0 to 1, not {threshold!r}")
    return float(threshold)
