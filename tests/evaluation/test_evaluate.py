import json
import math
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gumption.errors import GumptionError
from gumption.evaluation import evaluate, perplexity
from gumption.evaluation.report import Distance, Sample

ONE_WORD = 100 * 0.1**0.5  # the BLEU-2 of a right answer of one word
CAT = [("cat", "IsA", "animal")]


def tuples(subject, relation, *objects):
    return [(subject, relation, each) for each in objects]


class Scorer:
    def probabilities(self, tuples):
        return [0.5 if "animal" in object_ else 0.49 for _, _, object_ in tuples]


def test_queries_with_over_a_third_none_are_skipped_and_counted(fake):
    test = tuples("a", "xReact", "none", "NONE", "happy") + tuples("b", "xReact", "none", "glad", "happy")
    model = fake({("a", "xReact"): ["sad"], ("b", "xReact"): ["happy", "none", "sad", "Glad"]})
    line = evaluate(test, protocol="comet-atomic", model=model).to_dict()
    assert (line["protocol"], line["skipped"]) == ("comet-atomic", {"mostly_none_queries": 1})
    assert line["bleu2"] == pytest.approx(ONE_WORD * 3 / 4)
    assert len(model.scored) == 6
    assert model.calls[0][2] == {
        "k": 10,
        "decode": "beam",
        "raw": True,
        "length_penalty": 1,
        "max_tokens": 35,
    }


def test_bleu2_is_the_unweighted_mean_of_the_relations(fake):
    test = [("a", "xWant", "To go."), ("b", "xWant", "nap"), ("c", "xWant", "nap"), ("a", "xAttr", "kind")]
    model = fake({("a", "xWant"): ["to go ."], ("a", "xAttr"): ["kind"]})
    report = evaluate(test, protocol="comet-atomic", model=model, metrics="generation")
    assert report.relations["xWant"] == {"bleu2": pytest.approx(100 / 3)}
    assert report.figures == {"bleu2": pytest.approx((100 / 3 + ONE_WORD) / 2)}
    assert not model.scored


def test_false_rows_are_neither_scored_nor_generated_for(fake, write):
    test = write("test.txt", "IsA\tcat\tanimal\t1", "IsA\tcat\tspoon\t0", "UsedFor\tcat\tsoup\t0")
    model = fake()
    report = evaluate(test, protocol="comet-conceptnet", model=model, train=CAT)
    assert (model.scored, model.asked) == (CAT, [("cat", "IsA")])
    assert (report.tuples, report.outputs, report.skipped) == (1, 1, {"false_tuples": 2})
    assert model.calls[0][2]["decode"] == "greedy"


def test_rows_that_share_a_query_are_its_references(fake):
    test = tuples("a", "xWant", "to eat", "to sleep now", "to run")
    model = fake(default=["to sleep now"])
    report = evaluate(test, protocol="atomic2020", model=model)
    assert (report.tuples, report.queries, model.asked, model.scored) == (3, 1, [("a", "xWant")], [])
    assert report.figures == {"bleu1": 1, "bleu2": 1, "bleu3": 1, "bleu4": 0, "rouge_l": 1, "cider": 0}


def test_atomic2020_minds_case_and_stops_and_also_reports_without_none(fake):
    test = [("a", "xWant", "none"), ("b", "xWant", "Go home."), *tuples("c", "xWant", "none", "nap")]
    model = fake({("b", "xWant"): ["go home"]}, default=["none"])
    report = evaluate(test, protocol="atomic2020", model=model)
    assert (report.figures["bleu1"], report.figures["rouge_l"]) == pytest.approx((2 / 4, 2 / 3))
    assert (report.without_none["queries"], report.without_none["rouge_l"]) == (2, 0)
    assert evaluate(test, protocol="atomic2020", model=model, clean=True).without_none["rouge_l"] == 0.5


def test_perplexity_is_pooled_over_gpt1_tokens_and_end_tokens(fake):
    test = [
        *tuples("PersonX naps", "xWant", "To go home.", "none", "none"),
        ("PersonX naps", "xAttr", "lazy"),
    ]
    model = fake()
    report = evaluate(test, protocol="comet-atomic", model=model, metrics=["perplexity"])
    assert ("PersonX naps", "xWant", "to go home.") in model.scored and not model.asked
    assert report.figures == {"perplexity": pytest.approx(8 ** (4 / (5 + 2 + 2 + 2)))}
    assert report.relations["xAttr"] == {"perplexity": pytest.approx(8**0.5)}


def test_clean_rewrites_objects_and_says_so(fake):
    model = fake()
    report = evaluate([("a", "xWant", "Thank person y.")], protocol="comet-atomic", model=model, clean=True)
    assert report.clean and model.scored == [("a", "xWant", "thank PersonY")]


