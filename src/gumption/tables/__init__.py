"""Streamed reading and writing of CSV, TSV, JSON Lines, Parquet and plain text."""

from gumption.tables.jsonl import cell_text
from gumption.tables.reading import open_table
from gumption.tables.source import read_lines
from gumption.tables.table import Row, Table, fold_name
from gumption.tables.writing import output_format, write_table

__all__ = [
    "Row",
    "Table",
    "cell_text",
    "fold_name",
    "open_table",
    "output_format",
    "read_lines",
    "write_table",
]
