import io
import json
import sys
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gumption.cli.app import app
from gumption.errors import GumptionError
from gumption.graph.store import Graph
from gumption.knowledge.annotation import annotate
from gumption.knowledge.reading import reader, run
from gumption.knowledge.reading.story import scenes
from gumption.knowledge.records import Candidate, Inference
from gumption.knowledge.relations import ATOMIC, Relations
from gumption.syntax.parser import Parser
from gumption.syntax.tree import Tree
from gumption.syntax.words import split_words
from gumption.text.documents import Document

STORY = """Dr. Osei opened the door. He picked up a letter. Mary lent him her bike. She smiled.
The kettle boiled. Osei did not sleep. Was the tea cold? Mary washed the mug."""


@pytest.fixture(scope="module")
def parser():
    return Parser.open(device="cpu")


def events(text, parser):
    return [
        event.text for scene in scenes(Document.of(text).sentences(), parser.parse) for event in scene.events
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "The kettle boiled while Ivo hunted for a clean mug.",
            "the kettle boiled|Ivo hunted for a clean mug",
        ),
        ("Tom washed the car and painted the fence.", "Tom washed the car|Tom painted the fence"),
        ("Tom did not eat the soup or drink the tea.", "Tom did not eat the soup|Tom did not drink the tea"),
        ("Mary never locks the door.", "Mary never locks the door"),
        ("Tom, who had missed the bus, bought a bike.", "Tom had missed the bus|Tom bought a bike"),
        ("Mary thinks that Tom stole the cake.", "Mary thinks that Tom stole the cake"),
        ("Did Tom sell the boat? If Mary wins the race, she gets a cup. Close the door.", ""),
        ("Tom met Mary. She gave him a book.", "Tom met Mary|Mary gave Tom a book"),
        ("Tom met John. He bought a book.", "Tom met John|he bought a book"),
        ("Mr. Lee met Mrs. Lee. She sold her car.", "Mr. Lee met Mrs. Lee|Mrs. Lee sold her car"),
        ("A nurse opened the gate. She waved.", "the nurse opened the gate|the nurse waved"),
        ("Tom fell. The dog barked. He wanted food.", "Tom fell|the dog barked|he wanted food"),
        ("Tom bought some apples. They were sour.", "Tom bought some apples"),
        ("Note: Tom sold the boat.", "Tom sold the boat"),
        ("Ann: I owe you a coffee.\nTom: You are late.", "Ann owes Tom a coffee|Ann is late"),
        ("Nurse: You look pale.\nPatient: I hate you.", "Patient looks pale|Patient hates Nurse"),
        ("Helena opened the shop. She lit the oven.", "Helena opened the shop|Helena lit the oven"),
        ("Tom apologised and put on an apron.", "Tom apologised|Tom put on an apron"),
        ("A: I'm tired. B: I like your hat.", "A is tired|B likes A's hat"),
        ("Ann: I like you.\nTom: Hi.\nJo: Hi.", "Ann likes you"),
        (
            "“I sold the boat,” said Tom. “I need money.”\n\n‘You need a job,’ Mary said.\n\n“I have a job.”",
            "Tom sold the boat|Tom needs money|Tom needs a job|Tom has a job",
        ),
    ],
)
def test_events(text, expected, parser):
    assert "|".join(events(text, parser)) == expected


WORDS = [
    "Tom",
    "she",
    "her",
    "I",
    "they",
    "'s",
    "was",
    "said",
    "not",
    "the",
    "nurse",
    "mug",
    "and",
    "if",
    ",",
    "who",
]
TAGS = ["NNP", "PRP", "PRP$", "POS", "VBD", "VBG", "MD", "RB", "DT", "NN", "NNS", "CC", "IN", ",", "``"]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=9), st.randoms(use_true_random=True))
def test_any_tree_gives_events_without_placeholders(words, random):
    def grown(leaves):
        if len(leaves) == 1 and random.random() < 0.6:
            return leaves[0]
        cuts = [0, *(n for n in range(1, len(leaves)) if random.random() < 0.4), len(leaves)]
        label = random.choice(["S", "S", "NP", "NP", "VP", "VP", "PP", "SBAR", "PRN"])
        return Tree.phrase(label, [grown(leaves[a:b]) for a, b in pairwise(cuts)])

    def parse(texts):
        tagged = [[Tree(random.choice(TAGS), (), *word) for word in split_words(text)] for text in texts]
        return [Tree.phrase("ROOT", [grown(leaves)] if leaves else []) for leaves in tagged]

    for _ in range(10):
        for scene in scenes(Document.of(" ".join(words)).sentences(), parse):
            assert all(event.text.strip() and "Person" not in event.text for event in scene.events)


class Model:
    """Gives every question the same five answers, of which only the first two are fit to keep."""

    name, fingerprint, critic_fingerprint = "fake", "one", "one"
    relations = Relations([*ATOMIC, "Causes", "UsedFor", "MadeOf"])

    def __init__(self):
        self.asked = []

    def resolve(self, relations):
        return list(map(self.relations.resolve, relations or ["xWant"]))

    def infer(self, subjects, relations, *, k):
        self.asked += [(subject, relation) for subject in subjects for relation in relations]
        texts = ("to thank PersonY", "wring his hands", "off the topic", "fly to the moon", "often")
        objects = tuple(Candidate(text, 0.2) for text in texts)
        return [Inference(subject, relation, objects, 0.0) for subject in subjects for relation in relations]

    def plausibility(self, tuples):
        return [0.05 if "moon" in object_ else 0.95 for _, _, object_ in tuples]


