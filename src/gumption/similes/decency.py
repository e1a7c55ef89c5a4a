"""Words that are never offered to a writer. Old books compare people to races, creeds and disabilities."""

import re
from functools import lru_cache

from gumption.similes.vocabulary import word_list

_WORDS = word_list("peoples") | word_list("insults")
_ALSO_PROPERTIES = frozenset(("savage", "native", "gay"))  # harmless as what a thing is like
_COLOURED = re.compile(
    r"\b(?:black|white|red|yellow|brown|colou?red)[ -](?:(?:wo)?m[ae]n|boy|girl|fellow|folk|people)s?\b"
)


@lru_cache(maxsize=100_000)
def is_decent(term: str) -> bool:
    """For a topic or a vehicle."""
    words = re.findall(r"[a-z]+", term := term.lower()) + re.findall(r"[a-z]+-[a-z]+", term)
    forms = (
        form
        for word in words
        for form in (
            word,
            word.removesuffix("s"),
            re.sub("(?<=[hso])es$", "", word),
            re.sub("ies$", "y", word),
        )
    )
    return not _COLOURED.search(term) and _WORDS.isdisjoint(
        re.sub("(?:wo)?m[ae]n$", "man", form) for form in forms
    )


def is_decent_property(word: str) -> bool:
    return word in _ALSO_PROPERTIES or is_decent(word)
