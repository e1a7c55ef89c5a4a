"""Drawing a study: random subjects, their relations, and each system's candidates."""

import logging
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from os import PathLike, fspath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from gumption.errors import GumptionError
from gumption.evaluation.review.database import is_study, write_study
from gumption.evaluation.review.records import Offer
from gumption.evaluation.review.study import Study
from gumption.evaluation.review.systems import GraphSystem, Method, ModelSystem, Spelled
from gumption.graph.database import is_database
from gumption.graph.selection import check_range
from gumption.graph.spelling import node_key, relation_key
from gumption.graph.store import Graph, Source
from gumption.jobs.outputs import claim_output
from gumption.knowledge.growing.seeds import Seed, open_seeds
from gumption.knowledge.relations import Relations
from gumption.text.subjects import kind_of

if TYPE_CHECKING:
    from gumption.knowledge.model import KnowledgeModel

log = logging.getLogger(__name__)

BUNDLED = "bundled"
MOST_SUBJECTS = 10_000
MOST_CANDIDATES = 500_000


@dataclass(frozen=True)
class _Drawn:
    """A subject, the relations that are asked of it, and each graph's edges under those."""

    subject: str
    relations: list[str]
    edges: list[dict[str, list[Spelled]]]


def draw(
    output: str | Path,
    *,
    graphs: Source | Sequence[Source] = (),
    models: str | Path | Sequence[str | Path] = (),
    subjects: Seed | None = None,
    column: str | None = None,
    n: int = 100,
    relations: str | Sequence[str] = (),
    decode: str | Sequence[str] = (),
    k: int = 5,
    seeds: bool = False,
    rejected: bool = False,
    seed: int = 0,
    overwrite: bool = False,
    device: str = "auto",
    progress: Callable[[int, int], None] | None = None,
) -> Study:
    """Draw `n` subjects, and write every system's candidates for them to a new study.

    Each graph is a system, with up to `k` edges for a subject and relation; so is each model under each
    `decode` method. With neither, the model is the bundled one. `subjects` default to those of the graphs.
    A grown graph gives its generated edges; `seeds` adds its seeds as a system, and `rejected` lets in edges
    below its threshold.
    """
    check_range(n=(n, 1, MOST_SUBJECTS), k=(k, 1, 100))
    files = [Path(each) for each in _listed(graphs)]
    folders = _listed(models) or [BUNDLED] * bool(decode or not files)
    methods = list(dict.fromkeys(Method.named(name, k) for name in _listed(decode) or ["beam"]))
    if subjects is None and not files:
        raise GumptionError("a study of models needs subjects: give a file of them with --subjects")
    inputs = [*files, *([Path(subjects)] if isinstance(subjects, str | Path) else [])]
    with ExitStack() as stack:
        claim = stack.enter_context(claim_output(Path(output), inputs=inputs, overwrite=overwrite))
        if claim.path.exists() and is_study(claim.path) and (count := len(Study(claim.path).judgements())):
            raise GumptionError(f"{output} holds {count:,} judgement(s); move or delete it to draw anew")
        pool = None if subjects is None else _subjects(subjects, column)
        names = iter(_short_names([*map(str, files), *folders]))
        stores = [
            system
            for file in files
            for system in _graph_systems(next(names), _opened(file, stack), seeds=seeds, rejected=rejected)
        ]
        loaded = {next(names): _load(folder, device) for folder in folders}
        askers = [ModelSystem(f"{name} {m}", model, m) for name, model in loaded.items() for m in methods]
        drawn = _sample(
            pool or stores[0].subjects(), n, _listed(relations), stores, list(loaded.values()), seed
        )
        offers = list(dict.fromkeys(_offers(drawn, stores, askers, k, seed, progress)))
        if not offers:
            raise GumptionError("the systems gave no candidates for these subjects and relations")
        for name in sorted(
            {s.name for s in stores}.union(a.name for a in askers) - {o.system for o in offers}
        ):
            log.warning("%s has nothing for these subjects and relations, so the study leaves it out.", name)
        prints = {name: model.fingerprint for name, model in loaded.items()}
        settings = {"seed": seed, "n": n, "k": k, "rejected": rejected, "models": prints}
        write_study(claim, offers, settings)
    return Study.open(output)


