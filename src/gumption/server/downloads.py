"""Edges as files, written as `gumption export` writes them."""

import io
from collections.abc import Iterable
from typing import Literal

from fastapi import APIRouter, Response
from pydantic import Field

from gumption.graph.edges import KNOWLEDGE, Edge, Kind, Origin
from gumption.graph.exports import write_edges
from gumption.server.graphs import Named
from gumption.server.limits import LIMITS, Body, Name, Probability, Text
from gumption.server.service import Served

router = APIRouter(tags=["Downloads"])

_EXTENSIONS = {"kgtk": "tsv", "conceptnet": "csv", "rdf": "nt", "sentences": "txt"}


class Download(Body):
    format: Literal["csv", "tsv", "jsonl", "parquet", "graphml", "rdf", "kgtk", "conceptnet", "sentences"] = (
        "csv"
    )


class Stored(Download):
    edges: list[tuple[Text, Name, Text]] = Field(
        max_length=LIMITS.edges,
        description="Each is a subject, a relation and an object, spelled as the file has them.",
        examples=[[["mango", "IsA", "fruit"]]],
    )


class GivenEdge(Body):
    subject: Text
    relation: Name
    object: Text
    origin: Origin | None = Field(None, description="None for an edge that a model gave.")
    probability: Probability | None = None
    plausibility: Probability | None = None


class Given(Download):
    edges: list[GivenEdge] = Field(
        max_length=LIMITS.edges,
        description="Each has a subject, relation and object, and may have an origin and the two scores.",
        examples=[[{"subject": "mango", "relation": "IsA", "object": "fruit", "probability": 0.4}]],
    )


@router.post("/graphs/{id}/export")
def export_stored(graph: Named, body: Stored) -> Response:
    """A file of these edges of a knowledge base, with all their scores. Those that it lacks are left out."""
    edges = (
        edge
        for parts in dict.fromkeys(body.edges)
        for edge in graph.query(*parts, rejected=True)
        if (edge.subject, edge.relation, edge.object) == parts
    )
    return _file(edges, body.format, graph.kind)


@router.post("/export")
def export_given(service: Served, body: Given) -> Response:
    """A file of these edges, such as those that infer gave."""

    def edge(given: GivenEdge) -> Edge:
        known = any(graph.spellings(given.object) for graph in service.graphs.values())
        origin = given.origin or ("new_edge" if known else "new_node")
        unjudged = origin not in ("seed", "stated") and given.plausibility is None
        return Edge(
            **given.model_dump(exclude={"origin"}), origin=origin, status="unjudged" if unjudged else "kept"
        )

    return _file(map(edge, body.edges), body.format, KNOWLEDGE)


def _file(edges: Iterable[Edge], format: str, kind: Kind) -> Response:
    write_edges(stream := io.BytesIO(), edges, format, kind=kind)
    saving = {"content-disposition": f'attachment; filename="edges.{_EXTENSIONS.get(format, format)}"'}
    return Response(stream.getvalue(), headers=saving, media_type="application/octet-stream")
