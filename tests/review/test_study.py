import sqlite3
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import gumption
from gumption.errors import GumptionError
from gumption.evaluation.review.drawing import draw
from gumption.evaluation.review.records import Judgement
from gumption.evaluation.review.study import Study, is_study
from gumption.graph.edges import Edge
from gumption.graph.store import Graph


def triples(study, system):
    return sorted(offer.triple for offer in study.offers() if offer.system == system)


def test_a_shared_candidate_is_one_item_and_counts_for_each_system(study):
    assert len(study) == 40
    assert Counter(offer.system for offer in study.offers()) == {"alpha.kb": 24, "beta.kb": 24}
    assert sum(item.sentence == "A kettle is useful." for item in study.items()) == 1


def test_the_seed_decides_the_sample_and_the_order_of_the_file_does_not(tmp_path):
    rows = [f"thing{s}\tHasA\tpart{o}\n" for s in range(30) for o in range(6)]
    (tmp_path / "up.tsv").write_text("".join(rows))
    (tmp_path / "down.tsv").write_text("".join(reversed(rows)))
    first, turned, other = (
        draw(tmp_path / f"{name}{seed}.study", graphs=tmp_path / f"{name}.tsv", n=5, k=2, seed=seed).items()
        for name, seed in (("up", 0), ("down", 0), ("up", 1))
    )
    assert len(first) == 10
    assert first == turned != other


def test_spelling_gives_no_system_away_and_a_blank_is_another_event(write_kb, tmp_path):
    first = write_kb("a.kb", [Edge("dogs", "HasA", "tail"), Edge("PersonX eats ___ daily", "xAttr", "full")])
    second = write_kb("b.kb", [Edge("A Dog", "has_a", "tail."), Edge("PersonX eats daily", "xAttr", "alive")])
    study = draw(tmp_path / "s.study", graphs=[first, second])
    assert len(study) == 1
    assert triples(study, "b.kb") == [("A Dog", "has_a", "tail.")]


def test_a_grown_graph_gives_the_generated_edges_that_it_keeps(write_kb, tmp_path):
    edges = [
        Edge("dog", "HasA", o, origin="new_node", plausibility=p) for o, p in (("paw", 0.9), ("fin", 0.1))
    ]
    graph = write_kb("g.kb", [Edge("dog", "HasA", "tail"), Edge("dog", "HasA", "none"), *edges])
    assert [o.triple[2] for o in draw(tmp_path / "1.study", graphs=Graph.open(graph)).offers()] == ["paw"]
    wide = draw(tmp_path / "2.study", graphs=graph, seeds=True, rejected=True)
    assert [each[2] for each in triples(wide, "g.kb")] == ["fin", "paw"]
    assert [each[2] for each in triples(wide, "g.kb seeds")] == ["tail"]
    Graph.open(graph).set_threshold(1)
    with pytest.raises(GumptionError, match="--rejected"):
        draw(tmp_path / "3.study", graphs=graph)


def test_each_decoding_method_is_a_system_with_the_answers_of_infer(tiny, tmp_path):
    folder, subjects = tiny("gpt2", knowledge=True), ["dog", "mango"]
    (tmp_path / "terms.txt").write_text("dog\n\nmango\ndog\n")
    options = {"subjects": tmp_path / "terms.txt", "relations": "isa", "seed": 3}
    study = draw(tmp_path / "s.study", models=folder, decode=["greedy", "beam-2", "sample3"], **options)
    model = gumption.load(folder)
    for name, decode, k in (("greedy", "greedy", 1), ("beam-2", "beam", 2), ("sample-3", "sample", 3)):
        answers = model.infer(subjects, ["IsA"], decode=decode, k=k, top_k=k, seed=3)
        expected = sorted((each.subject, "IsA", found.text) for each in answers for found in each.objects)
        assert triples(study, f"{folder.name} {name}") == expected != []


