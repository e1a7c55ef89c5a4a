"""Run plans on a model, on every core."""

import threading
from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, count

import torch

from gumption.lm.cores import core_pool, worker_count
from gumption.lm.runner import Runner, TreeRunner
from gumption.lm.scheduler import Batching, Task, drive
from gumption.lm.transformer import Transformer
from gumption.lm.tree import T

_CPU_CACHE_BYTES = 500 * 2**20
_GPU_CACHE_BYTES = 2 * 2**30
GENERIC_BATCHING = Batching(rows=1024, free_rows=0, head_rows=128)  # with no cache, every token counts
_MOST_TASKS = 256  # in one tree, so that a subject with a great many tuples cannot fill the memory


@dataclass(frozen=True)
class Engine:
    """With several `workers`, each is a thread that runs its share of the trees on one core.

    That is faster than splitting every small operation between cores, and it keeps the order of
    every sum fixed, which int8 needs to give the same answer in any batch.
    """

    new_runner: Callable[[], Runner]
    batching: Batching
    workers: int
    precision: str
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def of(cls, transformer: Transformer, precision: str) -> "Engine":
        shape = transformer.architecture
        slot_bytes = 2 * shape.layers * shape.kv_heads * shape.head_size * 4
        if transformer.device.type == "cpu":
            workers = worker_count()
            slots = min(max(_CPU_CACHE_BYTES // workers // slot_bytes, 2048), 8192)
            batching = Batching(rows=320, free_rows=48, head_rows=96, slots=slots)
        else:
            workers, slots = 1, min(max(_GPU_CACHE_BYTES // slot_bytes, 2048), 65536)
            batching = Batching(rows=4096, free_rows=4096, head_rows=2048, slots=slots)
        return cls(lambda: TreeRunner(transformer, slots * 3 // 2), batching, workers, precision)

    def run(self, groups: Sequence[Sequence[Task[T]]], *, top: int = 0) -> list[T]:
        """The result of every task, in order. Tasks in one group share the start of their prompts.

        Plans that search need each node's `top` likeliest next tokens.
        """
        total = sum(map(len, groups))
        size = max(1, min(-(-total // self.workers), _MOST_TASKS))
        numbers = count()
        jobs = [
            [(next(numbers), task) for task in group[start : start + size]]
            for group in groups
            for start in range(0, len(group), size)
        ]
        # The first jobs are dealt out, or one worker might take them all; the rest go to whoever has room.
        dealt = bisect(list(accumulate(map(len, jobs))), self.workers * self.batching.rows)
        rest = iter(jobs[dealt:])
        results: dict[int, T] = {}
        stopping = threading.Event()

        def work(worker: int) -> None:
            share = chain(jobs[worker : dealt : self.workers], rest)
            with torch.inference_mode():
                for number, result in drive(self.new_runner(), share, top=top, batching=self.batching):
                    results[number] = result
                    if stopping.is_set():
                        return

        with self._lock:
            if self.workers == 1:
                work(0)
            else:
                with core_pool(self.workers) as pool:
                    try:
                        list(pool.map(work, range(min(self.workers, len(jobs)))))
                    finally:
                        stopping.set()
        return [results[number] for number in range(total)]
