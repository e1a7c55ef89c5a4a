"""Triplets in and out without their sentences: importing a table, and packing a base."""

import logging
import math
from array import array
from collections import defaultdict
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from gumption.errors import GumptionError
from gumption.graph.files import create_graph
from gumption.graph.spelling import node_key, storable
from gumption.graph.store import Graph
from gumption.jobs.outputs import claim_output
from gumption.similes.base.packed import BUNDLED, SUFFIX, is_packed, read_packed, write_packed
from gumption.similes.base.records import Summary, Vehicle
from gumption.similes.base.statistics import Reals, Triplets, firsts, ranked
from gumption.similes.base.stored import StoredBase
from gumption.similes.base.tables import KIND, write_triplets
from gumption.similes.decency import is_decent, is_decent_property
from gumption.similes.nouns import head_of, phrase_for
from gumption.tables import Table, cell_text, open_table

log = logging.getLogger(__name__)

_NAMES = (  # ours, and those of the authors' released CSV
    ("topic", "new_topic"),
    ("property",),
    ("vehicle", "new_vehicle"),
    ("frequency", "count"),
    ("plausibility",),
    ("stated",),
    ("typicality_property", "typicality_p_to_tvpair"),
    ("typicality_pair", "typicality_tvpair_to_p"),
)
_NEEDED = 5
_COUNTS = (3, 5)  # places in `_NAMES`
_KEPT = """
    SELECT topics.text, relations.text, term, frequency, plausibility, stated FROM edges
    CROSS JOIN phrases topics ON topics.id = subject CROSS JOIN relations ON relations.id = relation
    CROSS JOIN vehicles ON vehicles.id = object WHERE strength >= ?"""


class _Rows:
    """Collects triplets that have their statistics already."""

    def __init__(self, numbers: int) -> None:
        self._terms: dict[str, int] = defaultdict(count().__next__)
        self._words: dict[str, int] = defaultdict(count().__next__)
        self._ids, self._numbers, self._width = array("i"), array("d"), numbers

    def add(self, topic: str, word: str, vehicle: str, *numbers: float) -> None:
        """The numbers are frequency, plausibility, stated, and any more."""
        self._ids.extend((self._terms[topic], self._words[word], self._terms[vehicle]))
        self._numbers.extend(numbers)

    def sorted(self) -> tuple[Triplets, list[Reals]]:
        """The triplets, and their further numbers. Of a triplet's rows only the first counts."""
        (terms, term_ranks), (words, word_ranks) = ranked(self._terms), ranked(self._words)
        topic, word, vehicle = np.asarray(self._ids, np.int32).reshape(-1, 3).T
        ids = term_ranks[topic], word_ranks[word], term_ranks[vehicle]
        order = np.lexsort(ids[::-1])
        order = order[firsts(*(each[order] for each in ids))]
        if repeats := len(topic) - len(order):
            log.warning("Left out %d row(s) that repeat an earlier triplet.", repeats)
        frequency, plausibility, stated, *more = np.asarray(self._numbers).reshape(-1, self._width)[order].T
        columns: list[Any] = [
            *(each[order] for each in ids),
            frequency.astype(int),
            stated.astype(int),
            plausibility,
        ]
        return Triplets(terms, words, *columns), more


def import_similes(source: str | Path | None, output: str | Path, *, overwrite: bool = False) -> Summary:
    """Make a .kb file from a table of triplets or a packed base. None is the bundled base."""
    source = BUNDLED if source is None else source
    with create_graph(output, kind=KIND, inputs=[Path(source)], overwrite=overwrite) as writer:
        typicalities = None
        if is_packed(source):
            triplets, vehicles = read_packed(Path(source))
        else:
            with open_table(source, is_header=lambda names: "property" in names) as table:
                triplets, typicalities = _read(table)
            vehicles = _guess_vehicles(triplets)
        write_triplets(writer, triplets, vehicles, typicalities=typicalities)
        writer.set("counts", asdict(summary := _summary(triplets, vehicles)))
    return summary


