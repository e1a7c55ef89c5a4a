import io
import pickle
import re
import subprocess
import sys
import tarfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gumption.errors import GumptionError
from gumption.syntax.scoring import score_trees
from gumption.syntax.spans import build, spans_of
from gumption.syntax.tree import MAX_DEPTH, Tree, read_trees
from gumption.syntax.treebanks import named, read_treebank, simplify
from gumption.syntax.words import split_words

RAIN = "(ROOT (S (NP (NN Rain)) (VP (VBD fell) (PP (IN like) (NP (NNS nails)))) (. .)))"
seeded = settings(max_examples=60, derandomize=True, deadline=None)
leaves = st.builds(
    "({} {})".format, st.sampled_from(["NN", "``"]), st.sampled_from(["é", "f-LRB-x-RRB-", "."])
)
phrases = st.recursive(
    leaves,
    lambda inner: st.builds(
        lambda label, children: f"({label} {' '.join(children)})",
        st.sampled_from(["NP", "S"]),
        st.lists(inner, min_size=1, max_size=3),
    ),
    max_leaves=10,
)


def test_offsets_count_in_the_words_joined_by_spaces():
    tree = Tree.read(RAIN)
    text = " ".join(leaf.word for leaf in tree.leaves())
    nouns = [text[node.start : node.end] for node in tree.walk() if node.label in ("NP", "PP")]
    assert nouns == ["Rain", "like nails", "nails"]
    assert pickle.loads(pickle.dumps(tree)) == tree


@seeded
@given(phrases)
def test_brackets_and_spans_both_give_the_tree_back(text):
    tree = Tree.read(f"( {text})")
    assert str(tree) == f"(ROOT {text})"
    assert Tree.read(tree.indented(20)) == tree
    assert tuple(build(tree.leaves(), spans_of(tree))) == tree.children


@settings(seeded, max_examples=300)
@given(st.lists(st.sampled_from(["(", ")", "(NP ", "(NN a)", " ", "\n", "b", "(-NONE- *)"]), max_size=12))
def test_any_text_is_read_or_refused(parts):
    try:
        trees = list(read_trees("".join(parts)))
    except GumptionError as error:
        assert ", line " in str(error)
    else:
        for tree in trees + list(map(simplify, trees)):
            assert str(Tree.read(str(tree))) == str(tree)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(S (NN a))\n(S (NN b)", "line 2: the tree that starts here is never closed"),
        ("(S (NN a)))", "stands outside"),
        ("(NP the dog)", "a tag of its own"),
        ("(NP (DT the) dog)", "a tag of its own"),
        ("(S (NP) (NN a))", "holds no word"),
        ("", "found 0"),
        ("(S " * 100_000, "more than 200 deep"),
    ],
    ids=range(7),
)
def test_bad_brackets_are_named(text, message):
    with pytest.raises(GumptionError, match=message):
        Tree.read(text)


def test_the_deepest_tree_allowed_is_usable():
    text = "(S " * (MAX_DEPTH - 1) + "(NN a" + ")" * MAX_DEPTH
    tree = Tree.read(text)
    assert str(tree) == text and Tree.read(tree.indented()) == tree and tree.to_json()["end"] == 1
    assert str(simplify(tree)) == "(ROOT (S (NN a)))"


def test_trees_and_words_need_no_torch():
    code = "import sys, gumption.syntax.treebanks, gumption.syntax.scoring; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("“I can’t,” said Mr. O'Hara's niece.", "“ I ca n’t , ” said Mr. O'Hara 's niece ."),
        ("He WON'T go--not _yet_—or ever . . . cannot!", "He WO N'T go -- not yet — or ever ... can not !"),
        ("the dogs' well-worn non-slip mat", "the dogs ' well - worn non-slip mat"),
        (
            "'Tis 3:30 to-day; I'd've paid $1,200.50 (5%)",
            "'T is 3:30 to-day ; I 'd 've paid $ 1,200.50 ( 5 % )",
        ),
        ("J. R. Lee left the U.S. at 5 p.m.", "J. R. Lee left the U.S. at 5 p.m ."),
        ("So did I. He was goin' home, etc.", "So did I . He was goin' home , etc ."),
        ("im gonna say i dont want it?!", "i m gon na say i do nt want it ?!"),
        (
            "See https://example.org/a_b, or a@example.org.",
            "See https://example.org/a_b , or a@example.org .",
        ),
        ("'Go,' said Zoe\u0308 at ten o'clock", "' Go , ' said Zoe\u0308 at ten o'clock"),
        ("He said 'nothing' and 'rain'", "He said ' nothing ' and ' rain '"),
    ],
)
def test_words_follow_the_treebanks(text, words):
    assert [word.text for word in split_words(text)] == words.split()


