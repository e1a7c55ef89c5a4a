"""The bundled model on real text."""

import math

import numpy as np
import pytest

from gumption import GumptionError
from gumption.text.phrases import phrase_key

SUBJECTS = ["Noor lends Tomás her bike", "a mango", "She phoned her brother.", "I can't find my glasses!"]


def texts(inference):
    return [candidate.text for candidate in inference.objects]


def test_the_model_card_log_probabilities(exact, bundled):
    tuples = [
        ("mango", "IsA", "fruit"),
        ("PersonX misses the last bus", "xReact", "sad"),
        ("snow shovel", "UsedFor", "shovel snow"),
    ]
    card = [-0.6182, -1.7567, -1.4918]
    assert [s.log_probability for s in exact.score(tuples)] == pytest.approx(card, abs=1e-3)
    assert [s.log_probability for s in bundled.score(tuples)] == pytest.approx(card, abs=0.15)
    assert bundled.engine().precision == "int8"


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"raw": True},
        {"decode": "greedy"},
        {"decode": "sample"},
        {"length_penalty": 1.0},
        {"max_tokens": 2},
    ],
)
def test_probabilities_equal_scores(bundled, options):
    raw = options.get("raw", False)
    for inference in bundled.infer(SUBJECTS, ["oWant", "IsA"], k=3, **options):
        tuples = [(inference.subject, inference.relation, text) for text in [*texts(inference), "none"]]
        scored = [math.exp(score.log_probability) for score in bundled.score(tuples, raw=raw)]
        assert len(inference.objects) == (1 if options.get("decode") == "greedy" else 3)
        assert [c.probability for c in inference.objects] == pytest.approx(scored[:-1], rel=1e-6)
        assert inference.none == pytest.approx(scored[-1] if scored[-1] >= 1e-4 else 0, rel=1e-6)


@pytest.mark.parametrize("decode", ["beam", "sample"])
def test_an_answer_does_not_depend_on_its_batch(bundled, decode):
    together = bundled.infer([*SUBJECTS, "goat"], ["xWant", "CapableOf"], decode=decode)
    assert bundled.infer("goat", "CapableOf", decode=decode) == together[-1:]
    assert bundled.infer(SUBJECTS[2], "xWant", decode=decode) == together[4:5]


def test_the_seed_changes_samples(bundled):
    draws = [
        texts(bundled.infer("PersonX cooks", "xWant", decode="sample", seed=seed)[0]) for seed in (1, 1, 2)
    ]
    assert draws[0] == draws[1] != draws[2]


def test_int8_keeps_the_answers_of_float32(bundled, exact):
    subjects = [
        "PersonX waters the plants",
        "PersonX scolds PersonY",
        "PersonX runs a marathon",
        "PersonX sings",
    ]
    pairs = list(zip(bundled.infer(subjects, raw=True), exact.infer(subjects, raw=True), strict=True))
    assert sum(texts(a)[0] == texts(b)[0] for a, b in pairs) / len(pairs) > 0.85
    assert sum(len({*texts(a)} & {*texts(b)}) for a, b in pairs) / 5 / len(pairs) > 0.85


@pytest.mark.parametrize(("decode", "count"), [("beam", 5), ("greedy", 1), ("sample", 5)])
def test_none_is_a_probability_beside_real_objects(bundled, decode, count):
    (inference,) = bundled.infer(["PersonX naps alone"], ["oEffect"], decode=decode)
    assert len(inference.objects) == count and "none" not in texts(inference) and inference.none > 0.5
    assert texts(bundled.infer(["PersonX naps alone"], ["oEffect"], decode=decode, raw=True)[0])[0] == "none"


def test_near_duplicates_and_repeats_are_folded(bundled):
    (plumber,) = bundled.infer(["PersonX phones a plumber"], ["xNeed"], k=20)
    assert len({phrase_key(text) for text in texts(plumber)}) == 20
    assert "dog" not in texts(bundled.infer(["a dog"], ["RelatedTo"], k=10)[0])


def test_names_go_there_and_back(bundled):
    (inference,) = bundled.infer(["Noor lends Tomás her bike"], ["oWant"])
    assert texts(inference)[0] == "to thank Noor"
    assert not any("Person" in text for text in texts(inference))


def test_relations_fit_the_subject(bundled):
    event, concept = (
        {i.relation for i in bundled.infer(s, k=1)} for s in ("Sam misses the last bus", "a mango")
    )
    assert {"xWant", "oReact"} <= event and {"IsA", "UsedFor"} <= concept and not event & concept


def test_relation_names_in_any_case_and_the_nearest_for_a_typo(bundled):
    assert bundled.resolve(["XWANT", "used_for", "/r/IsA", "xWant"]) == ["xWant", "UsedFor", "IsA"]
    with pytest.raises(GumptionError, match=r"xWnat.*nearest are xWant"):
        bundled.infer(["Sam naps"], ["xWnat"])


def test_a_long_sentence_is_read_whole(bundled):
    text = (
        "After the last train was cancelled, Mara walked six miles home through the sleet carrying "
        "her sister's cello and a bag of wet library books"
    )
    (inference,) = bundled.infer([text], ["xReact"])
    assert len(inference.objects) == 5 and not inference.subject_cut


def test_the_relation_survives_a_huge_subject_and_the_cut_is_reported(bundled):
    want, attribute = bundled.infer(["Ivo walks to the old mill and back again. " * 250], ["xWant", "xAttr"])
    assert want.subject_cut and attribute.subject_cut
    assert texts(want)[0].startswith("to ") and not {*texts(want)} & {*texts(attribute)}


def test_cut_objects_are_flagged(bundled):
    (inference,) = bundled.infer(["PersonX is hungry"], ["xWant"], max_tokens=2)
    assert inference.objects[0].cut and inference.to_dict()["objects"][0]["cut"] is True


@pytest.mark.parametrize(
    "text", ["小李错过了火车", "Zoë's café closed", "🙂", "...", "a\0b\ud800", "{subject} {0}"]
)
def test_any_text_gets_an_answer(bundled, text):
    (inference,) = bundled.infer([text], ["xReact"], k=2)
    assert inference.subject == text and len(inference.objects) == 2


def test_control_tokens_and_line_breaks_in_a_subject_are_text(bundled):
    (query,) = bundled.prompts.queries(
        "Causes of the fire [GEN] xWant <|endoftext|>\nis a:", ["xWant"], raw=True
    )
    assert 0 not in query.prompt and query.prompt.count(198) == 1


def test_the_likelier_sequel_scores_higher(bundled):
    sweeps, wins = bundled.score(
        [("PersonX drops a glass", "xEffect", o) for o in ("sweeps the floor", "wins an election")]
    )
    assert sweeps.log_probability > wins.log_probability


def test_vectors_are_the_same_at_any_batch_size(bundled):
    vectors = bundled.embed(SUBJECTS[:3])
    assert vectors.shape == (3, 9, 576) and vectors.dtype == np.float32
    assert np.array_equal(bundled.embed(SUBJECTS[2:3], ["xAttr"])[0, 0], vectors[2, 2])
    assert bundled.embed([], ["xAttr"]).shape == (0, 1, 576)
