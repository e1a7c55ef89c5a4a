"""Lists of results that a notebook shows as tables."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from html import escape
from itertools import islice
from typing import Any, TypeVar

T = TypeVar("T")

SHOWN = 100  # rows


class Results(list[T]):
    """An ordinary list of records, with a table for notebooks."""

    def _repr_html_(self) -> str:
        return html_table(self)


def html_table(records: Iterable[object]) -> str:
    """A record that holds a list of records, as an inference holds its objects, gets a row for each."""
    every = (row for record in records for row in _rows(_cells(record)))
    rows = list(islice(every, SHOWN + 1))
    if not rows:
        return "<p>No results.</p>"
    columns = dict.fromkeys(name for row in rows for name, value in row.items() if not _is_blank(name, value))
    lines = ["".join(f"<th>{escape(name)}</th>" for name in columns)]
    lines += ["".join(f"<td>{escape(_text(row.get(name)))}</td>" for name in columns) for row in rows[:SHOWN]]
    head, *body = (f"<tr>{line}</tr>" for line in lines)
    caption = f"<caption>The first {SHOWN} rows</caption>" * (len(rows) > SHOWN)
    # The classes keep MathJax from reading "$5 or $6" as a formula.
    opening = '<table class="tex2jax_ignore mathjax_ignore">'
    return f"{opening}{caption}<thead>{head}</thead><tbody>{''.join(body)}</tbody></table>"


def _cells(record: Any) -> dict[str, Any]:
    if isinstance(record, Mapping):
        return dict(record)
    if hasattr(record, "to_dict"):
        return dict(record.to_dict())
    cells = {field.name: getattr(record, field.name) for field in fields(record)}
    extras = cells.pop("extras", {})
    return cells | dict(extras)


def _rows(cells: dict[str, Any]) -> Iterator[dict[str, Any]]:
    nested = next((name for name, value in cells.items() if _holds_records(value)), None)
    if nested is None:
        yield cells
        return
    for inner in map(_cells, cells[nested]):
        named = {nested if name == "text" else name: value for name, value in inner.items()}
        row: dict[str, Any] = {}
        for name, value in cells.items():
            row |= named if name == nested else {name: value}
        yield row | named


def _holds_records(value: object) -> bool:
    return isinstance(value, list | tuple) and any(isinstance(v, Mapping) or is_dataclass(v) for v in value)


def _is_blank(name: str, value: object) -> bool:
    return value in (None, [], ()) or (name in ("subject_cut", "line") and not value)


def _text(value: object) -> str:
    if isinstance(value, list | tuple):
        return " · ".join(_text(_cells(v).get("text") if _holds_records([v]) else v) for v in value)
    if isinstance(value, float):
        return f"{value:.3g}" if abs(value) < 100 else f"{value:.0f}"
    return "" if value is None else str(value)
