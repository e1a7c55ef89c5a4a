"""Mean reciprocal rank of explain and suggest, beside the paper's scoring and a mask alone."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from gumption.evaluation.simile_uses.datasets import Labelled, Part, read_similes, read_vehicles
from gumption.graph.spelling import node_key
from gumption.jobs.journal import Progress
from gumption.similes.api import Similes
from gumption.similes.properties.context import Context, tidied
from gumption.similes.properties.mask import Mask
from gumption.similes.properties.words import is_property
from gumption.similes.uses.records import ScoringName
from gumption.text.documents import Document

K = 10
_SCORINGS: tuple[ScoringName, ...] = ("fitted", "paper")
_STEP = 32  # rows between two reports of progress


@dataclass(frozen=True)
class Ranks:
    """`mrr` is MRR@10. `first` and `found` are the shares with a right answer first, and in the ten."""

    system: str
    rows: int
    mrr: float
    first: float
    found: float

    @classmethod
    def of(cls, system: str, answers: Sequence[Sequence[str]], right: Sequence[Collection[str]]) -> "Ranks":
        ranks = [
            next((1 / rank for rank, word in enumerate(given[:K], 1) if word in wanted), 0.0)
            for given, wanted in zip(answers, right, strict=True)
        ]
        means = fmean(ranks), fmean(rank == 1 for rank in ranks), fmean(rank > 0 for rank in ranks)
        return cls(system, len(ranks), *(round(mean, 4) for mean in means))


def evaluate_explain(
    similes: Similes,
    path: str | Path,
    *,
    part: Part = "held-out",
    scorings: Sequence[ScoringName] = _SCORINGS,
    baseline: Mask | None = None,
    progress: Progress = lambda done, total: None,
) -> list[Ranks]:
    """An answer is right if it is exactly a word of the property. A `baseline` fills "as _ as"."""
    rows = read_similes(path, part)
    answers: dict[str, list[list[str]]] = {}
    for start in range(0, len(rows), _STEP):
        progress(start, len(rows))
        batch = rows[start : start + _STEP]
        for scoring in scorings:
            explained = similes.explain([row.text for row in batch], k=K, scoring=scoring)
            answers.setdefault(scoring, []).extend(
                [each.text for each in one.properties] for one in explained
            )
    progress(len(rows), len(rows))
    if baseline:
        answers |= _mask_alone(baseline, rows)
    return [Ranks.of(system, found, [row.right for row in rows]) for system, found in answers.items()]


def evaluate_suggest(
    similes: Similes,
    path: str | Path,
    *,
    part: Part = "held-out",
    scorings: Sequence[ScoringName] = _SCORINGS,
    progress: Progress = lambda done, total: None,
) -> list[Ranks]:
    """Any listed vehicle is right, in any number. The stricter figures want the commonest one."""
    rows = read_vehicles(path, part)
    answers: dict[str, list[list[str]]] = {scoring: [] for scoring in scorings}
    for done, word in enumerate(rows, 1):
        for scoring in scorings:
            (found,) = similes.suggest(word, k=K, scoring=scoring)
            answers[scoring].append([node_key(each.text) for each in found.vehicles])
        progress(done, len(rows))
    commonest = [[max(counts, key=counts.__getitem__)] for counts in rows.values()]
    return [
        *(Ranks.of(system, found, list(rows.values())) for system, found in answers.items()),
        *(
            Ranks.of(f"{system}, commonest vehicle only", found, commonest)
            for system, found in answers.items()
        ),
    ]


def _mask_alone(mask: Mask, rows: Sequence[Labelled]) -> dict[str, list[list[str]]]:
    """Its best tokens, and its best once fillers and word pieces are struck out."""
    prompts = []
    for row in rows:
        start = max(
            (each.start for each in Document.of(row.text).sentences() if each.start <= len(row.before)),
            default=0,
        )
        prompts.append(Context(tidied(row.before[start:]), tidied(row.after), "").whole())
    ranked = [
        [word.lower() for word, _ in best] for best in mask.choices(lambda word: True).best(prompts, 20 * K)
    ]
    return {
        "mask alone": ranked,
        "mask alone, no fillers": [list(filter(is_property, each)) for each in ranked],
    }
