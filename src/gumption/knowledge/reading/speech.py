"""Telling what is said from what is narrated."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gumption.text.documents.splitting import SPEAKER
from gumption.text.lexicon import listed, look_up

_OPEN = re.compile(r"""(?:^|(?<=[,:;—–.!?-]))\s*(["“«]|['‘](?![Tt](?:is|was|were|will)\b|em\b))(?=\s*\S)""")
_CLOSE = {
    **dict.fromkeys('"“«', re.compile('["”»]')),
    **dict.fromkeys("'‘", re.compile(r"(?<=[.,!?;:—…-])['’]|['’](?=[,.;](?:\s|$))")),
}
_INVERTED = re.compile(
    r"([a-z]+) (s?he\b|I\b|(?:the|his|her|my) (?:old |young |little )?\w+"
    r"|(?:(?:Mrs?\.|Ms\.|Dr\.|[A-Z][\w-]*) ?)+)"
)
_QUESTION = re.compile(r"""\?[\s!?"”’')]*$""")


@dataclass(frozen=True)
class Voices:
    """One sentence as narration and as speech; either may be empty. `label` is the "Ana" of "Ana: ..."."""

    narration: str
    speech: str
    label: str = ""


def is_question(text: str) -> bool:
    return bool(_QUESTION.search(text))


def label_of(sentence: str) -> str:
    return match[1] if (match := SPEAKER.match(sentence)) else ""


def voices(paragraph: Sequence[str], labels: frozenset[str]) -> Iterator[Voices]:
    """A quotation, or the turn of one of the speakers in `labels`, may run over several sentences."""
    label, quote = "", ""
    for sentence in paragraph:
        if (found := label_of(sentence)) in labels:
            label, sentence = found, sentence[len(found) + 1 :]
        parts: tuple[list[str], list[str]] = ([], [])
        position = 0
        while mark := (_CLOSE[quote] if quote else _OPEN).search(sentence, position):
            parts[bool(quote)].append(sentence[position : mark.start()])
            position, quote = mark.end(), "" if quote else mark[1]
        parts[bool(quote)].append(sentence[position:])
        narration, speech = (" ".join(" ".join(each).split()).strip(",;:—- ") for each in parts)
        if label:  # what a speaker quotes is somebody else's
            yield Voices("", narration, label)
        else:
            yield Voices(_upright(narration) if speech else narration, speech)


def _upright(tag: str) -> str:
    """ "said Tom" as "Tom said"."""
    match = _INVERTED.match(tag)
    if match and look_up(match[1]).verb in listed("says"):
        return f"{match[2].strip()} {match[1]} {tag[match.end() :].strip()}".replace(" ,", ",").strip()
    return tag
