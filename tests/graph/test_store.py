import math
import random
import sqlite3
import threading
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import networkx
import pytest

from gumption.errors import GumptionError
from gumption.graph import bulk, names, walks, writer
from gumption.graph.edges import Edge, Evidence, Kind
from gumption.graph.files import create_graph, edit_graph, run_job
from gumption.graph.readers import read_triples
from gumption.graph.spelling import node_key, rough_key
from gumption.graph.store import Graph
from gumption.graph.triples import Triple

SIMILES = Kind("similes", ("topic", "property", "vehicle"), {"frequency": "integer", "plausibility": "real"})


def grown(subject, relation, object_, plausibility, **more):
    return Edge(
        subject, relation, object_, origin="new_node", plausibility=plausibility, probability=0.1, **more
    )


def make(path, edges, threshold=0.5, **options):
    with create_graph(path, **options) as out:
        out.add(edges)
        out.set_threshold(threshold)
    return Graph.open(path)


def objects(edges):
    return [edge.object for edge in edges]


@pytest.fixture
def pets(tmp_path):
    edges = [
        Triple("dog", "IsA", "pet"),
        Triple("dog", "IsA", "animal", 3.0),
        grown("dog", "CapableOf", "guess", None),
        grown("dog", "CapableOf", "fly", 0.1),
        grown("dog", "CapableOf", "swim", 0.6),
        grown("Dogs", "CapableOf", "bark loudly", 0.9, hop=1, model="tiny"),
        Triple("mice", "AtLocation", "the café cellar"),
        Triple("news", "IsA", "information"),
        Triple("dog", "IsA", "cat", label=False),
    ]
    return make(tmp_path / "pets.kb", edges)


def test_edges_come_best_first_and_the_unjudged_last(pets):
    assert objects(pets.query("dog")) == ["animal", "pet", "bark loudly", "swim", "guess"]
    assert [edge.status for edge in pets.query("dog", "CapableOf")] == ["kept", "kept", "unjudged"]
    assert objects(pets.query("dog", min_plausibility=0.05)) == [
        "animal",
        "pet",
        "bark loudly",
        "swim",
        "fly",
    ]
    assert objects(e for e in pets.query("dog", rejected=True) if e.status == "rejected") == ["fly", "cat"]
    assert pets.query(object="bark loudly") == [
        grown("Dogs", "CapableOf", "bark loudly", 0.9, hop=1, model="tiny")
    ]
    assert objects(pets.query("dog", limit=3)) == ["animal", "pet", "bark loudly"]
    assert objects(pets.query("dog", origins=["new_node"], limit=1)) == ["bark loudly"]
    assert len(pets.query(origins=["seed"])) == 4
    assert pets.query("dog", limit=0) == []
    assert len(pets) == len(list(pets)) == 7


def test_spelling_is_forgiven(pets):
    for subject in ("a Dog", "dogs", " the  DOG. "):
        assert objects(pets.query(subject, "is_a")) == ["animal", "pet"]
    assert objects(pets.query("a mouse", "/r/atlocation")) == ["the café cellar"]
    assert pets.query("new") == pets.query("dog", "Unknown") == pets.query("") == []
    assert len({node_key(each) for each in ("C", "C++", "C#", "5", "-5", "0.5", "vitamin a", "vitamin")}) == 8
    assert node_key("PersonX eats ___ daily") != node_key("PersonX eats daily")


def test_the_stored_key_never_changes():
    assert [rough_key(each) for each in ("dog", "The Dogs", "ice_cream", "Zoë")] == [
        2167159165,
        2167159165,
        327123198,
        3349081364,
    ]


@pytest.mark.parametrize(
    "text", ['"', "dog*)", "NEAR(a b", "a OR", "text:x", "'; DROP", "", "\0", "\ud800", "小李"]
)
def test_any_text_can_be_searched(pets, text):
    assert len(pets.query(search=text)) == (5 if "dog" in text else 0)
    assert pets.query(text, text, text) == []


def test_search_finds_words_in_either_end(pets):
    assert objects(pets.query(search="CAFE cellars")) == ["the café cellar"]
    assert objects(pets.query("dog", search="barking")) == ["bark loudly"]
    assert objects(pets.query(relation="IsA", search="a dog")) == ["animal", "pet"]
    assert pets.query(search="fly") == []
    with pytest.raises(GumptionError, match="64 words"):
        pets.query(search=" ".join(map(str, range(65))))


