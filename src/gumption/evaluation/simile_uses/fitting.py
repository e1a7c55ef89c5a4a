"""Fit the weights with which explain and suggest combine their evidence."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gumption.errors import GumptionError
from gumption.evaluation.simile_uses.datasets import Part, read_similes, read_vehicles
from gumption.jobs.outputs import claim_output
from gumption.similes.api import Similes
from gumption.similes.properties.words import adjective_of
from gumption.similes.uses.ranking import Ranking, fit_weights
from gumption.similes.uses.reading import read_simile
from gumption.similes.uses.suggest import request_for
from gumption.similes.uses.tally import Sums


def fit_ranking(
    similes: Similes,
    output: str | Path,
    *,
    explain: Sequence[str | Path] = (),
    suggest: Sequence[str | Path] = (),
    part: Part = "fit",
    overwrite: bool = False,
) -> Ranking:
    """A use with no table keeps the weights that `similes` has."""
    if not explain and not suggest:
        raise GumptionError("Give a labelled table with --explain or --suggest.")
    rows = [row for path in explain for row in read_similes(path, part)]
    vehicles = [pair for path in suggest for pair in read_vehicles(path, part).items()]
    ranking = similes.ranking
    with claim_output(Path(output), inputs=map(Path, [*explain, *suggest]), overwrite=overwrite) as claimed:
        if rows:
            asked = [(simile, row) for row in rows if (simile := read_simile(row.text, similes.live))]
            findings = similes.explainer.findings([simile for simile, _ in asked])
            rights = [dict.fromkeys(map(adjective_of, row.right), 1.0) for _, row in asked]
            examples = list(zip((each.candidates for each in findings), rights, strict=True))
            ranking = replace(ranking, explain=fit_weights(examples))
        if vehicles:
            # Each property is also shown as one that the base lacks, as most of those that writers bring are.
            examples = [
                (similes.suggester.options(request_for(word, None), 10, unseen=unseen).candidates, right)
                for word, right in _telling(vehicles)
                for unseen in (False, True)
            ]
            ranking = replace(ranking, suggest=fit_weights(examples))
        with claimed.draft() as stream:
            stream.write(ranking.to_bytes())
        claimed.publish()
    return ranking


def _telling(vehicles: Sequence[tuple[str, dict[str, float]]]) -> list[tuple[str, dict[str, float]]]:
    """Each count times the property's share of the vehicle, or "death" and "a dog" would suit everything."""
    totals = Sums()
    for _, counts in vehicles:
        for key, count in counts.items():
            totals[key] += count
    return [(word, {key: n * n / totals[key] for key, n in counts.items()}) for word, counts in vehicles]
