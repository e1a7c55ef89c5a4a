"""One simile's score for each property, from what its sources said."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

from gumption.errors import GumptionError
from gumption.similes.properties.knowledge import Ranked
from gumption.similes.properties.words import FILLERS, is_property

TOP = 10  # properties from each source
_SCALE = 0.5  # the score of each source's best


@dataclass(frozen=True, kw_only=True)
class Scoring:
    """Each list is scaled so that its best is 0.5. What passes its threshold is weighted and summed.

    A property that the sentence states has the score `stated`.
    """

    context_weight: float = 1.0
    knowledge_weight: float = 0.3
    context_threshold: float = 0.0
    knowledge_threshold: float = 0.15
    stated: float = 0.9

    def __post_init__(self) -> None:
        for name in (field.name for field in fields(self)):
            if not isinstance(value := getattr(self, name), int | float) or not 0 <= value <= 1:
                raise GumptionError(f"{name} must be from 0 to 1, not {value!r}.")

    def of_stated(self, words: Iterable[str]) -> dict[str, float]:
        return dict.fromkeys(words if self.stated else (), self.stated)

    def __call__(self, context: Ranked, knowledge: Ranked) -> dict[str, float]:
        scores: dict[str, float] = {}
        for ranked, weight, threshold in (
            (context, self.context_weight, self.context_threshold),
            (knowledge, self.knowledge_weight, self.knowledge_threshold),
        ):
            best = ranked[0][1] if ranked else 0.0
            for word, probability in dict(ranked[::-1]).items() if weight and best else ():
                if (scaled := _SCALE * probability / best) > threshold and _says_something(word):
                    scores[word] = scores.get(word, 0.0) + weight * scaled
        return scores


def _says_something(text: str) -> bool:
    """A phrase needs a word that is no filler. A lone word must be a property, which no word piece is."""
    words = text.split()
    return not FILLERS.issuperset(words) if len(words) > 1 else is_property(text)
