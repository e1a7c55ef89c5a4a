"""Train a knowledge model, from seed files to a finished folder."""

import logging
import math
import time
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from gumption.errors import GumptionError
from gumption.jobs.journal import Progress
from gumption.knowledge.training.baselines import BilinearCourse, NeighborCourse, RecurrentCourse
from gumption.knowledge.training.course import Course, TransformerCourse
from gumption.knowledge.training.recipe import read_recipe
from gumption.knowledge.training.report import TrainingSummary, summarise, write_card, write_curve
from gumption.knowledge.training.seeds import Seed
from gumption.knowledge.training.workspace import Workspace
from gumption.lm.loading import choose_device
from gumption.lm.ranks import join

log = logging.getLogger(__name__)

_COURSES: dict[str, type[Course]] = {
    "transformer": TransformerCourse,
    "nearest-neighbor": NeighborCourse,
    "recurrent": RecurrentCourse,
    "bilinear": BilinearCourse,
}


def train(
    seeds: Seed | Sequence[str | Path],
    output: str | Path,
    *,
    dev: Seed | Sequence[str | Path] | None = None,
    base: str | Path | None = None,
    recipe: str | Path = "default",
    settings: Mapping[str, Any] | None = None,
    max_minutes: float | None = None,
    overwrite: bool = False,
    device: str = "auto",
    progress: Progress | None = None,
) -> TrainingSummary:
    """Train on `seeds` (a graph file, several, or a list of tuples) and write a model folder.

    `settings` changes single settings of the `recipe`. After an interruption, the same call resumes.
    """
    if max_minutes is not None and not 0 < max_minutes < math.inf:
        raise GumptionError(f"max_minutes must be above 0, not {max_minutes}.")
    deadline = None if max_minutes is None else time.monotonic() + 60 * max_minutes
    chosen = read_recipe(recipe, {**(settings or {}), **({"base": str(base)} if base else {})})
    sources, dev_sources = _sources(seeds), None if dev is None else _sources(dev)
    inputs = (*sources, *(dev_sources or []), chosen.design.vectors)
    files = [Path(source) for source in inputs if isinstance(source, str | Path)]
    workspace = Workspace(Path(output).resolve())
    with (
        join(choose_device(device)) as ranks,
        workspace.claim(inputs=files, overwrite=overwrite) if ranks.leads else nullcontext(),
        torch.random.fork_rng([ranks.device] if ranks.device.type == "cuda" else []),
    ):
        course = _COURSES[chosen.method](chosen, sources, dev_sources, ranks)
        if ranks.leads:
            workspace.begin(course.key(), overwrite=overwrite)
            log.info("Training on %s tuples; %s held out.", f"{len(course.train):,}", f"{len(course.dev):,}")
        ranks.total(0)  # the others wait until stale snapshots are gone
        layout, histories, schedule = course.layout, [], None
        folders = layout.folders(workspace.draft)
        for part, folder in enumerate(folders):
            if ranks.leads:
                folder.mkdir(exist_ok=True)
                course.write(folder)
            if not (fitting := course.fitting(part)):
                continue
            schedule = fitting.schedule
            seconds = (
                None if deadline is None else max(1e-9, (deadline - time.monotonic()) / (len(folders) - part))
            )
            report = progress if ranks.leads else None
            histories.append(fitting.run(workspace.snapshot(part), seconds=seconds, progress=report))
            if ranks.leads:
                fitting.learner.save(folder)
                write_curve(folder, histories[-1])
        summary = summarise(
            histories,
            generates=chosen.method != "bilinear",
            output=str(output),
            base=course.base_name,
            tuples=len(course.train),
            dev_tuples=len(course.dev),
            relations=len(layout.relations),
        )
        if ranks.leads:
            layout.write(workspace.draft)
            names = [Path(source).name if isinstance(source, str | Path) else "a list" for source in sources]
            used = course.settings() | ({"schedule": asdict(schedule)} if schedule else {})
            write_card(workspace.draft, summary, seeds=names, layout=layout, settings=used)
            workspace.publish()
        ranks.total(0)
    return summary


def _sources(seeds: Any) -> list[Seed]:
    items: list[Any] = [seeds] if isinstance(seeds, str | Path) else list(seeds)
    return items if all(isinstance(item, str | Path) for item in items) else [items]
