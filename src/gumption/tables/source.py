"""An input's bytes and lines: a file or a pipe, gzipped or not."""

import gzip
import io
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from gumption.errors import GumptionError

MAX_LINE = 16_000_000  # characters in one line, or in one quoted cell
STDIN = "standard input"


def line_error(name: str, line: int, problem: str) -> GumptionError:
    return GumptionError(f"{name}, line {line}: {problem}")


@dataclass(frozen=True)
class Source:
    """An input that can be read any number of times. `name` is what messages call it."""

    name: str
    path: Path

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _reading(self.name), self.path.open("rb") as stream:
            if stream.peek(2).startswith(b"\x1f\x8b"):
                with gzip.open(stream) as unpacked:
                    yield cast(IO[bytes], unpacked)
            else:
                yield stream

    def lines(self) -> Iterator[str]:
        """Lines with their endings."""
        with self.open() as stream:
            yield from _decode(stream, self.name)

    def chunks(self, size: int) -> Iterator[str]:
        """The text, `size` characters at a time, with "\\n" for every line ending."""
        with self.open() as stream:
            yield from _decode(stream, self.name, size)


@contextmanager
def open_source(path: str | Path) -> Iterator[Source]:
    """Open a path, or `-`. A pipe can be read only once, so it is copied to a temporary file."""
    piped = str(path) == "-"
    name = STDIN if piped else str(path)
    with ExitStack() as stack:
        with _reading(name):
            if piped or not Path(path).is_file():
                stream = sys.stdin.buffer if piped else stack.enter_context(Path(path).open("rb"))
                path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "input")
                with path.open("wb") as copy:
                    shutil.copyfileobj(stream, copy)
        yield Source(name, Path(path))


def read_lines(path: str | Path) -> Iterator[str]:
    """Every line of a file or of `-` as it arrives, blank ones too, without its ending."""
    piped = str(path) == "-"
    for line in _decode(sys.stdin.buffer, STDIN) if piped else Source(str(path), Path(path)).lines():
        yield line.rstrip("\r\n")


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise GumptionError(f"{name} is a damaged or incomplete gzip file: {error}") from error
    except OSError as error:
        raise GumptionError(f"cannot read {name}: {error.strerror or error}") from error


def _decode(stream: IO[bytes], name: str, size: int = 0) -> Iterator[str]:
    """Lines as they are, or chunks of `size` characters."""
    text = io.TextIOWrapper(stream, encoding="utf-8-sig", newline=None if size else "")
    advice = "this is not UTF-8 text; save the file as UTF-8 (in a spreadsheet, as 'CSV UTF-8')"
    number = 1
    try:
        while line := text.read(size) if size else text.readline(MAX_LINE + 1):
            if len(line) > MAX_LINE:
                raise line_error(name, number, f"longer than the limit of {MAX_LINE:,} characters")
            if number == 1 and "\0" in line:
                raise line_error(name, number, advice)
            yield line
            number += line.count("\n") if size else 1
    except UnicodeDecodeError as error:
        # Bytes are decoded a block at a time, so the fault may lie some lines ahead.
        raise line_error(name, number + error.object.count(b"\n", 0, error.start), advice) from error
    finally:
        if not text.closed:
            text.detach()  # leave standard input open
