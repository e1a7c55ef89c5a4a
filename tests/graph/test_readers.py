import gzip
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gumption.errors import GumptionError
from gumption.graph import readers
from gumption.graph.readers import read_triples
from gumption.graph.triples import Triple
from gumption.tables import delimited, write_table

PLAIN = [Triple("mango", "IsA", "fruit"), Triple("Zoë naps", "xWant", "none")]


@pytest.fixture
def read(tmp_path):
    def read(content, name="graph.txt", **options):
        data = content.encode()
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return list(read_triples(tmp_path / name, **options))

    return read


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.tsv.gz"])
@pytest.mark.parametrize(
    "content",
    [
        "mango\tIsA\tfruit\nZoë naps\txWant\tnone\n",
        "mango,IsA,fruit,,\n,,,,\nZoë naps, xWant, none,,",
        "IsA\tmango\tfruit\nxWant\tZoë naps\tnone\n",
        "My graph\n\nTail ; HEAD;Relation;note\nfruit;mango;IsA;\nnone;Zoë naps;xWant;x\n",
        "source,predicate,object,subject\nweb,IsA,fruit,mango\nweb,xWant,none,Zoë naps\n",
        '["mango", "IsA", "fruit"]\n["Zoë naps", "xWant", "none"]\n',
        '{"s": "mango", "p": "IsA", "o": "fruit"}\n{"s": "Zoë naps", "p": "xWant", "o": "none"}\n',
    ],
)
def test_plain_triples(read, name, content):
    assert read(content, name) == PLAIN


def test_a_windows_file_with_a_short_row(read):
    content = "\ufeffhead\trelation\ttail\r\nzero\tIsA\tnull\r\nsodium\tSymbolOf\tNA\r\n"
    assert [(t.object, t.line) for t in read(content)] == [("null", 2), ("NA", 3)]
    with pytest.raises(GumptionError, match=r"graph.txt, line 4: expected 3 column\(s\), found 2"):
        read(content + "tuba\tIsA\r\n")


@pytest.mark.parametrize(
    ("values", "weights", "labels"),
    [
        (["1", "0"], [None, None], [True, False]),
        (["1.0", "0.0"], [None, None], [True, False]),
        (["1.0", "1.0"], [1, 1], [None, None]),
        (["1"] * 200 + ["2.5"], [1] * 200 + [2.5], [None] * 201),
    ],
)
def test_conceptnet100k_has_labels_or_weights(read, values, weights, labels):
    triples = read("".join(f"IsA\tcat\tanimal\t{value}\n" for value in values))
    assert triples == [Triple("cat", "IsA", "animal", *pair) for pair in zip(weights, labels, strict=True)]


def test_format_can_be_named(read):
    assert read("PairsWith\ttea\tcake\n", format="conceptnet100k") == [Triple("tea", "PairsWith", "cake")]
    with pytest.raises(GumptionError, match="choose from triples, conceptnet100k"):
        read("", format="rdf")


def test_atomic_keeps_duplicates_and_none(read):
    content = 'event,oReact,xWant,prefix,split\nPersonX naps,"[""none"", ""none""]",[],"[""naps""]",dev\n'
    triples = read(content + 'PersonX naps,[],"[""to rest, then eat""]",[],dev\n')
    expected = [("oReact", "none", 2), ("oReact", "none", 2), ("xWant", "to rest, then eat", 3)]
    assert [(t.relation, t.object, t.line) for t in triples] == expected


@pytest.mark.parametrize(
    "content",
    [
        'PersonX waves @@ xWant\t"to say ""hi""| none"\r\n',
        '{"head": "PersonX waves", "relation": "xWant", "tails": ["to say \\"hi\\"", "none"], "greedy": "x"}',
        'PersonX waves\txWant\tto say "hi"\nPersonX waves\txWant\tnone\n',
    ],
)
def test_atomic2020(read, content):
    assert read(content) == [Triple("PersonX waves", "xWant", each) for each in ('to say "hi"', "none")]


def test_skipped_rows_are_counted_in_one_warning(read, caplog):
    header = "head,relation,tail,label\n"
    assert read(f"{header}a,IsA,,1\n{header}b,IsA,c,0\nd,IsA, ,1\n") == [Triple("b", "IsA", "c", label=False)]
    (message,) = caplog.messages
    assert "2 with an empty object (first on line 2) and 1 repeating the header (first on line 3)" in message


