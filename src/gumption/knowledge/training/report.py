"""What a training run leaves beside its weights: a summary, a loss curve and a model card."""

import csv
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, fields
from pathlib import Path
from typing import Any

from gumption.knowledge.critic.teaching import CriticSummary
from gumption.knowledge.layout import Layout
from gumption.lm.snapshots import History, Point


@dataclass(frozen=True, kw_only=True)
class TrainingSummary:
    """`dev_perplexity` is per token of the model's own tokeniser; None for a scorer, or with no dev."""

    output: str
    base: str
    tuples: int
    dev_tuples: int
    relations: int
    steps: int
    seconds: float
    tuples_per_second: float
    dev_perplexity: float | None
    stopped: str
    critic: CriticSummary | None = None


def summarise(histories: Sequence[History], *, generates: bool, **facts: Any) -> TrainingSummary:
    """Where there are several models, the perplexity is their geometric mean."""
    losses = [p.dev for h in histories for p in h.curve if p.step == h.best_step and p.dev is not None]
    seconds = sum(history.seconds for history in histories)
    return TrainingSummary(
        **facts,
        steps=sum(history.step for history in histories),
        seconds=round(seconds, 1),
        tuples_per_second=round(sum(history.tuples for history in histories) / (seconds or 1), 1),
        dev_perplexity=round(math.exp(sum(losses) / len(losses)), 3) if losses and generates else None,
        stopped=", ".join(dict.fromkeys(history.stopped for history in histories)) or "nothing to learn",
    )


def write_curve(folder: Path, history: History) -> None:
    with (folder / "loss.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(field.name for field in fields(Point))
        writer.writerows(
            [None if x is None else round(x, 4) for x in astuple(point)] for point in history.curve
        )


def write_card(
    folder: Path,
    summary: TrainingSummary,
    *,
    seeds: Sequence[str],
    layout: Layout,
    settings: Mapping[str, Any],
) -> None:
    usage = 'gumption infer "a subject" --model THIS_FOLDER'
    if layout.method == "bilinear":
        usage = "gumption evaluate TEST --protocol comet-conceptnet --model MODEL --scorer THIS_FOLDER"
    training = f"{summary.steps:,} steps in {summary.seconds:,.0f} s ({summary.stopped})."
    training += " `loss.csv` has the curve." * bool(summary.steps)
    if summary.dev_perplexity:
        training += f" Perplexity on {summary.dev_tuples:,} held-out tuples: {summary.dev_perplexity}."
    elif not summary.dev_tuples:
        training += " Nothing was held out."
    if critic := summary.critic:
        training += (
            f" The critic in `critic/` took {critic.steps:,} steps, with {critic.labelled:,} labelled tuples."
        )
    lines = [
        "---\npipeline_tag: text-generation\ntags: [gumption, commonsense]\n---",
        "# Knowledge model" if layout.method == "transformer" else f"# Baseline: {layout.method}",
        f"Trained with Gumption from `{summary.base}` on {summary.tuples:,} tuples ({', '.join(seeds)}). "
        "It repeats the errors and biases of its sources, and their licences apply to it.",
        f"```sh\n{usage}\n```",
        "## Training",
        training,
        f"```json\n{json.dumps(settings, indent=2)}\n```",
        "## Relations",
        ", ".join(f"`{name}`" for name in layout.relations),
    ]
    (folder / "README.md").write_text("\n\n".join(lines) + "\n", encoding="utf-8")
