"""Commands that make simile knowledge bases."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from gumption.cli import options, simile_scores, simile_uses
from gumption.cli.output import print_json, progress
from gumption.cli.similes import Column, DetectorsFolder, ParserFolder

if TYPE_CHECKING:
    from gumption.similes.base.records import Summary

log = logging.getLogger(__name__)

Output = Annotated[Path, Option("-o", "--output", metavar="FILE.kb", help="The knowledge base to write.")]
Weight = Annotated[float | None, Option(metavar="W", help="From 0 to 1. [default: as it is]")]
Threshold = Annotated[float | None, Option(metavar="T", help="From 0 to 0.5. [default: as it is]")]


def register(app: typer.Typer) -> None:
    for command in (build, rescore, pack):
        app.command(no_args_is_help=True)(command)
    app.command("import", no_args_is_help=True)(import_)
    simile_uses.register(app)
    simile_scores.register(app)


def build(
    corpus: Annotated[
        list[str], Argument(metavar="CORPUS...", help="Files, folders, or - for standard input.")
    ],
    output: Output,
    recipe: Annotated[
        Literal["default", "paper"],
        Option(help="paper is RoBERTa-large, the like view alone and equal weights."),
    ] = "default",
    patterns: Annotated[
        list[str] | None,
        Option(
            "-p", "--pattern", metavar="NAME", help="like, as or be; repeat for more. [default: the recipe's]"
        ),
    ] = None,
    column: Column = None,
    detectors: DetectorsFolder = None,
    parser: ParserFolder = None,
    mask: simile_uses.Mask = None,
    model: options.Model = None,
    precision: options.Precision = "auto",
    device: options.Device = "auto",
    overwrite: Annotated[
        bool, Option("--overwrite", help="Start again instead of adding to the output.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Mine documents into a simile knowledge base. Run it again to resume, or to add documents.

    \b
    gumption similes build books/ -o similes.kb
    gumption similes build new-novel.epub -o similes.kb
    """
    from gumption.similes.base.building import build_similes

    names = [name.strip().lower() for given in patterns or () for name in given.split(",")]
    summary = build_similes(
        corpus, output, recipe=recipe, patterns=names, column=column, detectors=detectors, parser=parser,
        mask=mask, model=model, precision=precision, device=device, overwrite=overwrite, stages=progress,
    )  # fmt: skip
    if summary.duplicates:
        log.info("Passed over %d document(s) that %s already holds.", summary.duplicates, output)
    _report(summary, output, json)


def rescore(
    file: Annotated[Path, Argument(metavar="FILE.kb", help="From `gumption similes build`.")],
    context_weight: Weight = None,
    knowledge_weight: Weight = None,
    context_threshold: Threshold = None,
    knowledge_threshold: Threshold = None,
    stated: Annotated[
        float | None, Option(metavar="S", help="The score of a stated property. [default: as it is]")
    ] = None,
    json: options.Json = False,
) -> None:
    """Combine a base's sources with other weights or thresholds. No model runs.

    \b
    gumption similes rescore similes.kb --knowledge-weight 1 --context-threshold 0.05
    """
    from gumption.similes.base.summary import rescore_similes

    given = {
        "context_weight": context_weight,
        "knowledge_weight": knowledge_weight,
        "context_threshold": context_threshold,
        "knowledge_threshold": knowledge_threshold,
        "stated": stated,
    }
    changes = {name: value for name, value in given.items() if value is not None}
    _report(rescore_similes(file, **changes), file, json)


def import_(
    file: Annotated[
        str, Argument(metavar="FILE", help="A table of triplets, a .pack file, or the word bundled.")
    ],
    output: Output,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Make a knowledge base from scored triplets, such as the CSV that the authors of MAPS-KB released.

    \b
    gumption similes import MAPS-KB.csv -o maps.kb
    gumption similes import bundled -o books.kb
    """
    from gumption.similes.base.exchange import import_similes

    _report(import_similes(None if file == "bundled" else file, output, overwrite=overwrite), output, json)


def pack(
    file: Annotated[Path, Argument(metavar="FILE.kb", help="A simile knowledge base.")],
    output: Annotated[Path, Option("-o", "--output", metavar="FILE.pack", help="The file to write.")],
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Write a base in a few bytes a triplet, without its sentences, slurs or ethnic vehicles.

    \b
    gumption similes pack similes.kb -o similes.pack
    """
    from gumption.similes.base.exchange import pack_similes

    _report(pack_similes(file, output, overwrite=overwrite), output, json)


def _report(summary: "Summary", path: Path, json: bool) -> None:
    if json:
        print_json(asdict(summary))
    else:
        counts = {name: count for name, count in asdict(summary).items() if count or name == "triplets"}
        print(f"{path}: {', '.join(f'{name} {count:,}' for name, count in counts.items())}")
