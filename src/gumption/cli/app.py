"""The `gumption` command. Commands import what they need when they run, so that --help is quick."""

import io
import sys

import typer

from gumption.cli import (
    critic,
    data,
    evaluation,
    graphs,
    inference,
    reading,
    review,
    serving,
    simile_bases,
    similes,
    syntax,
    training,
)
from gumption.cli.output import show_notices
from gumption.errors import GumptionError

app = typer.Typer(
    help="Commonsense knowledge from language models.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (inference.infer, inference.annotate, inference.score, training.train, evaluation.evaluate):
    app.command(no_args_is_help=True)(command)
app.command()(training.recipes)
app.add_typer(data.app, name="data")
for module in (critic, graphs, reading, syntax, serving, review):
    module.register(app)
simile_app = typer.Typer(help="Find, mine, explain and write similes.", no_args_is_help=True)
for module in (similes, simile_bases):
    module.register(simile_app)
app.add_typer(simile_app, name="similes")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    show_notices()
    try:
        app()
    except (GumptionError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
