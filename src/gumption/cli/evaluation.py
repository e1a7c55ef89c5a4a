"""The evaluate command."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from gumption.cli import options
from gumption.cli.output import print_json, printable, progress

if TYPE_CHECKING:
    from gumption.evaluation import Report

# Each figure's heading in the papers.
_HEADINGS = {
    "perplexity": "PPL",
    **{f"bleu{n}": f"BLEU-{n}" for n in range(1, 5)},
    "rouge_l": "ROUGE-L",
    "cider": "CIDEr",
    "score": "Score",
    "novel_triples": "N/T sro",
    "novel_objects": "N/T o",
    "novel_unique_objects": "N/U o",
}
_SKIPS = {
    "false_tuples": "Tuples labelled false",
    "missing_relation_tuples": "Tuples of relations that the system lacks",
    "mostly_none_queries": 'Queries with over a third "none", in BLEU-2 only',
    "unanswered_queries": "Queries with no prediction",
    "unmatched_predictions": "Predictions for no test query",
}


def evaluate(
    test: Annotated[list[str], Argument(metavar="TEST...", help="The test tuples, in any graph format.")],
    protocol: Annotated[
        Literal["comet-atomic", "comet-conceptnet", "atomic2020"], Option(help="Whose rules to measure by.")
    ],
    model: options.Model = None,
    predictions: Annotated[
        str | None, Option(metavar="FILE", help="Measure these outputs instead of a model's.")
    ] = None,
    train: Annotated[
        list[str] | None, Option(metavar="FILE", help="The training graph, for novelty; repeat for more.")
    ] = None,
    scorer: Annotated[
        Path | None, Option(metavar="DIR", help="A model from --recipe bilinear, for ConceptNet's score.")
    ] = None,
    metrics: Annotated[
        str | None, Option(help="perplexity, generation, or both with a comma. [default: the protocol's]")
    ] = None,
    clean: Annotated[
        bool, Option("--clean", help="Write objects as the bundled model does: PersonX, no full stop.")
    ] = False,
    sample: Annotated[
        int | None, Option(metavar="N", help="Generate for N random subjects. Perplexity still covers all.")
    ] = None,
    seed: options.Seed = 0,
    save_predictions: Annotated[
        Path | None, Option(metavar="FILE", help="Write the model's outputs to this .jsonl file.")
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw edit distances from --train as PNG, SVG or PDF.")
    ] = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
    precision: options.Precision = "exact",
    device: options.Device = "auto",
) -> None:
    """Measure a model or its predictions under a paper's protocol.

    \b
    gumption evaluate test.txt --protocol comet-conceptnet --train train100k.txt
    gumption evaluate test.tsv --protocol atomic2020 --predictions outputs.jsonl
    """
    from gumption import evaluation
    from gumption.knowledge.baselines.bilinear import Bilinear

    report = evaluation.evaluate(
        test, protocol=protocol, model=model, predictions=predictions, train=train or None, metrics=metrics,
        clean=clean, sample=sample, seed=seed, save_predictions=save_predictions, plot=plot,
        overwrite=overwrite, precision=precision, device=device, progress=progress,
        scorer=Bilinear.open(scorer) if scorer else None,
    )  # fmt: skip
    if json:
        print_json(report.to_dict())
    else:
        print(*_render(report), sep="\n")


def _render(report: "Report") -> Iterator[str]:
    cleaned = ", on cleaned objects, unlike the paper" * report.clean
    yield f"Protocol: {report.protocol}{cleaned}"
    yield f"System: {printable(report.system)}"
    yield f"Tuples: {report.tuples:,}. Queries answered: {report.queries:,}. Outputs: {report.outputs:,}."
    if report.sample:
        yield f"Generated for a sample of {report.sample.subjects:,} subjects, seed {report.sample.seed}."
    yield ""
    yield from _table(report)
    if report.edit_distance:
        half = next(point for point in report.edit_distance if point.at_least == 0.5)
        yield (
            f"\nOf {report.edit_distance[0].tuples:,} novel tuples whose subject and relation are in "
            f"training, {half.percent:.1f}% are at an edit distance of 0.5 or more."
        )
    yield "\nSkipped:" + " nothing" * (not report.skipped)
    for reason, count in report.skipped.items():
        names = f" ({printable(', '.join(report.missing_relations))})" * (reason == "missing_relation_tuples")
        yield f"  {_SKIPS[reason]}: {count:,}{names}"


def _table(report: "Report") -> Iterator[str]:
    columns = [key for key in _HEADINGS if key in report.figures]
    rows: list[tuple[str, Mapping[str, float]]] = [*report.relations.items(), ("All", report.figures)]
    rows += [('Without "none"', report.without_none)] * bool(report.without_none)
    width = max(len(printable(name)) for name, _ in rows)
    yield " " * width + "".join(f"{_HEADINGS[key]:>10}" for key in columns)
    for name, figures in rows:
        # ATOMIC-2020's overlap figures are fractions; all others are percentages or perplexities.
        cells = (f"{figures[k]:.{2 + (k in report.without_none)}f}" if k in figures else "-" for k in columns)
        yield f"{printable(name):<{width}}" + "".join(f" {cell:>9}" for cell in cells)
