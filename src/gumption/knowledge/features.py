"""Relation-token vectors as a NumPy archive, written a row at a time."""

import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO, Any

import numpy as np

from gumption.tables import Table, cell_text

FLOAT = np.dtype("<f4")


def write_features(
    stream: IO[bytes], table: Table, vectors: Iterable[bytes], relations: Sequence[str], hidden: int
) -> None:
    """Write `features` [rows, relations, hidden], `relations` and `ids`. `vectors` has one item a row."""
    column = table.find("id")

    def ids() -> Iterator[Any]:
        return (
            number if column is None else row.cells.get(column) for number, row in enumerate(table.rows(), 1)
        )

    count, width, whole = 0, 1, True
    for each in ids():
        count, width = count + 1, max(width, len(cell_text(each)))
        whole = whole and type(each) is int and abs(each) < 2**63
    id_type = np.dtype("<i8" if whole else f"<U{width}")
    convert: Callable[[Any], object] = int if whole else cell_text
    names = np.array(relations)
    with zipfile.ZipFile(stream, "w") as archive:
        _write_array(archive, "features", FLOAT, (count, len(relations), hidden), vectors)
        _write_array(archive, "relations", names.dtype, names.shape, [names.tobytes()])
        _write_array(
            archive, "ids", id_type, (count,), (np.array(convert(i), id_type).tobytes() for i in ids())
        )


def _write_array(
    archive: zipfile.ZipFile, name: str, dtype: np.dtype[Any], shape: tuple[int, ...], chunks: Iterable[bytes]
) -> None:
    with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
        np.lib.format.write_array_header_1_0(
            member, {"descr": dtype.str, "fortran_order": False, "shape": shape}
        )
        member.writelines(chunks)
