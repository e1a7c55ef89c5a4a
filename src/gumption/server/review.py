"""The routes that raters use. No answer names a system, gives a score or shows another rater's verdict."""

import threading
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, HTTPException, Response
from pydantic import Field

from gumption.evaluation.review.database import SUFFIX
from gumption.evaluation.review.drawing import draw
from gumption.evaluation.review.records import Turn, Verdict
from gumption.evaluation.review.study import Study
from gumption.server.limits import Body, Name
from gumption.server.replies import reply
from gumption.server.service import Served, Service

router = APIRouter(prefix="/review", tags=["Review"])

_CANDIDATES = 2  # for each subject and relation: a first look should cover many subjects
_drawing = threading.Lock()


@dataclass(frozen=True)
class Listing:
    """`items` is null for a knowledge base whose study has not been drawn yet."""

    id: str
    file: str
    graph: str | None
    items: int | None


class Start(Body):
    subjects: Annotated[int, Field(ge=1, le=500)] = 20


class Undo(Body):
    rater: Name
    item: Name


class Vote(Undo):
    verdict: Verdict


@router.get("", response_model=list[Listing])
def studies(service: Served) -> Response:
    """The studies that the server was given, and one for each knowledge base."""
    return reply([asdict(_listing(service, id)) for id in _files(service)])


@router.post("/{id}/start", response_model=Listing)
def start(service: Served, id: str, body: Start) -> Response:
    """Draw a knowledge base's study and save it beside that file. One that exists is left as it is."""
    study, graph = _find(service, id)
    with _drawing:
        if graph and not study.exists():
            draw(study, graphs=graph, n=body.subjects, k=_CANDIDATES)
    return reply(asdict(_listing(service, id)))


@router.get("/{id}/turn", response_model=Turn)
def turn(service: Served, id: str, rater: Name) -> Response:
    """A rater's next sentence, and their counts so far."""
    return reply(asdict(_study(service, id).turn(rater)))


@router.post("/{id}/judge", response_model=Turn)
def judge(service: Served, id: str, body: Vote) -> Response:
    """Give a verdict. It is on the disk before the answer is sent, and sending it twice counts once."""
    return reply(asdict(_study(service, id).judge(body.rater, body.item, body.verdict)))


@router.post("/{id}/undo", response_model=Turn)
def undo(service: Served, id: str, body: Undo) -> Response:
    """Take a verdict back, and get its sentence again."""
    return reply(asdict(_study(service, id).undo(body.rater, body.item)))


def _files(service: Service) -> dict[str, tuple[Path, Path | None]]:
    """By id: each study's file, and the knowledge base that it is, or would be, drawn from."""
    beside = {graph.path.with_suffix(SUFFIX): id for id, graph in service.graphs.items()}
    given = {study.path: id for id, study in service.studies.items()}
    return {
        given.get(path) or f"{beside[path]}.kb": (
            path,
            service.graphs[beside[path]].path if path in beside else None,
        )
        for path in given | beside
    }


def _find(service: Service, id: str) -> tuple[Path, Path | None]:
    if id not in (files := _files(service)):
        known = ", ".join(files) or "none"
        raise HTTPException(404, f"No study is called {id[:60]!r}. This server has: {known}.")
    return files[id]


def _study(service: Service, id: str) -> Study:
    if not (path := _find(service, id)[0]).exists():
        raise HTTPException(404, f"{path.name} has not been drawn yet, or has been moved.")
    return Study(path)


def _listing(service: Service, id: str) -> Listing:
    study, graph = _find(service, id)
    return Listing(
        id, study.name, graph.name if graph else None, len(Study(study)) if study.exists() else None
    )
