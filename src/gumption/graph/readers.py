"""Reading triples from any graph file."""

import logging
import math
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from typing import Any

from gumption.errors import GumptionError
from gumption.graph.database import UNFINISHED, check_format, is_database, read_meta, reading
from gumption.graph.edges import AS_EVENT, ORIGINS, Edge, Status
from gumption.graph.formats import (
    LAYOUTS,
    ByColumn,
    Cells,
    OtherLanguage,
    Parser,
    is_header,
    parse_label,
    recognise,
)
from gumption.graph.selection import Selection
from gumption.graph.triples import Row, Triple
from gumption.tables import Table, cell_text, open_table
from gumption.tables.table import Block

logger = logging.getLogger(__name__)


def read_triples(path: str | Path, *, format: str | None = None, language: str = "en") -> Iterator[Triple]:
    """Stream the triples of a file, or of `-`, in order. Duplicates and "none" are kept.

    `format` names a layout in `LAYOUTS`; without it the content decides. `language` picks the edges of
    ConceptNet 5 and KGTK files. Whatever is left out is counted in one warning at the end.
    A knowledge base, or an export of one, gives an `Edge` for all but those that it rejects.
    """
    for triple in read_edges(path, format=format, language=language):
        if not isinstance(triple, Edge) or (triple.status != "rejected" and triple.relation != AS_EVENT):
            yield triple


def read_edges(path: str | Path, *, format: str | None = None, language: str = "en") -> Iterator[Triple]:
    """As `read_triples`, but with every edge of a knowledge base."""
    for row in read_rows(path, format=format, language=language):
        yield row if isinstance(row, Edge) else Triple(*row)


def read_rows(path: str | Path, *, format: str | None = None, language: str = "en") -> Iterator[Row | Edge]:
    """As `read_edges`, but a plain triple is a tuple of its fields, which is quicker to make."""
    if is_database(path):
        check_format(path := Path(path))
        with reading(path) as database:
            if not read_meta(database, "finished"):
                logger.warning(UNFINISHED, path)
            yield from Selection(database, rejected=True).all()
        return
    if format is not None and format not in LAYOUTS:
        raise GumptionError(f"unknown graph format {format!r}; choose from {', '.join(LAYOUTS)}")
    skipped: dict[str, list[int]] = {}  # reason: the first line, and how many
    with open_table(path, is_header=is_header, headerless=True) as table:
        if next(table.rows(), None) is None:
            logger.warning("%s has no rows", table.name)
            return
        parse = LAYOUTS[format or recognise(table)](table, language)
        for block in table.blocks() if table.blocks else [Block(table.rows())]:
            yield from _all_at_once(block, parse) or _one_by_one(table, block, parse, language, skipped)
    if skipped:
        counts = (f"{count:,} {why} (first on line {line})" for why, (line, count) in skipped.items())
        logger.warning("%s: skipped %s", table.name, " and ".join(counts))


def _all_at_once(block: Block, parse: Parser) -> Iterator[Row] | None:
    """The rows of a block of plain triples, or None if any needs a closer look."""
    if not block.columns or not isinstance(parse, ByColumn) or parse.label or parse.scored or parse.guarded:
        return None
    parts = [
        list(map(str.strip, block.columns[name])) for name in (parse.subject, parse.relation, parse.object)
    ]
    try:
        weights = list(map(float, block.columns[parse.weight])) if parse.weight else []
    except ValueError:
        return None
    if (
        not all(map(all, parts))
        or parse.relation in block.columns[parse.relation]
        or not math.isfinite(sum(weights))
    ):
        return None
    return zip(parts[0], parts[1], parts[2], weights or repeat(None), repeat(None), block.lines, strict=False)


def _one_by_one(
    table: Table, block: Block, parse: Parser, language: str, skipped: dict[str, list[int]]
) -> Iterator[Row | Edge]:
    def skip(reason: str) -> None:
        skipped.setdefault(reason, [row.line, 0])[1] += 1

    header = {column: column for column in table.columns}
    for row in block.rows:
        if row.cells == header:
            skip("repeating the header")
            continue
        try:
            for subject, relation, object_, weight, label, scores in parse(row.cells):
                parts = _text(subject, "subject"), _text(relation, "relation"), _text(object_, "object")
                fields = (*parts, _number(weight, "weight"), _label(label), row.line)
                if not parts[0] or not parts[1]:
                    raise ValueError(f"the {'relation' if parts[0] else 'subject'} is empty")
                if not parts[2]:
                    skip("with an empty object")
                else:
                    yield fields if scores is None else _scored(fields, scores)
        except OtherLanguage:
            skip(f"not wholly in the language {language!r}")
        except ValueError as error:
            raise table.row_error(row, str(error)) from error


def _scored(fields: Row, cells: Cells) -> Edge:
    plausibility, probability = (_number(cells.get(name), name) for name in ("plausibility", "probability"))
    if any(value is not None and not 0 <= value <= 1 for value in (plausibility, probability)):
        raise ValueError("plausibility and probability must be from 0 to 1")
    hop, model = _number(cells.get("hop"), "hop"), cell_text(cells.get("model")) or None
    if hop is not None and not 0 <= hop < 2**31:
        raise ValueError(f"the hop must be a small whole number, not {hop}")
    origin = cells.get("origin") or ("seed" if plausibility is None else "stated")
    if origin not in ORIGINS:
        raise ValueError(f"the origin must be one of {', '.join(ORIGINS)}, not {origin!r:.40}")
    status: Status = "rejected" if cells.get("status") == "rejected" else "kept"
    if status == "kept" and origin.startswith("new") and plausibility is None and fields[4] is None:
        status = "unjudged"
    return Edge(
        *fields, origin=origin, plausibility=plausibility, probability=probability,
        hop=None if hop is None else int(hop), model=model, status=status,
    )  # fmt: skip


def _text(value: Any, role: str) -> str:
    if isinstance(value, str):
        return value.strip()
    if value is None or isinstance(value, list | dict | bytes):
        raise ValueError(f"the {role} is {'missing' if value is None else 'not text'}")
    return cell_text(value)


def _number(value: Any, role: str) -> float | None:
    if value is None or not (text := cell_text(value).strip()):
        return None
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise ValueError(f"the {role} must be a number such as 1.5, not {text[:40]!r}")


def _label(value: Any) -> bool | None:
    if value is None or not (text := cell_text(value).strip()):
        return None
    if (label := parse_label(text)) is None:
        raise ValueError(f"the label must be 1, 0, true or false, not {text[:40]!r}")
    return label
