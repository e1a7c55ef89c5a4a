"""Results kept on disk as they finish, so that nothing is computed twice."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from gumption.errors import GumptionError

Progress = Callable[[int, int], None]  # done, total

_SCHEMA = """
CREATE TABLE IF NOT EXISTS results (stage TEXT, item TEXT, result BLOB, PRIMARY KEY (stage, item));
DROP TABLE IF EXISTS plan;
CREATE TABLE plan (item TEXT PRIMARY KEY);
"""


@dataclass(frozen=True)
class Stage:
    """One kind of work. `settings` holds, as JSON values, all that a result depends on besides its item."""

    settings: Mapping[str, object]
    compute: Callable[[list[str]], Iterable[bytes]]

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(json.dumps(dict(self.settings), sort_keys=True).encode()).hexdigest()[:32]


class Journal:
    """Results are keyed by settings and item, so a run with other input or settings never gets wrong ones."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def plan(self, items: Iterable[str]) -> int:
        """Add items to this run's work, and return how many distinct ones it has."""
        with self._database:
            self._database.executemany("INSERT OR IGNORE INTO plan VALUES (?)", ((item,) for item in items))
        return int(self._database.execute("SELECT count(*) FROM plan").fetchone()[0])

    def run(self, stages: Sequence[Stage], *, batch_size: int, progress: Progress | None = None) -> int:
        """Give every planned item a result in every stage. Return how many had them all already."""
        report = progress or (lambda done, total: None)
        total = self.plan(())
        done = resumed = total - sum(map(len, self._unfinished(stages, batch_size)))
        report(done, total)
        for batch in self._unfinished(stages, batch_size):
            for stage in stages:
                if items := [item for item in batch if self.result(stage, item) is None]:
                    rows = [(stage.key, *pair) for pair in zip(items, stage.compute(items), strict=True)]
                    with self._database:
                        self._database.executemany("INSERT INTO results VALUES (?, ?, ?)", rows)
            done += len(batch)
            report(done, total)
        return resumed

    def result(self, stage: Stage, item: str) -> bytes | None:
        query = "SELECT result FROM results WHERE stage = ? AND item = ?"
        found = self._database.execute(query, (stage.key, item)).fetchone()
        return None if found is None else bytes(found[0])

    def results(self, stage: Stage) -> Iterator[bytes]:
        """The results of the planned items, in their order."""
        query = "SELECT result FROM plan CROSS JOIN results USING (item) WHERE stage = ? ORDER BY plan.rowid"
        return (result for (result,) in self._database.execute(query, (stage.key,)))

    def _unfinished(self, stages: Sequence[Stage], batch_size: int) -> Iterator[list[str]]:
        lacks = "NOT EXISTS (SELECT 1 FROM results WHERE stage = ? AND item = plan.item)"
        lacks_any = " OR ".join([lacks] * len(stages))
        query = f"SELECT rowid, item FROM plan WHERE rowid > ? AND ({lacks_any}) ORDER BY rowid LIMIT ?"
        keys, last = [stage.key for stage in stages], 0
        while rows := self._database.execute(query, (last, *keys, batch_size)).fetchall():
            last = rows[-1][0]
            yield [item for _, item in rows]


@contextmanager
def open_journal(path: Path) -> Iterator[Journal]:
    """Open or create a journal. It is deleted at the end, unless the job failed after doing some work."""
    try:
        with closing(sqlite3.connect(path)) as database:
            database.executescript(_SCHEMA)
            try:
                yield Journal(database)
            except BaseException:
                if not database.execute("SELECT EXISTS (SELECT 1 FROM results)").fetchone()[0]:
                    database.close()
                    path.unlink()
                raise
    except sqlite3.OperationalError as error:
        raise GumptionError(
            f"cannot write {path}: {error}; free some space and run again to resume"
        ) from error
    except sqlite3.DatabaseError as error:
        raise GumptionError(f"the journal {path} is damaged ({error}); delete it and run again") from error
    path.unlink(missing_ok=True)
