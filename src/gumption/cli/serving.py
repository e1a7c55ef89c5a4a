"""The command that starts the server."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from gumption.cli import options
from gumption.cli.inference import Critic


def register(app: typer.Typer) -> None:
    app.command()(serve)


def serve(
    files: Annotated[
        list[Path] | None, Argument(metavar="[FILE]...", help="Knowledge bases (.kb), and studies to judge.")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8000,
    host: Annotated[str, Option(help="The address. Any but loopback needs a token.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Another name that clients call this server by. Needs a token."),
    ] = None,
    token: Annotated[
        str | None,
        Option(envvar="GUMPTION_TOKEN", help="What clients must send. The variable keeps it out of `ps`."),
    ] = None,
    model: options.Model = None,
    critic: Critic = None,
    precision: options.Precision = "auto",
    device: options.Device = "auto",
) -> None:
    """Start the HTTP API, the explorer and review.

    \b
    gumption serve
    gumption serve kitchen.kb similes.kb --port 8080
    gumption serve decoding.study
    """
    from gumption.server.access import Access
    from gumption.server.app import create_app
    from gumption.server.loaders import Loaders
    from gumption.server.running import listen, run
    from gumption.server.service import Service

    access = Access.of(host, token, allow_host or ())
    loaders = Loaders(model=model, critic=critic, precision=precision, device=device)
    service = Service(files or (), loaders=loaders)
    with listen(host, port) as listener, suppress(KeyboardInterrupt):
        if model or critic or device != "auto":
            _ = loaders.knowledge  # a mistake in these ends the command, rather than failing every request
        run(create_app(service, access), listener)
