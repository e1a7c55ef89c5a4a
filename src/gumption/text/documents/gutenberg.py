"""Project Gutenberg's header and footer, in a book or in many books joined end to end."""

import re
from collections.abc import Iterable, Iterator

from gumption.text.documents.splitting import Span

Mark = tuple[str, int, int]  # a group of `_MARK`, and its span

REACH = 30_000  # characters; no header or licence is longer
_CREDIT = r"(?:Produced by|(?:This )?E-?text (?:was )?(?:prepared|produced)|Transcribed (?:from|by))"
_MARK = re.compile(
    rf"""\n[ ]*+(?=[*Es])(?:
      (?P<start>(?:\*\*\*[ ]?START[ ]OF[ ]TH(?:E|IS)[ ]PROJECT[ ]GUTENBERG(?:[^*]{{0,300}}\*\*\*|.*)
                  |\*END[ *]THE[ ]SMALL[ ]PRINT.*)
                (?:\s{{1,40}}{_CREDIT.replace(" ", "[ ]")}.*(?:\n.*\S.*){{0,6}})?)
    | (?P<end>(?:\*\*\*[ ]?)?(?:End|END)[ ](?i:of[ ](?:the[ ]|this[ ])?project[ ]gutenberg).*)
    | (?P<last>subscribe[ ]to[ ]our[ ]email[ ]newsletter[ ]to[ ]hear[ ]about[ ]new[ ]eBooks.*))""",
    re.VERBOSE,
)


def find_marks(block: str, offset: int) -> Iterator[Mark]:
    for match in _MARK.finditer("\n" + block):
        yield str(match.lastgroup), offset + match.start(), offset + match.end() - 1


def body(marks: Iterable[Mark], length: int) -> tuple[Span, ...]:
    """The spans of a text that are neither header nor footer."""
    spans: list[Span] = []
    position, in_footer = 0, False
    for kind, start, end in [*marks, ("eof", length, length)]:
        if kind == "last" and not in_footer:
            continue
        if start - position > REACH or not (in_footer or kind == "start"):
            spans.append((position, start))
        position, in_footer = end, kind == "end"
    return tuple(spans)
