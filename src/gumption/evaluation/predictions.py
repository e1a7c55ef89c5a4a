"""Files of a system's outputs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from gumption.errors import GumptionError
from gumption.evaluation.protocols import Protocol
from gumption.evaluation.queries import Key
from gumption.graph.formats import RELATION, SUBJECT, is_header
from gumption.graph.readers import read_triples
from gumption.jobs.outputs import Output
from gumption.knowledge.records import Inference
from gumption.tables import open_table, write_table
from gumption.tables.source import open_source
from gumption.tables.table import extension


def read_predictions(path: str | Path, protocol: Protocol) -> dict[Key, list[str]]:
    """Each query's outputs in order, from COMET-BART's JSON Lines, `gumption infer`'s, or any graph file."""
    outputs: dict[Key, list[str]] = defaultdict(list)
    for subject, relation, texts in _rows(path, greedy=protocol.beams == 1):
        outputs[protocol.subject(subject), relation] += texts
    return dict(outputs)


def check_predictions(path: Path) -> None:
    if extension(path.name) not in (".jsonl", ".ndjson"):
        raise GumptionError(f"Predictions are saved as JSON Lines; end {path} in .jsonl or .jsonl.gz.")


def write_predictions(output: Output, inferences: Mapping[Key, Inference]) -> None:
    """As `gumption infer --json` prints them, but with the test graph's spelling of each relation."""
    with output.draft() as stream:
        rows = (each.to_dict() | {"relation": relation} for (_, relation), each in inferences.items())
        write_table(stream, output.path, (), rows)
    output.publish()


def _rows(path: str | Path, *, greedy: bool) -> Iterator[tuple[str, str, list[str]]]:
    names = ("objects", "greedy", "generations") if greedy else ("objects", "generations", "greedy")
    with open_source(path) as source, open_table(source.path, is_header=is_header, headerless=True) as table:
        if table.format != "jsonl" or not (column := table.find(*names)):
            yield from ((each.subject, each.relation, [each.object]) for each in read_triples(source.path))
            return
        subject, relation = table.find(*SUBJECT), table.find(*RELATION)
        if not subject or not relation:
            raise table.column_error("needs a subject and a relation for each prediction")
        for row in table.rows():
            value = row.cells.get(column)
            outputs = value if isinstance(value, list) else [value]
            texts: list[Any] = [each.get("text") if isinstance(each, dict) else each for each in outputs]
            key: list[Any] = [row.cells.get(subject), row.cells.get(relation)]
            if not all(isinstance(each, str) for each in (*key, *texts)):
                raise table.row_error(row, f"expected text in {subject!r}, {relation!r} and {column!r}")
            yield key[0], key[1].strip(), texts
