"""Make a model's int8 layers once, check them against float32, and keep them in the user's cache."""

import hashlib
import logging
import os
import zipfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import torch
from platformdirs import user_cache_path
from torch.nn import functional as F

from gumption.lm.checkpoint import HEAD, Weights
from gumption.lm.engine import Engine
from gumption.lm.int8 import Observer, Rescored, int8_program
from gumption.lm.products import Program
from gumption.lm.runner import TreeRunner
from gumption.lm.scheduler import Batching, Task, drive
from gumption.lm.search import Hypothesis, Stop, beam, take
from gumption.lm.transformer import Layer, Transformer
from gumption.lm.tree import Node, Plan, log_probability

log = logging.getLogger(__name__)

RECIPE = 1  # raise it when the programs change, so that cached ones are made again
# Mean error in an answer's log-probability past which the best answer changes for about 1 query in 20.
TOLERANCE = 0.1
_WIDTH = 3


def int8_transformer(
    weights: Weights, fingerprint: str, prompts: Sequence[Sequence[int]], ends: frozenset[int]
) -> Transformer | None:
    """The model in int8, calibrated on its own answers to `prompts`. None if that changes them too much."""
    key = hashlib.sha256(repr((RECIPE, fingerprint, prompts)).encode()).hexdigest()[:32]
    path = Path(os.environ.get("GUMPTION_CACHE") or user_cache_path("gumption")) / f"int8-{key}.zip"
    try:
        with zipfile.ZipFile(path) as archive:
            if not archive.namelist():
                return None
            return _assemble(weights, archive.read)
    except (OSError, zipfile.BadZipFile):
        log.info("Tuning the model for this CPU. This happens once.")
    programs, answers = _calibrate(weights, prompts, Stop(ends, 12))
    transformer = _assemble(weights, programs.__getitem__)
    error = _mean_error(transformer, prompts, answers)
    log.debug("int8 moves log-probabilities by %.3f on average.", error)
    if not error <= TOLERANCE:
        log.info("Integer arithmetic would change this model's answers, so it runs in float32.")
        programs = {}
    _save(path, programs)
    return transformer if programs else None


def _assemble(weights: Weights, program: Callable[[str], bytes]) -> Transformer:
    def linear(modules: tuple[str, ...]) -> Layer:
        layer = Program(program(modules[0]))
        return Rescored(layer, *weights.linear(modules)) if modules == (HEAD,) else layer

    return Transformer(weights.architecture, weights.tensor, linear)


def _calibrate(
    weights: Weights, prompts: Sequence[Sequence[int]], stop: Stop
) -> tuple[dict[str, bytes], list[list[Hypothesis]]]:
    observers: dict[tuple[str, ...], Observer] = {}

    def observed(modules: tuple[str, ...]) -> Layer:
        matrix, bias = weights.linear(modules)
        observers[modules] = Observer(partial(F.linear, weight=matrix, bias=bias))
        return observers[modules]

    def answer(node: Node) -> Plan[list[Hypothesis]]:
        return take(beam(node, _WIDTH, stop), _WIDTH, lambda hypothesis: hypothesis)

    runner = TreeRunner(Transformer(weights.architecture, weights.tensor, observed), 1024)
    tasks = [(number, Task(prompt, answer)) for number, prompt in enumerate(prompts)]
    with torch.inference_mode():
        answers = dict(drive(runner, iter([tasks]), top=2 * _WIDTH, batching=Batching(256, 64, 64)))
    programs = {
        modules[0]: int8_program(*weights.linear(modules), torch.cat(observers.pop(modules).inputs).float())
        for modules in list(observers)
    }
    return programs, [answers[number] for number in range(len(prompts))]


def _mean_error(
    transformer: Transformer, prompts: Sequence[Sequence[int]], answers: list[list[Hypothesis]]
) -> float:
    pairs = [(prompt, answer) for prompt, found in zip(prompts, answers, strict=True) for answer in found]
    tasks = [Task(prompt, partial(log_probability, tokens=answer.tokens)) for prompt, answer in pairs]
    scores = Engine.of(transformer, "int8").run([tasks])
    return sum(abs(score - pair[1].log_probability) for score, pair in zip(scores, pairs, strict=True)) / len(
        pairs
    )


def _save(path: Path, programs: dict[str, bytes]) -> None:
    draft = path.with_suffix(f".{os.getpid()}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(draft, "w") as archive:
            for name, program in programs.items():
                archive.writestr(name, program)
        draft.replace(path)
    except OSError as error:
        log.warning(
            "The tuned model could not be cached (%s). Set GUMPTION_CACHE to a folder with room.", error
        )
        if draft.exists():
            draft.unlink()
