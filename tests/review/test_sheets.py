import csv

import pytest

from gumption.errors import GumptionError
from gumption.evaluation.review.drawing import draw
from gumption.evaluation.review.sheets import export_judgements, export_sheet, import_sheets
from gumption.evaluation.review.study import Recorded
from gumption.graph.edges import Edge

TURK = '"HITId","AssignmentId","WorkerId","AssignmentStatus","Input.item","Input.verdict",'
# Each says that rater a finds the first item true and the second false.
RETURNED = {
    "plain": "item,verdict,rater\n{0},true,a\n{1},false,a\n",
    "spreadsheet": "\ufeffBatch 1;;\r\n;;\r\nItem;Verdict;Rater\r\n"
    "{0};WAHR;a\r\n;;\r\n{1}; FALSCH ;a\r\n{2};;a\r\n",
    "numbers": "rater\titem\tlabel\na\t{0}\t1.0\n\na\t{1}\t0\na\t{2}\tNA\n",
    "joined": "item,verdict,rater\n{0},Y,a\nitem,verdict,rater\n{1},No,a\n{0},YES,A\n",
    "turk": TURK + '"Answer.verdict","Answer.comment","Approve","Reject"\n'
    '"h","1","a","Approved","{0}","","yes","fine"\n"h","2","a","Submitted","{1}","","no",""\n'
    '"h","3","b","Rejected","{1}","","yes",""\n"h","4","b","Submitted","{0}","","no","","","careless"\n',
    "classifier": TURK + "Answer.category.label\nh,1,a,Approved,{0},,Valid\nh,2,a,Approved,{1},,Invalid\n",
    "radio": TURK + "Answer.v.no,Answer.v.yes\n"
    "h,1,a,Approved,{0},,false,true\nh,2,a,Approved,{1},,true,false\n",
    "toloka": "INPUT:item\tOUTPUT:result\tGOLDEN:result\tASSIGNMENT:worker_id\n"
    "{0}\ttrue\t\ta\n\t\t\t\n{1}\tfalse\ttrue\ta\n",
    "json": '{{"item": "{0}", "verdict": true, "rater": "a"}}\n'
    '{{"item": "{1}", "verdict": 0, "rater": "a"}}\n',
}  # fmt: skip


@pytest.fixture
def sheet(study, tmp_path):
    def write(text, name="back.csv"):
        items = study.items()
        text = text.format(*(item.id for item in items), second=items[1].sentence)
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


def rows(path):
    with path.open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


@pytest.mark.parametrize("form", RETURNED)
def test_tables_come_back_in_many_forms_and_count_once(study, sheet, form):
    path, (first, second, *_) = sheet(RETURNED[form]), study.items()
    assert import_sheets(study, path) == Recorded(new=2)
    assert import_sheets(study, path, path) == Recorded(repeated=2)
    found = [(each.item, each.rater, each.verdict) for each in study.judgements()]
    assert found == [(first.id, "a", "true"), (second.id, "a", "false")]


def test_a_column_for_each_rater_and_a_correction(study, sheet):
    path = sheet("item,verdict,a,b\n{0},,yes,?\n{1},,no,\n")
    assert import_sheets(study, path, rater="a", column="A") == Recorded(new=2)
    assert import_sheets(study, path, rater="b", column="b") == Recorded(new=1)
    assert import_sheets(study, sheet("item,verdict\n{0},no\n"), rater="b") == Recorded(changed=1)
    assert [each.verdict for each in study.judgements()] == ["true", "false", "false"]


@pytest.mark.parametrize(
    ("text", "rater", "message"),
    [
        ("item,verdict\n{0},yes\n{1},4\n", "a", "line 3: 'verdict' must be true, false or unsure"),
        ("item,verdict\n{0},yes\nq234567abcdef,no\n", "a", "line 3: this study has no item"),
        ("item,verdict\n{0},yes\n{0},no\n", "a", "line 3: 'a' gave this item another verdict on line 2"),
        ("item,sentence,verdict\n{0},{second},yes\n", "a", "line 2: the item and the sentence do not match"),
        ("item,verdict\n{0},yes\n", None, "pass --rater"),
        ("item,verdict,rater\n{0},yes,a\n{1},no,\n", None, "line 3: a rater needs a name"),
        ("item,verdict,rater\n{0},yes,a\n{1},no,b\n", "c", "several raters"),
        ("item,verdict\n{0},\n", "a", "has no verdicts"),
        ("item,label,rating\n{0},1,0\n", "a", "name it with --column"),
        ("item,Answer.yes.on,Answer.no.on\n{0},true,true\n", "a", "exactly one"),
        ("item,Answer.invalid\n{0},true\n", "a", "name it with --column"),
        ("sentence,verdict\n{second},yes\n", "a", "no column 'item'"),
    ],
)
def test_a_doubtful_table_is_refused_whole(study, sheet, text, rater, message):
    with pytest.raises(GumptionError, match=message):
        import_sheets(study, sheet(text), rater=rater)
    assert study.judgements() == []


def test_an_export_is_blind_and_a_raters_holds_what_is_left(study, tmp_path):
    study.judge("a", study.turn("a").item.id, "true")
    assert export_sheet(study, tmp_path / "all.csv") == 40
    assert rows(tmp_path / "all.csv") == [
        {"item": i.id, "sentence": i.sentence, "verdict": ""} for i in study.items()
    ]
    export_sheet(study, tmp_path / "a.csv", rater="a")
    assert [(row["item"], row["rater"]) for row in rows(tmp_path / "a.csv")] == [
        (i.id, "a") for i in study.items("a")
    ]
    with pytest.raises(GumptionError, match="exists"):
        export_sheet(study, tmp_path / "a.csv")


def test_formulas_stay_text_and_judgements_move_between_copies(write_kb, tmp_path):
    graph = write_kb("g.kb", [Edge("=1+1", "xAttr", "@sum")])
    study, copy = (draw(tmp_path / name, graphs=graph) for name in ("1.study", "2.study"))
    study.judge("=a", study.items()[0].id, "unsure")
    export_judgements(study, tmp_path / "raw.csv")
    (row,) = rows(tmp_path / "raw.csv")
    assert [row[name][:2] for name in ("sentence", "rater", "subject", "object")] == ["'=", "'=", "'=", "'@"]
    import_sheets(copy, tmp_path / "raw.csv")
    assert copy.judgements() == study.judgements()
