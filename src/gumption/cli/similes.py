"""Commands that find similes and train detectors."""

import typer


def register(app: typer.Typer) -> None:
    pass
