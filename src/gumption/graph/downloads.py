"""Fetching the public graphs from their publishers."""

import hashlib
import logging
import tarfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO

from gumption.errors import GumptionError
from gumption.tables.source import Source

log = logging.getLogger(__name__)

MAX_BYTES = 1 << 30  # of one unpacked file; many times the largest real one
_ARCHIVES = (".tgz", ".tar.gz", ".tar")


@dataclass(frozen=True)
class Dataset:
    """Each of `sources` is a tar archive or a folder of gzipped files.

    `files` gives each unpacked file's SHA-256 with Unix line endings, where that is known.
    """

    credit: str
    sources: tuple[str, ...]
    files: Mapping[str, str | None]


DATASETS = {
    "atomic": Dataset(
        "ATOMIC is by Sap et al. (2019), under CC BY 4.0.",
        (
            "https://storage.googleapis.com/ai2-mosaic/public/atomic/v1.0/atomic_data.tgz",
            "https://maartensap.com/atomic/data/atomic_data.tgz",
        ),
        {
            "v4_atomic_trn.csv": None,
            "v4_atomic_dev.csv": "234eb75e7f4a0bfd33be01ecc0ea33727735dac678c60ce48647a36b0eaba911",
            "v4_atomic_tst.csv": "2735a1dd66aa629984d8aa6de50c0cee95031e48bbe263c5208c606c89031d04",
        },
    ),
    "conceptnet100k": Dataset(
        "ConceptNet-100k is by Li et al. (2016), from ConceptNet, under CC BY-SA 4.0.",
        ("https://ttic.uchicago.edu/~kgimpel/comsense_resources",),
        {
            "train100k.txt": "dd4373052175843405e0414d06bdb421e6a851b4c86b065e874134d095d83855",
            "dev1.txt": "eb55942d946831e037de63e9dfda4b5a7bbd385682d3803f72acd05228c38a8f",
            "dev2.txt": "c28a62f11d971d50b9d1694c0e7eab8a71f5e0327b426bc81794e9a26dffc0b0",
            "test.txt": "1dcff18e6aca8fee689c548639ea04891f989f8bd778e2ea6b872645e3a9de3c",
        },
    ),
}


def fetch(
    name: str,
    folder: str | Path | None = None,
    *,
    source: str | Path | None = None,
    verify: bool = True,
    overwrite: bool = False,
) -> list[Path]:
    """Put a graph's files in `folder`, by default one of its name, and return their paths.

    `source` is the path or URL of an archive or folder to use instead of the publisher's. Files that are
    already there are kept. No file arrives unless all do.
    """
    if name not in DATASETS:
        raise GumptionError(f"unknown graph {name!r}; choose from {', '.join(DATASETS)}")
    dataset, folder = DATASETS[name], Path(folder or name)
    checksums = dataset.files if verify else dict.fromkeys(dataset.files)
    wanted = [file for file in checksums if overwrite or not (folder / file).exists()]
    for file in (file for file in checksums if file not in wanted):
        if not _is_intact(folder / file, checksums[file]):
            raise GumptionError(f"{folder / file} is not the published file; pass --overwrite to replace it")
    if wanted:
        _install([str(source)] if source else dataset.sources, {f: checksums[f] for f in wanted}, folder)
    log.info(dataset.credit)
    return [folder / file for file in dataset.files]


def _install(sources: Sequence[str], checksums: Mapping[str, str | None], folder: Path) -> None:
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise GumptionError(f"cannot write to {folder}: {nearest} is not a folder")
    problems = []
    for source in sources:
        with TemporaryDirectory(dir=nearest, prefix=".gumption-") as temporary:  # on the same file system
            try:
                _gather(source, list(checksums), Path(temporary))
                for file, checksum in checksums.items():
                    if not _is_intact(Path(temporary, file), checksum):
                        raise GumptionError(
                            f"{file} from {source} has the wrong checksum (--no-verify accepts it)"
                        )
            except GumptionError as error:
                problems.append(str(error))
                continue
            folder.mkdir(parents=True, exist_ok=True)
            for file in checksums:
                Path(temporary, file).replace(folder / file)
            return
    raise GumptionError(f"{'; '.join(problems)}. Nothing was saved; --source takes a copy from elsewhere")


def _gather(source: str, files: Sequence[str], staging: Path) -> None:
    remote = source.startswith(("http://", "https://"))
    if not remote and not Path(source).exists():
        raise GumptionError(f"{source} is neither a file, a folder nor an http(s) address")
    if source.partition("?")[0].endswith(_ARCHIVES) if remote else Path(source).is_file():
        _obtain(source, staging / "archive", remote)
        _extract(source, staging / "archive", files)
        return
    for file in files:
        plain = not remote and Path(source, file).exists()
        _obtain(f"{source.rstrip('/')}/{file}{'' if plain else '.gz'}", staging / file, remote)


def _obtain(place: str, target: Path, remote: bool) -> None:
    """Copy or download one file, unpacking gzip to its very end, where its own checksum is."""
    packed = target.with_name("download") if remote else Path(place)
    if remote:
        import pooch

        log.info("Fetching %s", place)
        try:
            pooch.HTTPDownloader(timeout=30, chunk_size=1 << 16)(place, str(packed), None)
        except OSError as error:
            raise GumptionError(f"cannot download {place}: {error}") from error
    with Source(place, packed).open() as stream:
        _copy(stream, target, place)


def _extract(place: str, archive: Path, files: Sequence[str]) -> None:
    """Only the content of regular files is read. No path or link from the archive is ever used."""
    try:
        with tarfile.open(archive, "r:") as tar:
            members = {PurePosixPath(member.name).name: member for member in tar if member.isfile()}
            for file in files:
                if file not in members or (stream := tar.extractfile(members[file])) is None:
                    raise GumptionError(f"{place} does not hold {file}")
                _copy(stream, archive.with_name(file), f"{file} in {place}")
    except tarfile.TarError as error:
        raise GumptionError(f"{place} is not a whole tar archive: {error}") from error


def _copy(stream: IO[bytes], target: Path, place: str) -> None:
    block = stream.read(1 << 20)
    if not block or block.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        raise GumptionError(f"{place} is {'a web page, not the data' if block else 'empty'}")
    with target.open("wb") as copy:
        while block:
            if copy.tell() + len(block) > MAX_BYTES:
                raise GumptionError(f"{place} unpacks to more than {MAX_BYTES:,} bytes")
            copy.write(block)
            block = stream.read(1 << 20)


def _is_intact(path: Path, checksum: str | None) -> bool:
    return (
        checksum is None or hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest() == checksum
    )
