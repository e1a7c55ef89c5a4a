"""The simile routes."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from gumption.graph.edges import Evidence
from gumption.server.limits import Body, Count, EdgeCount, Name, Texts
from gumption.server.replies import reply
from gumption.server.service import Served
from gumption.similes.uses.records import Explanation, Form, Polished, ScoringName, Suggestion
from gumption.text.documents import Document

router = APIRouter(prefix="/similes", tags=["Similes"])

# The time that these take, in queries.
_USE_COST, _CHARACTER_COST = 16, 1 / 500


class Find(Body):
    texts: Texts = Field(examples=[["The lake lay like a mirror. I like it here."]])
    lines: bool = Field(False, description="Take each line as one sentence.")
    rejected: bool = Field(False, description="Give the rejected candidates too.")
    patterns: frozenset[Literal["like", "as", "be"]] | None = Field(
        None, description="By default, like and as."
    )


class InBase(Body):
    kb: Name | None = Field(
        None, description='An id, or "bundled". By default, the first simile base that is served, if any.'
    )


class Use(InBase):
    k: Count = 5
    scoring: ScoringName = "fitted"


class Explain(Use):
    texts: Texts = Field(description="Sentences or bare vehicles.", examples=[["He slept like a log."]])


class Suggest(Use):
    properties: Texts = Field(examples=[["quiet"]])
    topic: Name | None = None
    fresh: bool = Field(False, description="Leave out clichés.")


class Polish(Use):
    texts: Texts = Field(description="Square brackets choose the word.", examples=[["The room was cold."]])
    k: Count = 3
    form: Form = "auto"
    fresh: bool = Field(False, description="Leave out clichés.")


class Triplets(InBase):
    vehicle: Name | None = None
    property: Name | None = None
    limit: EdgeCount = 20


class Sentences(Triplets):
    vehicle: Name
    limit: Count = 5


@router.post("/find")
async def find(body: Find, service: Served, request: Request) -> Response:
    """The similes of each text, as `gumption similes find --json` prints them.

    `document` is the text's number, from 1. Offsets count code points.
    """
    usual = await service.finder()
    from gumption.similes.finding.finder import Finder
    from gumption.similes.finding.scanning import scan

    finder = Finder(usual.detectors, usual.parser, patterns=sorted(body.patterns)) if body.patterns else usual

    def run(texts: list[str]) -> list[list[dict[str, Any]]]:
        found: list[list[dict[str, Any]]] = [[] for _ in texts]
        documents = [Document.of(text, str(place), by_line=body.lines) for place, text in enumerate(texts)]
        for record in scan(documents, finder, rejected=body.rejected):
            found[int(record["document"])].append(record)
        return found

    key = ("find", body.lines, body.rejected, body.patterns)
    found = await service.merge(
        request, key, run, body.texts, [1 + len(t) * _CHARACTER_COST for t in body.texts]
    )
    return reply([each | {"document": str(n)} for n, records in enumerate(found, 1) for each in records])


@router.post("/explain", response_model=list[Explanation])
async def explain(body: Explain, service: Served, request: Request) -> Response:
    """The properties that each simile conveys."""
    return await _use((await service.similes(body.kb)).explain, body.texts, body, service, request)


@router.post("/suggest", response_model=list[Suggestion])
async def suggest(body: Suggest, service: Served, request: Request) -> Response:
    """Vehicles for each property."""
    return await _use((await service.similes(body.kb)).suggest, body.properties, body, service, request)


@router.post("/polish", response_model=list[Polished])
async def polish(body: Polish, service: Served, request: Request) -> Response:
    """Each text with a simile written in."""
    return await _use((await service.similes(body.kb)).polish, body.texts, body, service, request)


@router.get("/triplets")
async def triplets(query: Annotated[Triplets, Query()], service: Served) -> Response:
    """The most frequent triplets of a vehicle, a property or both."""
    similes = await service.similes(query.kb)
    found = await run_in_threadpool(similes.triplets, **query.model_dump(exclude={"kb"}))
    return reply([triplet.to_dict() for triplet in found])


@router.get("/sentences", response_model=list[Evidence])
async def sentences(query: Annotated[Sentences, Query()], service: Served) -> Response:
    """The sentences behind those triplets. The bundled base has none."""
    similes = await service.similes(query.kb)
    found = await run_in_threadpool(similes.sentences, **query.model_dump(exclude={"kb"}))
    return reply(list(map(asdict, found)))


async def _use(
    use: Callable[..., Sequence[Any]], texts: list[str], body: Use, service: Served, request: Request
) -> Response:
    options = body.model_dump(exclude={"kb", "texts", "properties"})
    key, costs = (use, *options.items()), [_USE_COST] * len(texts)
    answers = await service.merge(request, key, lambda merged: use(merged, **options), texts, costs)
    return reply([answer.to_dict() for answer in answers])
