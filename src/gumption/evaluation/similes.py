"""Measure simile detection and component extraction on labelled files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gumption.similes.finding.components import Components
from gumption.similes.finding.detector import Detectors
from gumption.similes.finding.finder import Finder
from gumption.similes.finding.gold import Gold, head_is_right, is_exact, is_stated
from gumption.similes.finding.labels import Labelled
from gumption.similes.finding.patterns import PATTERNS, check_threshold
from gumption.similes.finding.phrases import Part


@dataclass(frozen=True)
class Detection:
    pattern: str  # or "all"
    rows: int
    similes: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Extraction:
    """`topic_rows` have their topic in the sentence; only they count towards the topic's figures."""

    rows: int
    topic_rows: int
    topic_head: float
    topic_exact: float
    vehicle_head: float
    vehicle_exact: float


def evaluate_detection(
    rows: Sequence[Labelled], detectors: Detectors, *, threshold: float | None = None
) -> list[Detection]:
    """A row is found if any of its candidates is. All rows come first, then each pattern's."""
    limits = (
        detectors.layout.thresholds
        if threshold is None
        else dict.fromkeys(PATTERNS, check_threshold(threshold))
    )
    asked = [each for row in rows for each in row.candidates]
    accepted = {each for each, p in zip(asked, detectors(asked), strict=True) if p >= limits[each.pattern]}

    def measure(name: str, chosen: Sequence[Labelled]) -> Detection:
        found = [row for row in chosen if accepted.intersection(row.candidates)]
        right, similes = (sum(row.is_simile for row in each) for each in (found, chosen))
        scores = _share(right, len(found)), _share(right, similes), _share(2 * right, len(found) + similes)
        return Detection(name, len(chosen), similes, *scores)

    groups = {
        name: [row for row in rows if row.candidates[:1] and row.candidates[0].pattern == name]
        for name in PATTERNS
    }
    by_pattern = [measure(name, chosen) for name, chosen in groups.items() if chosen]
    return [measure("all", rows), *(by_pattern if len(by_pattern) > 1 else ())]


def evaluate_components(rows: Sequence[Gold], finder: Finder) -> Extraction:
    pairs = list(zip(rows, extracted(rows, finder), strict=True))
    vehicles = [(found.vehicle, row.vehicle) for row, found in pairs]
    topics = [(found.topic, row.topic) for row, found in pairs if is_stated(row)]
    return Extraction(len(rows), len(topics), *_scores(topics), *_scores(vehicles))


def extracted(rows: Sequence[Gold], finder: Finder) -> Iterator[Components]:
    anchors = [row.candidate() for row in rows]
    parts = finder.components([each for each in anchors if each])
    return (parts[each] if each else Components() for each in anchors)


def _scores(pairs: Sequence[tuple[Part | None, str]]) -> tuple[float, float]:
    heads = sum(head_is_right(part, gold) for part, gold in pairs)
    exact = sum(is_exact(part, gold) for part, gold in pairs)
    return _share(heads, len(pairs)), _share(exact, len(pairs))


def _share(count: int, total: int) -> float:
    return round(count / total, 4) if total else 0.0
