"""Choose the device and the arithmetic, and load a checkpoint onto them."""

from collections.abc import Sequence
from functools import partial
from typing import Literal, get_args

import torch
from torch.nn import functional as F

from gumption.errors import GumptionError
from gumption.lm.architecture import architecture_of
from gumption.lm.boundaries import ProbedModel
from gumption.lm.calibration import int8_transformer
from gumption.lm.checkpoint import Checkpoint, Weights
from gumption.lm.engine import GENERIC_BATCHING, Engine
from gumption.lm.generic import GenericRunner
from gumption.lm.generic_learner import GenericLearner
from gumption.lm.learner import Learner, NewTokens, Tuning
from gumption.lm.products import Program, float_program
from gumption.lm.transformer import Layer, Transformer
from gumption.lm.tree_learner import TreeLearner

Precision = Literal["auto", "exact"]


def is_exact(precision: str) -> bool:
    if precision not in get_args(Precision):
        raise GumptionError(f"precision must be auto or exact, not {precision!r}.")
    return precision == "exact"


def choose_device(name: str = "auto") -> torch.device:
    available = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available()), "cpu": 1}
    if name == "auto":
        name = next(kind for kind, number in available.items() if number)
    kind, _, index = name.lower().partition(":")
    if kind not in available or not (index or "0").isdecimal():
        raise GumptionError(f"Unknown device {name!r}. Choose auto, cpu, cuda, cuda:N or mps.")
    if int(index or 0) >= available[kind]:
        raise GumptionError(f"The device {name} is not available to PyTorch here. Use cpu or auto.")
    return torch.device(name.lower())


def load_engine(
    checkpoint: Checkpoint,
    device: torch.device,
    *,
    exact: bool,
    prompts: Sequence[Sequence[int]],
    ends: frozenset[int],
) -> Engine:
    """Unless `exact`, a CPU uses int8, calibrated on typical `prompts` and the answers up to `ends`."""
    architecture = architecture_of(checkpoint.config)
    if architecture is None:
        runner = GenericRunner(ProbedModel(checkpoint, device, prompts))
        return Engine(lambda: runner, GENERIC_BATCHING, workers=1, precision="float32")
    weights = Weights(checkpoint, architecture)
    if device.type != "cpu":
        return Engine.of(torch_transformer(weights, device), "float32")
    if not exact and (transformer := int8_transformer(weights, checkpoint.fingerprint, prompts, ends)):
        return Engine.of(transformer, "int8")
    transformer = Transformer(
        architecture, weights.tensor, lambda m: Program(float_program(*weights.linear(m)))
    )
    return Engine.of(transformer, "float32")


def load_learner(checkpoint: Checkpoint, tuning: Tuning, new: NewTokens, device: torch.device) -> Learner:
    if architecture := architecture_of(checkpoint.config):
        return TreeLearner(checkpoint, architecture, tuning, new, device)
    return GenericLearner(checkpoint, tuning, new, device)


def torch_transformer(weights: Weights, device: torch.device) -> Transformer:
    """The model in float32, in torch's own operations."""

    def linear(modules: tuple[str, ...]) -> Layer:
        matrix, bias = weights.linear(modules)
        return partial(F.linear, weight=matrix.to(device), bias=None if bias is None else bias.to(device))

    return Transformer(weights.architecture, lambda name: weights.tensor(name).to(device), linear)