def test_a_model_with_no_likelihood_has_no_perplexity(fake):
    class Retriever(fake):
        def score(self, tuples, *, raw, plausibility):
            raise NotImplementedError

    assert evaluate(CAT, protocol="comet-atomic", model=Retriever()).figures == {"bleu2": 0}
    with pytest.raises(GumptionError, match="no perplexity"):
        evaluate(CAT, protocol="comet-conceptnet", model=Retriever())


def test_the_tokeniser_is_fetched_only_when_it_is_not_cached(monkeypatch):
    def offline(*arguments, **options):
        raise OSError("no route")

    perplexity.gpt1_tokenizer()
    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    assert perplexity.gpt1_tokenizer.__wrapped__().get_vocab_size() == 40_478
    monkeypatch.setattr(perplexity, "REVISION", "0" * 40)
    with pytest.raises(GumptionError, match=r"no route.*--metrics generation"):
        perplexity.gpt1_tokenizer.__wrapped__()


@pytest.fixture
def concepts(fake):
    answers = {"cat": "animal", "dog": "a furry animal", "oak": "animal", "yak": "cow"}
    return {
        "test": [
            *tuples("Cat", "IsA", "pet", "feline"),
            *((each, "IsA", "x") for each in ("dog", "oak", "yak")),
        ],
        "protocol": "comet-conceptnet",
        "model": fake({(subject, "IsA"): [answer] for subject, answer in answers.items()}),
        "train": [
            ("cat", "is_a", "Animal"),
            *tuples("dog", "IsA", "pet", "loyal animal"),
            ("yak", "IsA", "ox"),
        ],
        "scorer": Scorer(),
    }


def test_novelty_and_score_count_a_conceptnet_query_once_for_each_row(concepts):
    report = evaluate(**concepts, metrics="generation")
    assert report.figures == pytest.approx(
        {"score": 80, "novel_triples": 60, "novel_objects": 40, "novel_unique_objects": 200 / 3}
    )
    assert report.edit_distance[5:7] == (Distance(0.5, 2, 100, 50), Distance(0.6, 1, 50, 0))


def test_atomic_novelty_covers_all_beams_and_ignores_spacing(fake):
    model = fake(default=["to see personx ' s cat", "to nap", ""])
    train = [("b", "xNeed", "To see PersonX's cat")]
    figures = evaluate([("a", "xWant", "none")], protocol="comet-atomic", model=model, train=train).figures
    assert (figures["novel_triples"], figures["novel_objects"], "bleu2" in figures) == (100, 50, False)


@pytest.mark.parametrize(("name", "start"), [("f.png", b"\x89PNG"), ("f.svg", b"<?xml")])
def test_plot(concepts, tmp_path, name, start):
    evaluate(**concepts, plot=tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert (tmp_path / name).read_bytes().startswith(start)


def test_a_plot_names_its_extra_before_any_work(concepts, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(GumptionError, match="plots extra"):
        evaluate(**concepts, plot=tmp_path / "f.png")
    assert not concepts["model"].scored


def test_missing_relations_are_counted_and_never_replaced_by_their_like(fake):
    test = [
        ("pen", "ObjectUse", "write"),
        *tuples("eat", "HasSubEvent", "chew", "sip"),
        ("cat", "isa", "pet"),
    ]
    model = fake()
    report = evaluate(test, protocol="atomic2020", model=model)
    assert (model.asked, list(report.relations)) == ([("cat", "IsA")], ["isa"])
    assert report.missing_relations == ("HasSubEvent", "ObjectUse")
    assert report.skipped == {"missing_relation_tuples": 3}


def test_a_sample_limits_generation_but_not_perplexity(fake):
    test = [(f"event {number}", relation, "x") for number in range(40) for relation in ("xWant", "xAttr")]
    first, again, other = fake(), fake(), fake()
    report = evaluate(test, protocol="comet-atomic", model=first, sample=5, seed=1)
    evaluate(test[::-1], protocol="comet-atomic", model=again, sample=5, seed=1)
    evaluate(test, protocol="comet-atomic", model=other, sample=5, seed=2)
    assert (report.sample, report.queries, len(first.scored)) == (Sample(5, 1), 10, 80)
    assert first.asked == again.asked != other.asked


def test_subjects_go_to_the_model_in_batches(fake):
    test = [(f"event {number}", relation, "x") for number in range(300) for relation in ("xWant", "xAttr")]
    model = fake()
    evaluate(test, protocol="atomic2020", model=model)
    assert [call[:2] for call in model.calls] == [(128, 2), (128, 2), (44, 2)]


@settings(derandomize=True, deadline=None, max_examples=30)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 40).map(str),
            st.sampled_from(["xWant", "xAttr", "IsA"]),
            st.sampled_from(["none", "thing", "a thing", "to go"]),
        ),
        min_size=1,
        max_size=80,
    ),
    st.sampled_from(["comet-atomic", "comet-conceptnet", "atomic2020"]),
)
def test_each_query_is_asked_once_and_the_order_of_rows_does_not_matter(fake, test, protocol):
    model = fake()
    forward = evaluate(test, protocol=protocol, model=model, train=test[:3])
    assert sorted(model.asked) == sorted({row[:2] for row in test})
    backward = evaluate(test[::-1], protocol=protocol, model=model, train=test[:3])
    assert forward.figures == pytest.approx(backward.figures)
    assert all(map(math.isfinite, forward.figures.values()))


