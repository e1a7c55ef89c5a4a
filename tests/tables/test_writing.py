import datetime
import decimal
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gumption.errors import GumptionError
from gumption.tables import open_table, write_table
from gumption.tables.parquet import schema_of

TEXT = st.text('ab =",;|\t\r\n\\é{', max_size=6)


def copy(source, target):
    with open_table(source) as table, target.open("wb") as stream:
        write_table(
            stream, target, table.columns, (row.cells for row in table.rows()), schema=schema_of(table)
        )
    return target


@pytest.mark.parametrize("suffix", ["csv", "tsv", "tsv.gz", "jsonl", "parquet"])
@settings(derandomize=True, max_examples=40, deadline=None)
@given(cells=st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=4))
def test_cells_come_back_unchanged(tmp_path_factory, suffix, cells):
    rows = [{"id": str(number), "text": a, "note": b} for number, (a, b) in enumerate(cells)]
    path = tmp_path_factory.getbasetemp() / f"round-trip.{suffix}"
    with path.open("wb") as stream:
        write_table(stream, path, list(rows[0]), rows)
    with open_table(path) as table:
        assert [row.cells for row in table.rows()] == rows


def test_only_generated_text_is_kept_from_being_a_formula():
    rows = [{"own": "=A1", "made": "=A1"}, {"own": "-x", "made": -1.5}, {"own": None, "made": {"a": "@b"}}]
    write_table(stream := io.BytesIO(), "a.csv", ["own", "made"], rows, generated=["made"])
    assert stream.getvalue() == b'own,made\n=A1,\'=A1\n-x,-1.5\n,"{""a"": ""@b""}"\n'


def test_parquet_keeps_its_schema_and_values(tmp_path):
    original = pa.table(
        {
            "small": pa.array([1, None], pa.int8()),
            "when": pa.array([1_700_000_000_123_456_789, None], pa.timestamp("ns", "UTC")),
            "day": [datetime.date(2031, 4, 5), None],
            "price": [decimal.Decimal("1.10"), None],
            "kind": pa.array(["a", "b"]).dictionary_encode(),
            "blob": [b"\xff", None],
            "key": pa.array([bytes(16), None], pa.uuid()),
            "pairs": pa.array([[("a", 1)], []], pa.map_(pa.string(), pa.int32())),
            "nested": [{"x": [0.5]}, None],
        },
        metadata={"made by": "a test"},
    )
    pq.write_table(original, source := tmp_path / "a.parquet")
    assert pq.read_table(copy(source, tmp_path / "b.parquet")).equals(
        pq.read_table(source), check_metadata=True
    )
    first = json.loads(copy(source, tmp_path / "b.jsonl").read_text().splitlines()[0])
    assert (first["day"], first["price"], first["blob"]) == ("2031-04-05", "1.10", "/w==")
    assert "22:13:20.123456789" in first["when"]


def test_json_types_widen_over_the_whole_file(tmp_path, caplog):
    rows = [{"n": 1, "mixed": 1, "bare": {}}] * 1500 + [{"n": 0.5, "mixed": "a", "late": [True]}]
    (source := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    written = pq.read_table(copy(source, tmp_path / "a.parquet")).to_pylist()
    assert written[0] == {"n": 1.0, "mixed": "1", "bare": "{}", "late": None}
    assert written[-1] == {"n": 0.5, "mixed": "a", "bare": None, "late": [True]}
    assert "'mixed', so it is written as text" in caplog.text


def test_json_output_is_strict():
    write_table(stream := io.BytesIO(), "a.jsonl", ["a", "b"], [{"a": [float("nan")], "b": "é\ud83d"}])
    assert stream.getvalue().decode() == '{"a": [null], "b": "é\\ud83d"}\n'


def test_plain_text_holds_one_column():
    write_table(stream := io.BytesIO(), "a.txt", ["text"], [{"text": 'a, "b"'}, {"text": ""}])
    assert stream.getvalue() == b'a, "b"\n\n'
    with pytest.raises(GumptionError, match="one column and no line breaks"):
        write_table(stream, "a.txt", ["text"], [{"text": "a\nb"}])
