"""A detectors folder: one classifier for each view, and the settings that they share."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from gumption.errors import GumptionError
from gumption.lm.checkpoint import read_json
from gumption.similes.finding.patterns import PATTERNS, Pattern

BUNDLED = Path(__file__).parents[2] / "bundled" / "detectors"
FILE = "detectors.json"
_FORMAT = 1

View = Literal["like", "be"]
VIEWS: tuple[View, View] = ("like", "be")


def view_of(pattern: Pattern) -> View:
    """The as pattern compares openly, so it belongs to the like view."""
    return "be" if pattern == "be" else "like"


@dataclass(frozen=True)
class Layout:
    """`width` is the words read round an anchor. `thresholds` are the probabilities that make a simile."""

    width: int
    thresholds: Mapping[Pattern, float]

    @classmethod
    def read(cls, folder: Path) -> "Layout":
        match read_json(folder / FILE):
            case {"format": int(version)} if version > _FORMAT:
                raise GumptionError(f"{folder} was made by a later release. Upgrade gumption to use it.")
            case {"format": int(), "width": int(width), "thresholds": dict(given)} if width >= 5 and all(
                isinstance(given.get(pattern), int | float) for pattern in PATTERNS
            ):
                return cls(width, {pattern: given[pattern] for pattern in PATTERNS})
        raise GumptionError(
            f"{folder / FILE} should hold a format, a width and a threshold for each pattern."
        )

    def write(self, folder: Path) -> None:
        settings = {"format": _FORMAT, "width": self.width, "thresholds": dict(self.thresholds)}
        (folder / FILE).write_text(json.dumps(settings, indent=1) + "\n", encoding="utf-8")
