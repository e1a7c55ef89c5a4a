"""CSV and TSV as people save them: finding the delimiter, the quoting and the header."""

import csv
import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import dropwhile, islice
from operator import itemgetter

from gumption.batches import batched
from gumption.errors import GumptionError
from gumption.tables.source import MAX_LINE, Source, line_error
from gumption.tables.table import Block, Row, Table, fold_name, numbered_columns

logger = logging.getLogger(__name__)

HeaderTest = Callable[[set[str]], bool]  # is given a row's cells, folded by `fold_name`
Record = tuple[int, list[str]]  # first line, cells

SAMPLE_ROWS = 100
BLOCK_ROWS = 250
_QUOTED_CELL = re.compile(r'"([^"]*(?:""[^"]*)*)"')
_CELL = rf'(?:{_QUOTED_CELL.pattern}|[^"\t]*)'
_QUOTED_ROW = re.compile(rf"{_CELL}(?:\t{_CELL})*")


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quoted: bool = True
    spaced: bool = False  # a space follows each delimiter


def open_delimited(
    source: Source, usual: str | None, is_header: HeaderTest, headerless: bool, ragged: bool
) -> Table | None:
    """Open a delimited file. `usual` is the delimiter that its extension suggests.

    Without one, the file may be plain text: the result is None unless a header shows otherwise.
    """
    samples = {
        Dialect(mark): _sample(source, Dialect(mark)) for mark in dict.fromkeys((usual or "") + "\t,;|")
    }
    headers = {
        dialect: found for dialect, rows in samples.items() if (found := _find_header(rows, is_header))
    }
    named = max(headers, key=lambda each: len(headers[each][1]), default=None)
    if usual is None and not headerless and not (named and _heads_a_table(headers[named], samples[named])):
        return None
    dialect = named or _steadiest(samples, headerless) or Dialect(usual or "\t")
    start = headers[dialect][0] if dialect in headers else 1
    titles = [line for line, cells in samples[dialect] if line < start and _filled(cells)]
    if titles:
        logger.warning("%s: skipped the text above the header, which is on line %d", source.name, start)
    has_header = dialect in headers or not headerless
    if dialect.delimiter == "\t":
        dialect = replace(dialect, quoted=_is_quoted_tsv(source))

    def body() -> Iterator[Record]:
        return dropwhile(lambda record: record[0] < start, _records(source, dialect))

    first_line, first = next((record for record in body() if _filled(record[1])), (0, []))
    if dialect.quoted and len(first) > 1 and all(cell.startswith(" ") for cell in first[1:]):
        dialect = replace(dialect, spaced=True)
        first = next(cells for _, cells in body() if _filled(cells))
    if has_header:
        columns, start = _column_names(first), first_line + 1
    else:
        sample = [cells for _, cells in _sample(source, dialect) if _filled(cells)]
        used = max((len(_trim(cells)) for cells in sample), default=0)
        columns = numbered_columns(min(_usual_width(sample)[0], used) or len(first))
    return Table(
        source.name,
        "tsv" if dialect.delimiter == "\t" else "csv",
        columns,
        lambda: _rows(source.name, body(), columns, ragged),
        header=has_header,
        blocks=lambda: _blocks(source.name, body(), columns, ragged),
    )


