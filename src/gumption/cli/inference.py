"""The infer, annotate and score commands."""

import logging
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import gumption
from gumption.batches import batched
from gumption.cli import options
from gumption.cli.output import print_json, printable, progress
from gumption.errors import GumptionError

if TYPE_CHECKING:
    from gumption.knowledge.records import Inference

log = logging.getLogger(__name__)

Plausibility = Annotated[
    bool, Option("--plausibility", help="Also give the critic's probability that each object is true.")
]
MinPlausibility = Annotated[
    float | None, Option(metavar="P", help="Drop those of the k objects whose plausibility is lower.")
]
Critic = Annotated[
    str | None, Option(metavar="DIR", help="A critic's folder, or bundled. [default: the model's own]")
]


def infer(
    texts: Annotated[list[str], Argument(metavar="TEXT...", help="Sentences or terms; - reads one a line.")],
    relations: options.Relations = None,
    k: options.K = 5,
    json: options.Json = False,
    model: options.Model = None,
    decode: options.Decode = "beam",
    raw: options.Raw = False,
    precision: options.Precision = "auto",
    device: options.Device = "auto",
    seed: options.Seed = 0,
    top_k: options.TopK = 10,
    length_penalty: options.LengthPenalty = 0.0,
    max_tokens: options.MaxTokens = 24,
    plausibility: Plausibility = False,
    min_plausibility: MinPlausibility = None,
    critic: Critic = None,
    show_prompt: Annotated[
        bool, Option("--show-prompt", help="Also print the text that the model is given.")
    ] = False,
) -> None:
    """Infer commonsense about sentences or terms.

    \b
    gumption infer "Sam misses the last bus"
    gumption infer "a mango" -r IsA -r HasProperty -k 3 --json
    gumption infer kayak --min-plausibility 0.8
    """
    loaded = gumption.load(model, precision=precision, device=device, critic=critic)
    names = loaded.resolve(relations) if relations else None
    previous = None
    for subjects in batched(options.given_texts(texts), 128):
        for inference in loaded.infer(
            subjects, names, k=k, decode=decode, raw=raw, seed=seed, top_k=top_k,
            length_penalty=length_penalty, max_tokens=max_tokens,
            plausibility=plausibility, min_plausibility=min_plausibility,
        ):  # fmt: skip
            first, previous = inference.subject != previous, inference.subject
            if first and inference.subject_cut:
                log.warning('"%s" is too long and was cut: only its start was read.', printable(previous, 40))
            prompt = loaded.prompt(inference.subject, inference.relation, raw=raw) if show_prompt else None
            if json:
                print_json(inference.to_dict() | ({"prompt": prompt} if prompt else {}))
            else:
                print(_render(inference, heading=first) + (f"\n    prompt: {prompt!r}" if prompt else ""))


def annotate(
    file: Annotated[str, Argument(metavar="FILE", help="CSV, TSV, JSON Lines, Parquet or text; gzip too.")],
    output: Annotated[
        Path, Option("-o", "--output", help="The file to write; its extension sets the format.")
    ],
    column: Annotated[str | None, Option("-c", "--column", help="The column that holds the text.")] = None,
    features: Annotated[
        Path | None, Option(help="Also write relation-token vectors to this .npz file.")
    ] = None,
    sentences: Annotated[
        bool, Option("--sentences", help="Read each cell as a story, with results for each sentence.")
    ] = False,
    overwrite: options.Overwrite = False,
    relations: options.Relations = None,
    k: options.K = 5,
    json: options.Json = False,
    model: options.Model = None,
    decode: options.Decode = "beam",
    raw: options.Raw = False,
    precision: options.Precision = "auto",
    device: options.Device = "auto",
    seed: options.Seed = 0,
    top_k: options.TopK = 10,
    length_penalty: options.LengthPenalty = 0.0,
    max_tokens: options.MaxTokens = 24,
    plausibility: Plausibility = False,
    min_plausibility: MinPlausibility = None,
    critic: Critic = None,
) -> None:
    """Add inferences to every row of a dataset. Run it again to resume.

    \b
    gumption annotate dialogues.csv --column utterance -o annotated.jsonl
    gumption annotate stories.csv --column story --sentences -o annotated.jsonl
    """
    loaded = gumption.load(model, precision=precision, device=device, critic=critic)
    with progress("texts") as report:
        summary = loaded.annotate(
            file, output, column=column, relations=relations, features=features, overwrite=overwrite,
            progress=report, k=k, decode=decode, raw=raw, seed=seed, top_k=top_k,
            length_penalty=length_penalty, max_tokens=max_tokens,
            plausibility=plausibility, min_plausibility=min_plausibility, sentences=sentences,
        )  # fmt: skip
    counts = {
        "distinct texts": summary.subjects,
        "already done": summary.resumed,
        "empty": summary.empty,
        "too long and cut": summary.cut,
    }
    details = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    log.info("Wrote %s rows to %s (%s).", f"{summary.rows:,}", output, details or "no text")
    if json:
        print_json(asdict(summary))


