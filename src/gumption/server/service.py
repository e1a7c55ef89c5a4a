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

import gumption
from gumption.errors import GumptionError
from gumption.graph.store import Graph
from gumption.server.batching import Batcher, Busy, Item, Result
from gumption.server.limits import LIMITS, Limits

if TYPE_CHECKING:
    from gumption.knowledge.model import KnowledgeModel

log = logging.getLogger(__name__)
T = TypeVar("T")


class Service:
    """A request names a knowledge base by its id here, and never by a path.

    `load` gives the knowledge model. It is called on the models' thread, once the server listens.
    """

    def __init__(
        self,
        files: Iterable[str | Path] = (),
        *,
        load: Callable[[], "KnowledgeModel"] = lambda: gumption.load(),
        limits: Limits = LIMITS,
    ) -> None:
        self.graphs = _by_id(files)
        self.limits, self.batcher = limits, Batcher(limits)
        self.failure: str | None = None
        self._load = load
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
        return await self.opened("model", self._open_model)

    async def opened(self, name: Hashable, open: Callable[[], T]) -> T:
        """What `open` gave when it was first called for `name`. After a failure, it is tried again."""

        def once() -> T:
            if name not in self._opened:
                try:
                    self._opened[name] = open()
                except (GumptionError, OSError) as error:
                    log.error("A model could not be loaded: %s", error)
                    raise HTTPException(503, f"The model could not be loaded: {error}") from error
            return self._opened[name]  # type: ignore[no-any-return]

        return once() if name in self._opened else await self.call(once)

    async def call(self, work: Callable[[], T]) -> T:
        """Do some work on the models' thread, in a run of its own."""
        future = self._submit(object(), lambda _: [work()], [None], [1])
        return (await asyncio.wrap_future(future))[0]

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
            model = self._load()
            model.infer(["a kettle"], model.resolve(None)[:1], k=1, plausibility=True)  # reads the weights
        except Exception as error:
            self.failure = str(error)
            raise
        self.failure = None
        gc.freeze()  # or each full collection would stop every thread to walk through torch's objects
        return model


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]


def _by_id(files: Iterable[str | Path]) -> dict[str, Graph]:
    """An id is the file's name without its extension, with a number if that is taken."""
    graphs: dict[str, Graph] = {}
    for graph in dict.fromkeys(map(Graph.open, files)):
        name = re.sub(r"[^\w-]+", "-", graph.path.stem)
        names = (name, *(f"{name}-{number}" for number in range(2, len(graphs) + 2)))
        graphs[next(each for each in names if each not in graphs)] = graph
    return graphs
