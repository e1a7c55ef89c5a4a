import pytest

from gumption.errors import GumptionError
from gumption.graph.store import Graph
from gumption.similes.api import Similes
from gumption.similes.base.exchange import import_similes, pack_similes
from gumption.similes.decency import is_decent

RELEASED = (
    ",new_topic,new_vehicle,property,count,plausibility,typicality_p_to_tvpair,typicality_tvpair_to_p\n"
)


def test_the_released_csv_keeps_its_figures(run, tmp_path):
    rows = (
        '0,null,"Rock, wet",hard,3.0,0.75,0.5,1e-05\n1,,ice,cold,1,0.5,1,1\n2,null,"rock, wet",hard,1,1,1,1\n'
    )
    (tmp_path / "maps.csv").write_text(RELEASED + rows, encoding="utf-8-sig")
    code, (summary,), err = run("import", "maps.csv", "-o", "maps.kb", "--json")
    assert (code, summary["triplets"]) == (0, 1) and "empty topic" in err and "repeat" in err
    graph = Graph.open("maps.kb")
    assert list(graph.kind.record(*graph).values()) == ["null", "hard", "rock, wet", 3, 0.75, 0.5, 1e-5, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (RELEASED + "0,he,ice,cold,1,7,1,1\n", "line 2: plausibility is '7'"),
        (RELEASED + "0,he,ice,cold,nan,1,1,1\n", "line 2: count is 'nan'"),
        ("topic,property,vehicle\nhe,cold,ice\n", "needs a column 'frequency'"),
        (RELEASED, "no triplets"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(tmp_path, text, message):
    (tmp_path / "maps.csv").write_text(text)
    with pytest.raises(GumptionError, match=message):
        import_similes(tmp_path / "maps.csv", tmp_path / "maps.kb")
    assert not (tmp_path / "maps.kb").exists()


def test_a_packed_base_answers_as_a_stored_one(imported, run):
    assert run("pack", imported, "-o", "a.pack")[0] == run("import", "a.pack", "-o", "a.kb")[0] == 0
    packed, stored = Similes.open("a.pack"), Similes.open("a.kb")
    assert len(packed) == len(stored) == len(Similes.open(imported)) - 1
    assert not packed.triplets(vehicle="savages")
    for query in ({"vehicle": "A Rock"}, {"property": "coldly"}, {"vehicle": "ice", "property": "cold"}):
        for limit in (1, 20):
            assert packed.triplets(**query, limit=limit) == stored.triplets(**query, limit=limit) != []
    assert [row.vehicle.term for row in packed.triplets(vehicle="A Rock")] == ["rock", "rocks"]
    assert packed.base.vehicles("head", "rock", 9) == stored.base.vehicles("head", "rock", 9)
    assert (packed.base.commonest(4), packed.base.stated()) == (
        stored.base.commonest(4),
        stored.base.stated(),
    )


def test_a_damaged_pack_gets_a_message(imported, tmp_path):
    pack_similes(imported, path := tmp_path / "a.pack")
    whole = path.read_bytes()
    for broken in (b"", whole[:-40], whole[:60] + bytes(40) + whole[100:]):
        path.write_bytes(broken)
        with pytest.raises(GumptionError, match="damaged"):
            Similes.open(path)


def test_the_bundled_base_is_large_and_decent():
    similes = Similes.open()
    assert len(similes) >= 400_000
    assert all(is_decent(each.term) for each in similes.base.commonest(5000))
    assert not any(map(is_decent, ["Red Indians", "a gipsy's dog", "chinamen", "gypsies", "black men"]))
    assert all(map(is_decent, ["jewel", "turkey", "hunter", "black ink", "peacock"]))
    assert similes.triplets(vehicle="snow", limit=1)[0].property == "white"
