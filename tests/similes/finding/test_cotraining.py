import random
import re
from dataclasses import replace

import pytest

from gumption.errors import GumptionError
from gumption.evaluation.similes import evaluate_detection
from gumption.similes.finding import cotraining
from gumption.similes.finding.cotraining import Course, Recipe, balanced
from gumption.similes.finding.detector import Detectors
from gumption.similes.finding.labels import read_labelled
from gumption.similes.finding.patterns import candidates
from gumption.similes.finding.training import draw_pools, train_detectors
from gumption.text.documents import Document

NOUNS = ["cat", "dog", "cup", "jug", "hat", "pig", "fox", "rat"]


@pytest.fixture
def recipe(tiny_encoder):
    return Recipe(base=str(tiny_encoder()), rounds=2, sample=8, epochs=10, rank=4, rate=0.02, confidence=0.5)


@pytest.fixture
def files(tmp_path):
    """Whatever is like ice is a simile, and whatever is like rock is not."""
    rows = [f"the {noun} is like {word},{int(word == 'ice')}" for noun in NOUNS for word in ("ice", "rock")]
    (tmp_path / "seed.csv").write_text("\n".join(["sentence,label", *rows * 3]))
    text = [
        f"A {noun} was {like}{word}." for noun in NOUNS for word in ("ice", "rock") for like in ("", "like ")
    ]
    (tmp_path / "corpus.txt").write_text(" ".join(text))
    return [tmp_path / "seed.csv"], [tmp_path / "corpus.txt"]


def test_a_stopped_run_resumes_to_the_same_detectors_which_have_learned(files, recipe, tmp_path):
    seeds, corpus = files
    steps, resumed = [], []
    whole = train_detectors(
        seeds, tmp_path / "a", corpus=corpus, recipe=recipe, progress=lambda *s: steps.append(s)
    )
    assert whole.pseudo_labels["like"] > 0 and (whole.rows, whole.unused) == (48, 0)

    def stop(done, total):
        if done > steps[0][1]:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_detectors(seeds, tmp_path / "b", corpus=corpus, recipe=recipe, progress=stop)
    with pytest.raises(GumptionError, match="unfinished run"):
        train_detectors(seeds, tmp_path / "b", corpus=corpus, recipe=replace(recipe, seed=1))
    train_detectors(
        seeds, tmp_path / "b", corpus=corpus, recipe=recipe, progress=lambda *s: resumed.append(s)
    )
    assert len(resumed) == len(steps) - steps[0][1]
    first, second = (Detectors(tmp_path / name, precision="exact") for name in "ab")
    assert first.fingerprint == second.fingerprint
    assert evaluate_detection(read_labelled(seeds), first)[0].f1 == 1


@pytest.mark.parametrize(
    ("method", "teachers"),
    [("co-training", {"like": "be", "be": "like"}), ("self-training", {"like": "like", "be": "be"})],
)
def test_who_labels_each_view(method, teachers, monkeypatch, tmp_path):
    asked = []

    def detector(folder, **_):
        return lambda sample: asked.append((sample[0].pattern, folder.name)) or [0.99, 0.01]

    monkeypatch.setattr(cotraining, "Detector", detector)
    monkeypatch.setattr(Course, "_train", lambda self, name, start, examples: tmp_path / name)
    like, be = candidates("It ran like ice, and the cup was ice.")
    course = Course(Recipe(method=method, rounds=2), tmp_path)
    models, counts = course.run([(like, True)], {"like": [like] * 4, "be": [be] * 4})
    assert asked == [("like", "seed"), ("be", "seed"), *((v, f"{method}-1-{t}") for v, t in teachers.items())]
    assert counts == {"like": 4, "be": 4} and models["be"].name == f"{method}-2-be"


def test_pseudo_labels_are_confident_and_balanced():
    chosen = dict(balanced("abcdefg", [0.95, 0.99, 0.7, 0.1, 0.2, 0.3, 0.4], 0.9, random.Random(0)))
    assert {key for key, label in chosen.items() if label} == {"a", "b"}
    assert len(chosen) == 4 and "c" not in chosen


def test_pools_are_bounded_cover_the_corpus_and_leave_out_the_seed():
    document = Document.of(" ".join(f"Bus {n} ran like a hare." for n in range(400)))
    seed = [(candidates(f"Bus {n} ran like a hare.")[0], True) for n in range(0, 400, 2)]
    pool = draw_pools([document], seed, Recipe(rounds=2, sample=20))["like"]
    numbers = [int(each.sentence.split()[1]) for each in pool]
    assert len(numbers) == 40 and all(n % 2 for n in numbers) and max(numbers) > 300


def test_a_label_speaks_of_the_anchor_that_it_names(tmp_path):
    (path := tmp_path / "rows.tsv").write_text(
        "Label\tAnchor\tText\nyes\t20\tCats like him sleep like logs\n"
    )
    [row] = read_labelled([path])
    assert row.is_simile and [each.start for each in row.candidates] == [20]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("sentence,kind\nlike ice,1\n", "needs the columns"),
        ("sentence,label\nlike ice,maybe\n", "line 2: the label is 'maybe'"),
        ("sentence,label,anchor\nlike ice,1,3\n", "line 2: the anchor '3'"),
        ("sentence,label,pattern\nlike ice,1,than\n", "line 2: the pattern is 'than'"),
        ("sentence,label\nlike ice,1\n", "both similes and literal"),
    ],
)
def test_a_bad_seed_is_refused_and_leaves_nothing(content, message, tmp_path):
    (seed := tmp_path / "seed.csv").write_text(content)
    with pytest.raises(GumptionError, match=re.escape(message)):
        train_detectors([seed], tmp_path / "out", recipe=Recipe(method="supervised"))
    assert list(tmp_path.iterdir()) == [seed]
