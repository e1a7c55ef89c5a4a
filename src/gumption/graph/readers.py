"""Reading triples from any graph file."""

import logging
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from gumption.errors import GumptionError
from gumption.graph.formats import LAYOUTS, OtherLanguage, is_header, parse_label, recognise
from gumption.graph.triples import Triple
from gumption.tables import cell_text, open_table

logger = logging.getLogger(__name__)


def read_triples(path: str | Path, *, format: str | None = None, language: str = "en") -> Iterator[Triple]:
    """Stream the triples of a file, or of `-`, in order. Duplicates and "none" are kept.

    `format` names a layout in `LAYOUTS`; without it the content decides. `language` picks the edges of
    ConceptNet 5 and KGTK files. Whatever is left out is counted in one warning at the end.
    """
    if format is not None and format not in LAYOUTS:
        raise GumptionError(f"unknown graph format {format!r}; choose from {', '.join(LAYOUTS)}")
    skipped: Counter[str] = Counter()
    first_lines: dict[str, int] = {}

    def skip(reason: str, line: int) -> None:
        skipped[reason] += 1
        first_lines.setdefault(reason, line)

    with open_table(path, is_header=is_header, headerless=True) as table:
        if next(table.rows(), None) is None:
            logger.warning("%s has no rows", table.name)
            return
        parse = LAYOUTS[format or recognise(table)](table, language)
        header = {column: column for column in table.columns}
        for row in table.rows():
            if row.cells == header:
                skip("repeating the header", row.line)
                continue
            try:
                for subject, relation, object_, weight, label in parse(row.cells):
                    triple = Triple(
                        _text(subject, "subject"),
                        _text(relation, "relation"),
                        _text(object_, "object"),
                        None if weight is None else _weight(weight),
                        None if label is None else _label(label),
                        row.line,
                    )
                    if not triple.subject or not triple.relation:
                        raise ValueError(f"the {'relation' if triple.subject else 'subject'} is empty")
                    if triple.object:
                        yield triple
                    else:
                        skip("with an empty object", row.line)
            except OtherLanguage:
                skip(f"not wholly in the language {language!r}", row.line)
            except ValueError as error:
                raise table.row_error(row, str(error)) from error
    if skipped:
        counts = (f"{count:,} {why} (first on line {first_lines[why]})" for why, count in skipped.items())
        logger.warning("%s: skipped %s", table.name, " and ".join(counts))


def _text(value: Any, role: str) -> str:
    if isinstance(value, str):
        return value.strip()
    if value is None or isinstance(value, list | dict | bytes):
        raise ValueError(f"the {role} is {'missing' if value is None else 'not text'}")
    return cell_text(value)


def _weight(value: Any) -> float | None:
    if not (text := cell_text(value).strip()):
        return None
    with suppress(ValueError):
        if math.isfinite(weight := float(text)):
            return weight
    raise ValueError(f"the weight must be a number such as 1.5, not {text[:40]!r}")


def _label(value: Any) -> bool | None:
    if not (text := cell_text(value).strip()):
        return None
    if (label := parse_label(text)) is None:
        raise ValueError(f"the label must be 1, 0, true or false, not {text[:40]!r}")
    return label
