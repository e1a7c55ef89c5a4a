"""A training run's state on disk, from which it goes on after a kill."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from gumption.errors import GumptionError


@dataclass(frozen=True)
class Point:
    """One point of the loss curve, in nats a token. `train` is the mean since the point before."""

    step: int
    seconds: float
    train: float | None
    dev: float | None


@dataclass
class History:
    step: int = 0
    seconds: float = 0.0
    tuples: int = 0
    best_step: int = 0
    stopped: str = ""  # why, once it has
    curve: list[Point] = field(default_factory=list)


@dataclass
class Snapshot:
    parameters: dict[str, Tensor]
    optimiser: torch.optim.Optimizer
    best: dict[str, Tensor] = field(default_factory=dict)
    history: History = field(default_factory=History)

    def save(self, path: Path) -> None:
        tensors = {f"best/{name}": tensor for name, tensor in self.best.items()}
        for name, parameter in self.parameters.items():
            tensors[f"now/{name}"] = parameter.detach()
            tensors |= {f"{key}/{name}": value for key, value in self.optimiser.state[parameter].items()}
        draft = path.with_suffix(".draft")
        try:
            save_file(tensors, draft, {"history": json.dumps(asdict(self.history))})
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(path)
        except (SafetensorError, OSError) as error:
            draft.unlink(missing_ok=True)
            raise GumptionError(
                f"Cannot write {path} ({error}). Free some space and run again to resume."
            ) from None

    def restore(self, path: Path) -> None:
        try:
            with safe_open(path, "pt") as file:
                history = json.loads(file.metadata()["history"])
                for key in file.keys():  # noqa: SIM118
                    kind, _, name = key.partition("/")
                    parameter = self.parameters[name]
                    tensor = file.get_tensor(key).to(parameter.device, copy=True)
                    if kind == "now":
                        parameter.detach().copy_(tensor)
                    elif kind == "best":
                        self.best[name] = tensor
                    else:
                        self.optimiser.state[parameter][kind] = tensor
        except SafetensorError as error:
            raise GumptionError(f"{path} is damaged ({error}). Delete it to train from the start.") from None
        self.history = History(**history | {"curve": [Point(**point) for point in history["curve"]]})
