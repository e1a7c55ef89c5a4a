"""Finding the item, the rater and the verdict in a table that a platform or a person sent back."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from gumption.errors import GumptionError
from gumption.evaluation.review.records import Verdict
from gumption.tables import Row, Table, cell_text, fold_name

# Mechanical Turk writes Input.item and Answer.verdict, and Toloka INPUT:item and OUTPUT:verdict.
_PREFIX = re.compile(r"^(input|answer|output|assignment|data|metadata|fields)\s*[.:]\s*")
_ANSWER = re.compile(r"(answer|output)\s*[.:]")
_ITEM = ("item", "item id", "itemid")
_RATER = ("workerid", "worker id", "worker", "participant id", "prolific pid", "annotator", "rater", "name")
_VERDICT = ("verdict", "judgement", "judgment", "answer", "label", "rating", "choice", "response", "valid")
# Spreadsheets write TRUE and FALSE in their user's language.
_WORDS: dict[Verdict, str] = {
    "true": "true,t,yes,y,1,valid,correct,plausible,wahr,vrai,verdadero,verdadeiro,vero,waar",
    "false": "false,f,no,n,0,invalid,incorrect,implausible,falsch,faux,falso,onwaar",
    "unsure": "unsure,u,?,not sure,uncertain,unclear,maybe,don't know,don’t know,can't tell,can’t tell,skip",
}
_BLANK = frozenset(
    ("", "na", "n/a", "nan", "null", "{}")
)  # as R, pandas and platforms write a missing answer
_MEANINGS = {word: verdict for verdict, words in _WORDS.items() for word in words.split(",")}


@dataclass(frozen=True)
class Columns:
    """`verdicts` is one column of words, mapped to None; or radio buttons, each mapped to its verdict."""

    item: str
    verdicts: dict[str, Verdict | None]
    rater: str | None
    sentence: str | None
    status: str | None
    rejection: str | None


def is_header(names: set[str]) -> bool:
    return any(_bare(name) in _ITEM for name in names)


def find_columns(table: Table, column: str | None) -> Columns:
    """Columns with nothing in them are passed over, such as the blank verdict that a platform echoes."""
    used = {name for row in table.rows() for name in row.cells if _answer(row, name)}
    if not used:
        raise GumptionError(f"{table.name} has no rows")
    filled = [name for name in table.columns if name in used]
    if (item := _first(filled, _ITEM)) is None:
        raise table.column_error("has no column 'item', with the ids that `gumption review export` wrote")
    if column is not None and not table.find(column):
        raise table.column_error(f"has no column {column!r}")
    return Columns(
        item=item,
        verdicts={table.find(column) or column: None} if column else _verdict_columns(table, filled),
        rater=_first(filled, _RATER),
        sentence=_first(filled, ("sentence",)),
        status=_first(filled, ("assignmentstatus", "status")),
        rejection=_first(filled, ("reject",)) if table.find("AssignmentId") else None,
    )


def is_answered(row: Row, columns: Columns) -> bool:
    return any(_answer(row, name) for name in columns.verdicts)


def parse_verdict(row: Row, columns: Columns) -> Verdict:
    chosen = []
    for name, button in columns.verdicts.items():
        if (text := _answer(row, name)) and not _meaning(text):
            raise GumptionError(
                f"{name!r} must be true, false or unsure (or yes, no, 1, 0), not {text!r:.40}"
            )
        if (meaning := _meaning(text)) and (button is None or meaning == "true"):
            chosen.append(button or meaning)
    if len(chosen) != 1:
        raise GumptionError(f"exactly one of {', '.join(map(repr, columns.verdicts))} must be true")
    return chosen[0]


def _verdict_columns(table: Table, filled: Sequence[str]) -> dict[str, Verdict | None]:
    asked = [name for name in table.columns if _ANSWER.match(fold_name(name))]
    # A group of radio buttons comes back as a column for each: Answer.verdict.yes or Answer.yes.on.
    buttons = {name: _meaning(_bare(name).removesuffix(".on").rpartition(".")[2]) for name in asked}
    if sum(map(bool, buttons.values())) > 1:
        return {name: verdict for name, verdict in buttons.items() if verdict}
    # In a lone column called "invalid", a yes would be read as its opposite.
    answers = [name for name in asked if name in filled and buttons[name] in (None, "true")]
    for choices in (answers, filled):
        named = [name for name in choices if _bare(name).removesuffix(".label") in _VERDICT]
        if found := [name for name in named if _bare(name) == "verdict"] or named:
            break
    if len(found := found or answers) == 1:
        return {found[0]: None}
    if not found and table.find("verdict"):
        raise table.column_error("has no verdicts; fill in 'verdict', or name another column with --column")
    raise table.column_error("has no one column of verdicts; name it with --column")


def _answer(row: Row, column: str) -> str:
    text = unicodedata.normalize("NFKC", cell_text(row.cells.get(column))).strip()
    return "" if text.lower() in _BLANK else text


def _first(columns: Sequence[str], names: Sequence[str]) -> str | None:
    return next((column for name in names for column in columns if _bare(column) == name), None)


def _bare(column: str) -> str:
    return _PREFIX.sub("", fold_name(column))


def _meaning(text: str) -> Verdict | None:
    return _MEANINGS.get(re.sub(r"[.,]0*$", "", " ".join(text.casefold().split())))
