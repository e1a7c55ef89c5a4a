"""The result of an evaluation."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Distance:
    """The novel tuples whose object is `at_least` this edit distance from the nearest one in training.

    `score` is the percentage of them that the scorer accepts.
    """

    at_least: float
    tuples: int
    percent: float
    score: float | None


@dataclass(frozen=True)
class Sample:
    """The random test subjects for which objects were generated."""

    subjects: int
    seed: int


@dataclass(frozen=True, kw_only=True)
class Report:
    """`figures` holds the measures that apply, on their paper's scale; `relations` has them for each.

    `tuples` counts the test tuples whose relation the system has, `queries` the subject and relation
    pairs that it answered, and `outputs` its objects for them. `skipped` counts what was left out, and why.
    """

    protocol: str
    system: str
    clean: bool
    sample: Sample | None
    figures: Mapping[str, float]
    relations: Mapping[str, Mapping[str, float]]
    without_none: Mapping[str, float]
    edit_distance: tuple[Distance, ...]
    tuples: int
    queries: int
    outputs: int
    skipped: Mapping[str, int]
    missing_relations: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """The line of `gumption evaluate --json`, with the figures at the top level."""
        rest = {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(self).items() if k != "figures"}
        return {"protocol": self.protocol, **self.figures, **rest}
