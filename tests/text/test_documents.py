import gzip
import io
import json
import re
import sys
import textwrap
import tracemalloc
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gumption.errors import GumptionError
from gumption.text.documents import Document, formats, markup, read_documents, splitting

PARAGRAPHS = [
    ["CHAPTER I"],
    [
        "Dr. Osei and J. R. Kuyper rowed out before the fog had lifted from the marsh.",
        "The oars dripped like taps.",
        "It was _very_ cold (or so he said).",
    ],
    ["“Is that the buoy?” Osei asked.", "“Oh! no,” said Kuyper.", "“That is a seal.", "Row on, Zoë says.”"],
    ["They turned for home."],
]
SENTENCES = [sentence for paragraph in PARAGRAPHS for sentence in paragraph]
LINES = [" ".join(paragraph) for paragraph in PARAGRAPHS]
WRAPPED = "\n\n".join(textwrap.fill(line, 40) for line in LINES) + "\n"
PAGE = "<html><head><title>Skip</title></head><body>{}</body></html>"


def split(text):
    return [sentence.text for sentence in Document.of(text).sentences()]


def read(*paths, **options):
    return [s.text for document in read_documents(paths, **options) for s in document.sentences()]


def epub(pages, *, extra=()):
    """The archive and the manifest list the pages against the spine's order."""
    items = [f'<item id="p{n}" href="p%20{n}.xhtml" media-type="application/xhtml+xml"/>' for n in range(9)]
    spine = "".join(f'<itemref idref="p{n}"/>' for n in range(len(pages)))
    package = (
        f'<package xmlns="urn:x"><manifest>{"".join(items[::-1])}</manifest><spine>{spine}</spine></package>'
    )
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("META-INF/container.xml", '<container><rootfile full-path="b/c.opf"/></container>')
        book.writestr("b/c.opf", package)
        for n, page in reversed(list(enumerate(pages))):
            book.writestr(f"b/p {n}.xhtml", f"<html><head><title/></head><body><p>{page}</p></body></html>")
        for member in extra:
            book.writestr(*member)
    return stream.getvalue()


FILES = {
    "wrapped.txt": WRAPPED.encode(),
    "windows.txt": WRAPPED.replace("\n", "\r\n").encode("utf-8-sig"),
    "mac.txt": WRAPPED.replace("\n", "\r").encode(),
    "long lines.txt": "\n".join(LINES).encode(),
    "packed.txt.gz": gzip.compress(WRAPPED.encode()),
    "no extension": WRAPPED.encode(),
    "page.html": PAGE.format(
        "<nav>Home</nav><script>go()</script>" + "".join(f"<p>{p}" for p in WRAPPED.split("\n\n"))
    )
    .replace("oars", "<i>oa</i>rs")
    .replace("ë", "&euml;")
    .encode(),
    "old.htm": ('<meta charset="windows-1252">' + "<br><br>".join(LINES)).encode("cp1252"),
    "notes.md": (
        "---\ntitle: Skip\n---\n# "
        + WRAPPED.replace("_", r"\_").replace("oars", "[oars](a.b)")
        + "\n```\nx\n```"
    ).encode(),
    "book.epub": epub(LINES),
    "rows.jsonl": "\n".join(json.dumps({"id": 1, "Text": line}) for line in LINES).encode(),
    "turns.jsonl": json.dumps({"dialogue": LINES}).encode(),
    "rows.csv": ("id;remark\n" + "".join(f"7;{line}\n" for line in LINES)).encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_sentences_and_true_offsets(name, tmp_path):
    (tmp_path / name).write_bytes(FILES[name])
    found = [(d.text(), s) for d in read_documents(tmp_path / name) for s in d.sentences()]
    assert [sentence.text for _, sentence in found] == SENTENCES
    assert all(text[sentence.start : sentence.end] == sentence.source for text, sentence in found)
    if name.endswith(".txt"):
        assert found[0][0] == (tmp_path / name).read_text("utf-8-sig")


@pytest.mark.parametrize("name", ["wrapped.txt", "packed.txt.gz", "page.html", "book.epub", "rows.jsonl"])
def test_standard_input_is_told_by_its_content(name, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FILES[name])))
    assert read("-") == SENTENCES


def test_a_chosen_column(tmp_path):
    import pyarrow as pa
    import pyarrow.parquet as pq

    path = tmp_path / "a.parquet"
    pq.write_table(
        pa.table({"q": ["Who let the goat out?", None], "a": ["", "It let itself out. Again."]}), path
    )
    (document,) = read_documents(path, column="A")
    assert (document.name, document.row) == (f"{path}:2", 2)
    assert read(path, column="a", lines=True) == ["It let itself out. Again."]
    with pytest.raises(GumptionError, match="no evident column of text; name one with --column"):
        read(path)
    with pytest.raises(GumptionError, match="no column 'b'"):
        read(path, column="b")


@pytest.mark.parametrize(
    "text",
    [
        "The tide came in like a tired horse,\n  And lay\nUpon the sand all day.|\nThe gulls went home.",
        "Ana: are you there|\nBen: yes, but the bus is\nlate again|\nAna: ok",
        "Sam misses the bus|\nNoor lends a bike|\nThey ride home",
        "Chapter 2|\nThe kettle was given to her by Mr.\nJones, who\nhad two.",
        "i was tired.| she left!| why?| no idea",
        "'Come here,' said he.| 'Now!'| _Go._| (It was late.)| The boys' hats fell.",
        "小李错过了火车。|他很难过。",
    ],
)
def test_sentence_ends(text):
    assert split(text.replace("|", "")) == [" ".join(part.split()) for part in text.split("|")]


