"""What a knowledge model returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Candidate:
    """One generated object. `cut` marks one that met the length limit before it ended."""

    text: str
    probability: float
    cut: bool = False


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
