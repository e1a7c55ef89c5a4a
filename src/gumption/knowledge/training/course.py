"""What to train, and on what."""

import hashlib
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer

from gumption.errors import GumptionError
from gumption.graph.triples import Triple
from gumption.knowledge.layout import FILE, Layout
from gumption.knowledge.model import BUNDLED, load
from gumption.knowledge.prompts import Prompts
from gumption.knowledge.training.examples import examples
from gumption.knowledge.training.recipe import Recipe
from gumption.knowledge.training.replay import replay
from gumption.knowledge.training.seeds import Seed, Spellings, read_rows, split, true_rows
from gumption.knowledge.training.vocabulary import vocabulary
from gumption.lm.checkpoint import DEFAULT_CONTEXT, Checkpoint, locate
from gumption.lm.fitting import Fitting
from gumption.lm.learner import Learner
from gumption.lm.loading import load_learner
from gumption.lm.packing import ROW_TOKENS, bundle
from gumption.lm.ranks import Ranks

log = logging.getLogger(__name__)

_FEWEST_TO_STOP_ON = 30  # held-out tuples; the loss on fewer is mostly chance


class Course(ABC):
    """One method's way from the seeds to a model. Each sets the attributes below."""

    layout: Layout
    tokenizer: str  # as JSON
    base_name: str
    identity: str  # whatever else a resumed run must share with the first
    context = DEFAULT_CONTEXT

    def __init__(
        self,
        recipe: Recipe,
        seeds: list[Seed],
        dev_seeds: list[Seed] | None,
        ranks: Ranks,
        known: Iterable[str] = (),
    ) -> None:
        """`known` are the relations that the model has before it is trained."""
        self.recipe, self.ranks = recipe, ranks
        self.spellings = Spellings(known)
        self.rows = read_rows(seeds, self.spellings)
        train = true_rows(self.rows, seeds)
        given: list[Triple] | None = None if dev_seeds is None else []
        if dev_seeds:
            given = true_rows(read_rows(dev_seeds, self.spellings), dev_seeds)
        self.train, dev = split(train, given, recipe)
        self._dev_decides = given is not None or len(dev) >= _FEWEST_TO_STOP_ON
        self.trained = list(dict.fromkeys(triple.relation for triple in self.train))
        relations = {*known, *self.trained}
        self.dev = [triple for triple in dev if triple.relation in relations]
        if len(self.dev) < len(dev):
            log.warning("Left out %d dev tuple(s) whose relation is not trained.", len(dev) - len(self.dev))

    @abstractmethod
    def fitting(self, part: int) -> Fitting | None:
        """The training of one of the layout's parts. None where there is nothing to learn."""

    def key(self) -> str:
        digest = hashlib.sha256(repr((self.identity, self.recipe, len(self.dev))).encode())
        for triple in (*self.train, *self.dev):
            digest.update(ascii((triple.subject, triple.relation, triple.object)).encode())
        return digest.hexdigest()

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """The recipe for the model card, with no local paths."""

    def write(self, folder: Path) -> None:
        """Write what is not learned."""
        (folder / "tokenizer.json").write_text(self.tokenizer, encoding="utf-8")
        (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "PreTrainedTokenizerFast"}\n')

    def _prompts(self, layout: Layout) -> Prompts:
        return Prompts(layout, Tokenizer.from_str(self.tokenizer), self.context)

    def _tuples(self, part: int) -> tuple[list[Triple], list[Triple]]:
        """One part's training and dev tuples."""
        relations = set(self.layout.parts[part] if self.layout.parts else self.layout.relations)
        train, dev = ([t for t in triples if t.relation in relations] for triples in (self.train, self.dev))
        return train, dev

    def _on_trees(
        self, learner: Callable[[], Learner], train: list[Triple], dev: list[Triple], layout: Layout
    ) -> Fitting:
        """Learning to generate the objects of `train`."""
        recipe, prompts = self.recipe, self._prompts(layout)
        groups = examples(train, prompts, recipe)
        bundles = bundle(groups, ROW_TOKENS)
        if not bundles:
            raise GumptionError("No tuple is left to train on.")
        on_gpu = self.ranks.device.type != "cpu"
        schedule = recipe.schedule_for(len(train), sum(b.tokens for b in bundles), on_gpu=on_gpu)
        if not self._dev_decides and "patience" not in recipe.schedule:
            schedule = replace(schedule, patience=0)
        # A step should see many subjects, so small batches get small trees.
        if (limit := 0 if schedule.batch_tuples else schedule.batch_tokens // 8) < ROW_TOKENS:
            bundles = bundle(groups, limit)
        torch.manual_seed(recipe.seed)
        return Fitting(
            learner(), bundles, bundle(examples(dev, prompts, recipe), ROW_TOKENS), schedule, self.ranks
        )


class TransformerCourse(Course):
    def __init__(self, recipe: Recipe, seeds: list[Seed], dev_seeds: list[Seed] | None, ranks: Ranks) -> None:
        self._base = base = BUNDLED if recipe.base is None else locate(recipe.base)
        inherited = Layout.read(base) if (base / FILE).exists() else None
        if inherited and inherited.method != "transformer":
            raise GumptionError(f"{recipe.base} is a {inherited.method} baseline, and cannot be a base.")
        if inherited and (inherited.parts or recipe.parts):
            raise GumptionError("A model in several parts can start only from a plain language model.")
        super().__init__(recipe, seeds, dev_seeds, ranks, inherited.relations if inherited else ())
        self._checkpoint = checkpoint = Checkpoint.open(base)
        words = vocabulary(checkpoint, inherited, self.trained, recipe)
        self.layout, self.tokenizer, self._new = words.layout, words.tokenizer, words.new
        self.identity, self.context = checkpoint.fingerprint, checkpoint.context
        if recipe.base is None:
            self.base_name = "Gumption's bundled model"
        else:
            self.base_name = base.resolve().name if Path(recipe.base).is_dir() else recipe.base

    def fitting(self, part: int) -> Fitting:
        recipe, device = self.recipe, self.ranks.device
        train, dev = self._tuples(part)
        if (kept := [name for name in self.layout.relations if name not in self.trained]) and recipe.replay:
            count = round(recipe.replay * len(train))
            train += replay(load(self._base, device=str(device)), kept, count, recipe.seed)
        return self._on_trees(
            lambda: load_learner(self._checkpoint, recipe.tuning, self._new, device), train, dev, self.layout
        )

    def settings(self) -> dict[str, Any]:
        settings = asdict(self.recipe) | {"base": self.base_name}
        del settings["design"]
        return settings
