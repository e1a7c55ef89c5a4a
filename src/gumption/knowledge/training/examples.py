"""Tuples as training examples, worded just as `score` and `infer` will word them."""

import logging
from collections import defaultdict
from collections.abc import Iterable

from gumption.graph.triples import Triple
from gumption.knowledge.prompts import Prompts
from gumption.knowledge.training.recipe import Recipe
from gumption.lm.packing import Example
from gumption.lm.tree import GAP

log = logging.getLogger(__name__)


def examples(triples: Iterable[Triple], prompts: Prompts, recipe: Recipe) -> list[list[Example]]:
    """One list for each subject."""
    by_subject: dict[str, list[Triple]] = defaultdict(list)
    for triple in triples:
        by_subject[triple.subject].append(triple)
    lower = recipe.wording == "lower"
    targets: dict[str, tuple[int, ...]] = {}
    groups, cut, dropped = [], 0, 0
    for subject, rows in by_subject.items():
        relations = list(dict.fromkeys(row.relation for row in rows))
        queries = dict(zip(relations, prompts.queries(subject, relations, raw=lower), strict=True))
        group = []
        for row in rows:
            query = queries[row.relation]
            text = query.wording.to_model(row.object.lower() if lower else row.object)
            target = targets[text] = targets.get(text) or prompts.object(text, row.line)
            subject_tokens = sum(
                token != GAP for token in query.prompt[: -len(prompts.relations[row.relation])]
            )
            if recipe.longest and (subject_tokens > recipe.longest[0] or len(target) - 1 > recipe.longest[1]):
                dropped += 1
            else:
                cut += query.cut
                group.append(Example(query.prompt, target))
        groups.append(group)
    if cut:
        log.warning("%d tuple(s) have a subject that is too long and was cut.", cut)
    if dropped:
        log.warning("Left out %d tuple(s) that are longer than the recipe allows.", dropped)
    return groups
