"""Finding a node or a relation, however it is spelled.

A file indexes its phrases by `rough_key`, which uses no word list and is part of the format: it must never
change. It brings together too much ("new", "news"), so `node_key` decides among the phrases that it finds.
"""

import re
import sqlite3
import unicodedata
import zlib
from functools import lru_cache

from gumption.text.grammar import irregular_plurals
from gumption.text.lexicon import look_up

_WORD = re.compile(r"[^\W_]+")
_ROUGH_IGNORED = frozenset(("a", "an", "the", "to", "some"))
_ROUGH_ENDING = re.compile(r"(?<=.)[esiy]{1,4}$")
_TOKEN = re.compile(r"[^\W_]+(?:[.,]\d+)*|_{3}|[^\w\s.,;:!?'’\"“”()-]|(?<!\S)-(?=\d)")


class _RoughWords(dict[str, bytes]):
    """A cache of each word's part in a key. `lru_cache` would take twice as long."""

    def __missing__(self, text: str) -> bytes:
        words = _WORD.findall(unicodedata.normalize("NFKC", text).casefold())
        part = "".join(_ROUGH_ENDING.sub("", word) for word in words if word not in _ROUGH_IGNORED).encode()
        if len(self) > 200_000:
            self.clear()
        self[text] = part
        return part


_rough_word = _RoughWords().__getitem__


def rough_key(phrase: str) -> int:
    return zlib.crc32(b"".join(map(_rough_word, phrase.split())))


@lru_cache(maxsize=50_000)
def node_key(phrase: str) -> str:
    """Equal for spellings of one thing: "a Dog", "dogs" and "dog."; "to go home" and "go_home"."""
    words = _TOKEN.findall(unicodedata.normalize("NFKC", phrase).casefold())
    if len(words) > 1 and words[0] in _ROUGH_IGNORED and words[1] not in ("few", "little"):
        del words[0]
    kept = [word for word in words[:-1] if word not in ("a", "an", "the")] + words[-1:]  # but "vitamin a"
    return " ".join(look_up(word).singular or word for word in kept) or phrase


def relation_key(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold().removeprefix("/r/").removeprefix("at:")


def find_nodes(database: sqlite3.Connection, phrase: str) -> dict[int, str]:
    """The stored spellings of `phrase` by their ids, oldest first."""
    key = node_key(phrase := storable(phrase))
    start, space, last = key.rpartition(" ")
    spellings = {phrase, key, start + space + irregular_plurals().get(last, last)}
    keys = ",".join(str(rough_key(spelling)) for spelling in spellings)
    found = database.execute(f"SELECT id, text FROM phrases WHERE key IN ({keys}) ORDER BY id")
    return {number: text for number, text in found if text == phrase or node_key(str(text)) == key}


def find_relations(database: sqlite3.Connection, name: str) -> list[int]:
    found = database.execute("SELECT id FROM relations WHERE key = ?", (relation_key(storable(name)),))
    return [number for (number,) in found]


def storable(text: str) -> str:
    """Half a surrogate pair, which JSON and command lines allow and UTF-8 does not, as its escape."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