def test_a_model_is_asked_what_the_graph_answers(tiny, write_kb, tmp_path):
    edges = [Edge("dog", "IsA", "pet"), Edge("dog", "Smells", "wet"), Edge("cup", "UsedFor", "tea")]
    folder = tiny("gpt2", knowledge=True)
    study = draw(tmp_path / "s.study", graphs=write_kb("g.kb", edges), models=[folder], decode="greedy")
    assert {o.query for o in study.offers() if o.system != "g.kb"} == {("dog", "IsA"), ("cup", "UsedFor")}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"graphs": ()}, "needs subjects"),
        ({"relations": ["HasPropety"]}, "nearest are HasProperty"),
        ({"decode": ["nucleus"]}, "greedy, beam-N or sample-N"),
        ({"decode": ["beam-0"]}, "from 1 to 100"),
        ({"n": 0}, "n must be"),
        ({"subjects": ["unicorn"]}, "no subject has an edge in alpha.kb and in beta.kb"),
        ({"subjects": [" "]}, "no subjects"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_file(rivals, tmp_path, options, message):
    with pytest.raises(GumptionError, match=message):
        draw(tmp_path / "s.study", **{"graphs": rivals} | options)
    assert not list(tmp_path.glob("s.study*"))


def test_judgements_are_never_overwritten(study, rivals):
    draw(study.path, graphs=rivals, overwrite=True).judge("a", study.items()[0].id, "true")
    with pytest.raises(GumptionError, match="holds 1 judgement"):
        draw(study.path, graphs=rivals, overwrite=True)
    assert len(study.judgements()) == 1


def test_each_rater_has_an_order_and_carries_on_in_it(study):
    order = study.items("a")
    assert order != study.items("b") and set(order) == set(study.items())
    for item in order[:3]:
        assert study.turn("a").item == item
        study.judge("a", item.id, "true")
    turn = Study.open(study.path).turn(" A ")
    assert (turn.item, turn.previous, turn.counts["true"]) == (order[3], order[2], 3)
    assert study.undo("a", order[2].id) == study.undo("a", order[2].id) == study.turn("a")
    assert study.turn("a").item == order[2]
    assert study.turn("b").previous is None


def test_a_faulty_batch_saves_nothing(study):
    good = Judgement(study.items()[0].id, "a", "true")
    for bad in (
        Judgement("q", "a", "true"),
        Judgement(good.item, " ", "true"),
        Judgement(good.item, "b", "ok"),
    ):
        with pytest.raises(GumptionError):
            study.record([good, bad])
    assert study.judgements() == []


def test_raters_at_once_lose_nothing(study):
    def work(rater):
        turn = study.turn(rater)
        for _ in range(8):
            turn = study.judge(rater, turn.item.id, "false")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, "abcd"))
    assert Counter(each.rater for each in study.judgements()) == dict.fromkeys("abcd", 8)


def test_a_kill_in_the_middle_of_a_write_keeps_what_was_saved(study):
    script = """
import os, sys
from gumption.evaluation.review.database import transaction
from gumption.evaluation.review.study import Study
study = Study.open(sys.argv[1])
study.judge("a", study.turn("a").item.id, "true")
with transaction(study.path, write=True) as database:
    database.execute("PRAGMA cache_size = 1")  # so that half the change reaches the file
    database.execute("DELETE FROM judgements")
    database.execute("UPDATE items SET sentence = zeroblob(20000)")
    os._exit(9)
"""
    items = study.items()
    assert subprocess.run([sys.executable, "-c", script, study.path], check=False).returncode == 9
    assert study.path.with_name("my.study-journal").exists()
    assert (len(Study.open(study.path).judgements()), study.items()) == (1, items)
    assert [each.name for each in study.path.parent.glob("my.study*")] == ["my.study"]


def test_other_files_are_refused_and_left_alone(study, rivals, tmp_path):
    (notes := tmp_path / "notes.study").write_text("not a database, but long enough to look at" * 5)
    for path in (notes, rivals[0]):
        before = path.read_bytes()
        with pytest.raises(GumptionError, match="is not a study"):
            Study.open(path)
        assert path.read_bytes() == before
    (tmp_path / "cut.study").write_bytes(study.path.read_bytes()[:5000])
    with pytest.raises(GumptionError, match="damaged"):
        Study.open(tmp_path / "cut.study")
    with closing(sqlite3.connect(study.path)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(GumptionError, match="upgrade"):
        Study.open(study.path)
    assert is_study(study.path.rename(tmp_path / "renamed.db")) and not is_study(rivals[0])
