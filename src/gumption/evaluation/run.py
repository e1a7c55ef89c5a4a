"""The entry point: check the request, claim the outputs, run the trial."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

from gumption.errors import GumptionError
from gumption.evaluation.plot import check_plot, write_plot
from gumption.evaluation.predictions import check_predictions
from gumption.evaluation.protocols import METRICS, find_protocol
from gumption.evaluation.queries import Graph, parts_of, read_queries
from gumption.evaluation.report import Report
from gumption.evaluation.systems import Model, Progress, Scorer, no_progress
from gumption.evaluation.trial import Trial
from gumption.jobs.outputs import Output, claim_output

log = logging.getLogger(__name__)


def evaluate(
    test: Graph,
    *,
    protocol: str,
    model: str | Path | Model | None = None,
    predictions: str | Path | None = None,
    train: Graph | None = None,
    scorer: Scorer | None = None,
    metrics: str | Iterable[str] | None = None,
    clean: bool = False,
    sample: int | None = None,
    seed: int = 0,
    save_predictions: str | Path | None = None,
    plot: str | Path | None = None,
    overwrite: bool = False,
    precision: Literal["auto", "exact"] = "exact",
    device: str = "auto",
    progress: Progress = no_progress,
) -> Report:
    """Measure a model, by default the bundled one, or a file of `predictions` against a test graph.

    `train` adds novelty, and `scorer` adds the score. `metrics` picks from "perplexity" and "generation".
    `sample` generates for only that many random subjects. `clean` writes every object as the bundled model
    was trained on them, which no paper did.
    """
    rules = find_protocol(protocol, clean=clean)
    wanted = _metrics(rules.metrics if metrics is None else metrics)
    if predictions is not None and (model is not None or save_predictions or "generation" not in wanted):
        raise GumptionError(
            "--predictions stands in for a model, so it cannot go with --model, --save-predictions "
            "or --metrics perplexity."
        )
    if (save_predictions or plot) and "generation" not in wanted:
        raise GumptionError("--save-predictions and --plot need generation among the metrics.")
    if plot and train is None:
        raise GumptionError("--plot shows distances from the training graph, so it needs --train.")
    if (
        not (rules.overlap or train is not None or scorer is not None or save_predictions)
        and "generation" in wanted
    ):
        problem = f"Under {protocol}, generated objects are measured only with --train or a scorer."
        if predictions is not None or "perplexity" not in wanted:
            raise GumptionError(problem)
        log.info(problem)
        wanted.remove("generation")

    test_parts, train_parts = parts_of(test), parts_of(() if train is None else train)
    inputs = [Path(part) for part in (*test_parts, *train_parts, predictions) if isinstance(part, str | Path)]
    with ExitStack() as stack:

        def claim(path: str | Path | None, check: Callable[[Path], None]) -> Output | None:
            if not path:
                return None
            output = stack.enter_context(claim_output(Path(path), inputs=inputs, overwrite=overwrite))
            check(output.path)
            return output

        saved, picture = claim(save_predictions, check_predictions), claim(plot, check_plot)
        trial = Trial(rules, test_parts, sample, seed)
        known = read_queries(train_parts, rules, Counter()) if train is not None else None
        if predictions is not None:
            system = str(predictions)
            trial.read(predictions)
        else:
            loaded, system = _load(model, precision, device)
            trial.ask(loaded, wanted, saved, progress)
        report = trial.report(system, known, scorer)
        if picture and report.edit_distance:
            write_plot(picture, report.edit_distance)
        elif picture:
            log.warning("%s was not drawn: no novel tuple has its subject and relation in training.", plot)
    return report


def _metrics(metrics: str | Iterable[str]) -> set[str]:
    names = {name.strip() for name in (metrics.split(",") if isinstance(metrics, str) else metrics)}
    if not names or not names <= set(METRICS):
        raise GumptionError(f"The metrics are {' and '.join(METRICS)}, not {','.join(sorted(names))!r}.")
    return names


def _load(
    model: str | Path | Model | None, precision: Literal["auto", "exact"], device: str
) -> tuple[Model, str]:
    """The model, and what the report calls it."""
    if model is not None and not isinstance(model, str | Path):
        return model, type(model).__name__
    from gumption.knowledge.model import load

    return load(model, precision=precision, device=device), f"{model or 'bundled'} (precision {precision})"
