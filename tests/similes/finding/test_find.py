import json

import pytest

from gumption.errors import GumptionError
from gumption.similes.finding.finder import Finder
from gumption.similes.finding.patterns import PATTERNS, candidates

SIMILES = {
    "They were like kids in a candy store.": ("like", "They", "kids in a candy store", None),
    "I like how the kettle howls like a wolf.": ("like", "the kettle", "a wolf", None),
    "By dusk the pond was as hard as iron.": ("as", "the pond", "iron", "hard"),
    "His fingers, cold as ice, found the latch.": ("as", "His fingers", "ice", "cold"),
    "The sauce was thick as glue.": ("as", "The sauce", "glue", "thick"),
    "She read on, her face glowing like a lantern.": ("like", "her face", "a lantern", None),
    "Her voice was velvet.": ("be", "Her voice", "velvet", None),
}
LITERAL = [
    "I like it.",
    "It looks like rain.",
    "We sell tools like hammers.",
    "It is just like my old one.",
    "He is as tall as his brother.",
    "Her uncle was a dentist.",
    "Round her throat was a collar of sapphires.",
    "I know nothing so slow as the timber trade.",
    "小李错过了火车",
    "",
]


@pytest.fixture(scope="module")
def finder():
    return Finder.open(patterns=PATTERNS, device="cpu")


@pytest.fixture
def opened(finder, monkeypatch):
    """Commands use the models that are already loaded."""
    monkeypatch.setattr("gumption.similes.finding.finder.Detectors", lambda *_, **__: finder.detectors)
    monkeypatch.setattr("gumption.similes.finding.detector.Detectors", lambda *_, **__: finder.detectors)
    monkeypatch.setattr("gumption.similes.finding.finder.Parser.open", lambda *_, **__: finder.parser)


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def test_the_bundled_models_tell_similes_from_their_look_alikes(finder):
    found = [(s.pattern, s.topic.text, s.vehicle.text, s.property) for [s] in finder.find(list(SIMILES))]
    assert found == list(SIMILES.values())
    assert finder.find(LITERAL) == [[]] * len(LITERAL)


def test_results_do_not_depend_on_the_batch(finder):
    sentences = [*SIMILES, *LITERAL, "On and on " * 40 + "it rolled like a drum."]
    assert finder.find(sentences, rejected=True) == [finder.find([s], rejected=True)[0] for s in sentences]


def test_int8_agrees_with_float32(finder):
    asked = [each for sentence in [*SIMILES, *LITERAL] for each in candidates(sentence, ["like", "as"])]
    exact = type(finder.detectors)(precision="exact", device="cpu")
    assert finder.detectors(asked) == pytest.approx(exact(asked), abs=0.05)


def test_analyse_asks_no_detector_and_settings_change_the_fingerprint(finder):
    [[simile]] = finder.analyse(["The phone is just like my old one."])
    assert (simile.topic.text, simile.vehicle.text) == ("The phone", "my old one")
    others = [
        Finder(finder.detectors, finder.parser, **each) for each in ({"patterns": ["be"]}, {"threshold": 0.3})
    ]
    assert len({each.fingerprint for each in (finder, *others)}) == 3
    with pytest.raises(GumptionError, match="list of sentences"):
        finder.find("It ran like a hare.")


def test_find_gives_offsets_into_sentences_and_documents(run, opened, tmp_path):
    text = "Dr. Osei liked it. The _old_ boiler roared\nlike a lion.\n"
    (tmp_path / "story.txt").write_text(text)
    code, out, _ = run("similes", "find", "story.txt", "--json")
    [found] = records(out)
    assert code == 0 and text[found["start"] : found["end"]] == "The _old_ boiler roared\nlike a lion."
    cut = [found["sentence"][found[f"{n}_start"] : found[f"{n}_end"]] for n in ("topic", "anchor", "vehicle")]
    assert cut == [found["topic"], "like", found["vehicle"]] == ["The _old_ boiler", "like", "a lion"]
    assert "[like] a lion" in run("similes", "find", "story.txt")[1]


def test_every_line_gets_a_verdict(run, opened):
    lines = "I like how the kettle howls like a wolf.\n\nNothing here.\nIt looks like rain.\n"
    _, out, _ = run("similes", "find", "-", "--lines", "--all", "--json", stdin=lines)
    verdicts = [(each["line"], each["pattern"], each["is_simile"]) for each in records(out)]
    assert verdicts == [(1, "like", False), (1, "like", True), (3, None, False), (4, "like", False)]


def test_the_evaluation_commands(run, opened, tmp_path):
    rows = ["The kettle howls like a wolf,1", "It sank like a stone,0", "I like it,0", "No anchor,1"]
    (tmp_path / "labels.csv").write_text("\n".join(["sentence,label", *rows]))
    [scores] = records(run("similes", "evaluate-detection", "labels.csv", "--json")[1])
    assert (scores["rows"], scores["precision"], scores["recall"], scores["f1"]) == (4, 0.5, 0.5, 0.5)
    gold = ["The old kettle howls like a wolf,kettle,wolf", "It sank like a stone,the boat,a brick"]
    (tmp_path / "gold.csv").write_text("\n".join(["sentence,topic,vehicle", *gold]))
    [scores] = records(run("similes", "evaluate-components", "gold.csv", "--json")[1])
    assert list(scores.values()) == [2, 1, 1, 0, 0.5, 0.5]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["find", "-", "-p", "than"], "no pattern 'than'"),
        (["find", "-", "--threshold", "7"], "a probability"),
        (["find", "missing.txt"], "missing.txt"),
        (["train", "seed.csv", "-o", "out"], "needs unlabelled text"),
        (["train", "seed.csv", "-o", "out", "--threshold", "be"], "PATTERN=P"),
        (["train", "seed.csv", "-o", "out", "--rounds", "0"], "rounds must be at least 1"),
    ],
)
def test_mistakes_get_one_message(run, opened, arguments, message):
    code, out, err = run("similes", *arguments)
    assert (code, out) == (2, "") and message in err
