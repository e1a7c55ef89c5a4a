"""The application: the routes, the pages and the gate before them."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, HTTPException, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from gumption.server import downloads, exploring, graphs, inference, review, similes
from gumption.server.access import Access
from gumption.server.gate import Gate
from gumption.server.replies import Problem, explain_refusals, reply
from gumption.server.service import Served, Service

STATIC = Path(__file__).parent / "static"
PAGES = ("/", "/browse", "/similes", "/review", "/docs")  # one shell, whose script shows the page's view
ROUTERS = tuple(each.router for each in (inference, graphs, similes, exploring, downloads, review))


def create_app(service: Service, access: Access | None = None, *, warm: bool = True) -> FastAPI:
    """Unless `warm`, the models are loaded by the first request that needs them."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        service.batcher.start()
        warming = asyncio.create_task(_warm(service) if warm else asyncio.sleep(0))
        yield
        warming.cancel()
        service.batcher.close()

    app = FastAPI(
        title="Gumption",
        summary="Commonsense inferences, knowledge bases and similes.",
        version=version("gumption"),
        lifespan=lifespan,
        docs_url=None,  # FastAPI's own pages come from a CDN
        redoc_url=None,
        responses={"4XX": {"model": Problem, "description": "Refused"}},
    )
    app.state.service = service
    explain_refusals(app)
    app.add_middleware(Gate, access or Access(), service.limits, PAGES)
    for router in ROUTERS:
        app.include_router(router, prefix="/api")
    app.get("/api/health", tags=["Server"])(health)
    for path in PAGES:
        app.get(path, include_in_schema=False)(_shell)
    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which browsers will not run
    app.mount("/static", StaticFiles(directory=STATIC))
    return app


async def health(service: Served) -> Response:
    """Whether the knowledge model is loaded, how many requests wait for the models, and the limits."""
    model = "ready" if service.ready else "failed" if service.failure else "loading"
    queue = {"waiting": service.batcher.waiting, "runs": service.batcher.runs}
    return reply({"status": "ok", "model": model, **queue, "limits": asdict(service.limits)})


async def _shell() -> Response:
    return FileResponse(STATIC / "index.html")


async def _warm(service: Service) -> None:
    with suppress(HTTPException):  # it is logged, and the knowledge bases can still be served
        await service.model()
        await service.finder()
