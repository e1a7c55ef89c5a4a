"""The seeds of a graph: edges, or a plain list of terms or events."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path

from gumption.errors import GumptionError
from gumption.graph.database import is_database
from gumption.graph.formats import is_header
from gumption.graph.readers import read_edges
from gumption.graph.triples import Triple
from gumption.knowledge.wording import tidy
from gumption.tables import cell_text, fold_name, open_table, read_lines
from gumption.tables.source import Source, open_source
from gumption.tables.table import extension

Seed = str | PathLike[str] | Iterable[str | Triple | tuple[str, str, str]]

_LIST_HEADERS = {"text", "term", "terms", "subject", "subjects", "event", "events", "concept", "concepts"}
_LIST_HEADERS |= {"word", "words", "node", "nodes", "seed", "seeds", "head", "phrase", "sentence", "name"}
# Tabs, JSON, or one word between two delimiters. An event may have commas, but few lists have them so.
_GRAPH_LINE = re.compile(r"""\S.*\t.*\S|[{\[]\s*"|[^,;|]+([,;|]) ?"?[\w/:-]+"?\1""")


@dataclass(frozen=True)
class Seeds:
    """`read` gives terms and edges, any number of times. `path` is the file that they are in, if any."""

    read: Callable[[], Iterator[str | Triple]]
    path: Path | None
    name: str

    def digest(self) -> str:
        """Read every seed, so that a fault is met before any work, and sum up the content."""
        digest, empty = hashlib.sha256(), True
        for seed in self.read():
            digest.update(re.sub(r", line=\d+", "", ascii(seed)).encode())
            empty = False
        if empty:
            raise GumptionError(f"there are no seeds in {self.name}")
        return digest.hexdigest()[:16]


@contextmanager
def open_seeds(seed: Seed, *, column: str | None = None, format: str | None = None) -> Iterator[Seeds]:
    """`format` is "list" or a graph's layout; without it the content decides. A `column` is a list."""
    if not isinstance(seed, str | PathLike):
        given = [each for each in map(_checked, seed) if each]
        yield Seeds(lambda: iter(given), None, "the list")
    elif is_database(path := Path(seed)):
        yield Seeds(lambda: read_edges(path), path, str(path))
    else:
        with open_source(path) as source:
            terms = _terms(source, column, format)
            if terms is None:
                yield Seeds(lambda: read_edges(source.path, format=format), source.path, source.name)
            else:
                yield Seeds(lambda: filter(None, map(tidy, terms())), None, source.name)


def _terms(source: Source, column: str | None, format: str | None) -> Callable[[], Iterator[str]] | None:
    """A reader of the list that a file holds, or None if it holds a graph."""
    if column is None and format not in (None, "list"):
        return None
    suffix, lines = extension(source.name), list[str]()
    if column is None and suffix not in (".parquet", ".jsonl", ".ndjson", ".json"):
        lines = list(islice(filter(str.strip, source.lines()), 100))
        tabular = 2 * sum(bool(_GRAPH_LINE.match(line)) for line in lines) > len(lines)
        if suffix not in (".csv", ".tsv") and (format == "list" or not tabular):
            return lambda: read_lines(source.path)

    def heads(names: set[str]) -> bool:
        filled = names - {""}
        return (
            fold_name(column) in names
            if column
            else is_header(names) or (len(filled) == 1 and filled <= _LIST_HEADERS)
        )

    def cells() -> Iterator[str]:
        with open_table(source.path, is_header=heads, headerless=column is None) as table:
            if (name := table.find(column) if column else next(iter(table.columns), "")) is None:
                raise table.column_error(f"has no column {column!r}")
            for row in table.rows():
                if isinstance(value := row.cells.get(name), list | dict | bytes):
                    raise table.row_error(row, f"a seed must be text, not {type(value).__name__}")
                yield cell_text(value)

    if column is None:
        with open_table(source.path, is_header=heads, headerless=True) as table:
            names = set(map(fold_name, table.columns))
            graph = (
                is_header(names) if table.header else len(names) > 2 or any("@@" in line for line in lines)
            )
            if len(names) > 1 and (format == "list" or not graph):
                raise table.column_error("is no graph; name the column of terms or events with --column")
            if len(names) > 1:
                return None
    return cells


def _checked(seed: str | Triple | tuple[str, str, str]) -> str | Triple:
    if isinstance(seed, str | Triple):
        return tidy(seed) if isinstance(seed, str) else seed
    if (
        not isinstance(seed, tuple | list)
        or len(seed) != 3
        or not all(isinstance(p, str) and p.strip() for p in seed)
    ):
        raise GumptionError(f"a seed is a term, an event or three strings, which {seed!r:.80} is not")
    return Triple(*seed)
