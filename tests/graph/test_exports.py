import csv
import gzip
import json
from dataclasses import replace

import networkx
import pyarrow.parquet
import pyoxigraph
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gumption.errors import GumptionError
from gumption.graph import notations
from gumption.graph.edges import Edge, Kind
from gumption.graph.exports import export
from gumption.graph.files import create_graph
from gumption.graph.nodes import kgtk_string, label_text, slug
from gumption.graph.store import Graph

PHRASES = [
    *(
        'say "hi"',
        '"quoted"',
        "it's",
        "a\ttab",
        "two\nlines",
        "old\rmac",
        "both\r\nends",
        "=1+1",
        "'=kept",
        "-5 °C",
    ),
    *(
        "@home",
        "a|b",
        "back\\slash\\",
        "\\n",
        "<b>&amp;]]>",
        "bell\x07 nul\x00.",
        "line\u2028break",
        "小李 🙂",
        "null",
    ),
    *("007", "a_b", "a b", "A b", "50%/x#y"),
]
EDGES = [
    Edge(
        subject, ["IsA", "pairs with", "=R|\"x\""][n % 3], PHRASES[n - 1],
        origin="new_node", plausibility=0.6 + n / 100, probability=1e-7, hop=1, model="my model@1",
    )
    for n, subject in enumerate(PHRASES)
]  # fmt: skip
EDGES += [
    Edge("mango", "IsA", "fruit", 2.5),
    Edge("mango", "IsA", "gift", None, True, origin="new_edge", plausibility=0.1),
    Edge("mango", "Suits", "rice", origin="new_node", probability=0.5),
]
REJECTED = [
    Edge("mango", "IsA", "car", origin="new_node", plausibility=0.3),
    Edge("mango", "IsA", "bus", None, False),
]
TRIPLES = sorted((edge.subject, edge.relation, edge.object) for edge in EDGES)


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    with create_graph(path := tmp_path_factory.mktemp("graph") / "g.kb") as writer:
        writer.add(EDGES + REJECTED)
        writer.set_threshold(0.5)
    return Graph.open(path)


@pytest.fixture
def write(graph, tmp_path):
    def write(name, **options):
        graph.export(tmp_path / name, **options)
        return tmp_path / name

    return write


def triples(rows):
    return sorted((row["subject"], row["relation"], row["object"]) for row in rows)


def read_csv(path, **options):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, **options))


@pytest.mark.parametrize("name", ["tsv", "csv", "csv.gz", "jsonl", "parquet", "kgtk", "conceptnet"])
def test_an_export_imports_again_with_its_scores(write, graph, tmp_path, name):
    copy = Graph.create(tmp_path / "copy.kb", write(f"out.{name}", rejected=True))
    assert set(copy.query(rejected=True)) == {*EDGES, *REJECTED}
    assert {edge: edge.status for edge in copy} == {edge: edge.status for edge in graph}


@pytest.mark.parametrize(("name", "delimiter"), [("out.csv", ","), ("out.tsv", "\t")])
def test_no_cell_runs_as_a_formula(write, name, delimiter):
    rows = read_csv(write(name), delimiter=delimiter)
    assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "+", "-", "@"))]
    assert triples({key: cell.removeprefix("'") for key, cell in row.items()} for row in rows) == TRIPLES


def test_json_lines_and_parquet_keep_types(write):
    lines = gzip.decompress(write("out.jsonl.gz").read_bytes()).splitlines()
    rows = pyarrow.parquet.read_table(write("out.parquet")).to_pylist()
    assert rows == list(map(json.loads, lines))
    assert triples(rows) == TRIPLES
    assert (rows[0]["plausibility"], rows[0]["hop"], rows[0]["label"]) == (0.6, 1, None)


