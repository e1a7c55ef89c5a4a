"""The .kb file: its schema, and opening it without harming what is not one.

Nothing here opens the file except through SQLite: closing any other handle on it would drop the locks that
this process holds.
"""

import json
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, get_args

from gumption.errors import GumptionError
from gumption.graph.edges import ColumnType, Kind

FORMAT = 1
APPLICATION_ID = 0x47554D50  # "GUMP"
UNFINISHED = "%s is unfinished: its job is still running, or needs to be run again."
PATIENCE = 30.0  # seconds to wait for another connection's lock

# `strength` orders edges and decides which are kept, with one index for both:
#   2 accepted by people | [1, 2) seeds, by weight | [0, 1] plausibility
#   [-2, -1] generated and unjudged, by probability | -3 rejected by people
UNJUDGED = (-2, -1)
TABLES = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE phrases (id INTEGER PRIMARY KEY, text TEXT NOT NULL, key INTEGER NOT NULL);
CREATE TABLE relations (id INTEGER PRIMARY KEY, text TEXT NOT NULL, key TEXT NOT NULL);
CREATE INDEX relations_by_key ON relations (key);
CREATE TABLE models (id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE);
CREATE TABLE edges (
    subject INTEGER NOT NULL, relation INTEGER NOT NULL, object INTEGER NOT NULL,
    origin INTEGER NOT NULL DEFAULT 0,
    strength REAL GENERATED ALWAYS AS (CASE
        WHEN label IS NOT NULL THEN iif(label, 2, -3)
        WHEN origin = 0 THEN iif(weight > 0, 2 - 1 / (1 + weight), 1)
        ELSE coalesce(plausibility, iif(origin = 1, 1, coalesce(probability, 0) - 2)) END) STORED,
    weight REAL, label INTEGER, plausibility REAL, probability REAL, hop INTEGER, model INTEGER,
    PRIMARY KEY (subject, relation, object)
) WITHOUT ROWID;
CREATE TABLE documents (id INTEGER PRIMARY KEY, name TEXT NOT NULL, digest TEXT);
CREATE INDEX documents_by_digest ON documents (digest);
CREATE TABLE sentences (
    id INTEGER PRIMARY KEY, document INTEGER NOT NULL,
    start INTEGER NOT NULL, end INTEGER NOT NULL, text TEXT NOT NULL
);
CREATE TABLE evidence (
    subject INTEGER NOT NULL, relation INTEGER NOT NULL, object INTEGER NOT NULL,
    sentence INTEGER NOT NULL, score REAL,
    PRIMARY KEY (subject, relation, object, sentence)
) WITHOUT ROWID;
CREATE VIRTUAL TABLE search USING fts5 (
    text, content = phrases, content_rowid = id, columnsize = 0,
    tokenize = 'porter unicode61 remove_diacritics 2'
);
INSERT INTO search (search, rank) VALUES ('automerge', 16);
"""
INDEXES = {
    "phrases_by_key": "phrases (key)",
    "edges_by_subject": "edges (subject, strength DESC)",
    "edges_by_relation": "edges (relation, strength DESC)",
    "edges_by_object": "edges (object, strength DESC)",
}


def is_database(path: str | Path) -> bool:
    """Whether a file is meant as a knowledge base: it is named so, or it is an SQLite database."""
    path = Path(path)
    return path.suffix.lower() == ".kb" or (os.path.isfile(path) and _stamp(path) not in (None, ()))  # noqa: PTH113


def check_format(path: Path) -> None:
    """Refuse a file that this release cannot read, without touching it."""
    if not path.is_file():
        raise GumptionError(f"cannot read {path}: {'it is not a file' if path.exists() else 'no such file'}")
    if not os.access(path, os.R_OK):
        raise GumptionError(f"cannot read {path}: permission denied")
    stamp = _stamp(path)
    if stamp == ():
        raise GumptionError(f"{path} is not a knowledge base; `gumption import` makes one from a graph file")
    if stamp is not None:
        _check_stamp(path, stamp)


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """A read-only connection that sees one state of the file.

    Keep it briefly: a writer can fold its log back into the file only while nobody is connected.
    """
    # SQLite cannot make a log's side files in a read-only folder. Without any, nothing is writing.
    real = Path(os.path.realpath(path))
    frozen = not os.access(real.parent, os.W_OK) and not any(each.exists() for each in side_files(real))
    with explained(path, "read"):
        try:
            database = connect(path, "mode=ro")
        except sqlite3.OperationalError as error:
            if not frozen or error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
                raise
            database = connect(path, "immutable=1")
        with closing(database):
            database.execute("BEGIN")
            yield database


def connect(path: Path, options: str) -> sqlite3.Connection:
    database = _open(path, options)
    try:
        database.execute("PRAGMA trusted_schema = OFF")
        _check_stamp(path, _read_stamp(database))
    except BaseException:
        database.close()
        raise
    return database


def create_index(database: sqlite3.Connection, name: str) -> None:
    (cache,) = database.execute("PRAGMA cache_size").fetchone()
    # SQLite sorts in runs of this many KiB. Ones that fit the processor's cache take half the time.
    database.execute("PRAGMA cache_size = -2000")
    database.execute(f"CREATE INDEX IF NOT EXISTS {name} ON {INDEXES[name]}")
    database.execute(f"PRAGMA cache_size = {cache}")


def side_files(path: Path) -> list[Path]:
    return [path.with_name(path.name + ending) for ending in ("-wal", "-shm", "-journal")]


@contextmanager
def explained(path: Path, action: str) -> Iterator[None]:
    """Turn SQLite's complaints about the file or the disk into messages for the user."""
    try:
        yield
    except UnicodeDecodeError as error:  # SQLite's own message quotes the damage
        raise damaged(path, "its schema is unreadable") from error
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if isinstance(error, sqlite3.ProgrammingError | sqlite3.IntegrityError):
            raise
        if code in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise damaged(path, str(error)) from error
        full = code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR) and action == "write"
        advice = "; free some space and run the same command again" if full else ""
        raise GumptionError(f"cannot {action} {path}: {error}{advice}") from error


