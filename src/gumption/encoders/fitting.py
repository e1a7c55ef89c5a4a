"""The training loop for an encoder and its head."""

import logging
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor, nn

from gumption.encoders.tuning import Tunable
from gumption.errors import GumptionError
from gumption.jobs.journal import Progress
from gumption.lm.fitting import SAVE_SECONDS
from gumption.lm.snapshots import History, Point, Snapshot

log = logging.getLogger(__name__)

Batch = TypeVar("Batch")


@dataclass(frozen=True, kw_only=True)
class Rates:
    """AdamW's learning rates, which rise over `warmup` (a share of the run) and then fall to zero."""

    encoder: float
    head: float
    warmup: float = 0.06
    weight_decay: float = 0.01


def fit(
    encoder: Tunable,
    head: nn.Module,
    batches: Sequence[Batch],
    loss: Callable[[Batch], Tensor],
    rates: Rates,
    *,
    snapshot: Path | None = None,
    seconds: float | None = None,
    dev: Callable[[], float] | None = None,
    evaluations: int = 5,
    seed: int = 0,
    progress: Progress | None = None,
) -> History:
    """Take one step on each batch, or hurry the schedule to end after `seconds`. Keep the last weights.

    A killed run goes on from `snapshot`, whose name must therefore depend on the data and settings.
    `dev` gives a figure for the learning curve.
    """
    of_head = {f"head.{name}": value for name, value in head.to(encoder.device).named_parameters()}
    parameters: dict[str, Tensor] = {**encoder.parameters, **of_head}
    groups = [{"params": list(each.values())} for each in (encoder.parameters, of_head)]
    optimiser = torch.optim.AdamW(groups, weight_decay=rates.weight_decay, betas=(0.9, 0.98), fused=True)
    state = Snapshot(parameters, optimiser)
    if snapshot and snapshot.exists():
        state.restore(snapshot)
        log.info("Resuming from step %d.", state.history.step)
    history, recent = state.history, list[float]()
    began, save_at = time.monotonic() - history.seconds, time.monotonic() + SAVE_SECONDS

    def share() -> float:
        return min(1.0, max(history.step / len(batches), history.seconds / seconds if seconds else 0.0))

    while batches and (before := share()) < 1:
        factor = min(1.0, (before + 1 / len(batches)) / rates.warmup) * (1 - before)
        for group, rate in zip(optimiser.param_groups, (rates.encoder, rates.head), strict=True):
            group["lr"] = rate * factor
        torch.manual_seed(hash((seed, history.step)) % 2**63)  # a resumed run is the same as an unbroken one
        head.train()
        value = loss(batches[history.step])
        recent.append(float(value.detach()))
        if not math.isfinite(recent[-1]):
            raise GumptionError(
                f"The loss is no longer finite at step {history.step + 1}. Lower the learning rate."
            )
        value.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(parameters.values(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        head.eval()
        history.step, history.seconds = history.step + 1, time.monotonic() - began
        if int(share() * evaluations) > int(before * evaluations):
            with torch.no_grad():
                point = Point(
                    history.step, history.seconds, sum(recent) / len(recent), dev() if dev else None
                )
            log.info("Step %d: loss %.3f%s", point.step, point.train, f", dev {point.dev:.3f}" if dev else "")
            history.curve.append(point)
            recent.clear()
        if snapshot and (share() == 1 or time.monotonic() > save_at):
            state.save(snapshot)
            save_at = time.monotonic() + SAVE_SECONDS
        if progress:
            progress(history.step, round(history.step / share()))
    head.eval()
    return history
