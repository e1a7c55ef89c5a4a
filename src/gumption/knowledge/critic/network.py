"""How a claim is shown to the encoder, and the head that reads its states."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from gumption.knowledge.critic.calibration import Calibration
from gumption.knowledge.critic.claims import PHRASE_TOKENS, Claim
from gumption.knowledge.relations import spaced

_HIDDEN = 96
# Short, since a critic's time goes by the token. Other relations are read by their names.
_LINKS = {
    **{"xIntent": "because i want", "xNeed": "first i need", "xAttr": "i am", "xEffect": "so i"},
    **{"xReact": "i feel", "xWant": "then i want", "xReason": "because"},
    **{"oEffect": "so you", "oReact": "you feel", "oWant": "then you want"},
    **{"isAfter": "after", "isBefore": "before", "HinderedBy": "prevented by"},
    **{"AtLocation": "found in", "CapableOf": "can", "NotCapableOf": "cannot", "CausesDesire": "makes want"},
    **{"Desires": "wants", "NotDesires": "hates", "HasA": "has", "NotHasA": "lacks"},
    **{"HasProperty": "is", "NotHasProperty": "is not", "NotIsA": "is no", "ReceivesAction": "can be"},
    **{"HasSubevent": "involves", "HasSubEvent": "involves", "HasPrerequisite": "requires"},
    **{"HasFirstSubevent": "starts with", "HasLastSubevent": "ends with", "MotivatedByGoal": "in order to"},
}


class Reading(NamedTuple):
    """A claim's tokens. The subject is `ids[1:link]` and the object `ids[object:-1]`."""

    ids: list[int]
    link: int
    object: int


def read(claims: Sequence[Claim], tokenizer: Tokenizer) -> list[Reading]:
    links = {name: _LINKS.get(name) or spaced(name) for name in {claim.relation for claim in claims}}
    texts = {text for claim in claims for text in (claim.subject, links[claim.relation], claim.object)}
    first, last = tokenizer.encode("").ids
    tokens = {text: tokenizer.encode(text).ids[1:-1][:PHRASE_TOKENS] or [last] for text in texts}
    parts = ((tokens[s], tokens[links[r]], tokens[o]) for s, r, o in claims)
    return [Reading([first, *s, *r, *o, last], 1 + len(s), 1 + len(s) + len(r)) for s, r, o in parts]


def pool(reading: Reading, states: Tensor) -> Tensor:
    """The mean states of the subject, the relation and the object: [3, width]."""
    _, link, object_ = reading
    return torch.stack([states[1:link].mean(0), states[link:object_].mean(0), states[object_:-1].mean(0)])


class Head(nn.Module):
    """Two logits: that a claim is no random mix of phrases, and that it is true."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(4 * width, _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, 2))
        self.calibration = Calibration()  # fitted last, and stored with the rest

    def forward(self, pooled: Tensor) -> Tensor:
        subject, relation, object_ = pooled.unbind(1)
        logits: Tensor = self.layers(torch.cat([subject, relation, object_, subject * object_], 1))
        return logits
