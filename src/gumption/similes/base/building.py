"""Build a simile knowledge base from documents.

All that waits and all that is done lies in the .kb file itself, so a build resumes from any step, and
adding documents asks the models only about what is new.
"""

import json
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path

from gumption.errors import GumptionError
from gumption.graph.files import create_graph, run_job
from gumption.graph.spelling import storable
from gumption.graph.store import Graph
from gumption.graph.writer import Writer
from gumption.jobs.journal import Progress
from gumption.knowledge.model import load
from gumption.lm.loading import Precision
from gumption.similes.base.mining import Miner
from gumption.similes.base.recipe import Recipe, choose_recipe
from gumption.similes.base.records import Summary
from gumption.similes.base.summary import summarise
from gumption.similes.base.tables import KIND
from gumption.similes.finding.finder import Finder
from gumption.similes.properties.knowledge import Ranked
from gumption.similes.properties.mask import Mask
from gumption.similes.properties.scoring import Scoring
from gumption.text.documents import Corpus, Document, read_documents

log = logging.getLogger(__name__)

Stages = Callable[[str], AbstractContextManager[Progress]]  # a progress callback for each unit of work
_BATCH = 1024  # items between two commits


def build_similes(
    corpus: str | Path | Iterable[str | Path],
    output: str | Path,
    *,
    recipe: str | Recipe = "default",
    patterns: Sequence[str] = (),
    column: str | None = None,
    detectors: str | Path | None = None,
    parser: str | Path | None = None,
    mask: str | Path | None = None,
    model: str | Path | None = None,
    precision: Precision = "auto",
    device: str = "auto",
    overwrite: bool = False,
    stages: Stages = lambda unit: nullcontext(lambda done, total: None),
) -> Summary:
    """Make `output`, resume it, or add to it. A document that it already holds is not counted again."""
    recipe = choose_recipe(recipe, mask=mask, patterns=tuple(patterns))
    source = read_documents(corpus, column=column)
    documents = iter(source)
    if (first := next(documents, None)) is None:
        raise GumptionError(f"There is no text in {', '.join(source.files[:3])}.")
    miner = Miner(
        Finder.open(detectors, parser, patterns=recipe.patterns, precision=precision, device=device),
        Mask(recipe.mask, precision=precision, device=device),
        load(model, precision=precision, device=device),
        recipe.literal,
    )
    inputs = [Path(file) for file in source.files]
    if overwrite and _holds_other_work(output, source):
        with create_graph(output, kind=KIND, inputs=inputs, overwrite=True):
            pass
    with run_job(
        output, miner.settings, kind=KIND, inputs=inputs, overwrite=overwrite, extend=True
    ) as writer:
        if writer.get("scoring") is None:
            with writer.transaction():
                writer.set("scoring", asdict(recipe.scoring))
        with stages("files read") as progress:
            duplicates = _read(writer, miner, source, chain([first], documents), progress)
        with stages("candidate sentences") as progress:
            _find(writer, miner, progress)
        for name, ask, unit in (
            ("context", miner.context, "contexts"),
            ("knowledge", miner.knowledge, "vehicles"),
        ):
            with stages(unit) as progress:
                _consult(writer, name, ask, progress)
        summary = summarise(writer, Scoring(**writer.get("scoring")))
    return replace(summary, duplicates=duplicates, unreadable=len(source.unreadable))


def _holds_other_work(output: str | Path, source: Corpus) -> bool:
    """An unfinished build is resumed even by `overwrite`, so it must not have begun on other files."""
    with suppress(GumptionError):
        graph = Graph.open(output)
        return not graph.meta("finished") and (
            graph.meta("begun") != source.files or graph.meta("counts") is not None
        )
    return False


def _read(
    writer: Writer, miner: Miner, source: Corpus, documents: Iterator[Document], progress: Progress
) -> int:
    """Queue the sentences that may hold a simile. Return how many documents the file had already."""
    database, known = writer.database, 0
    places = {file: number for number, file in enumerate(source.files)}
    with writer.transaction():
        writer.set("begun", source.files if writer.get("begun") in (None, source.files) else [])
    for document in documents:
        progress(
            places.get(document.name.rpartition(":")[0] if document.row else document.name, 0), len(places)
        )
        if database.execute("SELECT 1 FROM documents WHERE digest = ?", (document.digest,)).fetchone():
            known += 1
            continue
        with writer.transaction():
            number = writer.add_document(document.name, document.digest)
            rows = (
                (
                    number,
                    each.start,
                    each.end,
                    storable(each.text),
                    None if plain == each.text else storable(plain),
                )
                for each in document.sentences()
                if miner.may_hold(plain := each.plain)
            )
            added = database.executemany("INSERT INTO candidates VALUES (NULL, ?, ?, ?, ?, ?)", rows).rowcount
            writer.set("candidates", (writer.get("candidates") or 0) + max(added, 0))
    progress(len(places), len(places))
    return known


def _find(writer: Writer, miner: Miner, progress: Progress) -> None:
    database, total = writer.database, writer.get("candidates") or 0
    done = total - database.execute("SELECT count(*) FROM candidates").fetchone()[0]
    query = "SELECT id, document, start, end, text, coalesce(plain, text) FROM candidates ORDER BY id LIMIT ?"
    progress(done, total)
    while rows := database.execute(query, (_BATCH,)).fetchall():
        found = miner.similes([row[-1] for row in rows])
        with writer.transaction():
            for row, similes in zip(rows, found, strict=True):
                sentence = similes and writer.add_sentence(*row[1:5])
                for each in similes:
                    database.execute(
                        f"INSERT INTO similes VALUES (NULL, ?{', ?' * len(each)})", (sentence, *each)
                    )
                    asked = [("context", each.context), ("knowledge", each.knowledge)] if each.context else []
                    database.executemany("INSERT OR IGNORE INTO sources (source, item) VALUES (?, ?)", asked)
            database.execute("DELETE FROM candidates WHERE id <= ?", (rows[-1][0],))
        progress(done := done + len(rows), total)


def _consult(
    writer: Writer, source: str, ask: Callable[[Sequence[str]], list[Ranked]], progress: Progress
) -> None:
    """Give each of a source's items its result, once however many similes share it."""
    database, last = writer.database, 0
    counts = "SELECT count(result), count(*) FROM sources WHERE source = ?"
    done, total = database.execute(counts, (source,)).fetchone()
    query = "SELECT id, item FROM sources WHERE id > ? AND +source = ? AND result IS NULL ORDER BY id LIMIT ?"
    progress(done, total)
    while rows := database.execute(query, (last, source, _BATCH)).fetchall():
        results = [
            [(word, float(f"{p:.4g}")) for word, p in ranked] for ranked in ask([item for _, item in rows])
        ]
        with writer.transaction():
            updates = (
                (json.dumps(result), number) for (number, _), result in zip(rows, results, strict=True)
            )
            database.executemany("UPDATE sources SET result = ? WHERE id = ?", updates)
        last = rows[-1][0]
        progress(done := done + len(rows), total)
