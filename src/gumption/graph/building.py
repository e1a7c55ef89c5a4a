"""Making a knowledge base from other graphs: import, union, intersection and difference."""

import hashlib
import logging
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from gumption.errors import GumptionError
from gumption.graph.database import check_format, is_database, read_kind, read_meta, reading
from gumption.graph.edges import KNOWLEDGE, Edge, Kind
from gumption.graph.files import create_graph
from gumption.graph.readers import read_edges, read_rows
from gumption.graph.spelling import node_key, relation_key, storable
from gumption.graph.triples import Row, Triple
from gumption.graph.writer import Writer

logger = logging.getLogger(__name__)

Operation = Literal["union", "intersection", "difference"]
_REPORT_EVERY = 1_000_000  # edges


def import_graphs(
    sources: Sequence[Path],
    output: Path,
    *,
    format: str | None,
    language: str,
    overwrite: bool,
    progress: Callable[[int], None] | None,
) -> None:
    with create_graph(output, inputs=sources, overwrite=overwrite) as writer:
        thresholds = [
            copy_graph(writer, source, read_rows(source, format=format, language=language), progress)
            for source in sources
        ]
        if not writer.database.execute("SELECT 1 FROM edges").fetchone():
            raise GumptionError(f"there are no edges in {', '.join(map(str, sources)) or 'the input'}")
        writer.set_threshold(max(thresholds))
        if len(set(thresholds)) > 1:
            logger.warning(
                "The files have different thresholds; the highest, %.3g, applies.", max(thresholds)
            )


def copy_graph(
    writer: Writer,
    source: Path | None,
    rows: Iterable[Triple | Row],
    progress: Callable[[int], None] | None = None,
) -> float:
    """Add the rows of a graph, and its sentences. Return a threshold that rejects what it rejected."""
    threshold = 0.0

    def watched() -> Iterator[Triple | Row]:
        nonlocal threshold
        for count, row in enumerate(rows, 1):
            if isinstance(row, Edge) and row.status == "rejected" and row.label is None:
                threshold = max(threshold, math.nextafter(row.plausibility or 0, 1))
            if progress and not count % _REPORT_EVERY:
                progress(count)
            yield row

    writer.add(watched())
    if source is None or not is_database(source):
        return threshold
    _copy_evidence(writer, source, lambda triple: triple)
    return _described(source)[1]


def combine(operation: Operation, sources: Sequence[Path], output: Path, *, overwrite: bool) -> None:
    """Edges are the same if they differ only in spelling, and the first spelling stays.

    Rejected edges take no part, except that a union keeps what people rejected, as rejected.
    """
    if len(sources) < 2:
        raise GumptionError(f"{operation} needs at least two graphs")
    kinds, thresholds = zip(*map(_described, sources), strict=True)
    kind, union = kinds[0], operation == "union"
    if union and (other := next((each for each in kinds if each.name != KNOWLEDGE.name), None)):
        raise GumptionError(
            f"a {other.name} base has statistics that a union would make wrong; build one from all the input"
        )
    if union and len(set(kinds)) > 1:
        kind = KNOWLEDGE
    if kind.name != KNOWLEDGE.name:  # without the tables of its own kind, it can only be queried and exported
        kind = replace(kind, name=f"partial {kind.name.removeprefix('partial ')}")
    with create_graph(output, kind=kind, inputs=sources, overwrite=overwrite) as writer:
        database = writer.database
        database.execute(
            "CREATE TEMP TABLE seen (digest PRIMARY KEY, met, subject, relation, object) WITHOUT ROWID"
        )

        def spelled(triple: Triple) -> Triple | None:
            """The triple as the result has it, if it does."""
            query = "SELECT met, subject, relation, object FROM seen WHERE digest = ?"
            met, *parts = database.execute(query, (_digest(triple),)).fetchone() or (0,)
            if union and not met:
                return None
            if union:
                return replace(triple, subject=parts[0], relation=parts[1], object=parts[2])
            return triple if met == (len(sources) - 1 if operation == "intersection" else 0) else None

        def noted(edges: Iterable[Triple]) -> Iterator[Triple]:
            for edge in edges:
                parts = map(storable, (edge.subject, edge.relation, edge.object))
                database.execute("INSERT OR IGNORE INTO seen VALUES (?, 1, ?, ?, ?)", (_digest(edge), *parts))
                yield edge

        for number, source in enumerate([] if union else sources[1:]):
            # `met` counts the files so far that all have the edge; for a difference, any will do.
            first = number == 0 or operation == "difference"
            query = "INSERT OR IGNORE INTO seen (digest, met) VALUES (?, 1)"
            query = query if first else f"UPDATE seen SET met = met + 1 WHERE digest = ? AND met = {number}"
            database.executemany(query, ((_digest(edge),) for edge in _standing(source, refused=False)))
        for source in sources if union else sources[:1]:
            edges = _standing(source, refused=union)
            writer.add(filter(None, map(spelled, noted(edges) if union else edges)))
            if is_database(source):
                _copy_evidence(writer, source, spelled)
        writer.set_threshold(min(thresholds) if union else thresholds[0])


def _standing(source: Path, *, refused: bool) -> Iterator[Triple]:
    for edge in read_edges(source):
        if refused if edge.label is False else not (isinstance(edge, Edge) and edge.status == "rejected"):
            yield edge


def _digest(triple: Triple) -> bytes:
    keys = (node_key(triple.subject), relation_key(triple.relation), node_key(triple.object))
    return hashlib.blake2b(ascii(keys).encode(), digest_size=16).digest()


def _described(source: Path) -> tuple[Kind, float]:
    if not is_database(source):
        return KNOWLEDGE, 0.0
    check_format(source)
    with reading(source) as database:
        return read_kind(database), read_meta(database, "threshold")


def _copy_evidence(writer: Writer, source: Path, spelled: Callable[[Triple], Triple | None]) -> None:
    query = """
        SELECT s.text, r.text, o.text, score, sentence, document, name, digest, start, end, sentences.text
        FROM evidence JOIN sentences ON sentences.id = sentence JOIN documents ON documents.id = document
        JOIN phrases s ON s.id = subject JOIN relations r ON r.id = relation JOIN phrases o ON o.id = object
        ORDER BY sentence"""
    documents: dict[int, int] = {}
    latest = copy = 0
    with reading(source) as database:
        for *parts, score, sentence, document, name, digest, start, end, text in database.execute(query):
            if (triple := spelled(Triple(*parts))) is None or not writer.has(triple):
                continue
            if document not in documents:
                documents[document] = writer.add_document(name, digest)
            if sentence != latest:
                latest, copy = sentence, writer.add_sentence(documents[document], start, end, text)
            writer.link([(triple, copy, score)])
