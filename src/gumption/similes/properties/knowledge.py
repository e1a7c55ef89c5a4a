"""What a knowledge model says that a vehicle is like: its HasProperty."""

import math
from collections.abc import Sequence

from gumption.knowledge.model import KnowledgeModel
from gumption.lm.scheduler import Task
from gumption.lm.search import Hypothesis
from gumption.lm.tree import Node, Plan, Request
from gumption.similes.properties.words import is_property

Ranked = list[tuple[str, float]]  # words with their probabilities, likeliest first

RELATION = "HasProperty"
_LOOKED_AT = 120  # first tokens; about half of them are properties


def first_words(model: KnowledgeModel, vehicles: Sequence[str], count: int) -> list[Ranked]:
    """Properties of one token. Only the prompt is run, which is a tenth of the work of a beam search."""
    prompts, relation = model.prompts, model.resolve([RELATION])

    def plan(node: Node) -> Plan[Ranked]:
        yield Request([node])
        words = ((prompts.decode(Hypothesis((token,), score, cut=True)), score) for score, token in node.top)
        return [(word, math.exp(score)) for word, score in words if is_property(word)][:count]

    tasks = [[Task(prompts.queries(vehicle, relation, raw=True)[0].prompt, plan)] for vehicle in vehicles]
    return model.engine().run(tasks, top=_LOOKED_AT) if tasks else []


def phrases(model: KnowledgeModel, vehicles: Sequence[str], count: int) -> list[Ranked]:
    """Whole objects from a beam search, as in the paper."""
    inferences = model.infer(vehicles, [RELATION], k=count)
    return [[(each.text, each.probability) for each in found.objects if not each.cut] for found in inferences]
