"""Commands that grow, query and export knowledge bases."""

import typer


def register(app: typer.Typer) -> None:
    pass
