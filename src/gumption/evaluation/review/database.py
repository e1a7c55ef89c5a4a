"""The .study file: SQLite with a rollback journal, so that it is one file and every commit is on the disk."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from gumption.errors import GumptionError
from gumption.evaluation.review.records import Offer
from gumption.graph.database import PATIENCE, explained, side_files
from gumption.graph.spelling import storable
from gumption.jobs.outputs import Output

FORMAT = 1
APPLICATION_ID = 0x47535444  # "GSTD"
SUFFIX = ".study"

# Items are numbered from 0 in the order of their ids, which is a shuffle. `step` orders the judgements.
_TABLES = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE items (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, sentence TEXT NOT NULL);
CREATE TABLE offers (
    system TEXT NOT NULL, item INTEGER NOT NULL, query_subject TEXT NOT NULL, query_relation TEXT NOT NULL,
    subject TEXT NOT NULL, relation TEXT NOT NULL, object TEXT NOT NULL
);
CREATE TABLE raters (key TEXT PRIMARY KEY, name TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE judgements (
    step INTEGER PRIMARY KEY, rater TEXT NOT NULL, item INTEGER NOT NULL,
    verdict TEXT NOT NULL CHECK (verdict IN ('true', 'false', 'unsure')),
    time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, UNIQUE (rater, item)
);
"""


def is_study(path: str | Path) -> bool:
    """Whether a file is meant as a study: it is named so, or it is marked as one."""
    with suppress(sqlite3.Error), closing(_connect(Path(path), "immutable=1")) as database:
        if _pragma(database, "application_id") == APPLICATION_ID:
            return True
    return Path(path).suffix.lower() == SUFFIX


@contextmanager
def transaction(path: Path, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    """One state of the file. Changes are saved together when the block ends well."""
    if not path.is_file():
        raise GumptionError(f"cannot read {path}: {'it is not a file' if path.exists() else 'no such file'}")
    # Readers open it for writing too, so that they can roll back what a killed writer left.
    with explained(path, "write" if write else "read"), closing(_connect(path, "mode=rw")) as database:
        _check_format(path, database)
        database.executescript("PRAGMA trusted_schema = OFF; PRAGMA synchronous = EXTRA")
        database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        yield database
        database.execute("COMMIT")


def write_study(output: Output, offers: Sequence[Offer], settings: Mapping[str, Any]) -> None:
    sentences = {offer.item.id: offer.item.sentence for offer in reversed(offers)}
    numbers = {name: number for number, name in enumerate(sorted(sentences))}
    items = ((number, name, storable(sentences[name])) for name, number in numbers.items())
    rows = ((storable(o.system), numbers[o.item.id], *map(storable, o.query + o.triple)) for o in offers)
    with closing(sqlite3.connect(":memory:")) as database, output.draft() as stream:
        database.executescript(_TABLES)
        database.execute("INSERT INTO meta VALUES ('settings', ?)", (json.dumps(settings),))
        database.executemany("INSERT INTO items VALUES (?, ?, ?)", items)
        database.executemany("INSERT INTO offers VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        database.commit()
        stream.write(database.serialize())
    for stale in side_files(output.path):  # an earlier file's journal would be applied to this one
        stale.unlink(missing_ok=True)
    output.publish()


def _check_format(path: Path, database: sqlite3.Connection) -> None:
    try:
        mark = _pragma(database, "application_id")
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_NOTADB:
            raise
        mark = 0
    if mark != APPLICATION_ID:
        raise GumptionError(f"{path} is not a study; `gumption review draw` makes one")
    if (version := _pragma(database, "user_version")) > FORMAT:
        raise GumptionError(f"{path} has format {version}, and this release reads {FORMAT}; upgrade Gumption")


def _connect(path: Path, options: str) -> sqlite3.Connection:
    if not path.is_file():
        raise sqlite3.OperationalError("no such file")
    uri = f"{path.absolute().as_uri()}?{options}"
    return sqlite3.connect(uri, uri=True, timeout=PATIENCE, isolation_level=None)


def _pragma(database: sqlite3.Connection, name: str) -> int:
    return int(database.execute(f"PRAGMA {name}").fetchone()[0])
