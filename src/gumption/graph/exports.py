"""Writing edges for other tools. Every format streams, and an output appears only when it is complete."""

import csv
import io
import logging
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, cast

from gumption.errors import GumptionError
from gumption.graph import notations
from gumption.graph.edges import KNOWLEDGE, ColumnType, Edge, Kind
from gumption.jobs.outputs import claim_output
from gumption.tables import cell_text
from gumption.tables.table import Format, extension
from gumption.tables.writing import packed, write_lines, write_table

logger = logging.getLogger(__name__)

_TABLES = ("tsv", "csv", "jsonl", "parquet")
_NOTATIONS: dict[str, Callable[[Iterable[Edge], Kind], Iterator[str]]] = {
    "kgtk": notations.kgtk,
    "conceptnet": notations.conceptnet,
    "rdf": notations.ntriples,
    "graphml": notations.graphml,
    "sentences": notations.sentences,
}
FORMATS = (*_TABLES, *_NOTATIONS, "neo4j")
_ALIASES = {
    "ndjson": "jsonl",
    "nt": "rdf",
    "ttl": "rdf",
    "ntriples": "rdf",
    "turtle": "rdf",
    "txt": "sentences",
}
_ALIASES |= {"conceptnet5": "conceptnet", "text": "sentences"}


def export_format(path: str | Path, format: str | None = None) -> str:
    name = (format or extension(str(path)).removeprefix(".")).lower()
    if format is None and name == "rdf":
        raise GumptionError(f"{path} would be taken for RDF/XML; end it in .nt or .ttl")
    if (name := _ALIASES.get(name, name)) not in FORMATS:
        problem = f"unknown format {format!r}" if format else f"cannot tell what format to write from {path}"
        raise GumptionError(f"{problem}; give --format as one of {', '.join(FORMATS)}")
    return name


def export(
    edges: Iterable[Edge],
    path: str | Path,
    *,
    kind: Kind = KNOWLEDGE,
    format: str | None = None,
    inputs: Iterable[Path] = (),
    overwrite: bool = False,
) -> int:
    """Write edges to a file, to `-`, or for Neo4j to a folder. Return how many there were."""
    format, statuses = export_format(path, format), Counter[str]()

    def counted() -> Iterator[Edge]:
        for edge in edges:
            statuses[edge.status] += 1
            yield edge

    if format == "neo4j":
        _write_neo4j(counted(), Path(path), kind, overwrite)
    elif str(path) == "-":
        write_edges(sys.stdout.buffer, counted(), format, kind=kind)
    else:
        with claim_output(Path(path), inputs=inputs, overwrite=overwrite) as output:
            with output.draft() as draft, packed(draft, path) as stream:
                write_edges(stream, counted(), format, kind=kind)
            output.publish()
    if statuses["unjudged"]:
        advice = "--min-plausibility leaves them out"
        logger.warning("No critic has judged %s of these edges; %s.", f"{statuses['unjudged']:,}", advice)
    return statuses.total()


def write_edges(stream: IO[bytes], edges: Iterable[Edge], format: str, *, kind: Kind = KNOWLEDGE) -> None:
    """Write any format but Neo4j's, which takes two files."""
    if format in _NOTATIONS:
        write_lines(stream, _NOTATIONS[format](edges, kind))
        return
    types: dict[str, ColumnType] = {**dict.fromkeys(kind.roles, "text"), **kind.columns}
    schema = None
    if format == "parquet":
        import pyarrow as pa

        arrow = {"text": pa.string(), "integer": pa.int64(), "real": pa.float64(), "boolean": pa.bool_()}
        schema = pa.schema([(name, arrow[each]) for name, each in types.items()])
    texts = {name for name, each in types.items() if each == "text"}
    records = map(kind.record, edges)
    write_table(stream, "", list(types), records, generated=texts, schema=schema, kind=cast(Format, format))


def _write_neo4j(edges: Iterable[Edge], folder: Path, kind: Kind, overwrite: bool) -> None:
    if str(folder) == "-" or folder.suffix == ".gz":
        raise GumptionError(f"Neo4j's format is a folder of two files, which {folder} cannot be")
    made = not folder.is_dir()
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise GumptionError(f"cannot make the folder {folder}: {error.strerror}") from error
    with ExitStack() as claims:
        if made:
            claims.callback(lambda: None if any(folder.iterdir()) else folder.rmdir())
        names = ("nodes.csv", "relationships.csv")
        outputs = [claims.enter_context(claim_output(folder / name, overwrite=overwrite)) for name in names]
        with outputs[0].draft() as first, outputs[1].draft() as second:
            streams = [io.TextIOWrapper(each, "utf-8", newline="") for each in (first, second)]
            nodes, relationships = (csv.writer(each) for each in streams)
            nodes.writerow((":ID", "text", ":LABEL"))
            columns = (f"{name}:{notations.TYPES[each]}" for name, each in kind.columns.items())
            relationships.writerow((":START_ID", ":END_ID", ":TYPE", *columns))
            for edge, ends, new in notations.numbered(edges):
                nodes.writerows((number, text, "Node") for number, text in new)
                relationships.writerow((*ends, edge.relation, *map(cell_text, kind.scores(edge).values())))
            for each in streams:
                each.detach()
        for output in outputs:
            output.publish()
