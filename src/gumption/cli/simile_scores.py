"""Commands that measure explain, suggest and polish, and fit their weights."""

import logging
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from gumption.cli import options
from gumption.cli.output import print_json, progress
from gumption.cli.simile_uses import Form, Kb, Mask, Weights, open_similes

log = logging.getLogger(__name__)

Part = Annotated[
    Literal["held-out", "fit", "all"],
    Option(help="A table has two halves, which share no vehicle or property."),
]


def register(app: typer.Typer) -> None:
    for command in (evaluate_explain, evaluate_suggest, evaluate_polish, fit):
        app.command(no_args_is_help=True)(command)


def evaluate_explain(
    file: Annotated[str, Argument(metavar="FILE", help="A table with the columns sentence and property.")],
    kb: Kb = None,
    part: Part = "held-out",
    baseline: Annotated[
        str | None,
        Option(metavar="M", help="Also measure this mask alone, such as FacebookAI/roberta-large."),
    ] = None,
    weights: Weights = None,
    mask: Mask = None,
    precision: options.Precision = "exact",
    device: options.Device = "auto",
    json: options.Json = False,
) -> None:
    """Measure explain by MRR@10, beside the paper's scoring.

    \b
    gumption similes evaluate-explain labelled.csv --kb similes.kb --baseline FacebookAI/roberta-large
    """
    from gumption.evaluation.simile_uses import ranks
    from gumption.similes.properties import mask as masks

    similes = open_similes(kb, weights, mask, precision, device)
    alone = masks.Mask(baseline, precision=precision, device=device) if baseline else None
    with progress("similes") as report:
        results = ranks.evaluate_explain(similes, file, part=part, baseline=alone, progress=report)
    _show(results, json)


def evaluate_suggest(
    file: Annotated[str, Argument(metavar="FILE", help="A table with the columns property and vehicle.")],
    kb: Kb = None,
    part: Part = "held-out",
    weights: Weights = None,
    mask: Mask = None,
    precision: options.Precision = "exact",
    device: options.Device = "auto",
    json: options.Json = False,
) -> None:
    """Measure suggest by MRR@10, beside the paper's scoring.

    \b
    gumption similes evaluate-suggest pairs.csv --kb similes.kb
    """
    from gumption.evaluation.simile_uses import ranks

    similes = open_similes(kb, weights, mask, precision, device)
    with progress("properties") as report:
        results = ranks.evaluate_suggest(similes, file, part=part, progress=report)
    _show(results, json)


def evaluate_polish(
    file: Annotated[
        str,
        Argument(metavar="FILE", help="A table with the columns sentence and human, and one for each rival."),
    ],
    kb: Kb = None,
    pairs: Annotated[Path | None, Option(metavar="OUT", help="Also write blind pairs, to be judged.")] = None,
    judged: Annotated[
        Path | None, Option(metavar="FILE", help="Only count the verdicts in these pairs.")
    ] = None,
    rival: Annotated[
        str | None, Option(metavar="C", help="The column in the pairs. [default: the first]")
    ] = None,
    form: Form = "auto",
    overwrite: options.Overwrite = False,
    weights: Weights = None,
    mask: Mask = None,
    precision: options.Precision = "exact",
    device: options.Device = "auto",
    json: options.Json = False,
) -> None:
    """Measure polish beside other systems, by BLEU of the vehicles and by a blind preference.

    \b
    gumption similes evaluate-polish rewrites.csv --pairs pairs.csv
    gumption similes evaluate-polish rewrites.csv --judged pairs.csv
    """
    from gumption.evaluation.simile_uses import rewrites

    rows = rewrites.read_literals(file)
    if judged:
        return _show([rewrites.score_pairs(judged, rows, rewrites.find_rival(rows, rival))], json)
    similes = open_similes(kb, weights, mask, precision, device)
    with progress("sentences") as report:
        results = rewrites.evaluate_polish(
            similes,
            rows,
            pairs=pairs,
            rival=rival,
            form=form,
            inputs=[Path(file)],
            overwrite=overwrite,
            progress=report,
        )
    return _show(results, json)


def fit(
    output: Annotated[Path, Option("-o", "--output", metavar="FILE.json", help="The weights to write.")],
    explain: Annotated[
        list[str] | None, Option(metavar="FILE", help="A table as for evaluate-explain; repeat for more.")
    ] = None,
    suggest: Annotated[
        list[str] | None, Option(metavar="FILE", help="A table as for evaluate-suggest; repeat for more.")
    ] = None,
    kb: Kb = None,
    part: Part = "fit",
    mask: Mask = None,
    precision: options.Precision = "exact",
    device: options.Device = "auto",
    overwrite: options.Overwrite = False,
) -> None:
    """Fit how explain and suggest weigh the base and the models.

    \b
    gumption similes fit --kb similes.kb --explain labelled.csv -o weights.json
    gumption similes explain "like a rock" --kb similes.kb --weights weights.json
    """
    from gumption.evaluation.simile_uses.fitting import fit_ranking

    similes = open_similes(kb, None, mask, precision, device)
    fit_ranking(similes, output, explain=explain or (), suggest=suggest or (), part=part, overwrite=overwrite)
    log.info("Wrote %s.", output)


def _show(results: Iterable[Any], json: bool) -> None:
    for figures in map(asdict, results):
        if json:
            print_json(figures)
        else:
            print(
                "{}: {}".format(
                    figures.pop(next(iter(figures))), ", ".join(f"{n} {v}" for n, v in figures.items())
                )
            )
