import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gumption.similes.finding.components import components
from gumption.similes.finding.patterns import candidates
from gumption.syntax.tree import Tree

LIKE_A_BELL = "(PP (IN like) (NP (DT a) (NN bell)))"
RANG = f"(VP (VBD rang) {LIKE_A_BELL})"
CUP = "(NP (DT the) (NN cup))"


def extract(brackets):
    tree = Tree.read(f"(ROOT {brackets})")
    sentence = " ".join(leaf.word for leaf in tree.leaves())
    return components([c for c in candidates(sentence) if c.plausible][-1], tree)


@pytest.mark.parametrize(
    ("brackets", "topic"),
    [
        (f"(S {CUP} {RANG})", "the cup"),
        (f"(S {LIKE_A_BELL} (, ,) {CUP} (VP (VBD rang)))", "the cup"),
        (f"(S (NP (NP (NNP Ivo) (POS 's)) (NN cup)) {RANG})", "Ivo 's cup"),
        (f"(S (NP (NP (DT the) (NN rim)) (PP (IN of) {CUP})) {RANG})", "the rim of the cup"),
        (f"(S (NP {CUP} (CC and) (NP (DT the) (NN jug))) {RANG})", "the cup and the jug"),
        (f"(S {CUP} (NP (DT one) (NN day)) {RANG})", "the cup"),
        (f"(S (NP (PRP I)) (VP (VBD hit) (NP {CUP} (SBAR (WHNP (WDT which)) (S {RANG})))))", "the cup"),
        (f"(S (NP (PRP I)) (VP (VBD made) {CUP} (S (VP (VB ring) {LIKE_A_BELL}))))", "the cup"),
        (f"(S (NP (PRP I)) (VP (VBD swung) {CUP} {LIKE_A_BELL}))", "the cup"),
        (f"(S (NP (NN hail)) (VP (VBD hit) (NP {CUP} {LIKE_A_BELL})))", "hail"),
        (f"(S (NP (PRP I)) (VP (VBP have) (NP (NP (DT a) (NN voice)) {LIKE_A_BELL})))", "a voice"),
        (f"(S (SBAR (IN when) (S {CUP} (VP (VBD fell)))) (NP (PRP it)) {RANG})", "the cup"),
        (f"(S (NP (PRP it)) {RANG})", "it"),
        (f"(S {CUP} (VP (VBD broke) (SBAR (IN as) (S (NP (CD two)) {RANG}))))", "the cup"),
        (f"(S (NP (PRP I)) (VP (VBD heard) (SBAR (WHNP (WP what)) (S {RANG}))))", None),
        (RANG, None),
    ],
)
def test_topics(brackets, topic):
    found = extract(brackets)
    assert (found.topic and found.topic.text, found.vehicle.text) == (topic, "a bell")


KIDS, STORE = "(NP (NNS kids))", "(PP (IN in) (NP (DT a) (NN candy) (NN store)))"


@pytest.mark.parametrize(
    ("predicate", "vehicle", "head"),
    [
        (f"(PP (IN like) (NP {KIDS} {STORE}))", "kids in a candy store", "kids"),
        (f"(PP (IN like) {KIDS}) {STORE}", "kids in a candy store", "kids"),
        (f"(PP (IN like) (NP {KIDS} (PP (IN to) (NP (PRP me)))))", "kids", "kids"),
        (f"(PP (IN like) (NP {KIDS} (PP (IN for) (NP (DT a) (NN week)))))", "kids", "kids"),
        (f"(PP (IN like) (NP {KIDS} (SBAR (WHNP (WP who)) (S (VP (VBP shout))))))", "kids", "kids"),
        ("(PP (IN like) (NP (NP (DT a) (NN kind)) (PP (IN of) (NP (NN fog)))))", "a kind of fog", "fog"),
        (f"(PP (IN like) (S (VP (VBG herding) {KIDS})))", "herding kids", "herding"),
        ("(VB like) (DT a) (JJ wet) (NN dog) (VBD barked)", "a wet dog", "dog"),
        ("(ADJP (RB as) (JJ cold) (PP (IN as) (NP (NN ice))))", "ice", "ice"),
        ("(ADVP (RB just)) (NP (NNS pawns))", "pawns", "pawns"),
    ],
)
def test_vehicles(predicate, vehicle, head):
    found = extract(f"(S (NP (PRP They)) (VP (VBD were) {predicate}))")
    assert (found.topic.text, found.vehicle.text, found.vehicle.head) == ("They", vehicle, head)


@pytest.mark.parametrize(
    ("subject", "vehicle", "usable"),
    [
        (CUP, "(NP (DT a) (NN bell))", True),
        ("(NP (DT this))", "(NP (DT a) (NN bell))", False),
        (CUP, "(NP (PRP him))", False),
        (CUP, "(NP (JJ other) (NNS cups))", False),
        (CUP, "(S (VP (VBG falling)))", False),
    ],
)
def test_the_papers_filters(subject, vehicle, usable):
    assert extract(f"(S {subject} (VP (VBD was) (PP (IN like) {vehicle})))").usable is usable


def test_a_term_loses_one_determiner_or_possessive():
    found = extract("(S (NP (PRP$ Her) (NN Voice)) (VP (VBD was) (PP (IN like) (NP (DT the) (NN sea)))))")
    assert (found.topic.term, found.vehicle.term) == ("voice", "sea")


LEAVES = st.sampled_from(
    re.findall(r"\(.+?\)", """(IN like) (IN like) (IN as) (JJ cold) (VBD was) (VBD wore) (NN ice) (PRP it)
    (DT a) (IN of) (IN in) (WDT which) (VBG going) (. !) (CC and) (, ,) (POS 's) (RB just)""")
)  # fmt: skip
LABELS = st.sampled_from(["S", "NP", "NP", "VP", "PP", "SBAR", "WHNP", "ADJP"])
TREES = st.recursive(
    LEAVES,
    lambda inner: st.builds("({} {})".format, LABELS, st.lists(inner, min_size=1, max_size=4).map(" ".join)),
    max_leaves=8,
)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(TREES, min_size=2, max_size=4))
def test_any_tree_gives_spans_of_its_sentence_or_nothing(parts):
    tree = Tree.read(f"(ROOT {' '.join(parts)})")
    sentence = " ".join(leaf.word for leaf in tree.leaves())
    for candidate in candidates(sentence):
        found = components(candidate, tree)
        for part in filter(None, (found.topic, found.vehicle)):
            assert part.text == sentence[part.start : part.end] and part.head in part.text
            assert part.end <= candidate.opening or part.start >= candidate.end
        assert found.vehicle is None or found.vehicle.start >= candidate.end
