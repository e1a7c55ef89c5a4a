"""One system on one test graph: getting its outputs, and measuring them."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from gumption.errors import GumptionError
from gumption.evaluation.measures import Acceptance, CorpusOverlap, Measure, SentenceOverlap, without_none
from gumption.evaluation.novelty import Novelty
from gumption.evaluation.perplexity import Perplexity
from gumption.evaluation.predictions import read_predictions, write_predictions
from gumption.evaluation.protocols import Protocol
from gumption.evaluation.queries import Key, Part, Query, by_relation, read_queries, sample_subjects
from gumption.evaluation.report import Distance, Report, Sample
from gumption.evaluation.systems import KnownRelations, Model, Progress, Scorer, generate, spellings
from gumption.jobs.outputs import Output
from gumption.knowledge.relations import Relations

log = logging.getLogger(__name__)


class Trial:
    """The queries of one evaluation, as they gain outputs and lose what cannot be measured."""

    def __init__(self, protocol: Protocol, test: Sequence[Part], sample: int | None, seed: int) -> None:
        self._protocol = protocol
        self._skipped: Counter[str] = Counter()
        self._queries = read_queries(test, protocol, self._skipped)
        # Drawn before any relation is dropped, so that all systems get the same subjects.
        self._subjects = sample_subjects(self._queries, sample, seed)
        self._sample = Sample(len(self._subjects), seed) if sample else None
        self._missing: tuple[str, ...] = ()
        self._answered: list[Query] = []
        self._perplexity: Perplexity | None = None

    def ask(self, model: Model, metrics: set[str], saved: Output | None, progress: Progress) -> None:
        names = self._keep_relations(model.relations, "The model")
        if "perplexity" in metrics:
            try:
                self._perplexity = Perplexity(model, self._queries, names, progress)
            except NotImplementedError:
                if "generation" not in metrics:
                    raise GumptionError(
                        "This model has no perplexity, and nothing else is measured."
                    ) from None
                log.info("This model has no perplexity.")
        if "generation" in metrics:
            inferences = generate(model, self._sampled(), names, self._protocol.beams, progress)
            if saved:
                write_predictions(saved, inferences)
            self._answer({key: [o.text for o in each.objects] for key, each in inferences.items()})

    def read(self, path: str | Path) -> None:
        found = read_predictions(path, self._protocol)
        names = self._keep_relations(Relations(relation for _, relation in found), str(path))
        keys = {query.key: (query.subject, names[query.relation]) for query in self._queries}
        self._skipped["unmatched_predictions"] = len(found.keys() - keys.values())
        self._answer({key: found[theirs] for key, theirs in keys.items() if theirs in found})
        if not self._answered:
            raise GumptionError(
                f"{path} answers none of the test queries: it has {next(iter(found))!r:.100}, "
                f"and they have {self._queries[0].key!r:.100}."
            )

    def report(self, system: str, train: Sequence[Query] | None, scorer: Scorer | None) -> Report:
        protocol, answered = self._protocol, self._answered
        measures: list[Measure] = []
        real_answers: dict[str, float] = {}
        distances: tuple[Distance, ...] = ()
        if answered and protocol.overlap == "sentence":
            measures.append(bleu := SentenceOverlap(answered, protocol))
            self._skipped["mostly_none_queries"] = bleu.mostly_none
        if answered and protocol.overlap == "corpus":
            measures.append(CorpusOverlap(answered, protocol))
            if real := without_none(answered):
                real_answers = CorpusOverlap(real, protocol)(real) | {"queries": len(real)}
        if acceptance := Acceptance(answered, protocol, scorer) if answered and scorer is not None else None:
            measures.append(acceptance)
        if answered and train:
            measures.append(novelty := Novelty(answered, protocol, train))
            distances = novelty.distances(answered, acceptance.accepted if acceptance else None)

        work: list[tuple[Measure, list[Query]]] = (
            [(self._perplexity, self._queries)] if self._perplexity else []
        )
        figures: dict[str, float] = {}
        relations: dict[str, dict[str, float]] = {}
        for measure, queries in work + [(measure, answered) for measure in measures]:
            figures |= measure(queries)
            for relation, group in by_relation(queries).items():
                relations.setdefault(relation, {}).update(measure(group))
        return Report(
            protocol=protocol.name,
            system=system,
            clean=protocol.clean,
            sample=self._sample if answered else None,
            figures=figures,
            relations=relations,
            without_none=real_answers,
            edit_distance=distances,
            tuples=_tuples(self._queries),
            queries=len(answered),
            outputs=sum(len(query.outputs) for query in answered),
            skipped=dict(+self._skipped),
            missing_relations=self._missing,
        )

    def _keep_relations(self, known: KnownRelations, system: str) -> dict[str, str]:
        """Drop the queries whose relation the system lacks, and give its spelling of the others'."""
        groups = by_relation(self._queries)
        if not (names := spellings(known, groups)):
            raise GumptionError(
                f"{system} has none of the test relations, such as {next(iter(groups))!r:.60}."
            )
        for name in (name for name, own in names.items() if own != name):
            log.info("The test relation %s is taken to be %s.", name, names[name])
        self._missing = tuple(name for name in groups if name not in names)
        self._skipped["missing_relation_tuples"] = sum(_tuples(groups[name]) for name in self._missing)
        self._queries = [query for query in self._queries if query.relation in names]
        return names

    def _sampled(self) -> list[Query]:
        if not (queries := [query for query in self._queries if query.subject in self._subjects]):
            raise GumptionError("No sampled subject has a relation that the system knows. Raise --sample.")
        return queries

    def _answer(self, outputs: Mapping[Key, Sequence[str]]) -> None:
        """An answer with no objects counts as one empty output, so that silence gains nothing."""
        protocol, sampled = self._protocol, self._sampled()
        self._answered = [
            replace(query, outputs=tuple(map(protocol.object, outputs[query.key][: protocol.beams] or [""])))
            for query in sampled
            if query.key in outputs
        ]
        self._skipped["unanswered_queries"] = len(sampled) - len(self._answered)
        if short := sum(len(query.outputs) < protocol.beams for query in self._answered):
            log.warning(
                "%d queries have fewer than the %d outputs of %s, which flatters BLEU.",
                *(short, protocol.beams, protocol.name),
            )


def _tuples(queries: Iterable[Query]) -> int:
    return sum(len(query.references) for query in queries)
