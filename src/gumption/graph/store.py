"""A knowledge base: one SQLite file of scored edges."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Self

from gumption.errors import GumptionError
from gumption.graph.database import check_format, read_kind, read_meta, reading
from gumption.graph.edges import Edge, Evidence, Kind
from gumption.graph.files import edit_graph
from gumption.graph.selection import Selection
from gumption.graph.spelling import find_nodes, find_relations, relation_key, rough_key, storable
from gumption.graph.triples import Triple


@dataclass(frozen=True)
class Graph:
    """Made by `Graph.open`. Each call connects anew, so threads can share one and it needs no closing.

    Edges below the file's threshold are hidden unless a call asks for the `rejected` too, or gives its
    own `min_plausibility`.
    """

    path: Path
    kind: Kind

    @classmethod
    def open(cls, path: str | Path) -> Self:
        check_format(path := Path(path))
        with reading(path) as database:
            return cls(path.absolute(), read_kind(database))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """There is nothing to close."""

    def __iter__(self) -> Iterator[Edge]:
        return self.edges()

    def __len__(self) -> int:
        with self._selecting() as selection:
            query = f"SELECT count(*) FROM edges WHERE {selection.condition}"
            return int(selection.database.execute(query).fetchone()[0])

    def connect(self) -> AbstractContextManager[sqlite3.Connection]:
        """A read-only connection for SQL of your own."""
        return reading(self.path)

    def meta(self, name: str) -> Any:
        with self.connect() as database:
            return read_meta(database, name)

    @property
    def threshold(self) -> float:
        return float(self.meta("threshold"))

    @property
    def relations(self) -> list[str]:
        with self.connect() as database:
            return [name for (name,) in database.execute("SELECT text FROM relations ORDER BY id")]

    def query(
        self,
        subject: str | None = None,
        relation: str | None = None,
        object: str | None = None,
        *,
        search: str | None = None,
        min_plausibility: float | None = None,
        rejected: bool = False,
        limit: int | None = None,
    ) -> list[Edge]:
        """`edges`, as a list."""
        options: dict[str, Any] = {"min_plausibility": min_plausibility, "rejected": rejected, "limit": limit}
        return list(self.edges(subject, relation, object, search=search, **options))

    def edges(
        self,
        subject: str | None = None,
        relation: str | None = None,
        object: str | None = None,
        *,
        search: str | None = None,
        min_plausibility: float | None = None,
        rejected: bool = False,
        limit: int | None = None,
    ) -> Iterator[Edge]:
        """Stream the edges that match, best first. Case, articles and number do not matter.

        `search` wants its words in the subject or in the object. With nothing to match, all edges
        come in the order of the file.
        """
        if limit is not None and (not isinstance(limit, int) or limit < 0):
            raise GumptionError(f"limit must be a whole number, not {limit!r}")
        limit = limit and min(limit, 2**62)
        with self._selecting(min_plausibility, rejected) as selection:
            database = selection.database
            ends = [None if text is None else find_nodes(database, text) for text in (subject, object)]
            parts = (ends[0], None if relation is None else find_relations(database, relation), ends[1])
            if search is not None:
                found = selection.edges(selection.search(search, *parts, limit))
            elif parts == (None, None, None):
                found = selection.all()
            else:
                found = selection.edges(key for key, _ in selection.best(*parts, limit))
            yield from islice(found, limit)

    def evidence(self, edge: Triple, *, limit: int | None = None) -> list[Evidence]:
        """The sentences behind an edge, the best supporting first."""
        subject, relation, object_ = map(storable, (edge.subject, edge.relation, edge.object))
        query = """
            SELECT name, start, end, text, score FROM evidence
            JOIN sentences ON sentences.id = sentence JOIN documents ON documents.id = document
            WHERE subject = (SELECT id FROM phrases WHERE key = ? AND text = ?)
              AND relation = (SELECT id FROM relations WHERE key = ? AND text = ?)
              AND object = (SELECT id FROM phrases WHERE key = ? AND text = ?)
            ORDER BY score DESC, sentence LIMIT ?"""
        parts = (rough_key(subject), subject, relation_key(relation), relation, rough_key(object_), object_)
        with self.connect() as database:
            return [
                Evidence(*row) for row in database.execute(query, (*parts, -1 if limit is None else limit))
            ]

    def set_threshold(self, threshold: float) -> None:
        """Keep the generated edges of at least this plausibility from now on."""
        with edit_graph(self.path) as writer:
            writer.set_threshold(threshold)

    def label(self, edges: Iterable[Triple]) -> int:
        """Accept or reject edges by their `label`, whatever the threshold. Return how many were found."""
        with edit_graph(self.path) as writer:
            return sum(writer.label(edge, edge.label) for edge in edges)

    @contextmanager
    def _selecting(
        self, min_plausibility: float | None = None, rejected: bool = False
    ) -> Iterator[Selection]:
        with self.connect() as database:
            yield Selection(database, min_plausibility, rejected)
