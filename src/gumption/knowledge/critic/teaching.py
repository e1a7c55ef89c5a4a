"""Making a critic: teach the encoder, count the graph, then calibrate."""

import hashlib
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from gumption.encoders.bases import open_checkpoint
from gumption.encoders.fitting import Rates, fit
from gumption.encoders.heads import load_head
from gumption.encoders.tuning import Tunable
from gumption.errors import GumptionError
from gumption.jobs.journal import Progress
from gumption.knowledge.critic.counts import Counts
from gumption.knowledge.critic.critic import BUNDLED, Critic, find_critic, write_settings
from gumption.knowledge.critic.lessons import Example, batches
from gumption.knowledge.critic.material import Material
from gumption.knowledge.critic.network import Head, pool, read

_RANK = 32  # on the upper two thirds of MiniLM-L6, an adapter of 1.8 MB
_FRESH_RATE, _CONTINUED_RATE = 1.2e-3, 7e-4
_BATCH, _SMALLEST_BATCH, _FEWEST_STEPS = 48, 16, 100
_EXAMPLES_PER_FACT, _MOST_EXAMPLES = 8, 30_000
_TEACHING_SHARE = 0.8  # of a time limit; calibration takes the rest


@dataclass(frozen=True, kw_only=True)
class Teaching:
    """`base` is a critic to continue or an encoder to start from; None is the bundled critic.

    `examples` counts the graph's tuples and corruptions that are shown, and `passes` is over the labelled.
    """

    base: str | Path | None = None
    examples: int | None = None
    passes: int = 2
    seed: int = 0
    device: str = "auto"

    def __post_init__(self) -> None:
        if self.passes < 1 or (self.examples is not None and self.examples < 1):
            raise GumptionError("A critic's examples and passes must be 1 or more.")


@dataclass(frozen=True, kw_only=True)
class CriticSummary:
    relations: list[str]
    tuples: int  # of the graph, distinct
    labelled: int
    calibrated_on: int
    steps: int
    seconds: float


def key_of(material: Material, teaching: Teaching) -> str:
    """A digest of all that a resumed run must share with the first."""
    base = Critic(found, precision="exact").fingerprint if (found := find_critic(teaching.base)) else None
    parts = (base, teaching, material.facts, material.judged, material.dev, sorted(material.barred))
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def make_critic(
    material: Material,
    folder: Path,
    teaching: Teaching,
    *,
    snapshot: Path | None = None,
    deadline: float | None = None,
    progress: Progress | None = None,
) -> CriticSummary:
    """Write a critic to `folder`. `deadline` is on the clock of `time.monotonic`."""
    generator = random.Random(teaching.seed)
    facts, judged, held = material.split(generator)
    count = teaching.examples or min(_MOST_EXAMPLES, _EXAMPLES_PER_FACT * len(facts.weights))
    drawn = facts.examples(count, generator)
    size = min(_BATCH, max(_SMALLEST_BATCH, (len(drawn) + teaching.passes * len(judged)) // _FEWEST_STEPS))
    steps = batches(drawn, judged, passes=teaching.passes, size=size, generator=generator)

    base = Critic(found) if (found := find_critic(teaching.base)) else None
    start = found or str(teaching.base)
    frozen = open_checkpoint(start).config.get("num_hidden_layers", 0) // 3
    encoder = Tunable(start, rank=_RANK, frozen=frozen, device=teaching.device)
    torch.manual_seed(teaching.seed)
    head = Head(encoder.width)
    if base:
        load_head(head, base.folder)
    folder.mkdir(exist_ok=True)
    (base.counts if base else Counts()).including(facts.weights).save(folder)
    rate = _CONTINUED_RATE if base else _FRESH_RATE
    history = fit(
        encoder,
        head.layers.requires_grad_(),
        steps,
        partial(_loss, encoder, head),
        Rates(encoder=rate, head=rate),
        snapshot=snapshot,
        seconds=None if deadline is None else max(1e-9, _TEACHING_SHARE * (deadline - time.monotonic())),
        seed=teaching.seed,
        progress=progress,
    )
    # The bundled critic goes on judging its other relations itself.
    inherited = base.relations.names if base and base.folder != BUNDLED else ()
    relations = sorted(material.relations.union(inherited))
    write_settings(folder, relations)
    encoder.save(folder, head)
    if held:
        evidence = Critic(folder, precision="exact", device=teaching.device).evidence([e.claim for e in held])
        head.calibration.fit(evidence, torch.tensor([each.true for each in held]))
        encoder.save(folder, head)
    return CriticSummary(
        relations=relations,
        tuples=len(facts.weights),
        labelled=len(judged),
        calibrated_on=len(held),
        steps=history.step,
        seconds=round(history.seconds, 1),
    )


def _loss(encoder: Tunable, head: Head, batch: Sequence[Example]) -> Tensor:
    readings = read([example.claim for example in batch], encoder.tokenizer)
    states = encoder([reading.ids for reading in readings])
    logits = head(torch.stack(list(map(pool, readings, states))))
    targets = logits.new_tensor([[example.true] * 2 for example in batch])
    # A false claim that is on its topic says nothing to the first logit.
    weights = logits.new_tensor([[example.true or example.random, 1] for example in batch])
    return F.binary_cross_entropy_with_logits(logits, targets, weights)
