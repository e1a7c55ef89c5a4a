"""Commands that find similes, and train and measure the detectors."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from gumption.cli import options
from gumption.cli.output import print_json, printable, progress
from gumption.errors import GumptionError

log = logging.getLogger(__name__)

Column = Annotated[str | None, Option(metavar="C", help="The column of text, in tables.")]
DetectorsFolder = Annotated[
    Path | None, Option(metavar="DIR", help="From `gumption similes train`. [default: the bundled detectors]")
]
ParserFolder = Annotated[Path | None, Option(metavar="DIR", help="A parser. [default: the bundled parser]")]
Threshold = Annotated[
    float | None,
    Option(metavar="P", help="The probability that makes a simile. [default: the detectors' own]"),
]


def register(app: typer.Typer) -> None:
    for command in (find, train, train_topics, evaluate_detection, evaluate_components):
        app.command(no_args_is_help=True)(command)


def find(
    documents: Annotated[
        list[str], Argument(metavar="DOCUMENT...", help="Files, folders, or - for standard input.")
    ],
    lines: Annotated[bool, Option("--lines", help="Take each line as one sentence.")] = False,
    rejected: Annotated[bool, Option("--all", help="Print rejected candidates too.")] = False,
    patterns: Annotated[
        list[str] | None,
        Option(
            "-p", "--pattern", metavar="NAME", help="like, as or be; repeat for more. [default: like, as]"
        ),
    ] = None,
    threshold: Threshold = None,
    column: Column = None,
    detectors: DetectorsFolder = None,
    parser: ParserFolder = None,
    precision: options.Precision = "auto",
    device: options.Device = "auto",
    json: options.Json = False,
) -> None:
    """Find the similes in documents, with their topics and vehicles.

    \b
    gumption similes find novel.epub
    gumption similes find reviews.txt --lines --all --json
    """
    from gumption.similes.finding.finder import Finder
    from gumption.similes.finding.patterns import DEFAULT_PATTERNS
    from gumption.similes.finding.scanning import scan
    from gumption.text.documents import read_documents

    corpus = read_documents(documents, column=column, lines=lines)
    names = [name.strip().lower() for given in patterns or DEFAULT_PATTERNS for name in given.split(",")]
    finder = Finder.open(
        detectors, parser, patterns=names, threshold=threshold, precision=precision, device=device
    )
    count = 0
    for record in scan(corpus, finder, rejected=rejected):
        count += record["is_simile"]
        if json:
            print_json(record)
        else:
            print(_described(record))
    log.info("Found %s.", "1 simile" if count == 1 else f"{count:,} similes")


def _described(record: dict[str, Any]) -> str:
    sentence, start, end = record["sentence"], record["anchor_start"], record["anchor_end"]
    first = max(0, (start or 0) - 160)
    text = ("..." if first else "") + sentence[first:]
    if record["is_simile"]:
        verdict = f"{record['topic'] or '?'} [{sentence[start:end]}] {record['vehicle'] or '?'}"
    else:
        verdict = f"no simile at [{sentence[start:end]}]" if record["pattern"] else "no candidate"
    place = f"{record['document']}:{record['line']}"
    return f"{printable(place)}: {printable(text, 320)}\n  {record['probability']:.2f}  {printable(verdict)}"


def train(
    seeds: Annotated[
        list[str], Argument(metavar="SEED...", help="Tables with the columns sentence and label.")
    ],
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="The detectors folder to write.")],
    corpus: Annotated[
        list[str] | None, Option(metavar="PATH", help="Unlabelled documents; repeat for more.")
    ] = None,
    column: Column = None,
    method: Annotated[
        Literal["co-training", "self-training", "supervised"], Option(help="Who labels each view's sample.")
    ] = "co-training",
    base: Annotated[
        str | None,
        Option(
            metavar="NAME", help="An encoder, such as google-bert/bert-base-uncased. [default: MiniLM-L6]"
        ),
    ] = None,
    rounds: Annotated[int, Option(help="T, the rounds of labelling.")] = 3,
    sample: Annotated[int, Option(help="Candidates of each view that a round labels.")] = 1000,
    confidence: Annotated[
        float, Option(help="The probability above which a pseudo-label is a simile.")
    ] = 0.9,
    epochs: Annotated[int, Option(help="Passes over the seed.")] = 3,
    rank: Annotated[int, Option(help="The adapters' rank; 0 trains the whole encoder.")] = 24,
    rate: Annotated[float | None, Option(help="The learning rate. [default: 1e-3; 3e-5 for rank 0]")] = None,
    width: Annotated[int, Option(help="Words read round each anchor.")] = 20,
    thresholds: Annotated[
        list[str] | None,
        Option(
            "--threshold", metavar="PATTERN=P", help="The probability that will make a simile. [default: 0.5]"
        ),
    ] = None,
    seed: options.Seed = 0,
    overwrite: options.Overwrite = False,
    device: options.Device = "auto",
    json: options.Json = False,
) -> None:
    """Co-train simile detectors on your own seed and corpus. Run it again to resume.

    \b
    gumption similes train labelled.csv --corpus books/ -o my-detectors
    gumption similes find novel.txt --detectors my-detectors
    """
    from gumption.similes.finding.cotraining import Recipe
    from gumption.similes.finding.training import train_detectors

    recipe = Recipe(
        method=method, base=base or Recipe.base, rounds=rounds, sample=sample, confidence=confidence,
        epochs=epochs, rank=rank, rate=rate, width=width, seed=seed,
    )  # fmt: skip
    with progress("steps") as report:
        summary = train_detectors(
            seeds, output, corpus=corpus or (), column=column, recipe=recipe,
            thresholds=dict(map(_threshold, thresholds or ())), overwrite=overwrite, device=device,
            progress=report,
        )  # fmt: skip
    log.info("Wrote %s, from %d of the seed's %d rows.", output, summary.rows - summary.unused, summary.rows)
    if json:
        print_json(asdict(summary))


def train_topics(
    files: Annotated[
        list[str], Argument(metavar="FILE...", help="Tables with the columns sentence and topic.")
    ],
    detectors: Annotated[Path, Option(metavar="DIR", help="The detectors folder that gets the chooser.")],
    parser: ParserFolder = None,
    overwrite: options.Overwrite = False,
    precision: options.Precision = "auto",
    device: options.Device = "auto",
    json: options.Json = False,
) -> None:
    """Train the chooser of topics on your own labelled similes, and cross-validate it against the rules.

    \b
    gumption similes train-topics gold.csv --detectors my-detectors
    """
    from gumption.similes.finding.choosing import train_chooser
    from gumption.syntax.parser import Parser

    parse = Parser.open(parser, precision=precision, device=device).parse
    _show(asdict(train_chooser(files, detectors, parse, overwrite=overwrite)), json)


def _threshold(text: str) -> tuple[str, float]:
    pattern, _, value = text.partition("=")
    try:
        return pattern.strip(), float(value)
    except ValueError:
        raise GumptionError(f"--threshold takes PATTERN=P, such as be=0.9, not {text!r}.") from None


def evaluate_detection(
    files: Annotated[
        list[str], Argument(metavar="FILE...", help="Tables with the columns sentence and label.")
    ],
    detectors: DetectorsFolder = None,
    threshold: Threshold = None,
    precision: options.Precision = "auto",
    device: options.Device = "auto",
    json: options.Json = False,
) -> None:
    """Measure precision, recall and F1 on labelled sentences.

    \b
    gumption similes evaluate-detection test.csv --detectors my-detectors
    """
    from gumption.evaluation import similes
    from gumption.similes.finding.detector import Detectors
    from gumption.similes.finding.labels import read_labelled

    rows, models = read_labelled(files), Detectors(detectors, precision=precision, device=device)
    for result in similes.evaluate_detection(rows, models, threshold=threshold):
        _show(asdict(result), json)


def evaluate_components(
    file: Annotated[
        str, Argument(metavar="FILE", help="A table with the columns sentence, topic and vehicle.")
    ],
    detectors: DetectorsFolder = None,
    parser: ParserFolder = None,
    precision: options.Precision = "auto",
    device: options.Device = "auto",
    json: options.Json = False,
) -> None:
    """Measure how often the topic and the vehicle are right, by head noun and by exact match.

    \b
    gumption similes evaluate-components gold.csv
    """
    from gumption.evaluation import similes
    from gumption.similes.finding.finder import Finder
    from gumption.similes.finding.gold import read_gold

    rows, finder = read_gold(file), Finder.open(detectors, parser, precision=precision, device=device)
    _show(asdict(similes.evaluate_components(rows, finder)), json)


def _show(figures: dict[str, Any], json: bool) -> None:
    if json:
        print_json(figures)
    else:
        print(", ".join(f"{name.replace('_', ' ')} {value}" for name, value in figures.items()))
