"""Edges as the lines of KGTK, ConceptNet, N-Triples, GraphML and plain English."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any
from urllib.parse import quote
from xml.sax.saxutils import escape

from gumption.graph.edges import AS_EVENT, NO_ANSWER, ROLES, Edge, Kind
from gumption.graph.nodes import kgtk_string, slug
from gumption.graph.sentences import sentence, simile_sentence
from gumption.tables import cell_text

_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
TYPES = {
    "text": "string",
    "integer": "long",
    "real": "double",
    "boolean": "boolean",
}  # in RDF, GraphML and Neo4j
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NODES_IN_MEMORY = 500_000


def numbered(edges: Iterable[Edge]) -> Iterator[tuple[Edge, list[int], list[tuple[int, str]]]]:
    """Each edge, the numbers of its two ends, and the (number, text) of those not met before."""
    numbers: dict[str, int] = {}
    count = 0
    with closing(sqlite3.connect("", check_same_thread=False)) as spill:  # a temporary file
        spill.execute("CREATE TABLE nodes (text PRIMARY KEY, number) WITHOUT ROWID")
        upsert = "INSERT INTO nodes VALUES (?, ?) ON CONFLICT DO UPDATE SET number = number RETURNING number"
        for edge in edges:
            ends, new = [], []
            for text in (edge.subject, edge.object):
                if text in numbers or count < _NODES_IN_MEMORY:
                    number = numbers.setdefault(text, count + 1)
                else:
                    ((number,),) = spill.execute(upsert, (text, count + 1))
                if number > count:
                    new.append((count := number, text))
                ends.append(number)
            yield edge, ends, new


def kgtk(edges: Iterable[Edge], kind: Kind) -> Iterator[str]:
    """KGTK calls the relation `label`, so what people said goes under `judgement`."""
    columns = ["judgement" if name == "label" else name for name in kind.columns]
    yield "\t".join(("id", "node1", "label", "node2", "node1;label", "label;label", "node2;label", *columns))
    for number, edge in enumerate(edges, 1):
        relation, subject, object_ = _uris(edge)
        labels = map(kgtk_string, (edge.subject, edge.relation, edge.object))
        values = (_kgtk_value(name, value) for name, value in kind.scores(edge).items())
        yield "\t".join((f"E{number}", subject, relation, object_, *labels, *values))


def conceptnet(edges: Iterable[Edge], kind: Kind) -> Iterator[str]:
    for edge in edges:
        uris, parts = _uris(edge), (edge.subject, edge.relation, edge.object)
        scores = (edge.weight, edge.plausibility, edge.probability, 1.0)
        details = {
            "dataset": "/d/gumption",
            "sources": [{"process": f"/s/process/gumption/{edge.origin}"}],
            "surfaceStart": edge.subject,
            "surfaceEnd": edge.object,
            # ConceptNet marks what is not true by a negative weight.
            "weight": -1.0 if edge.status == "rejected" else next(s for s in scores if s is not None),
            "gumption": dict(zip(ROLES, parts, strict=True)) | kind.scores(edge),
        }
        yield "\t".join((f"/a/[{'/,'.join(uris)}/]", *uris, json.dumps(details)))


def ntriples(edges: Iterable[Edge], kind: Kind) -> Iterator[str]:
    """Scores hang on a statement about the edge. A rejected edge is described, and not asserted."""
    relations: set[str] = set()
    for number, (edge, _, new) in enumerate(numbered(edges), 1):
        parts = (_iri("node", edge.subject), _iri("relation", edge.relation), _iri("node", edge.object))
        yield from (f"{_iri('node', text)} {_LABEL} {_literal(text)} ." for _, text in new)
        if edge.relation not in relations:
            relations.add(edge.relation)
            yield f"{parts[1]} {_LABEL} {_literal(edge.relation)} ."
        if edge.status != "rejected":
            yield f"{' '.join(parts)} ."
        scores = {name: value for name, value in kind.scores(edge).items() if value is not None}
        if scores != {"status": "kept", "origin": "seed"}:
            yield f"_:e{number} <{_RDF}type> <{_RDF}Statement> ."
            for role, part in zip(("subject", "predicate", "object"), parts, strict=True):
                yield f"_:e{number} <{_RDF}{role}> {part} ."
            for name, value in scores.items():
                datatype = f"^^<http://www.w3.org/2001/XMLSchema#{TYPES[kind.columns[name]]}>"
                yield f"_:e{number} <urn:gumption:{name}> {_literal(cell_text(value))}{datatype} ."


def graphml(edges: Iterable[Edge], kind: Kind) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    yield '<key id="text" for="node" attr.name="label" attr.type="string"/>'
    for name, each in {"relation": "text", **kind.columns}.items():
        shown = "judgement" if name == "label" else name  # drawing tools print an edge's label
        yield f'<key id="{name}" for="edge" attr.name="{shown}" attr.type="{TYPES[each]}"/>'
    yield '<graph edgedefault="directed">'
    for edge, (source, target), new in numbered(edges):
        yield from (f'<node id="n{number}">{_data("text", text)}</node>' for number, text in new)
        values = {"relation": edge.relation} | kind.scores(edge)
        data = "".join(_data(name, value) for name, value in values.items() if value is not None)
        yield f'<edge source="n{source}" target="n{target}">{data}</edge>'
    yield "</graph>\n</graphml>"


def sentences(edges: Iterable[Edge], kind: Kind) -> Iterator[str]:
    """A sentence has no room for a status, so a rejected edge is never said."""
    say = simile_sentence if kind.roles[1] == "property" else sentence
    for edge in edges:
        if edge.status != "rejected" and edge.relation != AS_EVENT and edge.object.lower() != NO_ANSWER:
            yield say(edge.subject, edge.relation, edge.object)


def _uris(edge: Edge) -> tuple[str, str, str]:
    return f"/r/{quote(edge.relation, safe='')}", f"/c/en/{slug(edge.subject)}", f"/c/en/{slug(edge.object)}"


def _kgtk_value(name: str, value: Any) -> str:
    if isinstance(value, str) and name not in ("status", "origin"):
        return kgtk_string(value)
    return "" if value is None else str(value)


def _iri(space: str, text: str) -> str:
    return f"<urn:gumption:{space}:{quote(text, safe='')}>"


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # N-Triples has all of JSON's escapes


def _data(key: str, value: Any) -> str:
    text = escape(_NOT_XML.sub("\ufffd", cell_text(value)), {"\r": "&#13;"})
    return f'<data key="{key}">{text}</data>'
