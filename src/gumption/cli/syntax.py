"""Commands that parse sentences and train a parser."""

import logging
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from gumption.batches import batched
from gumption.cli import options
from gumption.cli.output import print_json, printable, progress

log = logging.getLogger(__name__)

_LINES_AT_ONCE = 512
_TREEBANK = "A file of bracketed trees, or a folder or tar archive of them."
Folder = Annotated[str | None, Option(metavar="DIR", help="A parser's folder. [default: the bundled parser]")]
Exclude = Annotated[
    list[str] | None, Option(metavar="NAME", help="Leave out documents whose name holds this; repeatable.")
]


def register(app: Typer) -> None:
    group = Typer(
        help="Train or evaluate a constituency parser.", no_args_is_help=True, rich_markup_mode=None
    )
    group.command()(train)
    group.command()(evaluate)
    app.command()(parse)
    app.add_typer(group, name="parser")


def parse(
    texts: Annotated[list[str], Argument(metavar="TEXT...", help="Sentences, or - for one a line of input.")],
    model: Folder = None,
    precision: options.Precision = "auto",
    device: options.Device = "auto",
    json: options.Json = False,
) -> None:
    """Print each sentence's constituency tree, with part-of-speech tags.

    \b
    gumption parse "The fog lay over the town like a wet blanket."
    """
    from gumption.syntax.parser import Parser
    from gumption.tables.source import read_lines

    parser = Parser.open(model, precision=precision, device=device)
    sentences = (line for text in texts for line in (read_lines(text) if text == "-" else [text]))
    for batch in batched(sentences, 1 if sys.stdin.isatty() and "-" in texts else _LINES_AT_ONCE):
        for sentence, tree in zip(batch, parser.parse(batch), strict=True):
            if json:
                print_json({"sentence": sentence, "brackets": str(tree), "tree": tree.to_json()})
            else:
                for line in (tree.indented() if sys.stdout.isatty() else str(tree)).split("\n"):
                    print(printable(line, len(line)))


def train(
    treebanks: Annotated[list[str], Argument(metavar="TREEBANK...", help=_TREEBANK)],
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="The parser folder to write.")],
    extra: Annotated[
        list[str] | None, Option(metavar="TREEBANK", help="Also learn from this, but not its conventions.")
    ] = None,
    exclude: Exclude = None,
    dev: Annotated[str | None, Option(metavar="TREEBANK", help="Report F1 on this while training.")] = None,
    base: Annotated[
        str | None, Option(metavar="NAME", help="A BERT or RoBERTa encoder. [default: all-MiniLM-L6-v2]")
    ] = None,
    epochs: Annotated[int, Option(help="Passes over the trees.")] = 6,
    rank: Annotated[int, Option(help="The adapter's rank. 0 trains the whole encoder.")] = 48,
    rate: Annotated[
        float | None, Option(help="The encoder's learning rate. [default: 0.0015, or 0.0001 at rank 0]")
    ] = None,
    seed: options.Seed = 0,
    overwrite: options.Overwrite = False,
    device: options.Device = "auto",
    json: options.Json = False,
) -> None:
    """Train a parser on treebanks. Run it again to resume.

    \b
    gumption parser train gum.tar.xz --extra masc.tar.xz --dev gum.tar.xz -o my-parser
    """
    from gumption.encoders.bases import MINILM
    from gumption.syntax.training import train_parser

    with progress("steps") as report:
        summary = train_parser(
            treebanks, output, extra=extra or (), exclude=exclude or (), dev=dev, base=base or MINILM,
            epochs=epochs, rank=rank, rate=rate, seed=seed, overwrite=overwrite, device=device,
            progress=report,
        )  # fmt: skip
    log.info("Wrote %s: %d steps on %d sentences.", output, summary.steps, summary.sentences)
    if json:
        print_json(asdict(summary))


def evaluate(
    treebank: Annotated[str, Argument(metavar="TREEBANK", help=_TREEBANK)],
    split: Annotated[str, Option(help="A section of the treebank's splits.md, if it has one.")] = "test",
    apart: Annotated[
        list[str] | None, Option(metavar="NAME", help="Also score the documents whose name holds this.")
    ] = None,
    model: Folder = None,
    precision: options.Precision = "auto",
    device: options.Device = "auto",
    json: options.Json = False,
) -> None:
    """Score a parser on a treebank's words: labelled brackets as evalb counts them, and tags.

    \b
    gumption parser evaluate gum.tar.xz --apart fiction
    """
    from gumption.syntax.evaluating import evaluate_parser
    from gumption.syntax.parser import Parser

    parser = Parser.open(model, precision=precision, device=device)
    for name, scores in evaluate_parser(parser, treebank, split=split, apart=apart or ()).items():
        if json:
            print_json({"documents": name, **asdict(scores)})
        else:
            print(
                f"{printable(name)}: F1 {scores.f1} (precision {scores.precision}, recall {scores.recall}), "
                f"exact {scores.exact}%, tags {scores.tags}%, {scores.sentences:,} sentences"
            )
