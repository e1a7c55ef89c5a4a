"""Parse raw sentences."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from gumption.encoders.encoder import Encoder
from gumption.encoders.heads import load_head
from gumption.errors import GumptionError
from gumption.lm.checkpoint import locate, read_json
from gumption.lm.cores import core_pool, worker_count
from gumption.lm.loading import Precision
from gumption.syntax.chart import best_spans
from gumption.syntax.inputs import Speller
from gumption.syntax.network import Scores, SpanHead
from gumption.syntax.spans import Chain, build
from gumption.syntax.tree import ROOT, Tree
from gumption.syntax.words import Word, split_words

BUNDLED = Path(__file__).parents[1] / "bundled" / "parser"
SETTINGS_FILE = "parser.json"
_FORMAT = 1
_HELD = 512  # sentences whose states are in memory at once
_BATCH_WORDS = 400  # for the head
_BREAKS = ({".", "!", "?", ";"}, {":", "--", "\u2014"}, {","})  # where to cut a long sentence, best first


@dataclass(frozen=True)
class Labels:
    """The names of the head's outputs."""

    tags: tuple[str, ...]
    chains: tuple[Chain, ...]

    @classmethod
    def read(cls, folder: Path) -> "Labels":
        path = folder / SETTINGS_FILE
        match read_json(path):
            case {"format": int(version)} if version > _FORMAT:
                raise GumptionError(f"{folder} was made by a later release. Upgrade gumption to use it.")
            case {"format": int(), "tags": [*tags], "phrases": [*phrases]}:
                return cls(tuple(map(str, tags)), tuple(tuple(str(chain).split()) for chain in phrases))
        raise GumptionError(f"{path} should hold a format number, and lists of tags and phrases.")

    def write(self, folder: Path) -> None:
        settings = {"format": _FORMAT, "tags": self.tags, "phrases": list(map(" ".join, self.chains))}
        (folder / SETTINGS_FILE).write_text(json.dumps(settings) + "\n", encoding="utf-8")


class Parser:
    """A constituency parser and tagger. A sentence's tree does not depend on the others in the call."""

    def __init__(self, encoder: Encoder, head: SpanHead, labels: Labels) -> None:
        self._encoder, self._head, self._labels = encoder, head, labels
        self._spell = Speller(encoder.tokenizer, encoder.context)

    @classmethod
    def open(
        cls, folder: str | Path | None = None, *, precision: Precision = "auto", device: str = "auto"
    ) -> "Parser":
        """The bundled parser, or one that `train_parser` made."""
        folder = locate(BUNDLED if folder is None else folder)
        labels = Labels.read(folder)
        encoder = Encoder(folder, precision=precision, device=device)
        head = SpanHead(encoder.width, len(labels.tags), len(labels.chains))
        load_head(head, folder)
        return cls(encoder, head.to(encoder.device), labels)

    @property
    def fingerprint(self) -> str:
        """Changes whenever the model does."""
        return self._encoder.fingerprint

    def parse(self, sentences: Sequence[str]) -> list[Tree]:
        """One tree a sentence, under ROOT, with offsets into it. With no words, ROOT has no children."""
        if isinstance(sentences, str):
            raise GumptionError("parse takes a list of sentences, not one string.")
        return self.parse_words([split_words(sentence) for sentence in sentences])

    def parse_words(self, sentences: Sequence[Sequence[Word]]) -> list[Tree]:
        """The same, for sentences that are already cut into words."""
        limit = self._spell.max_words
        parts = [(number, part) for number, words in enumerate(sentences) for part in _parts(words, limit)]
        order = sorted(range(len(parts)), key=lambda n: -len(parts[n][1]))
        parsed: dict[int, list[Tree]] = {}
        for first in range(0, len(order), _HELD):
            chosen = order[first : first + _HELD]
            parsed.update(zip(chosen, self._parse([parts[n][1] for n in chosen]), strict=True))
        children: list[list[Tree]] = [[] for _ in sentences]
        for n, (number, _) in enumerate(parts):
            children[number] += parsed[n]
        return [Tree.phrase(ROOT, nodes) for nodes in children]

    def _parse(self, parts: list[Sequence[Word]]) -> list[list[Tree]]:
        """`parts` come longest first, so the head's batches need little padding."""
        inputs = [self._spell([word.text for word in part]) for part in parts]
        states = self._encoder.map(
            [each.ids for each in inputs], lambda _, x: x, positions=[each.positions for each in inputs]
        )

        def work(first: int, last: int) -> list[list[Tree]]:
            with torch.inference_mode():
                scores = self._head(states[first:last], [each.shapes for each in inputs[first:last]])
                return decode(scores, self._labels, parts[first:last])

        cuts = [0]
        while cuts[-1] < len(parts):
            cuts.append(cuts[-1] + _BATCH_WORDS // len(parts[cuts[-1]]))
        with core_pool(worker_count()) as pool:
            return [nodes for batch in pool.map(work, cuts, cuts[1:]) for nodes in batch]


def decode(scores: Scores, labels: Labels, sentences: Sequence[Sequence[Word]]) -> list[list[Tree]]:
    """For each sentence, the children of its best tree's root."""
    tags, places = scores.tags.argmax(2).tolist(), tuple(each.cpu().numpy() for each in scores.spans)
    shape = len(sentences), len(tags[0]) + 1, len(tags[0]) + 1
    charts, choices = np.zeros(shape, np.float32), np.zeros(shape, np.intp)
    charts[places] = scores.labels.logsumexp(1).cpu().numpy()
    choices[places] = scores.labels.cpu().numpy().argmax(1)
    parsed = []
    for words, own, chart, choice in zip(sentences, tags, charts, choices, strict=True):
        size = len(words) + 1
        chart[0, len(words)] = 1  # one phrase holds the whole sentence
        spans = {span: labels.chains[choice[span]] for span in best_spans(chart[:size, :size])}
        leaves = [Tree(labels.tags[tag], (), *word) for tag, word in zip(own, words, strict=False)]
        parsed.append(build(_with_prepositions(leaves, spans), spans))
    return parsed


def _with_prepositions(leaves: list[Tree], spans: dict[tuple[int, int], Chain]) -> list[Tree]:
    """The head of a PP is no interjection, though GUM's speech teaches (PP (UH like) ...)."""
    innermost = {first: chain[-1] for (first, _), chain in sorted(spans.items(), reverse=True)}
    return [
        replace(leaf, label="IN") if leaf.label == "UH" and innermost.get(n) == "PP" else leaf
        for n, leaf in enumerate(leaves)
    ]


def _parts(words: Sequence[Word], limit: int) -> Iterator[Sequence[Word]]:
    """Runs of at most `limit` words, each cut after the strongest punctuation that is not near its start."""
    first = 0
    while len(words) - first > limit:
        ends = range(min(first + limit, len(words) - limit // 10), first + limit // 5, -1)
        last = next((end for marks in _BREAKS for end in ends if words[end - 1].text in marks), ends[0])
        yield words[first:last]
        first = last
    if words:
        yield words[first:]
