"""Triplets summed by property or by vehicle."""

import math
from collections.abc import Callable, Iterable

from gumption.graph.spelling import node_key
from gumption.similes.base.records import Triplet


class Sums(dict[str, float]):
    def __missing__(self, word: str) -> float:
        return 0.0


class Tally:
    """`stated` counts sentences that said so. `implied` sums N * P of the other instances, and `topical`
    sums all N * P of the triplets whose topic is the one that was asked for.
    """

    def __init__(
        self, rows: Iterable[Triplet], key: Callable[[Triplet], str], topic: str | None = None
    ) -> None:
        self.stated = Sums()
        self.implied = Sums()
        self.topical = Sums()
        wanted = topic and _topic_key(topic)
        for row in rows:
            word = key(row)
            self.stated[word] += row.stated
            self.implied[word] += (row.frequency - row.stated) * row.plausibility
            if wanted and _topic_key(row.topic) == wanted:
                self.topical[word] += row.frequency * row.plausibility

    def __contains__(self, word: str) -> bool:
        return word in self.stated

    def best(self, count: int) -> list[str]:
        """A statement counts for far more than a model's guess, and so does the right topic."""
        return sorted(
            self.stated, key=lambda w: (-3 * (self.stated[w] + self.topical[w]) - self.implied[w], w)
        )[:count]


def shares(counts: dict[str, float]) -> dict[str, float]:
    """Each word's part of the whole, and of two more that stand for what was never seen."""
    total = math.fsum(counts.values()) + 2
    return Sums({word: count / total for word, count in counts.items()})


def _topic_key(topic: str) -> str:
    return node_key(topic.rpartition(" ")[2])
