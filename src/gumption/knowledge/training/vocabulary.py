"""The layout and the tokeniser for a model about to be trained."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from tokenizers import Tokenizer

from gumption.knowledge.layout import Layout
from gumption.knowledge.relations import spaced
from gumption.knowledge.training.recipe import Recipe
from gumption.lm.checkpoint import Checkpoint
from gumption.lm.learner import NewTokens
from gumption.lm.tokenizer import read_tokenizer

_WORDS = {
    "oEffect": "effect on others",
    "oReact": "others feel",
    "oWant": "others want",
    "xAttr": "X seems",
    "xEffect": "effect on X",
    "xIntent": "X intended",
    "xNeed": "X needed",
    "xReact": "X feels",
    "xWant": "X wants",
}


@dataclass(frozen=True)
class Vocabulary:
    layout: Layout
    tokenizer: str  # as JSON
    new: NewTokens


def words_of(relation: str) -> str:
    return _WORDS.get(relation) or spaced(relation)


def vocabulary(
    checkpoint: Checkpoint, inherited: Layout | None, relations: Iterable[str], recipe: Recipe
) -> Vocabulary:
    """Add `relations` to the layout of the model that training continues from, or make a layout."""
    tokenizer = read_tokenizer(checkpoint.file("tokenizer.json"))
    first = tokenizer.get_vocab_size()
    like: list[list[int]] = []

    def token(name: str, meaning: str) -> str:
        ids = tokenizer.encode(meaning, add_special_tokens=False).ids
        tokenizer.add_special_tokens([f"<{name}>"])
        if tokenizer.get_vocab_size() > first + len(like):
            like.append(ids if recipe.informed_tokens and recipe.tuning.pretrained else [])
        return f"<{name}>"

    def words(relation: str) -> str:
        own = token(relation, words_of(relation)) if recipe.relation_tokens else words_of(relation)
        return own + "".join(
            token(name, name) for name, group in recipe.meta_tokens.items() if relation in group
        )

    layout = inherited
    if layout is None:
        layout = Layout(
            relations={}, subject_slots=recipe.subject_slots, relation_slots=recipe.relation_slots
        )
        encodes, eos = checkpoint.config.get("is_encoder_decoder"), checkpoint.config.get("eos_token_id")
        if encodes or not _has_line_break(tokenizer):
            end = (tokenizer.id_to_token(eos) if isinstance(eos, int) else None) or token("end", ".")
            layout = replace(
                layout, subject="{subject} ;", relation="{relation}:" + end * bool(encodes), end=end
            )
        if recipe.relation_tokens or recipe.subject_slots:  # these mark where the subject ends
            layout = replace(layout, subject="{subject}", relation=layout.relation.replace(":", ""))
    added = {name: words(name) for name in relations if name not in layout.relations}
    layout = replace(layout, relations={**layout.relations, **added}, parts=recipe.parts)
    return Vocabulary(layout, tokenizer.to_str(), NewTokens(first, like))


def _has_line_break(tokenizer: Tokenizer) -> bool:
    ids = tokenizer.encode("\n", add_special_tokens=False).ids
    return len(ids) == 1 and tokenizer.decode(ids) == "\n"
