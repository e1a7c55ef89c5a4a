"""The papers' protocols: how each reads text, searches and measures."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from gumption.errors import GumptionError
from gumption.knowledge.wording import plain_object, tidy

METRICS = ("perplexity", "generation")

_MARKS = str.maketrans({**dict.fromkeys("—–―", "-"), **dict.fromkeys("’´", "'"), "…": "..."})
_CLITIC = r"'(?:s|m|d|re|ve|ll)\b|n't\b"
_SPACED_CLITIC = re.compile(r" ?' ?(?=(?:s|t|m|d|re|ve|ll)\b)")
_WORD = re.compile(rf"{_CLITIC} | (?:(?!n't\b)[^\W_])+ | (\S)(?:\ ?\1)*", re.VERBOSE)


def words(text: str) -> list[str]:
    """Lower-case words, clitics and runs of one mark, much as spaCy split them for the COMET paper.

    Spacing round marks is ignored, since GPT-1's tokeniser writes "isn't" back as "isn ' t".
    """
    text = _SPACED_CLITIC.sub("'", tidy(text).lower().translate(_MARKS))
    return [match[0].replace(" ", "") for match in _WORD.finditer(text)]


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """`split` gives the words by which two phrases are compared. `metrics` are those that its paper gives."""

    name: str
    split: Callable[[str], list[str]] = str.split
    lower_subjects: bool = False
    lower_objects: bool = False
    beams: int = 1
    output_per_tuple: bool = False  # a query counts once for each of its test tuples
    overlap: Literal["sentence", "corpus"] | None = None
    metrics: tuple[str, ...] = METRICS
    clean: bool = False

    def subject(self, text: str) -> str:
        return tidy(text.lower() if self.lower_subjects else text)

    def object(self, text: str) -> str:
        if self.clean:
            return plain_object(tidy(text))
        return tidy(text.lower() if self.lower_objects else text)

    def key(self, text: str) -> str:
        """Equal for phrases that count as the same."""
        return " ".join(self.split(text))


PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol(name="comet-atomic", split=words, lower_objects=True, beams=10, overlap="sentence"),
        Protocol(name="comet-conceptnet", lower_subjects=True, lower_objects=True, output_per_tuple=True),
        Protocol(name="atomic2020", overlap="corpus", metrics=("generation",)),
    )
}


def find_protocol(name: str, *, clean: bool = False) -> Protocol:
    if name not in PROTOCOLS:
        raise GumptionError(f"Unknown protocol {name!r}. Choose from {', '.join(PROTOCOLS)}.")
    return replace(PROTOCOLS[name], clean=clean)
