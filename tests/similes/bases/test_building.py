import json
import shutil
import signal
import subprocess
import sys
from contextlib import nullcontext

import pytest
import torch
import transformers

from gumption.errors import GumptionError
from gumption.graph.store import Graph
from gumption.graph.triples import Triple
from gumption.similes.base.building import build_similes
from gumption.similes.base.mining import Miner
from gumption.similes.base.recipe import RECIPES
from gumption.similes.base.summary import rescore_similes
from gumption.similes.properties.knowledge import first_words
from gumption.similes.properties.mask import Mask

KILLED = """
import contextlib, json, os, signal, sys
from gumption.similes.base import building

building._BATCH = 1
def stages(unit):
    def report(done, total):
        if (unit, done) == ("contexts", 2):
            os.kill(os.getpid(), signal.SIGKILL)
    return contextlib.nullcontext(report)
building.build_similes(sys.argv[1], sys.argv[2], stages=stages, **json.loads(sys.argv[3]))
"""


def records(path):
    graph = Graph.open(path)
    return [graph.kind.record(edge) for edge in graph]


def same(path, other):
    """Float32 sums depend on the batch in their last digits."""
    return records(path) == [
        {
            name: pytest.approx(value, rel=2e-3) if isinstance(value, float) else value
            for name, value in each.items()
        }
        for each in records(other)
    ]


def stopping_at(stage):
    def stop(done, total):
        if done:
            raise KeyboardInterrupt

    return lambda unit: nullcontext(stop if unit == stage else lambda done, total: None)


def test_triplets_lead_back_to_their_sentences(built, books):
    graph = Graph.open(built)
    (cold,) = graph.query("hands", None, "ice")
    assert (cold.relation, cold.plausibility, cold.extras["stated"]) == ("cold", pytest.approx(0.9), 1)
    assert {edge.extras["frequency"] for edge in graph.query("ferryman")} <= {1, 2}
    assert graph.query("boys", None, "wolves") and not graph.query(object="soup")
    for edge in graph:
        found = graph.evidence(edge)
        assert len(found) == edge.extras["frequency"] and edge.relation != "much"
        for each in found:
            assert (books / each.document).read_text()[each.start : each.end] == each.text


def test_adding_later_equals_building_at_once_and_a_copy_counts_once(built, books, models, tmp_path):
    copy = tmp_path / "copy.txt"
    copy.write_bytes((books / "winter.txt").read_bytes().replace(b"\n", b"\r\n"))
    build_similes(books / "winter.txt", tmp_path / "a.kb", **models)
    summary = build_similes([copy, books], tmp_path / "a.kb", **models)
    assert (summary.documents, summary.duplicates) == (2, 2)
    assert same(tmp_path / "a.kb", built)


def test_a_killed_build_resumes_without_repeating_work(built, books, models, tmp_path, monkeypatch):
    arguments = [str(books), str(tmp_path / "a.kb"), json.dumps(models, default=str)]
    assert subprocess.run([sys.executable, "-c", KILLED, *arguments]).returncode == -signal.SIGKILL
    asked, context = [], Miner.context
    monkeypatch.setattr(Miner, "context", lambda self, items: asked.extend(items) or context(self, items))
    monkeypatch.setattr(Miner, "similes", None)
    summary = build_similes(books, tmp_path / "a.kb", **models)
    assert len(asked) <= summary.similes - summary.stated - 2
    assert same(tmp_path / "a.kb", built)
    assert [path.name for path in tmp_path.iterdir()] == ["a.kb"]


def test_overwriting_forgets_an_unfinished_build_of_other_files(books, models, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        build_similes(books, tmp_path / "a.kb", stages=stopping_at("candidate sentences"), **models)
    with pytest.raises(GumptionError, match="not a finished"):
        rescore_similes(tmp_path / "a.kb")
    assert build_similes(books / "winter.txt", tmp_path / "a.kb", overwrite=True, **models).documents == 1


def test_a_mistake_leaves_the_base_as_it_was(built, books, models, tmp_path):
    path = shutil.copy(built, tmp_path / "a.kb")
    with pytest.raises(GumptionError, match="the patterns was"):
        build_similes(books, path, patterns=["like"], **models)
    with pytest.raises(GumptionError, match=r"absent\.txt"):
        build_similes(tmp_path / "absent.txt", path, overwrite=True, **models)
    assert records(path) == records(built)


def test_rescoring_runs_no_model_and_keeps_labels(built, run, tmp_path):
    path = shutil.copy(built, tmp_path / "a.kb")
    Graph.open(path).label([Triple("lake", "cold", "ice", label=False)])
    code, (summary,), _ = run("rescore", path, "--context-weight", 0, "--knowledge-weight", 0, "--json")
    assert (code, summary["instances"]) == (0, summary["stated"])
    assert {edge.subject for edge in Graph.open(path)} == {"hands", "face"}
    default = RECIPES["default"].scoring
    rescore_similes(path, **vars(default))
    assert records(path) == [each for each in records(built) if each["topic"] != "lake"]


def test_the_papers_recipe_reads_whole_sentences_of_the_like_view(books, models, run):
    options = [part for name, value in models.items() for part in (f"--{name}", value)]
    code, (summary,), err = run(
        "build", books / "winter.txt", "-o", "a.kb", "--recipe", "paper", *options, "--json"
    )
    assert (code, summary["similes"], summary["stated"]) == (0, 1, 0) and "1/1 contexts" in err
    with Graph.open("a.kb").connect() as database:
        (prompt,) = database.execute("SELECT context FROM similes").fetchone()
    assert json.loads(prompt) == ["The ferryman stood as", " as a rock in the current."]
    assert Graph.open("a.kb").meta("scoring") == vars(RECIPES["paper"].scoring)


def test_a_corpus_without_similes_gives_an_empty_base(models, tmp_path):
    (tmp_path / "plain.txt").write_text("The bus leaves at noon.")
    assert build_similes(tmp_path / "plain.txt", tmp_path / "a.kb", **models).triplets == 0


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_the_mask_agrees_with_transformers(tiny_encoder, family):
    mask = Mask(tiny_encoder(family), precision="exact")
    choices = mask.choices(lambda word: word in ("cold", "hard", "ice"))
    ids = torch.tensor([mask.encoder.tokenizer.encode("the rock was as cold as ice").ids])
    ids[0, 5] = mask.encoder.tokenizer.token_to_id("[MASK]")
    logits = transformers.AutoModelForMaskedLM.from_pretrained(tiny_encoder(family))(ids).logits[0, 5]
    expected = logits[[mask.encoder.tokenizer.token_to_id(word) for word in choices.words]].softmax(0)
    assert choices.probabilities([("the rock was as", " as ice")])[0] == pytest.approx(
        expected.tolist(), abs=1e-5
    )
    assert len(choices.best([("rock " * 2000, " ice" * 2000)], 10)[0]) == 3


def test_first_words_are_those_that_start_the_beams(exact):
    (ranked,) = first_words(exact, ["ice"], 10)
    best = exact.infer("ice", ["HasProperty"], k=1)[0].objects[0]
    assert (len(ranked), ranked[0][0]) == (10, best.text) and ranked[0][1] >= best.probability
