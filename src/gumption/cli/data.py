"""The data commands."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from gumption.cli import options
from gumption.cli.output import print_json

app = typer.Typer(help="Get public knowledge graphs.", no_args_is_help=True, rich_markup_mode=None)


@app.command(no_args_is_help=True)
def fetch(
    name: Annotated[Literal["atomic", "conceptnet100k"], Argument(metavar="atomic|conceptnet100k")],
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="DIR", help="The folder. [default: the graph's name]")
    ] = None,
    source: Annotated[
        str | None, Option(help="An archive or folder, by path or URL, instead of the publisher's.")
    ] = None,
    verify: Annotated[bool, Option(help="Refuse a file whose checksum is not the known one.")] = True,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Download a graph from its publisher, and print the paths of its files.

    \b
    gumption data fetch conceptnet100k -o data/conceptnet
    gumption data fetch atomic --source Downloads/atomic_data.tgz
    """
    from gumption.graph import downloads

    files = downloads.fetch(name, output, source=source, verify=verify, overwrite=overwrite)
    if json:
        print_json({"name": name, "files": list(map(str, files))})
    else:
        print(*files, sep="\n")
