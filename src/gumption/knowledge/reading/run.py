"""Reading documents into a knowledge base."""

import hashlib
import json
import logging
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass
from itertools import groupby, islice
from pathlib import Path
from typing import IO, Any

from gumption.batches import batched
from gumption.errors import GumptionError
from gumption.graph.edges import COLUMNS, Edge, Kind
from gumption.graph.files import run_job
from gumption.graph.report import Summary
from gumption.graph.spelling import storable
from gumption.graph.store import Graph
from gumption.graph.writer import Writer, checked_threshold
from gumption.jobs.journal import Progress
from gumption.knowledge.growing.candidates import Grower
from gumption.knowledge.growing.run import model_name
from gumption.knowledge.model import load
from gumption.knowledge.reading.answers import Answer
from gumption.knowledge.reading.events import Scene
from gumption.knowledge.reading.reader import THRESHOLD, Parses, Reader
from gumption.knowledge.reading.story import scenes
from gumption.text.documents import Corpus, Sentence, read_documents

logger = logging.getLogger(__name__)

TAKES_PART_IN, INVOLVES = "TakesPartIn", "Involves"
# An edge carries its latest sentence, for exports. The table of evidence has them all.
READ = Kind(
    columns={**COLUMNS, "relevance": "real", "sentence": "text", "document": "text", "start": "integer"}
)
BATCH_SENTENCES = 48


@dataclass(frozen=True, kw_only=True)
class ReadingSummary(Summary):
    documents: int
    duplicates: int  # documents that were given again, and read once
    unreadable: list[str]


def read(
    documents: str | Path | Iterable[str | Path],
    output: str | Path,
    *,
    model: Grower | str | Path | None = None,
    parser: Parses | str | Path | None = None,
    column: str | None = None,
    relations: Iterable[str] | None = None,
    k: int = 2,
    min_plausibility: float | None = None,
    min_relevance: float | None = None,
    device: str = "auto",
    overwrite: bool = False,
    progress: Progress | None = None,
) -> ReadingSummary:
    """Write the knowledge base `output`: the people, events and concepts of the documents, and what follows.

    Each event and concept gets at most `k` objects a relation, and every edge is linked to its sentences.
    After an interruption, the same call carries on to the same graph.
    """
    threshold = checked_threshold(THRESHOLD if min_plausibility is None else min_plausibility)
    corpus = read_documents(documents, column=column, unique=True)
    report = progress or (lambda done, total: None)
    with tempfile.TemporaryFile("w+", encoding="ascii") as spool:
        total, digest = _spool(corpus, spool)
        if model is None or isinstance(model, str | Path):
            model = load(model, device=device)
        reader = Reader.open(
            model, parser=parser, relations=relations, k=k, min_relevance=min_relevance, device=device
        )
        settings = {"job": "read", "documents": digest, **reader.settings}
        with run_job(
            output, settings, kind=READ, inputs=map(Path, corpus.files), overwrite=overwrite
        ) as writer:
            with writer.transaction():
                writer.set_threshold(threshold)
            (done,) = writer.database.execute("SELECT count(*) FROM sentences").fetchone()
            waiting = _scenes(spool, reader.parser, done)
            report(done, total)
            for batch in batched(waiting, BATCH_SENTENCES):
                _store(writer, batch, reader, model_name(model))
                report(done := done + len(batch), total)
    summary = Graph.open(output).summary()
    if not summary.edges:
        logger.warning("Found no events or concepts. The parser reads English sentences.")
    unreadable = [each.path for each in corpus.unreadable]
    return ReadingSummary(
        **vars(summary), documents=corpus.documents, duplicates=corpus.duplicates, unreadable=unreadable
    )


def _spool(corpus: Corpus, spool: IO[str]) -> tuple[int, str]:
    """Read the input once, since a pipe cannot be read again. Return its count of sentences, and a digest."""
    count, digest = 0, hashlib.sha256()
    for document in corpus:
        for sentence in document.sentences():
            spool.write(line := json.dumps([document.digest, *astuple(sentence)]) + "\n")
            digest.update(line.encode())
            count += 1
    if not count:
        raise GumptionError(
            f"there is no text in {corpus.files[0] if len(corpus.files) == 1 else 'these files'}"
        )
    spool.seek(0)
    return count, digest.hexdigest()[:16]


def _scenes(spool: IO[str], parser: Parses, done: int) -> Iterator[tuple[str, Scene]]:
    """Each scene after the first `done`, with its document's digest.

    A document that was left midway is parsed again from its start, to learn who is who.
    """
    counts = Counter(json.loads(line)[0] for line in islice(spool, done + 1))
    unfinished = next(reversed(counts)) if counts.total() > done else None
    spool.seek(0)
    for digest, rows in groupby(map(json.loads, spool), lambda row: row[0]):
        if digest == unfinished or digest not in counts:
            found = scenes((Sentence(*row[1:]) for row in rows), parser.parse)
            yield from ((digest, scene) for scene in islice(found, max(counts[digest] - 1, 0), None))


def _store(writer: Writer, batch: list[tuple[str, Scene]], reader: Reader, model: str) -> None:
    progress = writer.get("progress") or {"asked": 0, "dropped": {}}
    dropped = Counter[str](progress["dropped"])
    answers = reader.answer([scene for _, scene in batch], dropped)
    with writer.transaction():
        for (digest, scene), found in zip(batch, answers, strict=True):
            sentence = scene.sentence
            known = writer.database.execute("SELECT id FROM documents WHERE digest = ?", (digest,)).fetchone()
            document = known[0] if known else writer.add_document(sentence.document, digest)
            number = writer.add_sentence(document, sentence.start, sentence.end, sentence.text)
            writer.add(edges := list(_edges(scene, found, model)))
            writer.link((edge, number, edge.extras.get("relevance")) for edge in edges)
            progress["asked"] += len(scene.events) + len(scene.concepts)
        writer.set("progress", progress | {"dropped": dict(sorted(dropped.items()))})


def _edges(scene: Scene, answers: list[Answer], model: str) -> Iterator[Edge]:
    sentence = scene.sentence
    place: dict[str, Any] = {
        "sentence": sentence.text,
        "document": storable(sentence.document),
        "start": sentence.start,
    }
    for event in scene.events:
        yield from (
            Edge(person, TAKES_PART_IN, event.text, origin="stated", extras=place) for person in event.people
        )
        yield from (
            Edge(event.text, INVOLVES, concept, origin="stated", extras=place) for concept in event.concepts
        )
    for each in answers:
        yield Edge(
            each.node, each.relation, each.text, origin="new_node", plausibility=each.plausibility,
            probability=each.probability, hop=1, model=model, extras=place | {"relevance": each.relevance},
        )  # fmt: skip
