"""Growing a knowledge base from seeds."""

import hashlib
import logging
import math
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from gumption.errors import GumptionError
from gumption.graph.files import run_job
from gumption.graph.report import Summary
from gumption.graph.selection import check_range
from gumption.graph.store import Graph
from gumption.graph.writer import checked_threshold
from gumption.jobs.journal import Progress, Stage
from gumption.knowledge.growing.agenda import GROWN, Agenda
from gumption.knowledge.growing.candidates import Grower, proposing
from gumption.knowledge.growing.seeds import Seed, open_seeds

logger = logging.getLogger(__name__)

THRESHOLD = 0.8
MIN_PROBABILITY = 0.02  # the critic is right less often about answers below this
BATCH_SUBJECTS = 128
RULES = 1  # raise it when the same settings would grow another graph, so that no job mixes the two


def grow(
    seed: Seed,
    output: str | Path,
    *,
    model: Grower | str | Path | None = None,
    hops: int = 1,
    min_plausibility: float | None = None,
    min_probability: float = MIN_PROBABILITY,
    budget: int = 1000,
    k: int = 5,
    relations: Iterable[str] | None = None,
    column: str | None = None,
    format: str | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Summary:
    """Write the knowledge base `output`: the seeds, and the judged edges that a model adds to them.

    `seed` is a graph file, a file of terms or events, or a list of either. The first hop asks every seed
    subject for `k` objects a relation. Further `hops` ask the objects that were kept, the most plausible
    first and at most `budget` in all. After an interruption, the same call carries on to the same graph.
    """
    check_range(hops=(hops, 1, 20), budget=(budget, 0, 10**9), k=(k, 1, 100))
    threshold = checked_threshold(THRESHOLD if min_plausibility is None else min_plausibility)
    if not 0 <= min_probability <= 1:
        raise GumptionError(f"min_probability must be from 0 to 1, not {min_probability!r}")
    with open_seeds(seed, column=column, format=format) as seeds:
        digest = seeds.digest()
        if model is None or isinstance(model, str | Path):
            from gumption.knowledge.model import load

            model = load(model)
        wanted = [relations] if isinstance(relations, str) else relations or ()
        stage = proposing(
            model, list(dict.fromkeys(map(model.relations.resolve, wanted))) or None, k, min_probability
        )
        settings = {"job": "grow", "rules": RULES, "seeds": digest, **stage.settings, "hops": hops}
        if hops > 1:  # only then do these decide what is asked
            settings |= {"min_plausibility": threshold, "budget": budget}
        inputs = [Path(seed)] if isinstance(seed, str | PathLike) else []
        with run_job(output, settings, kind=GROWN, inputs=inputs, overwrite=overwrite) as writer:
            with writer.transaction():
                writer.set_threshold(threshold)
            agenda = Agenda(writer, model=model_name(model), hops=hops, threshold=threshold)
            agenda.plant(seeds)
            _ask(agenda, stage, hops, budget, progress or (lambda done, total: None))
    summary = Graph.open(output).summary()
    if summary.unjudged:
        logger.warning(
            "No critic has learned the relations of %s edges. They are stored as unjudged, "
            "with no plausibility; `gumption train` makes a critic for your own relations.",
            f"{summary.unjudged:,}",
        )
    return summary


def model_name(model: Grower) -> str:
    """What an edge records of the model that made it."""
    return f"{model.name}@{hashlib.sha256(model.fingerprint.encode()).hexdigest()[:8]}"


def _ask(agenda: Agenda, stage: Stage, hops: int, budget: int, progress: Progress) -> None:
    """Every seed, then at each further hop the best nodes, up to an equal share of the budget left."""
    earlier = 0
    for hop in range(hops):
        asked, quota = agenda.count(hop)
        if hop:
            quota = min(quota, math.ceil(budget / (hops - hop)))
            budget -= quota
        total = earlier + quota + (budget if hop + 1 < hops else 0)
        while nodes := agenda.waiting(hop, min(BATCH_SUBJECTS, quota - asked)):
            progress(earlier + asked, total)
            agenda.apply(nodes, list(stage.compute([node.text for node in nodes])))
            asked += len(nodes)
        earlier += quota
    progress(earlier, earlier)
