"""Results go to standard output; notices and progress go to standard error."""

import json
import logging
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

_SECONDS_BETWEEN_LINES = 15


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr)  # looked up now, since a progress bar redirects it


def show_notices() -> None:
    logger = logging.getLogger("gumption")
    logger.handlers = [_Notices()]
    logger.setLevel(logging.INFO)


def print_json(record: Mapping[str, object]) -> None:
    print(json.dumps(record, ensure_ascii=False), flush=True)


def printable(text: str, width: int = 200) -> str:
    """Text as one line that cannot drive a terminal."""
    line = "".join(character if character.isprintable() else " " for character in text[:width])
    return line + ("..." if len(text) > width else "")


@contextmanager
def progress(unit: str) -> Iterator[Callable[[int, int], None]]:
    """A callback for (done, total). It draws a bar on a terminal, and elsewhere a line now and then."""
    if not sys.stderr.isatty():
        yield _ProgressLines(unit)
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (BarColumn(), MofNCompleteColumn(), unit, TimeRemainingColumn(), "left")
    with Progress(*columns, console=Console(stderr=True), transient=True, speed_estimate_period=600) as bar:
        task = bar.add_task(unit, total=None)

        def report(done: int, total: int) -> None:
            (bar.reset if bar.tasks[0].total is None else bar.update)(task, completed=done, total=total)

        yield report


class _ProgressLines:
    def __init__(self, unit: str) -> None:
        self._unit = unit
        self._start: tuple[float, int] | None = None
        self._printed = float("-inf")

    def __call__(self, done: int, total: int) -> None:
        now = time.monotonic()
        began, resumed = self._start = self._start or (now, done)
        if now - self._printed >= _SECONDS_BETWEEN_LINES or done == total:
            left = round((now - began) * (total - done) / max(done - resumed, 1))
            estimate = f", {left // 60}:{left % 60:02} left" if resumed < done < total else ""
            print(f"{done:,}/{total:,} {self._unit}{estimate}", file=sys.stderr)
            self._printed = now
