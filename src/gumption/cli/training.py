"""The train and recipes commands."""

import logging
import os
import tomllib
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import gumption
from gumption.cli import options
from gumption.cli.critic import Labels
from gumption.cli.output import print_json, progress
from gumption.errors import GumptionError

log = logging.getLogger(__name__)


def train(
    seeds: Annotated[list[str], Argument(metavar="SEED...", help="Graph files, in any format that is read.")],
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="The model folder to write.")],
    dev: Annotated[
        list[str] | None, Option(metavar="FILE", help="Tuples to stop early on. [default: held-out subjects]")
    ] = None,
    base: Annotated[
        str | None,
        Option(metavar="NAME", help="A folder or Hugging Face model. [default: the bundled model]"),
    ] = None,
    recipe: Annotated[
        str, Option(metavar="NAME", help="One of `gumption recipes`, or a .toml file.")
    ] = "default",
    max_minutes: Annotated[float | None, Option(help="Fit the whole schedule into this time.")] = None,
    critic: Annotated[
        bool | None, Option("--critic/--no-critic", help="Also train a critic. [default: as the recipe says]")
    ] = None,
    labels: Labels = None,
    full: Annotated[bool, Option("--full", help="Train every weight, not an adapter.")] = False,
    epochs: Annotated[int | None, Option(help="[default: by the size of the seed]")] = None,
    seed: Annotated[int | None, Option(help="The random seed.")] = None,
    changes: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change any setting of the recipe.")
    ] = None,
    overwrite: options.Overwrite = False,
    device: options.Device = "auto",
    json: options.Json = False,
) -> None:
    """Train a knowledge model and its critic on your own graph. Run it again to resume.

    \b
    gumption train pairings.tsv -o pairings-model
    gumption infer sourdough -r PairsWith --model pairings-model
    """
    named = {"adapter": False if full else None, "epochs": epochs, "seed": seed}
    settings = {name: value for name, value in named.items() if value is not None} | dict(
        map(_setting, changes or [])
    )
    with progress("steps") as report:
        summary = gumption.train(
            seeds, output, dev=dev, base=base, recipe=recipe, settings=settings, max_minutes=max_minutes,
            critic=critic, labels=labels, overwrite=overwrite, device=device, progress=report,
        )  # fmt: skip
    if os.environ.get("RANK", "0") == "0":  # under torchrun, one process speaks for all
        perplexity = f", dev perplexity {summary.dev_perplexity}" if summary.dev_perplexity else ""
        log.info("Wrote %s: %d steps (%s)%s.", output, summary.steps, summary.stopped, perplexity)
        if json:
            print_json(asdict(summary))


def recipes() -> None:
    """List the training recipes."""
    from gumption.knowledge.training.recipe import recipes

    for name, settings in recipes().items():
        print(f"{name:<22}{settings['about']}")


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise GumptionError(f"--set takes NAME=VALUE, not {text!r}.")
    try:
        return name.strip().replace("-", "_"), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return name.strip().replace("-", "_"), value
