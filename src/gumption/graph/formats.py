"""The layouts of graph files: how each is recognised, and how its rows become triples.

A layout looks at a table and returns a parser. The parser gives the fields of each triple in one row, as
the file has them. It raises ValueError for a malformed row, and `OtherLanguage` for one that is not wanted.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

from gumption.errors import GumptionError
from gumption.graph.edges import ROLES
from gumption.graph.nodes import label_text, node_language, node_text, relation_name
from gumption.tables import Table, cell_text, fold_name
from gumption.tables.jsonl import parse_json
from gumption.tables.writing import unguarded

Cells = dict[str, Any]
# Subject, relation, object, weight and label; then the cells that hold its scores, if it has any.
Fields = tuple[Any, Any, Any, Any, Any, Cells | None]
Parser = Callable[[Cells], Iterable[Fields]]

# Column names, the most telling first.
SUBJECT = (
    "subject",
    "head",
    "node1",
    "head event",
    "event",
    "subj",
    "source",
    "start",
    "from",
    "s",
    "h",
    "topic",
)
RELATION = ("relation", "predicate", "relationship", "rel", "pred", "edge", "property", "p", "r")
OBJECT = ("object", "tail", "tails", "node2", "tail event", "obj", "target", "end", "to", "o", "t", "vehicle")
LABELS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}

ATOMIC_RELATIONS = ("oEffect", "oReact", "oWant", "xAttr", "xEffect", "xIntent", "xNeed", "xReact", "xWant")
CONCEPTNET_RELATIONS = frozenset(
    """AtLocation CapableOf Causes CausesDesire CreatedBy DefinedAs DesireOf Desires HasA HasFirstSubevent
    HasLastSubevent HasPainCharacter HasPainIntensity HasPrerequisite HasProperty HasSubevent InheritsFrom
    InstanceOf IsA LocatedNear LocationOfAction MadeOf MotivatedByGoal NotCapableOf NotDesires NotHasA
    NotHasProperty NotIsA NotMadeOf PartOf ReceivesAction RelatedTo SymbolOf UsedFor""".split()  # noqa: SIM905
)


class OtherLanguage(Exception):
    """The row links a node in a language that was not asked for."""


@dataclass(frozen=True)
class ByColumn:
    """The parser of a table with a column for each field. In a `guarded` one, no cell is a formula."""

    subject: str
    relation: str
    object: str
    weight: str | None = None
    label: str | None = None
    scored: bool = False
    guarded: bool = False

    def __call__(self, cells: Cells) -> Iterable[Fields]:
        if self.guarded:
            cells = {name: unguarded(cell) for name, cell in cells.items()}
        parts = (cells.get(self.subject), cells.get(self.relation))
        rest = (_optional(cells, self.weight), _optional(cells, self.label), cells if self.scored else None)
        objects = cells.get(self.object)
        return [
            (*parts, each, *rest)
            for each in (objects if isinstance(objects, list) and objects else [objects])
        ]


def parse_label(text: str) -> bool | None:
    return LABELS.get(text.lower().removesuffix(".0"))


def is_header(names: set[str]) -> bool:
    """Two telling names are enough, so that a header with a column missing is not read as a triple."""
    if "event" in names and not names.isdisjoint(map(fold_name, ATOMIC_RELATIONS)):
        return True
    subject, relation, object_ = (not names.isdisjoint(each) for each in (SUBJECT, RELATION, OBJECT))
    if subject and relation and object_:
        return True
    pairs = ({"node1", "node2"}, {"subject", "relation"}, {"head", "relation"}, {"relation", "object"})
    return any(pair <= names for pair in pairs)


def recognise(table: Table) -> str:
    if table.header:
        if table.find("node1") and table.find("node2"):
            return "kgtk"
        return "atomic" if table.find(*ATOMIC_RELATIONS) else "triples"
    sample = [row.cells for row in islice(table.rows(), 100)]
    first, second = ([cell_text(cells.get(column)).strip() for cells in sample] for column in "12")
    if len(table.columns) == 5 and any(cell.startswith("/r/") for cell in second):
        return "conceptnet5"
    if len(table.columns) == 2 and any("@@" in cell for cell in first):
        return "atomic2020"
    in_first, in_second = (sum(cell in CONCEPTNET_RELATIONS for cell in each) for each in (first, second))
    return "conceptnet100k" if in_first > in_second else "triples"


def _triples(table: Table, language: str) -> Parser:
    if not table.header:
        return _by_position(table, "1", "2", "3")
    subject, relation, object_ = (_column(table, *names) for names in (SUBJECT, RELATION, OBJECT))
    weight, label = table.find("weight", "score", "confidence"), table.find("label")
    scored = _is_scored(table)
    guarded = (scored or "votes_true" in table.columns) and table.format in ("csv", "tsv")
    return ByColumn(subject, relation, object_, weight, label, scored, guarded)


def _conceptnet100k(table: Table, language: str) -> Parser:
    return _triples(table, language) if table.header else _by_position(table, "2", "1", "3")


def _by_position(table: Table, subject: str, relation: str, object_: str) -> Parser:
    if len(table.columns) not in (3, 4):
        raise GumptionError(
            f"{table.name} has {len(table.columns)} column(s) and no header that names a subject, "
            "relation and object; without a header it needs these three, then at most a weight or label"
        )
    if len(table.columns) == 4 and _are_labels(cell_text(row.cells.get("4")).strip() for row in table.rows()):
        return ByColumn(subject, relation, object_, label="4")
    return ByColumn(subject, relation, object_, table.find("4"))


def _are_labels(values: Iterable[str]) -> bool:
    """Whether an unnamed column holds labels, not weights. Nothing but 1.0 is ConceptNet's usual weight."""
    seen = set()
    for value in filter(None, values):
        if parse_label(value) is None:
            return False
        seen.add(value)
    return seen != {"1.0"}


