"""What evaluation needs of a model, and asking it in batches."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Literal, Protocol

from gumption.evaluation.queries import Key, Query
from gumption.knowledge.records import Inference, Score
from gumption.knowledge.relations import CONCEPTUAL

log = logging.getLogger(__name__)

# Is given a stage's unit, and yields a callback for (done, total).
Progress = Callable[[str], AbstractContextManager[Callable[[int, int], None]]]

MAX_TOKENS = 35  # the COMET paper's limit on ATOMIC, the longest of the three protocols'
SUBJECTS_A_CALL = 128
_FEW_SUBJECTS = 16


class KnownRelations(Protocol):
    def find(self, name: str, /) -> str | None: ...


class Model(Protocol):
    """A knowledge model or a baseline. One that has no likelihood raises NotImplementedError in `score`."""

    @property
    def relations(self) -> KnownRelations: ...

    def score(
        self, tuples: list[tuple[str, str, str]], /, *, raw: bool, plausibility: bool
    ) -> Sequence[Score]: ...

    def infer(
        self,
        subjects: list[str],
        relations: list[str],
        /,
        *,
        k: int,
        decode: Literal["beam", "greedy"],
        raw: bool,
        length_penalty: float,
        max_tokens: int,
    ) -> Sequence[Inference]: ...


class Scorer(Protocol):
    """A classifier of tuples, such as Bilinear AVG."""

    def probabilities(self, tuples: list[tuple[str, str, str]], /) -> Sequence[float]: ...


def no_progress(unit: str) -> AbstractContextManager[Callable[[int, int], None]]:
    return nullcontext(lambda done, total: None)


def spellings(known: KnownRelations, relations: Iterable[str]) -> dict[str, str]:
    """Each of `relations` that is known, to its known spelling.

    Spelling is loose, but ATOMIC-2020's HasSubEvent is not ConceptNet's HasSubevent.
    """
    found = {name: known.find(name) for name in relations}
    return {
        name: own for name, own in found.items() if own and (own == name or not {name, own} <= CONCEPTUAL)
    }


def generate(
    model: Model, queries: Sequence[Query], names: Mapping[str, str], beams: int, progress: Progress
) -> dict[Key, Inference]:
    """The search's own best objects for each query. `names` gives the model's spelling of each relation."""
    wanted = dict.fromkeys((query.subject, names[query.relation]) for query in queries)
    answers: dict[Key, Inference] = {}
    with progress("queries") as report:
        report(0, len(wanted))
        for subjects, relations in _calls(wanted):
            inferences = model.infer(
                subjects, relations, k=beams, decode="beam" if beams > 1 else "greedy", raw=True,
                length_penalty=1.0 if beams > 1 else 0.0, max_tokens=MAX_TOKENS,
            )  # fmt: skip
            answers |= {(each.subject, each.relation): each for each in inferences}
            report(len(answers), len(wanted))
    warn_of_cuts(answers.values())
    return {query.key: answers[query.subject, names[query.relation]] for query in queries}


def warn_of_cuts(results: Iterable[Inference | Score]) -> None:
    if cut := {result.subject for result in results if result.subject_cut}:
        log.warning("%d subject(s) were too long, and only their start was read.", len(cut))


def _calls(keys: Iterable[Key]) -> Iterator[tuple[list[str], list[str]]]:
    """Subjects and relations whose products are exactly `keys`.

    Subjects with the same relations go together. Where too few would, they go one relation at a time.
    """
    relations_of: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for subject, relation in sorted(keys):
        relations_of[subject] += (relation,)
    sizes = Counter(relations_of.values())
    groups = defaultdict(list)
    for subject, relations in relations_of.items():
        for group in [relations] if sizes[relations] >= _FEW_SUBJECTS else [(each,) for each in relations]:
            groups[group].append(subject)
    for relations, subjects in groups.items():
        for start in range(0, len(subjects), SUBJECTS_A_CALL):
            yield subjects[start : start + SUBJECTS_A_CALL], list(relations)
