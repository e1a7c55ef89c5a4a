"""Where a run keeps its work, and how the finished model takes its place."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from gumption.errors import GumptionError
from gumption.jobs.outputs import Output, locked


@dataclass(frozen=True)
class Workspace:
    output: Path
    marker: str  # the file by which a model of this kind is known

    @property
    def folder(self) -> Path:
        return Output(self.output).beside("training")

    @property
    def draft(self) -> Path:
        """The model folder in the making."""
        return self.folder / "model"

    def snapshot(self, part: int) -> Path:
        return self.folder / f"snapshot-{part}.safetensors"

    @contextmanager
    def claim(self, *, inputs: Iterable[Path], overwrite: bool) -> Iterator[None]:
        """Lock the output against other runs, once it is clear that writing it harms nothing."""
        output = self.output
        if not output.parent.is_dir():
            raise GumptionError(f"Cannot write {output}: there is no folder {output.parent}.")
        if output.exists() and not (output.is_dir() and not any(output.iterdir())):
            if not (output / self.marker).exists():
                raise GumptionError(f"{output} exists and is not a model. Choose another output.")
            if not overwrite:
                raise GumptionError(f"{output} already holds a model. Pass --overwrite to replace it.")
            if inside := next((path for path in inputs if path.resolve().is_relative_to(output)), None):
                raise GumptionError(f"Replacing {output} would delete {inside}. Choose another output.")
        busy = f"Another run is training {output}. Wait for it or choose another output."
        with locked(Output(output), busy=busy):
            try:
                yield
            finally:
                if not self._resumable():
                    shutil.rmtree(self.folder, ignore_errors=True)

    def _resumable(self) -> bool:
        return any(self.folder.glob("*.safetensors"))

    def begin(self, key: str, *, overwrite: bool) -> None:
        """Keep earlier work only if it has the same `key`, a digest of the data and the settings."""
        mark = self.folder / "key"
        if mark.exists() and mark.read_text() != key:
            if self._resumable() and not overwrite:
                raise GumptionError(
                    f"{self.folder} holds an unfinished run with other data or settings. Repeat its "
                    "command to resume it, or pass --overwrite to start again."
                )
            shutil.rmtree(self.folder)
        shutil.rmtree(self.draft, ignore_errors=True)
        self.draft.mkdir(parents=True)
        mark.write_text(key)

    def publish(self) -> None:
        if self.output.exists():
            self.output.rename(self.folder / "replaced")
        self.draft.rename(self.output)
        shutil.rmtree(self.folder)
