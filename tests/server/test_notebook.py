import json
import pickle
from xml.etree.ElementTree import fromstring

from gumption.graph.store import Graph
from gumption.knowledge.records import Candidate, Inference
from gumption.tables.notebook import SHOWN, Results

MARKUP = "<img src=x onerror=alert(1)>"


def table(results):
    head, *rows = ([cell.text or "" for cell in row] for row in fromstring(results._repr_html_()).iter("tr"))
    return [dict(zip(head, row, strict=True)) for row in rows]


def test_each_object_gets_a_row_and_text_stays_text():
    objects = (Candidate("a & b", 0.25), Candidate("</td>", 0.01234))
    rows = table(Results([Inference(MARKUP, "IsA", objects, 0.5), Inference("tea", "IsA", (), 1.0)]))
    assert rows == [
        {"subject": MARKUP, "relation": "IsA", "objects": "a & b", "probability": "0.25", "none": "0.5"},
        {"subject": MARKUP, "relation": "IsA", "objects": "</td>", "probability": "0.0123", "none": "0.5"},
        {"subject": "tea", "relation": "IsA", "objects": "", "probability": "", "none": "1"},
    ]


def test_results_stay_lists_and_a_long_table_is_cut():
    plain = [{"n": n} for n in range(SHOWN + 5)]
    results = Results(plain)
    assert (results, repr(results), json.dumps(results)) == (plain, repr(plain), json.dumps(plain))
    assert pickle.loads(pickle.dumps(results)) == plain
    assert len(table(results)) == SHOWN
    assert f"first {SHOWN}" in results._repr_html_()


def test_every_use_shows_as_a_table(served, kitchen):
    assert len(table(served.model.infer(["tea"], ["IsA"], k=2))) == 2
    assert float(table(served.model.score([("tea", "IsA", "drink")]))[0]["log_probability"]) < 0
    assert table(Graph.open(kitchen).query(MARKUP))[0]["relation"] == MARKUP
    assert table(served.similes.explain("It was as cold as ice."))[0]["properties"] == "cold"
    assert table(served.similes.suggest("cold"))[0]["vehicles"] == "ice"
    assert "ice" in table(served.similes.polish("The room was cold."))[0]["rewrites"]
