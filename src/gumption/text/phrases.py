"""Comparing generated objects with one another and with their subject."""

import re
import unicodedata
from functools import lru_cache

from gumption.text.lexicon import listed, look_up
from gumption.text.people import Cast, mask_people
from gumption.text.subjects import ARTICLES, kind_of
from gumption.text.verbs import spelled_out, stands_for_verb
from gumption.text.words import Word, Words, spell_placeholders

Content = tuple[tuple[str, bool], ...]  # each word's key, and whether the word is a mere modifier

_NONE = frozenset(("", "none", "non", "nonn", "noen", "nonee", "noneq", "na", "nan", "nil", "notapplicable"))
# A model guesses the gender of "his" or "her", so every way of saying "PersonX's" counts for nothing.
_IGNORED = frozenset((*ARTICLES, "some", "his", "their", "its"))
_SAME = {
    **dict.fromkeys(("himself", "herself", "themselves", "themself", "oneself"), "self"),
    **{"somebody": "someone", "anybody": "anyone", "everybody": "everyone", "okay": "ok"},
}
_NEGATED = re.compile(r"(\w+)n'?t|(can)not")
_CLIPPED = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}


def is_none(phrase: str) -> bool:
    """Whether `phrase` is empty or a way of giving no answer. "nothing" and "no effect" are answers."""
    return re.sub(r"[\s!-/:-@\[-`]", "", phrase.lower()) in _NONE


def phrase_key(phrase: str) -> str:
    """A key that is equal for phrases that differ only in articles, inflection, case or punctuation."""
    return " ".join(key for key, _ in _content(phrase)) or phrase.strip().casefold()


def repeats(subject: str, phrase: str) -> bool:
    """Whether `phrase` only says `subject` again, at most leaving out an event's modifiers.

    Either may hold names or placeholders.
    """
    if len(subject) > 4 * len(phrase) + 200:  # modifiers cannot make up the gap, so spare reading a long text
        return False
    cast, content = _read(subject)
    said = phrase_key(cast.mask(phrase) if cast.people else phrase).split()
    position = 0
    for key, modifier in content:
        if position < len(said) and said[position] == key:
            position += 1
        elif not modifier:
            return False
    return 0 < position == len(said)


@lru_cache(maxsize=256)
def _read(subject: str) -> tuple[Cast, Content]:
    if kind_of(subject) == "concept":  # no word is optional: "apple" says what a red apple is
        return Cast(subject), tuple((key, False) for key, _ in _content(subject))
    cast = mask_people(subject)
    return cast, _content(cast.text)


@lru_cache(maxsize=4096)
def _content(phrase: str) -> Content:
    phrase = spell_placeholders(unicodedata.normalize("NFKC", phrase))
    words = Words(re.sub(r"(?<=\w)-(?=[^\W\d])", " ", phrase))
    content: list[tuple[str, bool]] = []
    for index, word in enumerate(words):
        after = words.at(index + 1)
        if not _is_filler(words, index):
            lower = spelled_out(words, index) if word.clitic else word.lower
            leading = len(content) < 3 and all(key in ("personx", "to", "not") for key, _ in content)
            keys = _keys(lower, leading=leading, alone=after.tag == "mark")
            content += [(key, _is_modifier(word, after)) for key in keys]
    return _without_opening(content)


def _without_opening(content: list[tuple[str, bool]]) -> Content:
    """Drop what only frames a phrase: "PersonX is", "to be", the "does" of "does not"."""
    negation = []
    for _ in range(min(len(content) - 1, 5)):
        key, following = content[0][0], content[1][0]
        copula = key == "be" and look_up(following).share("verb") < 0.5  # "be like" is not "like"
        copula |= key == "get" and following.endswith("ed")  # "gets thanked" is "is thanked"
        if key == "not":
            negation.append(content[0])
        elif not (copula or key in ("personx", "to") or (key, following) == ("do", "not")):
            break
        del content[0]
    return (*negation, *content)


def _is_filler(words: Words, index: int) -> bool:
    word, after = words[index], words.at(index + 1)
    if word.lower == "'s":
        return not stands_for_verb(words, index)
    if word.lower == "her":
        return after.tag in ("noun", "plural", "adj")
    if word.lower in ("personx", "one"):
        return after.lower == "'s" and not stands_for_verb(words, index + 1)
    if word.lower in _IGNORED:
        return after.tag != "mark" and after.lower not in ("few", "little")
    return len(word.text) == 1 and unicodedata.category(word.text)[0] == "P"


def _is_modifier(word: Word, after: Word) -> bool:
    if word.tag == "adv":
        return word.lower.endswith("ly") and word.lower not in listed("weakens")
    return word.entry.share("adj") > 0.3 and after.tag in ("noun", "plural")


def _keys(word: str, *, leading: bool, alone: bool) -> list[str]:
    entry = look_up(word)
    if entry.tag == "aux":
        if negated := _NEGATED.fullmatch(word):
            verb = negated[1] or negated[2]
            return [look_up(_CLIPPED.get(verb, verb)).verb or verb, "not"]
        return [entry.verb]
    # Other participles may be passive or adjectives, and keep their form: "is thanked", "bored", "boring".
    if leading and entry.share("past", "ing") > 0.3 and not (alone and word.endswith(("ed", "ing"))):
        return [entry.verb]
    return [_SAME.get(word) or entry.singular or word]
