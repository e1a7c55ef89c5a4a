"""Algorithm 1 of MAPS-KB: two classifiers teach each other on unlabelled sentences."""

import logging
import random
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import torch
from torch import Tensor
from torch.nn import functional as F

from gumption.encoders.bases import MINILM
from gumption.encoders.fitting import Rates, fit
from gumption.encoders.heads import load_head
from gumption.encoders.tuning import Tunable
from gumption.errors import GumptionError
from gumption.jobs.journal import Progress
from gumption.similes.finding.detector import Detector, Head, Window, window
from gumption.similes.finding.layout import VIEWS, View, view_of
from gumption.similes.finding.patterns import Candidate

log = logging.getLogger(__name__)

Method = Literal["co-training", "self-training", "supervised"]
Example = tuple[Candidate, bool]
Pools = Mapping[View, Sequence[Candidate]]

_BATCH = 16
_REPLAY = 2  # seed examples in a round for each pseudo-label, which keep a classifier from drifting
_LATER_RATE = 0.2  # of the first
_DROPOUT = 0.1
_SMOOTHING = 0.02  # the share of labels taken to be wrong, so that probabilities stay short of 0 and 1


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Each round labels `sample` candidates of each view, and trusts a simile above `confidence`.

    A `rank` of 0 trains every layer; adapters spare the `frozen` lowest. `width` is the words read.
    """

    method: Method = "co-training"
    base: str = MINILM
    rounds: int = 3
    sample: int = 1000
    confidence: float = 0.9
    epochs: int = 3
    rank: int = 24
    frozen: int = 1
    rate: float | None = None
    width: int = 20
    seed: int = 0

    def __post_init__(self) -> None:
        least = {"rounds": 1, "sample": 1, "epochs": 1, "rank": 0, "frozen": 0, "width": 5}
        for name, value in least.items():
            if getattr(self, name) < value:
                raise GumptionError(f"{name} must be at least {value}, not {getattr(self, name)}.")
        if not 0.5 <= self.confidence < 1:
            raise GumptionError(f"confidence must be from 0.5 to below 1, not {self.confidence}.")
        if self.rate is not None and not self.rate > 0:
            raise GumptionError(f"rate must be above 0, not {self.rate}.")


@dataclass
class Course:
    """Every classifier is kept in `folder`, and is not trained again if it is there already."""

    recipe: Recipe
    folder: Path
    device: str = "auto"
    progress: Progress | None = None
    _steps: int = field(default=0, init=False)  # of the classifiers before this one

    def run(self, seed: Sequence[Example], pools: Pools) -> tuple[dict[View, Path], dict[View, int]]:
        """Each view's last classifier, and how many pseudo-labels it learned from."""
        recipe = self.recipe
        models = dict.fromkeys(VIEWS, self._train("seed", None, seed))
        pseudo: dict[View, list[Example]] = {view: [] for view in VIEWS}
        for number in range(0 if recipe.method == "supervised" else recipe.rounds):
            chance = random.Random(f"{recipe.seed} {number}")
            teachers = VIEWS[::-1] if recipe.method == "co-training" else VIEWS
            for view, teacher in zip(VIEWS, teachers, strict=True):
                sample = pools[view][number :: recipe.rounds][: recipe.sample]
                detector = Detector(models[teacher], width=recipe.width, device=self.device)
                pseudo[view] += balanced(sample, detector(sample), recipe.confidence, chance)
            log.info("Round %d: %d like and %d be pseudo-labels.", number + 1, *map(len, pseudo.values()))
            for view in filter(pseudo.__getitem__, VIEWS):
                # The seed's other view stays in, since this classifier labels that view next.
                own = [example for example in seed if view_of(example[0].pattern) == view] or seed
                replay = [*chance.choices(own, k=len(pseudo[view]) * (_REPLAY - 1))]
                replay += chance.choices(seed, k=len(pseudo[view]))
                name = f"{recipe.method}-{number + 1}-{view}"
                models[view] = self._train(name, models[view], pseudo[view] + replay)
        return models, {view: len(examples) for view, examples in pseudo.items()}

    def _train(self, name: str, start: Path | None, examples: Sequence[Example]) -> Path:
        """A new classifier, or one more pass for the one at `start`."""
        recipe, folder = self.recipe, self.folder / name
        if folder.exists():
            return folder
        encoder = Tunable(
            start or recipe.base,
            rank=recipe.rank,
            frozen=recipe.frozen if recipe.rank else 0,
            dropout=_DROPOUT,
            device=self.device,
            seed=recipe.seed,
        )
        if not encoder.parameters:
            raise GumptionError(f"frozen={recipe.frozen} leaves no layer of {recipe.base} to train.")
        head = Head(encoder.width)
        if start:
            load_head(head, start)
        head.requires_grad_()
        rows = [(window(each, encoder.tokenizer, recipe.width), label) for each, label in examples]
        chance = random.Random(f"{recipe.seed} {name}")
        order = [row for _ in range(1 if start else recipe.epochs) for row in chance.sample(rows, len(rows))]

        def loss(batch: list[tuple[Window, bool]]) -> Tensor:
            states = encoder([each.ids for each, _ in batch], positions=[each.positions for each, _ in batch])
            logits = torch.stack([head.logit(each) for each in states])
            targets = logits.new_tensor([abs(label - _SMOOTHING) for _, label in batch])
            return F.binary_cross_entropy_with_logits(logits, targets)

        rate = (recipe.rate or (1e-3 if recipe.rank else 3e-5)) * (_LATER_RATE if start else 1)
        snapshot = self.folder / f"{name}.safetensors"
        batches = [order[n : n + _BATCH] for n in range(0, len(order), _BATCH)]
        rates = Rates(encoder=rate, head=1e-3 * (_LATER_RATE if start else 1))
        log.info("Training %s on %d examples.", name, len(rows))
        fit(
            encoder,
            head,
            batches,
            loss,
            rates,
            snapshot=snapshot,
            evaluations=0,
            seed=recipe.seed,
            progress=self._report,
        )
        self._steps += len(batches)
        draft = self.folder / "next"
        shutil.rmtree(draft, ignore_errors=True)
        encoder.save(draft, head)
        draft.rename(folder)
        for earlier in set(self.folder.glob("*.safetensors")) - {snapshot}:
            earlier.unlink()
        return folder

    def _report(self, done: int, total: int) -> None:
        if self.progress:
            self.progress(self._steps + done, self._steps + total)


def balanced(
    sample: Sequence[Candidate], probabilities: Sequence[float], confidence: float, chance: random.Random
) -> list[Example]:
    """Confident similes, and as many rejected candidates (line 12 of the algorithm)."""
    similes = [each for each, p in zip(sample, probabilities, strict=True) if p > confidence]
    others = [each for each, p in zip(sample, probabilities, strict=True) if p < 0.5]
    count = min(len(similes), len(others))
    return [
        (each, label)
        for label, kind in ((True, similes), (False, others))
        for each in chance.sample(kind, count)
    ]
