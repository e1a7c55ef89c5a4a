"""A table and its rows, whatever the file format."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, Literal

from gumption.errors import GumptionError
from gumption.tables.source import line_error

Format = Literal["csv", "tsv", "jsonl", "parquet", "text"]
EXTENSIONS: dict[str, Format] = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".txt": "text",
}


def extension(name: str) -> str:
    """The extension in lower case, looking through `.gz`."""
    return PurePath(name.lower().removesuffix(".gz")).suffix


def fold_name(name: str) -> str:
    """A column's name without regard to letter case, underscores and spacing."""
    return " ".join(name.replace("_", " ").casefold().split())


def numbered_columns(count: int) -> tuple[str, ...]:
    return tuple(str(number) for number in range(1, count + 1))


@dataclass(slots=True)  # not frozen, which would add a tenth to the time that reading takes
class Row:
    """`line` is where the row starts, from 1; in Parquet, its number. A JSON row may lack some columns."""

    line: int
    cells: dict[str, Any]


@dataclass(frozen=True)
class Block:
    """Consecutive rows. Where all are as wide as the table, they also come as `lines` and `columns`."""

    rows: Iterable[Row]
    lines: Sequence[int] = ()
    columns: dict[str, list[str]] | None = None


@dataclass(frozen=True)
class Table:
    """An open table. Each call of `rows()` streams it from the start.

    Without a `header`, the columns are named "1", "2" and so on. `schema` is a Parquet file's own.
    CSV and TSV also come in `blocks`, for readers that can work on whole columns.
    """

    name: str
    format: Format
    columns: tuple[str, ...]
    rows: Callable[[], Iterator[Row]]
    header: bool = True
    schema: Any = None
    blocks: Callable[[], Iterator[Block]] | None = None

    def __post_init__(self) -> None:
        for column, count in Counter(self.columns).items():
            if count > 1:
                raise GumptionError(f"{self.name} has {count} columns named {column!r}; rename all but one")

    def find(self, *names: str) -> str | None:
        """The column that has the earliest of these names, in any letter case."""
        for name in names:
            if name in self.columns:
                return name
            matches = [column for column in self.columns if fold_name(column) == fold_name(name)]
            if len(matches) > 1:
                raise GumptionError(f"{self.name}: {name!r} could mean {' or '.join(map(repr, matches))}")
            if matches:
                return matches[0]
        return None

    def column_error(self, problem: str) -> GumptionError:
        return GumptionError(f"{self.name} {problem}. Its columns are {', '.join(map(repr, self.columns))}")

    def row_error(self, row: Row, problem: str) -> GumptionError:
        if self.format == "parquet":
            return GumptionError(f"{self.name}, row {row.line}: {problem}")
        return line_error(self.name, row.line, problem)
