"""Train a critic, on its own or beside a knowledge model."""

import logging
import math
import time
from collections.abc import Sequence
from pathlib import Path

import torch

from gumption.errors import GumptionError
from gumption.graph.triples import Triple
from gumption.jobs.journal import Progress
from gumption.jobs.workspace import Workspace
from gumption.knowledge.critic.critic import FILE, FOLDER, Critic, find_critic
from gumption.knowledge.critic.material import MOST_FACTS, Material
from gumption.knowledge.critic.teaching import CriticSummary, Teaching, key_of, make_critic
from gumption.knowledge.training.recipe import Recipe
from gumption.knowledge.training.seeds import Seed, Spellings, files_of, listed, read_rows

log = logging.getLogger(__name__)

Sources = Seed | Sequence[str | Path] | None
_FACTS_A_MINUTE = 4000  # reading and encoding this many takes a few seconds


def train_critic(
    seeds: Sources,
    output: str | Path,
    *,
    labels: Sources = None,
    dev: Sources = None,
    exclude: Sources = None,
    base: str | Path | None = None,
    examples: int | None = None,
    passes: int = 2,
    seed: int = 0,
    max_minutes: float | None = None,
    overwrite: bool = False,
    device: str = "auto",
    progress: Progress | None = None,
) -> CriticSummary:
    """Train a critic on a graph, on labelled tuples or on both. After an interruption, the same call resumes.

    `dev` holds labelled tuples to calibrate on. Neither they nor those of `exclude` are ever taught.
    `base` is a critic to continue, by default the bundled one, or an encoder to start from.
    """
    deadline = deadline_in(max_minutes)
    teaching = Teaching(base=base, examples=examples, passes=passes, seed=seed, device=device)
    sources = [listed(each) for each in (seeds, labels, dev, exclude)]
    workspace = Workspace(Path(output).resolve(), FILE)
    inputs = files_of(source for each in sources for source in each)
    with workspace.claim(inputs=inputs, overwrite=overwrite), torch.random.fork_rng([]):
        spellings = spellings_of(base)
        material = Material.of(*(read_rows(each, spellings) for each in sources), most=_most(max_minutes))
        if not material.relations:
            raise GumptionError("A critic needs a graph or labelled tuples, with 3 or more of some relation.")
        workspace.begin(key_of(material, teaching), overwrite=overwrite)
        summary = make_critic(
            material, workspace.draft, teaching, snapshot=workspace.snapshot(0), deadline=deadline,
            progress=progress,
        )  # fmt: skip
        workspace.publish()
    return summary


def spellings_of(base: str | Path | None) -> Spellings:
    """Relations are spelled as the critic that is continued spells them."""
    return Spellings(Critic(found).relations.names if (found := find_critic(base)) else ())


def material_for(seeds: Sequence[Triple], labels: Sequence[Triple], minutes: float | None) -> Material | None:
    """What a model's critic learns from. None if that is too little."""
    material = Material.of(seeds, labels, most=_most(minutes))
    if not material.relations:
        log.warning("No relation has 3 tuples, so the model gets no critic.")
    return material if material.relations else None


def add_critic(
    material: Material,
    workspace: Workspace,
    recipe: Recipe,
    device: str,
    *,
    deadline: float | None,
    progress: Progress | None,
) -> CriticSummary:
    """Put a critic in a model's folder. It continues that of the model's base, or else the bundled one."""
    log.info("Training the critic.")
    teaching = Teaching(base=find_critic(recipe.base), seed=recipe.seed, device=device)
    snapshot = workspace.folder / f"critic-{key_of(material, teaching)}.safetensors"
    return make_critic(
        material, workspace.draft / FOLDER, teaching, snapshot=snapshot, deadline=deadline, progress=progress
    )


def deadline_in(minutes: float | None) -> float | None:
    if minutes is not None and not 0 < minutes < math.inf:
        raise GumptionError(f"max_minutes must be above 0, not {minutes}.")
    return None if minutes is None else time.monotonic() + 60 * minutes


def _most(minutes: float | None) -> int:
    return MOST_FACTS if minutes is None else min(MOST_FACTS, 1000 + round(minutes * _FACTS_A_MINUTE))
