"""The explain, suggest and polish commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from gumption.batches import batched
from gumption.cli import options
from gumption.cli.output import print_json, printable

if TYPE_CHECKING:
    from gumption.similes.api import Similes

Kb = Annotated[
    Path | None, Option("--kb", metavar="FILE", help="A .kb or .pack file. [default: the bundled base]")
]
Weights = Annotated[
    Path | None, Option(metavar="FILE", help="From `gumption similes fit`. [default: the bundled weights]")
]
Mask = Annotated[str | None, Option(metavar="M", help="A BERT or RoBERTa model that fills masks.")]
Scoring = Annotated[
    Literal["fitted", "paper"], Option(help="paper matches exact strings in the base, and runs no mask.")
]
K = Annotated[int, Option("-k", help="How many answers.")]
Form = Annotated[
    Literal["auto", "like", "as"],
    Option(help='like puts "like ice" for the word; as gives "as cold as ice".'),
]
Fresh = Annotated[bool, Option("--fresh", help="Leave out clichés.")]
_ANSWERED = {
    "text": "stated in the text",
    "base": "from the base",
    "head": "from vehicles with its head noun",
    "similar": "from similar vehicles",
    "models": "from the models alone",
}


def register(app: typer.Typer) -> None:
    for command in (explain, suggest, polish):
        app.command(no_args_is_help=True)(command)


def open_similes(
    kb: Path | None, weights: Path | None, mask: str | None, precision: Literal["auto", "exact"], device: str
) -> "Similes":
    from gumption.similes.api import Similes

    return Similes.open(kb, weights=weights, mask=mask, precision=precision, device=device)


def explain(
    texts: Annotated[
        list[str], Argument(metavar="TEXT...", help="Sentences or bare vehicles; - reads one a line.")
    ],
    kb: Kb = None,
    k: K = 5,
    sentences: Annotated[int, Option(metavar="N", help="Also show this many of a .kb's own sentences.")] = 0,
    scoring: Scoring = "fitted",
    weights: Weights = None,
    mask: Mask = None,
    precision: options.Precision = "exact",
    device: options.Device = "auto",
    json: options.Json = False,
) -> None:
    """Say which properties a simile conveys.

    \b
    gumption similes explain "The fourth floor was like a meat locker"
    gumption similes explain "a rock" rocks --kb similes.kb --json
    """
    similes = open_similes(kb, weights, mask, precision, device)
    for batch in batched(options.given_texts(texts), 64):
        for each in similes.explain(batch, k=k, scoring=scoring):
            behind = (
                similes.sentences(vehicle=each.vehicle, limit=sentences) if sentences and each.vehicle else []
            )
            if json:
                print_json(each.to_dict() | ({"sentences": list(map(vars, behind))} if sentences else {}))
                continue
            lines = [each.note] if each.note else []
            if each.source:
                lines.append(f"{each.topic or '(no topic)'} ~ {each.vehicle}, {_ANSWERED[each.source]}")
                lines.append(" | ".join(f"{one.text} {one.score:.2f}" for one in each.properties))
            _show(each.text, [*lines, *(f"{one.document}: {one.text}" for one in behind)])


def suggest(
    properties: Annotated[
        list[str], Argument(metavar="PROPERTY...", help="Adjectives or adverbs; - reads one a line.")
    ],
    topic: Annotated[str | None, Option(metavar="T", help="What the simile describes.")] = None,
    kb: Kb = None,
    k: K = 5,
    fresh: Fresh = False,
    scoring: Scoring = "fitted",
    weights: Weights = None,
    mask: Mask = None,
    precision: options.Precision = "exact",
    device: options.Device = "auto",
    json: options.Json = False,
) -> None:
    """Suggest vehicles that convey a property.

    \b
    gumption similes suggest cold
    gumption similes suggest bright --topic eyes --fresh -k 10
    """
    similes = open_similes(kb, weights, mask, precision, device)
    for word in options.given_texts(properties):
        (each,) = similes.suggest(word, topic=topic, k=k, fresh=fresh, scoring=scoring)
        if json:
            print_json(each.to_dict())
        else:
            notes = [f"{one.source}{', a cliché' * one.cliche}" for one in each.vehicles]
            lines = [
                f"{one.phrase} {one.score:.2f} ({note})"
                for one, note in zip(each.vehicles, notes, strict=True)
            ]
            _show(each.property, lines or ["No vehicle was found."])


def polish(
    texts: Annotated[
        list[str],
        Argument(metavar="TEXT...", help="Sentences; [brackets] choose the word; - reads one a line."),
    ],
    kb: Kb = None,
    k: K = 3,
    form: Form = "auto",
    fresh: Fresh = False,
    scoring: Scoring = "fitted",
    weights: Weights = None,
    mask: Mask = None,
    precision: options.Precision = "exact",
    device: options.Device = "auto",
    json: options.Json = False,
) -> None:
    """Rewrite a literal sentence with a simile.

    \b
    gumption similes polish "Her hands were very cold."
    gumption similes polish "He ran [quickly] and looked tired." --form like -k 5
    """
    similes = open_similes(kb, weights, mask, precision, device)
    for text in options.given_texts(texts):
        (each,) = similes.polish(text, k=k, form=form, fresh=fresh, scoring=scoring)
        if json:
            print_json(each.to_dict())
        else:
            _show(
                each.text,
                [each.note] if each.note else [f"{one.score:.2f}  {one.text}" for one in each.rewrites],
            )


def _show(heading: str, lines: list[str]) -> None:
    print("\n  ".join([printable(heading), *(printable(line, 100_000) for line in lines)]), flush=True)
