import csv

import pytest

from gumption.evaluation.simile_uses import ranks, rewrites
from gumption.evaluation.simile_uses.datasets import read_similes
from gumption.evaluation.simile_uses.fitting import fit_ranking
from gumption.similes.properties.mask import Mask
from gumption.similes.uses.ranking import Candidates, Ranking, fit_weights

LABELLED = """sentence,vehicle,property
The lake was as _ as ice .,ice,cold
His jaw was as _ as rocks .,rocks,very hard
Her will was like a rock.,rock,hard
The lamp shone like a star.,star,soft
"""


@pytest.fixture
def labelled(tmp_path):
    (tmp_path / "labelled.csv").write_text(LABELLED)
    return tmp_path / "labelled.csv"


def test_reciprocal_ranks_stop_at_ten():
    answers = [["a"], ["x", "x", "x", "b"], ["x"] * 10 + ["a"], []]
    assert ranks.Ranks.of("s", answers, [{"a", "b"}] * 4) == ranks.Ranks("s", 4, 0.3125, 0.25, 0.5)


def test_the_halves_share_no_vehicle(labelled):
    labelled.write_text(
        LABELLED + "".join(f"It was like {v}.,{v},soft\n" for v in ("silk", "fur", "wool", "moss"))
    )
    fit, held = ({row.text for row in read_similes(labelled, part)} for part in ("fit", "held-out"))
    assert len(fit | held) == len(fit) + len(held) == 8
    assert ("His jaw was like rocks ." in fit) == ("Her will was like a rock." in fit)


def test_explain_and_suggest_are_measured_beside_the_paper(similes, labelled, models):
    baseline = Mask(models["mask"], precision="exact")
    found = {
        each.system: each for each in ranks.evaluate_explain(similes, labelled, part="all", baseline=baseline)
    }
    assert (found["paper"].mrr, found["fitted"].found, found["mask alone, no fillers"].found) == (0.75, 1, 1)
    labelled.write_text("ground,vehicle,count\nhard,rock,3\nhard,nail,1\n")
    assert [each.mrr for each in ranks.evaluate_suggest(similes, labelled, part="all")[:2]] == [1, 0.5]


def test_fitting_finds_the_feature_that_tells(similes, labelled, tmp_path):
    example = Candidates(["a", "b"], {"good": [1, 0], "words": [0, 1], "stated": [0, 1]}), {"a": 1}
    weights = fit_weights([example] * 20)
    assert weights["good"] > weights["stated"] > 0 > weights["words"]
    fitted = fit_ranking(similes, tmp_path / "weights.json", explain=[labelled], part="all")
    assert Ranking.read(tmp_path / "weights.json") == fitted
    assert fitted.explain["stated"] > 0 and fitted.suggest == similes.ranking.suggest


def test_polish_is_compared_blind(run, imported, weights, models, tmp_path):
    rows = "It was [cold],It was like ice.,It was like a fridge\n"
    rows += "It was [hard],It was as hard as a rock,It was like tin\n"
    (tmp_path / "rows.csv").write_text("sentence,human1,rival\n" + rows)
    options = ["--kb", imported, "--weights", weights, "--mask", models["mask"], "--json"]
    code, found, _ = run("evaluate-polish", "rows.csv", "--pairs", "pairs.csv", *options)
    assert (code, found[0]["bleu2"], found[-1]["bleu2"]) == (0, 100, 0)
    assert "line 2: preferred is ''" in run("evaluate-polish", "rows.csv", "--judged", "pairs.csv")[2]
    with (tmp_path / "pairs.csv").open(encoding="utf-8-sig") as file:
        pairs = list(csv.reader(file))[1:]
    judged = [f"{text},{a},{b},{'tie' if 'hard' in text else 'ab'['ice' in b]}" for text, a, b, _ in pairs]
    (tmp_path / "pairs.csv").write_text("\n".join(["sentence,a,b,preferred", *judged]))
    assert rewrites.score_pairs("pairs.csv", rewrites.read_literals("rows.csv"), "rival").share == 0.75
