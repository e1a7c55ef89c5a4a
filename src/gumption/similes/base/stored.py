"""Look-ups in a .kb file."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gumption.errors import GumptionError
from gumption.graph.edges import Evidence
from gumption.graph.spelling import relation_key, rough_key, storable
from gumption.graph.store import Graph
from gumption.graph.triples import Triple
from gumption.similes.base.records import Triplet, Vehicle
from gumption.similes.base.tables import KIND

_VEHICLE = "term, vehicles.key, head, phrase, similes"
_TRIPLETS = f"""
    SELECT -frequency, -strength, subject, relation, object, phrases.text, relations.text, {_VEHICLE},
           frequency, stated, plausibility, typicality_property, typicality_pair
    FROM edges INDEXED BY {{index}} CROSS JOIN phrases ON phrases.id = subject
    CROSS JOIN relations ON relations.id = relation CROSS JOIN vehicles ON vehicles.id = object
    WHERE {{column}} = ? AND {{frequency}} AND strength >= ? ORDER BY {{order}} strength DESC LIMIT ?"""


@dataclass(frozen=True)
class StoredBase:
    """Triplets that are below the file's threshold, or that people rejected, are left out."""

    graph: Graph

    def __post_init__(self) -> None:
        if self.graph.kind.name != KIND.name:
            raise GumptionError(
                f"{self.graph.path} holds no similes; `gumption similes build` makes one that does"
            )
        if self.graph.meta("counts") is None:
            raise GumptionError(f"{self.graph.path} is not finished; run its `gumption similes build` again")

    def __len__(self) -> int:
        return len(self.graph)

    def vehicles(self, column: str, value: str, limit: int) -> list[Vehicle]:
        return self._vehicles(f"WHERE {'head' if column == 'head' else 'key'} = ?", storable(value), limit)

    def commonest(self, limit: int) -> list[Vehicle]:
        return self._vehicles("", limit)

    def stated(self) -> dict[str, int]:
        return dict(self.graph.meta("stated"))

    def of_vehicles(self, terms: Sequence[str], limit: int) -> list[Triplet]:
        return self._triplets("object", "phrases", [(rough_key(t), t) for t in map(storable, terms)], limit)

    def of_properties(self, words: Sequence[str], limit: int) -> list[Triplet]:
        return self._triplets(
            "relation", "relations", [(relation_key(w), w) for w in map(storable, words)], limit
        )

    def sentences(self, triplet: Triplet, limit: int) -> list[Evidence]:
        return self.graph.evidence(Triple(triplet.topic, triplet.property, triplet.vehicle.term), limit=limit)

    def _vehicles(self, condition: str, *values: object) -> list[Vehicle]:
        query = f"SELECT {_VEHICLE} FROM vehicles {condition} ORDER BY similes DESC, id LIMIT ?"
        with self.graph.connect() as database:
            return [Vehicle(*row) for row in database.execute(query, values)]

    def _triplets(self, column: str, names: str, keys: list[tuple[Any, str]], limit: int) -> list[Triplet]:
        rows: list[Any] = []
        threshold = self.graph.threshold
        with self.graph.connect() as database:
            for key in keys:
                query = f"SELECT id FROM {names} WHERE key = ? AND text = ?"
                for (number,) in database.execute(query, key).fetchall():
                    rows += _most_frequent(database, column, number, threshold, limit)
        return [Triplet(row[5], row[6], Vehicle(*row[7:12]), *row[12:]) for row in sorted(rows)[:limit]]


def _most_frequent(
    database: sqlite3.Connection, column: str, number: int, threshold: float, limit: int
) -> list[Any]:
    rows: list[Any] = []
    for index, frequency, order in (
        ("repeated", "frequency > 1", "frequency DESC,"),
        ("edges", "frequency = 1", ""),
    ):
        query = _TRIPLETS.format(
            index=f"{index}_by_{column}", column=column, frequency=frequency, order=order
        )
        rows += database.execute(query, (number, threshold, limit - len(rows)))
    return rows
