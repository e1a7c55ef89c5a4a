import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from gumption.graph.store import Graph

DOCS = Path(__file__).parents[2] / "docs"


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture
def pets(run):
    Path("pets.tsv").write_text("dog\tIsA\tpet\ncat\tIsA\tpet\ncat\tDesires\tmilk\x1b[2J\n")
    assert run("import", "pets.tsv", "-o", "pets.kb", "--json")[1] == '{"edges": 3, "output": "pets.kb"}\n'
    return "pets.kb"


def test_grow_judges_as_the_model_does(run, bundled):
    code, out, err = run("grow", "-", "-o", "g.kb", "-r", "IsA", "-k", 3, "--json", stdin="mango\n")
    assert (code, lines(out), "1/1 nodes" in err) == (0, [Graph.open("g.kb").summary().to_dict()], True)
    edges = lines(run("query", "g.kb", "--subject", "Mangoes", "--rejected", "--json")[1])
    assert "fruit" in [edge["object"] for edge in edges]
    judged = bundled.plausibility([("mango", "IsA", edge["object"]) for edge in edges])
    assert [edge["plausibility"] for edge in edges] == pytest.approx(judged, abs=0.02)
    assert re.search(r"1\.00 +0 +<- this file's", run("threshold", "g.kb", 1)[1])
    assert "--rejected shows" in run("query", "g.kb", "-s", "mango")[2]


def test_queries_print_for_people_and_for_programs(run, pets):
    assert (
        run("query", pets, "-s", "Cats")[1]
        == "    seed  cat | IsA | pet\n    seed  cat | Desires | milk [2J\n"
    )
    (edge,) = lines(run("query", pets, "--search", "dogs", "--sentences", "--json")[1])
    assert (edge["object"], edge["origin"], edge["plausibility"], edge["sentences"]) == (
        "pet",
        "seed",
        None,
        [],
    )
    assert len(lines(run("neighbors", pets, "dog", "--hops", 2, "--json")[1])) == 2
    assert lines(run("paths", pets, "dog", "cat", "--json")[1])[0]["nodes"] == ["dog", "pet", "cat"]
    assert 'no node "eel"' in run("paths", pets, "dog", "eel")[2]
    assert "It has: IsA, Desires" in run("query", pets, "-r", "Eats")[2]
    assert run("summary", pets)[1].startswith("pets.kb: 3 edges between 4 nodes")


def test_graphs_combine_and_export(run, pets):
    Path("more.csv").write_text("subject,relation,object\nDogs,is a,pets\neel,IsA,fish\n")
    for operation, count in {"union": 4, "intersection": 1, "difference": 2}.items():
        out = run(operation, pets, "more.csv", "-o", "out.kb", "--overwrite", "--json")[1]
        assert lines(out)[0]["edges"] == count
    assert run("export", "out.kb", "-o", "-", "--format", "sentences")[1].startswith("A cat is a pet.\n")
    code, _, err = run("export", "pets.tsv", "-o", "out.csv")
    assert code == 2
    assert "gumption import" in err


def test_the_store_loads_no_torch(pets):
    code = "from gumption.cli.app import app; app(['query', 'pets.kb'], standalone_mode=False)"
    code += "; import sys; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "gumption.graph.store" in loaded
    assert "torch" not in loaded


def test_the_documented_python_runs(run):
    Path("seed.tsv").write_text("dog\tIsA\tanimal\n")
    for page in ("grow.md", "knowledge-bases.md", "export.md"):
        examples = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)
        assert examples
        for example in examples:
            exec(example, {})
