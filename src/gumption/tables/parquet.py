"""Parquet, a batch at a time. Import this module only when it is needed: pyarrow is slow to load."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from gumption.batches import batched
from gumption.errors import GumptionError
from gumption.tables.jsonl import cell_text
from gumption.tables.source import Source
from gumption.tables.table import Row, Table

logger = logging.getLogger(__name__)

BATCH_ROWS = 1024
_NO_FIT = (pa.ArrowException, OverflowError, UnicodeError, TypeError)


def open_parquet(source: Source) -> Table:
    def rows() -> Iterator[Row]:
        with _open(source) as file:
            batches = file.iter_batches(BATCH_ROWS, use_threads=False)
            records = (cells for batch in batches for cells in zip(*map(_values, batch.columns), strict=True))
            for number, cells in enumerate(records, 1):
                yield Row(number, dict(zip(columns, cells, strict=True)))

    with _open(source) as file:
        schema = file.schema_arrow
    columns = tuple(schema.names)
    return Table(source.name, "parquet", columns, rows, schema=schema)


def schema_of(table: Table) -> pa.Schema:
    """A schema that holds every row. A column of JSON values that no one type can hold becomes text."""
    if table.schema is not None:
        return table.schema
    if table.format != "jsonl":
        return _text_schema(table.columns)
    types = dict.fromkeys(table.columns, pa.null())
    misfits: set[str] = set()
    for checking in (False, True):  # widen the types over all rows, then see that all rows fit them
        for batch in batched((row.cells for row in table.rows()), BATCH_ROWS):
            for name in types.keys() - misfits:
                values = [cells.get(name) for cells in batch]
                try:
                    if checking:
                        pq.write_table(pa.table({name: pa.array(values, types[name])}), pa.MockOutputStream())
                    else:
                        both = [pa.schema([(name, each)]) for each in (types[name], pa.array(values).type)]
                        types[name] = pa.unify_schemas(both, promote_options="permissive").types[0]
                except _NO_FIT:
                    misfits.add(name)
    for name in sorted(misfits):
        logger.warning("%s: no Parquet type holds all of %r, so it is written as text", table.name, name)
    return pa.schema([(name, pa.string() if name in misfits else types[name]) for name in types])


def write_parquet(
    stream: IO[bytes], columns: Iterable[str], rows: Iterable[Mapping[str, Any]], schema: pa.Schema | None
) -> None:
    schema = _text_schema(columns) if schema is None else schema
    with pq.ParquetWriter(stream, schema) as writer:
        for batch in batched(rows, BATCH_ROWS):
            arrays = [_array([cells.get(field.name) for cells in batch], field.type) for field in schema]
            writer.write_table(pa.Table.from_arrays(arrays, schema=schema))


@contextmanager
def _open(source: Source) -> Iterator[pq.ParquetFile]:
    with source.open() as stream:
        try:
            yield pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        except (pa.ArrowException, UnicodeError) as error:
            raise GumptionError(f"{source.name} is not a readable Parquet file: {error}") from error


def _values(column: pa.Array) -> list[Any]:
    try:
        return list(column.to_pylist())
    except (ValueError, OverflowError):  # nanoseconds and far-off dates stay Arrow scalars
        return [scalar if scalar.is_valid else None for scalar in column]


def _array(values: list[Any], kind: pa.DataType) -> pa.Array:
    if kind == pa.string():
        values = [
            None if each is None else cell_text(each).encode(errors="backslashreplace") for each in values
        ]
    return pa.array(values, kind)


def _text_schema(columns: Iterable[str]) -> pa.Schema:
    return pa.schema([(name, pa.string()) for name in columns])
