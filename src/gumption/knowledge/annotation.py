"""Annotating a dataset: each row comes back as it was, with the model's inferences beside it."""

import json
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from gumption.errors import GumptionError
from gumption.jobs.journal import Journal, Progress, Stage, open_journal
from gumption.jobs.outputs import claim_output
from gumption.knowledge.features import FLOAT, write_features
from gumption.knowledge.records import Inference
from gumption.knowledge.wording import tidy
from gumption.tables import Row, Table, cell_text, fold_name, open_table, output_format, write_table
from gumption.text.documents.formats import cell_prose

logger = logging.getLogger(__name__)

ADDED_COLUMNS = ("inferences", "inferences_none", "subject_cut")
BATCH_SUBJECTS, BATCH_STORIES = 128, 16


class Annotator(Protocol):
    """What `annotate` needs of a knowledge model."""

    @property
    def fingerprint(self) -> str: ...

    @property
    def critic_fingerprint(self) -> str: ...

    def resolve(self, relations: list[str] | None, /) -> list[str]: ...

    def embed(self, subjects: list[str], relations: list[str], /) -> NDArray[np.float32]: ...

    def infer(
        self,
        subjects: list[str],
        relations: list[str] | None,
        /,
        *,
        k: int,
        decode: Any,
        raw: bool,
        seed: int,
        top_k: int,
        length_penalty: float,
        max_tokens: int,
        plausibility: bool = ...,
        min_plausibility: float | None = ...,
    ) -> list[Inference]: ...


@dataclass(frozen=True)
class AnnotationSummary:
    rows: int
    subjects: int  # distinct texts
    resumed: int  # subjects that an earlier run had finished
    empty: int  # rows with no text
    cut: int  # rows whose text was too long for the model to read whole


