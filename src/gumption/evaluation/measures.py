"""The quality of generated objects. A measure is made from all the queries, then asked about any of them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from statistics import fmean

from gumption.evaluation import overlap
from gumption.evaluation.protocols import Protocol
from gumption.evaluation.queries import Query, by_relation
from gumption.evaluation.systems import Scorer
from gumption.text.phrases import is_none

Figures = dict[str, float]
Measure = Callable[[Sequence[Query]], Figures]
Tuple = tuple[str, str, str]


def generated(queries: Iterable[Query], protocol: Protocol) -> list[Tuple]:
    """The generated tuples, each as often as it counts."""
    return [
        (query.subject, query.relation, output)
        for query in queries
        for output in query.outputs * (len(query.references) if protocol.output_per_tuple else 1)
    ]


def percent(flags: Iterable[bool]) -> float:
    return 100 * fmean(flags)


def without_none(queries: Iterable[Query]) -> list[Query]:
    """The queries that have a real answer, with only such answers. No system can change which they are."""
    return [
        replace(query, references=references)
        for query in queries
        if (references := tuple(each for each in query.references if not is_none(each)))
    ]


class SentenceOverlap:
    """COMET's BLEU-2, from 0 to 100: the mean over the relations of the mean over their outputs."""

    def __init__(self, queries: Sequence[Query], protocol: Protocol) -> None:
        self._scores = {}
        for query in queries:
            references = [protocol.split(each) for each in query.references]
            if 3 * references.count(["none"]) <= len(references):
                found = overlap.matches(map(protocol.split, query.outputs), references, 2)
                self._scores[query.key] = [overlap.sentence_bleu(match) for match in found]
        self.mostly_none = len(queries) - len(self._scores)

    def __call__(self, queries: Sequence[Query]) -> Figures:
        groups = by_relation(query for query in queries if query.key in self._scores).values()
        means = [fmean(score for query in group for score in self._scores[query.key]) for group in groups]
        return {"bleu2": 100 * fmean(means)} if means else {}


class CorpusOverlap:
    """ATOMIC-2020's BLEU-1 to 4, ROUGE-L and CIDEr, of each query's first output."""

    def __init__(self, queries: Sequence[Query], protocol: Protocol) -> None:
        reference_sets = [[protocol.split(each) for each in query.references] for query in queries]
        cider = overlap.Cider(reference_sets)
        self._scores = {
            query.key: (
                overlap.matches([output], references, len(overlap.ORDERS))[0],
                overlap.rouge_l(output, references),
                cider(output, references),
            )
            for query, references in zip(queries, reference_sets, strict=True)
            for output in [protocol.split(query.outputs[0])]
        }

    def __call__(self, queries: Sequence[Query]) -> Figures:
        matches, rouge_l, cider = zip(*(self._scores[query.key] for query in queries), strict=True)
        bleu = {f"bleu{n}": overlap.corpus_bleu(matches, n) for n in overlap.ORDERS}
        return bleu | {"rouge_l": fmean(rouge_l), "cider": fmean(cider)}


class Acceptance:
    """COMET's score: the percentage of generated tuples to which a scorer gives at least one half."""

    def __init__(self, queries: Sequence[Query], protocol: Protocol, scorer: Scorer) -> None:
        self._protocol = protocol
        tuples = [each for each in dict.fromkeys(generated(queries, protocol)) if each[2]]
        probabilities = scorer.probabilities(tuples) if tuples else []
        self.accepted = {each for each, p in zip(tuples, probabilities, strict=True) if p >= 0.5}

    def __call__(self, queries: Sequence[Query]) -> Figures:
        return {"score": percent(each in self.accepted for each in generated(queries, self._protocol))}
