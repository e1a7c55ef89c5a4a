"""How often a claim's parts meet in the seed graph.

An adapter of a few megabytes cannot remember which words go together in a large graph. A count-min sketch
can, and is filled in seconds. It holds hashes only, so no tuple can be read back from it.
"""

import zlib
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from gumption.errors import GumptionError
from gumption.knowledge.critic.claims import Claim
from gumption.text.lexicon import look_up

FILE = "counts.safetensors"
_GROUPS = 10
_OF_PHRASES = slice(6, 9)  # the groups whose keys hold whole phrases
FEATURES = _GROUPS + 4
_MULTIPLIERS = np.array([[0x9E3779B97F4A7C15], [0xC2B2AE3D27D4EB4F], [0xD6E8FEB86659FD93]], np.uint64)
_CELLS_PER_KEY = 6  # about 6% of unseen keys then seem to have been seen
_MOST_CELLS = 2**28
_WORDS = 3  # of a phrase
_EMPTY = ("prep", "pron", "aux", "det", "conj", "wh")

Table = NDArray[np.uint8]  # a cell holds a level: the bit length of a count, at most 15


@dataclass(frozen=True)
class Counts:
    """One table for each graph that has been counted."""

    tables: tuple[Table, ...] = ()

    def lacks(self, claims: Sequence[Claim]) -> list[Claim]:
        """The claims that certainly have not been counted."""
        if not (self.tables and claims):
            return list(claims)
        seen = self.features(claims)[:, _OF_PHRASES].min(1)
        return [claim for claim, counted in zip(claims, seen, strict=True) if not counted]

    def including(self, claims: Iterable[Claim]) -> "Counts":
        """These counts, and those of `claims` where they are higher."""
        keys = _hashes(key for claim in claims for key in chain(*_keys(claim)[:-1]))
        hashes, counts = np.unique(keys, return_counts=True)
        levels = np.frexp(counts)[1].clip(max=15).astype(np.uint8)
        if not (new := levels > self._levels(hashes)).any():
            return self
        table = np.zeros(min(_MOST_CELLS, 4096 + _CELLS_PER_KEY * int(new.sum())), np.uint8)
        for cells in _cells(hashes[new], table):
            np.maximum.at(table, cells, levels[new])
        return Counts((*self.tables, table))

    def features(self, claims: Sequence[Claim]) -> NDArray[np.float64]:
        """[claims, FEATURES]: each group's mean level, then the extremes of the pairs of words."""
        groups = [group for claim in claims for group in _keys(claim)]
        levels = self._levels(_hashes(chain(*groups))).astype(np.float64)
        sizes = np.array([len(group) for group in groups])
        starts = list(accumulate(sizes[:-1], initial=0))
        total, most, least = (
            operation.reduceat(levels, starts).reshape(len(claims), _GROUPS)
            for operation in (np.add, np.maximum, np.minimum)
        )
        return np.hstack([total / sizes.reshape(total.shape), most[:, :2], least[:, 2:4]])

    def _levels(self, hashes: NDArray[np.uint32]) -> Table:
        levels = np.zeros(len(hashes), np.uint8)
        for table in self.tables:
            np.maximum(levels, table[_cells(hashes, table)].min(0), out=levels)
        return levels

    def save(self, folder: Path) -> None:
        packed = {}
        for number, table in enumerate(self.tables):
            packer = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)  # hashes have no runs to find
            pairs = table[::2] << 4 | table[1::2]
            packed[str(number)] = np.frombuffer(packer.compress(pairs.tobytes()) + packer.flush(), np.uint8)
        save_file(packed, folder / FILE)

    @classmethod
    def read(cls, folder: Path) -> "Counts":
        try:
            return cls(tuple(_unpacked(data) for _, data in sorted(load_file(folder / FILE).items())))
        except (OSError, SafetensorError, zlib.error) as error:
            raise GumptionError(f"{folder / FILE} is missing or damaged ({error}).") from None


def _unpacked(data: Table) -> Table:
    unpacker = zlib.decompressobj()
    pairs = np.frombuffer(unpacker.decompress(data.tobytes(), _MOST_CELLS), np.uint8)
    if not (unpacker.eof and len(pairs)):
        raise zlib.error("a table has no end")
    return np.stack([pairs >> 4, pairs & 15], 1).ravel()


def _keys(claim: Claim) -> list[list[str]]:
    """The groups of keys. The last is only looked up: it is the claim's two phrases in reverse."""
    subject, relation, object_ = claim
    left, right = _words(subject), _words(object_)
    return [
        [f"w\t{a}\t{b}" for a in left for b in right],
        [f"w\t{a}\t{relation}\t{b}" for a in left[-1:] for b in right],
        [f"s\t{a}\t{relation}" for a in left],
        [f"o\t{relation}\t{b}" for b in right],
        [f"s\t{a}" for a in left],
        [f"o\t{b}" for b in right],
        [f"S\t{subject}\t{relation}"],
        [f"O\t{relation}\t{object_}"],
        [f"P\t{subject}\t{object_}"],
        [f"P\t{object_}\t{subject}"],
    ]


@lru_cache(maxsize=65536)
def _words(phrase: str) -> list[str]:
    return [each for each in phrase.split() if look_up(each).tag not in _EMPTY][-_WORDS:] or [phrase]


def _hashes(keys: Iterable[str]) -> NDArray[np.uint32]:
    return np.array(array("I", (zlib.crc32(key.encode()) for key in keys)), np.uint32)


def _cells(hashes: NDArray[np.uint32], table: Table) -> NDArray[np.uint64]:
    """[multipliers, hashes]"""
    cells: NDArray[np.uint64] = (hashes * _MULTIPLIERS >> np.uint64(32)) % np.uint64(len(table))
    return cells
