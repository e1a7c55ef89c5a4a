"""Fitting a critic's encoder."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from gumption.encoders.fitting import Rates, fit
from gumption.encoders.tuning import Tunable
from gumption.jobs.journal import Progress
from gumption.knowledge.critic.lessons import Example
from gumption.knowledge.critic.network import Head, pool, read
from gumption.lm.snapshots import History


def teach(
    encoder: Tunable,
    head: Head,
    batches: Sequence[Sequence[Example]],
    *,
    rate: float,
    snapshot: Path | None = None,
    seconds: float | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> History:
    def loss(batch: Sequence[Example]) -> Tensor:
        readings = read([example.claim for example in batch], encoder.tokenizer)
        states = encoder([reading.ids for reading in readings])
        logits = head(torch.stack(list(map(pool, readings, states))))
        targets = logits.new_tensor([[example.true] * 2 for example in batch])
        # A false claim that is on its topic says nothing to the first logit.
        weights = logits.new_tensor([[example.true or example.random, 1] for example in batch])
        return F.binary_cross_entropy_with_logits(logits, targets, weights)

    rates = Rates(encoder=rate, head=rate)
    return fit(
        encoder,
        head.layers,
        batches,
        loss,
        rates,
        snapshot=snapshot,
        seconds=seconds,
        seed=seed,
        progress=progress,
    )