def annotate(
    model: Annotator,
    source: str | Path,
    output: str | Path,
    *,
    column: str | None = None,
    relations: list[str] | None = None,
    features: str | Path | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    k: int = 5,
    decode: str = "beam",
    raw: bool = False,
    seed: int = 0,
    top_k: int = 10,
    length_penalty: float = 0.0,
    max_tokens: int = 24,
    plausibility: bool = False,
    min_plausibility: float | None = None,
    sentences: bool = False,
) -> AnnotationSummary:
    """Copy the table `source` to `output`, adding inferences about the text in `column`.

    The whole input is checked before the model runs. Each distinct text is computed once, and `progress` is
    told (done, total) of them. After an interruption, the same call carries on from the last finished batch.
    `features` names an .npz file for the relation-token vectors of every row. With `sentences`, each cell
    is read as a story, and its row gets the one column "sentences".
    """
    names = model.resolve(relations or None)
    decoding = {"k": k, "decode": decode, "raw": raw, "seed": seed, "top_k": top_k}
    decoding |= {"length_penalty": length_penalty, "max_tokens": max_tokens}
    if plausibility or min_plausibility is not None:
        decoding |= {"plausibility": True, "min_plausibility": min_plausibility}
    additions = (_per_sentence if sentences else _per_cell)(model, names if relations else None, decoding)
    inferring = additions.stage
    embedding = _embedding(model, names)
    kind = output_format(output)
    if kind == "text":
        raise GumptionError(f"{output} would be plain text, which has no room for inferences; use .jsonl")
    if features is not None and Path(features).suffix.lower() != ".npz":
        raise GumptionError(f"the features file must end in .npz, which {features} does not")

    with ExitStack() as stack:
        targets = [
            stack.enter_context(claim_output(Path(path), inputs=[Path(source)], overwrite=overwrite))
            for path in ([output] if features is None else [output, features])
        ]
        wanted = fold_name("text" if column is None else column)
        table = stack.enter_context(open_table(source, is_header=lambda cells: wanted in cells))
        dataset = _Dataset(table, _text_column(table, column, additions.blank), prose=sentences)
        journal = stack.enter_context(open_journal(targets[0].beside("journal")))
        subjects = journal.plan(dataset.check())
        stages = [inferring] if features is None else [inferring, embedding]
        resumed = journal.run(
            stages, batch_size=BATCH_STORIES if sentences else BATCH_SUBJECTS, progress=progress
        )

        counts: Counter[str] = Counter()

        def annotated() -> Iterator[dict[str, Any]]:
            for row, result in dataset.join(journal, inferring):
                added = json.loads(result) if result else additions.blank
                counts.update(rows=1, empty=int(result is None), cut=int(added.get("subject_cut", False)))
                yield row.cells | added

        schema = None
        if kind == "parquet":
            schema = _parquet_schema(table, additions, journal.results(inferring), names)
        with targets[0].draft() as stream:
            columns = (*table.columns, *additions.blank)
            write_table(stream, output, columns, annotated(), generated=additions.blank, schema=schema)
        if features is not None:
            # With no text at all, only the model can tell how long its vectors are.
            size = len(next(journal.results(embedding), b"") or next(iter(embedding.compute(["nothing"]))))
            vectors = (result or bytes(size) for _, result in dataset.join(journal, embedding))
            with targets[1].draft() as stream:
                write_features(stream, table, vectors, names, size // (len(names) * FLOAT.itemsize))
        for target in reversed(targets):
            target.publish()
    return AnnotationSummary(counts["rows"], subjects, resumed, counts["empty"], counts["cut"])


@dataclass(frozen=True)
class _Additions:
    """The added columns: their stage, their cells in a row with no text, and their types in Parquet."""

    stage: Stage
    blank: dict[str, Any]
    types: Callable[[Iterator[bytes], list[str]], list[Any]]


@dataclass(frozen=True)
class _Dataset:
    """A table, and the column that holds its subjects."""

    table: Table
    column: str
    prose: bool  # line breaks and offsets matter

    def subject(self, row: Row) -> str:
        if self.prose:
            return cell_prose(self.table, row, self.column)
        value = row.cells.get(self.column)
        if isinstance(value, list | dict | bytes):
            raise self.table.row_error(row, f"{self.column!r} must be text, not {type(value).__name__}")
        return tidy(cell_text(value))

    def check(self) -> Iterator[str]:
        """Read every row, and yield the subjects that are not blank."""
        lacking = 0
        for row in self.table.rows():
            lacking += self.column not in row.cells
            if subject := self.subject(row):
                yield subject
        if lacking:
            logger.warning("%s: %d row(s) lack %r and count as empty", self.table.name, lacking, self.column)

    def join(self, journal: Journal, stage: Stage) -> Iterator[tuple[Row, bytes | None]]:
        """Each row with its result, which is None where the row has no text."""
        for row in self.table.rows():
            subject = self.subject(row)
            result = journal.result(stage, subject)
            if subject and result is None:
                raise self.table.row_error(row, "the file changed during the run; run again to catch up")
            yield row, result


def _text_column(table: Table, column: str | None, added: Iterable[str]) -> str:
    if not table.columns:
        raise GumptionError(f"{table.name} is empty")
    if clash := table.find(*added):
        raise GumptionError(f"{table.name} already has a column {clash!r}, which annotate adds; rename it")
    if column is not None:
        if (found := table.find(column)) is None:
            raise table.column_error(f"has no column {column!r}")
        return found
    only, *others = table.columns
    if others:
        raise table.column_error("has several columns; name the one with the text with --column")
    if table.format in ("csv", "tsv") and fold_name(only) != "text":
        logger.warning("%s: the first row, %r, is taken as the header", table.name, only)
    return only


def _per_sentence(model: Any, relations: list[str] | None, decoding: dict[str, Any]) -> _Additions:
    from gumption.knowledge.reading.cells import parquet_types, reading

    if decoding["raw"] or (decoding["decode"], decoding["length_penalty"], decoding["max_tokens"]) != (
        "beam",
        0,
        24,
    ):
        raise GumptionError("--sentences takes none of --raw, --decode, --length-penalty and --max-tokens")
    stage = reading(model, relations, decoding["k"], decoding.get("min_plausibility"))
    return _Additions(stage, {"sentences": []}, parquet_types)


def _per_cell(model: Annotator, relations: list[str] | None, decoding: dict[str, Any]) -> _Additions:
    def compute(subjects: list[str]) -> list[bytes]:
        answers = model.infer(subjects, relations, **decoding)
        by_subject = {
            subject: _encode(list(group)) for subject, group in groupby(answers, lambda a: a.subject)
        }
        return [by_subject[subject] for subject in subjects]

    settings = {"stage": "infer", "model": model.fingerprint, "relations": relations, **decoding}
    critic = {"critic": model.critic_fingerprint} if "plausibility" in decoding else {}
    types = partial(_parquet_types, judged=bool(critic))
    return _Additions(Stage(settings | critic, compute), json.loads(_encode([])), types)


def _embedding(model: Annotator, relations: list[str]) -> Stage:
    def compute(subjects: list[str]) -> list[bytes]:
        return [vectors.astype(FLOAT).tobytes() for vectors in model.embed(subjects, relations)]

    return Stage({"stage": "embed", "model": model.fingerprint, "relations": relations}, compute)


def _encode(answers: list[Inference]) -> bytes:
    """The added cells of one row, as JSON."""
    cells = (
        {answer.relation: answer.to_dict()["objects"] for answer in answers},
        {answer.relation: answer.none for answer in answers},
        any(answer.subject_cut for answer in answers),
    )
    return json.dumps(dict(zip(ADDED_COLUMNS, cells, strict=True))).encode()


def _parquet_schema(
    table: Table, additions: _Additions, results: Iterator[bytes], fallback: list[str]
) -> Any:
    import pyarrow as pa

    from gumption.tables.parquet import schema_of

    own, added = schema_of(table), zip(additions.blank, additions.types(results, fallback), strict=True)
    return pa.schema([*own, *added], own.metadata)


def _parquet_types(results: Iterator[bytes], fallback: list[str], *, judged: bool) -> list[Any]:
    """Structs with a field for each relation that any row has."""
    import pyarrow as pa

    relations = dict.fromkeys(name for each in results for name in json.loads(each)["inferences"]) or fallback
    scores = dict.fromkeys(("probability", "plausibility")[: 1 + judged], pa.float64())
    objects = pa.list_(pa.struct({"text": pa.string(), **scores, "cut": pa.bool_()}))
    structs = [pa.struct(dict.fromkeys(relations, each)) for each in (objects, pa.float64())]
    return [*structs, pa.bool_()]
