"""Project Gutenberg's header and footer, in a book or in many books joined end to end."""

import re
from collections.abc import Iterable, Iterator

from gumption.text.documents.splitting import Span

Mark = tuple[str, int, int]  # a key of `_MARKS`, and its span

REACH = 30_000  # characters; no header or licence is longer
_CREDIT = r"(?:Produced by|(?:This )?[Ee]-?text (?:was )?(?:prepared|produced)|Transcribed (?:from|by))"
_MARKS = {
    "header": re.compile(
        r"\*(?:\*\* ?START OF TH(?:E|IS) PROJECT GUTENBERG(?:[^*]{0,300}\*\*\*|.*)|END[ *]THE SMALL PRINT.*)"
        rf"(?:\s{{1,40}}{_CREDIT}.{{0,300}}(?:\n.{{1,100}}){{0,6}})?"
    ),
    "footer": re.compile(r"\n[ *]*+(?:End|END) (?i:of (?:the |this )?project gutenberg).*"),
    "last": re.compile(r"to hear about new eBooks\."),
}


def find_marks(block: str, offset: int) -> Iterator[Mark]:
    if "Gutenberg" not in block and "GUTENBERG" not in block:
        return
    found = [(*match.span(), kind) for kind, mark in _MARKS.items() for match in mark.finditer("\n" + block)]
    position = 0
    for start, end, kind in sorted(found):
        start = max(start - 1, position)
        if kind == "header":  # it opens with the project's name
            title = block.find("Project Gutenberg", max(position, start - REACH), start)
            start = max(block.rfind("\n", 0, start if title < 0 else title) + 1, position)
        position = end - 1
        yield kind, offset + start, offset + position


def body(marks: Iterable[Mark], length: int) -> tuple[Span, ...]:
    """The spans of a text that are neither header nor footer."""
    spans: list[Span] = []
    position, in_footer = 0, False
    for kind, start, end in [*marks, ("end", length, length)]:
        if kind != "last" or in_footer:
            if start > position and (not in_footer or start - position > REACH):
                spans.append((position, start))
            position, in_footer = end, kind == "footer"
    return tuple(spans)
