import json
import logging
import random
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import gumption
from gumption import GumptionError, Triple
from gumption.encoders import fitting
from gumption.evaluation.critics import cross_validate_critic, evaluate_critic
from gumption.knowledge.critic import counts
from gumption.knowledge.critic.claims import Claim, claim_of
from gumption.knowledge.critic.critic import BUNDLED, Critic
from gumption.knowledge.critic.material import Material
from gumption.knowledge.training.critics import train_critic

NAMES = [a + b for a in "bcdfghjk" for b in "lmnpq"]
GRAPH = [(name, "feels like", "ice") for name in NAMES] + [(name, "looks like", "rock") for name in NAMES]
JUDGED = [Triple(name, "seems", o, label=o == "cold") for name in NAMES for o in ("cold", "soft")]


@pytest.mark.parametrize(
    ("relation", "subjects", "objects"),
    [
        (
            "xEffect",
            ["PersonX runs a race", "PersonX run a race", "Sam ran the race.", "personx RUNS a race"],
            ["PersonX be tired", "PersonX is tired", "tired", "Tired.", "is tired", "he's tired"],
        ),
        (
            "xWant",
            ["PersonX wins"],
            ["to go home", "PersonX go home", "PersonX wants to go home", "Go home."],
        ),
        ("xReact", ["PersonX wins", "I won"], ["excited", "PersonX be excite", "feels excited"]),
        (
            "xNeed",
            ["PersonX drives"],
            ["to find his keys", "PersonX find PersonX key", "find PersonX's keys"],
        ),
        ("xEffect", ["PersonX naps"], ["doesn't work", "PersonX do not work", "does not work"]),
        ("IsA", ["a dog", "dogs", "Dog", "the  dog."], ["an animal", "animals", "ANIMAL"]),
        ("treats", ["heart_drug", "Heart drugs"], ["chest-pain", "chest pain"]),
    ],
)
def test_spelling_is_gone_before_the_critic_looks(relation, subjects, objects):
    assert len({claim_of(subject, relation, object_) for subject in subjects for object_ in objects}) == 1


def test_names_are_read_as_placeholders():
    named = claim_of("Noor lends Tomás her bike", "oWant", "to thank Noor")
    assert named == claim_of("PersonX lend PersonY PersonX bike", "oWant", "PersonY thank PersonX")
    assert named != claim_of("Noor lends Tomás her bike", "oWant", "to thank Tomás")


@pytest.mark.parametrize(
    "objects", [("bored", "boring"), ("happy", "not happy"), ("tired", "PersonY is tired"), ("C#", "C")]
)
def test_meaning_is_kept(objects):
    assert len({claim_of("PersonX waits", "xAttr", object_) for object_ in objects}) == 2


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.text(st.sampled_from("ab' -._é中\ud800"), max_size=8), st.sampled_from(["xWant", "IsA", "own"]))
def test_any_text_gets_a_probability(bundled, text, relation):
    (value,) = bundled.critics.critic_of("IsA").plausibility([(text, relation, text)])
    assert value is None if relation == "own" else 0 <= value <= 1


def test_the_bundled_critic_prefers_true_tuples(bundled):
    pairs = [
        (("a goat", "IsA", "an animal"), ("an animal", "IsA", "a goat")),
        (("a kettle", "UsedFor", "boiling water"), ("a kettle", "UsedFor", "writing letters")),
        (("a blanket", "MadeOf", "wool"), ("a blanket", "CapableOf", "wool")),
        (("Sam wins a medal", "xReact", "proud"), ("Sam wins a medal", "xReact", "ashamed")),
        (("Sam wins a medal", "xReact", "happy"), ("Sam wins a medal", "xReact", "a turnip")),
        (("a goat", "IsA", "a mammal"), ("a goat", "IsA", "goats")),
    ]
    values = np.array(bundled.plausibility(chain(*pairs))).reshape(-1, 2)
    assert (values[:, 0] > 0.6).all() and (values[:, 1] < 0.5).all()


def test_the_bundled_critic_agrees_with_float32_and_with_itself_alone(bundled):
    tuples = [(name, "AtLocation", place) for name in ("owl", "an old boot") for place in ("a barn", "sea")]
    together = bundled.plausibility(tuples)
    assert together == [bundled.plausibility([each])[0] for each in tuples]
    assert together == [score.plausibility for score in bundled.score(tuples)]
    assert together == pytest.approx(Critic(precision="exact").plausibility(tuples), abs=0.05)
    assert sum(path.stat().st_size for path in BUNDLED.iterdir()) < 4e6


