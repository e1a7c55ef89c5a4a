"""Which words can be properties, and which of them say the same."""

import re
from functools import lru_cache

from gumption.similes.vocabulary import word_list
from gumption.text.lexicon import look_up

FILLERS = word_list("fillers")
_UNLISTED = frozenset(("still", "mean"))  # adjectives that the word lists know mostly as something else
_SPELLINGS = {"grey": "gray", "colourful": "colorful", "colourless": "colorless", "blonde": "blond"}
_ADVERB_ENDINGS = (("ily", "y"), ("ically", "ic"), ("ly", ""), ("ly", "le"), ("lly", "ll"), ("ly", "e"))
_NOT_ADVERBS_OF = frozenset(("hardly", "lately", "shortly", "presently", "early", "only", "holy", "ugly"))


@lru_cache(maxsize=100_000)
def is_property(word: str) -> bool:
    """Whether a word in lower case is a plain adjective, or the adverb of one, and no filler."""
    if word in FILLERS or len(word) < 3 or not word.replace("-", "").isalpha():
        return False
    return _is_adjective(adjective_of(word))


def stated_words(stated: str) -> list[str]:
    """The properties in "as cold and hard as". There even a word that is seldom an adjective is one."""
    words = re.findall(r"[^\W\d_]+(?:-[^\W\d_]+)*", stated.lower())
    possible = (word for word in words if word not in FILLERS and len(word) > 2)
    return list(
        dict.fromkeys(w for w in possible if is_property(w) or look_up(w).share("adj", "adv", "past"))
    )


@lru_cache(maxsize=100_000)
def adjective_of(word: str) -> str:
    """One spelling for "quick" and "quickly", or "grey" and "gray"."""
    if word.endswith("ly") and word not in _NOT_ADVERBS_OF and look_up(word).share("adj") < 0.4:
        stems = (word.removesuffix(end) + new for end, new in _ADVERB_ENDINGS if word.endswith(end))
        word = next(filter(_is_adjective, stems), word)
    return _SPELLINGS.get(word, word)


def spellings(word: str) -> list[str]:
    """The words that have the same `adjective_of`, that adjective first."""
    adjective = adjective_of(word)
    adverbs = (adjective.removesuffix(old) + end for end, old in _ADVERB_ENDINGS if adjective.endswith(old))
    others = (*(known for known in adverbs if "adv" in look_up(known).weights), *_SPELLINGS, word)
    return list(dict.fromkeys([adjective, *(each for each in others if adjective_of(each) == adjective)]))


def _is_adjective(word: str) -> bool:
    entry = look_up(word.rpartition("-")[2])
    plain = entry.lemmas.get("adj") == word.rpartition("-")[2]  # not "colder" or "coldest"
    return word in _UNLISTED or (plain and entry.share("adj") >= 0.1)