def damaged(path: Path, problem: str) -> GumptionError:
    return GumptionError(f"{path} is damaged ({problem}); restore it from a copy or build it again")


def check_pages(database: sqlite3.Connection) -> None:
    """Read the whole file for damage, before a write that would change it."""
    if (found := database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(" ".join(found.split()))


def read_meta(database: sqlite3.Connection, name: str) -> Any:
    """A stored JSON value, or None."""
    found = database.execute("SELECT value FROM meta WHERE name = ?", (name,)).fetchone()
    try:
        return found and json.loads(found[0])
    except (ValueError, TypeError) as error:
        raise sqlite3.DatabaseError(f"its {name} is unreadable") from error


def read_kind(database: sqlite3.Connection) -> Kind:
    stored = read_meta(database, "kind")
    try:
        subject, relation, object_ = stored["roles"]
        kind = Kind(stored["name"], (subject, relation, object_), dict(stored["columns"]))
        names = (*kind.roles, *kind.columns)  # these go into SQL and into headers
        if all(re.fullmatch("[a-z_][a-z0-9_]*", name) for name in names) and set(
            kind.columns.values()
        ) <= set(get_args(ColumnType)):
            return kind
    except (ValueError, TypeError, KeyError):
        pass
    raise sqlite3.DatabaseError("its kind is unreadable")


def _open(path: Path, options: str) -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?{options}"
    # A server may carry on a streamed answer in another thread.
    return sqlite3.connect(uri, uri=True, timeout=PATIENCE, isolation_level=None, check_same_thread=False)


def _read_stamp(database: sqlite3.Connection) -> tuple[int, ...]:
    names = ("application_id", "user_version")
    return tuple(database.execute(f"PRAGMA {name}").fetchone()[0] for name in names)


def _stamp(path: Path) -> tuple[int, ...] | None:
    """The header's marks, read without locks or side files. Empty for no database; None if it cannot tell."""
    try:
        with closing(_open(path, "immutable=1")) as database:
            return _read_stamp(database) if path.stat().st_size > 1 else ()
    except sqlite3.DatabaseError as error:
        return () if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB else None


def _check_stamp(path: Path, stamp: tuple[int, ...]) -> None:
    if stamp[0] != APPLICATION_ID:
        raise GumptionError(f"{path} is another program's database, not a knowledge base")
    if stamp[1] > FORMAT:
        raise GumptionError(
            f"{path} has format {stamp[1]}, and this release reads {FORMAT}; upgrade Gumption"
        )
