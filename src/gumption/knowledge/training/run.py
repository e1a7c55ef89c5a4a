"""Train a knowledge model, from seed files to a finished folder."""

import logging
import time
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch

from gumption.errors import GumptionError
from gumption.jobs.journal import Progress
from gumption.jobs.workspace import Workspace
from gumption.knowledge.layout import FILE
from gumption.knowledge.training.baselines import BilinearCourse, NeighborCourse, RecurrentCourse
from gumption.knowledge.training.course import Course, TransformerCourse
from gumption.knowledge.training.critics import add_critic, deadline_in, material_for
from gumption.knowledge.training.recipe import read_recipe
from gumption.knowledge.training.report import TrainingSummary, summarise, write_card, write_curve
from gumption.knowledge.training.seeds import Seed, files_of, listed, read_rows
from gumption.lm.loading import choose_device
from gumption.lm.ranks import join

log = logging.getLogger(__name__)

_CRITIC_SHARE = 0.25  # of a time limit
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
    critic: bool | None = None,
    labels: Seed | Sequence[str | Path] | None = None,
    max_minutes: float | None = None,
    overwrite: bool = False,
    device: str = "auto",
    progress: Progress | None = None,
) -> TrainingSummary:
    """Train on `seeds` (a graph file, several, or a list of tuples) and write a model folder.

    `settings` changes single settings of the `recipe`. After an interruption, the same call resumes.
    The default recipe also trains a `critic`, from the seeds and any `labels`: tuples judged true or false.
    """
    end = deadline_in(max_minutes)
    chosen = read_recipe(recipe, {**(settings or {}), **({"base": str(base)} if base else {})})
    sources, dev_sources = listed(seeds), None if dev is None else listed(dev)
    label_sources = listed(labels)
    critic = (chosen.critic or bool(label_sources)) if critic is None else critic
    if label_sources and not critic:
        raise GumptionError("Labelled tuples are for the critic, which is switched off.")
    deadline = None if end is None or max_minutes is None else end - 60 * max_minutes * _CRITIC_SHARE * critic
    files = files_of((*sources, *(dev_sources or []), *label_sources, chosen.design.vectors))
    workspace = Workspace(Path(output).resolve(), FILE)
    with (
        join(choose_device(device)) as ranks,
        workspace.claim(inputs=files, overwrite=overwrite) if ranks.leads else nullcontext(),
        torch.random.fork_rng([ranks.device] if ranks.device.type == "cuda" else []),
    ):
        course = _COURSES[chosen.method](chosen, sources, dev_sources, ranks)
        material = None
        if ranks.leads:
            if critic:  # read now, so that a mistake in the labels does not wait for the model
                material = material_for(course.rows, read_rows(label_sources, course.spellings), max_minutes)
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
        if material:
            made = add_critic(material, workspace, chosen, str(ranks.device), deadline=end, progress=progress)
            summary = replace(summary, critic=made)
        if ranks.leads:
            layout.write(workspace.draft)
            names = [Path(source).name if isinstance(source, str | Path) else "a list" for source in sources]
            used = course.settings() | ({"schedule": asdict(schedule)} if schedule else {})
            write_card(workspace.draft, summary, seeds=names, layout=layout, settings=used)
            workspace.publish()
        ranks.total(0)
    return summary
