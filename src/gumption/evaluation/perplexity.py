"""Perplexity per GPT-1 token, which is comparable between models whatever their own tokenisers."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from tokenizers import Tokenizer

from gumption.errors import GumptionError
from gumption.evaluation.queries import Key, Query
from gumption.evaluation.systems import Model, Progress, warn_of_cuts
from gumption.knowledge.records import Score

log = logging.getLogger(__name__)

GPT1, REVISION = "openai-community/openai-gpt", "1e0d4f3028acbffb47fe933cea64619c5ec1a002"
TUPLES_A_CALL = 4000


class Perplexity:
    """Scores every reference once. `names` gives the model's spelling of each relation."""

    def __init__(
        self, model: Model, queries: Sequence[Query], names: Mapping[str, str], progress: Progress
    ) -> None:
        self._losses: dict[Key, float] = defaultdict(float)
        self._tokens: dict[Key, int] = defaultdict(int)
        rows = sorted((query.key, object_) for query in queries for object_ in query.references)
        scores: list[Score] = []
        with progress("tuples") as report:
            report(0, len(rows))
            for start in range(0, len(rows), TUPLES_A_CALL):
                batch = rows[start : start + TUPLES_A_CALL]
                scores += model.score(
                    [(s, names[r], object_) for (s, r), object_ in batch], raw=True, plausibility=False
                )
                for (key, object_), score in zip(batch, scores[start:], strict=True):
                    self._losses[key] -= score.log_probability
                    self._tokens[key] += len(gpt1_tokenizer().encode(object_)) + 1  # and the end token
                report(len(scores), len(rows))
        warn_of_cuts(scores)

    def __call__(self, queries: Iterable[Query]) -> dict[str, float]:
        """Pooled over tokens, not averaged over tuples."""
        keys = [query.key for query in queries]
        loss = math.fsum(self._losses[key] for key in keys)
        return {"perplexity": math.exp(loss / sum(self._tokens[key] for key in keys))}


@cache
def gpt1_tokenizer() -> Tokenizer:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    path = try_to_load_from_cache(GPT1, "tokenizer.json", revision=REVISION)
    try:
        if not isinstance(path, str):
            log.info("Fetching the tokeniser of %s from Hugging Face.", GPT1)
            path = hf_hub_download(GPT1, "tokenizer.json", revision=REVISION)
        return Tokenizer.from_file(path)
    except Exception as error:  # the client raises its own, its HTTP library's and the system's errors
        reason = str(error).strip().partition("\n")[0]
        raise GumptionError(
            f"Perplexity needs tokenizer.json of {GPT1} from Hugging Face, which could not be had "
            f"({reason}). Check the network, or pass --metrics generation."
        ) from error
