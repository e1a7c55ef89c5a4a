import json
import math
import shutil

import pytest
import torch
from safetensors.torch import load_file
from typer.testing import CliRunner

import gumption
from gumption import GumptionError
from gumption.cli.app import app
from gumption.knowledge.baselines.bilinear import Bilinear
from gumption.knowledge.relations import ATOMIC
from gumption.lm import fitting
from gumption.lm.checkpoint import read_json

SMALL = {"embedding_size": 16, "hidden_size": 16, "learning_rate": 0.03, "dropout": 0}
ANIMALS = ["goat", "horse", "otter", "wolf", "hare", "mole"]
TOOLS = ["saw", "drill", "chisel", "spade", "rake", "file"]
FACTS = [
    (f"{kind} {thing}", relation, object_)
    for things, objects in ((ANIMALS, ("an animal", "wood")), (TOOLS, ("a tool", "the tool-shed, mostly")))
    for thing in things
    for kind in ("old", "small")
    for relation, object_ in zip(("IsA", "AtLocation"), objects, strict=True)
]


def listed(inference):
    return [(candidate.text, candidate.probability) for candidate in inference.objects]


@pytest.fixture(scope="module")
def neighbors(tmp_path_factory):
    seed = [
        *[("PersonX bakes bread", "xWant", o) for o in ("to rest", "to eat", "none", "To eat.", "to eat")],
        ("PersonX bakes bread", "xReact", "proud"),
        ("PersonX helps PersonY", "xWant", "to hug PersonY"),
        ("PersonX burns the bread", "xWant", "to open a window"),
        ("cell_wall", "found_in", "Plant_Cell"),
        ("garden_gate", "found_in", "fence"),
    ]
    folder = tmp_path_factory.mktemp("neighbors") / "model"
    summary = gumption.train(seed, folder, recipe="nearest-neighbor")
    assert (summary.tuples, summary.dev_tuples, summary.steps) == (10, 0, 0)
    return folder


def test_the_nearest_subject_gives_its_objects_commonest_first(neighbors):
    model = gumption.load(neighbors)
    (raw,) = model.infer(["PersonX bakes a cake"], ["xWant"], k=10, raw=True, length_penalty=1)
    assert listed(raw) == [("to eat", 0.4), ("to rest", 0.2), ("none", 0.2), ("To eat.", 0.2)]
    (folded,) = model.infer(["Ines bakes a cake"], ["xWant"])
    assert (listed(folded), folded.none) == ([("to eat", 0.6), ("to rest", 0.2)], 0.2)
    assert listed(model.infer(["Ines bakes a cake"], ["xWant"], decode="greedy")[0]) == [("to eat", 0.6)]


@pytest.mark.parametrize(
    ("subject", "relation", "expected"),
    [
        ("Noor helps Tomás", "xWant", "to hug Tomás"),
        ("PersonX burns the bread", "xReact", "proud"),  # the same subject lacks the relation
        ("iron gate", "found_in", "fence"),
        ("Inner_Wall", "found_in", "Plant_Cell"),
        ("火车", "found_in", "Plant_Cell"),  # like nothing, so the first
    ],
)
def test_the_neighbour_is_one_that_has_the_relation(neighbors, subject, relation, expected):
    assert listed(gumption.load(neighbors).infer([subject], [relation])[0]) == [(expected, 1.0)]


def test_nearest_neighbor_annotates_and_says_that_it_cannot_score(neighbors, tmp_path):
    model = gumption.load(neighbors)
    (tmp_path / "in.csv").write_text("text\niron gate\n")
    model.annotate(tmp_path / "in.csv", tmp_path / "out.jsonl", column="text", relations=["found_in"])
    row = json.loads((tmp_path / "out.jsonl").read_text())
    assert row["inferences"] == {"found_in": [{"text": "fence", "probability": 1.0}]}
    with pytest.raises(NotImplementedError):
        model.score([("gate", "found_in", "fence")])
    (tmp_path / "in.tsv").write_text("gate\tfound_in\tfence\n")
    error = CliRunner().invoke(app, ["score", str(tmp_path / "in.tsv"), "--model", str(neighbors)]).exception
    assert isinstance(error, GumptionError) and "cannot score" in str(error)


