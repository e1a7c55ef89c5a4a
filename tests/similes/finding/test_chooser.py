import json
import random
import shutil

import pytest

from gumption.errors import GumptionError
from gumption.similes.finding.chooser import Chooser
from gumption.similes.finding.choosing import Question, fit, train_chooser
from gumption.similes.finding.components import components
from gumption.similes.finding.layout import BUNDLED
from gumption.similes.finding.patterns import candidates
from gumption.syntax.tree import Tree


def parse(sentences):
    """For sentences of the form "SUBJECT hit OBJECT like hail"."""
    shape = "(ROOT (S (NP (NN {})) (VP (VBD {}) (NP (NN {})) (PP (IN {}) (NP (NN {}))))))"
    return [Tree.read(shape.format(*sentence.split())) for sentence in sentences]


def topic(sentence, chooser):
    return components(candidates(sentence)[0], *parse([sentence]), chooser=chooser).topic.text


@pytest.fixture
def folder(tmp_path):
    shutil.copy(BUNDLED / "detectors.json", tmp_path)
    rows = [f"rain{n} hit roof{n} like hail,roof{n}" for n in range(100)]
    (tmp_path / "gold.csv").write_text("\n".join(["sentence,topic", *rows, "it hit me like hail,the news"]))
    return tmp_path


def test_a_chooser_learns_where_the_labels_differ_from_the_rules(folder):
    assert Chooser.open(folder) == Chooser.open()
    summary = train_chooser([folder / "gold.csv"], folder, parse)
    assert (summary.rows, summary.unused, summary.rules, summary.chooser) == (101, 1, 0, 1)
    chosen = [
        topic("wind hit glass like hail", each) for each in (None, Chooser.open(), Chooser.open(folder))
    ]
    assert chosen == ["wind", "wind", "glass"]
    assert Chooser.open(folder).fingerprint != Chooser.open().fingerprint
    with pytest.raises(GumptionError, match="--overwrite"):
        train_chooser([folder / "gold.csv"], folder, parse)


def test_the_weights_give_the_odds_of_the_labels():
    chance = random.Random(0)
    answers = [chance.random() < 0.75 for _ in range(4000)]
    weights = fit([Question([["a"], ["b"]], [first, not first]) for first in answers]).weights
    assert weights["a"] - weights["b"] == pytest.approx(1.1, abs=0.1)  # log 3


def test_too_few_rows_and_a_wrong_folder_are_refused(folder):
    (folder / "few.csv").write_text("sentence,topic\nrain hit roof like hail,rain\n")
    with pytest.raises(GumptionError, match="there are 1"):
        train_chooser([folder / "few.csv"], folder, parse)
    with pytest.raises(GumptionError, match="holds no detectors"):
        train_chooser([folder / "gold.csv"], folder / "missing", parse)
    assert not (folder / "topics.json").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [({"format": 2}, "later release"), ({"format": 1, "weights": {"none": "x"}}, "a number for each")],
)
def test_a_damaged_or_later_chooser_is_named(folder, content, message):
    (folder / "topics.json").write_text(json.dumps(content))
    with pytest.raises(GumptionError, match=message):
        Chooser.open(folder)
