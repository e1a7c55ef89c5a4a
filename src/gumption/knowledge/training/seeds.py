"""Reading seed graphs, and splitting them for training."""

import logging
import math
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from gumption.errors import GumptionError
from gumption.graph.readers import read_triples
from gumption.graph.triples import Triple
from gumption.knowledge.relations import CONCEPTUAL, SOCIAL, fold
from gumption.knowledge.training.recipe import Recipe

log = logging.getLogger(__name__)

Seed = str | Path | Iterable[Triple | tuple[str, str, str]]


class Spellings:
    """One name for each relation, however it is typed: the model's or a standard one, else the first seen."""

    def __init__(self, known: Iterable[str]) -> None:
        known = sorted(known)
        self._known = {*known, *SOCIAL, *CONCEPTUAL}
        self._names = {fold(name): name for name in (*sorted(SOCIAL | CONCEPTUAL), *known)}

    def __call__(self, name: str) -> str:
        return name if name in self._known else self._names.setdefault(fold(name), name)


def listed(seeds: Any) -> list[Seed]:
    """A file, several files or a list of tuples, as a list of seeds."""
    items: list[Any] = [seeds] if isinstance(seeds, str | Path) else list(seeds or ())
    return items if all(isinstance(item, str | Path) for item in items) else [items]


def files_of(seeds: Iterable[Seed | None]) -> list[Path]:
    return [Path(seed) for seed in seeds if isinstance(seed, str | Path)]


def read_rows(seeds: Sequence[Seed], spellings: Spellings) -> list[Triple]:
    triples = []
    for seed in seeds:
        for row in read_triples(seed) if isinstance(seed, str | Path) else seed:
            triple = row if isinstance(row, Triple) else _triple(row)
            name = spellings(triple.relation)
            triples.append(triple if name == triple.relation else replace(triple, relation=name))
    return triples


def true_rows(rows: Sequence[Triple], seeds: Sequence[Seed]) -> list[Triple]:
    """Every tuple that is not labelled false."""
    triples = [row for row in rows if row.label is not False]
    if false := len(rows) - len(triples):
        log.warning("The knowledge model leaves out %d tuple(s) that are labelled false.", false)
    if not triples:
        named = ", ".join(str(seed) for seed in seeds if isinstance(seed, str | Path))
        raise GumptionError(f"There are no tuples in {named or 'the seed'}.")
    return triples


def _triple(row: Sequence[str]) -> Triple:
    if (
        isinstance(row, str)
        or len(row) != 3
        or not all(isinstance(part, str) and part.strip() for part in row)
    ):
        raise GumptionError(f"{row!r:.80} is not three strings: subject, relation and object.")
    return Triple(row[0], row[1], row[2])


def split(train: list[Triple], dev: list[Triple] | None, recipe: Recipe) -> tuple[list[Triple], list[Triple]]:
    """Apply the recipe's choice of tuples. With no `dev`, hold out a twentieth of the subjects, whole."""
    generator = random.Random(recipe.seed)
    if recipe.parts:
        wanted = {name for part in recipe.parts for name in part}
        train = [triple for triple in train if triple.relation in wanted]
        if missing := wanted - {triple.relation for triple in train}:
            raise GumptionError(
                f"The recipe needs relations that the seed lacks: {', '.join(sorted(missing))}."
            )
    if recipe.fraction < 1:
        train = generator.sample(train, math.ceil(recipe.fraction * len(train)))
    if dev is None:
        dev = _whole_subjects(train, min(recipe.dev_tuples, math.ceil(len(train) / 20)), generator)
        held = {triple.subject for triple in dev}
        rest = [triple for triple in train if triple.subject not in held]
        # A relation that only held-out subjects have would never be learned, so those go back.
        learned = {triple.relation for triple in rest}
        held -= {triple.subject for triple in dev if triple.relation not in learned}
        dev = [triple for triple in dev if triple.subject in held] if 5 * len(dev) <= len(train) else []
        train = [triple for triple in train if triple.subject not in held] if dev else train
    else:
        dev = _whole_subjects(dev, recipe.dev_tuples, generator)
    repeated = [triple for triple in train if triple.relation in CONCEPTUAL] * (recipe.conceptual_repeats - 1)
    return train + repeated, dev


def _whole_subjects(triples: list[Triple], count: int, generator: random.Random) -> list[Triple]:
    by_subject = defaultdict(list)
    for triple in triples:
        by_subject[triple.subject].append(triple)
    chosen: list[Triple] = []
    for subject in generator.sample(list(by_subject), len(by_subject)):
        if len(chosen) >= count:
            break
        chosen += by_subject[subject]
    return chosen