def _records(source: Source, dialect: Dialect, *, strict: bool = True) -> Iterator[Record]:
    csv.field_size_limit(max(MAX_LINE, csv.field_size_limit()))
    reader = csv.reader(
        source.lines(),
        delimiter=dialect.delimiter,
        quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
        skipinitialspace=dialect.spaced,
        strict=strict,
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        problem = f'a quoted cell does not end properly ({error}); write a quotation mark inside one as ""'
        raise line_error(source.name, line, problem) from error


def _rows(name: str, records: Iterable[Record], columns: tuple[str, ...], ragged: bool) -> Iterator[Row]:
    width = len(columns)
    for line, cells in records:
        if len(cells) != width or not cells or not cells[0].strip():
            # A lone quoted empty cell is how a one-column table holds a row with no text.
            if not "".join(cells).strip() and not (width == 1 and cells == [""]):
                continue
            if (len(cells) < width and not ragged) or _filled(cells[width:]):
                hint = "; a cell that holds the delimiter must be quoted" if len(cells) > width else ""
                raise line_error(name, line, f"expected {width} column(s), found {len(cells)}{hint}")
        yield Row(line, dict(zip(columns, cells)))  # noqa: B905 (a keyword makes zip much slower)


def _blocks(name: str, records: Iterator[Record], columns: tuple[str, ...], ragged: bool) -> Iterator[Block]:
    for block in batched(records, BLOCK_ROWS):
        rows, cells = _rows(name, block, columns, ragged), [record[1] for record in block]
        if set(map(len, cells)) != {len(columns)}:
            yield Block(rows)
        else:
            by_column = {column: list(map(itemgetter(place), cells)) for place, column in enumerate(columns)}
            yield Block(rows, [record[0] for record in block], by_column)


def _sample(source: Source, dialect: Dialect) -> list[Record]:
    sample: list[Record] = []
    with suppress(GumptionError):  # a wrong guess may not parse; real faults are met again when reading
        sample.extend(islice(_records(source, dialect, strict=False), SAMPLE_ROWS))
    return sample


def _find_header(sample: list[Record], is_header: HeaderTest) -> Record | None:
    """The first row that passes the test and has only a title above it: narrow rows, or a gap."""
    widest = previous = 0
    for line, cells in sample:
        filled = _filled(cells)
        if (filled >= 2 * widest or not previous) and is_header({fold_name(cell) for cell in cells}):
            return line, cells
        widest, previous = max(widest, filled), filled
    return None


def _heads_a_table(header: Record, sample: list[Record]) -> bool:
    """Whether it is the first row and as wide as most, and so not a line of prose with commas in it."""
    rows = [cells for _, cells in sample if _filled(cells)]
    return rows[0] is header[1] and len(rows[0]) == _usual_width(rows)[0] > 1


def _steadiest(samples: dict[Dialect, list[Record]], headerless: bool) -> Dialect | None:
    """The dialect that splits the most rows into the same number of cells."""
    scores = {}
    for dialect, sample in samples.items():
        rows = [cells for _, cells in sample if _filled(cells)]
        width, count = _usual_width(rows)
        if width > 1 and (headerless or len(rows[0]) > 1):
            scores[dialect] = (count, dialect.delimiter == "\t", width)
    return max(scores, key=scores.__getitem__, default=None)


def _usual_width(rows: list[list[str]]) -> tuple[int, int]:
    """The commonest number of cells, and how many rows have it."""
    return Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)


def _is_quoted_tsv(source: Source) -> bool:
    """Whether a TSV file's quotation marks are a spreadsheet's quoting, and not part of the text.

    One mark that no spreadsheet would write settles it for the whole file.
    """
    with source.open() as stream:
        if not any(b'"' in block for block in iter(lambda: stream.read(1 << 20), b"")):
            return True
    needed = needless = False
    doubtful = 0
    lines = enumerate(source.lines(), 1)
    for number, line in lines:
        if '"' not in line:
            continue
        parts, marks, size = [line], line.count('"'), len(line)
        while marks % 2 and size <= MAX_LINE and (line := next(lines, (0, ""))[1]):
            parts.append(line)
            marks, size = marks + line.count('"'), size + len(line)
        row = "".join(parts).rstrip("\r\n")
        if not _QUOTED_ROW.fullmatch(row):
            return False
        bare = _QUOTED_CELL.sub("", row)
        if len(parts) > 1 and "\t" in bare and all(part.count("\t") == bare.count("\t") for part in parts):
            return False  # a mark opens in one whole row and another closes in a later one
        cells = "".join(contents := _QUOTED_CELL.findall(row))
        all_text_quoted = not re.search(r"[^\W\d]", bare)
        needed = needed or bool(re.search(r'["\t\r\n]', cells)) or (number == 1 and all_text_quoted)
        needless = needless or not all(re.search("[,;]|^$", cell) for cell in contents)
        doubtful = doubtful or number
    if doubtful and not needed:  # Excel also quotes a cell for its commas
        reading = "part of the text" if needless else "a spreadsheet's quoting"
        logger.warning(
            "%s, line %d: quotation marks around a cell are read as %s", source.name, doubtful, reading
        )
    return needed or not needless


def _column_names(header: list[str]) -> tuple[str, ...]:
    """The header's cells. One may be blank, as over the index that pandas writes; others get a name."""
    names = _trim(header)
    return tuple(
        f"column {n}" if not name and "" in names[: n - 1] else name for n, name in enumerate(names, 1)
    )


def _trim(cells: list[str]) -> list[str]:
    return cells[: max((n for n, cell in enumerate(cells, 1) if cell.strip()), default=0)]


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())
