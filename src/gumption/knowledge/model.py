"""The knowledge model: infer, score and embed."""

import hashlib
import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer

from gumption.errors import GumptionError
from gumption.graph.triples import Triple
from gumption.knowledge.annotation import annotate
from gumption.knowledge.baselines.neighbors import Neighbors
from gumption.knowledge.baselines.recurrent import recurrent_engine
from gumption.knowledge.critic.panel import Panel, check_threshold
from gumption.knowledge.decoding import Decode, Decoding, answer
from gumption.knowledge.layout import FILE, Layout
from gumption.knowledge.prompts import Prompts, Query
from gumption.knowledge.public import recognise
from gumption.knowledge.records import Candidate, Inference, Score
from gumption.knowledge.relations import Relations
from gumption.knowledge.wording import tidy
from gumption.lm import tree
from gumption.lm.boundaries import with_one_end
from gumption.lm.checkpoint import Checkpoint, locate
from gumption.lm.engine import Engine
from gumption.lm.loading import Precision, choose_device, is_exact, load_engine
from gumption.lm.scheduler import Task
from gumption.lm.tokenizer import read_tokenizer
from gumption.tables.notebook import Results
from gumption.text.subjects import kind_of

log = logging.getLogger(__name__)

Answer = tuple[tuple[Candidate, ...], float]  # the objects, and the probability of "none"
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
    model: str | Path | None = None,
    *,
    precision: Precision = "auto",
    device: str = "auto",
    critic: str | Path | None = None,
) -> "KnowledgeModel":
    """Open the bundled model, a model folder or a model on the Hugging Face Hub.

    The public COMET checkpoints are recognised too.
    On a CPU, `precision="auto"` computes in 8-bit integers and `"exact"` in float32.
    `critic` names a critic's folder, or "bundled", to use in place of the model's own.
    """
    is_exact(precision)  # refuse a mistake before any download
    chosen = choose_device(device)
    folder = BUNDLED if model is None else locate(model)
    if (folder / FILE).exists():
        layout = Layout.read(folder)
        checkpoints = [Checkpoint.open(part) for part in layout.folders(folder)]
        tokenizer = read_tokenizer(checkpoints[0].file("tokenizer.json"))
    else:
        checkpoints = [Checkpoint.open(folder)]
        layout, tokenizer = recognise(checkpoints[0])
    if layout.method == "bilinear":
        raise GumptionError(
            f"{model} is a Bilinear AVG scorer, which judges tuples and generates none. "
            "Give it to `gumption evaluate --scorer`, or open it with Bilinear.open."
        )
    kind = _NeighborModel if layout.method == "nearest-neighbor" else KnowledgeModel
    panel = Panel(None if model is None else folder, layout.relations, critic, precision, str(chosen))
    return kind(checkpoints, layout, tokenizer, panel, precision=precision, device=chosen)


