"""The knowledge bases' routes. They run beside the models, and never wait for them."""

from dataclasses import asdict
from functools import lru_cache
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Query, Response
from pydantic import Field

from gumption.graph.edges import Evidence, Origin
from gumption.graph.report import Summary
from gumption.graph.store import Graph
from gumption.graph.triples import Triple
from gumption.server.limits import Body, Count, EdgeCount, Name, Probability, Text
from gumption.server.replies import reply
from gumption.server.service import Served

router = APIRouter(prefix="/graphs", tags=["Knowledge bases"])


async def _graph(service: Served, id: Annotated[str, Path(description="From /api/graphs.")]) -> Graph:
    return service.graph(id)


Named = Annotated[Graph, Depends(_graph)]


class Filter(Body):
    min_plausibility: Probability | None = Field(None, description="By default, the file's threshold.")


class Listing(Filter):
    rejected: bool = Field(False, description="Give the edges below the threshold too.")
    limit: EdgeCount = 100


class Match(Listing):
    subject: Text | None = None
    relation: Name | None = None
    object: Text | None = None
    search: Text | None = Field(None, description="Words that the subject or the object must have.")
    origins: list[Origin] | None = Field(None, description="Repeat it for several. By default, all.")


class Around(Listing):
    node: Text
    hops: int = Field(1, ge=1, le=6)


class Between(Filter):
    start: Text
    end: Text
    k: Count = 3
    max_edges: int = Field(4, ge=1, le=8)
    directed: bool = Field(False, description="Only go from subject to object.")


class Behind(Body):
    subject: Text
    relation: Name
    object: Text
    limit: EdgeCount = 20


@router.get("")
def graphs(service: Served) -> Response:
    """The knowledge bases that the server was started with. `roles` are the keys of an edge's three parts."""
    return reply(
        [
            {"id": id, "kind": graph.kind.name, "roles": graph.kind.roles, "threshold": graph.threshold}
            for id, graph in service.graphs.items()
        ]
    )


@router.get("/{id}", response_model=Summary)
def summary(graph: Named) -> Response:
    """What a knowledge base holds, and what each threshold would keep."""
    files = (graph.path, graph.path.with_name(f"{graph.path.name}-wal"))
    stamps = tuple((each.st_mtime_ns, each.st_size) for each in (f.stat() for f in files if f.exists()))
    return reply(_summary(graph, stamps))


@router.get("/{id}/edges")
def edges(graph: Named, match: Annotated[Match, Query()]) -> Response:
    """Look edges up or search them, best first, as `gumption query --json` prints them."""
    return reply(list(map(graph.kind.record, graph.query(**match.model_dump()))))


@router.get("/{id}/neighbors")
def neighbors(graph: Named, around: Annotated[Around, Query()]) -> Response:
    """The best edges round a node, in either direction, nearest first."""
    return reply(list(map(graph.kind.record, graph.neighbors(**around.model_dump()))))


@router.get("/{id}/paths")
def paths(graph: Named, between: Annotated[Between, Query()]) -> Response:
    """The most plausible paths between two nodes, each with its `nodes`, `edges` and `score`."""
    return reply(
        [
            {"nodes": route.nodes, "edges": list(map(graph.kind.record, route.edges)), "score": route.score}
            for route in graph.paths(**between.model_dump())
        ]
    )


@router.get("/{id}/evidence", response_model=list[Evidence])
def evidence(graph: Named, edge: Annotated[Behind, Query()]) -> Response:
    """The sentences behind an edge, which must be spelled as the file has it."""
    found = graph.evidence(Triple(edge.subject, edge.relation, edge.object), limit=edge.limit)
    return reply(list(map(asdict, found)))


@lru_cache(maxsize=64)
def _summary(graph: Graph, stamps: object) -> dict[str, Any]:
    """It reads every edge, so it is kept until the file's `stamps` change."""
    return graph.summary().to_dict()
