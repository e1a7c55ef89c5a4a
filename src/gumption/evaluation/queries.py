"""A test graph as queries: each subject and relation once, with all its objects."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from gumption.errors import GumptionError
from gumption.evaluation.protocols import Protocol
from gumption.graph.readers import read_triples
from gumption.graph.triples import Triple

Part = str | Path | Triple | tuple[str, str, str]
Graph = str | Path | Iterable[Part]  # a file, or any number of files and tuples
Key = tuple[str, str]  # subject, relation


@dataclass(frozen=True, slots=True)
class Query:
    """`references` are the graph's objects, with repeats. `outputs` are the system's, best first."""

    subject: str
    relation: str
    references: tuple[str, ...]
    outputs: tuple[str, ...] = ()

    @property
    def key(self) -> Key:
        return self.subject, self.relation


def parts_of(graph: Graph) -> list[Part]:
    return [graph] if isinstance(graph, str | Path) else list(graph)


def read_queries(parts: Sequence[Part], protocol: Protocol, skipped: Counter[str]) -> list[Query]:
    """The tuples not labelled false, written as the protocol has them."""
    objects: dict[Key, list[str]] = defaultdict(list)
    for triple in _triples(parts):
        if triple.label is False:
            skipped["false_tuples"] += 1
        else:
            objects[protocol.subject(triple.subject), triple.relation].append(protocol.object(triple.object))
    if not objects:
        files = ", ".join(str(part) for part in parts if isinstance(part, str | Path))
        raise GumptionError(f"There are no true tuples in {files or 'the graph'}.")
    return [Query(*key, tuple(references)) for key, references in objects.items()]


def sample_subjects(queries: Iterable[Query], count: int | None, seed: int) -> set[str]:
    """The same subjects whatever the order of the file. None means all."""
    subjects = sorted({query.subject for query in queries})
    if count is not None and count < 1:
        raise GumptionError(f"The sample must hold at least one subject, not {count}.")
    random.Random(seed).shuffle(subjects)
    return set(subjects[:count])


def by_relation(queries: Iterable[Query]) -> dict[str, list[Query]]:
    groups = defaultdict(list)
    for query in queries:
        groups[query.relation].append(query)
    return dict(sorted(groups.items()))


def _triples(parts: Sequence[Part]) -> Iterator[Triple]:
    for number, part in enumerate(parts, 1):
        if isinstance(part, str | Path):
            yield from read_triples(part)
        elif isinstance(part, Triple):
            yield part
        elif isinstance(part, Sequence) and len(part) == 3 and all(isinstance(text, str) for text in part):
            yield Triple(*part)
        else:
            raise GumptionError(f"Item {number} is neither a file nor three strings: {part!r:.60}")