@pytest.mark.parametrize("name", ["out.nt", "out.ttl"])
def test_rdf_asserts_only_what_is_not_rejected(write, name):
    store = pyoxigraph.Store()
    store.load(path=write(name, rejected=True))
    label = "<http://www.w3.org/2000/01/rdf-schema#label>"
    found = store.query(f"SELECT ?a ?b ?c {{ ?s ?p ?o . ?s {label} ?a . ?p {label} ?b . ?o {label} ?c }}")
    assert sorted(tuple(term.value for term in row) for row in found) == TRIPLES
    low = store.query(
        "SELECT ?s { ?e <urn:gumption:plausibility> ?p ; <urn:gumption:status> ?s FILTER (?p < 0.5) }"
    )
    assert sorted(row[0].value for row in low) == ["kept", "rejected"]


def test_graphml_has_each_node_once_even_beyond_memory(write, monkeypatch):
    monkeypatch.setattr(notations, "_NODES_IN_MEMORY", 5)
    read = networkx.read_graphml(write("out.graphml"))
    text = {
        node: label.replace("bell\ufffd nul\ufffd", "bell\x07 nul\x00")
        for node, label in read.nodes(data="label")
    }
    assert sorted((text[a], data["relation"], text[b]) for a, b, data in read.edges(data=True)) == TRIPLES
    assert len(text) == len(set(text.values()))
    assert 0.6 in {value for *_, value in read.edges(data="plausibility")}


def test_neo4j_gets_nodes_and_relationships(write):
    folder = write("out.neo4j")
    text = {row[":ID"]: row["text"] for row in read_csv(folder / "nodes.csv")}
    rows = read_csv(folder / "relationships.csv")
    assert sorted((text[row[":START_ID"]], row[":TYPE"], text[row[":END_ID"]]) for row in rows) == TRIPLES
    assert rows[0]["plausibility:double"] == "0.6"


@pytest.mark.parametrize(("name", "width"), [("kgtk", 15), ("conceptnet", 5)])
def test_unquoted_formats_keep_an_edge_on_one_line(write, name, width):
    lines = write("out.tsv", format=name).read_text("utf-8").splitlines()
    assert [line.count("\t") + 1 for line in lines] == [width] * (len(EDGES) + (name == "kgtk"))
    assert any("\t/c/en/mango\t" in line and "\t/r/IsA\t" in line for line in lines)


def test_sentences_never_say_what_was_rejected(write):
    lines = write("out.txt", rejected=True).read_text("utf-8").splitlines()
    assert len(lines) == len(EDGES)
    assert "A mango is a fruit." in lines


def test_unjudged_edges_are_announced(write, caplog):
    write("all.txt")
    assert "No critic has judged 1 of" in caplog.text
    assert "rice" not in write("judged.txt", min_plausibility=0.5).read_text("utf-8")


def test_a_kind_sets_columns_and_sentences(tmp_path):
    kind = Kind("similes", ("topic", "property", "vehicle"), {"frequency": "integer"})
    edge = Edge("eyes", "bright", "star", extras={"frequency": 2})
    for name in ("out.csv", "out.txt"):
        export([edge, replace(edge, subject="voice")], tmp_path / name, kind=kind)
    assert (
        (tmp_path / "out.csv")
        .read_text()
        .startswith("topic,property,vehicle,frequency\neyes,bright,star,2\n")
    )
    assert (
        tmp_path / "out.txt"
    ).read_text() == "Eyes are as bright as a star.\nA voice is as bright as a star.\n"


def test_nothing_is_overwritten_or_half_written(write, graph, tmp_path):
    write("out.csv")
    for name, options, message in [
        ("out.csv", {}, "exists"),
        ("out.xlsx", {}, "cannot tell"),
        ("x.csv", {"min_plausibility": 2}, "from 0 to 1"),
        ("x.neo4j", {"min_plausibility": 2}, "from 0 to 1"),
        (graph.path, {"format": "csv", "overwrite": True}, "also the input"),
    ]:
        with pytest.raises(GumptionError, match=message):
            write(name, **options)
    assert [each.name for each in tmp_path.iterdir()] == ["out.csv"]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text(min_size=1), st.text(min_size=1))
def test_kgtk_strings_and_slugs_lose_nothing(first, second):
    assert label_text(f"{kgtk_string(first)}|{kgtk_string(second)}") == first
    assert (slug(first) == slug(second)) == (first == second)