@pytest.mark.parametrize(
    ("recipe", "decoders"),
    [
        ("9enc9dec", [1] * 9),
        ("event2voluntary", [4, 5]),
        ("event2person", [6, 3]),
        ("event2pre-post", [2, 6]),
    ],
)
def test_each_atomic_relation_has_a_decoder_of_its_own(tmp_path, recipe, decoders):
    rows = [(f"PersonX feeds the {animal}", name, f"so {name}") for animal in ANIMALS for name in ATOMIC]
    gumption.train(rows, tmp_path / "model", recipe=recipe, settings=SMALL | {"steps": 30})
    parts = [load_file(path) for path in sorted((tmp_path / "model").glob("part-*/model.safetensors"))]
    assert [sum(k.startswith("decoders") and "weight_ih" in k for k in part) for part in parts] == decoders
    found = gumption.load(tmp_path / "model").infer(["PersonX feeds the yak"], k=1)
    assert len(found) == sum(decoders)
    assert [each.objects[0].text for each in found] == [f"so {each.relation.lower()}" for each in found]


@pytest.mark.parametrize("recipe", ["lstm-s", "ckbg"])
def test_the_lstm_reads_subject_and_relation_and_its_scores_agree(tmp_path, recipe):
    dev = [("goat", "IsA", "an animal"), ("goat", "AtLocation", "wood"), ("saw", "IsA", "a tool")]
    summary = gumption.train(FACTS, tmp_path / "m", dev=dev, recipe=recipe, settings=SMALL | {"steps": 60})
    assert len(read_json(tmp_path / "m" / "config.json")["relations"]) == (4 if recipe == "ckbg" else 2)
    model = gumption.load(shutil.move(tmp_path / "m", tmp_path / "moved"))
    assert model.relations.names == ("IsA", "AtLocation")
    found = model.infer(["old goat", "small saw"], ["IsA", "AtLocation"], k=3, raw=True)
    assert [i.objects[0].text for i in found] == ["an animal", "wood", "a tool", "the tool-shed, mostly"]
    for inference in found:
        for text, probability in listed(inference):
            (score,) = model.score([(inference.subject, inference.relation, text)], raw=True)
            assert math.exp(score.log_probability) == pytest.approx(probability, rel=1e-4)
    scores = model.score(dev, raw=True)
    loss = -sum(score.log_probability for score in scores) / sum(score.tokens for score in scores)
    assert math.exp(loss) == pytest.approx(summary.dev_perplexity, abs=2e-3)
    assert -60 < model.score([("a <IsA> [END] yak", "IsA", "ruminant")])[0].log_probability < -8
    assert model.embed(["goat"], ["IsA"]).shape == (1, 1, 16)


def test_a_resumed_baseline_equals_an_unbroken_one(tmp_path, monkeypatch):
    def interrupt(done, total):
        if done == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(fitting, "SAVE_SECONDS", 0)
    settings = SMALL | {"steps": 6, "dropout": 0.2, "decoders": "each"}
    gumption.train(FACTS, tmp_path / "whole", recipe="ckbg", settings=settings)
    with pytest.raises(KeyboardInterrupt):
        gumption.train(FACTS, tmp_path / "broken", recipe="ckbg", settings=settings, progress=interrupt)
    with pytest.raises(GumptionError, match="other data or settings"):
        gumption.train(FACTS, tmp_path / "broken", recipe="lstm-s", settings=settings)
    gumption.train(FACTS, tmp_path / "broken", recipe="ckbg", settings=settings)
    torch.testing.assert_close(*(load_file(tmp_path / n / "model.safetensors") for n in ("whole", "broken")))


