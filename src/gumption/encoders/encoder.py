"""Run an encoder on every core."""

import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional as F

from gumption.encoders.bases import open_checkpoint, open_tokenizer
from gumption.encoders.network import Ids, Network, context_of, read_weights
from gumption.lm.cores import core_pool, worker_count
from gumption.lm.int8 import Observer, int8_program
from gumption.lm.loading import Precision, choose_device, is_exact
from gumption.lm.products import Program
from gumption.lm.transformer import Layer

T = TypeVar("T")

_CPU_TOKENS, _GPU_TOKENS = 512, 32768  # in a batch
_SAMPLES = (  # int8 is calibrated on these
    '"Come in," said the old keeper, and he set down the lamp, though the wind had not yet dropped.',
    "Her hands were as cold as river stones, and the fog lay over the town like a wet blanket!",
    "I bought two of these in March 2019 but can't say that I like them; why do they cost $40?",
    "The committee, which met on Tuesday, has asked Dr. Osei to report on rising water levels.",
    "a teapot is used for making tea",
    "PersonX misses the bus, so PersonX feels annoyed",
)


class Encoder:
    """A BERT or RoBERTa model, with its adapter if it has one. The weights are read at first use.

    On a CPU it computes in 8-bit integers unless `precision` is "exact". Either way, a sequence's
    states do not depend on the others in the call, beyond float32's last digits.
    """

    def __init__(self, name: str | Path, *, precision: Precision = "auto", device: str = "auto") -> None:
        self.checkpoint = open_checkpoint(name)
        self.device = choose_device(device)
        self.weights = read_weights(self.checkpoint)
        self.tokenizer: Tokenizer = open_tokenizer(self.checkpoint)
        self.width: int = self.checkpoint.config["hidden_size"]
        self.context = context_of(self.checkpoint)
        self._int8 = not is_exact(precision) and self.device.type == "cpu"
        self._network: Network | None = None
        self._loading = threading.Lock()

    @property
    def fingerprint(self) -> str:
        """Changes whenever the results might. It covers every JSON and weights file in the folder."""
        return f"{self.checkpoint.fingerprint}-{'int8' if self._int8 else 'float32'}"

    def map(
        self,
        sequences: Sequence[Ids],
        read: Callable[[int, Tensor], T],
        *,
        positions: Sequence[Sequence[int]] | None = None,
    ) -> list[T]:
        """`read(number, states)` for each sequence, called on the worker threads.

        `states` is [length, width], or holds only that sequence's `positions`, which is faster.
        """
        if not sequences:
            return []
        network, results = self._load(), dict[int, T]()

        def work(batch: list[int]) -> None:
            members = [sequences[n] for n in batch]
            picks = None if positions is None else [positions[n] for n in batch]
            with torch.inference_mode():
                states = network(members, picks).split_with_sizes(list(map(len, picks or members)))
                results.update((n, read(n, each)) for n, each in zip(batch, states, strict=True))

        if self.device.type == "cpu":
            with core_pool(worker_count()) as pool:
                list(pool.map(work, _batches(sequences, _CPU_TOKENS)))
        else:
            for batch in _batches(sequences, _GPU_TOKENS):
                work(batch)
        return [results[number] for number in range(len(sequences))]

    def _load(self) -> Network:
        with self._loading, torch.inference_mode():
            if self._network is None:
                self._network = self._build(self._calibrated() if self._int8 else self._float)
            return self._network

    def _build(self, linear: Callable[[tuple[str, ...]], Layer]) -> Network:
        return Network(
            self.checkpoint, lambda name: self.weights.tensor(name).float().to(self.device), linear
        )

    def _float(self, modules: tuple[str, ...]) -> Layer:
        matrix, bias = self.weights.linear(modules)
        return partial(
            F.linear, weight=matrix.to(self.device), bias=None if bias is None else bias.to(self.device)
        )

    def _calibrated(self) -> Callable[[tuple[str, ...]], Layer]:
        observers: dict[tuple[str, ...], Observer] = {}
        samples = [self.tokenizer.encode(text).ids[: self.context] for text in _SAMPLES]
        with core_pool(1) as pool:  # so that the rounding does not depend on the number of cores
            watched = pool.submit(self._build, lambda m: observers.setdefault(m, Observer(self._float(m))))
            pool.submit(lambda: watched.result()(samples)).result()

        def program(modules: tuple[str, ...]) -> Layer:
            sample = observers.pop(modules).inputs[0].float()
            return Program(int8_program(*self.weights.linear(modules), sample))

        with core_pool(worker_count()) as pool:
            return dict(zip(names := list(observers), pool.map(program, names), strict=True)).__getitem__


def _batches(sequences: Sequence[Ids], tokens: int) -> Iterator[list[int]]:
    """Longest first, so that the workers end together."""
    batch: list[int] = []
    size = 0
    for number in sorted(range(len(sequences)), key=lambda n: -len(sequences[n])):
        if batch and size + len(sequences[number]) > tokens:
            yield batch
            batch, size = [], 0
        batch.append(number)
        size += len(sequences[number])
    yield batch