def _subjects(source: Seed, column: str | None) -> set[str]:
    with open_seeds(source, column=column) as seeds:
        if found := {each if isinstance(each, str) else each.subject for each in seeds.read()}:
            return found
        raise GumptionError(f"there are no subjects in {seeds.name}")


def _sample(
    pool: Iterable[str],
    n: int,
    asked: Sequence[str],
    stores: Sequence[GraphSystem],
    models: Sequence["KnowledgeModel"],
    seed: int,
) -> list[_Drawn]:
    """Subjects that every graph has, the same whatever the order of the files."""
    listed = [*(store.relations for store in stores), *(model.relations.names for model in models)]
    known = Relations({relation_key(name): name for names in reversed(listed) for name in names}.values())
    chosen = list(dict.fromkeys(map(known.resolve, asked)))
    keys = {relation_key(name): name for name in chosen or known.names}
    random.Random(seed).shuffle(subjects := sorted(set(pool)))
    drawn: dict[str, _Drawn] = {}
    for subject in subjects:
        edges = [store.edges(subject, keys) for store in stores]
        if all(edges):
            fitting = (name for model in models for name in model.relations.fitting(kind_of(subject)))
            names = chosen or sorted(set().union(*edges) or {keys[relation_key(name)] for name in fitting})
            drawn.setdefault(node_key(subject), _Drawn(subject, names, edges))
        if len(drawn) == n:
            break
    if not drawn:
        under = f" under {', '.join(chosen)}" * bool(chosen)
        raise GumptionError(f"no subject has an edge{under} in {' and in '.join(s.name for s in stores)}")
    if len(drawn) < n:
        log.info("There are only %d subject(s) to draw from.", len(drawn))
    return list(drawn.values())


def _offers(
    drawn: Sequence[_Drawn],
    stores: Sequence[GraphSystem],
    askers: Sequence[ModelSystem],
    k: int,
    seed: int,
    progress: Callable[[int, int], None] | None,
) -> Iterator[Offer]:
    queries = {each.subject: each.relations for each in drawn}
    count, done = sum(map(len, queries.values())), 0
    stored = sum(min(k, len(edges)) for each in drawn for found in each.edges for edges in found.values())
    if (size := stored + count * sum(each.method.k for each in askers)) > MOST_CANDIDATES:
        raise GumptionError(f"that is {size:,} candidates, and a study holds {MOST_CANDIDATES:,}; lower -n")
    for place, store in enumerate(stores):
        for each in drawn:
            for relation, edges in sorted(each.edges[place].items()):
                yield from store.offers((each.subject, relation), edges, k, seed)

    def advance(step: int) -> None:
        nonlocal done
        done += step
        if progress:
            progress(done, count * len(askers))

    for asker in askers:
        yield from asker.offers(queries, seed, advance)


def _graph_systems(name: str, graph: Graph, *, seeds: bool, rejected: bool) -> list[GraphSystem]:
    grown = GraphSystem(name, graph, seeds=False, rejected=rejected)
    if not replace(grown, rejected=True).subjects(1):
        return [replace(grown, seeds=True)]
    if not grown.subjects(1):
        raise GumptionError(f"{name} keeps none of its generated edges; draw a study of them with --rejected")
    return [grown, *[replace(grown, name=f"{name} seeds", seeds=True)] * seeds]


def _opened(file: Path, stack: ExitStack) -> Graph:
    if file.is_dir():
        raise GumptionError(f"{file} is a folder, not a graph; give a model with --model")
    if is_database(file):
        return Graph.open(file)
    try:
        return Graph.create(Path(stack.enter_context(TemporaryDirectory()), "graph.kb"), file)
    except GumptionError as error:
        raise GumptionError(f"{error}. (A list of subjects goes after --subjects.)") from error


def _load(folder: str, device: str) -> "KnowledgeModel":
    from gumption.knowledge.model import load  # a study of graphs needs no torch

    return load(None if folder == BUNDLED else folder, device=device)


def _short_names(sources: Sequence[str]) -> list[str]:
    """The last part of each path, or the whole where two end alike."""
    if twice := [source for source, count in Counter(sources).items() if count > 1]:
        raise GumptionError(f"{twice[0]} is given twice")
    ends = [Path(source).name or source for source in sources]
    return [end if ends.count(end) == 1 else source for source, end in zip(sources, ends, strict=True)]


def _listed(given: Source | Sequence[Source]) -> list[str]:
    return [fspath(each) for each in ([given] if isinstance(given, str | PathLike) else given)]
