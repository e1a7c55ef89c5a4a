"""A log-linear ranker that picks a comparison's topic among the phrases of its sentence."""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from gumption.errors import GumptionError
from gumption.lm.checkpoint import read_json
from gumption.similes.finding.layout import BUNDLED
from gumption.similes.finding.options import Option

FILE = "topics.json"
_FORMAT = 1


@dataclass(frozen=True)
class Chooser:
    """An option's score is the sum of its features' weights."""

    weights: Mapping[str, float]

    @classmethod
    def open(cls, folder: Path = BUNDLED) -> "Chooser":
        """The one in a detectors folder, or the bundled one if that folder has none."""
        path = folder / FILE if (folder / FILE).exists() else BUNDLED / FILE
        match read_json(path):
            case {"format": int(version)} if version > _FORMAT:
                raise GumptionError(f"{path} was made by a later release. Upgrade gumption to use it.")
            case {"format": int(), "weights": dict(weights)} if all(
                isinstance(weight, int | float) and math.isfinite(weight) for weight in weights.values()
            ):
                return cls(weights)
        raise GumptionError(f"{path} should hold a format, and a number for each feature under weights.")

    def to_json(self) -> bytes:
        return (
            json.dumps({"format": _FORMAT, "weights": self.weights}, indent=0, sort_keys=True).encode()
            + b"\n"
        )

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.to_json()).hexdigest()

    def __call__(self, options: Sequence[Option]) -> Option:
        return max(options, key=lambda each: sum(self.weights.get(name, 0.0) for name in each.features))