@pytest.fixture
def quick(monkeypatch, tmp_path, parser):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Parser, "open", lambda *_, **__: parser)
    monkeypatch.setattr(
        reader, "Relevance", lambda **_: lambda pairs: [0.5 * ("topic" not in a) for a, _ in pairs]
    )
    (tmp_path / "story.txt").write_text(STORY)


def dump(path):
    graph = Graph.open(path)
    return [(edge, graph.evidence(edge)) for edge in graph.edges(rejected=True)]


def test_a_story_becomes_a_graph_that_points_back_at_it(quick):
    model = Model()
    summary = run.read(["story.txt", "story.txt", "gone.txt"], "a.kb", model=model, k=3)
    assert (summary.sentences, summary.documents, summary.duplicates) == (8, 1, 1)
    assert summary.unreadable == ["gone.txt"]
    graph = Graph.open("a.kb")
    lent = "Mary lent Dr. Osei her bike"
    assert {edge.object for edge in graph.query("Dr. Osei", "TakesPartIn")} == {
        "Dr. Osei opened the door", "Dr. Osei picked up a letter", lent, "Dr. Osei did not sleep",
    }  # fmt: skip
    assert [edge.object for edge in graph.query(lent, "Involves")] == ["bike"]
    assert "to thank Dr. Osei" in [edge.object for edge in graph.query(lent, "xWant")]
    assert [edge.object for edge in graph.query("Mary smiled", "xWant")] == ["wring her hands"]
    assert {edge.object for edge in graph.query("Mary smiled", "xWant", rejected=True)} == {
        "wring her hands", "fly to the moon",
    }  # fmt: skip
    for edge, evidence in dump("a.kb"):
        assert edge.extras["sentence"] in [STORY[each.start : each.end] for each in evidence]

    def relations(subject):
        return {relation for asked, relation in model.asked if asked == subject}

    assert relations("PersonX lent PersonY her bike") == set(ATOMIC)
    assert relations("PersonX smiled") == {name for name in ATOMIC if name[0] == "x"}
    assert relations("PersonX did not sleep") == {"xAttr", "xEffect", "xReact", "xWant"}
    assert (relations("the kettle boiled"), relations("tea")) == ({"Causes"}, {"UsedFor"})


@pytest.mark.parametrize("stop", [3, 9])
def test_an_interrupted_run_carries_on_to_the_same_graph(stop, quick, monkeypatch, tmp_path):
    (tmp_path / "more.txt").write_text("Ann sold a lamp. She bought a rug. She fed the cat.")
    inputs = ["story.txt", "more.txt"]
    run.read(inputs, "whole.kb", model=Model())
    monkeypatch.setattr(run, "BATCH_SENTENCES", 3)

    def interrupt(done, total):
        if done == stop:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run.read(inputs, "parts.kb", model=Model(), progress=interrupt)
    with pytest.raises(GumptionError, match="k was 2 and is now 1"):
        run.read(inputs, "parts.kb", model=Model(), k=1)
    model, steps = Model(), []
    run.read(inputs, "parts.kb", model=model, progress=lambda *step: steps.append(step))
    assert (steps[0], steps[-1]) == ((stop, 11), (11, 11))
    assert not any("door" in subject for subject, _ in model.asked)
    assert dump("parts.kb") == dump("whole.kb")
    with pytest.raises(GumptionError, match="exists"):
        run.read(inputs, "parts.kb", model=model)


def test_no_text_writes_nothing(quick, tmp_path):
    (tmp_path / "blank.txt").write_text("\n* * *\n")
    with pytest.raises(GumptionError, match=r"no text in blank\.txt"):
        run.read("blank.txt", "a.kb", model=Model())
    assert not (tmp_path / "a.kb").exists()


@pytest.mark.parametrize("output", ["out.jsonl", "out.parquet"])
def test_annotate_reads_cells_sentence_by_sentence(output, quick, tmp_path):
    import pyarrow.parquet as pq

    cells = [STORY.replace("\n", "\r\n"), "", "She smiled."]
    (tmp_path / "in.jsonl").write_text("\n".join(json.dumps({"text": cell}) for cell in cells))
    annotate(Model(), "in.jsonl", output, sentences=True, relations=["xWant"])
    with (tmp_path / output).open("rb") as file:
        rows = list(map(json.loads, file)) if "json" in output else pq.read_table(file).to_pylist()
    story, blank, other = (row["sentences"] for row in rows)
    assert [cells[0][each["start"] : each["end"]] for each in story] == [each["text"] for each in story]
    assert (len(story), blank) == (8, [])
    assert [story[3]["events"][0]["people"], other[0]["events"][0]["people"]] == [["Mary"], []]
    assert [each["text"] for each in story[3]["events"][0]["inferences"]["xWant"]] == ["wring her hands"]
    with pytest.raises(GumptionError, match="--raw"):
        annotate(Model(), "in.jsonl", "raw.jsonl", sentences=True, raw=True)


def test_the_command_with_the_bundled_models(tmp_path, monkeypatch, capsys, bundled, parser):
    monkeypatch.setattr("gumption.knowledge.model.load", lambda *_, **__: bundled)
    monkeypatch.setattr(Parser, "open", lambda *_, **__: parser)
    text = b"The kettle boiled while Ivo hunted for a clean mug."
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text)))
    app(["read", "-", "-o", str(path := tmp_path / "a.kb"), "-r", "UsedFor", "--json"], standalone_mode=False)
    assert json.loads(capsys.readouterr().out)["sentences"] == 1
    best = Graph.open(path).query("kettle", "UsedFor")[0]
    assert "water" in best.object
    assert best.extras["relevance"] > 0.3
    assert best.extras["sentence"] == text.decode()
