"""The grammar of vehicles: head nouns, articles and number."""

import re
from functools import cache

from gumption.graph.spelling import node_key
from gumption.similes.vocabulary import word_list
from gumption.text.lexicon import listed, look_up

ARTICLES = ("a", "an", "the")
_MASS = word_list("mass")
_UNIQUE = frozenset(("sun", "moon", "sky", "sea", "wind", "ocean", "world", "universe", "devil", "dawn"))
_INVARIANT = frozenset(("deer", "sheep", "fish", "swine", "salmon", "trout", "moose", "cod", "series"))
_PLAIN_PLURAL = frozenset(("human", "shaman", "talisman", "brother", "penny", "genius", "camera", "hoof"))
_VOWEL_SOUND = re.compile(
    r"hour|heir|hones|honou?r|x-|(?!uni[^nmd]|use|usu|ut[eio]|ur[aei]|eu|ewe|onc?e\b)[aeiou]"
)


def article_for(text: str) -> str:
    return "an" if _VOWEL_SOUND.match(text.lower()) else "a"


def is_general(term: str, phrase: str) -> bool:
    """Whether `phrase` is the term with at most an article, and so can stand in any sentence."""
    return phrase.lower() in (term, *(f"{article} {term}" for article in ARTICLES))


def head_place(words: list[str]) -> int:
    """With no parse: the last word before a preposition, a clause or a participle."""
    for place, word in enumerate(words[1:], 1):
        tag, after_noun = (
            look_up(word.lower()).tag,
            look_up(words[place - 1].lower()).tag in ("noun", "plural"),
        )
        if tag in ("prep", "wh", "mark") or word == "that" or (tag in ("ing", "past") and after_noun):
            return place - 1
    return len(words) - 1


def head_of(term: str) -> str:
    words = term.split() or [term]
    return node_key(words[head_place(words)])


def is_plural(noun: str) -> bool:
    entry = look_up(noun := noun.lower())
    known = entry.share("plural") > entry.share("noun")
    return known or (entry.tag == "unknown" and noun.endswith("s") and not noun.endswith(("ss", "us", "is")))


def phrase_for(term: str) -> str:
    """A term with the article that it most likely takes."""
    words = term.split() or [term]
    head, first = words[head_place(words)], look_up(words[0]).tag
    if first in ("det", "poss", "num", "pron") or is_plural(head) or head in _MASS or head.endswith("ness"):
        return term
    return f"the {term}" if term in _UNIQUE else f"{article_for(term)} {term}"


def agreeing(phrase: str, *, plural: bool) -> str:
    """The phrase with "a" or "an" as they are written today, or in the plural if it is simple enough."""
    article, *words = phrase.split()
    if article not in ("a", "an") or not words:
        return phrase
    place = head_place(words)
    head, rest = words[place], words[place + 1 :]
    countable = (
        look_up(head).share("noun") and head not in _MASS and words[0] not in ("little", "few", "single")
    )
    if plural and countable and (not rest or (rest[0] == "of" and len(rest) == 2)):
        return " ".join([*words[:place], _plural(head), *rest])
    return " ".join([article_for(words[0]), *words])


def _plural(noun: str) -> str:
    if noun in _INVARIANT:
        return noun
    if noun not in _PLAIN_PLURAL and (irregular := _irregular().get(noun)):
        return irregular
    if noun not in _PLAIN_PLURAL and noun.endswith("man"):
        return f"{noun[:-3]}men"
    if re.search("[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return noun + ("es" if noun.endswith(("s", "x", "z", "ch", "sh")) and not noun.endswith("narch") else "s")


@cache
def _irregular() -> dict[str, str]:
    """Without the Latin and Hebrew plurals that writers seldom use."""
    pairs = (pair.split(":") for pair in sorted(listed("irregular_noun")))
    return {one: many for many, one in pairs if not many.endswith(("a", "i", "ae", "im", "x", "ices"))}
