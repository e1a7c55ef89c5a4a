"""Options that several commands share."""

from collections.abc import Iterator
from typing import Annotated, Literal

from typer import Option

Json = Annotated[bool, Option("--json", help="Print JSON Lines.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the output if it exists.")]
Model = Annotated[
    str | None, Option(metavar="M", help="A model folder or Hugging Face name. [default: the bundled model]")
]
Precision = Annotated[
    Literal["auto", "exact"], Option(help="On a CPU, auto is 8-bit and faster; exact is float32.")
]
Device = Annotated[str, Option(help="auto, cpu, cuda, cuda:N or mps.")]
Relations = Annotated[
    list[str] | None,
    Option("-r", "--relation", help="A relation to ask; repeat for more. [default: those that fit the text]"),
]
K = Annotated[int, Option("-k", help="Objects for each relation.")]
Decode = Annotated[Literal["beam", "greedy", "sample"], Option(help="The search. greedy gives one object.")]
Raw = Annotated[
    bool, Option("--raw", help='No rewording or filtering: names, "none" and near-duplicates stay.')
]
Seed = Annotated[int, Option(help="The random seed.")]
TopK = Annotated[int, Option(help="With --decode sample: draw from this many likeliest tokens.")]
LengthPenalty = Annotated[
    float, Option(help="Rank beams by log-probability / length ** this. The COMET paper uses 1.")
]
MaxTokens = Annotated[int, Option(help="Cut objects at this many tokens.")]


def given_texts(arguments: list[str]) -> Iterator[str]:
    """The arguments, with the lines of standard input in place of "-"."""
    from gumption.tables import read_lines

    for text in arguments:
        yield from filter(str.strip, read_lines("-")) if text == "-" else [text]
