"""A detector judges one anchor at a time, from the encoder's states at the anchor and just after it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from gumption.encoders.encoder import Encoder
from gumption.encoders.heads import load_head
from gumption.lm.checkpoint import locate
from gumption.lm.loading import Precision
from gumption.similes.finding.chooser import Chooser
from gumption.similes.finding.layout import BUNDLED, VIEWS, Layout, view_of
from gumption.similes.finding.patterns import Candidate

_REACH = 200  # characters read on each side
_FOLLOWING = 4  # tokens after the anchor whose mean state the head reads
_TOKEN = re.compile(r"[^\W_]+(?:['-][^\W_]+)*|[,.;:!?()&$%-]")
_RESPELLINGS = (
    (re.compile(r"[’‘`]"), "'"),
    (re.compile(r" (?=n'?t\b|'(?:s|m|re|ve|ll|d)\b)"), ""),  # "do n't" in tokenised corpora
    (re.compile(r"(?<=\w) - (?=\w)"), "-"),
    (re.compile(r"--+|[—–]"), " , "),
    (re.compile(r"[.!…][.!… ]*"), ". "),
)


@dataclass(frozen=True, slots=True)
class Window:
    """The tokens round an anchor, and the positions that the head reads: the anchor's comes first."""

    ids: list[int]
    positions: list[int]


def _spelled(text: str) -> list[str]:
    """Words and marks, the same whatever the letter case, quotes, spacing and line breaks."""
    text = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    return _TOKEN.findall(text)


def context(candidate: Candidate, width: int) -> tuple[str, str, str]:
    """The text before the anchor, the anchor and the text after it: about `width` words in all."""
    sentence, start, end = candidate.sentence, candidate.start, candidate.end
    before = _spelled(sentence[max(0, start - _REACH) : start])[-(width * 3 // 5) :]
    after = _spelled(sentence[end : end + _REACH])[: width * 2 // 5]
    anchor = sentence[start:end].lower()
    anchor = {"s": "is", "re": "are", "m": "am"}.get(anchor, anchor)
    return " ".join(before), anchor, " ".join(after).partition(" .")[0]


def window(candidate: Candidate, tokenizer: Tokenizer, width: int) -> Window:
    before, anchor, after = context(candidate, width)
    encoding = tokenizer.encode(f"{before} {anchor} {after}".strip())
    ids, place = encoding.ids, encoding.char_to_token(len(before) + bool(before)) or 1
    first = max(1, place - 2 * width)  # words of many tokens
    ids, place = [ids[0], *ids[first : min(place + width, len(ids) - 1)], ids[-1]], place - first + 1
    return Window(ids, list(range(place, min(place + 1 + _FOLLOWING, len(ids)))))


class Head(nn.Linear):
    def __init__(self, width: int) -> None:
        super().__init__(2 * width, 1)

    def reset_parameters(self) -> None:
        for parameter in self.parameters():
            nn.init.zeros_(parameter)

    def logit(self, states: Tensor) -> Tensor:
        """`states` is [a window's positions, width]."""
        return (torch.cat([states[0], states[1:].mean(0)]) * self.weight[0]).sum() + self.bias[0]


class Detector:
    """One view's classifier, as `gumption similes train` writes it."""

    def __init__(
        self, folder: Path, *, width: int, precision: Precision = "auto", device: str = "auto"
    ) -> None:
        self.encoder = Encoder(folder, precision=precision, device=device)
        self._head, self._width = Head(self.encoder.width), width
        load_head(self._head, folder)
        self._head.to(self.encoder.device)

    def __call__(self, candidates: Sequence[Candidate]) -> list[float]:
        """The probability that each is a simile."""
        windows = [window(candidate, self.encoder.tokenizer, self._width) for candidate in candidates]
        return self.encoder.map(
            [each.ids for each in windows],
            lambda _, states: round(float(self._head.logit(states).sigmoid()), 4),
            positions=[each.positions for each in windows],
        )


class Detectors:
    """The classifiers of both views, and the topic chooser: the bundled ones, or those in a folder."""

    def __init__(
        self, folder: str | Path | None = None, *, precision: Precision = "auto", device: str = "auto"
    ) -> None:
        folder = locate(BUNDLED if folder is None else Path(folder))
        self.layout, self.chooser = Layout.read(folder), Chooser.open(folder)
        self._views = {
            view: Detector(locate(folder / view), width=self.layout.width, precision=precision, device=device)
            for view in VIEWS
        }

    @property
    def fingerprint(self) -> str:
        return " ".join(
            [
                str(self.layout.width),
                self.chooser.fingerprint,
                *(each.encoder.fingerprint for each in self._views.values()),
            ]
        )

    def __call__(self, candidates: Sequence[Candidate]) -> list[float]:
        """The probability that each is a simile: 0 where the pattern rules it out."""
        found: dict[Candidate, float] = {}
        for view, detector in self._views.items():
            chosen = [each for each in candidates if each.plausible and view_of(each.pattern) == view]
            found.update(zip(chosen, detector(chosen), strict=True))
        return [found.get(each, 0.0) for each in candidates]
