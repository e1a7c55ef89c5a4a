"""A knowledge base: one SQLite file of scored edges."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, Self

from gumption.graph.building import Operation, combine, import_graphs
from gumption.graph.database import check_format, check_pages, read_kind, read_meta, reading
from gumption.graph.edges import Edge, Evidence, Kind
from gumption.graph.exports import export
from gumption.graph.files import edit_graph
from gumption.graph.report import Summary, summarise
from gumption.graph.selection import Selection, check_range
from gumption.graph.spelling import find_nodes, find_relations, relation_key, rough_key, storable
from gumption.graph.triples import Triple
from gumption.graph.walks import Route, best_paths, neighbourhood
from gumption.tables.notebook import Results

Source = str | PathLike[str]  # a graph file of any format, or a Graph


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

    @classmethod
    def create(
        cls,
        path: str | Path,
        *sources: Source,
        format: str | None = None,
        language: str = "en",
        overwrite: bool = False,
        progress: Callable[[int], None] | None = None,
    ) -> Self:
        """Import graph files into a new knowledge base. `progress` is told how many rows have been read."""
        files, output = list(map(Path, sources)), Path(path)
        import_graphs(files, output, format=format, language=language, overwrite=overwrite, progress=progress)
        return cls.open(path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """There is nothing to close."""

    def __iter__(self) -> Iterator[Edge]:
        return self.edges()

    def __len__(self) -> int:
        with self._selecting() as selection:
            query = f"SELECT count(*) FROM edges NOT INDEXED WHERE {selection.condition}"
            return int(selection.database.execute(query).fetchone()[0])

    def __fspath__(self) -> str:
        return str(self.path)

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
        origins: Collection[str] | None = None,
        min_plausibility: float | None = None,
        rejected: bool = False,
        limit: int | None = None,
    ) -> list[Edge]:
        """`edges`, as a list."""
        options: dict[str, Any] = {"min_plausibility": min_plausibility, "rejected": rejected, "limit": limit}
        return Results(self.edges(subject, relation, object, search=search, origins=origins, **options))

    def edges(
        self,
        subject: str | None = None,
        relation: str | None = None,
        object: str | None = None,
        *,
        search: str | None = None,
        origins: Collection[str] | None = None,
        min_plausibility: float | None = None,
        rejected: bool = False,
        limit: int | None = None,
    ) -> Iterator[Edge]:
        """Stream the edges that match, best first. Case, articles and number do not matter.

        `search` wants its words in the subject or in the object. With nothing to match, all edges
        come in the order of the file.
        """
        check_range(limit=(limit or 0, 0, 10**12))
        with self.connect() as database:
            selection = Selection(database, min_plausibility, rejected, origins)
            ends = [None if text is None else find_nodes(database, text) for text in (subject, object)]
            parts = (ends[0], None if relation is None else find_relations(database, relation), ends[1])
            if search is not None:
                found = selection.edges(selection.search(search, *parts, limit))
            elif parts == (None, None, None):
                found = selection.all()
            else:
                found = selection.edges(key for key, _ in selection.best(*parts, limit))
            yield from islice(found, limit)

    def neighbors(
        self,
        node: str,
        *,
        hops: int = 1,
        limit: int = 100,
        min_plausibility: float | None = None,
        rejected: bool = False,
    ) -> list[Edge]:
        """The best edges within `hops` of a node, in either direction, nearest first."""
        check_range(hops=(hops, 1, 6), limit=(limit, 0, 100_000))
        with self._selecting(min_plausibility, rejected) as selection:
            return Results(neighbourhood(selection, find_nodes(selection.database, node), hops, limit))

    def paths(
        self,
        start: str,
        end: str,
        *,
        k: int = 3,
        max_edges: int = 4,
        directed: bool = False,
        min_plausibility: float | None = None,
    ) -> list[Route]:
        """The `k` most plausible paths. Unless `directed`, they may cross an edge from object to subject."""
        check_range(k=(k, 1, 100), max_edges=(max_edges, 1, 8))
        with self._selecting(min_plausibility) as selection:
            starts, ends = (find_nodes(selection.database, node) for node in (start, end))
            return best_paths(selection, starts, ends, k, max_edges, directed)

    def spellings(self, node: str) -> list[str]:
        """The ways in which the file writes a node, if it has it."""
        with self.connect() as database:
            return list(find_nodes(database, node).values())

    def summary(self) -> Summary:
        with self._selecting() as selection:
            return summarise(selection)

    def export(
        self,
        path: str | Path,
        *,
        format: str | None = None,
        min_plausibility: float | None = None,
        rejected: bool = False,
        overwrite: bool = False,
    ) -> int:
        """Write the edges in the format that the extension or `format` names. Return how many there were."""
        edges = self.edges(min_plausibility=min_plausibility, rejected=rejected)
        return export(edges, path, kind=self.kind, format=format, inputs=[self.path], overwrite=overwrite)

    def union(self, *others: Source, output: str | Path, overwrite: bool = False) -> "Graph":
        return combine_graphs("union", [self, *others], output, overwrite=overwrite)

    def intersection(self, *others: Source, output: str | Path, overwrite: bool = False) -> "Graph":
        return combine_graphs("intersection", [self, *others], output, overwrite=overwrite)

    def difference(self, *others: Source, output: str | Path, overwrite: bool = False) -> "Graph":
        return combine_graphs("difference", [self, *others], output, overwrite=overwrite)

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
            found = database.execute(query, (*parts, -1 if limit is None else limit))
            return Results(Evidence(*row) for row in found)

    def set_threshold(self, threshold: float) -> None:
        """Keep the generated edges of at least this plausibility from now on."""
        with self.connect() as database:
            check_pages(database)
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


def combine_graphs(
    operation: Operation, sources: Sequence[Source], output: str | Path, *, overwrite: bool = False
) -> Graph:
    """The edges that any source has, that all have, or that only the first has."""
    combine(operation, list(map(Path, sources)), Path(output), overwrite=overwrite)
    return Graph.open(output)
