"""JSON Lines, and JSON as the text form of any cell."""

import base64
import json
import math
from collections.abc import Iterator
from typing import Any

from gumption.tables.source import Source, line_error
from gumption.tables.table import Row, Table, numbered_columns

MAX_DEPTH = 100


def open_jsonl(source: Source, headerless: bool) -> Table:
    """The columns are the keys of all rows. Where `headerless`, a row may be a list of cells."""

    def rows() -> Iterator[Row]:
        for number, line in enumerate(source.lines(), 1):
            if text := line.strip():
                try:
                    if text == "[" or text.startswith("[{"):
                        raise ValueError("found a JSON array, which `jq -c '.[]'` can convert")
                    cells = _cells(parse_json(line), headerless)
                except ValueError as error:
                    problem = f"{error}; JSON Lines has one whole object on each line"
                    raise line_error(source.name, number, problem) from error
                yield Row(number, cells)

    columns = tuple(dict.fromkeys(key for row in rows() for key in row.cells))
    header = not headerless or columns != numbered_columns(len(columns))
    return Table(source.name, "jsonl", columns, rows, header=header)


def parse_json(text: str) -> Any:
    """Parse JSON, or raise a ValueError whose message suits a user."""
    too_deep = f"JSON nested more than {MAX_DEPTH} levels deep"
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON ({error.msg}: character {error.pos + 1})") from error
    except RecursionError:
        raise ValueError(too_deep) from None
    if text.count("[") + text.count("{") > MAX_DEPTH:
        level = [value]
        for _ in range(MAX_DEPTH):
            inner = (v for each in level for v in (each.values() if isinstance(each, dict) else each))
            level = [each for each in inner if isinstance(each, dict | list)]
        if level:
            raise ValueError(too_deep)
    return value


def to_json(value: Any) -> str:
    """Strict JSON on one line: NaN and infinity become null."""
    try:
        return _ENCODER.encode(value)
    except ValueError:
        return to_json(json.loads(json.dumps(value, default=_foreign_text), parse_constant=lambda _: None))


def cell_text(value: Any) -> str:
    """A cell as text: nothing for a missing value, JSON for numbers and nested values."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if type(value) is int or (type(value) is float and math.isfinite(value)):
        return repr(value)
    if isinstance(value, int | float | list | tuple | dict):
        text = to_json(value)
        return "" if text == "null" else text
    return _foreign_text(value)


def _foreign_text(value: Any) -> str:
    """Text for the Parquet values that JSON has no type for."""
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if hasattr(value, "as_py"):  # an Arrow scalar that Python has no type for either
        return str(value.cast("string"))
    return str(value.isoformat() if hasattr(value, "isoformat") else value)


def _cells(value: Any, headerless: bool) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    if headerless and isinstance(value, list) and not any(isinstance(cell, dict | list) for cell in value):
        return dict(zip(numbered_columns(len(value)), value, strict=True))
    raise ValueError("not a JSON object")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f"the key {key!r} appears twice")
        members[key] = value
    return members


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_foreign_text)
_DECODER = json.JSONDecoder(object_pairs_hook=_object)
