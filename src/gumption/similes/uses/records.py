"""What explain, suggest and polish return. `to_dict` gives a line of `--json`."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

# What answered: the text itself; the base, under this vehicle or property, the vehicle's head noun, or
# similar words; or the live models alone.
Source = Literal["text", "base", "head", "similar", "models"]
ScoringName = Literal["fitted", "paper"]
Form = Literal["auto", "like", "as"]


@dataclass(frozen=True)
class _Line:
    def to_dict(self) -> dict[str, Any]:
        return {
            name: list(value) if isinstance(value, tuple) else value for name, value in asdict(self).items()
        }


@dataclass(frozen=True)
class Property:
    text: str
    score: float
    source: Source


@dataclass(frozen=True)
class Explanation(_Line):
    """A text that holds no simile has no `vehicle`, and a `note` that says so."""

    text: str
    topic: str | None = None
    vehicle: str | None = None
    properties: tuple[Property, ...] = ()
    source: Source | None = None
    note: str | None = None


@dataclass(frozen=True)
class Suggested:
    """`text` is the bare term, "rock", and `phrase` is ready for a sentence, "a rock"."""

    text: str
    score: float
    phrase: str
    source: Source
    cliche: bool = False


@dataclass(frozen=True)
class Suggestion(_Line):
    property: str
    topic: str | None
    vehicles: tuple[Suggested, ...]


@dataclass(frozen=True)
class Rewrite:
    text: str
    score: float
    vehicle: str
    source: Source


@dataclass(frozen=True)
class Polished(_Line):
    """`property` is the word that the similes convey. With no `rewrites`, `note` says why."""

    text: str
    property: str | None = None
    rewrites: tuple[Rewrite, ...] = ()
    note: str | None = None
