"""Studies as tables: out to a crowd platform or a spreadsheet, and back with the verdicts."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from gumption.errors import GumptionError
from gumption.evaluation.review.columns import Columns, find_columns, is_answered, is_header, parse_verdict
from gumption.evaluation.review.records import Item, Judgement, Offer, rater_key
from gumption.evaluation.review.study import Recorded, Study
from gumption.graph.edges import ROLES
from gumption.jobs.outputs import claim_output
from gumption.tables import Row, Table, cell_text, open_table, output_format, write_table
from gumption.tables.writing import unguarded

log = logging.getLogger(__name__)


def export_sheet(
    study: Study, output: str | Path, *, rater: str | None = None, overwrite: bool = False
) -> int:
    """Write the items, shuffled and blind, with a verdict to fill in; for a `rater`, those that are left."""
    columns = ("item", "sentence", "verdict", *["rater"] * (rater is not None))
    rows = [(item.id, item.sentence, "", rater) for item in study.items(rater)]
    return _write(study, output, columns, rows, overwrite)


def export_judgements(study: Study, output: str | Path, *, overwrite: bool = False) -> int:
    """Write every judgement, once for each system that gave its item. This table is not blind."""
    offers: dict[str, list[Offer]] = defaultdict(list)
    for offer in study.offers():
        offers[offer.item.id].append(offer)
    rows = [
        (each.item, offer.item.sentence, each.verdict, each.rater, offer.system, *offer.triple)
        for each in study.judgements()
        for offer in offers[each.item]
    ]
    return _write(study, output, ("item", "sentence", "verdict", "rater", "system", *ROLES), rows, overwrite)


def import_sheets(
    study: Study, *sheets: str | Path, rater: str | None = None, column: str | None = None
) -> Recorded:
    """Add the verdicts in these tables: all of them, or none if any row is at fault.

    `rater` says whose they are, if the table does not. `column` names the one that holds the verdicts.
    """
    items = {item.id: item for item in study.items()}
    found: dict[tuple[str, str], Judgement] = {}
    for sheet in sheets:  # a later table corrects an earlier one
        with open_table(sheet, is_header=is_header, ragged=True) as table:
            found |= _read(table, items, rater, column)
    return study.record(found.values())


def _read(
    table: Table, items: Mapping[str, Item], rater: str | None, column: str | None
) -> dict[tuple[str, str], Judgement]:
    columns = find_columns(table, column)
    if rater is None and columns.rater is None:
        raise GumptionError(f"{table.name} does not say who judged; add a column 'rater', or pass --rater")
    sentences = {item.sentence for item in items.values()}
    found: dict[tuple[str, str], tuple[Judgement, int]] = {}
    named: set[str] = set()
    for row in _answered(table, columns):
        name, text = _text(row, columns.item).lower(), _text(row, columns.sentence)
        own = _text(row, columns.rater)
        try:
            if not name:
                raise GumptionError("this row has a verdict but no item")
            if name not in items:
                raise GumptionError(f"this study has no item {name!r:.40}; is the table from another study?")
            if text != items[name].sentence and text in sentences:
                raise GumptionError("the item and the sentence do not match; was one column sorted alone?")
            named |= {rater_key(own)} if own else set()
            if rater is not None and len(named) > 1:
                raise GumptionError("the table names several raters, so leave out --rater")
            judgement = Judgement(name, own if rater is None else rater, parse_verdict(row, columns))
            earlier, line = found.setdefault((name, rater_key(judgement.rater)), (judgement, row.line))
            if earlier.verdict != judgement.verdict:
                raise GumptionError(f"{judgement.rater!r} gave this item another verdict on line {line}")
        except GumptionError as error:
            raise table.row_error(row, str(error)) from error
    return {key: judgement for key, (judgement, _) in found.items()}


def _answered(table: Table, columns: Columns) -> Iterator[Row]:
    skipped: Counter[str] = Counter()
    for row in table.rows():
        if _text(row, columns.item) == columns.item.strip():  # the header again, where batches were joined
            continue
        if _text(row, columns.status).lower() == "rejected" or _text(row, columns.rejection):
            skipped["rejected on the platform"] += 1
        elif not is_answered(row, columns):
            skipped["with no verdict"] += 1
        else:
            yield row
    if skipped:
        log.warning(
            "%s: skipped %s", table.name, " and ".join(f"{n:,} row(s) {why}" for why, n in skipped.items())
        )


def _text(row: Row, column: str | None) -> str:
    return "" if column is None else str(unguarded(cell_text(row.cells.get(column)).strip()))


def _write(
    study: Study, output: str | Path, columns: Sequence[str], rows: Sequence[Iterable[Any]], overwrite: bool
) -> int:
    output_format(output)
    with claim_output(Path(output), inputs=[study.path], overwrite=overwrite) as claim:
        with claim.draft() as stream:
            cells = (dict(zip(columns, row, strict=False)) for row in rows)
            write_table(stream, output, columns, cells, generated=columns)
        claim.publish()
    return len(rows)