def _atomic(table: Table, language: str) -> Parser:
    event = _column(table, "event", *SUBJECT)
    _column(table, *ATOMIC_RELATIONS)
    columns = {relation: column for relation in ATOMIC_RELATIONS if (column := table.find(relation))}

    def parse(cells: Cells) -> Iterable[Fields]:
        for relation, column in columns.items():
            objects = cells.get(column) or []
            if objects == "[]":
                continue
            if isinstance(objects, str) and objects.lstrip().startswith("["):
                objects = parse_json(objects)
            if not isinstance(objects, list):
                raise ValueError(f'{column} must be a JSON list, such as ["to rest"]')
            yield from ((cells.get(event), relation, each, None, None, None) for each in objects)

    return parse


def _atomic2020(table: Table, language: str) -> Parser:
    """Rows of `subject @@ relation` and objects joined by `|`. Its other files are plain triples."""
    if table.header or len(table.columns) != 2:
        return _triples(table, language)

    def parse(cells: Cells) -> Iterable[Fields]:
        subject, mark, relation = cell_text(cells.get("1")).rpartition("@@")
        if not mark:
            raise ValueError("expected 'subject @@ relation' in the first column")
        return [(subject, relation, each, None, None, None) for each in cell_text(cells.get("2")).split("|")]

    return parse


def _conceptnet5(table: Table, language: str) -> Parser:
    def parse(cells: Cells) -> Iterable[Fields]:
        relation, start, end, details = (cell_text(cells.get(column)).strip() for column in "2345")
        if not relation.startswith("/r/") or not end:
            raise ValueError("expected an assertion, a /r/ relation, two nodes and a JSON object")
        if node_language(start) != language or node_language(end) != language:
            raise OtherLanguage
        if not isinstance(parsed := parse_json(details), dict):
            raise ValueError("the fifth column must be a JSON object")
        if isinstance(own := parsed.get("gumption"), dict):
            subject, name, object_, weight, label = map(own.get, (*ROLES, "weight", "label"))
            return [(subject, name, object_, weight, label, own)]
        return [(node_text(start), relation_name(relation), node_text(end), parsed.get("weight"), None, None)]

    return parse


def _kgtk(table: Table, language: str) -> Parser:
    """In KGTK, a column named `label` holds the relation."""
    ends = [
        (_column(table, node), table.find(f"{node};label", f"{node} label")) for node in ("node1", "node2")
    ]
    relation, weight = _column(table, *RELATION, "label"), table.find("weight")
    scored = _is_scored(table)

    def text(cells: Cells, column: str, label_column: str | None) -> str:
        node = cell_text(cells.get(column)).strip()
        if node_language(node) not in (None, language):
            raise OtherLanguage
        return label_text(cell_text(_optional(cells, label_column)).strip()) or node_text(node)

    def parse(cells: Cells) -> Iterable[Fields]:
        subject, object_ = (text(cells, *end) for end in ends)
        name = relation_name(cell_text(cells.get(relation)).strip())
        if not scored:
            return [(subject, name, object_, _optional(cells, weight), None, None)]
        name = label_text(cell_text(cells.get("label;label"))) or name
        own = cells | {"model": label_text(cell_text(cells.get("model")))}
        return [(subject, name, object_, _optional(cells, weight), cells.get("judgement"), own)]

    return parse


def _is_scored(table: Table) -> bool:
    """Whether `export` or `score` wrote it. Other tables may use these names for anything."""
    names = set(table.columns)
    return "plausibility" in names and not names.isdisjoint(("status", "log_probability", "typicality_pair"))


def _column(table: Table, *names: str) -> str:
    if (column := table.find(*names)) is None:
        raise table.column_error(f"has no column named {' or '.join(map(repr, names[:2]))}")
    return column


def _optional(cells: Cells, column: str | None) -> Any:
    return None if column is None else cells.get(column)


LAYOUTS: dict[str, Callable[[Table, str], Parser]] = {
    "triples": _triples,
    "conceptnet100k": _conceptnet100k,
    "atomic": _atomic,
    "atomic2020": _atomic2020,
    "conceptnet5": _conceptnet5,
    "kgtk": _kgtk,
}
