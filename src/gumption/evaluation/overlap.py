"""Word overlap between an output and its references: BLEU, ROUGE-L and CIDEr-D. All run from 0 upward."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from rapidfuzz.distance import LCSseq

Words = Sequence[str]
Gram = tuple[str, ...]
ORDERS = (1, 2, 3, 4)


@dataclass(frozen=True, slots=True)
class Matches:
    """What BLEU needs of one output. `found` counts its n-grams that the references have, from n = 1."""

    found: tuple[int, ...]
    length: int
    reference_length: int  # the closest to `length`; of two, the shorter


def matches(outputs: Iterable[Words], references: Sequence[Words], order: int) -> list[Matches]:
    most: list[Counter[Gram]] = [Counter() for _ in range(order)]
    for reference in references:
        for n, counts in enumerate(most, 1):
            counts |= _grams(reference, n)
    lengths = sorted(map(len, references))
    return [
        Matches(
            tuple((_grams(output, n) & counts).total() for n, counts in enumerate(most, 1)),
            len(output),
            min(lengths, key=lambda length: abs(length - len(output))),
        )
        for output in outputs
    ]


def sentence_bleu(match: Matches) -> float:
    """As NLTK's with smoothing method 1: no match counts as a tenth of one, unless no word matches."""
    if not match.found[0]:
        return 0.0
    precisions = [(found or 0.1) / max(match.length - n, 1) for n, found in enumerate(match.found)]
    return _bleu(precisions, match.length, match.reference_length)


def corpus_bleu(all_matches: Sequence[Matches], order: int) -> float:
    """As COCO-caption's: counts are pooled over the outputs, and not smoothed."""
    found = [sum(match.found[n] for match in all_matches) for n in range(order)]
    if not all(found):
        return 0.0
    return _bleu(
        [found[n] / sum(max(match.length - n, 0) for match in all_matches) for n in range(order)],
        sum(match.length for match in all_matches),
        sum(match.reference_length for match in all_matches),
    )


def rouge_l(output: Words, references: Sequence[Words]) -> float:
    """As COCO-caption's: the best precision and the best recall may come from different references."""
    common = [(LCSseq.similarity(output, reference), len(reference)) for reference in references]
    if not any(shared for shared, _ in common):
        return 0.0
    precision = max(shared for shared, _ in common) / len(output)
    recall = max(shared / length for shared, length in common if shared)
    beta = 1.2
    return (1 + beta**2) * precision * recall / (recall + beta**2 * precision)


class Cider:
    """CIDEr-D, from 0 to 10. An n-gram weighs less the more of `reference_sets` hold it."""

    def __init__(self, reference_sets: Sequence[Sequence[Words]]) -> None:
        self._sets = len(reference_sets)
        self._frequencies = Counter(
            gram
            for references in reference_sets
            for gram in {gram for reference in references for n in ORDERS for gram in _grams(reference, n)}
        )

    def __call__(self, output: Words, references: Sequence[Words]) -> float:
        total, sigma = 0.0, 6
        for n in ORDERS:
            ours = self._weights(output, n)
            for reference in references if ours else ():
                theirs = self._weights(reference, n)
                if product := sum(min(ours[g], theirs[g]) * theirs[g] for g in ours if g in theirs):
                    cosine = product / math.hypot(*ours.values()) / math.hypot(*theirs.values())
                    total += cosine * math.exp(-((len(output) - len(reference)) ** 2) / (2 * sigma**2))
        return 10 * total / len(ORDERS) / len(references)

    def _weights(self, words: Words, n: int) -> dict[Gram, float]:
        return {
            gram: count * math.log(self._sets / max(self._frequencies[gram], 1))
            for gram, count in _grams(words, n).items()
        }


def _grams(words: Words, n: int) -> Counter[Gram]:
    return Counter(tuple(words[start : start + n]) for start in range(len(words) - n + 1))


def _bleu(precisions: Sequence[float], length: int, reference_length: int) -> float:
    brevity = min(0.0, 1 - reference_length / length)
    return math.exp(brevity + fmean(map(math.log, precisions)))
