"""Relations: their names as users type them, and which ones fit which subjects."""

import re
from collections.abc import Iterable

from gumption.errors import GumptionError
from gumption.text.subjects import Kind

ATOMIC = ("xIntent", "xNeed", "xAttr", "xEffect", "xReact", "xWant", "oEffect", "oReact", "oWant")
OF_OTHERS = ("oEffect", "oReact", "oWant", "oNeed")
# Relations whose subjects and objects name people as PersonX, PersonY and PersonZ.
SOCIAL = frozenset((*ATOMIC, "xReason", "oNeed", "isAfter", "isBefore", "isFilledBy", "HinderedBy"))
# ConceptNet's relations, whose subjects are in lower case, lemmatised and without an article.
CONCEPTUAL = frozenset(
    """AtLocation CapableOf Causes CausesDesire CreatedBy DefinedAs DesireOf Desires HasA HasFirstSubevent
    HasLastSubevent HasPainCharacter HasPainIntensity HasPrerequisite HasProperty HasSubevent HasSubEvent
    InheritsFrom InstanceOf IsA LocatedNear LocationOfAction MadeOf MadeUpOf MotivatedByGoal NotCapableOf
    NotDesires NotHasA NotHasProperty NotIsA NotMadeOf ObjectUse PartOf ReceivesAction RelatedTo SymbolOf
    UsedFor""".split()  # noqa: SIM905
)
_FITTING: dict[Kind, tuple[str, ...]] = {
    "event": (*ATOMIC, "isAfter", "isBefore", "HinderedBy"),
    "activity": ("HasPrerequisite", "HasSubevent", "HasSubEvent", "Causes", "MotivatedByGoal", "UsedFor"),
    "concept": (
        *("IsA", "HasProperty", "AtLocation", "UsedFor", "ObjectUse"),
        *("CapableOf", "HasA", "PartOf", "MadeOf", "MadeUpOf"),
    ),
}


class Relations:
    """The relations that one model knows."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = tuple(names)
        self._by_spelling = {fold(name): name for name in self.names} | {name: name for name in self.names}

    def find(self, name: str) -> str | None:
        return self._by_spelling.get(name) or self._by_spelling.get(fold(name))

    def resolve(self, name: str) -> str:
        """The model's own spelling of `name`, whatever its letter case and separators."""
        if found := self.find(name):
            return found
        raise GumptionError(
            f"Unknown relation {name[:60]!r}. The nearest are {', '.join(self.nearest(name))}."
        )

    def nearest(self, name: str) -> list[str]:
        from rapidfuzz import fuzz, process

        matches = process.extract(name[:60], self.names, scorer=fuzz.ratio, processor=fold, limit=3)
        return [match[0] for match in matches]

    def fitting(self, kind: Kind) -> list[str]:
        """The relations to ask of a subject by default. A user's own relations are always among them."""
        own = [name for name in self.names if name not in SOCIAL and name not in CONCEPTUAL]
        return own + [name for name in _FITTING[kind] if name in self.names] or list(self.names)


def fold(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold().removeprefix("/r/").removeprefix("at:")


def spaced(name: str) -> str:
    """ "PairsWith", "pairs_with" and "/r/PairsWith" are all "pairs with"."""
    split = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[_<>]", " ", name.removeprefix("/r/"))
    return " ".join(split.lower().split())
