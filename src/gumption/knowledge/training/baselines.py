"""Training the baselines."""

import logging
import random
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from gumption.graph.triples import Triple
from gumption.knowledge.baselines import bilinear
from gumption.knowledge.baselines.neighbors import write_neighbors
from gumption.knowledge.baselines.network import Network, NetworkLearner
from gumption.knowledge.baselines.recurrent import Recurrent
from gumption.knowledge.baselines.words import END_TOKEN, read_vectors, word_tokenizer
from gumption.knowledge.layout import Layout
from gumption.knowledge.training.course import Course
from gumption.knowledge.training.recipe import Recipe
from gumption.knowledge.training.seeds import Seed
from gumption.knowledge.wording import tidy
from gumption.lm.fitting import Fitting
from gumption.lm.packing import Bundle
from gumption.lm.ranks import Ranks

log = logging.getLogger(__name__)


def _reverse(relation: str) -> str:
    return f"reverse of {relation}"


class _WordCourse(Course):
    """A model over the seed's own words, with one token for each relation."""

    def __init__(self, recipe: Recipe, seeds: list[Seed], dev_seeds: list[Seed] | None, ranks: Ranks) -> None:
        super().__init__(recipe, seeds, dev_seeds, ranks)
        design = recipe.design
        self._tokens = {name: f"<{name}>" for name in self._with_reverses(self.trained)}
        phrases = dict.fromkeys(phrase for triple in self.train for phrase in (triple.subject, triple.object))
        tokenizer = word_tokenizer(map(tidy, phrases), self._tokens.values())
        self.tokenizer = tokenizer.to_str()
        self._ids: dict[str, int] = tokenizer.get_vocab()
        self._words = len(self._ids) - len(self._tokens)
        self.layout = Layout(
            relations={name: self._tokens[name] for name in self.trained},
            subject="{subject}",
            relation=" {relation}",
            end=END_TOKEN,
            parts=recipe.parts,
            method=recipe.method,
        )
        self.identity = repr((recipe.method, design))
        self.base_name = Path(design.vectors).name if design.vectors else "scratch"
        self._design = replace(design, vectors=None)
        self._vectors: dict[int, Tensor] = {}
        if design.vectors:
            words = {word: number for word, number in self._ids.items() if number < self._words}
            self._vectors = read_vectors(design.vectors, words)
            self._design = replace(self._design, embedding_size=len(next(iter(self._vectors.values()))))
            log.info(
                "%s has vectors for %d of the %d words.", self.base_name, len(self._vectors), self._words
            )

    def settings(self) -> dict[str, Any]:
        recipe = self.recipe
        chosen = {name: getattr(recipe, name) for name in ("about", "method", "parts", "fraction", "seed")}
        return chosen | {"dropout": recipe.tuning.dropout, "design": asdict(self._design)}

    def _with_reverses(self, relations: Sequence[str]) -> list[str]:
        return [*relations, *(map(_reverse, relations) if self.recipe.design.two_way else ())]

    def _learner(self, kind: type[Network], part: int) -> NetworkLearner:
        names = self._with_reverses(self.layout.parts[part] if self.layout.parts else self.trained)
        relations = [self._ids[self._tokens[name]] for name in names]
        network = kind(self._design, self._words, relations, self.recipe.tuning.dropout)
        if self._vectors:
            network.embedding.weight.detach()[list(self._vectors)] = torch.stack(list(self._vectors.values()))
        return NetworkLearner(network.to(self.ranks.device), self.recipe.tuning.half)


class RecurrentCourse(_WordCourse):
    def fitting(self, part: int) -> Fitting:
        train, dev = self._tuples(part)
        if self.recipe.design.two_way:
            train += [Triple(t.object, _reverse(t.relation), t.subject, line=t.line) for t in train]
        layout = replace(self.layout, relations=self._tokens)
        return self._on_trees(lambda: self._learner(Recurrent, part), train, dev, layout)


class BilinearCourse(_WordCourse):
    def fitting(self, part: int) -> Fitting:
        recipe, prompts = self.recipe, self._prompts(self.layout)
        train, dev = (
            [
                Bundle((example,), tokens=1)
                for example in bilinear.examples(
                    [(t.subject, t.relation, t.object) for t in triples], prompts
                )
            ]
            for triples in (self.train, self.dev)
        )
        random.Random(recipe.seed).shuffle(dev)  # false tuples are made from neighbours
        schedule = recipe.schedule_for(len(train), len(train), on_gpu=False)
        torch.manual_seed(recipe.seed)
        return Fitting(self._learner(bilinear.BilinearNetwork, part), train, dev, schedule, self.ranks)


class NeighborCourse(_WordCourse):
    def __init__(self, recipe: Recipe, seeds: list[Seed], dev_seeds: list[Seed] | None, ranks: Ranks) -> None:
        super().__init__(recipe, seeds, [], ranks)  # with nothing to stop early, nothing is held out

    def fitting(self, part: int) -> None:
        return None

    def settings(self) -> dict[str, Any]:
        return {
            name: value for name, value in super().settings().items() if name not in ("dropout", "design")
        }

    def write(self, folder: Path) -> None:
        super().write(folder)
        write_neighbors(folder, self.train)
        (folder / "config.json").write_text("{}\n")
