"""Commands that draw, exchange and report studies for people to judge."""

import logging
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from gumption.cli import options
from gumption.cli.output import print_json, printable, progress
from gumption.errors import GumptionError

if TYPE_CHECKING:
    from gumption.evaluation.review.study import Study

log = logging.getLogger(__name__)

StudyFile = Annotated[Path, Argument(metavar="STUDY", help="A file from `gumption review draw`.")]
TableFile = Annotated[Path, Option("-o", "--output", metavar="FILE", help="A .csv, .tsv or .jsonl to write.")]
Without = Annotated[list[str] | None, Option(metavar="RATER", help="Leave this rater out; repeat for more.")]
MinVotes = Annotated[int, Option(help="The raters that a majority needs.")]


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Have people judge tuples, blind to their source.", no_args_is_help=True)
    for command in (draw, export, import_, report, apply, labels):
        group.command(command.__name__.rstrip("_"), no_args_is_help=True)(command)
    app.add_typer(group, name="review")


def draw(
    output: Annotated[Path, Option("-o", "--output", metavar="FILE.study", help="The study to write.")],
    graphs: Annotated[
        list[str] | None, Argument(metavar="[GRAPH]...", help="Knowledge bases or graph files to judge.")
    ] = None,
    models: Annotated[
        list[str] | None,
        Option("--model", metavar="M", help='A model folder, a Hub name or "bundled"; repeat for more.'),
    ] = None,
    subjects: Annotated[
        str | None, Option(metavar="FILE", help="A list, table or graph to draw from. [default: the graphs]")
    ] = None,
    column: Annotated[str | None, Option(metavar="C", help="The column of --subjects.")] = None,
    n: Annotated[int, Option("-n", help="Subjects to draw.")] = 100,
    relations: options.Relations = None,
    decode: Annotated[
        list[str] | None,
        Option(metavar="METHOD", help="greedy, beam-N or sample-N; repeat for more. [default: beam]"),
    ] = None,
    k: Annotated[int, Option("-k", help="Candidates for each subject and relation.")] = 5,
    seeds: Annotated[bool, Option("--with-seeds", help="Judge a grown graph's seeds too, apart.")] = False,
    rejected: Annotated[bool, Option("--rejected", help="Include edges below the threshold.")] = False,
    seed: options.Seed = 0,
    overwrite: options.Overwrite = False,
    device: options.Device = "auto",
    json: options.Json = False,
) -> None:
    """Draw a study from knowledge bases, models or both.

    \b
    gumption review draw grown.kb -n 50 -o grown.study
    gumption review draw --subjects events.txt --decode greedy --decode beam-5 -o decoding.study
    """
    from gumption.evaluation.review import drawing

    with progress("queries") as advance:
        study = drawing.draw(
            output, graphs=graphs or (), models=models or (), subjects=subjects, column=column, n=n,
            relations=relations or (), decode=decode or (), k=k, seeds=seeds, rejected=rejected, seed=seed,
            overwrite=overwrite, device=device, progress=advance,
        )  # fmt: skip
    offers = study.offers()
    systems, drawn = Counter(each.system for each in offers), len({each.query[0] for each in offers})
    log.info("Wrote %s: %s sentences to judge, about %d subjects.", output, f"{len(study):,}", drawn)
    for name, count in systems.items():
        log.info("  %s: %s candidates", printable(name), f"{count:,}")
    log.info("Judge them in a browser with: gumption serve %s", output)
    if json:
        print_json({"items": len(study), "subjects": drawn, "systems": systems})


def export(
    study: StudyFile,
    output: TableFile,
    rater: Annotated[str | None, Option(metavar="NAME", help="Only what this rater has left.")] = None,
    judgements: Annotated[
        bool, Option("--judgements", help="Write the verdicts so far, with their systems. Not for raters.")
    ] = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a blind table to fill in, for a crowd platform or a spreadsheet.

    \b
    gumption review export grown.study -o batch.csv
    """
    from gumption.evaluation.review.sheets import export_judgements, export_sheet

    if judgements and rater is not None:
        raise GumptionError("--judgements writes those of every rater, so leave out --rater")
    if judgements:
        rows = export_judgements(_open(study), output, overwrite=overwrite)
    else:
        rows = export_sheet(_open(study), output, rater=rater, overwrite=overwrite)
    log.info("Wrote %s: %s rows.", output, f"{rows:,}")


def import_(
    study: StudyFile,
    sheets: Annotated[list[str], Argument(metavar="TABLE...", help="Exported tables, filled in.")],
    rater: Annotated[str | None, Option(metavar="NAME", help="Who judged, if no column says.")] = None,
    column: Annotated[str | None, Option(metavar="C", help="The column of verdicts.")] = None,
    json: options.Json = False,
) -> None:
    """Add the verdicts in a table. Importing it twice counts once.

    \b
    gumption review import grown.study results.csv
    gumption review import grown.study batch.csv --rater a
    """
    from gumption.evaluation.review.sheets import import_sheets

    done = import_sheets(_open(study), *sheets, rater=rater, column=column)
    log.info("Judgements: %d new, %d changed, %d there already.", done.new, done.changed, done.repeated)
    if json:
        print_json(asdict(done))


def report(
    study: StudyFile,
    against: Annotated[
        str | None, Option(metavar="SYSTEM", help="Compare each system with this one. [default: every pair]")
    ] = None,
    without: Without = None,
    permutations: Annotated[int, Option(help="For Pitman's test.")] = 100_000,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Precision by system and relation, agreement between raters, and which differences are significant.

    \b
    gumption review report decoding.study --against "bundled greedy"
    """
    from gumption.evaluation.review.report import report

    result = report(
        _open(study), against=against, without=without or (), permutations=permutations, seed=seed
    )
    if json:
        print_json(result.to_dict())
    else:
        from gumption.cli.review_report import render

        print(*render(result), sep="\n")


def apply(
    study: StudyFile,
    graph: Annotated[Path, Argument(metavar="FILE.kb", help="The knowledge base to change.")],
    min_votes: MinVotes = 1,
    without: Without = None,
    undo: Annotated[bool, Option("--undo", help="Take back the labels that this study gave.")] = False,
    json: options.Json = False,
) -> None:
    """Accept or reject a knowledge base's edges by the raters' majority.

    \b
    gumption review apply grown.study grown.kb
    """
    from gumption.evaluation.review.votes import apply_labels

    done = apply_labels(_open(study), graph, min_votes=min_votes, without=without or (), undo=undo)
    log.info("%s: %d edge(s) accepted, %d rejected.", graph, done.accepted, done.rejected)
    if done.withdrawn:
        log.info("Took back %d label(s) that this study gave before.", done.withdrawn)
    if done.absent:
        log.warning("%d judged candidate(s) are not in it.", done.absent)
    if json:
        print_json(asdict(done))


def labels(
    study: StudyFile,
    output: TableFile,
    min_votes: MinVotes = 1,
    without: Without = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write the raters' majority as labelled tuples, to train or measure a critic.

    \b
    gumption review labels grown.study -o reviewed.csv
    gumption critic train --labels reviewed.csv -o my-critic
    """
    from gumption.evaluation.review.votes import write_labels

    found = write_labels(
        _open(study), output, min_votes=min_votes, without=without or (), overwrite=overwrite
    )
    true = sum(bool(each.label) for each in found)
    log.info("Wrote %s: %d true and %d false tuple(s).", output, true, len(found) - true)


def _open(path: Path) -> "Study":
    from gumption.evaluation.review.study import Study

    return Study.open(path)
