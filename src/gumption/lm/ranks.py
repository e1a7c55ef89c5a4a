"""The processes of one training run, as torchrun or Accelerate starts them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor, distributed


@dataclass(frozen=True)
class Ranks:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """Whether this process is the one that writes and reports."""
        return self.rank == 0

    def total(self, value: float) -> float:
        """The sum of `value` over all processes. They all wait here for one another."""
        if self.size == 1:
            return value
        tensor = torch.tensor(value, dtype=torch.float64, device=self.device)
        distributed.all_reduce(tensor)
        return float(tensor)

    def add_gradients(self, parameters: Sequence[Tensor]) -> None:
        if self.size > 1:
            for parameter in parameters:
                if parameter.grad is None:  # this process had no share of the batch
                    parameter.grad = torch.zeros_like(parameter)
            for pending in [
                distributed.all_reduce(parameter.grad, async_op=True) for parameter in parameters
            ]:
                pending.wait()


@contextmanager
def join(device: torch.device) -> Iterator[Ranks]:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Ranks(device)
        return
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    ours = not distributed.is_initialized()
    if ours:
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Ranks(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        if ours:
            distributed.destroy_process_group()
