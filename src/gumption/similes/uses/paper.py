"""The scoring of the authors' look-up code: exact strings, and no topic."""

import math
from collections import defaultdict

from gumption.similes.base.records import Base, Vehicle


def properties_of(base: Base, term: str) -> list[tuple[str, float]]:
    """Over the vehicle's 500 most frequent rows, the sum of T(p|t,v) * P * N."""
    scores: dict[str, float] = defaultdict(float)
    for row in base.of_vehicles([term], 500):
        scores[row.property] += row.typicality_property * row.plausibility * row.frequency
    return sorted(scores.items(), key=lambda pair: -pair[1])


def vehicles_for(base: Base, word: str) -> list[tuple[Vehicle, float]]:
    """Over the property's 10 most frequent rows, the sum of T(t,v|p) * P * N * exp(2 * words in v)."""
    scores: dict[Vehicle, float] = defaultdict(float)
    for row in base.of_properties([word], 10):
        length = math.exp(2 * min(len(row.vehicle.term.split()), 100))  # within a float's range
        scores[row.vehicle] += row.typicality_pair * row.plausibility * row.frequency * length
    return sorted(scores.items(), key=lambda pair: -pair[1])
