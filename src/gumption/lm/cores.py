"""Threads that each keep to one core."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import torch

_MOST_WORKERS = 16  # they all share Python's lock


def worker_count() -> int:
    return min(torch.get_num_threads(), _MOST_WORKERS)


@contextmanager
def core_pool(workers: int) -> Iterator[ThreadPoolExecutor]:
    """Work that has not started when the block ends is dropped."""
    threads = torch.get_num_threads()
    pool = ThreadPoolExecutor(workers, initializer=_use_one_core)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)  # or the workers' 1 stays the default for new threads


def _use_one_core() -> None:
    torch.get_num_threads()  # a thread's first use of torch applies the default, so get that over with
    torch.set_num_threads(1)
