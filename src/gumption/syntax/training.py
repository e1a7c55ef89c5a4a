"""Train a parser on treebanks."""

import hashlib
import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import torch
from torch import Tensor

from gumption.encoders.bases import MINILM
from gumption.encoders.fitting import Rates, fit
from gumption.encoders.tuning import Tunable
from gumption.errors import GumptionError
from gumption.jobs.journal import Progress
from gumption.jobs.workspace import Workspace
from gumption.syntax.examples import Example, batches_of, labels_of, tree_loss
from gumption.syntax.inputs import Speller
from gumption.syntax.network import Scores, SpanHead
from gumption.syntax.parser import SETTINGS_FILE, decode
from gumption.syntax.scoring import score_trees, words_of
from gumption.syntax.tree import ROOT, Tree
from gumption.syntax.treebanks import named, read_treebank

log = logging.getLogger(__name__)

_BATCH_WORDS = 300
_DROPOUT = 0.15
_HEAD_RATE = 2e-3
_DEV_TREES = 500  # at most, for the learning curve


@dataclass(frozen=True)
class ParserSummary:
    sentences: int
    words: int
    steps: int
    seconds: float
    dev_f1: float | None


def train_parser(
    treebanks: Sequence[str | Path],
    output: str | Path,
    *,
    extra: Sequence[str | Path] = (),
    exclude: Sequence[str] = (),
    dev: str | Path | None = None,
    base: str | Path = MINILM,
    epochs: int = 6,
    rank: int = 48,
    rate: float | None = None,
    seed: int = 0,
    overwrite: bool = False,
    device: str = "auto",
    progress: Progress | None = None,
) -> ParserSummary:
    """Write a parser's folder. A killed run goes on from where it was.

    The parser follows the conventions of `treebanks`. It also learns from `extra` treebanks, which
    are marked as such and left out of the last third of the epochs. A `rank` of 0 trains the whole
    encoder. Of a treebank with a splits.md, only the train split is learnt.
    """
    rate = rate if rate is not None else 1.5e-3 if rank else 1e-4
    if epochs < 1 or not 0 <= rank <= 1024 or not 0 < rate < 1:
        raise GumptionError(
            "Epochs must be at least 1, the rank from 0 to 1,024, and the rate between 0 and 1."
        )
    workspace = Workspace(Path(output).resolve(), SETTINGS_FILE)
    with workspace.claim(inputs=map(Path, [*treebanks, *extra, *filter(None, [dev])]), overwrite=overwrite):
        examples = _examples(treebanks, extra, exclude)
        held = list(chain(*read_treebank(dev, split="dev").values())) if dev else []
        encoder = Tunable(base, rank=rank, device=device, seed=seed)
        spell = Speller(encoder.tokenizer, encoder.context)
        if long := sum(len(example.words) > spell.max_words for example in examples):
            log.info("Left out %d sentences of more than %d words.", long, spell.max_words)
        examples = [example for example in examples if len(example.words) <= spell.max_words]
        own = [example for example in examples if not example.foreign]
        if not any(example.spans for example in own):
            raise GumptionError("The treebanks hold no phrase to learn from.")
        held = [tree for tree in held if len(tree.leaves()) <= spell.max_words]
        held = held[:: len(held) // _DEV_TREES + 1]
        labels, rng = labels_of(examples), random.Random(seed)
        courses = [examples] * (epochs - epochs // 3) + [own] * (epochs // 3)
        batches = [batch for course in courses for batch in batches_of(course, _BATCH_WORDS, rng)]
        torch.manual_seed(seed)
        head = SpanHead(encoder.width, len(labels.tags), len(labels.chains), dropout=_DROPOUT)

        def score(batch: list[Example]) -> Scores:
            inputs = [spell(example.words) for example in batch]
            states = encoder([each.ids for each in inputs], positions=[each.positions for each in inputs])
            return head.forward(states, [each.shapes for each in inputs], [each.foreign for each in batch])

        def loss(batch: list[Example]) -> Tensor:
            return tree_loss(score(batch), batch, labels) / _BATCH_WORDS

        def parse(tree: Tree) -> Tree:
            return Tree.phrase(ROOT, decode(score([Example.of(tree)]), labels, [words_of(tree)])[0])

        key = repr((examples, encoder.checkpoint.fingerprint, epochs, rank, rate, seed))
        workspace.begin(hashlib.sha256(key.encode()).hexdigest(), overwrite=overwrite)
        history = fit(
            encoder, head, batches, loss, Rates(encoder=rate, head=_HEAD_RATE, warmup=0.04),
            snapshot=workspace.snapshot(0), seed=seed, progress=progress,
            dev=(lambda: score_trees(held, list(map(parse, held))).f1) if held else None,
        )  # fmt: skip
        encoder.save(workspace.draft, head)
        labels.write(workspace.draft)
        workspace.publish()
    words = sum(len(example.words) for example in examples)
    return ParserSummary(len(examples), words, history.step, round(history.seconds, 1), history.curve[-1].dev)


def _examples(
    treebanks: Sequence[str | Path], extra: Sequence[str | Path], exclude: Sequence[str]
) -> list[Example]:
    own, foreign = (
        {name: trees for path in paths for name, trees in read_treebank(path, split="train").items()}
        for paths in (treebanks, extra)
    )
    documents = own | foreign
    left_out = {name for part in exclude for name in named(documents, part)}
    return [
        Example.of(tree, foreign=name not in own)
        for name, trees in documents.items()
        if name not in left_out
        for tree in trees
    ]
