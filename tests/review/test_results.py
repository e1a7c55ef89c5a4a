import csv
import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from gumption.cli.app import app
from gumption.errors import GumptionError
from gumption.evaluation.review.drawing import draw
from gumption.evaluation.review.records import Judgement
from gumption.evaluation.review.report import report
from gumption.evaluation.review.votes import Applied, apply_labels, write_labels
from gumption.graph.edges import Edge
from gumption.graph.readers import read_triples
from gumption.graph.store import Graph
from gumption.knowledge.training.critics import train_critic


def judge_all(study, rater, verdict_of):
    study.record(Judgement(item.id, rater, verdict_of(item)) for item in study.items())


def test_the_report_gives_the_papers_table(study, careful):
    judge_all(study, "a", careful)
    judge_all(study, "b", lambda item: "unsure" if "volcano" in item.sentence else "true")
    found = report(study)
    assert {(p.system, p.relation): (p.precision, p.candidates) for p in found.precision} == {
        ("alpha.kb", "AtLocation"): (1, 8),
        ("alpha.kb", "HasProperty"): (1, 16),
        ("alpha.kb", None): (1, 24),
        ("beta.kb", "AtLocation"): (0, 8),
        ("beta.kb", "HasProperty"): (0.75, 16),
        ("beta.kb", None): (0.5, 24),
    }
    assert all(p.low <= p.precision <= p.high and p.low < p.high for p in found.precision)
    # Eight subjects all point one way, however many verdicts each has.
    assert [
        (c.relation, c.difference, c.subjects, c.p, c.p_holm, c.significant) for c in found.comparisons
    ] == [
        (relation, gap, 8, 2 / 256, 6 / 256, True)
        for relation, gap in (("AtLocation", 1), ("HasProperty", 0.25), (None, 0.625))
    ]
    assert (found.agreement.items, found.agreement.observed) == (32, 0.75)
    assert [(r.name, r.unsure, r.agreement) for r in found.raters] == [("a", 0, 0.75), ("b", 8, 0.75)]
    alone = report(study, without=["B"], against="alpha.kb")
    assert (alone.agreement, alone.comparisons[1].system, alone.comparisons[1].difference) == (
        None,
        "beta.kb",
        -0.5,
    )


def test_a_study_can_be_reported_at_any_stage(study):
    assert (report(study).judged, report(study).precision) == (0, [])
    item = next(item for item in study.items() if "useful" in item.sentence)
    study.judge("a", item.id, "true")
    found = report(study)
    assert {(p.system, p.precision, p.low) for p in found.precision} == {
        ("alpha.kb", 1, 0),
        ("beta.kb", 1, 0),
    }
    assert [(c.difference, c.p) for c in found.comparisons] == [(0, 1)]
    for options, message in (
        ({"against": "gamma"}, "has 'alpha.kb'"),
        ({"without": ["z"]}, "no rater named"),
    ):
        with pytest.raises(GumptionError, match=message):
            report(study, **options)


def test_majorities_label_edges_and_can_be_taken_back(study, rivals, careful):
    graph = Graph.open(rivals[1])
    graph.label([Edge("kettle", "HasProperty", "furious", label=True)])
    before = graph.query(rejected=True)
    judge_all(study, "a", careful)
    assert apply_labels(study, graph, min_votes=2) == Applied(0, 0, 0, 0)
    assert apply_labels(study, graph) == Applied(accepted=8, rejected=16, withdrawn=0, absent=16)
    assert (
        {edge.object for edge in graph.query(min_plausibility=0.99)}
        == {edge.object for edge in graph}
        == {"useful"}
    )
    judge_all(study, "b", lambda item: "true")  # which ties every rejection
    assert apply_labels(study, graph) == Applied(accepted=8, rejected=0, withdrawn=16, absent=16)
    assert apply_labels(study, graph, undo=True).withdrawn == 8
    assert graph.query(rejected=True) == before


@pytest.mark.parametrize("name", ["labels.csv", "labels.jsonl"])
def test_labels_read_back_as_they_were(write_kb, tmp_path, name):
    study = draw(tmp_path / "s.study", graphs=write_kb("g.kb", [Edge("ice", "HasProperty", '-5, or "less"')]))
    with pytest.raises(GumptionError, match="no candidate"):
        write_labels(study, tmp_path / name)
    judge_all(study, "a", lambda item: "false")
    written = write_labels(study, tmp_path / name)
    assert list(read_triples(tmp_path / name)) == written
    assert (written[0].object, written[0].label) == ('-5, or "less"', False)


def test_the_commands_lead_from_two_graphs_to_a_critic(rivals, tmp_path, monkeypatch, tiny_encoder):
    def run(line):
        result = CliRunner().invoke(app, ["review", *line.split()], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    monkeypatch.chdir(tmp_path)
    drawn = json.loads(run("draw alpha.kb beta.kb -n 7 -o my.study --json"))
    assert drawn == {"items": 35, "subjects": 7, "systems": {"alpha.kb": 21, "beta.kb": 21}}
    assert "0 of 35 sentences judged" in run("report my.study")
    run("export my.study -o batch.csv")
    header, *rows = csv.reader(Path("batch.csv").read_text().splitlines())
    filled = [(item, "", "no" if "volcano" in text else "yes") for item, text, _ in rows]
    Path("batch.csv").write_text("\n".join(map(",".join, [header, *filled])))
    for rater in "ab":
        assert json.loads(run(f"import my.study batch.csv --rater {rater} --json"))["new"] == 35
    text = run("report my.study")
    assert "66.7 (" in text and "alpha 1.00" in text and "alpha.kb minus beta.kb" in text
    assert json.loads(run("report my.study --json"))["permutations"] == 100_000
    assert json.loads(run("apply my.study beta.kb --json"))["rejected"] == 7
    run("labels my.study -o reviewed.csv")
    summary = train_critic(None, "critic", labels="reviewed.csv", base=tiny_encoder(), passes=1)
    assert set(summary.relations) == {"AtLocation", "HasProperty"}
