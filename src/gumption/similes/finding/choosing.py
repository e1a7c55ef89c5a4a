"""Train a topic chooser on similes whose topics are labelled."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from gumption.errors import GumptionError
from gumption.jobs.outputs import claim_output
from gumption.similes.finding import layout
from gumption.similes.finding.chooser import FILE, Chooser
from gumption.similes.finding.components import Parse, comparison_of, excerpt_of, extract
from gumption.similes.finding.gold import Gold, head_is_right, is_stated, read_gold
from gumption.similes.finding.options import options_of
from gumption.similes.finding.patterns import Candidate
from gumption.similes.finding.phrases import Part

_PENALTY = 6.0  # on the squared weights
_RARE = 6  # a feature is learned if this many questions have it
_FOLDS = 5
_FEWEST = 100  # rows


@dataclass(frozen=True)
class Summary:
    """The shares of topics whose head is right: by the rules, and by choosers that never saw their source."""

    rows: int
    unused: int
    rules: float
    chooser: float


@dataclass(frozen=True, slots=True)
class Question:
    """Each option's features, and whether it is a right answer."""

    features: list[list[str]]
    right: list[bool]


def train_chooser(
    files: Sequence[str | Path], detectors: Path, parse: Parse, *, overwrite: bool = False
) -> Summary:
    """Write a chooser into a detectors folder. A row with an empty topic teaches that there is none."""
    if not (detectors / layout.FILE).is_file():
        raise GumptionError(f"{detectors} holds no detectors. Give a folder from `gumption similes train`.")
    with claim_output(detectors / FILE, inputs=map(Path, files), overwrite=overwrite) as output:
        rows = [row for file in files for row in read_gold(file, needs=("topic",))]
        labelled = {
            each: row for row in rows if (is_stated(row) or not row.topic) and (each := row.candidate())
        }
        folds: list[dict[Candidate, Gold]] = [{} for _ in range(_FOLDS)]
        for each, row in labelled.items():
            folds[zlib.crc32((row.source or row.sentence).encode(errors="replace")) % _FOLDS][each] = row
        if len(labelled) < _FEWEST:
            raise GumptionError(
                f"A chooser needs {_FEWEST} similes that hold their topic, and there are {len(labelled)}."
            )
        texts = list({excerpt_of(each, own).sentence: 0 for each in labelled for own in (True, False)})
        trees = dict(zip(texts, parse(texts), strict=True))

        def right(fold: dict[Candidate, Gold], chooser: Chooser | None) -> int:
            found = extract(list(fold), lambda asked: [trees[text] for text in asked], chooser)
            return sum(_is_right(found[each].topic, row) for each, row in fold.items())

        def questions(fold: dict[Candidate, Gold]) -> Iterator[Question]:
            for each, row in fold.items():
                for excerpt in dict.fromkeys(excerpt_of(each, own) for own in (True, False)):
                    if found := comparison_of(excerpt, trees[excerpt.sentence]):
                        options = options_of(*found)
                        parts = [o.phrase.part(excerpt.sentence) if o.phrase else None for o in options]
                        marks = [_is_right(part, row) for part in parts]
                        # "No topic" is what sends the search beyond the anchor's own clause.
                        marks[0] |= excerpt != excerpt_of(each, False) and not any(marks)
                        yield Question([option.features for option in options], marks)

        asked = [list(questions(fold)) for fold in folds]
        held_out = sum(
            right(fold, fit([*chain(*asked[:n], *asked[n + 1 :])])) for n, fold in enumerate(folds)
        )
        with output.draft() as stream:
            stream.write(fit([*chain(*asked)]).to_json())
        output.publish()
    shares = (round(count / len(labelled), 4) for count in (right(labelled, None), held_out))
    return Summary(len(rows), len(rows) - len(labelled), *shares)


def _is_right(topic: Part | None, row: Gold) -> bool:
    return head_is_right(topic, row.topic) if row.topic else topic is None


def fit(questions: Sequence[Question]) -> Chooser:
    """Maximise the probability of the right options, under a softmax over each question's options."""
    questions = [each for each in questions if any(each.right)]
    counts = Counter(name for each in questions for name in set(chain(*each.features)))
    columns = {name: n for n, name in enumerate(sorted(name for name in counts if counts[name] >= _RARE))}
    if not columns:
        return Chooser({})
    rows = [[columns[name] for name in names if name in columns] for q in questions for names in q.features]
    ends = np.cumsum([0, *map(len, rows)])
    matrix = csr_array((np.ones(ends[-1]), [*chain(*rows)], ends), shape=(len(rows), len(columns)))
    sizes, right = [len(each.right) for each in questions], np.concatenate([each.right for each in questions])
    starts, owners = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = matrix @ weights
        wanted = np.where(right, scores, -np.inf)
        total, good = (np.logaddexp.reduceat(each, starts) for each in (scores, wanted))
        slopes = np.exp(scores - total[owners]) - np.exp(wanted - good[owners])
        return (total - good).sum() + _PENALTY * weights @ weights / 2, matrix.T @ slopes + _PENALTY * weights

    best = minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B", options={"maxiter": 60}).x
    return Chooser(
        {name: weight for name, weight in zip(columns, best.round(3).tolist(), strict=True) if weight}
    )