def test_infer_and_annotate_judge_on_request(bundled, tmp_path):
    import pyarrow.parquet as pq

    (plain,) = bundled.infer(["goat"], ["IsA"])
    (judged,) = bundled.infer(["goat"], ["IsA"], plausibility=True)
    values = bundled.plausibility(("goat", "IsA", each.text) for each in plain.objects)
    assert [each.plausibility for each in judged.objects] == values
    assert "plausibility" not in plain.to_dict()["objects"][0]
    (tmp_path / "in.txt").write_text("goat\n")
    bundled.annotate(
        tmp_path / "in.txt", tmp_path / "out.parquet", relations=["IsA"], min_plausibility=sorted(values)[-2]
    )
    (row,) = pq.read_table(tmp_path / "out.parquet").to_pylist()
    assert sorted(each["plausibility"] for each in row["inferences"]["IsA"]) == sorted(values)[-2:]
    with pytest.raises(GumptionError, match="from 0 to 1"):
        bundled.infer(["goat"], min_plausibility=80)


def model_with(tiny, folder, relations):
    shutil.copytree(tiny("gpt2"), folder)
    content = {"format": 1, "relations": {name: name for name in relations}}
    (folder / "knowledge.json").write_text(json.dumps(content))
    return folder


def test_the_bundled_critic_keeps_off_another_field(tiny, tmp_path, caplog):
    folder = model_with(tiny, tmp_path / "medicine", ["IsA", "treats", "xWant"])
    model = gumption.load(folder)
    assert [model.judges(name) for name in ("isa", "treats", "xWant")] == [False, False, True]
    for _ in range(2):
        assert model.plausibility([("enzyme", "isa", "chemical"), ("a", "treats", "b")]) == [None, None]
    assert caplog.text.count("No plausibility for IsA, treats") == 1
    (kept,) = model.infer(["enzyme"], ["treats"], k=2, max_tokens=2, min_plausibility=1)
    assert len(kept.objects) == 2
    assert gumption.load(folder, critic="bundled").judges("isa")


def test_the_bundled_critic_stands_in_for_standard_relations_and_says_so(tiny, bundled, caplog):
    row = [("goat", "IsA", "animal")]
    assert gumption.load(tiny("gpt2", knowledge=True)).plausibility(row) == bundled.plausibility(row)
    assert caplog.text.count("The bundled critic judges IsA") == 1


def test_threads_share_one_engine(tiny):
    model = gumption.load(tiny("gpt2", knowledge=True), precision="exact")
    with ThreadPoolExecutor(4) as pool:
        assert len({id(engine) for engine in pool.map(lambda _: model.engine(), range(4))}) == 1


phrases = st.lists(st.sampled_from(["ice", "rock", "in", "sun", "fog"]), min_size=1, max_size=4).map(" ".join)
claims = st.lists(st.builds(Claim, phrases, st.sampled_from("RS"), phrases), min_size=1, max_size=20)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(claims, claims)
def test_the_sketch_gives_what_plain_counting_does(tmp_path_factory, graph, asked):
    folder = tmp_path_factory.getbasetemp()
    counts.Counts().including(graph).save(folder)
    sketch = counts.Counts.read(folder)
    plain = Counter(key for claim in graph for group in counts._keys(claim)[:-1] for key in group)
    means = [[np.mean([plain[k].bit_length() for k in group]) for group in counts._keys(c)] for c in asked]
    assert sketch.features(asked)[:, : len(means[0])] == pytest.approx(np.array(means))
    assert sketch.including(graph) is sketch


@pytest.mark.parametrize("labels", [[], JUDGED])
def test_what_calibrates_or_is_excluded_is_never_taught(labels):
    rows = [Triple(*row) for row in GRAPH]
    generator = random.Random(0)
    material = Material.of(rows, labels, excluded=[Triple("The BL", "feels like", "ice.")])
    facts, judged, held = material.split(generator)
    taught = facts.examples(2000, generator) + judged
    true = {each.claim for each in taught if each.true}
    assert {each.true for each in held} == {True, False}
    assert true.isdisjoint(each.claim for each in chain(held, taught) if not each.true)
    barred = {Claim("bl", "feels like", "ice"), *(each.claim for each in held if each.true)}
    assert barred.isdisjoint(each.claim for each in taught)


