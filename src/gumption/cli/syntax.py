"""Commands that parse sentences and train a parser."""

import typer


def register(app: typer.Typer) -> None:
    pass
