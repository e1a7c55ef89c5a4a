"""Keys and values of the tokens run so far, and attention along each token's path of ancestors."""

import threading
import warnings
from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from gumption.lm.architecture import Architecture
from gumption.lm.transformer import Attention

_QUIET = threading.Lock()  # catch_warnings is not safe in two threads at once


class Cache:
    """A pool of slots, one for each token. Nothing in it is ever copied for a beam or reordered."""

    def __init__(self, architecture: Architecture, slots: int, device: torch.device) -> None:
        self._architecture, self._device = architecture, device
        # One block, large enough to go back to the system when it is freed. A block for each layer would stay
        # on the heap, where every run touches other pages of it, and a server's memory would creep up.
        whole = self._allocate(2 * architecture.layers * slots).chunk(2 * architecture.layers)
        self._keys, self._values = list(whole[::2]), list(whole[1::2])
        self._free = list(reversed(range(slots)))

    def _allocate(self, slots: int) -> Tensor:
        shape = (slots, self._architecture.kv_heads, self._architecture.head_size)
        return torch.empty(shape, device=self._device)

    def take(self) -> int:
        if not self._free:
            size = len(self._keys[0])
            larger = size + size // 2 + 1
            for store in (self._keys, self._values):
                for number, old in enumerate(store):
                    store[number] = self._allocate(larger)
                    store[number][:size] = old
            self._free = list(reversed(range(size, larger)))
        return self._free.pop()

    def release(self, slots: Sequence[int]) -> None:
        self._free.extend(slots)

    def attention(self, paths: Sequence[Sequence[int]]) -> Attention:
        """Attention for new rows. A row's path lists its ancestors' slots, then its own."""
        device = self._device
        lengths = torch.tensor([len(path) for path in paths])
        flat = torch.from_numpy(np.fromiter(chain.from_iterable(paths), np.int64))
        own = flat[lengths.cumsum(0) - 1].to(device)
        if device.type == "cpu":
            mix: RaggedPaths | PaddedPaths = RaggedPaths(flat, lengths, self._architecture)
        else:
            mix = PaddedPaths(flat.to(device), lengths.to(device))

        def attend(block: int, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
            all_keys, all_values = self._keys[block], self._values[block]
            all_keys.index_copy_(0, own, keys)
            all_values.index_copy_(0, own, values)
            return mix(queries, all_keys, all_values)

        return attend


class PaddedPaths:
    """Gather each row's path, pad to the longest and run dense attention. Best on a GPU."""

    def __init__(self, flat: Tensor, lengths: Tensor) -> None:
        steps = torch.arange(int(lengths.max()), device=flat.device)
        starts = lengths.cumsum(0) - lengths
        self._slots = flat[starts[:, None] + torch.minimum(steps, lengths[:, None] - 1)]  # [rows, longest]
        self._mask = (steps < lengths[:, None])[:, None, None]

    def __call__(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        grouped = torch.unflatten(queries, 1, (keys.shape[1], -1))  # [rows, kv_heads, group, size]
        keys, values = keys[self._slots].transpose(1, 2), values[self._slots].transpose(1, 2)
        return F.scaled_dot_product_attention(grouped, keys, values, self._mask).flatten(1)


class RaggedPaths:
    """Read keys and values where they lie, with no copy and no padding. Best on a CPU.

    Each sum runs over one path, in order, so a row's result has the same bits in any batch.
    """

    def __init__(self, flat: Tensor, lengths: Tensor, architecture: Architecture) -> None:
        heads, kv_heads = architecture.heads, architecture.kv_heads
        counts = lengths.repeat_interleave(heads)  # one segment for each row and head
        self._offsets = F.pad(counts.cumsum(0), (1, 0))
        self._segment = torch.repeat_interleave(counts)
        step = torch.arange(len(self._segment)) - self._offsets[self._segment]
        slot = flat[(lengths.cumsum(0) - lengths)[self._segment // heads] + step]
        self._columns = slot * kv_heads + self._segment % heads // (heads // kv_heads)
        self._pattern: Tensor | None = None

    def __call__(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        rows, _, size = queries.shape
        queries, keys, values = queries.reshape(-1, size), keys.view(-1, size), values.view(-1, size)
        if self._pattern is None:
            with _QUIET, warnings.catch_warnings(action="ignore"):  # torch calls its sparse tensors beta
                self._pattern = torch.sparse_csr_tensor(
                    self._offsets,
                    self._columns,
                    torch.zeros(len(self._columns)),
                    (len(queries), len(keys)),
                    check_invariants=False,
                )
        scores = torch.sparse.sampled_addmm(self._pattern, queries, keys.T, beta=0, alpha=size**-0.5).values()
        highest = torch.segment_reduce(scores, "max", offsets=self._offsets, unsafe=True)
        weights = (scores - highest.index_select(0, self._segment)).exp_()
        totals = torch.segment_reduce(weights, "sum", offsets=self._offsets, unsafe=True)
        mixed = F.embedding_bag(
            self._columns,
            values,
            self._offsets,
            mode="sum",
            per_sample_weights=weights,
            include_last_offset=True,
        )
        return mixed.div_(totals[:, None]).view(rows, -1)
