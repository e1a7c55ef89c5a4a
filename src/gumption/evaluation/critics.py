"""Measuring a critic on labelled tuples."""

import logging
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from gumption.errors import GumptionError
from gumption.evaluation import judging
from gumption.graph.triples import Triple
from gumption.jobs.journal import Progress
from gumption.knowledge.critic.critic import Critic
from gumption.knowledge.critic.material import Material, claims, judgements, share_of
from gumption.knowledge.critic.teaching import Teaching, make_critic
from gumption.knowledge.training.critics import Sources, spellings_of
from gumption.knowledge.training.seeds import Spellings, listed, read_rows

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class CriticReport:
    """`unjudged` tuples have a relation that the critic has not learned, and count in no figure."""

    tuples: int
    unjudged: int
    threshold: float
    accuracy: float
    auc: float | None
    auc_within_relation: float | None
    calibration_error: float
    cuts: list[judging.Cut]


def evaluate_critic(
    test: Sources, *, critic: str | Path | None = None, dev: Sources = None, device: str = "auto"
) -> CriticReport:
    """Measure a critic, by default the bundled one. The threshold is the best on `dev`, or else 0.5."""
    judge = Critic(critic, device=device)
    spellings = Spellings(judge.relations.names)
    rows, threshold = _labelled(test, spellings, "test"), 0.5
    if dev:
        dev_rows = _labelled(dev, spellings, "dev")
        _, values, true = _judged(dev_rows, _plausibility(judge, dev_rows))
        threshold = judging.best_threshold(values, true)
    return _report(rows, _plausibility(judge, rows), threshold)


def cross_validate_critic(
    test: Sources,
    *,
    folds: int = 5,
    seeds: Sources = None,
    labels: Sources = None,
    dev: Sources = None,
    exclude: Sources = None,
    base: str | Path | None = None,
    examples: int | None = None,
    passes: int = 2,
    seed: int = 0,
    device: str = "auto",
    progress: Progress | None = None,
) -> CriticReport:
    """Judge each fold of `test`'s subjects by a critic that was trained on the other folds.

    The other options are those of `train_critic`. `base` must not have seen `test`.
    """
    if not 2 <= folds <= 100:
        raise GumptionError(f"folds must be from 2 to 100, not {folds}.")
    teaching = Teaching(base=base, examples=examples, passes=passes, seed=seed, device=device)
    spellings = spellings_of(base)
    rows = _labelled(test, spellings, "test")
    material = Material.of(*(read_rows(listed(each), spellings) for each in (seeds, labels, dev, exclude)))
    own = claims(rows)
    material = replace(material, judged=material.judged + judgements(rows))
    values: dict[int, float | None] = {}
    for fold in range(folds):
        if not (numbers := [n for n, c in enumerate(own) if share_of(c.subject, folds, "fold") == fold]):
            continue
        log.info("Fold %d of %d.", fold + 1, folds)
        with tempfile.TemporaryDirectory() as folder, torch.random.fork_rng([]):
            make_critic(
                material.without([own[n] for n in numbers]), Path(folder), teaching, progress=progress
            )
            found = _plausibility(Critic(folder, device=device), [rows[n] for n in numbers])
        values.update(zip(numbers, found, strict=True))
    return _report(rows, [values[number] for number in range(len(rows))], 0.5)


def _labelled(sources: Sources, spellings: Spellings, role: str) -> list[Triple]:
    rows = read_rows(listed(sources), spellings)
    if not (labelled := [row for row in rows if row.label is not None]):
        raise GumptionError(f'The {role} tuples have no labels. Add a column "label" of 1 and 0.')
    if len(labelled) < len(rows):
        log.warning("Left out %d %s tuple(s) with no label.", len(rows) - len(labelled), role)
    return labelled


def _plausibility(critic: Critic, rows: Sequence[Triple]) -> list[float | None]:
    return critic.plausibility((row.subject, row.relation, row.object) for row in rows)


def _judged(
    rows: Sequence[Triple], values: Sequence[float | None]
) -> tuple[list[str], judging.Values, judging.Truths]:
    kept = [(r.relation, value, r.label) for r, value in zip(rows, values, strict=True) if value is not None]
    if not kept:
        raise GumptionError(
            f"The critic has learned none of these relations, such as {rows[0].relation!r:.60}."
        )
    relations, found, true = zip(*kept, strict=True)
    return list(relations), np.array(found), np.array(true)


def _report(rows: Sequence[Triple], found: Sequence[float | None], threshold: float) -> CriticReport:
    relations, values, true = _judged(rows, found)
    return CriticReport(
        tuples=len(values),
        unjudged=len(rows) - len(values),
        threshold=threshold,
        accuracy=float(((values >= threshold) == true).mean()),
        auc=judging.auc(values, true),
        auc_within_relation=judging.auc_within(np.array(relations), values, true),
        calibration_error=judging.calibration_error(values, true),
        cuts=judging.cuts(values, true),
    )
