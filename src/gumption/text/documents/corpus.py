"""Many files and folders as one stream of documents."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from gumption.errors import GumptionError
from gumption.tables.table import extension
from gumption.text.documents.document import Document
from gumption.text.documents.formats import FORMATS, documents_in

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Unreadable:
    path: str
    problem: str


@dataclass
class Corpus:
    """Iterate over it for the documents. The counts are those of the latest pass."""

    files: list[str]
    column: str | None = None
    lines: bool = False
    unique: bool = False
    documents: int = 0
    duplicates: int = 0
    unreadable: list[Unreadable] = field(default_factory=list)

    def __iter__(self) -> Iterator[Document]:
        self.documents, self.duplicates, self.unreadable = 0, 0, []
        seen: set[str] = set()
        for path in self.files:
            before = self.documents
            try:
                for document in documents_in(path, self.column, self.lines):
                    if document.digest in seen:
                        self.duplicates += 1
                        continue
                    if self.unique:
                        seen.add(document.digest)
                    self.documents += 1
                    yield document
            except GumptionError as error:
                self.unreadable.append(Unreadable(path, str(error)))
                if len(self.files) == 1:
                    raise
                logger.warning(
                    "Skipped %s: %s", "the rest of a file" if self.documents > before else "a file", error
                )
        if self.unreadable and not self.documents:
            raise GumptionError(
                f"none of the {len(self.files)} files could be read: {self.unreadable[0].problem}"
            )
        if self.unreadable:
            logger.warning("%d of %d files could not be read", len(self.unreadable), len(self.files))


def read_documents(
    paths: str | Path | Iterable[str | Path],
    *,
    column: str | None = None,
    lines: bool = False,
    unique: bool = False,
) -> Corpus:
    """The documents in files, folders or `-`: one for each file, or for each cell of a table's `column`.

    With `lines`, each line or cell is one sentence. With `unique`, a text that comes again is left out.
    A file that cannot be read is logged and counted, and the rest go on; if none can, that is an error.
    """
    given = [str(paths)] if isinstance(paths, str | Path) else list(map(str, paths))
    files = [file for path in given for file in (_walk(path) if Path(path).is_dir() else [path])]
    if not files:
        raise GumptionError(
            f"found no documents in {', '.join(given)}; their names end in {', '.join(FORMATS)}"
        )
    return Corpus(files, column, lines, unique)


def _walk(folder: str) -> list[str]:
    """The documents under a folder, in order of their paths. Hidden files and folders are passed over."""
    files: list[str] = []
    others: list[str] = []
    for root, folders, names in os.walk(folder, onerror=lambda error: files.append(error.filename)):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in names:
            if not name.startswith("."):
                (files if extension(name) in FORMATS else others).append(str(Path(root, name)))
    if others and files:
        logger.warning(
            "%s: passed over %d file(s) of other kinds, such as %s", folder, len(others), min(others)
        )
    return sorted(files)