class KnowledgeModel:
    """Made by `load`. The weights are read at the first call that needs them."""

    def __init__(
        self,
        checkpoints: Sequence[Checkpoint],
        layout: Layout,
        tokenizer: Tokenizer,
        critics: Panel,
        *,
        precision: Precision,
        device: torch.device,
    ) -> None:
        self._checkpoints, self._precision, self._device = checkpoints, precision, device
        self._engines: dict[int, Engine] = {}
        self._loading = threading.Lock()
        self.critics = critics
        self._parts = {name: part for part, names in enumerate(layout.parts) for name in names}
        self.relations = Relations(layout.relations)
        self.prompts = Prompts(layout, tokenizer, checkpoints[0].context)

    def engine(self, part: int = 0) -> Engine:
        with self._loading:
            if part not in self._engines:
                self._engines[part] = with_one_end(self._load(part), self.prompts.end, self.prompts.ends)
            return self._engines[part]

    def _load(self, part: int) -> Engine:
        checkpoint, exact = self._checkpoints[part], self._precision == "exact"
        if self.prompts.layout.method == "recurrent":
            return recurrent_engine(checkpoint, self._device)
        relations = Relations(name for name in self.relations.names if self._parts.get(name, 0) == part)
        prompts = [
            query.prompt
            for number, subject in enumerate(_SAMPLES)
            for fitting in [relations.fitting(kind_of(subject))]
            for query in self.prompts.queries(subject, (fitting[number % 3 :: 3] or fitting)[:3], raw=True)
        ]
        return load_engine(checkpoint, self._device, exact=exact, prompts=prompts, ends=self.prompts.ends)

    @property
    def fingerprint(self) -> str:
        """Changes whenever the answers might: with the weights, the prompts or the precision."""
        parts = (checkpoint.fingerprint for checkpoint in self._checkpoints)
        layout = hashlib.sha256(ascii(self.prompts.layout).encode()).hexdigest()[:8]
        return "-".join((*parts, layout, self._precision, self._device.type))

    @property
    def name(self) -> str:
        """ "bundled", a name on the Hub, or the last part of a folder's path."""
        folder = self.critics.model
        origin = folder and Checkpoint(folder).origin
        return "bundled" if folder is None else origin[0] if origin else folder.resolve().name

    @property
    def critic_fingerprint(self) -> str:
        """Changes whenever the plausibilities might."""
        return self.critics.fingerprint

    def judges(self, relation: str) -> bool:
        """Whether a critic has learned `relation`."""
        return self.critics.critic_of(self.relations.resolve(relation)) is not None

    def resolve(self, relations: Iterable[str] | None) -> list[str]:
        """The model's own names for `relations`, once each. None gives those that fit an event."""
        if not relations:
            return self.relations.fitting("event")
        return list(dict.fromkeys(map(self.relations.resolve, _listed(relations))))

    def prompt(self, subject: str, relation: str, *, raw: bool = False) -> str:
        """The text that the model is given: reworded unless `raw`, and cut if it is too long."""
        (query,) = self.prompts.queries(_checked([subject])[0], self.resolve([relation]), raw=raw)
        return self.prompts.text(query)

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
        plausibility: bool = False,
        min_plausibility: float | None = None,
    ) -> list[Inference]:
        """One inference for each subject and relation, with its `k` likeliest objects.

        With no `relations`, each subject gets those that fit it. `raw` gives the search's own top k:
        nothing is reworded, and "none" and near-duplicates stay in. `plausibility` has the critic judge each
        object, and `min_plausibility` also drops those that it puts lower.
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
        check_threshold(min_plausibility)
        names = self.resolve(relations) if relations else None
        inferences = list(chain(*self.infer_each([(each, names) for each in _listed(subjects)], decoding)))
        judged = plausibility or min_plausibility is not None
        return Results(self.critics.review(inferences, min_plausibility or 0.0) if judged else inferences)

    def infer_each(
        self, questions: Sequence[tuple[str, Iterable[str] | None]], decoding: Decoding
    ) -> list[list[Inference]]:
        """Each subject's inferences for relations of its own, or None for those that fit, in one run."""
        _checked(subject for subject, _ in questions)
        asked = [
            (subject, tuple(self.resolve(names) if names else self.relations.fitting(kind_of(tidy(subject)))))
            for subject, names in questions
        ]
        groups = {each: self.prompts.queries(*each, raw=decoding.raw) for each in dict.fromkeys(asked)}
        answers = iter(self._answers(list(chain(*groups.values())), decoding))
        found = {
            each: [Inference(q.subject, q.relation, *next(answers), q.cut) for q in queries]
            for each, queries in groups.items()
        }
        return [found[each] for each in asked]

    def plausibility(self, tuples: Iterable[tuple[str, str, str] | Triple]) -> list[float | None]:
        """The probability that each tuple is true. None where no critic has learned its relation."""
        rows = (self._row(number, row) for number, row in enumerate(tuples, 1))
        return self.critics.plausibility([(row.subject, row.relation, row.object) for row in rows])

    def score(
        self, tuples: Iterable[tuple[str, str, str] | Triple], *, raw: bool = False, plausibility: bool = True
    ) -> list[Score]:
        """Each tuple's log-probability and plausibility. Text is reworded as in `infer`, unless `raw`."""
        rows = [self._row(number, row) for number, row in enumerate(tuples, 1)]
        objects: dict[str, dict[str, dict[str, int]]] = defaultdict(lambda: defaultdict(dict))
        for row in rows:
            objects[row.subject][row.relation][row.object] = row.line
        targets = [
            (query, object_, self.prompts.object(query.wording.to_model(object_), line))
            for subject, by_relation in objects.items()
            for query in self.prompts.queries(subject, list(by_relation), raw=raw)
            for object_, line in by_relation[query.relation].items()
        ]
        values = self._run([(q, partial(tree.log_probability, tokens=tokens)) for q, _, tokens in targets])
        scores = {
            (q.subject, q.relation, object_): Score(q.subject, q.relation, object_, value, len(tokens), q.cut)
            for (q, object_, tokens), value in zip(targets, values, strict=True)
        }
        if plausibility:
            judged = zip(scores.items(), self.critics.plausibility(list(scores)), strict=True)
            scores = {key: replace(score, plausibility=value) for (key, score), value in judged}
        return Results(scores[row.subject, row.relation, row.object] for row in rows)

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
        states = self._run([(query, tree.state) for group in groups for query in group])
        return torch.stack(states).view(len(groups), len(names), -1).cpu().numpy()

    annotate = annotate

    def _answers(self, queries: Sequence[Query], decoding: Decoding) -> list[Answer]:
        plan = partial(answer, prompts=self.prompts, decoding=decoding)
        return self._run(
            [(query, partial(plan, query=query)) for query in queries], decoding.top(self.prompts)
        )

    def _run(
        self, work: Sequence[tuple[Query, Callable[[tree.Node], tree.Plan[tree.T]]]], top: int = 0
    ) -> list[tree.T]:
        """Each plan's result, started after its query's prompt. One subject's plans share a tree."""
        trees: dict[int, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for number, (query, _) in enumerate(work):
            trees[self._parts.get(query.relation, 0)][query.subject].append(number)
        results: dict[int, tree.T] = {}
        for part, subjects in trees.items():
            tasks = [[Task(work[n][0].prompt, work[n][1]) for n in numbers] for numbers in subjects.values()]
            results |= zip(chain(*subjects.values()), self.engine(part).run(tasks, top=top), strict=True)
        return [results[number] for number in range(len(work))]

    def _row(self, number: int, row: tuple[str, str, str] | Triple) -> Triple:
        parts = (row.subject, row.relation, row.object) if isinstance(row, Triple) else row
        if isinstance(parts, str) or len(parts) != 3 or not all(isinstance(part, str) for part in parts):
            raise GumptionError(f"Tuple {number} is not three strings: subject, relation and object.")
        if not tidy(parts[0]):
            raise GumptionError(f"Tuple {number} has an empty subject.")
        return Triple(parts[0], self.relations.resolve(parts[1]), parts[2], line=getattr(row, "line", 0))


class NoLikelihood(GumptionError, NotImplementedError):
    """The model has no probabilities for text in general."""


class _NeighborModel(KnowledgeModel):
    @cached_property
    def _neighbors(self) -> Neighbors:
        return Neighbors(self._checkpoints[0].base)

    def engine(self, part: int = 0) -> Engine:
        raise NoLikelihood("A nearest-neighbor model only looks objects up. It cannot score or embed.")

    def _answers(self, queries: Sequence[Query], decoding: Decoding) -> list[Answer]:
        return [self._neighbors.answer(query, decoding) for query in queries]


def _listed(items: Iterable[str]) -> list[str]:
    return [items] if isinstance(items, str) else list(items)


def _checked(subjects: Iterable[str]) -> list[str]:
    listed = _listed(subjects)
    for number, subject in enumerate(listed, 1):
        if not isinstance(subject, str) or not tidy(subject):
            raise GumptionError(f"Subject {number} must be text that is not empty, not {subject!r:.40}.")
    return listed
