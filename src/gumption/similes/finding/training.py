"""Train detectors from a labelled seed and a corpus, and write their folder."""

import hashlib
import logging
import random
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from gumption.errors import GumptionError
from gumption.jobs.journal import Progress
from gumption.jobs.workspace import Workspace
from gumption.similes.finding.cotraining import Course, Example, Pools, Recipe
from gumption.similes.finding.detector import context
from gumption.similes.finding.labels import Labelled, read_labelled
from gumption.similes.finding.layout import FILE, VIEWS, Layout, View, view_of
from gumption.similes.finding.patterns import PATTERNS, Candidate, candidates, check_patterns, check_threshold
from gumption.text.documents import Document, read_documents

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Summary:
    """`unused` rows have no plausible candidate, or are similes that do not say which of several."""

    method: str
    rows: int
    unused: int
    examples: int
    pseudo_labels: dict[View, int]


def train_detectors(
    seeds: Sequence[str | Path],
    output: str | Path,
    *,
    corpus: Sequence[str | Path] = (),
    column: str | None = None,
    recipe: Recipe | None = None,
    thresholds: Mapping[str, float] | None = None,
    overwrite: bool = False,
    device: str = "auto",
    progress: Progress | None = None,
) -> Summary:
    """The same call resumes a run that was stopped. `thresholds` are by pattern, and 0.5 unless given."""
    recipe, given = recipe or Recipe(), thresholds or {}
    check_patterns(given)
    layout = Layout(recipe.width, {pattern: check_threshold(given.get(pattern, 0.5)) for pattern in PATTERNS})
    if recipe.method != "supervised" and not corpus:
        raise GumptionError(f"{recipe.method} needs unlabelled text. Pass --corpus, or --method supervised.")
    workspace = Workspace(Path(output).resolve(), FILE)
    with workspace.claim(inputs=map(Path, [*seeds, *corpus]), overwrite=overwrite):
        rows = read_labelled(seeds)
        seed = [example for row in rows for example in examples_of(row)]
        if len({label for _, label in seed}) < 2:
            raise GumptionError(
                'The seed needs both similes and literal sentences with "like", "as" or "be".'
            )
        documents = (
            () if recipe.method == "supervised" else read_documents(corpus, column=column, unique=True)
        )
        pools = draw_pools(documents, seed, recipe)
        if recipe.method != "supervised" and not any(pools.values()):
            raise GumptionError("The corpus has no candidates outside the seed. Give more text.")
        key = hashlib.sha256(repr((recipe, seed, pools)).encode(errors="replace")).hexdigest()
        workspace.begin(key, overwrite=overwrite)
        models, pseudo_labels = Course(recipe, workspace.folder, device, progress).run(seed, pools)
        for view, folder in models.items():
            shutil.copytree(folder, workspace.draft / view)
        layout.write(workspace.draft)
        workspace.publish()
    unused = sum(not examples_of(row) for row in rows)
    return Summary(recipe.method, len(rows), unused, len(seed), pseudo_labels)


def examples_of(row: Labelled) -> list[Example]:
    plausible = [candidate for candidate in row.candidates if candidate.plausible]
    return [] if row.is_simile and len(plausible) > 1 else [(each, row.is_simile) for each in plausible]


def draw_pools(documents: Iterable[Document], seed: Sequence[Example], recipe: Recipe) -> Pools:
    """An even sample of each view's candidates, as large as all the rounds need, in one pass."""
    chance, size = random.Random(recipe.seed), recipe.rounds * recipe.sample
    labelled = {context(candidate, recipe.width) for candidate, _ in seed}
    pools: dict[View, list[Candidate]] = {view: [] for view in VIEWS}
    seen = dict.fromkeys(VIEWS, 0)
    sentences = (sentence.plain for document in documents for sentence in document.sentences())
    for candidate in (each for sentence in sentences for each in candidates(sentence) if each.plausible):
        seen[view := view_of(candidate.pattern)] += 1
        place = chance.randrange(seen[view]) if len(pools[view]) == size else len(pools[view])
        if place < size and context(candidate, recipe.width) not in labelled:
            pools[view][place : place + 1] = [candidate]
    return {view: chance.sample(pool, len(pool)) for view, pool in pools.items()}
