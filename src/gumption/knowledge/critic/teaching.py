"""Making a critic: count the graph, drill the pairs, teach the encoder, then calibrate."""

import hashlib
import random
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional as F

from gumption.encoders.bases import open_checkpoint
from gumption.encoders.encoder import Encoder
from gumption.encoders.fitting import Rates, fit
from gumption.encoders.heads import load_head
from gumption.encoders.tuning import Tunable
from gumption.errors import GumptionError
from gumption.jobs.journal import Progress
from gumption.knowledge.critic.claims import Claim
from gumption.knowledge.critic.counts import Counts
from gumption.knowledge.critic.critic import BUNDLED, Critic, find_critic, write_settings
from gumption.knowledge.critic.drills import drill_graph, drill_labels
from gumption.knowledge.critic.lessons import Example, batches
from gumption.knowledge.critic.material import Material
from gumption.knowledge.critic.network import Head, pool, read
from gumption.knowledge.critic.pairs import PAIRS_FILE, Pairs, Vectors, clues

_RANK = 32  # on the upper two thirds of MiniLM-L6, an adapter of 1.8 MB
_FRESH_RATE, _CONTINUED_RATE = 1.2e-3, 7e-4
_BATCH, _SMALLEST_BATCH, _FEWEST_STEPS = 48, 16, 100
_EXAMPLES_PER_FACT, _MOST_EXAMPLES = 8, 30_000
_PAIRS_SHARE, _TEACHING_SHARE = 0.4, 0.7  # each of the time then left; calibration takes the rest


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
    # The bundled critic goes on judging its other relations itself.
    inherited = base.relations.names if base and base.folder != BUNDLED else ()
    relations = sorted(material.relations.union(inherited))
    checkpoint = open_checkpoint(found or str(teaching.base))
    frozen = checkpoint.config.get("num_hidden_layers", 0) // 3
    encoder = Tunable(
        checkpoint.adapter or checkpoint.base, rank=_RANK, frozen=frozen, device=teaching.device
    )
    folder.mkdir(exist_ok=True)
    write_settings(folder, relations)
    torch.manual_seed(teaching.seed)
    head = Head(encoder.width)
    if base:
        load_head(head, base.folder)
    plain = Encoder(checkpoint.base, device=teaching.device)
    _write_pairs(folder, facts.weights, judged, relations, base, plain, _part(deadline, _PAIRS_SHARE))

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
    encoder.save(folder, head)
    if held := [each for each in held if each.claim.relation in relations]:
        evidence = Critic(folder, device=teaching.device).evidence([e.claim for e in held])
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


def _write_pairs(
    folder: Path,
    facts: Mapping[Claim, float],
    judged: Sequence[Example],
    relations: Sequence[str],
    base: Critic | None,
    plain: Encoder,
    deadline: float | None,
) -> None:
    """Count the graph and fit the network of pairs. What `base` has counted, it has also been drilled in."""
    pairs, counts = Pairs(plain.width, len(relations)), base.counts if base else Counts()
    if base:
        pairs.inherit(base.pairs, base.relations.names, relations)
    if new := counts.lacks([claim for claim in facts if claim.relation in relations]):
        weights = torch.tensor([facts[claim] for claim in new], dtype=torch.float64)
        drill_graph(pairs, Vectors.of(new, relations, plain), weights, deadline=deadline)
        counts = counts.including(facts)
    if judged := [each for each in judged if each.claim.relation in relations]:
        claims, true = [each.claim for each in judged], torch.tensor([each.true for each in judged])
        drill_labels(pairs, Vectors.of(claims, relations, plain), clues(claims, counts), true)
    counts.save(folder)
    save_file(pairs.half().state_dict(), folder / PAIRS_FILE)


def _part(deadline: float | None, share: float) -> float | None:
    """The time by which `share` of what is left has gone."""
    return None if deadline is None else deadline - (1 - share) * (deadline - time.monotonic())


def _loss(encoder: Tunable, head: Head, batch: Sequence[Example]) -> Tensor:
    readings = read([example.claim for example in batch], encoder.tokenizer)
    states = encoder([reading.ids for reading in readings])
    logits = head(torch.stack(list(map(pool, readings, states))))
    targets = logits.new_tensor([[example.true] * 2 for example in batch])
    # A false claim that is on its topic says nothing to the first logit.
    weights = logits.new_tensor([[example.true or example.random, 1] for example in batch])
    return F.binary_cross_entropy_with_logits(logits, targets, weights)
