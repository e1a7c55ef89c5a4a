"""Writing a table in the format that a file's name asks for."""

import csv
import gzip
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO, Any, cast

from gumption.errors import GumptionError
from gumption.tables.jsonl import cell_text, to_json
from gumption.tables.table import EXTENSIONS, Format, extension

Cells = Mapping[str, Any]
_FORMULA = re.compile(r"'*\s*[=+@-]")  # with its own apostrophes, so that adding one can be undone


def output_format(path: str | Path) -> Format:
    if (found := EXTENSIONS.get(extension(str(path)))) is None:
        raise GumptionError(
            f"cannot tell what format to write from {path}; end it in {', '.join(EXTENSIONS)}"
        )
    return found


def write_table(
    stream: IO[bytes],
    path: str | Path,
    columns: Sequence[str],
    rows: Iterable[Cells],
    *,
    generated: Collection[str] = (),
    schema: Any = None,
    kind: Format | None = None,
) -> None:
    """Write rows to `stream` in the format of `path`, or of `kind`; gzipped if `path` ends in `.gz`.

    In CSV and TSV, text in the `generated` columns is kept from running as a spreadsheet formula; all other
    cells are the user's own and stay as they are. `schema` gives Parquet its types (else text).
    """
    kind = kind or output_format(path)
    with packed(stream, path) as target:
        if kind == "parquet":
            from gumption.tables.parquet import write_parquet

            write_parquet(target, columns, rows, schema)
            return
        lines: Iterator[str]
        if kind == "jsonl":
            lines = map(to_json, rows)
        elif kind == "text":
            lines = _text_lines(path, columns, rows)
        else:
            lines = _delimited_lines("," if kind == "csv" else "\t", columns, rows, generated)
        write_lines(target, lines)


def packed(stream: IO[bytes], path: str | Path) -> AbstractContextManager[IO[bytes]]:
    """`stream`, through gzip if `path` ends in `.gz`."""
    if str(path).lower().endswith(".gz"):
        return cast(IO[bytes], gzip.GzipFile("", "wb", 6, stream, mtime=0))
    return nullcontext(stream)


def write_lines(stream: IO[bytes], lines: Iterable[str]) -> None:
    for line in lines:  # half a surrogate pair, which JSON allows, is written as JSON's escape for it
        stream.write(f"{line}\n".encode(errors="backslashreplace"))


def _text_lines(path: str | Path, columns: Sequence[str], rows: Iterable[Cells]) -> Iterator[str]:
    problem = f"{path} would be plain text, which holds one column and no line breaks; use .jsonl or .csv"
    if len(columns) != 1:
        raise GumptionError(problem)
    for cells in rows:
        line = cell_text(cells.get(columns[0]))
        if "\n" in line or "\r" in line:
            raise GumptionError(problem)
        yield line


class _Line:
    """A sink that hands each row back from `writerow`, less its ending."""

    def write(self, row: str) -> str:
        return row.removesuffix("\r\n")


def _delimited_lines(
    delimiter: str, columns: Sequence[str], rows: Iterable[Cells], generated: Collection[str]
) -> Iterator[str]:
    writer = csv.writer(_Line(), delimiter=delimiter)
    yield writer.writerow(columns)
    for cells in rows:
        values = (_inert(cells.get(name)) if name in generated else cells.get(name) for name in columns)
        yield writer.writerow(map(cell_text, values))


def _inert(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def unguarded(value: Any) -> Any:
    """A cell of a `generated` column as it was before it was written."""
    return value[1:] if isinstance(value, str) and value[:1] == "'" and _FORMULA.match(value) else value
