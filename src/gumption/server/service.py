"""What the routes share: the knowledge bases, the models, and the thread that runs them."""

import asyncio
import gc
import logging
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from fastapi import Depends, HTTPException, Request
from starlette.requests import ClientDisconnect

from gumption.errors import GumptionError
from gumption.evaluation.review.study import Study, is_study
from gumption.graph.store import Graph
from gumption.server.batching import Batcher, Busy, Item, Result
from gumption.server.limits import LIMITS, Limits
from gumption.server.loaders import Loaders

if TYPE_CHECKING:
    from gumption.knowledge.model import KnowledgeModel
    from gumption.similes.api import Similes
    from gumption.similes.finding.finder import Finder

log = logging.getLogger(__name__)
T = TypeVar("T")
File = TypeVar("File", Graph, Study)


class Service:
    """A request names a knowledge base by its id here, and never by a path.

    Every model is loaded and run on the batcher's thread, so concurrent first calls cannot race.
    """

    def __init__(
        self,
        files: Iterable[str | Path] = (),
        *,
        loaders: Loaders | None = None,
        limits: Limits = LIMITS,
    ) -> None:
        files = list(files)
        self.graphs = _by_id(Graph.open(file) for file in files if not is_study(file))
        self.studies = _by_id(Study.open(file) for file in files if is_study(file))
        self.limits, self.batcher = limits, Batcher(limits)
        self.failure: str | None = None
        self._loaders = loaders or Loaders()
        self._first_similes: Similes | None = None
        self._opened: dict[Hashable, Any] = {}

    @property
    def ready(self) -> bool:
        return "model" in self._opened

    def graph(self, id: str) -> Graph:
        if id not in self.graphs:
            known = ", ".join(self.graphs) or "none"
            raise HTTPException(404, f"No knowledge base is called {id[:60]!r}. This server has: {known}.")
        return self.graphs[id]

    async def model(self) -> "KnowledgeModel":
        return await self._open("model", self._open_model)

    async def finder(self) -> "Finder":
        return await self._open("finder", self._open_finder)

    async def similes(self, id: str | None) -> "Similes":
        """With no `id`, the first simile base that is served, or else the bundled one."""
        own = (name for name, graph in self.graphs.items() if graph.kind.name == "similes")
        id = next(own, "bundled") if id is None else id
        graph = None if id == "bundled" and id not in self.graphs else self.graph(id)
        if graph is not None and graph.kind.name != "similes":
            raise GumptionError(f"{id} holds no similes.")
        return await self._open(
            ("similes", id), lambda: self._open_similes(None if graph is None else graph.path)
        )

    async def _open(self, name: Hashable, open: Callable[[], T]) -> T:
        """What `open` gave when it was first called for `name`. After a failure, it is tried again."""

        def once() -> T:
            if name not in self._opened:
                try:
                    self._opened[name] = open()
                except (GumptionError, OSError) as error:
                    log.error("A model could not be loaded: %s", error)
                    raise HTTPException(503, f"The model could not be loaded: {error}") from error
            return self._opened[name]  # type: ignore[no-any-return]

        if name not in self._opened:
            await asyncio.wrap_future(
                self._submit(name, lambda callers: [once()] * len(callers), [None], [1])
            )
        return once()

    async def merge(
        self,
        request: Request,
        key: Hashable,
        run: Callable[[list[Item]], Sequence[Result]],
        items: Sequence[Item],
        costs: Sequence[float],
    ) -> list[Result]:
        """As `Batcher.submit`. The work is dropped if the client leaves."""
        answer = asyncio.wrap_future(self._submit(key, run, items, costs))
        leaving = asyncio.ensure_future(request.receive())  # after the body, only a disconnection can come
        try:
            await asyncio.wait((answer, leaving), return_when=asyncio.FIRST_COMPLETED)
            if not answer.done():
                raise ClientDisconnect
            return answer.result()
        finally:
            leaving.cancel()
            answer.cancel()

    def _submit(
        self,
        key: Hashable,
        run: Callable[[list[Item]], Sequence[Result]],
        items: Sequence[Item],
        costs: Sequence[float],
    ) -> Future[list[Result]]:
        try:
            return self.batcher.submit(key, run, items, costs)
        except Busy as error:
            raise HTTPException(429, str(error)) from None

    def _open_model(self) -> "KnowledgeModel":
        try:
            model = self._loaders.knowledge
            model.infer(["a kettle"], model.resolve(None)[:1], k=1, plausibility=True)  # reads the weights
        except Exception as error:
            self.failure = str(error)
            raise
        self.failure = None
        gc.freeze()  # or each full collection would stop every thread to walk through torch's objects
        return model

    def _open_finder(self) -> "Finder":
        finder = self._loaders.finder()
        finder.find(["The lake lay like a mirror."])
        return finder

    def _open_similes(self, path: Path | None) -> "Similes":
        similes = self._loaders.similes(path, self._first_similes)
        if self._first_similes is None:
            self._first_similes = similes
        return similes


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]


def _by_id(files: Iterable[File]) -> dict[str, File]:
    """An id is the file's name without its extension, with a number if that is taken."""
    found: dict[str, File] = {}
    for file in dict.fromkeys(files):
        name: str = re.sub(r"[^\w-]+", "-", file.path.stem)
        names = (name, *(f"{name}-{number}" for number in range(2, len(found) + 2)))
        found[next(each for each in names if each not in found)] = file
    return found
