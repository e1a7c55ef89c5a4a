"""Train a knowledge model, from seed files to a finished folder."""

import hashlib
import logging
import math
import time
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer

from gumption.errors import GumptionError
from gumption.graph.triples import Triple
from gumption.jobs.journal import Progress
from gumption.knowledge.layout import FILE, Layout
from gumption.knowledge.model import BUNDLED, load
from gumption.knowledge.prompts import Prompts
from gumption.knowledge.training.examples import examples
from gumption.knowledge.training.recipe import Recipe, read_recipe
from gumption.knowledge.training.replay import replay
from gumption.knowledge.training.report import TrainingSummary, summarise, write_card, write_curve
from gumption.knowledge.training.seeds import Seed, Spellings, read_seeds, split
from gumption.knowledge.training.vocabulary import Vocabulary, vocabulary
from gumption.knowledge.training.workspace import Workspace
from gumption.lm.checkpoint import Checkpoint, locate
from gumption.lm.fitting import Fitting
from gumption.lm.loading import choose_device, load_learner
from gumption.lm.packing import ROW_TOKENS, bundle
from gumption.lm.ranks import Ranks, join

log = logging.getLogger(__name__)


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
    files = [Path(source) for source in sources + (dev_sources or []) if isinstance(source, str | Path)]
    workspace = Workspace(Path(output).resolve())
    with (
        join(choose_device(device)) as ranks,
        workspace.claim(inputs=files, overwrite=overwrite) if ranks.leads else nullcontext(),
        torch.random.fork_rng([ranks.device] if ranks.device.type == "cuda" else []),
    ):
        course = _Course.plan(chosen, sources, dev_sources, ranks)
        if ranks.leads:
            workspace.begin(course.key(), overwrite=overwrite)
            log.info("Training on %s tuples; %s held out.", f"{len(course.train):,}", f"{len(course.dev):,}")
        ranks.total(0)  # the others wait until stale snapshots are gone
        layout, histories = course.vocabulary.layout, []
        folders = layout.folders(workspace.draft)
        for part, folder in enumerate(folders):
            fitting = course.fitting(part)
            seconds = (
                None if deadline is None else max(1e-9, (deadline - time.monotonic()) / (len(folders) - part))
            )
            report = progress if ranks.leads else None
            histories.append(fitting.run(workspace.snapshot(part), seconds=seconds, progress=report))
            if ranks.leads:
                folder.mkdir(exist_ok=True)
                fitting.learner.save(folder)
                write_curve(folder, histories[-1])
                course.write_tokenizer(folder)
        summary = summarise(
            histories,
            output=str(output),
            base=course.base_name,
            tuples=len(course.train),
            dev_tuples=len(course.dev),
            relations=len(layout.relations),
        )
        if ranks.leads:
            layout.write(workspace.draft)
            names = [Path(source).name if isinstance(source, str | Path) else "a list" for source in sources]
            used = asdict(chosen) | {"base": course.base_name, "schedule": asdict(fitting.schedule)}
            write_card(workspace.draft, summary, seeds=names, relations=list(layout.relations), settings=used)
            workspace.publish()
        ranks.total(0)
    return summary


def _sources(seeds: Any) -> list[Seed]:
    items = [seeds] if isinstance(seeds, str | Path) else list(seeds)
    return items if all(isinstance(item, str | Path) for item in items) else [items]


@dataclass(frozen=True)
class _Course:
    """What to train, and on what."""

    recipe: Recipe
    ranks: Ranks
    base: Path
    checkpoint: Checkpoint
    vocabulary: Vocabulary
    train: list[Triple]
    dev: list[Triple]
    kept: list[str]  # relations that the base has and the seed lacks

    @classmethod
    def plan(cls, recipe: Recipe, seeds: list[Seed], dev_seeds: list[Seed] | None, ranks: Ranks) -> "_Course":
        base = BUNDLED if recipe.base is None else locate(recipe.base)
        inherited = Layout.read(base) if (base / FILE).exists() else None
        if inherited and (inherited.parts or recipe.parts):
            raise GumptionError("A model in several parts can start only from a plain language model.")
        spellings = Spellings(inherited.relations if inherited else ())
        train, dev = split(
            read_seeds(seeds, spellings), dev_seeds and read_seeds(dev_seeds, spellings), recipe
        )
        checkpoint = Checkpoint.open(base)
        trained = dict.fromkeys(triple.relation for triple in train)
        words = vocabulary(checkpoint, inherited, trained, recipe)
        known = [triple for triple in dev if triple.relation in words.layout.relations]
        if len(known) < len(dev):
            log.warning("Left out %d dev tuple(s) whose relation is not trained.", len(dev) - len(known))
        kept = [name for name in words.layout.relations if name not in trained]
        return cls(recipe, ranks, base, checkpoint, words, train, known, kept)

    @property
    def base_name(self) -> str:
        if self.recipe.base is None:
            return "Gumption's bundled model"
        return self.base.resolve().name if Path(self.recipe.base).is_dir() else self.recipe.base

    def key(self) -> str:
        digest = hashlib.sha256(repr((self.checkpoint.fingerprint, self.recipe, len(self.dev))).encode())
        for triple in (*self.train, *self.dev):
            digest.update(ascii((triple.subject, triple.relation, triple.object)).encode())
        return digest.hexdigest()

    def fitting(self, part: int) -> Fitting:
        recipe, layout, device = self.recipe, self.vocabulary.layout, self.ranks.device
        prompts = Prompts(layout, Tokenizer.from_str(self.vocabulary.tokenizer), self.checkpoint.context)
        relations = set(layout.parts[part] if layout.parts else layout.relations)
        train, dev = ([t for t in triples if t.relation in relations] for triples in (self.train, self.dev))
        if self.kept and recipe.replay:
            count = round(recipe.replay * len(train))
            train += replay(load(self.base, device=str(device)), self.kept, count, recipe.seed)
        groups = examples(train, prompts, recipe)
        bundles = bundle(groups, ROW_TOKENS)
        if not bundles:
            raise GumptionError("No tuple is left to train on.")
        schedule = recipe.schedule_for(
            len(train), sum(b.tokens for b in bundles), on_gpu=device.type != "cpu"
        )
        # A step should see many subjects, so small batches get small trees.
        if (limit := 0 if schedule.batch_tuples else schedule.batch_tokens // 8) < ROW_TOKENS:
            bundles = bundle(groups, limit)
        torch.manual_seed(recipe.seed)
        learner = load_learner(self.checkpoint, recipe.tuning, self.vocabulary.new, device)
        return Fitting(
            learner, bundles, bundle(examples(dev, prompts, recipe), ROW_TOKENS), schedule, self.ranks
        )

    def write_tokenizer(self, folder: Path) -> None:
        (folder / "tokenizer.json").write_text(self.vocabulary.tokenizer, encoding="utf-8")
        (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "PreTrainedTokenizerFast"}\n')
