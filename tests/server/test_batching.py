import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gumption.errors import GumptionError
from gumption.server.batching import Batcher, Busy
from gumption.server.limits import Limits

LIMITS = Limits(run_queries=4, turn_queries=3, request_queries=40, waiting_queries=60, waiting_requests=6)


class Doubler:
    """Jobs wait until `finish` starts the thread, so the runs that they share are known."""

    def __init__(self, limits=LIMITS):
        self.batcher, self.runs, self.futures = Batcher(limits), [], []

    def run(self, items):
        self.runs.append(items)
        if "bad" in items:
            raise GumptionError("a bad item")
        return [item * 2 for item in items]

    def submit(self, items, key="key", cost=1):
        self.futures.append(self.batcher.submit(key, self.run, items, [cost] * len(items)))
        return self.futures[-1]

    def finish(self):
        self.batcher.start()
        outcomes = [each.cancelled() or each.exception(30) or each.result() for each in self.futures]
        self.batcher.close()
        return outcomes


def test_waiting_jobs_with_one_key_share_a_run():
    doubler = Doubler()
    for items, key in (("a", 1), ("b", 2), ("cd", 1)):
        doubler.submit(items, key)
    assert doubler.finish() == [["aa"], ["bb"], ["cc", "dd"]]
    assert doubler.runs == [["a", "c", "d"], ["b"]]


def test_a_large_job_does_not_hold_up_small_ones():
    doubler = Doubler()
    doubler.submit("x" * 40), doubler.submit("a"), doubler.submit("b", "other")
    assert doubler.finish() == [["xx"] * 40, ["aa"], ["bb"]]
    assert doubler.runs[:2] == [["x", "x", "x", "a"], ["b"]]
    assert doubler.runs[2] == ["x"] * 3


def test_one_jobs_mistake_fails_no_other():
    doubler = Doubler()
    doubler.submit(["a"]), doubler.submit(["bad"]), doubler.submit(["c"])
    first, second, third = doubler.finish()
    assert (first, str(second), third) == (["aa"], "a bad item", ["cc"])


def test_a_cancelled_job_is_dropped_after_the_present_run():
    doubler, started, cancelled = Doubler(), threading.Event(), threading.Event()

    def run(items):
        started.set()
        cancelled.wait(30)
        return doubler.run(items)

    future = doubler.batcher.submit("slow", run, "x" * 40, [1] * 40)
    doubler.batcher.start()
    assert started.wait(30) and future.cancel()
    cancelled.set()
    assert doubler.submit("a").result(30) == ["aa"]
    doubler.batcher.close()
    assert doubler.runs == [["x"] * 3, ["a"]]


def test_past_the_limits_jobs_are_refused_but_large_ones_leave_room_for_small():
    doubler = Doubler()
    with pytest.raises(GumptionError, match="41 queries"):
        doubler.submit("x" * 41)
    doubler.submit("x" * 40), doubler.submit("x" * 20)
    with pytest.raises(Busy):
        doubler.submit("x" * 5)
    for _ in range(4):
        doubler.submit("a")
    with pytest.raises(Busy):
        doubler.submit("a")


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 2), st.sampled_from([0.5, 1, 7])), max_size=8))
def test_every_job_gets_its_own_results_in_order(jobs):
    doubler = Doubler(Limits(run_queries=4))
    items = [[f"{key} {job} {n}" for n in range(size)] for job, (size, key, _) in enumerate(jobs)]
    for each, (_, key, cost) in zip(items, jobs, strict=True):
        doubler.submit(each, key, cost)
    assert doubler.finish() == [[item * 2 for item in each] for each in items]
    assert sum(map(len, doubler.runs)) == sum(map(len, items))
    assert all(len({item[0] for item in run}) == 1 and len(run) <= 8 for run in doubler.runs)