def test_word_vectors_come_from_the_users_file(tmp_path):
    (tmp_path / "vectors.txt").write_text("3 3\nyak 9 9 9\ngoat . . 7 7 7\ngoat 0.5 -1 2\n")
    settings = {"steps": 1, "learning_rate": 1e-9, "vectors": str(tmp_path / "vectors.txt")}
    gumption.train(FACTS, tmp_path / "model", recipe="lstm-s", settings=settings)
    goat = read_json(tmp_path / "model" / "tokenizer.json")["model"]["vocab"]["goat"]
    table = load_file(tmp_path / "model" / "model.safetensors")["embedding.weight"]
    assert table[goat].tolist() == pytest.approx([0.5, -1, 2])
    assert all(
        str(tmp_path) not in (tmp_path / "model" / n).read_text() for n in ("README.md", "config.json")
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [("yak 1 2\ngoat 1\n", "line 2"), ("goat 1 x\n", "line 1"), ("yak 1 2\n", "none of the seed's words")],
)
def test_a_bad_vectors_file_is_named(tmp_path, content, message):
    (tmp_path / "v.txt").write_text(content)
    with pytest.raises(GumptionError, match=f"v.txt.*{message}"):
        gumption.train(
            FACTS, tmp_path / "m", recipe="bilinear", settings={"vectors": str(tmp_path / "v.txt")}
        )


def test_settings_and_folders_of_another_method_are_refused(neighbors, tmp_path):
    with pytest.raises(GumptionError, match="base does not apply to a recurrent model"):
        gumption.train(FACTS, tmp_path / "m", recipe="ckbg", base="gpt2")
    with pytest.raises(GumptionError, match="cannot be a base"):
        gumption.train(FACTS, tmp_path / "m", base=neighbors)
    with pytest.raises(GumptionError, match="is not a scorer"):
        Bilinear.open(neighbors)


@pytest.fixture(scope="module")
def bilinear(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bilinear") / "scorer"
    summary = gumption.train(FACTS, folder, dev=[], recipe="bilinear", settings=SMALL | {"epochs": 60})
    assert summary.dev_perplexity is None
    return folder


def test_bilinear_computes_the_papers_formula(bilinear):
    weights = load_file(bilinear / "model.safetensors")
    ids = read_json(bilinear / "tokenizer.json")["model"]["vocab"]

    def phrase(*words):
        mean = weights["embedding.weight"][[ids[word] for word in words]].mean(0)
        return torch.tanh(weights["phrase.weight"] @ mean + weights["phrase.bias"])

    expected = [float(phrase("old", "[UNK]") @ matrix @ phrase("wood")) for matrix in weights["matrices"]]
    found = Bilinear.open(bilinear).probabilities([("Old yak", r, "wood") for r in ("at location", "IsA")])
    assert found == pytest.approx(torch.tensor(expected[::-1]).sigmoid().tolist(), rel=1e-4)


def test_bilinear_tells_true_from_false(bilinear, tmp_path):
    scorer, path = Bilinear.open(bilinear), tmp_path / "test.txt"
    rows = ["IsA\told goat\tan animal\t1", "AtLocation\tsmall mole\twood\t1", "IsA\told goat\ta tool\t0"]
    path.write_text("\n".join([*rows, "IsA\tsmall mole\twood\t0"]) + "\n")
    assert (scorer.accuracy(path), scorer.accuracy(path, threshold=0)) == (100, 50)
    true, false = scorer.probabilities([("old goat", "IsA", o) for o in ("an animal", "a tool")])
    path.write_text(f"{rows[0]}\n{rows[2]}\n")
    assert scorer.best_threshold(path) == pytest.approx((true + false) / 2)
    assert scorer.probabilities([]) == [] and scorer.probabilities([("goat", "IsA", " ")]) == [0]
    path.write_text("goat\tIsA\tanimal\n")
    with pytest.raises(GumptionError, match="line 1: the tuple is not labelled"):
        scorer.accuracy(path)
    with pytest.raises(GumptionError, match="evaluate --scorer"):
        gumption.load(bilinear)