def test_labels_override_the_threshold(pets):
    verdicts = [Triple("dog", "CapableOf", "fly", label=True), Triple("dog", "IsA", "pet", label=False)]
    assert pets.label([*verdicts, Triple("dog", "IsA", "absent", label=True)]) == 2
    pets.set_threshold(0.95)
    assert objects(pets.query("dog")) == ["fly", "animal", "guess"]
    pets.label([replace(each, label=None) for each in verdicts])
    assert objects(pets.query("dog")) == ["animal", "pet", "guess"]
    assert list(pets.path.parent.iterdir()) == [pets.path]
    with pytest.raises(GumptionError, match="from 0 to 1"):
        pets.set_threshold(80)


def test_the_summary_counts_and_estimates(pets):
    summary = pets.summary()
    assert (summary.edges, summary.nodes, summary.kept, summary.unjudged, summary.rejected) == (
        7,
        11,
        6,
        1,
        2,
    )
    assert summary.origins == {"seed": 4, "stated": 0, "new_edge": 0, "new_node": 3}
    yields = {each.threshold: (each.edges, each.expected_precision) for each in summary.yields}
    assert (yields[0.5], yields[0.95]) == ((2, 0.75), (0, None))


@pytest.mark.parametrize("seed", range(4))
def test_bulk_writing_and_queries_equal_a_plain_reference(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(writer, "BATCH", 230 if seed else 7)
    monkeypatch.setattr(bulk, "SORTED_BYTES", 30_000)
    monkeypatch.setattr(names, "CACHE_BYTES", 2000 if seed % 2 else 10**9)
    generator = random.Random(seed)
    nodes = [f"n{number} w{number % 7}" for number in range(40)]

    def parts():
        return generator.choice(nodes), generator.choice("PQ"), generator.choice(nodes)

    rows = [(*parts(), None, None, 0) for _ in range(500)]
    rows += [grown(*parts(), generator.random()) for _ in range(900)]
    graph, strengths = make(tmp_path / "g.kb", rows), {}
    for row in rows:
        key, value = (
            (row[:3], 1)
            if isinstance(row, tuple)
            else ((row.subject, row.relation, row.object), row.plausibility)
        )
        strengths[key] = max(value, strengths.get(key, 0))
    kept = {key: value for key, value in strengths.items() if value >= 0.5}
    for _ in range(40):
        asked = [generator.choice([part, None]) for part in parts()]
        expected = [
            key for key in kept if all(each in (None, part) for each, part in zip(asked, key, strict=True))
        ]
        found = [(e.subject, e.relation, e.object) for e in graph.query(*asked)]
        assert sorted(found) == sorted(expected)
        if any(asked):
            best = [kept[e.subject, e.relation, e.object] for e in graph.query(*asked, limit=5)]
            assert best == sorted(map(kept.get, expected), reverse=True)[:5]
    found = [(e.subject, e.relation, e.object) for e in graph.query(search="w3")]
    assert sorted(found) == sorted(key for key in kept if "w3" in key[0] + key[2])


@pytest.mark.parametrize("directed", [False, True])
def test_paths_are_the_best_of_all_simple_paths(tmp_path, directed):
    generator = random.Random(directed)
    pairs = {tuple(generator.sample(range(18), 2)) for _ in range(45)}
    edges = [grown(f"n{a}", "R", f"n{b}", generator.uniform(0.5, 1)) for a, b in sorted(pairs)]
    graph, reference = (
        make(tmp_path / "g.kb", edges),
        networkx.MultiDiGraph() if directed else networkx.MultiGraph(),
    )
    reference.add_edges_from((e.subject, e.object, e.plausibility) for e in edges)
    for _ in range(15):
        start, end = generator.sample(sorted(reference), 2)
        every = networkx.all_simple_edge_paths(reference, start, end, 4)
        expected = sorted((math.prod(walks.STEP * key for *_, key in path) for path in every), reverse=True)
        routes = graph.paths(start, end, k=4, directed=directed)
        assert [r.score * walks.STEP ** len(r.edges) for r in routes] == pytest.approx(expected[:4])
        assert all((r.nodes[0], r.nodes[-1]) == (start, end) for r in routes)


def test_walks_are_bounded_on_a_hub_and_still_pass_through_it(tmp_path, monkeypatch):
    monkeypatch.setattr(walks, "FAN", 20)
    edges = [Triple(f"leaf {n}", "R", "hub") for n in range(500)] + [Triple("leaf 0", "R", "far")]
    graph = make(tmp_path / "g.kb", edges)
    assert graph.paths("leaf 499", "far")[0].nodes == ("leaf 499", "hub", "leaf 0", "far")
    assert len(graph.neighbors("hub", limit=30)) == 30
    assert objects(graph.neighbors("far", hops=2)) == ["far", "hub"]
    assert len(graph.neighbors("far", hops=3, limit=30)) == 30
    assert graph.neighbors("absent") == graph.paths("hub", "absent") == graph.paths("hub", "hubs") == []


def test_no_answer_joins_nothing(tmp_path):
    graph = make(tmp_path / "g.kb", [Triple(f"PersonX {verb}", "oWant", "none") for verb in ("naps", "hums")])
    assert graph.paths("PersonX naps", "PersonX hums") == []
    assert len(graph.neighbors("PersonX naps", hops=2)) == 1


def test_set_operations_match_spellings_and_keep_sentences(tmp_path, pets):
    other = tmp_path / "other.kb"
    with create_graph(other) as out:
        out.add(
            edges := [
                Triple("a dog", "isa", "Animals"),
                Triple("dog", "IsA", "cat"),
                Triple("dog", "CapableOf", "fly"),
            ]
        )
        out.link([(edges[0], out.add_sentence(out.add_document("story.txt"), 4, 9, "Woof."), 0.5)])
    (table := tmp_path / "third.tsv").write_text("dog\tIsA\tpets\ndog\tIsA\tanimal\n")
    union = pets.union(Graph.open(other), output=tmp_path / "u.kb")
    assert objects(union.query("dog", "IsA")) == ["animal", "pet"]  # people rejected "cat"
    assert union.query(object="fly")[0].origin == "seed"
    assert union.evidence(Triple("dog", "IsA", "animal")) == [Evidence("story.txt", 4, 9, "Woof.", 0.5)]
    assert objects(pets.intersection(table, output=tmp_path / "i.kb").query("dog")) == ["animal", "pet"]
    assert objects(pets.intersection(table, other, output=tmp_path / "j.kb")) == ["animal"]
    rest = pets.difference(other, table, output=tmp_path / "d.kb")
    assert objects(rest.query("dog")) == ["bark loudly", "swim", "guess"]
    with pytest.raises(GumptionError, match="also the input"):
        pets.union(other, output=pets.path, overwrite=True)


def test_a_kind_names_the_columns(tmp_path):
    edge = Edge("voice", "soft", "velvet", origin="stated", plausibility=0.7, extras={"frequency": 2})
    graph = make(tmp_path / "s.kb", [edge], kind=SIMILES)
    record = {"topic": "voice", "property": "soft", "vehicle": "velvet", "frequency": 2, "plausibility": 0.7}
    assert list(map(graph.kind.record, graph)) == [record]
    with pytest.raises(GumptionError, match="statistics"):
        graph.union(graph, output=tmp_path / "u.kb")


def test_a_knowledge_base_is_read_as_a_graph(pets):
    assert list(read_triples(pets.path)) == list(pets)
    copy = Graph.create(pets.path.with_name("copy"), pets)
    assert (copy.query(rejected=True), copy.threshold) == (pets.query(rejected=True), 0.5)
    assert len(list(read_triples(copy.path))) == 7


def test_a_failed_import_keeps_the_old_file(tmp_path, pets):
    (bad := tmp_path / "bad.tsv").write_text("a\tR\tb\n" * 200 + "short\n")
    before = pets.path.read_bytes()
    with pytest.raises(GumptionError, match="line 201"):
        Graph.create(pets.path, bad, overwrite=True)
    assert pets.path.read_bytes() == before
    assert sorted(each.name for each in tmp_path.iterdir()) == ["bad.tsv", "pets.kb"]


def spoil(path, how):
    content = path.read_bytes()
    if how in ("foreign", "newer"):
        with closing(sqlite3.connect(path)) as database:
            change = "application_id = 0" if how == "foreign" else "user_version = 2"
            database.executescript(f"PRAGMA {change}; PRAGMA journal_mode = wal")
    else:
        zeroed = content[:4096].ljust(len(content), b"\0")
        path.write_bytes(
            {"empty": b"", "text": b"dog\tIsA\tpet\n", "cut": content[:9000], "zeroed": zeroed}[how]
        )


@pytest.mark.parametrize(
    ("how", "message"),
    [
        *(
            ("empty", "not a knowledge base"),
            ("text", "not a knowledge base"),
            ("foreign", "another program"),
        ),
        *(("newer", "upgrade"), ("cut", "damaged"), ("zeroed", "damaged")),
    ],
)
def test_a_bad_file_is_named_and_left_untouched(pets, how, message):
    spoil(pets.path, how)
    before = pets.path.read_bytes()
    attempts = (Graph.open, lambda path: list(read_triples(path)), lambda path: edit_graph(path).__enter__())
    for attempt in (*attempts, lambda path: run_job(path, {}).__enter__()):
        with pytest.raises(GumptionError, match=rf"pets\.kb .*{message}"):
            attempt(pets.path)
    assert pets.path.read_bytes() == before
    assert list(pets.path.parent.iterdir()) == [pets.path]


def test_threads_read_whole_steps_while_one_job_writes(tmp_path):
    path, done, counts = tmp_path / "g.kb", threading.Event(), []

    def read():
        graph = Graph.open(path)
        while not done.is_set():
            counts.append(len(graph.query("hub")))

    threads = [threading.Thread(target=read) for _ in range(4)]
    try:
        with run_job(path, {}) as out:
            for thread in threads:
                thread.start()
            for step in range(10):
                with out.transaction():
                    out.add([Triple("hub", "R", f"{step} {n}") for n in range(5)])
                    assert len(Graph.open(path)) == 5 * step
            with pytest.raises(GumptionError, match="another run is writing"):
                Graph.open(path).set_threshold(0.5)
            assert not Graph.open(path).summary().finished
        assert all(thread.is_alive() for thread in threads)
    finally:
        done.set()
        for thread in threads:
            thread.join()
    assert counts
    assert all(count % 5 == 0 for count in counts)
    assert list(tmp_path.iterdir()) == [path]


def test_a_job_reopens_only_its_own_unfinished_file(tmp_path):
    path = tmp_path / "g.kb"
    with pytest.raises(KeyboardInterrupt), run_job(path, {"k": 5}) as out:
        with out.transaction():
            out.add([Triple("a", "R", "kept")])
        with out.transaction():
            out.add([Triple("a", "R", "lost")])
            raise KeyboardInterrupt
    with pytest.raises(GumptionError, match="k was 5 and is now 6"), run_job(path, {"k": 6}):
        pass
    with run_job(path, {"k": 5}, overwrite=True) as out, out.transaction():
        out.add([Triple("a", "R", "later")])
    assert objects(Graph.open(path)) == ["kept", "later"]
    with pytest.raises(GumptionError, match="exists"), run_job(path, {"k": 5}):
        pass
    with run_job(path, {"k": 5}, extend=True) as out, out.transaction(bulk=True, anew=True):
        out.add([Triple("b", "R", "anew")])
    assert objects(Graph.open(path).query(search="anew")) == objects(Graph.open(path)) == ["anew"]
    assert Graph.open(path).query(search="kept") == []


def test_a_file_of_format_1_still_opens():
    folder = Path(__file__).with_name("fixtures")
    before, graph = sorted(folder.iterdir()), Graph.open(folder / "format-1.kb")
    assert objects(graph.query("Kettles", "usedfor")) == ["boil water", "make tea"]
    (edge,) = graph.query(search="whistling")
    assert (edge.origin, edge.plausibility, edge.hop, edge.model) == ("new_node", 0.875, 1, "example@0")
    assert graph.evidence(edge) == [Evidence("kitchen.txt", 0, 20, "The kettle whistled.", 0.5)]
    assert [e.status for e in graph.query("kettle", rejected=True)][-3:] == [
        "rejected",
        "unjudged",
        "rejected",
    ]
    assert graph.paths("kettle", "drink")[0].nodes == ("kettle", "make tea", "drink")
    assert sorted(folder.iterdir()) == before
