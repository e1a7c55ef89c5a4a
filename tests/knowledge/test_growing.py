"""Run as a script, this grows a graph and dies on the way, as its arguments say."""

import io
import os
import resource
import signal
import subprocess
import sys
import zlib

import pytest

from gumption.errors import GumptionError
from gumption.graph.store import Graph
from gumption.graph.triples import Triple
from gumption.knowledge.growing import run
from gumption.knowledge.growing.agenda import Agenda
from gumption.knowledge.growing.run import grow
from gumption.knowledge.records import Candidate, Inference
from gumption.knowledge.relations import Relations

NOUNS = "otter lamp barn spoon kite pebble wagon apron tulip flute ladder onion".split()  # noqa: SIM905


class Scripted:
    """A model that gives the answers it was handed, as {(subject, relation): {object: plausibility}}."""

    name, fingerprint, critic_fingerprint = "scripted", "model", "critic"
    relations = Relations(["IsA", "HasProperty", "MadeOf", "HasPrerequisite", "xWant", "xReact", "oWant"])

    def __init__(self, answers=None):
        self.answers, self.asked = answers or {}, []

    def answer(self, subject, relation):
        return self.answers.get((subject, relation), {})

    def infer(self, subjects, relations, *, k):
        self.asked += [(subject, relation) for subject in subjects for relation in relations]
        return [
            Inference(
                s,
                r,
                tuple(Candidate(o, 0.25) for o in self.answer(s, r)),
                0.9 * (r == "oWant" and "alone" in s),
            )
            for s in subjects
            for r in relations
        ]

    def plausibility(self, tuples):
        return [self.answer(subject, relation)[object_] for subject, relation, object_ in tuples]

    def subjects(self):
        return list(dict.fromkeys(subject for subject, _ in self.asked))


class Endless(Scripted):
    def answer(self, subject, relation):
        codes = [zlib.crc32(f"{subject} {relation} {n}".encode()) for n in range(4)]
        return {
            f"{NOUNS[c % 12]} {NOUNS[c // 12 % 12]}{'s' * (c % 5 == 0)}": 0.5 + c % 50 / 100 for c in codes
        }


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.kb"


def described(path):
    return {
        (e.subject, e.relation, e.object): (e.origin, e.status, e.hop)
        for e in Graph.open(path).edges(rejected=True)
    }


def test_edges_are_linked_marked_and_sifted(out):
    answers = {
        "animals": 0.9,
        "a pet": 0.9,
        "retriever": 0.9,
        "fish": 0.9,
        "good boy": 0.85,
        "very good boy": 0.9,
    }
    model = Scripted(
        {
            ("golden retriever", "IsA"): answers | {"kind of": 0.9, "car": 0.1},
            ("cat", "IsA"): {"good boys": None},
            ("cat", "MadeOf"): {"glass": 0.2},
        }
    )
    seeds = [
        ("golden retriever", "IsA", "pet"),
        ("golden retriever", "NotIsA", "fish"),
        ("cat", "IsA", "an animal"),
    ]
    summary = grow([*seeds, Triple("glasses", "IsA", "cat", label=False)], out, model=model)
    assert {key: value for key, value in described(out).items() if value[0] != "seed"} == {
        ("golden retriever", "IsA", "an animal"): ("new_edge", "kept", 1),
        ("golden retriever", "IsA", "good boy"): ("new_node", "kept", 1),
        ("golden retriever", "IsA", "car"): ("new_node", "rejected", 1),
        ("cat", "IsA", "good boy"): ("new_node", "unjudged", 1),
        ("cat", "MadeOf", "glass"): ("new_node", "rejected", 1),
    }
    assert summary.dropped == dict.fromkeys(
        ("contradicts a seed", "duplicate", "known", "malformed", "tautology"), 1
    )
    assert (summary.asked, summary.kept, summary.unjudged, summary.new_nodes) == (2, 5, 1, 1)
    (edge,) = Graph.open(out).query(object="car", rejected=True)
    assert (edge.plausibility, edge.probability, edge.model.split("@")[0]) == (0.1, 0.25, "scripted")


def test_unlikely_answers_are_not_judged_but_for_the_best(out):
    model = Scripted({("otter", "IsA"): {"animal": 0.9, "swimmer": 0.9}})
    assert grow(["otter"], out, model=model, min_probability=0.3).dropped == {"unlikely": 1}
    assert list(described(out)) == [("otter", "IsA", "animal")]


def test_only_fitting_relations_are_asked(out):
    model = Scripted({("PersonX naps alone", "oWant"): {"to wake PersonX": 0.9}})
    summary = grow(["teapot", "green", "mend a fence", "PersonX naps alone", "old women"], out, model=model)
    asked = {subject: [r for s, r in model.asked if s == subject] for subject in model.subjects()}
    assert list(asked.values()) == [
        ["IsA", "HasProperty", "MadeOf"],
        ["IsA"],
        ["HasPrerequisite"],
        ["xReact", "xWant", "oWant"],
        ["IsA", "HasProperty"],
    ]
    assert summary.dropped == {"no answer": 1}
    grow(["teapot", "Sam naps"], out, model=(model := Scripted()), relations=["isa", "xWant"], overwrite=True)
    assert model.asked == [("teapot", "IsA"), ("Sam naps", "xWant")]


