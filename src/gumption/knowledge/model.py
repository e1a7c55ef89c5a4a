"""The knowledge model: infer, score and embed."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, partial
from pathlib import Path
from typing import Literal, get_args

import numpy as np
import torch
from numpy.typing import NDArray

from gumption.errors import GumptionError
from gumption.graph.triples import Triple
from gumption.knowledge.annotation import annotate
from gumption.knowledge.decoding import Decode, Decoding, answer
from gumption.knowledge.layout import Layout
from gumption.knowledge.prompts import Prompts, read_tokenizer
from gumption.knowledge.records import Inference, Score
from gumption.knowledge.relations import Relations
from gumption.knowledge.wording import tidy
from gumption.lm import tree
from gumption.lm.checkpoint import Checkpoint, locate
from gumption.lm.engine import Engine
from gumption.lm.loading import choose_device, load_engine
from gumption.lm.scheduler import Task
from gumption.text.subjects import kind_of

log = logging.getLogger(__name__)

Precision = Literal["auto", "exact"]
BUNDLED = Path(__file__).parent.parent / "bundled" / "knowledge"
# Typical subjects, on which int8 is calibrated and checked.
_SAMPLES = (
    "PersonX lends PersonY a ladder",
    "PersonX forgets the ___ at home",
    "PersonX wins the village chess cup",
    '"Come in," said the old keeper, and PersonX set down the lamp, though the wind had not yet dropped',
    "PersonX can't believe how long the queue was today!",
    "teapot",
    "mountain goat",
    "mend a fence",
)


def load(
    model: str | Path | None = None, *, precision: Precision = "auto", device: str = "auto"
) -> "KnowledgeModel":
    """Open the bundled model, a model folder or a model on the Hugging Face Hub.

    On a CPU, `precision="auto"` computes in 8-bit integers and `"exact"` in float32.
    """
    if precision not in get_args(Precision):
        raise GumptionError(f"precision must be auto or exact, not {precision!r}.")
    chosen = choose_device(device)
    folder = BUNDLED if model is None else locate(model)
    layout = Layout.read(folder)
    return KnowledgeModel(Checkpoint.open(folder), layout, precision=precision, device=chosen)


class KnowledgeModel:
    """Made by `load`. The weights are read at the first call that needs them."""

    def __init__(
        self, checkpoint: Checkpoint, layout: Layout, *, precision: Precision, device: torch.device
    ) -> None:
        self._checkpoint, self._precision, self._device = checkpoint, precision, device
        self.relations = Relations(layout.relations)
        self.prompts = Prompts(layout, read_tokenizer(checkpoint.file("tokenizer.json")), checkpoint.context)

    @cached_property
    def engine(self) -> Engine:
        prompts = [
            query.prompt
            for number, subject in enumerate(_SAMPLES)
            for fitting in [self.relations.fitting(kind_of(subject))]
            for query in self.prompts.queries(subject, (fitting[number % 3 :: 3] or fitting)[:3], raw=True)
        ]
        exact = self._precision == "exact"
        return load_engine(
            self._checkpoint, self._device, exact=exact, prompts=prompts, ends=self.prompts.ends
        )

    @property
    def fingerprint(self) -> str:
        """Changes whenever the answers might: with the weights, the prompts or the precision."""
        return f"{self._checkpoint.fingerprint}-{self._precision}-{self._device.type}"

    def resolve(self, relations: Iterable[str] | None) -> list[str]:
        """The model's own names for `relations`, once each. None gives those that fit an event."""
        if not relations:
            return self.relations.fitting("event")
        return list(dict.fromkeys(map(self.relations.resolve, _listed(relations))))

    def infer(
        self,
        subjects: Iterable[str],
        relations: Iterable[str] | None = None,
        *,
        k: int = 5,
        decode: Decode = "beam",
        raw: bool = False,
        seed: int = 0,
        top_k: int = 10,
        length_penalty: float = 0.0,
        max_tokens: int = 24,
    ) -> list[Inference]:
        """One inference for each subject and relation, with its `k` likeliest objects.

        With no `relations`, each subject gets those that fit it. `raw` gives the search's own top k:
        nothing is reworded, and "none" and near-duplicates stay in.
        """
        decoding = Decoding(
            k=k,
            decode=decode,
            raw=raw,
            seed=seed,
            top_k=top_k,
            length_penalty=length_penalty,
            max_tokens=max_tokens,
        )
        subjects = _checked(subjects)
        names = self.resolve(relations) if relations else None
        groups = [
            self.prompts.queries(subject, names or self.relations.fitting(kind_of(tidy(subject))), raw=raw)
            for subject in dict.fromkeys(subjects)
        ]
        plan = partial(answer, prompts=self.prompts, decoding=decoding)
        tasks = [[Task(q.prompt, partial(plan, query=q)) for q in g] for g in groups]
        answers = iter(self.engine.run(tasks, top=decoding.top(self.prompts)))
        found = {
            g[0].subject: [Inference(q.subject, q.relation, *next(answers), q.cut) for q in g] for g in groups
        }
        return [inference for subject in subjects for inference in found[subject]]

    def score(self, tuples: Iterable[tuple[str, str, str] | Triple], *, raw: bool = False) -> list[Score]:
        """The log-probability of each object. Text is reworded as in `infer`, unless `raw`."""
        rows = [self._row(number, row) for number, row in enumerate(tuples, 1)]
        objects: dict[str, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
        for subject, relation, object_ in rows:
            objects[subject][relation][object_] = None
        groups = [
            [
                (query, object_, self.prompts.object(query.wording.to_model(object_)))
                for query in self.prompts.queries(subject, list(by_relation), raw=raw)
                for object_ in by_relation[query.relation]
            ]
            for subject, by_relation in objects.items()
        ]
        tasks = [
            [Task(q.prompt, partial(tree.log_probability, tokens=t)) for q, _, t in group] for group in groups
        ]
        values = iter(self.engine.run(tasks))
        scores = {
            (q.subject, q.relation, object_): Score(
                q.subject, q.relation, object_, next(values), len(tokens), q.cut
            )
            for group in groups
            for q, object_, tokens in group
        }
        return [scores[row] for row in rows]

    def embed(
        self, subjects: Iterable[str], relations: Iterable[str] | None = None, *, raw: bool = False
    ) -> NDArray[np.float32]:
        """The last layer's vector at each relation's last token: [subjects, relations, hidden]."""
        names = self.resolve(relations)
        groups = [self.prompts.queries(subject, names, raw=raw) for subject in _checked(subjects)]
        if not groups:
            return self.embed(["nothing"], names)[:0]
        if cut := sum(group[0].cut for group in groups):
            log.warning("%d subject(s) were too long, and only their start was embedded.", cut)
        states = self.engine.run([[Task(query.prompt, tree.state) for query in group] for group in groups])
        return torch.stack(states).view(len(groups), len(names), -1).cpu().numpy()

    annotate = annotate

    def _row(self, number: int, row: tuple[str, str, str] | Triple) -> tuple[str, str, str]:
        parts = (row.subject, row.relation, row.object) if isinstance(row, Triple) else row
        if isinstance(parts, str) or len(parts) != 3 or not all(isinstance(part, str) for part in parts):
            raise GumptionError(f"Tuple {number} is not three strings: subject, relation and object.")
        if not tidy(parts[0]):
            raise GumptionError(f"Tuple {number} has an empty subject.")
        return parts[0], self.relations.resolve(parts[1]), parts[2]


def _listed(items: Iterable[str]) -> list[str]:
    return [items] if isinstance(items, str) else list(items)


def _checked(subjects: Iterable[str]) -> list[str]:
    listed = _listed(subjects)
    for number, subject in enumerate(listed, 1):
        if not isinstance(subject, str) or not tidy(subject):
            raise GumptionError(f"Subject {number} must be text that is not empty, not {subject!r:.40}.")
    return listed
