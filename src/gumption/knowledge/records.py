"""What a knowledge model returns."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Candidate:
    """One generated object. `cut` marks one that met the length limit before it ended.

    `plausibility` is a critic's probability that the tuple is true, where one was asked and could say.
    """

    text: str
    probability: float
    cut: bool = False
    plausibility: float | None = None

    def to_dict(self) -> dict[str, Any]:
        judged = {} if self.plausibility is None else {"plausibility": self.plausibility}
        cut = {"cut": True} if self.cut else {}
        return {"text": self.text, "probability": self.probability, **judged, **cut}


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
    `plausibility` is a critic's probability that the tuple is true; None if no critic knows the relation.
    """

    subject: str
    relation: str
    object: str
    log_probability: float
    tokens: int
    subject_cut: bool = False
    plausibility: float | None = None
