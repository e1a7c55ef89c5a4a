"""What a simile knowledge base holds, and the look-ups that its uses need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from gumption.graph.edges import Evidence


class Vehicle(NamedTuple):
    """`term` is as the triplets spell it. `key` is the same for "a Rock" and "rocks", and `head` is the key
    of its head noun. `phrase` is how most of its `similes` wrote it, determiner included.
    """

    term: str
    key: str
    head: str
    phrase: str
    similes: int


@dataclass(frozen=True, slots=True)
class Triplet:
    """`typicality_property` is T(p|t,v) and `typicality_pair` T(t,v|p). `stated` of its instances said it."""

    topic: str
    property: str
    vehicle: Vehicle
    frequency: int
    stated: int
    plausibility: float
    typicality_property: float
    typicality_pair: float

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__} | {"vehicle": self.vehicle.term}


@dataclass(frozen=True, kw_only=True)
class Summary:
    """What the whole file holds. `duplicates` and `unreadable` are what this run left out."""

    documents: int = 0
    candidates: int = 0
    similes: int = 0
    stated: int = 0
    vehicles: int
    properties: int
    instances: int
    triplets: int
    duplicates: int = 0
    unreadable: int = 0


class Base(Protocol):
    """Triplets come most frequent first, then most plausible first. Vehicles come commonest first."""

    def __len__(self) -> int: ...

    def vehicles(self, column: str, value: str, limit: int) -> list[Vehicle]:
        """Those whose "key" or "head" is `value`."""

    def commonest(self, limit: int) -> list[Vehicle]: ...

    def stated(self) -> Mapping[str, int]:
        """How many sentences state each property."""

    def of_vehicles(self, terms: Sequence[str], limit: int) -> list[Triplet]: ...

    def of_properties(self, words: Sequence[str], limit: int) -> list[Triplet]: ...

    def sentences(self, triplet: Triplet, limit: int) -> list[Evidence]: ...
