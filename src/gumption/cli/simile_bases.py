"""Commands that build and use simile knowledge bases."""

import typer


def register(app: typer.Typer) -> None:
    pass
