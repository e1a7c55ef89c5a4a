"""Output files: claimed before the work starts, and complete or absent after it."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout

from gumption.errors import GumptionError


@dataclass(frozen=True)
class Output:
    """A path that only this process may write."""

    path: Path

    def beside(self, role: str) -> Path:
        """A working file. Its name is fixed, so that the next run takes over what a killed one left."""
        return self.path.with_name(f"{self.path.name}.gumption-{role}")

    @contextmanager
    def draft(self) -> Iterator[IO[bytes]]:
        """Write the content, which stays out of sight until `publish`."""
        with _writing(self.path), self.beside("draft").open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())

    def publish(self) -> None:
        with _writing(self.path):
            self.beside("draft").replace(self.path)


@contextmanager
def claim_output(path: Path, *, inputs: Iterable[Path] = (), overwrite: bool = False) -> Iterator[Output]:
    """Lock `path` against other runs, once it is clear that writing it is possible and harms nothing."""
    with _writing(path):
        output = Output(Path(os.path.realpath(path)))
        if not output.path.parent.is_dir():
            raise GumptionError(f"cannot write {path}: there is no folder {path.parent}")
        if path.exists() and not path.is_file():
            raise GumptionError(f"cannot write {path}: it is not a regular file")
        if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
            raise GumptionError(f"{path} is also the input; choose another output")
    with locked(output, busy=f"another run is writing {path}; wait for it or choose another output"):
        try:
            if path.exists() and not overwrite:
                raise GumptionError(f"{path} exists; pass --overwrite to replace it")
            yield output
        finally:
            with suppress(OSError):
                output.beside("draft").unlink()


@contextmanager
def locked(output: Output, *, busy: str) -> Iterator[None]:
    """Hold the lock on a file or folder. `busy` is the message if another run has it."""
    lock = FileLock(output.beside("lock"))
    with _writing(output.path):
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise GumptionError(busy) from None
    try:
        yield
    finally:
        with suppress(OSError):
            output.beside("lock").unlink()
        lock.release()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GumptionError(f"cannot write {path}: {error.strerror or error}") from error
