import json
import math
import os
import shutil
import subprocess
import sys
from functools import partial

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import load_file

import gumption
from gumption import GumptionError, Triple
from gumption.knowledge.training.recipe import Recipe, read_recipe, recipes
from gumption.knowledge.training.seeds import split
from gumption.knowledge.training.vocabulary import words_of
from gumption.lm import fitting

FOODS = "sourdough toast scone bagel muffin crumpet baguette roll pancake waffle biscuit brioche".split()  # noqa: SIM905
KINDS = ["", "warm ", "fresh ", "plain ", "rye "]
PAIRINGS = [(kind + food, "PairsWith", "butter") for food in FOODS for kind in KINDS]
SEED = PAIRINGS + [(food, "Is_kept_in", "a tin") for food in FOODS]
QUICK = {"epochs": 12, "learning_rate": 0.01}
train = partial(gumption.train, critic=False)


def weights(folder):
    return load_file(next(folder.glob("*model.safetensors")))


def best(folder, subject, relation):
    return gumption.load(folder, precision="exact").infer([subject], [relation], k=1)[0].objects[0].text


@pytest.fixture
def seed(tmp_path):
    path = tmp_path / "seed.tsv"
    path.write_text("".join("\t".join(row) + "\n" for row in SEED))
    return path


def test_sixty_tuples_teach_the_bundled_model_a_relation_and_it_keeps_its_own(tmp_path, exact):
    from peft import AutoPeftModelForCausalLM

    summary = train(PAIRINGS, tmp_path / "model", settings={"epochs": 1})
    assert (summary.tuples, summary.dev_tuples, summary.relations) == (57, 3, 44)
    model = gumption.load(shutil.move(tmp_path / "model", tmp_path / "moved"), precision="exact")
    found = {i.relation: i.objects[0].text for i in model.infer(["focaccia", "mango"], k=1)}
    assert (found["PairsWith"], found["IsA"]) == ("butter", "fruit")
    ids = torch.tensor([[93, 6446, 198, 271, 253, 42, 4354, 198]])  # mango, IsA, fruit
    logits = AutoPeftModelForCausalLM.from_pretrained(tmp_path / "moved", dtype=torch.float32)(ids).logits[0]
    by_peft = logits.log_softmax(-1)[[5, 6], [4354, 198]].sum().item()
    assert model.score([("mango", "IsA", "fruit")])[0].log_probability == pytest.approx(by_peft, abs=1e-3)


@pytest.mark.parametrize(
    ("family", "adapter"),
    [("gpt1", False), ("gpt2", True), ("llama", False), ("neox", False), ("t5", False), ("bart", False)],
)
def test_any_base_learns_and_needs_nothing_else_afterwards(tiny, seed, tmp_path, family, adapter):
    base = shutil.copytree(tiny(family), tmp_path / "base")
    train(seed, tmp_path / "model", base=base, settings=QUICK | {"adapter": adapter})
    seed.unlink()
    shutil.rmtree(base)
    moved = shutil.move(tmp_path / "model", tmp_path / "moved")
    assert (best(moved, "toast", "pairs with"), best(moved, "toast", "Is_kept_in")) == ("butter", "a tin")
    assert [path.name for path in tmp_path.iterdir()] == ["moved"]
    assert (
        "seed.tsv" in (moved / "README.md").read_text()
        and str(tmp_path) not in (moved / "README.md").read_text()
    )


class Interrupted(Exception):
    pass


def interrupt_at(step):
    def progress(done, total):
        if done == step:
            raise Interrupted

    return progress


def test_a_resumed_run_equals_an_unbroken_one(tiny, seed, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "SAVE_SECONDS", 0)
    options = {"base": tiny("llama"), "settings": {"epochs": 3}}
    train(seed, tmp_path / "whole", **options)
    with pytest.raises(Interrupted):
        train(seed, tmp_path / "broken", progress=interrupt_at(9), **options)
    with pytest.raises(GumptionError, match="other data or settings"):
        train(seed, tmp_path / "broken", base=tiny("llama"), settings={"epochs": 4})
    steps = []
    train(seed, tmp_path / "broken", progress=lambda done, total: steps.append(done), **options)
    assert steps[0] > 1
    torch.testing.assert_close(weights(tmp_path / "broken"), weights(tmp_path / "whole"))


