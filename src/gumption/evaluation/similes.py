"""Measure simile detection and component extraction on labelled files."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from gumption.errors import GumptionError
from gumption.similes.finding.components import Components
from gumption.similes.finding.detector import Detectors
from gumption.similes.finding.finder import Finder
from gumption.similes.finding.labels import SENTENCE_COLUMNS, Labelled, meant
from gumption.similes.finding.patterns import PATTERNS, check_threshold
from gumption.similes.finding.phrases import Part
from gumption.tables import cell_text, open_table
from gumption.text.lexicon import look_up

_WORD = re.compile(r"[^\W_]+")
_LEADING = ("a", "an", "the", "my", "your", "his", "her", "its", "our", "their", "this", "that")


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


@dataclass(frozen=True, slots=True)
class Gold:
    sentence: str
    topic: str
    vehicle: str
    pattern: str = ""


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


def read_gold(path: str | Path) -> list[Gold]:
    """A table with the columns `sentence`, `topic` and `vehicle`, and perhaps `pattern`."""
    with open_table(path, is_header=lambda names: "vehicle" in names) as table:
        columns = (
            table.find(*SENTENCE_COLUMNS),
            table.find("topic"),
            table.find("vehicle"),
            table.find("pattern"),
        )
        if None in columns[:3]:
            raise table.column_error("needs the columns 'sentence', 'topic' and 'vehicle'")
        rows = [Gold(*(cell_text(row.cells.get(name or "")) for name in columns)) for row in table.rows()]
    if not (rows := [row for row in rows if row.sentence.strip()]):
        raise GumptionError(f"{path} has no rows.")
    return rows


def evaluate_components(rows: Sequence[Gold], finder: Finder) -> Extraction:
    pairs = list(zip(rows, extracted(rows, finder), strict=True))
    vehicles = [(found.vehicle, row.vehicle) for row, found in pairs]
    topics = [(found.topic, row.topic) for row, found in pairs if is_stated(row)]
    return Extraction(len(rows), len(topics), *_scores(topics), *_scores(vehicles))


def extracted(rows: Sequence[Gold], finder: Finder) -> Iterator[Components]:
    """Each row's components. Of several anchors, the one meant is the last before the labelled vehicle."""
    anchors = []
    for row in rows:
        found, vehicle = meant(row.sentence, row.pattern.strip().lower()), _spaced(row.vehicle)
        before = [each for each in found if vehicle in _spaced(row.sentence[each.end :])]
        anchors.append(before[-1:] or found[:1])
    parts = finder.components([each for chosen in anchors for each in chosen])
    return (parts[chosen[0]] if chosen else Components() for chosen in anchors)


def is_stated(row: Gold) -> bool:
    """Whether the topic's head is in the sentence. In dialogue it is often in an earlier turn."""
    return any(word in _words(row.sentence) for word in _core(row.topic)[-1:])


def head_is_right(part: Part | None, gold: str) -> bool:
    """Whether the head found stands in the labelled phrase, before that phrase's first preposition."""
    if part is None:
        return False
    head = _words(part.head)[-1:]
    return any(word in _core(gold) for word in head) or _bare(part.text) == _bare(gold)


def _scores(pairs: Sequence[tuple[Part | None, str]]) -> tuple[float, float]:
    heads = sum(head_is_right(part, gold) for part, gold in pairs)
    exact = sum(part is not None and _bare(part.text) == _bare(gold) for part, gold in pairs)
    return _share(heads, len(pairs)), _share(exact, len(pairs))


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def _bare(text: str) -> list[str]:
    words = _words(text)
    return words[1:] if len(words) > 1 and words[0] in _LEADING else words


def _spaced(text: str) -> str:
    return f" {' '.join(_words(text))} "


def _core(text: str) -> list[str]:
    words = _bare(text)
    return words[: next((n for n, word in enumerate(words) if n and look_up(word).tag == "prep"), len(words))]


def _share(count: int, total: int) -> float:
    return round(count / total, 4) if total else 0.0
