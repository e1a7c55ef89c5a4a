"""Read treebanks: files of bracketed trees, folders of them, and tar archives."""

import lzma
import re
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePath

from gumption.errors import GumptionError
from gumption.syntax.tree import ROOT, Tree, read_trees

Documents = dict[str, list[Tree]]  # by path

MAX_BYTES = 256 << 20  # of one file; the whole Penn Treebank is about 40 MB
_EXTENSIONS = (".ptb", ".mrg", ".tree", ".trees", ".parse")
_SPLITS_FILE = "splits.md"
_UNSPOKEN = {"-NONE-", "CODE", "SU"}  # traces, and the marks of a transcript
_FUNCTION = re.compile(r"(?<=\w)[-=|].*")


def read_treebank(path: str | Path, *, split: str | None = None) -> Documents:
    """Each document's trees, without traces or function tags.

    `split` names a section of the treebank's splits.md, and is ignored when there is none.
    """
    files = dict(sorted(_files(Path(path))))
    listing = next((files.pop(name) for name in list(files) if PurePath(name).name == _SPLITS_FILE), None)
    chosen = _section(listing, split, path) if listing is not None and split else None
    documents = {
        name: [tree for tree in map(simplify, read_trees(text, name)) if tree.children]
        for name, text in files.items()
        if chosen is None or PurePath(name).stem in chosen
    }
    if not any(documents.values()):
        raise GumptionError(
            f"{path} has no trees{'' if chosen is None else f' in its {split} split'}. "
            f"In a folder or an archive, the files that are read end in {', '.join(_EXTENSIONS)}."
        )
    return documents


def named(documents: Documents, part: str) -> list[str]:
    """The documents whose file name holds `part`. There must be some, so that a typing slip shows."""
    if names := [name for name in documents if part in PurePath(name).name]:
        return names
    raise GumptionError(f"No document's name holds {part!r}. One is {PurePath(next(iter(documents))).name}.")


def simplify(tree: Tree) -> Tree:
    """The tree under ROOT, with only real words and plain labels, and no phrase alone inside its like."""

    def clean(node: Tree) -> list[Tree]:
        label = _FUNCTION.sub("", node.label) if node.label[0] != "-" else node.label
        if label in _UNSPOKEN or (label == "." and "/" in node.word):
            return []
        if node.word:
            return [Tree(label, (), node.word, node.start, node.end)]
        children = [each for child in node.children for each in clean(child)]
        if not children or label in (ROOT, "TOP") or [child.label for child in children] == [label]:
            return children
        return [Tree.phrase(label, children)]

    return Tree.phrase(ROOT, clean(tree))


def _section(listing: str, split: str, path: str | Path) -> set[str]:
    _, *parts = re.split(r"^## +(\S+)", listing, flags=re.MULTILINE)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    if split not in sections:
        raise GumptionError(
            f"{path} has no split {split!r}. Its {_SPLITS_FILE} lists: {', '.join(sections)}."
        )
    return set(re.findall(r"^\s*[*-] +(\S+)", sections[split], flags=re.MULTILINE))


def _files(path: Path) -> Iterator[tuple[str, str]]:
    """Each file's name and text. Archives are read in memory and never unpacked."""
    try:
        if path.is_dir():
            for file in path.rglob("*"):
                if _wanted(file) and file.is_file():
                    yield from _files(file)
        elif {".tar", ".tgz", ".txz"} & set(path.suffixes):
            with tarfile.open(path) as archive:
                for member in archive:
                    if member.isfile() and _wanted(PurePath(member.name)):
                        stream = archive.extractfile(member)
                        assert stream is not None
                        yield _text(str(path / member.name), stream.read(MAX_BYTES + 1))
        else:
            with path.open("rb") as stream:
                yield _text(str(path), stream.read(MAX_BYTES + 1))
    except (tarfile.TarError, EOFError, lzma.LZMAError, zlib.error):
        raise GumptionError(f"{path} is a damaged or incomplete tar archive.") from None
    except OSError as error:
        raise GumptionError(f"cannot read {path}: {error.strerror or error}") from None


def _wanted(file: PurePath) -> bool:
    return not file.name.startswith(".") and (file.suffix.lower() in _EXTENSIONS or file.name == _SPLITS_FILE)


def _text(name: str, content: bytes) -> tuple[str, str]:
    if len(content) > MAX_BYTES:
        raise GumptionError(f"{name} is larger than {MAX_BYTES >> 20} MB. Cut it into several files.")
    try:
        return name, content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise GumptionError(f"{name}, line {line}: this is not UTF-8 text. Save it as UTF-8.") from None
