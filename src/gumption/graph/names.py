"""Phrases and relations are stored once, under integer ids."""

import sqlite3
from collections.abc import Callable, Sequence
from itertools import compress, repeat
from operator import is_
from typing import Any

from gumption.graph.bulk import insert
from gumption.graph.database import create_index
from gumption.graph.spelling import storable

CACHE_BYTES = 450_000_000  # for the ids of phrases; the rest are looked up in the file


class Names:
    """A table that stores each text once, under ids that count from 1."""

    def __init__(self, database: sqlite3.Connection, table: str, key: Callable[[str], int | str]) -> None:
        self._database, self._table, self._key = database, table, key
        self.count: int = database.execute(f"SELECT coalesce(max(id), 0) FROM {table}").fetchone()[0]
        self._cache: dict[str, int] = {}
        self._room = CACHE_BYTES

    def find(self, text: str) -> int | None:
        if text in self._cache or len(self._cache) == self.count:
            return self._cache.get(text)
        query = f"SELECT max(id) FROM {self._table} WHERE key = ? AND text = ?"
        text = storable(text)
        found: int | None = self._database.execute(query, (self._key(text), text)).fetchone()[0]
        return found

    def ids(self, texts: Sequence[str]) -> list[int]:
        ids: list[Any] = list(map(self._cache.get, texts))
        if missed := list(compress(range(len(ids)), map(is_, ids, repeat(None)))):
            found = self._find_or_add(list(dict.fromkeys([texts[place] for place in missed])))
            for place in missed:
                ids[place] = found[texts[place]]
        return ids

    def _find_or_add(self, texts: list[str]) -> dict[str, int]:
        found: dict[str, int] = {}
        if len(self._cache) < self.count:
            found = {text: number for text in texts if (number := self.find(text))}
            texts = [text for text in texts if text not in found]
        stored = texts if all(map(str.isascii, texts)) else list(map(storable, texts))
        insert(self._database, self._table, {"text": stored, "key": list(map(self._key, stored))})
        found.update(zip(texts, range(self.count + 1, self.count + 1 + len(texts)), strict=True))
        self.count += len(texts)
        if self._room > 0:
            self._cache.update(found)
            self._room -= sum(map(str.__sizeof__, found)) + 90 * len(found)  # an int and a slot each
        if self._room <= 0 and self._table == "phrases":
            create_index(self._database, "phrases_by_key")
        return found