def test_hops_follow_the_best_subjects_within_the_budget(out):
    model = Scripted(
        {
            ("teapot", "IsA"): {"gift": 0.86, "vessel": 0.9, "your friend": 0.99, "car": 0.5},
            ("teapot", "HasProperty"): {"round": 0.99},
            ("Sam misses the bus", "xWant"): {"to go home": 0.95},
            ("Sam misses the bus", "xReact"): {"cross": 0.99},
            ("PersonX goes home", "xReact"): {"safe": 0.9},
        }
    )
    grow(["teapot", "Sam misses the bus"], out, model=model, hops=2, budget=2)
    assert model.subjects()[2:] == ["PersonX goes home", "vessel"]
    (route,) = Graph.open(out).paths("Sam misses the bus", "safe", directed=True)
    assert [(e.relation, e.hop) for e in route.edges] == [("xWant", 1), ("AsEvent", 1), ("xReact", 2)]


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("list.txt", "\ufeffteapot\r\n\r\nAfter work, Sam naps, then eats\r\nteapot\r\n", {}),
        ("list.csv", 'Term\nteapot\n"After work, Sam naps, then eats"\n', {}),
        ("list.csv", 'teapot,\n"After work, Sam naps, then eats",\n', {}),
        ("list.tsv", "teapot\nAfter work, Sam naps, then eats\n", {}),
        ("list.jsonl", '{"text": "teapot"}\n{"text": "After work, Sam naps, then eats"}\n', {}),
        ("table.csv", "id;Thing\n1;teapot\n2;After work, Sam naps, then eats\n", {"column": "thing"}),
        ("graph.txt", "IsA\tteapot\tpot\nCauses\tAfter work, Sam naps, then eats\trest\n", {}),
        ("-", "teapot\nAfter work, Sam naps, then eats\n", {}),
    ],
)
def test_seeds_come_in_many_forms(out, monkeypatch, name, content, options):
    monkeypatch.chdir(out.parent)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    out.with_name(name.replace("-", "unused")).write_text(content, newline="")
    grow(name, out, model=(model := Scripted()), **options)
    assert model.subjects() == ["teapot", "After work, Sam naps, then eats"]


def test_a_knowledge_base_as_seed_keeps_its_scores_and_labels(out):
    model, first = Scripted({("otter", "IsA"): {"animal": 0.9, "car": 0.9}}), out.with_name("first.kb")
    grow(["otter"], first, model=model)
    Graph.open(first).label([Triple("otter", "IsA", "car", label=False)])
    assert grow(first, out, model=model).dropped == {"known": 2}
    assert described(out) == described(first)


def test_bad_input_harms_nothing(out):
    grow(["otter"], out, model=Endless())
    before = out.read_bytes()
    (table := out.with_name("table.csv")).write_text("id,thing\n1,otter\n")
    (broken := out.with_name("broken.tsv")).write_text("a\tIsA\tb\n" * 200 + "short\n")
    for seed, options, message in [
        (["otter"], {"overwrite": False}, "exists; pass --overwrite"),
        ([" "], {}, "no seeds"),
        ([("a", "b")], {}, "three strings"),
        (table, {}, "--column"),
        (broken, {}, "line 201"),
        (out, {}, "also the input"),
        (["otter"], {"relations": ["IsAn"]}, "Unknown relation"),
        (["otter"], {"hops": 0}, "hops must"),
        (["otter"], {"min_plausibility": 80}, "from 0 to 1"),
    ]:
        with pytest.raises(GumptionError, match=message):
            grow(seed, out, model=Endless(), **{"overwrite": True} | options)
    assert out.read_bytes() == before


def grow_endless(path, seeds=NOUNS, **options):
    model = Endless()
    return grow(seeds, path, model=model, **{"hops": 3, "budget": 40} | options), model


def die(path, how):
    run.BATCH_SUBJECTS, follow, calls = 5, Agenda._follow, iter(range(10**6))

    def dying(*arguments):  # in the middle of a transaction of the second hop
        if next(calls) == 110:
            if how == "disk":
                signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
                resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
            else:
                os.kill(os.getpid(), signal.SIGKILL if how == "kill" else signal.SIGINT)
        follow(*arguments)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    Agenda._follow = dying
    grow_endless(path)


@pytest.mark.parametrize(
    ("how", "said"), [("kill", ""), ("interrupt", "KeyboardInterrupt"), ("disk", "free some space")]
)
def test_an_interrupted_job_resumes_to_the_same_graph(out, tmp_path_factory, how, said):
    whole = tmp_path_factory.mktemp("whole") / "whole.kb"
    expected, _ = grow_endless(whole)
    died = subprocess.run([sys.executable, __file__, out, how], capture_output=True, text=True)
    assert died.returncode and said in died.stderr
    done = Graph.open(out).summary().asked
    assert len(NOUNS) < done < expected.asked == len(NOUNS) + 40
    for change, name in [
        ({"seeds": NOUNS[1:]}, "seeds"),
        ({"k": 3}, "k"),
        ({"min_plausibility": 0.7}, "min_plausibility"),
    ]:
        with pytest.raises(GumptionError, match=f"{name} was"):
            grow_endless(out, **change)
    summary, model = grow_endless(out)
    assert (summary, len(model.subjects())) == (expected, expected.asked - done)
    assert Graph.open(out).query(rejected=True) == Graph.open(whole).query(rejected=True)
    assert list(out.parent.iterdir()) == [out]


if __name__ == "__main__":
    die(*sys.argv[1:])
