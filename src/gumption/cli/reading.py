"""The command that turns documents into a graph."""

import typer


def register(app: typer.Typer) -> None:
    pass
