"""A simile knowledge base in a few bytes a triplet: terms and statistics, and no sentences.

The file is a zip archive of `terms.json` and numpy arrays. Typicalities are worked out on reading.
"""

import json
import lzma
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from gumption.errors import GumptionError
from gumption.graph.edges import Evidence
from gumption.similes.base.records import Triplet, Vehicle
from gumption.similes.base.statistics import Triplets, firsts

BUNDLED = Path(__file__).parents[2] / "bundled" / "similes" / "books.pack"
SUFFIX = ".pack"
FORMAT = 1
_STEPS = 1000  # of plausibility
_MOST_BYTES = 2**31  # unpacked; ten times the paper's base


def is_packed(path: str | Path) -> bool:
    return Path(path).suffix.lower() == SUFFIX


def write_packed(stream: IO[bytes], triplets: Triplets, vehicles: Iterable[Vehicle]) -> None:
    """Rows are grouped by vehicle and topic, so that each pair is written once."""
    order = np.lexsort((triplets.property, triplets.topic, triplets.vehicle))
    topic, vehicle = triplets.topic[order], triplets.vehicle[order]
    starts = np.flatnonzero(firsts(vehicle, topic))
    arrays: dict[str, NDArray[Any]] = {
        "topic": topic[starts],
        "vehicle_steps": np.diff(vehicle[starts], prepend=0),
        "sizes": np.diff(starts, append=len(order)),
        "property": triplets.property[order],
        "frequency": triplets.frequency[order],
        "stated": triplets.stated[order],
        "plausibility": np.round(triplets.plausibility[order] * _STEPS).clip(1).astype(np.int64),
    }
    described = {"format": FORMAT, "terms": triplets.terms, "properties": triplets.properties}
    with zipfile.ZipFile(stream, "w") as archive:

        def member(name: str) -> IO[bytes]:
            entry = zipfile.ZipInfo(name)  # with no date, so that the same base gives the same bytes
            entry.compress_type = zipfile.ZIP_LZMA
            return archive.open(entry, "w")

        with member("terms.json") as file:
            file.write(json.dumps(described | {"vehicles": sorted(vehicles)}, separators=(",", ":")).encode())
        for name, values in arrays.items():
            with member(f"{name}.npy") as file:
                np.save(file, values.astype(np.min_scalar_type(values.max(initial=0))))


def read_packed(path: Path) -> tuple[Triplets, list[Vehicle]]:
    if not path.is_file():
        raise GumptionError(f"cannot read {path}: no such file")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MOST_BYTES:
                raise ValueError("it unpacks to more than 2 GB")
            described = json.loads(archive.read("terms.json"))
            if described["format"] > FORMAT:
                raise GumptionError(f"{path} was made by a later release; upgrade Gumption")

            def column(name: str) -> NDArray[np.int64]:
                with archive.open(f"{name}.npy") as file:
                    return np.lib.format.read_array(file, allow_pickle=False).astype(np.int64)

            terms, words, sizes, word = (
                described["terms"],
                described["properties"],
                column("sizes"),
                column("property"),
            )
            topic, vehicle = (
                np.repeat(column("topic"), sizes),
                np.repeat(column("vehicle_steps").cumsum(), sizes),
            )
            order = np.argsort((topic * len(words) + word) * len(terms) + vehicle)
            columns = (
                topic,
                word,
                vehicle,
                column("frequency"),
                column("stated"),
                column("plausibility") / _STEPS,
            )
            sorted_columns: list[Any] = [each[order] for each in columns]
            return Triplets(terms, words, *sorted_columns), [Vehicle(*row) for row in described["vehicles"]]
    except (
        zipfile.BadZipFile,
        lzma.LZMAError,
        EOFError,
        KeyError,
        IndexError,
        TypeError,
        ValueError,
    ) as error:
        raise GumptionError(f"{path} is not a packed simile base, or is damaged ({error})") from error


class PackedBase:
    """Held in memory, and never changed."""

    def __init__(self, path: Path) -> None:
        self._triplets, vehicles = read_packed(path)
        self._typicalities = self._triplets.typicalities()
        self._commonest = sorted(vehicles, key=lambda vehicle: -vehicle.similes)
        self._by_term = {vehicle.term: vehicle for vehicle in vehicles}
        self._by: dict[str, dict[str, list[Vehicle]]] = {"key": defaultdict(list), "head": defaultdict(list)}
        for vehicle in self._commonest:
            self._by["key"][vehicle.key].append(vehicle)
            self._by["head"][vehicle.head].append(vehicle)
        self._terms = {term: number for number, term in enumerate(self._triplets.terms)}
        self._words = {word: number for number, word in enumerate(self._triplets.properties)}

    def __len__(self) -> int:
        return len(self._triplets)

    def vehicles(self, column: str, value: str, limit: int) -> list[Vehicle]:
        return self._by[column].get(value, [])[:limit]

    def commonest(self, limit: int) -> list[Vehicle]:
        return self._commonest[:limit]

    def stated(self) -> dict[str, int]:
        return self._triplets.stated_counts()

    def of_vehicles(self, terms: Sequence[str], limit: int) -> list[Triplet]:
        return self._rows(self._triplets.vehicle, [self._terms.get(term, -1) for term in terms], limit)

    def of_properties(self, words: Sequence[str], limit: int) -> list[Triplet]:
        return self._rows(self._triplets.property, [self._words.get(word, -1) for word in words], limit)

    def sentences(self, triplet: Triplet, limit: int) -> list[Evidence]:
        return []

    def _rows(self, column: NDArray[Any], numbers: list[int], limit: int) -> list[Triplet]:
        held = self._triplets
        rows = np.flatnonzero(np.isin(column, numbers))
        rows = rows[np.lexsort((-held.plausibility[rows], -held.frequency[rows]))[:limit]]
        columns = held.topic, held.property, held.vehicle, held.frequency, held.stated, held.plausibility
        values = zip(*(each[rows].tolist() for each in (*columns, *self._typicalities)), strict=True)
        return [
            Triplet(held.terms[topic], held.properties[word], self._by_term[held.terms[vehicle]], *scores)
            for topic, word, vehicle, *scores in values
        ]