@pytest.fixture(scope="module")
def own(tiny_encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("own") / "critic"
    train_critic(GRAPH, folder, base=tiny_encoder(), examples=1200)
    return folder


def test_a_critic_learns_from_the_seed_alone(own):
    rows = [("zl", "feels like", "ice"), ("zl", "feels like", "rock"), ("ice", "FeelsLike", "zl")]
    true, *false, unknown = Critic(own).plausibility([*rows, ("zl", "IsA", "ice")])
    assert true > 0.6 and max(false) < 0.4 and unknown is None


def test_judgements_continue_a_critic(own, tmp_path, caplog):
    lines = [f"{t.subject},{t.relation},{t.object},0.5,{str(t.label).lower()}" for t in JUDGED]
    text = "\n".join(["subject,relation,object,plausibility,label", *lines, "bl,seems,hard,0.9,"])
    (tmp_path / "reviewed.csv").write_text(text)
    summary = train_critic([], tmp_path / "next", labels=tmp_path / "reviewed.csv", base=own, passes=8)
    assert summary.relations == ["feels like", "looks like", "seems"] and "Left out 1" in caplog.text
    assert evaluate_critic(JUDGED, critic=tmp_path / "next", dev=JUDGED).accuracy > 0.9


def test_cross_validation_cannot_see_a_subjects_own_labels(tiny_encoder, monkeypatch):
    from gumption.evaluation import critics

    seen, make = [], critics.make_critic

    def watched(material, *arguments, **options):
        seen.append({each.claim.subject for each in material.judged})
        return make(material, *arguments, **options)

    monkeypatch.setattr(critics, "make_critic", watched)
    report = cross_validate_critic(JUDGED, folds=2, labels=JUDGED[:8], base=tiny_encoder(), passes=8)
    assert seen[0].isdisjoint(seen[1]) and len(seen[0] | seen[1]) == len(NAMES)
    assert report.tuples == len(JUDGED) and report.auc_within_relation > 0.8


def test_a_resumed_critic_equals_an_unbroken_one(tiny_encoder, tmp_path, monkeypatch):
    def interrupt(done, total):
        if done == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(fitting, "SAVE_SECONDS", 0)
    options = {"base": tiny_encoder(), "examples": 96}
    train_critic(GRAPH, tmp_path / "whole", **options)
    with pytest.raises(KeyboardInterrupt):
        train_critic(GRAPH, tmp_path / "broken", progress=interrupt, **options)
    with pytest.raises(GumptionError, match="other data or settings"):
        train_critic(GRAPH[1:], tmp_path / "broken", **options)
    steps = []
    train_critic(GRAPH, tmp_path / "broken", progress=lambda done, total: steps.append(done), **options)
    assert steps[0] == 4
    assert Critic(tmp_path / "broken").fingerprint == Critic(tmp_path / "whole").fingerprint


def test_train_puts_a_critic_in_the_model_folder(tiny, tmp_path, caplog):
    caplog.set_level(logging.WARNING)
    false = [Triple("bl", "isa", "ice", label=False)]
    seed = [*GRAPH, *((name, "isa", "rock") for name in NAMES[:5]), *false]
    summary = gumption.train(seed, tmp_path / "model", base=tiny("gpt2"), labels=JUDGED[:2], max_minutes=1e-6)
    assert (summary.critic.steps, summary.critic.relations) == (1, ["IsA", "feels like", "looks like"])
    assert summary.critic.labelled + summary.critic.calibrated_on >= 3
    model = gumption.load(shutil.move(tmp_path / "model", tmp_path / "moved"), precision="exact")
    assert model.critics.critic_of("IsA").folder == tmp_path / "moved" / "critic"
    assert 0 < model.score([("bl", "feels like", "ice")])[0].plausibility < 1
    assert "bundled critic" not in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("critic.json", '{"format": 2}', "Upgrade"),
        ("critic.json", '{"format": 1, "relations": 3}', "list of names"),
        ("counts.safetensors", "<html>", "counts.safetensors is missing or damaged"),
        ("head.safetensors", "<html>", "damaged"),
        ("critic.json", '{"format": 1, "relations": ["feels like"]}', "pairs.safetensors does not fit"),
    ],
)
def test_a_damaged_critic_is_named(own, tmp_path, name, content, message):
    folder = shutil.copytree(own, tmp_path / "critic")
    (folder / name).write_text(content)
    with pytest.raises(GumptionError, match=message):
        Critic(folder).plausibility(GRAPH[:1])


def test_a_critic_leaves_the_random_state_alone(own):
    before = torch.get_rng_state()
    Critic(own).plausibility(GRAPH[:1])
    assert torch.equal(before, torch.get_rng_state())
