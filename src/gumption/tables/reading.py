"""Opening a table: its content tells the format, and its extension breaks ties."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gumption.errors import GumptionError
from gumption.tables.delimited import HeaderTest, open_delimited
from gumption.tables.jsonl import open_jsonl
from gumption.tables.source import Source, open_source
from gumption.tables.table import Row, Table, extension

_JSON_START = re.compile(r'\s*(\{\s*"[^"]*"\s*:|\[\s*"[^"]*"\s*,)')


@contextmanager
def open_table(
    path: str | Path,
    *,
    is_header: HeaderTest = lambda names: False,
    headerless: bool = False,
    ragged: bool = False,
) -> Iterator[Table]:
    """Open a file, or `-` for standard input. Plain text has the one column "text".

    `is_header` picks out the header of a CSV or TSV file, even below a title; it is given each early row's
    cells, folded by `fold_name`. If no row passes, the first is the header, unless the table may be
    `headerless`: then its columns are numbered, and it is never taken for plain text.
    If it may be `ragged`, a row can end early and lack its last columns.
    """
    with open_source(path) as source:
        yield recognise_table(source, is_header, headerless, ragged)


def recognise_table(source: Source, is_header: HeaderTest, headerless: bool, ragged: bool) -> Table:
    suffix = extension(source.name)
    with source.open() as stream:
        magic = stream.read(5)
    if magic == b"PAR1\x15" or suffix == ".parquet":
        from gumption.tables.parquet import open_parquet

        return open_parquet(source)
    if magic.startswith(b"PK\x03\x04"):
        raise GumptionError(f"{source.name} is a workbook or a zip archive; save or unpack the table as CSV")
    first = next((line for line in source.lines() if line.strip()), "")
    if suffix in (".jsonl", ".ndjson", ".json") or _JSON_START.match(first):
        return open_jsonl(source, headerless)

    def lines() -> Iterator[Row]:
        return (Row(number, {"text": line.rstrip("\r\n")}) for number, line in enumerate(source.lines(), 1))

    delimited = open_delimited(source, {".csv": ",", ".tsv": "\t"}.get(suffix), is_header, headerless, ragged)
    return delimited or Table(source.name, "text", ("text",), lines)
