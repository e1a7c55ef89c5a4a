"""Opening a knowledge base to write it: all at once, as a job that can resume, or for a small edit."""

import json
import logging
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from gumption.errors import GumptionError
from gumption.graph.database import (
    INDEXES,
    PATIENCE,
    TABLES,
    check_format,
    check_pages,
    connect,
    explained,
    read_kind,
    read_meta,
    reading,
    side_files,
)
from gumption.graph.edges import KNOWLEDGE, Kind
from gumption.graph.writer import Writer
from gumption.jobs.outputs import Output, claim_output

logger = logging.getLogger(__name__)

_CACHE = "PRAGMA cache_size = -100000"  # KiB


@contextmanager
def create_graph(
    path: str | Path, *, kind: Kind = KNOWLEDGE, inputs: Iterable[Path] = (), overwrite: bool = False
) -> Iterator[Writer]:
    """Write a new file in one transaction, which is already open. The file appears only when complete."""
    with (
        claim_output(Path(path), inputs=inputs, overwrite=overwrite) as output,
        _draft(output, kind) as writer,
    ):
        yield writer


@contextmanager
def run_job(
    path: str | Path,
    settings: Mapping[str, Any],
    *,
    kind: Kind = KNOWLEDGE,
    inputs: Iterable[Path] = (),
    overwrite: bool = False,
    extend: bool = False,
) -> Iterator[Writer]:
    """Write a file step by step, while others may read it. It is marked finished if the block ends well.

    `settings` holds, as JSON values, all that the result depends on. An unfinished file with the same
    settings is reopened, and so is a finished one if the job may `extend` it. Any other needs `overwrite`.
    """
    path, settings = Path(path), json.loads(json.dumps(dict(settings)))
    with claim_output(path, inputs=inputs, overwrite=True) as output:
        if not path.exists() or not _carries_on(path, kind, settings, overwrite=overwrite, extend=extend):
            with _draft(output, kind) as writer:
                writer.set("job", settings)
                writer.set("finished", False)
        with _live(path) as writer:
            with writer.transaction():
                writer.set("finished", False)
            yield writer
            with writer.transaction():
                writer.set("finished", True)


@contextmanager
def edit_graph(path: str | Path) -> Iterator[Writer]:
    """Change an existing file in one transaction, which is already open."""
    path = Path(path)
    check_format(path)
    with claim_output(path, overwrite=True), _live(path) as writer, writer.transaction():
        yield writer


def _carries_on(path: Path, kind: Kind, settings: dict[str, Any], *, overwrite: bool, extend: bool) -> bool:
    try:
        check_format(path)
        with reading(path) as database:
            earlier, finished = read_meta(database, "job"), read_meta(database, "finished")
            same_kind = read_kind(database) == kind
            if earlier == settings:
                check_pages(database)
    except GumptionError as error:
        if overwrite:
            return False
        raise GumptionError(f"{error}. Choose another output, or pass --overwrite to replace it") from error
    if same_kind and earlier == settings and (not finished or (extend and not overwrite)):
        return True
    if overwrite:
        return False
    if not same_kind or not isinstance(earlier, dict) or (finished and not extend):
        raise GumptionError(f"{path} exists; pass --overwrite to replace it")
    changes = "; ".join(
        f"{name} was {earlier.get(name)!r:.60} and is now {settings.get(name)!r:.60}"
        for name in earlier | settings
        if earlier.get(name) != settings.get(name)
    )
    raise GumptionError(
        f"{path} was begun with other settings or input: {changes}. "
        "Put them back to carry on, or pass --overwrite to start again"
    )


@contextmanager
def _draft(output: Output, kind: Kind) -> Iterator[Writer]:
    draft = output.beside("draft")
    with output.draft():  # empties what a killed run left, and says why if it cannot be written
        pass
    with explained(output.path, "write"), closing(sqlite3.connect(draft, isolation_level=None)) as database:
        database.executescript(
            f"PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF; {_CACHE};"
            f"PRAGMA threads = 2; {TABLES}"
        )
        described = {"name": kind.name, "roles": kind.roles, "columns": dict(kind.columns)}
        database.execute("INSERT INTO meta VALUES ('kind', ?)", (json.dumps(described),))
        for statement in (
            *(f"CREATE INDEX {name} ON {columns}" for name, columns in INDEXES.items()),
            *(f"ALTER TABLE edges ADD COLUMN {name} {kind.columns[name]}" for name in kind.extras),
            *kind.schema,
        ):
            database.execute(statement)
        writer = Writer(database)
        with writer.transaction(bulk=True):
            writer.set_threshold(0)
            writer.set("finished", True)
            yield writer
    with draft.open("rb+") as stream:
        os.fsync(stream.fileno())
    for stale in side_files(output.path):  # a killed job's log would be applied to the new file
        stale.unlink(missing_ok=True)
    output.publish()


@contextmanager
def _live(path: Path) -> Iterator[Writer]:
    with explained(path, "write"), closing(connect(path, "mode=rw")) as database:
        writer = Writer(database)  # a damaged file is refused before its header changes
        if not _switch(database, "wal"):
            raise GumptionError(
                f"cannot write {path}: another program keeps it open; close that and try again"
            )
        try:
            database.executescript(f"PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF; {_CACHE}")
            yield writer
        except BaseException:
            with suppress(sqlite3.Error):
                _switch(database, "delete", patience=1)
            raise
        if not _switch(database, "delete"):
            logger.warning("%s is open elsewhere, so its -wal file stays: keep the two together.", path)


def _switch(database: sqlite3.Connection, mode: str, patience: float = PATIENCE) -> bool:
    """Start or end the write-ahead log, which takes a moment with no reader connected."""
    deadline = time.monotonic() + patience
    while time.monotonic() < deadline:
        try:
            return bool(database.execute(f"PRAGMA journal_mode = {mode}").fetchone()[0] == mode)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                raise
            time.sleep(0.001)
    return False
