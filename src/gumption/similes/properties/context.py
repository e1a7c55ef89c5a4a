"""A simile in its sentence, and the prompts that ask a masked model for its property."""

import re
from dataclasses import dataclass

from gumption.similes.finding.finder import Simile
from gumption.similes.finding.phrases import Part
from gumption.similes.properties.mask import Prompt

_REACH = 500  # characters read on each side
_LOOSE_MARK = re.compile(r" (?=[,.;:!?)]|n't\b|'(?:s|m|re|ve|ll|d)\b)")  # as in tokenised corpora
_QUOTES = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"'})
_DEGREE = re.compile(r"(?:\b(?:much|more|very|rather|somewhat|something|exactly|a lot|a bit|a little) )+$")


@dataclass(frozen=True, slots=True)
class Context:
    """The text before the comparing word, the vehicle with its determiner, and the text after it."""

    before: str
    vehicle: str
    after: str

    @classmethod
    def around(cls, sentence: str, simile: Simile, vehicle: Part) -> "Context":
        """The gap replaces "like" or "as cold as", and follows a copula."""
        start = simile.end if simile.pattern == "be" else simile.start
        before, after = sentence[max(0, start - _REACH) : start], sentence[vehicle.end : vehicle.end + _REACH]
        return cls(tidied(before), tidied(vehicle.text), tidied("." + after)[1:])

    def whole(self) -> Prompt:
        """The paper's prompt: the sentence with "as _ as" for "like"."""
        return f"{self.before} as".lstrip(), f" as {self.vehicle}{self.after}"

    def compared(self, left: int, *, ending: bool = False) -> Prompt:
        """The same with `left` words before it, less the "much" of "much like", and perhaps what follows."""
        before = _DEGREE.sub("", self._lead(left) + " ").lstrip()
        return f"{before}as" if before else "As", f" as {self.vehicle}{self.after if ending else '.'}"

    def described(self, left: int) -> Prompt:
        """As a novelist glosses a simile: "Her eyes were like a winter sky, _ and _." """
        return f"{self._lead(left)} like {self.vehicle},".lstrip(), " and", "."

    def _lead(self, words: int) -> str:
        return " ".join(self.before.split()[-words:])


def tidied(text: str) -> str:
    return _LOOSE_MARK.sub("", " ".join(text.translate(_QUOTES).split()))
