import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.translate import bleu_score

from gumption.evaluation.novelty import edit_distance
from gumption.evaluation.overlap import Cider, corpus_bleu, matches, rouge_l, sentence_bleu
from gumption.evaluation.perplexity import gpt1_tokenizer
from gumption.evaluation.protocols import words

seeded = settings(derandomize=True, deadline=None)


def phrases(shortest):
    return st.lists(st.sampled_from(["to", "a", "go", "home"]), min_size=shortest, max_size=7)


def references():
    return st.lists(phrases(1), min_size=1, max_size=4)


@seeded
@given(phrases(0), references())
def test_sentence_bleu_is_nltks(output, references):
    smoothing = bleu_score.SmoothingFunction().method1
    expected = bleu_score.sentence_bleu(references, output, (0.5, 0.5), smoothing)
    assert sentence_bleu(matches([output], references, 2)[0]) == pytest.approx(expected)


def test_a_right_answer_of_one_word_gets_the_root_of_a_tenth():
    right, wrong = matches([["happy"], ["sad"]], [["happy"]], 2)
    assert (sentence_bleu(right), sentence_bleu(wrong)) == (pytest.approx(0.1**0.5), 0)


@seeded
@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.lists(st.tuples(phrases(4), references()), min_size=1, max_size=5), st.integers(1, 4))
def test_corpus_bleu_is_nltks_where_every_output_has_every_order(rows, order):
    outputs, sets = zip(*rows, strict=True)
    found = [matches([output], references, 4)[0] for output, references in rows]
    expected = bleu_score.corpus_bleu(sets, outputs, (1 / order,) * order)
    assert corpus_bleu(found, order) == pytest.approx(expected, abs=1e-9)


def test_a_short_output_adds_no_long_grams_to_corpus_bleu():
    found = matches([["go"]], [["go"]], 2) + matches([["to", "go", "out"]], [["to", "go", "home"]], 2)
    assert corpus_bleu(found, 2) == pytest.approx(math.sqrt(3 / 4 * 1 / 2))


def test_rouge_takes_precision_and_recall_from_different_references():
    assert rouge_l(["a", "b"], [["a"], ["a", "x", "b", "y"]]) == 1
    assert rouge_l(["a", "b"], [["a", "x", "y", "z"]]) == pytest.approx(
        2.44 * 0.5 * 0.25 / (0.25 + 1.44 * 0.5)
    )
    assert rouge_l([], [["a"]]) == 0


def test_cider_weighs_rare_grams_and_punishes_length():
    sets = [[["to", "eat", "ripe", "plums"]], [["to", "nap"]]]
    cider = Cider(sets)
    assert cider(sets[0][0], sets[0]) == pytest.approx(10)
    assert cider(["to"], sets[0]) == 0  # in every set
    assert cider(["eat"], sets[0]) == pytest.approx(10 / 4 / math.sqrt(3) * math.exp(-9 / 72))
    assert cider(["nap", "nap"], sets[1]) == pytest.approx(10 / 4 / 2)  # the repeat is clipped


@seeded
@given(phrases(0), references(), references())
def test_figures_are_bounded_and_ignore_the_order_of_references(output, ours, others):
    cider = Cider([ours, others])
    assert 0 <= cider(output, ours) == pytest.approx(cider(output, ours[::-1]))
    assert cider(output, ours) <= 10 + 1e-9
    assert 0 <= rouge_l(output, ours) == rouge_l(output, ours[::-1]) <= 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("To thank PersonY.", "to thank persony ."),
        ("doesn’t take Person X's well-made hat", "does n't take person x 's well - made hat"),
        ("can't buy ___, (yet)…", "ca n't buy ___ , ( yet ) ..."),
        ("the boys' 'toys'", "the boys '' toys '"),
        ("", ""),
    ],
)
def test_words(text, expected):
    assert words(text) == expected.split()


@seeded
@given(st.lists(st.sampled_from(["PersonX's", "isn't", "___", "go", "a/b", "...", ",", "I'll", "tea."])))
def test_words_survive_gpt1s_tokeniser(pieces):
    text, tokenizer = " ".join(pieces), gpt1_tokenizer()
    assert words(tokenizer.decode(tokenizer.encode(text).ids)) == words(text)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("save life", "save person life", 1 / 3),
        ("in the kitchen", "a Kitchen.", 0),
        ("bake bread", "swim", 1),
        ("cell_function", "organ_function", 0.5),
        ("it", "the", 0),
    ],
)
def test_edit_distance(first, second, expected):
    assert edit_distance(first, second) == edit_distance(second, first) == pytest.approx(expected)