def score(
    file: Annotated[
        str, Argument(metavar="FILE", help="Tuples, in any graph format; - reads standard input.")
    ],
    format: Annotated[
        str | None, Option(help="The graph format. [default: recognised from the content]")
    ] = None,
    json: options.Json = False,
    model: options.Model = None,
    raw: options.Raw = False,
    precision: options.Precision = "auto",
    device: options.Device = "auto",
    critic: Critic = None,
) -> None:
    """Give the log-probability and the plausibility of each tuple in a file.

    \b
    gumption score tuples.tsv --json
    """
    loaded = gumption.load(model, precision=precision, device=device, critic=critic)
    unknown: dict[str, str] = {}
    rows = scored = cut = 0
    for triples in batched(gumption.read_triples(file, format=format), 2048):
        known = []
        for triple in triples:
            if loaded.relations.find(triple.relation):
                known.append(triple)
            elif triple.relation not in unknown:
                nearest = ", ".join(loaded.relations.nearest(triple.relation))
                unknown[triple.relation] = (
                    f"{triple.relation[:60]!r} on line {triple.line} (nearest: {nearest})"
                )
        if not known and not rows:
            raise GumptionError(f"{file}: unknown relation {next(iter(unknown.values()))}.")
        scores = dict(zip(known, loaded.score(known, raw=raw), strict=True))
        for triple in triples:
            result = scores.get(triple)
            cut += bool(result and result.subject_cut)
            parts = {"subject": triple.subject, "relation": triple.relation, "object": triple.object}
            if json:
                print_json(
                    asdict(result) if result else parts | {"log_probability": None, "plausibility": None}
                )
            else:
                value = f"{result.log_probability:8.3f}" if result else " unknown"
                true = "" if not result or result.plausibility is None else f"{result.plausibility:.0%} true"
                print(value, true.rjust(9), " | ".join(map(printable, parts.values())), sep="  ")
        rows, scored = rows + len(triples), scored + len(known)
    if unknown:
        examples = "; ".join(islice(unknown.values(), 5))
        log.warning(
            "%d tuple(s) have no score, since the model lacks their relation: %s.", rows - scored, examples
        )
    if cut:
        log.warning("%d tuple(s) have a subject that is too long and was cut: only its start was read.", cut)


def _render(inference: "Inference", *, heading: bool) -> str:
    objects = [
        f"{printable(o.text)}{'...' * o.cut} {_percent(o.probability)}"
        + ("" if o.plausibility is None else f" ({o.plausibility:.0%} true)")
        for o in inference.objects
    ]
    none = f"  (none {_percent(inference.none)})" if inference.none >= 0.05 else ""
    line = f"  {inference.relation:<12} {' | '.join(objects) or '-'}{none}"
    return f"{printable(inference.subject)}\n{line}" if heading else line


def _percent(probability: float) -> str:
    return "<0.1%" if probability < 0.001 else f"{probability:.{int(probability < 0.0995)}%}"
