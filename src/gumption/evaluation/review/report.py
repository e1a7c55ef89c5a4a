"""What the judgements say of each system: the COMET paper's Tables 2 and 3, with their uncertainty."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np

from gumption.errors import GumptionError
from gumption.evaluation.review.records import Judgement
from gumption.evaluation.review.statistics import LEVEL, Agreement, agreement, holm, interval, pitman
from gumption.evaluation.review.study import Study
from gumption.evaluation.review.votes import Votes, count_votes
from gumption.graph.selection import check_range

PERMUTATIONS = 100_000
Scores = dict[str, dict[str, list[float]]]  # relation, subject: each candidate's share of true verdicts


@dataclass(frozen=True)
class Precision:
    """The share of verdicts that are true, with a 95% interval. A `relation` of None stands for all."""

    system: str
    relation: str | None
    precision: float
    low: float
    high: float
    candidates: int
    subjects: int


@dataclass(frozen=True)
class Comparison:
    """`system` less `other`, averaged over the subjects for which both have judged candidates."""

    system: str
    other: str
    relation: str | None
    difference: float
    subjects: int
    p: float
    p_holm: float
    significant: bool


@dataclass(frozen=True)
class Rater:
    """`agreement` is with the other raters of the same items, if there are any."""

    name: str
    true: int
    false: int
    unsure: int
    agreement: float | None


@dataclass(frozen=True)
class StudyReport:
    """`judged` of the `items` have a verdict of true or false."""

    items: int
    judged: int
    judgements: int
    systems: list[str]
    precision: list[Precision]
    agreement: Agreement | None
    raters: list[Rater]
    comparisons: list[Comparison]
    permutations: int

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def report(
    study: Study,
    *,
    against: str | None = None,
    without: Collection[str] = (),
    permutations: int = PERMUTATIONS,
    seed: int = 0,
) -> StudyReport:
    """Every pair of systems is compared, or each only `against` one. `without` names raters to leave out."""
    check_range(permutations=(permutations, 1, 10_000_000))
    judgements = study.judgements(without=without)
    votes, offers = count_votes(judgements), study.offers()
    shares = {item: v["true"] / sure for item, v in votes.items() if (sure := v["true"] + v["false"])}
    scores: dict[str, Scores] = {offer.system: {} for offer in offers}
    for offer in offers:
        if offer.item.id in shares:
            subject, relation = offer.query
            scores[offer.system].setdefault(relation, {}).setdefault(subject, []).append(
                shares[offer.item.id]
            )
    if against is not None and against not in scores:
        raise GumptionError(f"there is no system {against!r}; the study has {', '.join(map(repr, scores))}")
    pairs = combinations(scores, 2) if against is None else ((s, against) for s in scores if s != against)
    sides = np.array([[each["true"], each["false"]] for each in votes.values()], float).reshape(-1, 2)
    return StudyReport(
        items=len(study),
        judged=len(shares),
        judgements=len(judgements),
        systems=list(scores),
        precision=[row for system, own in scores.items() for row in _precisions(system, own)],
        agreement=agreement(sides),
        raters=_raters(judgements, votes),
        comparisons=_comparisons(scores, list(pairs), permutations, seed),
        permutations=permutations,
    )


def _precisions(system: str, scores: Scores) -> Iterator[Precision]:
    """A subject is one cluster: its candidates tend to be right or wrong together."""
    for relation, by_subject in [*sorted(scores.items()), (None, _pooled(scores))] if scores else ():
        sums, counts = np.array([(sum(each), len(each)) for each in by_subject.values()]).T
        share = float(sums.sum() / counts.sum())
        yield Precision(system, relation, share, *interval(sums, counts), int(counts.sum()), len(counts))


def _comparisons(
    scores: Mapping[str, Scores], pairs: Sequence[tuple[str, str]], permutations: int, seed: int
) -> list[Comparison]:
    tests: dict[tuple[str, str, str | None], dict[str, float]] = {}
    for first, second in pairs:
        gaps = _differences(scores[first], scores[second])
        # With one relation, the test over all relations would be the same test again.
        for relation, by_subject in [*gaps.items(), *[(None, _pooled(gaps))] * (len(gaps) > 1)]:
            tests[first, second, relation] = {subject: fmean(each) for subject, each in by_subject.items()}
    if not tests:
        return []
    subjects = sorted(set().union(*tests.values()))
    values = pitman(np.array([[t.get(s, 0.0) for t in tests.values()] for s in subjects]), permutations, seed)
    return [
        Comparison(*key, fmean(test.values()), len(test), p, adjusted, adjusted <= LEVEL)
        for (key, test), p, adjusted in zip(
            tests.items(), values.tolist(), holm(values).tolist(), strict=True
        )
    ]


def _differences(first: Scores, second: Scores) -> Scores:
    """The gap in precision at each subject and relation that both systems have."""
    gaps: Scores = defaultdict(dict)
    for relation in sorted(first.keys() & second.keys()):
        for subject in sorted(first[relation].keys() & second[relation].keys()):
            gaps[relation][subject] = [fmean(first[relation][subject]) - fmean(second[relation][subject])]
    return gaps


def _pooled(scores: Scores) -> dict[str, list[float]]:
    pooled: dict[str, list[float]] = defaultdict(list)
    for by_subject in scores.values():
        for subject, values in by_subject.items():
            pooled[subject] += values
    return pooled


def _raters(judgements: Sequence[Judgement], votes: Mapping[str, Votes]) -> list[Rater]:
    given: dict[str, Votes] = defaultdict(Counter)
    matches = defaultdict(list)
    for each in judgements:
        given[each.rater][each.verdict] += 1
        cast = votes[each.item]
        if each.verdict != "unsure" and (others := cast["true"] + cast["false"] - 1):
            matches[each.rater].append((cast[each.verdict] - 1) / others)
    return [
        Rater(name, own["true"], own["false"], own["unsure"], fmean(matches[name]) if matches[name] else None)
        for name, own in sorted(given.items())
    ]
