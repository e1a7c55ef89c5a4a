"""What a knowledge model returns."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Candidate:
    """One generated object. `cut` marks one that met the length limit before it ended."""

    text: str
    probability: float
    cut: bool = False

    def to_dict(self) -> dict[str, Any]:
        return {"text": self.text, "probability": self.probability, **({"cut": True} if self.cut else {})}


@dataclass(frozen=True)
class Inference:
    """The answer for one subject and one relation.

    `none` is the probability that there is no answer. `subject_cut` says that the subject was too
    long, so that the model read only its start.
    """

    subject: str
    relation: str
    objects: tuple[Candidate, ...]
    none: float
    subject_cut: bool = False

    def to_dict(self) -> dict[str, Any]:
        """A line of `gumption infer --json`."""
        return vars(self) | {"objects": [candidate.to_dict() for candidate in self.objects]}


@dataclass(frozen=True)
class Score:
    """How likely the model finds an object, given its subject and relation.

    `log_probability` is a natural logarithm, summed over `tokens` tokens, the end token included.
    """

    subject: str
    relation: str
    object: str
    log_probability: float
    tokens: int
    subject_cut: bool = False
