"""Subjects drawn from real data, for the benchmarks."""

import gzip
import random
import re
from dataclasses import dataclass
from pathlib import Path

from gumption import read_triples
from gumption.knowledge.relations import ATOMIC


@dataclass(frozen=True)
class Workload:
    name: str
    subjects: list[str]
    relations: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.subjects) * len(self.relations)

    def head(self, queries: int) -> "Workload":
        return Workload(self.name, self.subjects[: -(-queries // len(self.relations))], self.relations)


def book_sentences(data: Path, count: int, seed: int) -> list[str]:
    """Distinct sentences of 5 to 40 words, from the middle of books drawn at random."""
    generator = random.Random(seed)
    books = sorted((data / "books").glob("*.txt.gz"))
    sentences: dict[str, None] = {}
    while len(sentences) < count:
        text = gzip.decompress(generator.choice(books).read_bytes()).decode()
        middle = " ".join(text[len(text) // 4 : len(text) // 2].split())
        found = [s for s in re.split(r"(?<=[a-z]{3}[.!?]) ", middle)[1:-1] if 5 <= len(s.split()) <= 40]
        sentences |= dict.fromkeys(generator.sample(found, min(len(found), 1 + count // 200)))
    return list(sentences)[:count]


def workloads(data: Path, queries: int, seed: int) -> list[Workload]:
    def subjects(path: str) -> list[str]:
        found = sorted({triple.subject for triple in read_triples(data / "graphs" / path)})
        return random.Random(seed).sample(found, len(found))

    everything = [
        Workload("events", subjects("atomic/v4_atomic_tst.csv"), ATOMIC),
        Workload(
            "sentences",
            book_sentences(data, queries, seed),
            ("xIntent", "xNeed", "xEffect", "xReact", "xWant"),
        ),
        Workload("concepts", subjects("conceptnet100k/test.txt"), ("IsA", "UsedFor", "AtLocation")),
    ]
    return [workload.head(queries) for workload in everything]