@pytest.mark.parametrize("protocol", ["comet-atomic", "comet-conceptnet", "atomic2020"])
def test_saved_predictions_give_the_same_report(fake, tmp_path, protocol):
    test = [("Zoë", "x_want", "to go"), ("b", "xAttr", "kind"), ("c", "xAttr", "shy")]
    model = fake({("b", "xAttr"): [], ("c", "xAttr"): ["", "shy"]}, default=["to go", "to stay"])
    common = {"protocol": protocol, "train": CAT, "metrics": "generation"}
    made = evaluate(test, **common, model=model, save_predictions=tmp_path / "p.jsonl.gz")
    read = evaluate(test, **common, predictions=tmp_path / "p.jsonl.gz")
    assert made.to_dict() | {"system": ""} == read.to_dict() | {"system": ""}
    with pytest.raises(GumptionError, match="--overwrite"):
        evaluate(test, **common, model=model, save_predictions=tmp_path / "p.jsonl.gz")


def test_barts_file_gives_greedy_or_beams_as_the_protocol_asks(write):
    row = {
        "head": "a",
        "relation": "xAttr",
        "tails": ["kind"],
        "generations": ["shy", "kind"],
        "greedy": " kind",
    }
    path = write("bart.json", json.dumps(row))
    assert evaluate(path, protocol="atomic2020", predictions=path).figures["bleu1"] == 1
    assert evaluate(path, protocol="comet-atomic", predictions=path).figures == {
        "bleu2": pytest.approx(ONE_WORD / 2)
    }


def test_plain_triples_are_predictions_in_order_and_gaps_are_counted(write):
    path = write("p.tsv", "cat\tIsA\tanimal", "cat\tIsA\tspoon", "owl\tIsA\tbird")
    report = evaluate([*CAT, ("dog", "IsA", "pet")], protocol="atomic2020", predictions=path)
    assert (report.figures["rouge_l"], report.outputs) == (1, 1)
    assert report.skipped == {"unmatched_predictions": 1, "unanswered_queries": 1}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"subject": "cat", "relation": "IsA", "objects": [3]}', r"p\.jsonl, line 1: expected text"),
        ('{"greedy": "animal"}', "needs a subject and a relation"),
        ('{"head": "dog", "relation": "IsA", "greedy": "animal"}', "answers none of the test queries"),
        ("", "has none of the test relations"),
    ],
)
def test_bad_predictions(write, line, message):
    with pytest.raises(GumptionError, match=message):
        evaluate(CAT, protocol="atomic2020", predictions=write("p.jsonl", line))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"protocol": "comet"}, "Choose from comet-atomic"),
        ({"metrics": "perplexity,bleu"}, "perplexity and generation"),
        ({"predictions": "p.jsonl"}, "cannot go with --model"),
        ({"sample": 0}, "at least one subject"),
        ({"plot": "f.png"}, "needs --train"),
        ({"plot": "f.doc", "train": CAT}, r"end it in \.png"),
        ({"save_predictions": "p.csv"}, "JSON Lines"),
        ({"save_predictions": "p.jsonl", "metrics": "perplexity"}, "need generation"),
        ({"protocol": "comet-conceptnet", "metrics": "generation"}, "only with --train"),
        ({"train": "absent.tsv"}, r"cannot read absent\.tsv"),
        ({"test": []}, "no true tuples"),
        ({"test": [("cat", "IsA")]}, "Item 1"),
        ({"test": [("cat", "Purrs", "loudly")]}, "none of the test relations, such as 'Purrs'"),
    ],
)
def test_mistakes_are_named_before_the_model_runs(fake, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    model = fake()
    with pytest.raises(GumptionError, match=message):
        evaluate(**{"test": CAT, "protocol": "comet-atomic", "model": model} | options)
    assert not model.scored and not model.asked and not list(tmp_path.iterdir())