@pytest.mark.parametrize(
    ("start", "end"),
    [
        (
            "*** START OF THIS PROJECT GUTENBERG EBOOK FOG ***",
            "End of Project Gutenberg's Fog\n\n*** END OF THIS",
        ),
        (
            "***START OF THE PROJECT GUTENBERG EBOOK FOG AND\nMIST***",
            "***END OF THE PROJECT GUTENBERG EBOOK***",
        ),
        ("*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*END*", "End of The Project Gutenberg Etext of Fog"),
    ],
)
def test_gutenberg_books_lose_header_and_footer_even_when_joined(start, end):
    book = f"The Project Gutenberg EBook of Fog\n\nIt is free.\n\n{start}\n\nProduced by A. Volunteer\n\n"
    book += f"{WRAPPED}\n{end}\n\nPlease donate, and write to hear about new eBooks.\n"
    assert split(book) == SENTENCES
    assert split(f"Mine.\n\n{book}\n{book}\nAlso mine.") == ["Mine.", *SENTENCES, *SENTENCES, "Also mine."]


def test_lines_keep_their_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "BLOCK", 32)
    (path := tmp_path / "a.txt").write_bytes(b"One. Two.\r\n\r\n  ...\r\n" * 9)
    found = [(s.line, s.text) for d in read_documents(path, lines=True) for s in d.sentences()]
    assert found == [pair for n in range(0, 27, 3) for pair in [(n + 1, "One. Two."), (n + 3, "...")]]


PIECES = [
    "like",
    "A",
    "bé😀",
    "Dr.",
    ".",
    "?",
    "“",
    "”",
    "'",
    "_",
    "(",
    " ",
    "  ",
    "\n",
    "\n\n",
    "\t",
    "Jo: ",
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join))
def test_no_word_is_lost_and_the_filter_only_filters(text):
    document = Document.of(text)
    found = list(document.sentences())
    assert re.findall(r"[^\W_]", "".join(s.text for s in found)) == re.findall(r"[^\W_]", text)
    assert list(document.sentences(re.compile("like").search)) == [s for s in found if "like" in s.text]
    for sentence in found:
        assert sentence.line == text.count("\n", 0, sentence.start) + 1
        assert len(sentence.plain) == len(sentence.text)
        for word in re.finditer(r"\S+", sentence.text):
            assert text[slice(*sentence.locate(*word.span()))] == word[0]


def test_plain_blanks_only_emphasis():
    (sentence,) = Document.of("_Her_ file_name is *so* 2 * 3").sentences()
    assert sentence.plain == " Her  file_name is  so  2 * 3"


def test_blocks_change_nothing(tmp_path, monkeypatch):
    (path := tmp_path / "a.txt").write_text((WRAPPED + "\n") * 20, "utf-8")
    (whole,) = read_documents(path)
    monkeypatch.setattr(formats, "BLOCK", 500)
    (pieces,) = read_documents(path)
    assert len(list(pieces.blocks)) > 5
    assert (list(pieces.sentences()), pieces.digest) == (list(whole.sentences()), whole.digest)


def test_memory_is_flat_with_no_line_breaks(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "BLOCK", 10_000)
    (path := tmp_path / "a.txt").write_text("and on " * 100_000)
    tracemalloc.start()
    lengths = [len(s.text) for document in read_documents(path) for s in document.sentences()]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 400_000
    assert max(lengths) <= splitting.MAX_SENTENCE
    assert sum(lengths) + len(lengths) == 700_000


def test_a_folder_is_read_in_order_and_bad_files_are_named(tmp_path, caplog):
    (tmp_path / "b").mkdir()
    files = {
        "b/z.txt": b"Two.",
        "a.md": b"One.",
        "c.txt.gz": gzip.compress(b"Two.\r\n"),
        ".hidden.txt": b"No.",
    }
    files |= {"b/bad.txt": b"Fine.\nCaf\xe9.", "photo.png": b"\x89PNG"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    corpus = read_documents([tmp_path, tmp_path / "gone.txt"], unique=True)
    assert [document.text() for document in corpus] == ["One.", "Two."]
    assert (corpus.documents, corpus.duplicates, len(corpus.unreadable)) == (2, 1, 2)
    for notice in ("bad.txt, line 2: this is not UTF-8", "gone.txt", "photo.png", "2 of 5 files"):
        assert notice in caplog.text
    with pytest.raises(GumptionError, match="none of the 2 files"):
        read(tmp_path / "gone.txt", tmp_path / "b/bad.txt")


LOCK = ("META-INF/encryption.xml", '<e><CipherReference URI="b/p%200.xhtml"/></e>')
FAULTS = {
    "cut.epub": (epub(LINES)[:300], "not a readable EPUB"),
    "locked.epub": (epub(LINES, extra=[LOCK]), "DRM"),
    "huge.epub": (epub(["a " * 60_000]), "more than 100,000 bytes"),
    "deep.html": (b"<div>" * 3000, "more than 2,000 deep"),
    "cut.txt.gz": (gzip.compress(WRAPPED.encode())[:60], "incomplete gzip"),
    "paper.pdf": (b"%PDF-1.7", "PDF"),
    "wide.txt": ("Hello".encode("utf-16"), "not UTF-8"),
    "nested.jsonl": (b'{"text": {"a": 1}}', "line 1: 'text' must be text"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_faults_are_named(name, tmp_path, monkeypatch):
    monkeypatch.setattr(markup, "MAX_MARKUP", 100_000)
    (tmp_path / name).write_bytes(FAULTS[name][0])
    with pytest.raises(GumptionError, match=f"{name}.*{FAULTS[name][1]}"):
        read(tmp_path / name)
