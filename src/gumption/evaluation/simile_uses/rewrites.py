"""Polish beside other systems: word overlap with people's vehicles, and a blind preference."""

import random
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from gumption.errors import GumptionError
from gumption.evaluation.overlap import corpus_bleu, matches
from gumption.evaluation.simile_uses.datasets import cell
from gumption.jobs.journal import Progress
from gumption.jobs.outputs import claim_output
from gumption.similes.api import Similes
from gumption.similes.uses.records import Form
from gumption.tables import fold_name, open_table, output_format, write_table

_PAIR_COLUMNS = ("sentence", "a", "b", "preferred")


@dataclass(frozen=True)
class Literal:
    """A sentence, people's rewrites of it, and each other system's."""

    sentence: str
    references: list[str]
    systems: dict[str, str]


@dataclass(frozen=True)
class Overlap:
    """Corpus BLEU of the vehicles, from 0 to 100. `answered` counts the sentences that got one."""

    system: str
    rows: int
    answered: int
    bleu1: float
    bleu2: float


@dataclass(frozen=True)
class Preference:
    """How often polish or its `rival` was preferred. A tie is half a win in `share`."""

    rival: str
    won: int
    lost: int
    tied: int
    share: float


def read_literals(path: str | Path) -> list[Literal]:
    """Columns whose names start with "human" are references. Any others hold other systems' rewrites."""
    with open_table(path) as table:
        text = table.find("sentence", "literal sense", "literal", "text")
        human = [name for name in table.columns if fold_name(name).startswith("human")]
        if not (text and human):
            raise table.column_error("needs the columns 'sentence' and 'human'")
        others = [name for name in table.columns if name not in (text, *human)]
        rows = [
            Literal(
                cell(row, text),
                [cell(row, name) for name in human],
                {name: cell(row, name) for name in others},
            )
            for row in table.rows()
            if cell(row, text)
        ]
    if not rows:
        raise GumptionError(f"{path} has no rows.")
    return rows


def evaluate_polish(
    similes: Similes,
    rows: Sequence[Literal],
    *,
    pairs: Path | None = None,
    rival: str | None = None,
    form: Form = "auto",
    inputs: Sequence[Path] = (),
    overwrite: bool = False,
    progress: Progress = lambda done, total: None,
) -> list[Overlap]:
    """`pairs` gets our rewrite and the `rival`'s, unlabelled and shuffled, and a column for a, b or tie."""
    if not pairs:
        return _overlaps(similes, rows, form, progress)[0]
    rival, kind, chance = find_rival(rows, rival), output_format(pairs), random.Random()
    with claim_output(pairs, inputs=inputs, overwrite=overwrite) as output:
        overlaps, rewrites = _overlaps(similes, rows, form, progress)
        sides = [
            chance.sample([_plain(ours), _plain(row.systems[rival])], 2)
            for row, ours in zip(rows, rewrites, strict=True)
        ]
        cells = [
            dict(zip(_PAIR_COLUMNS, (row.sentence, *both, ""), strict=True))
            for row, both in zip(rows, sides, strict=True)
        ]
        with output.draft() as stream:
            write_table(
                stream,
                pairs,
                _PAIR_COLUMNS,
                chance.sample(cells, len(cells)),
                generated=("a", "b"),
                kind=kind,
            )
        output.publish()
    return overlaps


def _overlaps(
    similes: Similes, rows: Sequence[Literal], form: Form, progress: Progress
) -> tuple[list[Overlap], list[str]]:
    """Also our own rewrites."""
    vehicles: dict[str, list[str]] = {"fitted": [], "paper": []}
    rewrites = []
    for done, row in enumerate(rows, 1):
        fitted = similes.polish(row.sentence, k=1, form=form)[0].rewrites
        paper = similes.polish(row.sentence, k=1, scoring="paper")[0].rewrites
        for name, found in (("fitted", fitted), ("paper", paper)):
            vehicles[name].append(found[0].vehicle if found else "")
        rewrites.append(fitted[0].text if fitted else re.sub(r"[\[\]]", "", row.sentence))
        progress(done, len(rows))
    outputs = {name: list(map(_words, found)) for name, found in vehicles.items()}
    outputs |= {
        name: [vehicle_in(row.systems[name], row.sentence) for row in rows] for name in rows[0].systems
    }
    references = [[vehicle_in(each, row.sentence) for each in row.references] for row in rows]
    overlaps = []
    for name, output in outputs.items():
        counts = [matches([words], right, 2)[0] for words, right in zip(output, references, strict=True)]
        bleus = (round(100 * corpus_bleu(counts, order), 2) for order in (1, 2))
        overlaps.append(Overlap(name, len(rows), sum(map(bool, output)), *bleus))
    return overlaps, rewrites


def vehicle_in(rewrite: str, literal: str) -> list[str]:
    """The words of a rewrite after what it keeps of the sentence, and after its "like" or "as"."""
    words = _words(rewrite)
    kept = sum(
        1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(words, _words(literal), strict=False))
    )
    words = words[kept:]
    if "like" in words:
        return words[words.index("like") + 1 :]
    return words[len(words) - words[::-1].index("as") :] if "as" in words else words


def score_pairs(path: str | Path, rows: Sequence[Literal], rival: str) -> Preference:
    """The side that is not the rival's text is ours, so no key has to be kept. Equal sides tie."""
    theirs = {row.sentence: _plain(row.systems[rival]) for row in rows}
    verdicts: Counter[str] = Counter()
    with open_table(path) as table:
        if None in (columns := [table.find(name) for name in _PAIR_COLUMNS]):
            raise table.column_error(f"needs the columns {', '.join(_PAIR_COLUMNS)}")
        for row in table.rows():
            sentence, a, b, choice = (cell(row, name) for name in columns)
            a, b = _plain(a), _plain(b)
            sides: Mapping[str, str | None] = {"a": a, "b": b, "tie": None}
            if theirs.get(sentence) not in (a, b):
                raise table.row_error(row, f"neither side is {rival}'s rewrite of this sentence")
            if choice.lower() not in sides:
                raise table.row_error(row, f"preferred is {choice[:40]!r}; write a, b or tie")
            chosen = None if a == b else sides[choice.lower()]
            verdicts["tied" if chosen is None else "lost" if chosen == theirs[sentence] else "won"] += 1
    share = (verdicts["won"] + verdicts["tied"] / 2) / max(verdicts.total(), 1)
    return Preference(rival, verdicts["won"], verdicts["lost"], verdicts["tied"], round(share, 3))


def find_rival(rows: Sequence[Literal], name: str | None) -> str:
    """The column of that name, or the first system's."""
    systems = list(rows[0].systems)
    if found := [each for each in systems if name is None or fold_name(each) == fold_name(name)]:
        return found[0]
    raise GumptionError(f"There is no column of {name or 'another system'}'s rewrites to compare with.")


def _words(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)?", text.lower().replace("’", "'"))


def _plain(text: str) -> str:
    return " ".join(text.split()).rstrip(" .").lstrip("'")  # with or without a spreadsheet's guard
