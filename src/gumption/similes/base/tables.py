"""A simile knowledge base inside a .kb file: its own tables, and writing its triplets."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gumption.graph.bulk import insert
from gumption.graph.edges import ORIGINS, Kind
from gumption.graph.writer import Writer
from gumption.similes.base.records import Vehicle
from gumption.similes.base.statistics import Reals, Support, Triplets

_CHUNK = 50_000  # rows turned into Python values at a time
KIND = Kind(
    "similes",
    ("topic", "property", "vehicle"),
    {
        "frequency": "integer",
        "plausibility": "real",
        "typicality_property": "real",
        "typicality_pair": "real",
        "stated": "integer",
    },
    schema=(
        # Sentences that wait for the finder. `plain` is what the models read, where that is not `text`.
        """CREATE TABLE candidates (
            id INTEGER PRIMARY KEY, document INTEGER NOT NULL,
            start INTEGER NOT NULL, end INTEGER NOT NULL, text TEXT NOT NULL, plain TEXT)""",
        # `context` and `knowledge` are items of `sources`. A simile that states its property has neither.
        """CREATE TABLE similes (
            id INTEGER PRIMARY KEY, sentence INTEGER NOT NULL, pattern TEXT NOT NULL, probability REAL,
            topic TEXT NOT NULL, vehicle TEXT NOT NULL, head TEXT NOT NULL, phrase TEXT NOT NULL,
            stated TEXT, context TEXT, knowledge TEXT)""",
        # `result` is a JSON list of words with their probabilities, or null while it waits for its model.
        """CREATE TABLE sources (
            id INTEGER PRIMARY KEY, source TEXT NOT NULL, item TEXT NOT NULL, result TEXT,
            UNIQUE (source, item))""",
        """CREATE TABLE vehicles (
            id INTEGER PRIMARY KEY, term TEXT NOT NULL, key TEXT NOT NULL, head TEXT NOT NULL,
            phrase TEXT NOT NULL, similes INTEGER NOT NULL)""",
    ),
)
# Most triplets occur once, and for those the store's own indexes give the order.
_INDEXES = {
    "repeated_by_object": "edges (object, frequency DESC, strength DESC) WHERE frequency > 1",
    "repeated_by_relation": "edges (relation, frequency DESC, strength DESC) WHERE frequency > 1",
    "vehicles_by_key": "vehicles (key, similes DESC)",
    "vehicles_by_head": "vehicles (head, similes DESC)",
    "vehicles_by_use": "vehicles (similes DESC)",
}


def write_triplets(
    writer: Writer,
    triplets: Triplets,
    vehicles: Iterable[Vehicle],
    *,
    support: Support | None = None,
    typicalities: tuple[Reals, Reals] | None = None,
) -> None:
    """Fill a file that has no edges, inside a bulk transaction."""
    database = writer.database
    for name in _INDEXES:
        database.execute(f"DROP INDEX IF EXISTS {name}")
    database.execute("DELETE FROM vehicles")
    ids = writer.phrase_ids(triplets.terms)
    terms, words = np.array(ids, np.int32), np.array(writer.relation_ids(triplets.properties), np.int32)
    ends = {
        "subject": terms[triplets.topic],
        "relation": words[triplets.property],
        "object": terms[triplets.vehicle],
    }
    of_property, of_pair = typicalities or triplets.typicalities()
    scores: dict[str, NDArray[Any]] = {
        "origin": np.full(len(triplets), ORIGINS.index("stated"), np.int8),
        "frequency": triplets.frequency,
        "stated": triplets.stated,
        "plausibility": triplets.plausibility,
        "typicality_property": of_property,
        "typicality_pair": of_pair,
    }
    _insert(writer, "edges", ends | scores)
    if support:
        columns = {name: column[support.triplet] for name, column in ends.items()}
        _insert(writer, "evidence", columns | {"sentence": support.sentence, "score": support.score})
    writer.set("stated", triplets.stated_counts())
    id_of = dict(zip(triplets.terms, ids, strict=True))
    rows = sorted((id_of[vehicle.term], *vehicle) for vehicle in vehicles if vehicle.term in id_of)
    database.executemany("INSERT INTO vehicles VALUES (?, ?, ?, ?, ?, ?)", rows)
    for name, index in _INDEXES.items():
        database.execute(f"CREATE INDEX {name} ON {index}")


def _insert(writer: Writer, table: str, columns: Mapping[str, NDArray[Any]]) -> None:
    """Of rows with one key the first stays: a sentence may hold the same simile twice."""
    for start in range(0, len(columns["subject"]), _CHUNK):
        values = {name: column[start : start + _CHUNK].tolist() for name, column in columns.items()}
        insert(writer.database, table, values, "ON CONFLICT DO NOTHING")
