"""The command that turns documents into a graph."""

import logging
from typing import Annotated

import typer
from typer import Argument, Option

from gumption.cli import options
from gumption.cli.graph_views import show_summary
from gumption.cli.graphs import Output
from gumption.cli.inference import Critic
from gumption.cli.output import progress

log = logging.getLogger(__name__)


def register(app: typer.Typer) -> None:
    app.command(no_args_is_help=True)(read)


def read(
    documents: Annotated[
        list[str],
        Argument(metavar="DOCUMENT...", help="Text, Markdown, HTML, EPUB or tables; folders of them; or -."),
    ],
    output: Output,
    column: Annotated[str | None, Option("-c", "--column", help="A table's column of text.")] = None,
    relations: options.Relations = None,
    k: Annotated[int, Option("-k", help="At most this many objects for each relation.")] = 2,
    min_plausibility: Annotated[
        float | None, Option(metavar="P", help="Keep edges that are this plausible. [default: 0.7]")
    ] = None,
    min_relevance: Annotated[
        float | None,
        Option(metavar="R", help="Drop objects whose cosine with the passage is lower. [default: 0.1]"),
    ] = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
    model: options.Model = None,
    critic: Critic = None,
    parser: Annotated[str | None, Option(metavar="DIR", help="A parser's folder. [default: bundled]")] = None,
    precision: options.Precision = "auto",
    device: options.Device = "auto",
) -> None:
    """Turn stories or dialogues into a graph of people, events and inferences. Run it again to resume.

    \b
    gumption read story.txt -o story.kb
    gumption read chats.csv --column dialogue -r xReact -r xWant -o chats.kb
    """
    from gumption.knowledge.model import load
    from gumption.knowledge.reading.run import read

    loaded = load(model, precision=precision, device=device, critic=critic)
    with progress("sentences") as report:
        summary = read(
            documents, output, model=loaded, parser=parser, column=column, relations=relations, k=k,
            min_plausibility=min_plausibility, min_relevance=min_relevance, device=device,
            overwrite=overwrite, progress=report,
        )  # fmt: skip
    if summary.duplicates:
        log.info("%d document(s) repeated an earlier one, and were read once.", summary.duplicates)
    show_summary(summary, output, json=json)