@settings(seeded, max_examples=200)
@given(st.text(st.sampled_from("an't's. -_I1@\n“") | st.characters(), max_size=30))
def test_words_keep_their_places_and_lose_no_letter(text):
    words = split_words(text)
    assert all(word.text and word.text == text[word.start : word.end].replace(" ", "") for word in words)
    places = [place for word in words for place in (word.start, word.end)]
    assert places == sorted(places)
    assert re.findall(r"[^\W_]", "".join(word.text for word in words)) == re.findall(r"[^\W_]", text)


def test_traces_function_tags_and_transcript_marks_go():
    tree = Tree.read(
        "( (S (NP-SBJ-1 (NP (PRP I))) (VP (VBD tried) (S (NP-SBJ (-NONE- *-1)) (VP=2 (TO to))))"
        " (-LRB- -LSB-) (SU /) (. /)))"
    )
    assert str(simplify(tree)) == "(ROOT (S (NP (PRP I)) (VP (VBD tried) (S (VP (TO to)))) (-LRB- [)))"


FILES = {
    "splits.md": "# Splits\n\n## test\n\n  * news_b\n\n## train\n\n  * news_a\n  * fiction_c\n",
    "news_a.ptb": f"\ufeff{RAIN}\r\n\r\n{RAIN}",
    "news_b.ptb": RAIN,
    "fiction_c.mrg": f"( (CODE <TURN>))\n{RAIN}",
    "._news_a.ptb": "\0",
    "README.txt": "Not (a tree",
}


@pytest.fixture(params=["folder", "archive"])
def treebank(request, tmp_path):
    with tarfile.open(tmp_path / "bank.tar.xz", "w:xz") as archive:
        for name, text in FILES.items():
            (tmp_path / name).write_bytes(text.encode())
            member = tarfile.TarInfo(f"./{name}")
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return tmp_path if request.param == "folder" else tmp_path / "bank.tar.xz"


def test_splits_and_names_choose_documents(treebank):
    def sizes(**options):
        return [len(trees) for trees in read_treebank(treebank, **options).values()]

    assert sizes() == [1, 2, 1]
    assert sizes(split="train") == [1, 2]
    with pytest.raises(GumptionError, match="lists: test, train"):
        sizes(split="dev")
    assert len(named(read_treebank(treebank), "news")) == 2
    with pytest.raises(GumptionError, match="No document's name holds 'fiction'"):
        named(read_treebank(treebank, split="test"), "fiction")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tar.xz", b"\xfd7zXZ\0 cut short", "damaged"),
        ("a.mrg", b"(S (NN a))\n(S (NN \xe9))", "line 2: .*UTF-8"),
        ("a.mrg", b"", "no trees"),
        ("a.mrg", None, "cannot read"),
    ],
)
def test_bad_files_are_named(tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(GumptionError, match=message):
        read_treebank(tmp_path / name)


def test_scores_follow_evalb():
    gold = "(ROOT (S (NP (PRP I)) (VP (VBD gave) (PRT (RP up)) (PP (IN at) (NP (NN noon)))) (. .)))"
    # ADVP counts as PRT, and the stop's place does not count. PP is missed, and NP is too wide.
    found = "(ROOT (S (NP (PRP I)) (VP (VBD gave) (ADVP (RB up)) (NP (IN at) (NN noon)) (NN .))))"
    scores = score_trees([Tree.read(gold)], [Tree.read(found)])
    assert (scores.precision, scores.recall, scores.f1, scores.exact, scores.tags) == (
        80,
        66.67,
        72.73,
        0,
        80,
    )
    with pytest.raises(GumptionError, match="Sentence 1 has 6 words"):
        score_trees([Tree.read(gold)], [Tree.read(RAIN)])
