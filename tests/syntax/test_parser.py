import json
import random

import pytest

from gumption.errors import GumptionError
from gumption.syntax.evaluating import evaluate_parser
from gumption.syntax.examples import Example, batches_of
from gumption.syntax.parser import Parser
from gumption.syntax.training import train_parser
from gumption.syntax.tree import Tree
from gumption.syntax.words import split_words

TREES = [
    "(ROOT (S (NP (DT The) (NN ice)) (VP (VBD was) (PP (IN like) (NP (NN rock)))) (. .)))",
    "(ROOT (S (NP (NN Rock)) (VP (VBZ is) (ADJP (JJ hard))) (. .)))",
    "(ROOT (NP (JJ cold) (NN ice)))",
]
SENTENCES = [
    "The fog lay over the town like a wet blanket.",
    "“I don’t _like_ it,” said Mr. Pell--and left.",
    "this thing is built like a tank and i love it",
]


@pytest.fixture(scope="module")
def parser():
    return Parser.open(device="cpu")


@pytest.fixture(scope="module")
def treebank(tmp_path_factory):
    path = tmp_path_factory.mktemp("treebank") / "toy.mrg"
    path.write_text("\n".join(TREES * 5))
    return path


def phrases(sentence, tree, label):
    return [sentence[node.start : node.end] for node in tree.walk() if node.label == label]


def test_the_bundled_parser_finds_phrases_in_raw_text(parser):
    fog, speech, review = zip(SENTENCES, parser.parse(SENTENCES), strict=True)
    assert phrases(*fog, "NP") == ["The fog", "the town", "a wet blanket"]
    assert "like a wet blanket" in phrases(*fog, "PP") and "like a tank" in phrases(*review, "PP")
    assert "Mr. Pell" in phrases(*speech, "NP") and "like" in phrases(*speech, "VB")


def test_the_like_of_a_comparison_is_a_preposition(parser):
    trees = parser.parse(["They were like kids in a candy store.", "The fog lay like a wet blanket."])
    assert all("(PP (IN like) (NP" in str(tree) for tree in trees)


def test_a_tree_does_not_depend_on_its_batch(parser):
    assert parser.parse(SENTENCES * 2) == [parser.parse([sentence])[0] for sentence in SENTENCES] * 2


def test_odd_text_keeps_its_words(parser):
    texts = [
        "",
        " _ \n",
        "雨が釘のように降った。",
        "🙂 \ud800 \u0301 [SEP] :)",
        "x" * 5000,
        "zqxjkvwzq " * 130,
    ]
    for text, tree in zip(texts, parser.parse(texts), strict=True):
        assert [(leaf.word, leaf.start, leaf.end) for leaf in tree.leaves()] == split_words(text)
        assert [leaf.word for leaf in Tree.read(str(tree)).leaves()] == [leaf.word for leaf in tree.leaves()]
    with pytest.raises(GumptionError, match="list of sentences"):
        parser.parse("Rain fell.")


def test_a_long_sentence_is_cut_between_clauses(parser):
    sentence = "the wind rose, and the old ship rolled like a log; " * 20
    [tree] = parser.parse([sentence])
    assert [child.leaves()[-1].word for child in tree.children] == [";"] * 3


def test_an_epoch_holds_each_sentence_once():
    examples = [Example.of(Tree.read(text)) for text in TREES * 100]
    batches = batches_of(examples, 40, random.Random(0))
    varied = [example for batch in batches for example in batch]
    assert len(varied) == 300 and all(sum(len(each.words) for each in batch) < 50 for batch in batches)
    assert ["the", "ice", "was", "like", "rock", "."] in [example.words for example in varied]
    assert next(each for each in varied if each.words == ["Rock", "is", "hard"]).spans[0, 3] == ("S",)


def test_train_evaluate_and_parse_commands(run, treebank, tiny_encoder, tmp_path):
    folder = tmp_path / "toy"
    train = "parser", "train", treebank, "--base", tiny_encoder(), "--rank", 4, "-o", folder
    code, out, _ = run(*train, "--epochs", 25, "--dev", treebank, "--json")
    assert code == 0 and json.loads(out)["dev_f1"] == 100
    _, out, _ = run("parser", "evaluate", treebank, "--model", folder, "--apart", "toy", "--json")
    assert [(row["documents"], row["f1"]) for row in map(json.loads, out.splitlines())] == [
        ("all", 100),
        ("toy", 100),
    ]
    _, out, _ = run("parse", "The ice was like rock.", "-", "--model", folder, stdin="\ncold ice\n")
    assert out.splitlines() == [TREES[0], "(ROOT)", TREES[2]]
    _, out, _ = run("parse", "cold  ice", "--model", folder, "--json")
    ice = {"tag": "NN", "word": "ice", "start": 6, "end": 9}
    assert json.loads(out)["tree"]["children"][0]["children"][1] == ice
    code, _, err = run(*train)
    assert code == 2 and "--overwrite" in err
    code, _, err = run(*train, "--overwrite", "--exclude", "fictoin")
    assert code == 2 and "'fictoin'" in err and Parser.open(folder).parse(["ice"])[0].children


def test_a_stopped_run_resumes_to_the_same_weights(treebank, tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setattr("gumption.encoders.fitting.SAVE_SECONDS", 0)
    options = {"base": tiny_encoder(), "rank": 0, "epochs": 3, "extra": [treebank]}
    steps = []

    def stop_once(done, _):
        steps.append(done)
        if steps == [1]:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_parser([treebank], tmp_path / "a", progress=stop_once, **options)
    train_parser([treebank], tmp_path / "a", progress=stop_once, **options)
    train_parser([treebank], tmp_path / "b", **options)
    assert steps == [1, 2, 3] and sorted(path.name for path in tmp_path.iterdir()) == ["a", "b"]
    assert (tmp_path / "a/head.safetensors").read_bytes() == (tmp_path / "b/head.safetensors").read_bytes()
    assert evaluate_parser(Parser.open(tmp_path / "a"), treebank)["all"].sentences == 15


@pytest.mark.parametrize(
    ("settings", "message"),
    [(None, "parser.json is missing"), ('{"format": 2}', "later release"), ("{}", "lists of tags")],
)
def test_a_folder_that_is_no_parser_is_refused(tmp_path, settings, message):
    if settings:
        (tmp_path / "parser.json").write_text(settings)
    with pytest.raises(GumptionError, match=message):
        Parser.open(tmp_path)
