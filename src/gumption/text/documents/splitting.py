"""Where paragraphs and sentences start and end. Every function gives (start, end) offsets."""

import re
from collections.abc import Iterator
from itertools import pairwise

import sentencex

Span = tuple[int, int]

MAX_SENTENCE = 2_000  # characters
MAX_PARAGRAPH = 50_000
WRAP = 130  # a longer line was not wrapped by an editor
SPEAKER = re.compile(r"((?:[A-Z][\w.'’-]{0,24} ){0,2}(?:[^\W\da-z][\w'’-]{0,24}|\d{1,2})): +(?=\S)")

_GAP = re.compile(r"\n(?:[^\S\n]*+\n)++")
_LINE = re.compile(r"\S[^\n]*")
_ITEM = re.compile(rf"{SPEAKER.pattern}|[-*•] |\d{{1,3}}[.)] [A-Z]")
_HEADING = re.compile(r"(?i:chapter|book|part|act|scene|canto) (?:\d+|[IVXLC]+\b|[A-Z]).{0,60}|[^a-z]{1,50}")
_STOPS, _CLOSERS, _OPENERS = ".!?…。！？", "\"”’'_*)]»", "\"“‘’'_*«("
# sentencex never splits inside quotation marks or brackets, so it is shown the text without these marks.
_MARKS = re.compile(r"""["“”‘’'_*«»()](?:(?<!['’])|(?!\w)|(?<!\w.))""")
_SPEECH_TAG = re.compile(
    r"(?:(?:[A-Z][\w.]* ){1,3})(?:\w+ly )?(?:said|says|ask(?:ed|s)|cried|repli(?:ed|es)|answered|shouted"
    r"|whispered|exclaimed|demanded|called|muttered|murmured|[ie]nquired|repeated|yelled|added)"
    r"(?: \w+ly| him| her| me| them| again)?[.,;]"
)


def runs(text: str, start: int, end: int) -> Iterator[Span]:
    """The stretches between blank lines."""
    for gap in _GAP.finditer(text, start, end):
        yield start, gap.start()
        start = gap.end()
    yield start, end


def lines(text: str, start: int, end: int) -> list[Span]:
    """The lines that are not blank, without their indents."""
    return [line.span() for line in _LINE.finditer(text, start, end)]


def paragraphs(text: str, start: int, end: int) -> Iterator[Span]:
    """The paragraphs of a run. Most runs are one: a wrapped paragraph or a stanza."""
    spans = lines(text, start, end)
    if not spans:
        return
    start = spans[0][0]
    if len(spans) > 1:
        rows = [text[a:b].rstrip() for a, b in spans]
        for index in _breaks(rows):
            yield from bounded(text, start, spans[index - 1][1], MAX_PARAGRAPH)
            start = spans[index][0]
    yield from bounded(text, start, spans[-1][1], MAX_PARAGRAPH)


def _breaks(rows: list[str]) -> Iterator[int]:
    """The lines that open a new paragraph, although no blank line comes before them."""
    ends = [row.rstrip(_CLOSERS)[-1:] or "." for row in rows]
    stops = sum(end in _STOPS for end in ends[:-1])
    unwrapped = max(map(len, rows)) > WRAP
    stopped = len(rows) > 3 and stops >= 0.7 * (len(rows) - 1)
    # Verse has some punctuation at its line ends; titles and lists of bare sentences have none.
    bare = all(end.isalnum() for end in ends) and len({row[0].islower() for row in rows}) == 1
    listed = _ITEM.match(rows[0])
    for index, (above, row) in enumerate(pairwise(rows), 1):
        closed = ends[index - 1] in _STOPS
        if (
            bare
            or ((unwrapped or stopped) and (closed or not row[0].islower() or len(above) < WRAP / 2))
            or ((listed or closed or above[-1] == ":") and _ITEM.match(row))
            or (index == 1 and not row[0].islower() and _HEADING.fullmatch(above))
        ):
            yield index


def sentences(paragraph: str) -> Iterator[Span]:
    """The sentences of a paragraph whose line breaks have been turned into spaces."""
    start = 0
    for boundary in sentencex.get_sentence_boundaries("en", _MARKS.sub(" ", paragraph))[1:]:
        cut = boundary["start_index"]
        while cut > start and paragraph[cut - 1] in _OPENERS:
            cut -= 1
        before = paragraph[max(start, cut - 40) : cut].rstrip()
        if before and _ends_sentence(before, paragraph[cut - 1], paragraph[cut : cut + 80]):
            yield from bounded(paragraph, start, cut, MAX_SENTENCE)
            start = cut
    yield from bounded(paragraph, start, len(paragraph), MAX_SENTENCE)


def _ends_sentence(before: str, gap: str, after: str) -> bool:
    if not gap.isspace():
        return gap in "。！？"
    if before[-1] == ".":
        return True
    if after[:1].islower():  # "Oh! no", and `"Who?" he asked`; but some writers use no capitals at all
        return before[-1] in "!?" and before.islower() and after.islower()
    return not (before[-1] in _CLOSERS and before[-2:-1] != "." and _SPEECH_TAG.match(after))


def bounded(text: str, start: int, end: int, limit: int) -> Iterator[Span]:
    """The span, in pieces of at most `limit` characters."""
    while end - start > limit:
        cut = last_break(text, start + limit // 2, start + limit)
        yield start, cut
        start = cut
    yield start, end


def last_break(text: str, start: int, end: int) -> int:
    """The best place to cut the text between two offsets."""
    for mark in ("\n\n", ".\n", ". ", "\n", "; ", ", ", " "):
        if (found := text.rfind(mark, start, end)) >= 0:
            return found + len(mark)
    return end
