import gzip
import io
import subprocess
import sys

import pytest

from gumption.errors import GumptionError
from gumption.tables import open_table, read_lines, source

ROWS = [["007", "Zoë waves, twice"], ["NA", "null"]]
CLEAN = 'id,text\n007,"Zoë waves, twice"\nNA,null\n'


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with open_table(path, is_header=lambda names: "text" in names) as table:
            return table, list(table.rows())

    return read


def values(result):
    return [list(row.cells.values()) for row in result[1]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN),
        ("A.CSV", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("a.csv", CLEAN.replace("\n", "\r").rstrip()),
        ("a.csv.gz", gzip.compress(CLEAN.encode())),
        ("a.csv", "id;text\n007;Zoë waves, twice\nNA;null\n"),
        ("a.csv", "sep=;\nid;text\n007;Zoë waves, twice\nNA;null\n"),
        ("a.csv", "id\ttext\n007\tZoë waves, twice\nNA\tnull\n"),
        ("a.csv", ' ID , Text \n007,"Zoë waves, twice"\nNA,null\n'),
        ("a.csv", 'id, text\n007, "Zoë waves, twice"\nNA, null\n'),
        ("a.csv", '\nid,text,,\n\n007,"Zoë waves, twice",,\n,,,\nNA,null,,\n\n'),
        ("a.csv", "Survey of waving,\n" + CLEAN),
        ("a.csv", "Exported,2031-04-05\n\n" + CLEAN),
        ("a.tsv", 'id\ttext\n007\t"Zoë waves, twice"\nNA\tnull\n'),
        ("a.tsv", '"id"\t"text"\n"007"\t"Zoë waves, twice"\n"NA"\t"null"\n'),
        ("a.txt", "id\ttext\n007\tZoë waves, twice\nNA\tnull\n"),
        ("a", '{"id": "007", "text": "Zoë waves, twice"}\n\n{"id": "NA", "text": "null"}'),
    ],
)
def test_files_as_people_save_them(read, name, content):
    table, _ = result = read(name, content)
    assert values(result) == ROWS
    assert table.find("TEXT") == table.columns[1]


@pytest.mark.parametrize(
    "cells",
    [['"Stop," she said', "fine"], ['"open', 'close"'], ['"Hello"', "plain"], ['"a, b"', 'a 5" nail'], ['"']],
)
def test_unquoted_tsv_keeps_its_quotation_marks(read, cells):
    content = "id\ttext\n" + "".join(f"1\t{cell}\n" for cell in cells)
    assert [text for _, text in values(read("a.tsv", content))] == cells


def test_rows_carry_their_first_line(read):
    _, rows = read("a.tsv", 'id\ttext\n1\t"say ""hi""\nand go"\n\n2\t"Hello"\n')
    assert [(row.line, row.cells["text"]) for row in rows] == [(2, 'say "hi"\nand go'), (5, "Hello")]


def test_guesses_are_reported(read, caplog):
    read("a.tsv", 'My notes\nid\ttext\n1\t"Hello"\n')
    assert "above the header, which is on line 2" in caplog.text
    assert "line 3: quotation marks around a cell are read as part of the text" in caplog.text


def test_a_data_row_is_not_taken_for_the_header(read):
    table, rows = read("a.csv", ",sentence,kind\n0,hello,text\n")
    assert (table.columns, len(rows)) == (("", "sentence", "kind"), 1)


def test_one_column_keeps_semicolons_and_quoted_empty_rows(read):
    assert values(read("a.csv", 'text\na; b\n""\nc; d\n')) == [["a; b"], [""], ["c; d"]]


def test_plain_text_is_one_item_a_line(read):
    lines = ['"Hi," I said', "", "call, text, or write", "a\u2028b"]
    assert values(read("a.txt", "\r\n".join(lines))) == [[line] for line in lines]


def test_json_keeps_types_and_collects_every_key(read):
    table, rows = read("a.jsonl", '{"a": 1}\n{"a": null, "b": [2.5, true]}\n')
    assert table.columns == ("a", "b")
    assert [row.cells for row in rows] == [{"a": 1}, {"a": None, "b": [2.5, True]}]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1,a\n2\n", r"a.csv, line 3: expected 2 column\(s\), found 1"),
        ("a.csv", "text\nwell, well\n", "line 2: .* must be quoted"),
        ("a.csv", 'id,text\n1,"open\n2,b\n', "line 2: a quoted cell does not end"),
        ("a.csv", "text,text\na,b\n", "2 columns named 'text'"),
        ("a.csv", b"id,text\n" + b"1,a\n" * 5000 + b"2,caf\xe9\n", "line 5002: this is not UTF-8"),
        ("a.csv", CLEAN.encode("utf-16"), "line 1: this is not UTF-8"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-12], "incomplete gzip"),
        ("a.xlsx", b"PK\x03\x04...", "workbook"),
        ("a.parquet", "<html>", "not a readable Parquet file"),
        ("a.jsonl", '{"a": 1}\n{"a": \n', "line 2: not valid JSON"),
        ("a.jsonl", '{"a": 1, "a": 2}', "'a' appears twice"),
        ("a.json", '[\n{"a": 1}\n]', "JSON array"),
        ("a.jsonl", '{"a":' + "[" * 100 + "]" * 100 + "}", "more than 100 levels"),
        ("a.jsonl", '{"a":' * 50_000, "more than 100 levels"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_faults_are_named(read, name, content, message):
    with pytest.raises(GumptionError, match=message):
        read(name, content)


def test_long_cells_are_read_up_to_the_limit(read, monkeypatch):
    content = "id,text\n1," + "x" * 200_000
    assert values(read("a.csv", content)) == [["1", "x" * 200_000]]
    monkeypatch.setattr(source, "MAX_LINE", 1000)
    with pytest.raises(GumptionError, match="line 2: longer than the limit of 1,000"):
        read("a.csv", content)


def test_missing_file_and_folder(tmp_path):
    for path in (tmp_path / "gone.csv", tmp_path):
        with pytest.raises(GumptionError, match="cannot read"), open_table(path):
            pass


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CLEAN.encode()))))
    with open_table("-", is_header=lambda names: "text" in names) as table:
        assert [[row.cells["id"] for row in table.rows()] for _ in range(2)] == [["007", "NA"]] * 2
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("\ufeffa\r\n\nb".encode())))
    assert list(read_lines("-")) == ["a", "", "b"]
    assert not sys.stdin.closed


def test_importing_loads_neither_pyarrow_nor_torch():
    code = "import sys, gumption.graph.readers; sys.exit(bool({'pyarrow', 'torch'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)
