"""Splitting text into words that remember where they stand."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from gumption.text.lexicon import Entry, look_up

PLACEHOLDERS = ("PersonX", "PersonY", "PersonZ")
_PLACEHOLDER = re.compile(r"(?<![A-Za-z])person[ _]?([xyz])(['’]?s)?(?![A-Za-z]|-ray)", re.IGNORECASE)
_LETTERS = r"[^\W_](?:[^\W_]|[\u0300-\u036f])*+"
_CLITIC = r"(?:s|m|re|ve|ll|d)(?![^\W_])"
_WORD = re.compile(
    rf"""https?://\S+ | www\.\S+ | [@\#]\w+
    | (?:[a-z]\.){{2,}}+                                     # i.e., U.S.
    | (?<=[\w\u0300-\u036f])(?:\ ?['’]|\ ’\ ){_CLITIC}   # also spaced, as in tokenised corpora
    | \b(?:i(?=(?:m|ve)\b) | (?:you|they)(?=[rv]e\b)) | (?<=\w)(?:m|[rv]e)\b   # im, youre
    | {_LETTERS}(?:(?:[-@&]|['’](?!{_CLITIC})|\.(?=(?:com|org|net)\b)){_LETTERS})*+(?:\ n['’]t|\ ['’]\ t\b)?
    | \S""",
    re.VERBOSE | re.IGNORECASE,
)
_OPENERS = frozenset(".!?…:;\"“‘'([—–-*_&")


@dataclass(slots=True)
class Word:
    """A word, clitic ("'s") or mark. `first` says that a capital here may only be opening a sentence."""

    text: str
    lower: str
    start: int
    end: int
    entry: Entry
    first: bool = False
    clitic: bool = False

    @property
    def tag(self) -> str:
        return self.entry.tag


_EDGE = Word("", "", 0, 0, Entry("mark", {}, {}))


class Words(list[Word]):
    """The words of a text."""

    def __init__(self, text: str) -> None:
        first = True
        for match in _WORD.finditer(text):
            lower = match[0].lower().replace("’", "'").replace(" ", "")
            if lower in ("m", "ve", "re", "ll") and self.at(len(self) - 1).lower in (
                "i",
                "you",
                "we",
                "they",
            ):
                lower = "'" + lower
            entry, clitic = look_up(lower), len(lower) > 1 and lower[0] == "'"
            self.append(Word(match[0], lower, match.start(), match.end(), entry, first, clitic))
            emoji = entry.tag == "mark" and lower > "\u2190"
            first = lower in _OPENERS or lower[0] in "@#" or emoji or (first and entry.tag == "mark")

    def at(self, index: int) -> Word:
        """The word at `index`, or an empty mark beyond either end."""
        return self[index] if 0 <= index < len(self) else _EDGE

    def past_adverbs(self, index: int) -> int:
        """The first position from `index` that holds no adverb, looking only a few words on."""
        limit = index + 4
        while index < limit and (
            self.at(index).tag == "adv" or self.at(index).lower in ("all", "both", "so")
        ):
            index += 1
        return index


def rewrite(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """Apply (start, end, replacement) edits; of two that overlap, the earlier wins."""
    pieces, position = [], 0
    for start, end, replacement in sorted(edits):
        if start >= position:
            pieces += [text[position:start], replacement]
            position = end
    return "".join(pieces) + text[position:]


def spell_placeholders(text: str) -> str:
    """Write "person x", "personx" and the like as "PersonX"."""
    return _PLACEHOLDER.sub(lambda match: f"Person{match[1].upper()}" + ("'s" if match[2] else ""), text)