def pack_similes(source: str | Path, output: str | Path, *, overwrite: bool = False) -> Summary:
    """Write a base's terms and statistics for sharing, leaving out slurs and ethnic vehicles."""
    if not is_packed(output):
        raise GumptionError(f"The name of a packed base must end in {SUFFIX}, and {output} does not.")
    graph, rows = StoredBase(Graph.open(source)).graph, _Rows(3)
    with claim_output(Path(output), inputs=[Path(source)], overwrite=overwrite) as claimed:
        with graph.connect() as database:
            for topic, word, vehicle, *numbers in database.execute(_KEPT, (graph.threshold,)):
                if is_decent(vehicle) and is_decent(topic) and is_decent_property(word):
                    rows.add(topic, word, vehicle, *numbers)
            triplets, _ = rows.sorted()
            used = {triplets.terms[number] for number in np.unique(triplets.vehicle)}
            found = database.execute("SELECT term, key, head, phrase, similes FROM vehicles")
            vehicles = [Vehicle(*row) for row in found if row[0] in used]
        with claimed.draft() as stream:
            write_packed(stream, triplets, vehicles)
        claimed.publish()
    return _summary(triplets, vehicles)


def _read(table: Table) -> tuple[Triplets, tuple[Reals, Reals] | None]:
    columns = [table.find(*names) for names in _NAMES]
    if None in columns[:_NEEDED]:
        raise table.column_error(f"needs a column {' or '.join(map(repr, _NAMES[columns.index(None)]))}")
    rows, blank = _Rows(len(_NAMES) - 3), 0
    for row in table.rows():
        parts = [
            storable(" ".join(cell_text(row.cells.get(name or "")).lower().split())) for name in columns[:3]
        ]
        if not all(parts):
            blank += 1
            continue
        numbers = []
        for place, name in enumerate(columns[3:], 3):
            cell, whole = row.cells.get(name) if name else 0, place in _COUNTS
            if not _fits(number := _number(cell), whole=whole, least=int(place == 3)):
                wanted = "a whole number" + " above 0" * (place == 3) if whole else "from 0 to 1"
                raise table.row_error(row, f"{name} is {cell_text(cell)[:40]!r}, and must be {wanted}")
            numbers.append(number)
        rows.add(parts[0], parts[1], parts[2], *numbers)
    if blank:
        log.warning("Left out %d row(s) with an empty topic, property or vehicle.", blank)
    triplets, (of_property, of_pair) = rows.sorted()
    if not len(triplets):
        raise GumptionError(f"{table.name} holds no triplets")
    return triplets, (of_property, of_pair) if all(columns[-2:]) else None


def _number(cell: Any) -> float:
    try:
        return float(cell)
    except (TypeError, ValueError):
        return math.nan


def _fits(number: float, *, whole: bool, least: int) -> bool:
    return least <= number < 2**31 and number.is_integer() if whole else 0 <= number <= 1 + 1e-6


def _guess_vehicles(triplets: Triplets) -> list[Vehicle]:
    """A pair has at least as many similes as its most frequent triplet."""
    order = np.lexsort((-triplets.frequency, triplets.topic, triplets.vehicle))
    best = order[firsts(triplets.vehicle[order], triplets.topic[order])]
    similes = np.bincount(triplets.vehicle[best], triplets.frequency[best]).astype(int).tolist()
    used = ((term, number) for term, number in zip(triplets.terms, similes, strict=False) if number)
    return [Vehicle(term, node_key(term), head_of(term), phrase_for(term), number) for term, number in used]


def _summary(triplets: Triplets, vehicles: list[Vehicle]) -> Summary:
    return Summary(
        similes=sum(vehicle.similes for vehicle in vehicles),
        stated=int(triplets.stated.sum()),
        vehicles=len(vehicles),
        properties=len(triplets.properties),
        instances=int(triplets.frequency.sum()),
        triplets=len(triplets),
    )
