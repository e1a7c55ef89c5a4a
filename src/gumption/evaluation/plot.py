"""The COMET paper's Figure 4: novel tuples by their edit distance from training."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from gumption.errors import GumptionError
from gumption.evaluation.report import Distance
from gumption.jobs.outputs import Output

FORMATS = (".png", ".svg", ".pdf")


def check_plot(path: Path) -> None:
    """Fail now, and not after the evaluation."""
    if path.suffix.lower() not in FORMATS:
        raise GumptionError(f"Cannot tell what picture to draw in {path}; end it in {', '.join(FORMATS)}.")
    if find_spec("matplotlib") is None:
        raise GumptionError("Plots need the plots extra. Install it with: pip install matplotlib")


def write_plot(output: Output, points: Sequence[Distance]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots(subplot_kw={"xlim": (-0.03, 1.03), "ylim": (0, 104)})
    shares = {point.at_least: point.percent for point in points}
    scores = {point.at_least: point.score for point in points if point.score is not None}
    for values, style, colour, label in (
        (shares, "o-", "tab:blue", f"Share of the {points[0].tuples:,} novel tuples"),
        (scores, "s--", "tab:green", "Of those, accepted by the scorer"),
    ):
        if values:
            axes.plot(list(values), list(values.values()), style, color=colour, label=label)
    axes.set(xlabel="Edit distance from the nearest training object, at least", ylabel="Percent")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
    axes.legend(loc="lower left", frameon=False)
    with output.draft() as stream:
        figure.savefig(stream, format=output.path.suffix[1:].lower(), dpi=150)
    output.publish()