def test_it_resumes_after_kill_9(tiny, seed, tmp_path):
    script = f"""import os, gumption, gumption.lm.fitting as f
f.SAVE_SECONDS = 0
gumption.train({str(seed)!r}, {str(tmp_path / "model")!r}, base={str(tiny("gpt2"))!r},
               critic=False, progress=lambda done, total: done == 5 and os.kill(os.getpid(), 9))"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    steps = []
    train(seed, tmp_path / "model", base=tiny("gpt2"), progress=lambda done, total: steps.append(done))
    assert 1 < steps[0] <= 6 and sorted(path.name for path in tmp_path.iterdir()) == ["model", "seed.tsv"]


def test_two_processes_train_the_model_that_one_does(tiny, seed, tmp_path):
    import socket

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launch = [
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
    command = [
        "-m",
        "gumption",
        "train",
        seed,
        "-o",
        tmp_path / "two",
        "--base",
        tiny("llama"),
        "--device=cpu",
    ]
    command += ["--epochs=2", "--set=dropout=0", "--no-critic", "--json"]
    environment = os.environ | ({"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {})
    summary = json.loads(
        subprocess.check_output([sys.executable, *launch, *command], env=environment, timeout=120)
    )
    alone = train(
        seed, tmp_path / "one", base=tiny("llama"), device="cpu", settings={"epochs": 2, "dropout": 0}
    )
    assert summary["steps"] == alone.steps
    torch.testing.assert_close(weights(tmp_path / "two"), weights(tmp_path / "one"), atol=1e-4, rtol=1e-3)


def test_nothing_is_overwritten_unasked(tiny, seed, tmp_path):
    options = {"base": tiny("gpt2"), "settings": {"steps": 1}}
    train(seed, tmp_path / "model", **options)
    with pytest.raises(GumptionError, match="--overwrite"):
        train(seed, tmp_path / "model", **options)
    with pytest.raises(GumptionError, match="is not a model"):
        train(seed, tmp_path, overwrite=True, **options)
    with pytest.raises(GumptionError, match="would delete"):
        train(shutil.copy(seed, tmp_path / "model"), tmp_path / "model", overwrite=True, **options)
    assert train(seed, tmp_path / "model", overwrite=True, **options).steps == 1


def test_early_stopping_keeps_the_best_weights(tiny, tmp_path):
    dev = [("toast", "PairsWith", "the dog")]
    changes = {"epochs": 99, "learning_rate": 0.02, "evaluate_every": 2, "patience": 2, "adapter": False}
    summary = train(PAIRINGS, tmp_path / "model", dev=dev, base=tiny("gpt2"), settings=changes)
    (score,) = gumption.load(tmp_path / "model", precision="exact").score(dev)
    curve = [float(line.split(",")[-1]) for line in (tmp_path / "model" / "loss.csv").read_text().split()[1:]]
    assert summary.stopped == "no progress on dev" and min(curve) < curve[-1]
    assert -score.log_probability / score.tokens == pytest.approx(min(curve), abs=1e-3)
    assert math.log(summary.dev_perplexity) == pytest.approx(min(curve), abs=1e-3)


def test_a_time_limit_still_gives_a_model(tiny, tmp_path):
    summary = train(SEED, tmp_path / "model", base=tiny("gpt2"), max_minutes=1e-6)
    assert (summary.stopped, summary.steps) == ("out of time", 1)
    assert gumption.load(tmp_path / "model").relations.names == ("PairsWith", "Is_kept_in")


@pytest.mark.parametrize("name", [name for name in recipes() if read_recipe(name, {}).base])
def test_every_recipe_learns(tiny, tmp_path, name):
    relations = ["xIntent", "xNeed", "xAttr", "xEffect", "xReact", "xWant", "oEffect", "oReact", "oWant"]
    rows = [(f"PersonX eats {food}", relation, "happy") for food in FOODS for relation in relations]
    changes = {"steps": 6, "learning_rate": 0.02, "fraction": 1, "evaluate_every": 6, "adapter": False}
    train(rows, tmp_path / "model", base=tiny("gpt1"), recipe=name, settings=changes)
    scores = gumption.load(tmp_path / "model", precision="exact").score(
        [("PersonX eats", r, "happy") for r in ("xNeed", "oWant")]
    )
    assert min(score.log_probability for score in scores) > -6  # untrained, it is about -12


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 30), st.sampled_from("RRRRS")), min_size=1, max_size=120))
def test_held_out_subjects_are_whole_and_no_relation_is_lost(pairs):
    triples = [
        Triple(str(subject), relation, str(number)) for number, (subject, relation) in enumerate(pairs)
    ]
    kept, dev = split(triples, None, Recipe())
    assert sorted(kept + dev, key=lambda triple: int(triple.object)) == triples
    assert not {t.subject for t in kept} & {t.subject for t in dev}
    assert {t.relation for t in kept} == {t.relation for t in triples}


def test_false_tuples_are_not_learned(tiny, tmp_path):
    with pytest.raises(GumptionError, match="no tuples"):
        train([Triple("cat", "IsA", "spoon", label=False)], tmp_path / "model", base=tiny("gpt2"))


def test_relation_names_become_words():
    names = ["PairsWith", "part_of", "/r/NotHasA", "hasDNAType", "xWant"]
    assert list(map(words_of, names)) == ["pairs with", "part of", "not has a", "has dna type", "X wants"]


def test_a_handful_of_held_out_tuples_does_not_end_the_run(tiny, tmp_path):
    rows = [(f"food {number}", "PairsWith", f"drink {number}") for number in range(20)]
    changes = {"epochs": 40, "learning_rate": 0.02, "evaluate_every": 1, "adapter": False}
    summary = train(rows, tmp_path / "model", base=tiny("gpt2"), settings=changes)
    last = float((tmp_path / "model" / "loss.csv").read_text().split(",")[-1])
    assert summary.stopped == "finished" and math.log(summary.dev_perplexity) == pytest.approx(last, abs=1e-3)
