"""The one thread that runs the models. It merges the requests that wait into one run."""

import threading
import time
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from gumption.errors import GumptionError
from gumption.server.limits import Limits

Item = TypeVar("Item")
Result = TypeVar("Result")

_LINGER = 0.03  # of the last run's length
_GATHER, _LONGEST_LINGER, _LAST_RUN = 0.005, 0.1, 15  # seconds


class Busy(Exception):
    """Too much is waiting already."""


@dataclass(eq=False)
class _Job:
    key: Hashable
    run: Callable[[list[Any]], Sequence[Any]]
    items: Sequence[Any]
    costs: Sequence[float]
    left: float  # the cost of the items that have no result yet
    results: list[Any] = field(default_factory=list)
    future: Future[list[Any]] = field(default_factory=Future)


class Batcher:
    """Jobs take turns item by item, so a small one ends in its first run, however large the others are."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._jobs: list[_Job] = []  # whoever has waited longest comes first
        self._changed = threading.Condition()
        self._closed = False
        self._thread = threading.Thread(target=self._work, name="models", daemon=True)
        self.runs = 0

    @property
    def waiting(self) -> int:
        return sum(not job.future.done() for job in self._jobs)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        """Drop what waits, and give the present run time to end. A download is not waited out."""
        with self._changed:
            self._closed = True
            for job in self._jobs:
                job.future.cancel()
            self._changed.notify()
        self._thread.join(_LAST_RUN)

    def submit(
        self,
        key: Hashable,
        run: Callable[[list[Item]], Sequence[Result]],
        items: Sequence[Item],
        costs: Sequence[float],
    ) -> Future[list[Result]]:
        """`run` gives one result for each item. Jobs with equal keys share a call of it.

        `costs` are in queries. Cancelling the future drops the items that have not started.
        """
        job, limits = _Job(key, run, items, costs, sum(costs)), self._limits
        if job.left > limits.request_queries:
            raise GumptionError(
                f"This is as much work as {job.left:,.0f} queries, and a request may have "
                f"{limits.request_queries:,}. Send less at a time."
            )
        with self._changed:
            self._sweep()
            backlog = job.left + sum(other.left for other in self._jobs)
            small = job.left <= limits.turn_queries  # large jobs must not shut these out
            crowded = len(self._jobs) >= limits.waiting_requests
            if self._closed or crowded or (backlog > limits.waiting_queries and not small):
                raise Busy(f"The models are busy with {len(self._jobs)} requests. Try again soon.")
            if items:
                self._jobs.append(job)
                self._changed.notify()
            else:
                job.future.set_result([])
        return job.future

    def _sweep(self) -> None:
        self._jobs = [job for job in self._jobs if not job.future.done()]

    def _work(self) -> None:
        while shares := self._next_shares():
            began = time.monotonic()
            outcomes = self._outcomes(shares)
            self._hand_out(outcomes, min(_LINGER * (time.monotonic() - began), _LONGEST_LINGER))

    def _hand_out(self, outcomes: dict[_Job, list[Any] | Exception], linger: float) -> None:
        with self._changed:
            self.runs += 1
            company = self.waiting
            for job, outcome in outcomes.items():
                _settle(job, outcome)
            self._jobs = sorted(self._jobs, key=outcomes.__contains__)
            # Clients that were just answered tend to ask again at once. Without a moment's wait for them,
            # they would split into two groups that take turns at half-empty runs.
            self._changed.wait_for(lambda: self.waiting >= company, linger)

    def _next_shares(self) -> dict[_Job, int]:
        """How many items each job gives to the next run. Empty once closed."""
        with self._changed:
            self._sweep()
            while not (self._jobs or self._closed):
                self._changed.wait()
                for _ in range(self._limits.waiting_requests):  # gather the rest of a burst
                    if not self._changed.wait(_GATHER):
                        break
                self._sweep()
            shares: dict[_Job, int] = {}
            turns = [job for job in self._jobs if job.key == self._jobs[0].key]
            room: float = self._limits.run_queries
            for job in turns:  # grows while it is read
                if room <= 0:
                    break
                shares[job] = shares.get(job, 0) + 1
                start, end = len(job.results), len(job.results) + shares[job]
                room -= job.costs[end - 1]
                if end < len(job.items) and sum(job.costs[start:end]) < self._limits.turn_queries:
                    turns.append(job)
            return shares

    def _outcomes(self, shares: dict[_Job, int]) -> dict[_Job, list[Any] | Exception]:
        items = [item for job, n in shares.items() for item in job.items[len(job.results) :][:n]]
        try:
            results = iter(next(iter(shares)).run(items))
            return {job: [next(results) for _ in range(n)] for job, n in shares.items()}
        except Exception as error:
            if len(shares) == 1:
                return dict.fromkeys(shares, error)
        # One request's mistake must not fail the others.
        return {job: self._outcomes({job: n})[job] for job, n in shares.items()}


def _settle(job: _Job, outcome: list[Any] | Exception) -> None:
    with suppress(InvalidStateError):  # the client has left
        if isinstance(outcome, Exception):
            job.future.set_exception(outcome)
            return
        job.results += outcome
        job.left = sum(job.costs[len(job.results) :])
        if len(job.results) == len(job.items):
            job.future.set_result(job.results)