def test_conceptnet5_picks_one_language(read, caplog):
    edges = [("en/snow_shovel/n/wn/artifact", "en/tool"), ("fr/pelle", "en/tool"), ("fr/pelle", "fr/outil")]
    content = "".join(f'/a/[x,y]\t/r/IsA\t/c/{a}\t/c/{b}\t{{"d": "x", "weight": 2.0}}\n' for a, b in edges)
    assert read(content, "assertions.csv") == [Triple("snow shovel", "IsA", "tool", 2.0)]
    assert "skipped 2 not wholly in the language 'en' (first on line 2)" in caplog.text
    assert read(content, language="fr") == [Triple("pelle", "IsA", "outil", 2.0)]


def test_kgtk_takes_words_from_labels_or_identifiers(read):
    assert read(
        "node1\tlabel\tnode2\tnode1;label\tweight\n"
        "wd:Q1\t/r/IsA\twd:Q2+wn:brass_instrument.n.01\t'tuba'@en|'bass horn'@en\t0.5\n"
        "at:personx_naps\tat:xWant\tvg:a_bed+/c/en/bed\t\t\n"
        "/c/en/c++/n\tmw:SameAs\twd:Q3\t\t\n"
        "/c/de/hund\t/r/IsA\t/c/en/dog\t\t\n"
    ) == [
        Triple("tuba", "IsA", "brass instrument", 0.5),
        Triple("personx naps", "xWant", "a bed"),
        Triple("c++", "mw:SameAs", "wd:Q3"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tIsA\nb\tIsA\tc\nd\tIsA\te\n", "line 1: expected 3"),
        ("a\tIsA\tb\n\tIsA\tc\n", "line 2: the subject is empty"),
        ("IsA\ta\tb\t1\nIsA\ta\tc\theavy\n", "line 2: the weight must be a number"),
        ("head,relation,tail,label\na,IsA,b,2\n", "line 2: the label must be"),
        ("head,relation,answer\na,IsA,b\n", "no column named 'object' or 'tail'. Its columns are 'head'"),
        ('{"head": "a", "relation": "IsA", "tail": null}', "line 1: the object is missing"),
        ("event,xWant\nPersonX naps,to rest\n", "line 2: xWant must be a JSON list"),
        ("a @@ xWant\tb\nc\td\n", "line 2: expected 'subject @@ relation'"),
        ("just a sentence\n", "has 1 column"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(GumptionError, match=message):
        read(content)


def test_an_empty_file_is_reported(read, caplog):
    assert read("") == []
    assert "has no rows" in caplog.text


TERM = st.text('ab é",;|', min_size=1, max_size=6).map(str.strip).filter(bool)
WEIGHT = st.none() | st.floats(allow_nan=False, allow_infinity=False)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "parquet"])
@settings(derandomize=True, max_examples=30, deadline=None)
@given(triples=st.lists(st.builds(Triple, TERM, TERM, TERM, WEIGHT, st.none() | st.booleans()), max_size=4))
def test_written_triples_read_back(tmp_path_factory, suffix, triples):
    columns = ["subject", "relation", "object", "weight", "label"]
    path = tmp_path_factory.getbasetemp() / f"triples.{suffix}"
    with path.open("wb") as stream:
        write_table(stream, path, columns, ({name: getattr(t, name) for name in columns} for t in triples))
    assert list(read_triples(path)) == triples


@pytest.mark.parametrize("seed", range(5))
def test_reading_by_columns_equals_reading_by_rows(tmp_path, monkeypatch, caplog, seed):
    generator = random.Random(seed)
    odd = ["", ",,,", "a,R,,1", "a,R,b,", "subject,relation,object,weight", '" a\nb ", R ,c, 2 ', "a,R,b,1,"]
    rows = [generator.choice(odd) if generator.random() < 0.1 else f"s{n},R,o,{n}" for n in range(200)]
    (path := tmp_path / "graph.csv").write_text("\n".join(["subject,relation,object,weight", *rows]))
    monkeypatch.setattr(delimited, "BLOCK_ROWS", 4)
    quick = [(triple, triple.line) for triple in read_triples(path)]
    monkeypatch.setattr(readers, "_all_at_once", lambda *_: None)
    assert quick == [(triple, triple.line) for triple in read_triples(path)]
    assert caplog.messages[0] == caplog.messages[1]
