"""The commands that train and measure a critic."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from gumption.cli import options
from gumption.cli.output import print_json, progress
from gumption.errors import GumptionError

if TYPE_CHECKING:
    from gumption.evaluation.critics import CriticReport

log = logging.getLogger(__name__)

Labels = Annotated[
    list[str] | None, Option(metavar="FILE", help="Tuples labelled true or false, for the critic to learn.")
]
Exclude = Annotated[list[str] | None, Option(metavar="FILE", help="Tuples to keep out of training.")]
Base = Annotated[
    str | None,
    Option(metavar="NAME", help="A critic to continue, or a BERT encoder. [default: the bundled critic]"),
]
Examples = Annotated[
    int | None, Option(help="The graph's tuples and corruptions to show. [default: 8 a tuple, up to 30,000]")
]
Passes = Annotated[int, Option(help="Times that each labelled tuple is shown.")]


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Train and measure the judge of whether a tuple is true.", no_args_is_help=True)
    for command in (train, evaluate):
        group.command(no_args_is_help=True)(command)
    app.add_typer(group, name="critic")


def train(
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="The critic's folder to write.")],
    seeds: Annotated[list[str] | None, Argument(metavar="[SEED]...", help="Graph files.")] = None,
    labels: Labels = None,
    dev: Annotated[list[str] | None, Option(metavar="FILE", help="Labelled tuples to calibrate on.")] = None,
    exclude: Exclude = None,
    base: Base = None,
    examples: Examples = None,
    passes: Passes = 2,
    seed: options.Seed = 0,
    max_minutes: Annotated[float | None, Option(help="Fit the whole schedule into this time.")] = None,
    overwrite: options.Overwrite = False,
    device: options.Device = "auto",
    json: options.Json = False,
) -> None:
    """Train a critic on a graph, on labelled tuples or on both. Run it again to resume.

    \b
    gumption critic train pairings.tsv -o pairings-model/critic
    gumption critic train --labels reviewed.csv -o my-critic
    """
    from gumption.knowledge.training.critics import train_critic

    with progress("steps") as report:
        summary = train_critic(
            seeds, output, labels=labels, dev=dev, exclude=exclude, base=base, examples=examples,
            passes=passes, seed=seed, max_minutes=max_minutes, overwrite=overwrite, device=device,
            progress=report,
        )  # fmt: skip
    log.info("Wrote %s: %d steps, %d relation(s).", output, summary.steps, len(summary.relations))
    if json:
        print_json(asdict(summary))


def evaluate(
    tests: Annotated[list[str], Argument(metavar="TEST...", help="Tuples labelled true or false.")],
    critic: Annotated[
        str | None,
        Option(metavar="DIR", help="A critic's or a model's folder. [default: the bundled critic]"),
    ] = None,
    dev: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Labelled tuples that set the threshold; with --folds, that calibrate."),
    ] = None,
    folds: Annotated[
        int | None, Option(help="Cross-validate by subject: train a critic for each fold, as set below.")
    ] = None,
    graphs: Annotated[list[str] | None, Option("--graph", metavar="FILE", help="A seed graph.")] = None,
    labels: Labels = None,
    exclude: Exclude = None,
    base: Base = None,
    examples: Examples = None,
    passes: Passes = 2,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    json: options.Json = False,
) -> None:
    """Measure a critic on labelled tuples: accuracy, AUC, calibration, and precision against yield.

    \b
    gumption critic evaluate test.txt --dev dev1.txt
    gumption critic evaluate reviewed.csv --folds 5
    """
    from gumption.evaluation.critics import cross_validate_critic, evaluate_critic

    if folds is None:
        if graphs or labels or exclude or base or examples:
            raise GumptionError("--graph, --labels, --exclude, --base and --examples need --folds.")
        result = evaluate_critic(tests, critic=critic, dev=dev, device=device)
    elif critic:
        raise GumptionError("--folds trains its own critics. Name the one to start from with --base.")
    else:
        with progress("steps") as report:
            result = cross_validate_critic(
                tests, folds=folds, seeds=graphs, labels=labels, dev=dev, exclude=exclude, base=base,
                examples=examples, passes=passes, seed=seed, device=device, progress=report,
            )  # fmt: skip
    if result.unjudged:
        log.warning("Left out %d tuple(s) whose relation the critic has not learned.", result.unjudged)
    if json:
        print_json(asdict(result))
    else:
        print(_render(result))


def _render(report: "CriticReport") -> str:
    figures = {
        f"accuracy at {report.threshold:.2f}": report.accuracy,
        "AUC": report.auc,
        "AUC within relation": report.auc_within_relation,
        "calibration error": report.calibration_error,
    }
    lines = [f"{'tuples':<21}{report.tuples:,}"]
    lines += [f"{name:<21}{value:.3f}" for name, value in figures.items() if value is not None]
    lines += ["", "threshold  kept  true"]
    return "\n".join(lines + [f"{c.threshold:9.1f} {c.kept:5.0%} {c.precision:5.0%}" for c in report.cuts])
