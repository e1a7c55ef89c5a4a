"""The command that trains a critic."""

import typer


def register(app: typer.Typer) -> None:
    pass
