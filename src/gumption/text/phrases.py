"""Comparing generated objects with one another and with their subject."""

import re
import unicodedata
from functools import lru_cache

from gumption.text.people import mask_people
from gumption.text.subjects import ARTICLES, kind_of
from gumption.text.verbs import spelled_out
from gumption.text.words import Word, Words, spell_placeholders

_NONE = re.compile(
    r"\W*(?:(?:none|non|nonn|nome|noen|nonee|n/a|n\.a|na|nan|nil|not applicable)\W*)+|\W*", re.I
)
# A model guesses the gender of "his" or "her", so the possessives of PersonX all count as one.
_IGNORED = frozenset((*ARTICLES, "some", "his", "their", "its"))
_SAME = {
    **dict.fromkeys(("himself", "herself", "themselves", "themself", "oneself"), "self"),
    **{"somebody": "someone", "anybody": "anyone", "everybody": "everyone", "okay": "ok"},
}
_NEGATED = {"can't": "can", "cant": "can", "cannot": "can", "won't": "will", "dont": "do", "doesnt": "do"}


def is_none(phrase: str) -> bool:
    """Whether `phrase` is a way of giving no answer."""
    return len(phrase.strip()) < 40 and bool(_NONE.fullmatch(phrase.strip()))


def phrase_key(phrase: str) -> str:
    """A key that is equal for phrases that differ only in articles, inflection, case or punctuation."""
    return " ".join(key for key, _ in _content(phrase)) or phrase.strip().casefold()


def repeats(subject: str, phrase: str) -> bool:
    """Whether `phrase` only says `subject` again, at most leaving out an event's modifiers."""
    said = [key for key, _ in _content(phrase)]
    return bool(said) and any(_covers(said, content) for content in _readings(subject))


def _covers(said: list[str], content: tuple[tuple[str, bool], ...]) -> bool:
    position = 0
    for key, optional in content:
        if position < len(said) and said[position] == key:
            position += 1
        elif not optional:
            return False
    return position == len(said)


@lru_cache(maxsize=64)
def _readings(subject: str) -> tuple[tuple[tuple[str, bool], ...], ...]:
    """The subject's content with and without its people masked, since a phrase may come either way."""
    if kind_of(subject) == "concept":  # "apple" says what a red apple is
        return (tuple((key, False) for key, _ in _content(subject)),)
    cast = mask_people(subject)
    content = _content(cast.text)
    without_doer = cast.restore(cast.text.removeprefix("PersonX "))
    return tuple(dict.fromkeys(map(tuple, (content, _content(subject), _content(without_doer)))))


def _content(phrase: str) -> list[tuple[str, bool]]:
    """The key of each word that carries meaning, and whether the word is a mere modifier."""
    words = Words(
        re.sub(r"(?<=\w)-(?=[^\W\d])", " ", spell_placeholders(unicodedata.normalize("NFKC", phrase)))
    )
    content: list[tuple[str, bool]] = []
    for index, word in enumerate(words):
        before, after = words.at(index - 1), words.at(index + 1)
        owner = word.lower in ("her", "personx", "one") and (
            after.lower == "'s" or (word.lower == "her" and after.tag in ("noun", "plural", "adj"))
        )
        if owner or (word.lower in _IGNORED and after.text and after.lower not in ("few", "little")):
            continue
        if word.clitic:
            if word.lower != "'s" or before.tag == "pron":
                content += [(key, False) for key in _keys(Words(spelled_out(words, index))[0], "")]
        elif word.tag != "mark" or unicodedata.category(word.text[0])[0] != "P" or len(word.text) > 1:
            modifies = word.tag == "adj" and after.entry.share("noun", "plural") > 0.1
            optional = modifies or (
                word.tag == "adv"
                and word.lower.endswith("ly")
                and word.lower not in ("hardly", "barely", "nearly", "rarely")
            )
            previous = next(
                (key for key, _ in reversed(content[-2:]) if key not in ("not", "to", "personx")), ""
            )
            content += [
                (key, optional) for key in _keys(word, previous, bool(after.text) and after.tag != "mark")
            ]
    for opener in ("personx", "to", "do", "be"):
        if len(content) > 1 and content[0][0] == opener and (opener != "do" or content[1][0] == "not"):
            del content[0]
    return content


def _keys(word: Word, previous: str, continues: bool = True) -> list[str]:
    lemmas = word.entry.lemmas
    if word.lower in _NEGATED or word.lower.endswith("n't") and len(word.lower) > 3:
        return [*_keys(Words(_NEGATED.get(word.lower) or word.lower[:-3])[0], previous), "not"]
    if word.tag in ("plural", "present") or word.entry.share("plural", "present") > 0.5:
        return [
            lemmas.get("present") or lemmas["plural"]
            if word.tag == "present"
            else lemmas.get("plural") or lemmas["present"]
        ]
    # Participles keep their form where they may be passive or adjectives: "is thanked", "bored", "boring".
    leading = not previous and (continues or "adj" not in lemmas)
    if word.tag == "aux" or (leading and word.entry.share("past", "ing") > (0.3 if continues else 0.6)):
        return [word.entry.verb]
    return [_SAME.get(word.lower, word.lower)]
