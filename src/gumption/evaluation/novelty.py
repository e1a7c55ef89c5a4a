"""How much of what was generated is absent from the training graph, and how far from it."""

from collections import defaultdict
from collections.abc import Container, Sequence
from functools import cache

from rapidfuzz.distance import Levenshtein

from gumption.evaluation.measures import Figures, Tuple, generated, percent
from gumption.evaluation.protocols import Protocol, words
from gumption.evaluation.queries import Key, Query
from gumption.evaluation.report import Distance
from gumption.evaluation.systems import spellings
from gumption.knowledge.relations import Relations
from gumption.text.lexicon import listed

_STOP_CLASSES = ("det", "poss", "pron", "wh", "prep", "conj", "aux")
_STEPS = 10


class Novelty:
    """COMET's N/T sro, N/T o and N/U o, as percentages. An empty output makes no tuple and is left out."""

    def __init__(self, queries: Sequence[Query], protocol: Protocol, train: Sequence[Query]) -> None:
        self._protocol, self._key = protocol, cache(protocol.key)
        names = spellings(Relations({q.relation for q in queries}), {q.relation for q in train})
        self._neighbours: dict[Key, set[str]] = defaultdict(set)
        for query in train:
            key = self._key(query.subject), names.get(query.relation, query.relation)
            self._neighbours[key].update(map(self._key, query.references))
        self._objects = set[str]().union(*self._neighbours.values())

    def __call__(self, queries: Sequence[Query]) -> Figures:
        rows = self._rows(queries)
        if not (objects := [object_ for _, object_, _ in rows]):
            return {}
        return {
            "novel_triples": percent(object_ not in neighbours for _, object_, neighbours in rows),
            "novel_objects": percent(object_ not in self._objects for object_ in objects),
            "novel_unique_objects": percent(object_ not in self._objects for object_ in set(objects)),
        }

    def distances(self, queries: Sequence[Query], accepted: Container[Tuple] | None) -> tuple[Distance, ...]:
        """The paper's Figure 4, over the novel tuples whose subject and relation have objects in training."""
        nearest = [
            (each, min(edit_distance(object_, other) for other in neighbours))
            for each, object_, neighbours in self._rows(queries)
            if neighbours and object_ not in neighbours
        ]
        points = []
        for step in range(_STEPS + 1) if nearest else ():
            far = [each for each, distance in nearest if distance >= step / _STEPS]
            score = percent(each in accepted for each in far) if far and accepted is not None else None
            points.append(Distance(step / _STEPS, len(far), 100 * len(far) / len(nearest), score))
        return tuple(points)

    def _rows(self, queries: Sequence[Query]) -> list[tuple[Tuple, str, set[str]]]:
        """Each generated tuple, its object's key, and the training objects of its subject and relation."""
        return [
            ((subject, relation, object_), self._key(object_), self._neighbours[self._key(subject), relation])
            for subject, relation, object_ in generated(queries, self._protocol)
            if object_
        ]


def edit_distance(first: str, second: str) -> float:
    """Edits of words other than stop words, over the length of the longer phrase: from 0 to 1."""
    one, other = ([w for w in words(text) if w.isalnum() and w not in _stops()] for text in (first, second))
    return Levenshtein.distance(one, other) / max(len(one), len(other), 1)


@cache
def _stops() -> frozenset[str]:
    return frozenset(("be", "been", "being")).union(*(listed(f"tag_{name}") for name in _STOP_CLASSES))
