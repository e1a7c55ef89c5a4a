"""NearestNeighbor: answer with the objects of the most similar training subject."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gumption.graph.triples import Triple
from gumption.knowledge.decoding import Decoding
from gumption.knowledge.prompts import Query
from gumption.knowledge.records import Candidate
from gumption.knowledge.wording import tidy
from gumption.lm.checkpoint import read_json
from gumption.text.phrases import is_none, phrase_key, repeats

FILE = "neighbors.json"  # subject -> relation -> object -> how often the seed has it


def write_neighbors(folder: Path, triples: Iterable[Triple]) -> None:
    graph: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for triple in triples:
        graph[tidy(triple.subject)][triple.relation][tidy(triple.object)] += 1
    (folder / FILE).write_text(json.dumps(graph, ensure_ascii=False), encoding="utf-8")


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W_]+", text.casefold()))


class Neighbors:
    """Similarity is the cosine of TF-IDF vectors. Of equally similar subjects, the seed's first wins."""

    def __init__(self, folder: Path) -> None:
        self._graph: dict[str, dict[str, dict[str, int]]] = read_json(folder / FILE)
        self._subjects = list(self._graph)
        bags = list(map(_words, self._subjects))
        spread = Counter(word for bag in bags for word in bag)
        self._idf = {word: 1 + math.log(len(bags) / count) for word, count in spread.items()}
        weights: dict[str, dict[int, float]] = defaultdict(dict)
        having: dict[str, list[int]] = defaultdict(list)
        for row, bag in enumerate(bags):
            norm = math.hypot(*(count * self._idf[word] for word, count in bag.items()))
            for word, count in bag.items():
                weights[word][row] = count * self._idf[word] / norm
            for relation in self._graph[self._subjects[row]]:
                having[relation].append(row)
        self._postings = {w: (np.array(list(d)), np.array(list(d.values()))) for w, d in weights.items()}
        self._having = {relation: np.array(rows) for relation, rows in having.items()}
        self._similarities = lru_cache(2)(self._compare)  # a subject's relations are asked together

    def nearest(self, subject: str, relation: str) -> str:
        """The most similar subject that has `relation`."""
        if relation in self._graph.get(subject, ()):
            return subject
        rows = self._having[relation]
        return self._subjects[int(rows[self._similarities(subject)[rows].argmax()])]

    def answer(self, query: Query, decoding: Decoding) -> tuple[tuple[Candidate, ...], float]:
        """The commonest objects, and "none", each with its share of the neighbour's tuples."""
        objects = self._graph[self.nearest(query.wording.subject, query.relation)][query.relation]
        counts: Counter[str] = Counter()
        for text, count in objects.items():
            counts[query.wording.to_user(text)] += count
        total = counts.total()
        kept: dict[str, Candidate] = {}
        for text, count in counts.most_common():
            if decoding.raw or not (is_none(text) or repeats(query.subject, text)):
                kept.setdefault(text if decoding.raw else phrase_key(text), Candidate(text, count / total))
        none = sum(count for text, count in counts.items() if is_none(text))
        return tuple(kept.values())[: decoding.count], none / total

    def _compare(self, subject: str) -> NDArray[np.float64]:
        """The similarity of every training subject, times the length of this one's vector."""
        similarities = np.zeros(len(self._subjects))
        for word, count in _words(subject).items():
            if word in self._postings:
                rows, weights = self._postings[word]
                similarities[rows] += count * self._idf[word] * weights
        return similarities
