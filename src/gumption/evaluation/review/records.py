"""What a study holds."""

import base64
import hashlib
from dataclasses import dataclass
from typing import Literal, get_args

from gumption.errors import GumptionError
from gumption.graph.spelling import relation_key
from gumption.knowledge.wording import tidy

Verdict = Literal["true", "false", "unsure"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
LONGEST_NAME = 100


@dataclass(frozen=True, slots=True)
class Item:
    """All that a rater sees of a candidate."""

    id: str
    sentence: str

    @classmethod
    def of(cls, relation: str, sentence: str) -> "Item":
        """Candidates that read alike are one item. Its id tells nothing, and no spreadsheet reformats it."""
        digest = hashlib.sha256(ascii((relation_key(relation), sentence.casefold())).encode()).digest()
        return cls("q" + base64.b32encode(digest)[:12].decode().lower(), sentence)


@dataclass(frozen=True, slots=True)
class Offer:
    """One system's candidate, in that system's spelling.

    `query` is the subject and relation that it answers, spelled alike for every system.
    """

    system: str
    item: Item
    query: tuple[str, str]
    triple: tuple[str, str, str]


@dataclass(frozen=True, slots=True)
class Judgement:
    item: str
    rater: str
    verdict: Verdict


@dataclass(frozen=True)
class Turn:
    """Where a rater stands. `item` is None once all are judged, and `previous` is what undo takes back."""

    rater: str
    total: int
    counts: dict[Verdict, int]
    item: Item | None
    previous: Item | None
    previous_verdict: Verdict | None


def rater_name(name: str) -> str:
    if not 0 < len(name := tidy(name)) <= LONGEST_NAME:
        raise GumptionError(f"a rater needs a name of 1 to {LONGEST_NAME} characters")
    return name


def rater_key(name: str) -> str:
    """A rater who comes back as "A" is still "a"."""
    return rater_name(name).casefold()
