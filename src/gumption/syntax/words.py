"""Cut raw text into words as the treebanks do, keeping each word's place."""

import re
from typing import NamedTuple

_MARKS = "\u0300-\u036f\u0900-\u0963\u00ad\u200c\u200d"  # accents, vowel signs, joiners: part of a word
_LETTER = rf"(?:[^\W_]|[{_MARKS}])"
_APOSTROPHE = "['\u2019\u02bc]"
_TITLES = (
    "mr|mrs|ms|messrs|mme|mlle|dr|prof|st|mt|jr|sr|capt|lieut|lt|sgt|vs|etc|viz|inc|corp|ltd|esq|vol|pp|ph\\.d"
    "|(?-i:Rev|Gen|Col|Maj|Gov|Sen|Rep|Hon|Co|Jan|Feb|Aug|Sept|Oct|Nov|Dec)"
)
_PREFIXES = "non|re|cross|co|pro|anti|pre|mid|e|post|counter|semi|mini|inter|sub|multi|un|ex|de|neo|a"
_WORD = re.compile(
    rf"""
      (?:https?://|www\.)[^\s<>"\u201d]*[\w/]
    | \w[\w.+-]{{0,63}}@\w[\w-]*(?:\.\w[\w-]*)+
    | (?:(?:{_TITLES})|[a-z](?:\.[a-z]){{1,8}}|(?-i:[A-HJ-Z]))\.(?!\.)(?=[\W_]{{0,20}}\w)  # not a last stop
    | [a-z](?:\.[a-z]){{1,8}}\b
    | \d+(?:[.,:/]\d+)+(?:s|st|nd|rd|th)?
    | (?<!\w){_APOSTROPHE}(?:t(?=(?:is|was|were|will|would)\b)|(?:em|til|cause|s|re|ve|ll|d|m|\d0s)\b)
    | (?P<plain>
        (?:(?:{_PREFIXES})-(?=[^\W_])|to-(?=(?:day|night|morrow)\b))?
        {_LETTER}+(?:(?:{_APOSTROPHE}|(?-i:(?<=[A-Z])&(?=[A-Z]))){_LETTER}+)*
        (?:(?<=[a-z]{{2}}in){_APOSTROPHE}(?=[\s,]))?
      )
    | \.(?:\ ?\.)+ | [-\u2014]{{2,}} | [?!]+ | \*+ | `` | ''
    | [^\s_\x00-\x1f\x7f\u200b\ufeff\ufe0f]\ufe0f?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_CLITIC = re.compile(
    rf"(?<=.)(?:n{_APOSTROPHE}t|{_APOSTROPHE}(?:s|re|ve|ll|d|m))(?={_APOSTROPHE}|$)"
    r"|(?<=^can)not$|(?<=^gon|^wan)na$|(?<=^got)ta$|(?<=^i)m$|(?<=^i)ve$"
    r"|(?:(?<=^do|^is|^ca|^ai)|(?<=^did|^was|^are|^has)|(?<=^does|^have|^were)|(?<=^could|^would))nt$",
    re.IGNORECASE,
)


class Word(NamedTuple):
    text: str
    start: int
    end: int


def split_words(text: str) -> list[Word]:
    """Clitics and most hyphens are words of their own. The marks of _italics_ are left out."""
    words = []
    for match in _WORD.finditer(text):
        start, end = match.span()
        cuts = [start + clitic.start() for clitic in _CLITIC.finditer(match[0])] if match["plain"] else []
        if " " in match[0]:  # ". . ."
            words.append(Word(match[0].replace(" ", ""), start, end))
        else:
            words += (Word(text[a:b], a, b) for a, b in zip([start, *cuts], [*cuts, end], strict=True))
    return words
