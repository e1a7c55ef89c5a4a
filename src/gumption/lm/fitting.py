"""The training loop."""

import logging
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Literal

import torch
from torch import Tensor

from gumption.errors import GumptionError
from gumption.lm.learner import Learner
from gumption.lm.packing import Bundle, epochs, runs
from gumption.lm.ranks import Ranks
from gumption.lm.snapshots import History, Point, Snapshot

log = logging.getLogger(__name__)

SAVE_SECONDS = 30.0  # at least; longer where saving would take over 2% of the time


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """A step takes `batch_tuples` single tuples if that is set, else trees of `batch_tokens` in all."""

    learning_rate: float
    epochs: int
    batch_tokens: int
    batch_tuples: int | None = None
    steps: int | None = None  # in place of `epochs`
    warmup: float = 0.04  # as a share of the run
    decay: bool = True
    weight_decay: float = 0.01
    clip: Literal["global", "tensor"] = "global"
    loss: Literal["token", "tuple"] = "token"  # which of the two all count equally
    evaluate_every: int | None = None
    patience: int = 4  # evaluations with no new best; 0 runs to the end and keeps the last weights
    seed: int = 0


@dataclass(frozen=True)
class Fitting:
    """One run. It ends with the learner holding the weights that did best on `dev`."""

    learner: Learner
    train: Sequence[Bundle]
    dev: Sequence[Bundle]
    schedule: Schedule
    ranks: Ranks

    def run(
        self,
        path: Path,
        *,
        seconds: float | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> History:
        """Start, or go on from the snapshot at `path`. The schedule ends with the steps or the `seconds`."""
        schedule, ranks, parameters = self.schedule, self.ranks, self.learner.parameters
        optimiser = torch.optim.AdamW(parameters.values(), weight_decay=schedule.weight_decay, fused=True)
        snapshot = Snapshot(parameters, optimiser)
        if path.exists():
            snapshot.restore(path)
            log.info("Resuming from step %d.", snapshot.history.step)
        history = snapshot.history
        steps = schedule.steps or sum(1 for _ in self._batches(schedule.epochs))
        evaluations = steps / schedule.evaluate_every if schedule.evaluate_every else self._evaluations(steps)
        began, save_at = time.monotonic() - history.seconds, time.monotonic() + SAVE_SECONDS
        recent: list[float] = []

        def share() -> float:
            return min(1.0, max(history.step / steps, history.seconds / seconds if seconds else 0.0))

        for batch in islice(self._batches(None), history.step, None):
            if history.stopped:
                break
            before = share()
            ramp = min(1.0, (before + 1 / steps) / schedule.warmup) if schedule.warmup else 1.0
            optimiser.param_groups[0]["lr"] = schedule.learning_rate * ramp * (1 - before * schedule.decay)
            recent.append(self._step(optimiser, batch, history.step))
            history.step += 1
            history.tuples += sum(len(item.examples) for item in batch)
            history.seconds = ranks.total((time.monotonic() - began) * ranks.leads)  # one clock for all
            if share() == 1:
                history.stopped = "finished" if history.step == steps else "out of time"
            if history.stopped or int(share() * evaluations) > int(before * evaluations):
                self._evaluate(snapshot, sum(recent) / len(recent))
                recent = []
            if ranks.leads and (history.stopped or (time.monotonic() > save_at)):
                start = time.monotonic()
                snapshot.save(path)
                save_at = time.monotonic() + max(SAVE_SECONDS, 50 * (time.monotonic() - start))
            if progress:
                progress(history.step, history.step if history.stopped else round(history.step / share()))
        for name, tensor in snapshot.best.items():
            parameters[name].detach().copy_(tensor)
        return history

    def _batches(self, count: int | None) -> Iterator[list[Bundle]]:
        def cut(order: list[Bundle]) -> Iterator[list[Bundle]]:
            if size := self.schedule.batch_tuples:
                return (order[start : start + size] for start in range(0, len(order), size))
            return runs(order, self.schedule.batch_tokens)

        return chain.from_iterable(map(cut, islice(epochs(self.train, self.schedule.seed), count)))

    def _evaluations(self, steps: int) -> int:
        """As many as take about a twentieth of the time, within limits."""
        dev_tokens = sum(item.tokens for item in self.dev) or 1
        return min(20, max(4, steps * self.schedule.batch_tokens // (10 * dev_tokens)))

    def _losses(self, bundles: Sequence[Bundle], *, training: bool) -> Iterator[tuple[Tensor, list[int]]]:
        """This process's share, a piece at a time: each token's loss, and each example's length."""
        ranks, on_gpu = self.ranks, self.ranks.device.type == "cuda"
        mixed = on_gpu and torch.cuda.is_bf16_supported(including_emulation=False)
        for piece in runs(bundles[ranks.rank :: ranks.size], 8192 if on_gpu else 1024):
            with torch.autocast("cuda" if on_gpu else "cpu", torch.bfloat16, enabled=mixed):
                losses = self.learner.losses(piece, training=training)
            yield losses, [len(example.target) for item in piece for example in item.examples]

    def _step(self, optimiser: torch.optim.Optimizer, batch: Sequence[Bundle], step: int) -> float:
        # Seeded by the step, so that a resumed run is the same as an unbroken one.
        torch.manual_seed(hash((self.schedule.seed, step, self.ranks.rank)) % 2**63)
        targets = _targets(batch)
        total = 0.0
        for losses, lengths in self._losses(batch, training=True):
            if self.schedule.loss == "tuple":
                sizes = torch.tensor(lengths, device=losses.device)
                loss = (losses / sizes.repeat_interleave(sizes)).sum()
            else:
                loss = losses.sum() / targets
            loss.backward()  # type: ignore[no-untyped-call]
            total += float(losses.detach().sum())
        if not math.isfinite(total := self.ranks.total(total)):
            raise GumptionError(f"The loss is no longer finite at step {step + 1}. Lower the learning rate.")
        parameters = list(self.learner.parameters.values())
        self.ranks.add_gradients(parameters)
        for group in [[p] for p in parameters] if self.schedule.clip == "tensor" else [parameters]:
            torch.nn.utils.clip_grad_norm_(group, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        return total / targets

    def dev_loss(self) -> float | None:
        if not self.dev:
            return None
        with torch.no_grad():
            total = sum(float(losses.sum()) for losses, _ in self._losses(self.dev, training=False))
        return self.ranks.total(total) / _targets(self.dev)

    def _evaluate(self, snapshot: Snapshot, train_loss: float) -> None:
        history, dev = snapshot.history, self.dev_loss()
        choosing = dev is not None and self.schedule.patience > 0
        if dev is None or not choosing or all(p.dev is None or dev < p.dev for p in history.curve):
            history.best_step = history.step
            last = history.stopped or not choosing  # then the weights in use are the ones to keep
            snapshot.best = (
                {} if last else {name: p.detach().clone() for name, p in snapshot.parameters.items()}
            )
        history.curve.append(Point(history.step, history.seconds, train_loss, dev))
        if (
            choosing
            and sum(point.step > history.best_step for point in history.curve) >= self.schedule.patience
        ):
            history.stopped = history.stopped or "no progress on dev"
        if self.ranks.leads:
            log.info(
                "Step %d: loss %.3f%s", history.step, train_loss, "" if dev is None else f", dev {dev:.3f}"
            )


def _targets(bundles: Sequence[Bundle]) -> int:
    return sum(len(example.target) for item in bundles for example in item.examples)
