"""The settings of a build."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from gumption.errors import GumptionError
from gumption.similes.properties.mask import ROBERTA_BASE, ROBERTA_LARGE
from gumption.similes.properties.scoring import Scoring


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """A `literal` recipe follows the paper: the mask reads the whole sentence and ranks its whole vocabulary,
    HasProperty is a beam search, and every simile needs a topic.
    """

    patterns: tuple[str, ...] = ("like", "as")
    mask: str | Path = ROBERTA_BASE
    literal: bool = False
    scoring: Scoring = field(default_factory=Scoring)


RECIPES = {
    "default": Recipe(),
    "paper": Recipe(
        patterns=("like",),
        mask=ROBERTA_LARGE,
        literal=True,
        scoring=Scoring(knowledge_weight=1.0, knowledge_threshold=0.3),
    ),
}


def choose_recipe(recipe: str | Recipe, *, mask: str | Path | None, patterns: tuple[str, ...]) -> Recipe:
    if isinstance(recipe, str):
        if recipe not in RECIPES:
            raise GumptionError(f"There is no recipe {recipe!r}. Choose {' or '.join(RECIPES)}.")
        recipe = RECIPES[recipe]
    return replace(recipe, mask=mask or recipe.mask, patterns=patterns or recipe.patterns)
