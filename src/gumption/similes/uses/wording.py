"""Write a simile into its sentence."""

import re
from typing import Literal

from gumption.similes.uses.slots import Slot
from gumption.text.grammar import indefinite
from gumption.text.words import rewrite

Shape = Literal["like", "as", "added"]  # "like ice", "as cold as ice", or "cold, like ice"


def written(slot: Slot, vehicle: str, shape: Shape) -> str:
    sentence, moved = slot.sentence, slot.place != slot.end
    follows = sentence[slot.place :].lstrip()
    closing = "," if follows[:1].isalnum() else ""
    if slot.hedged or (shape == "added" and not slot.comparative and slot.role != "attribute"):
        return rewrite(sentence, [(slot.place, slot.place, f", like {vehicle}{closing}")])
    simile = f"like {vehicle}" if shape == "like" else f"as {slot.word} as {vehicle}"
    simile = f"{slot.comparative} than {vehicle}" if slot.comparative else simile
    if not moved:
        return _capitalised(rewrite(sentence, [(slot.start, slot.end, simile)]), sentence)
    following = sentence[slot.end :].lstrip()
    edits = [(slot.place, slot.place, f", {simile}{closing}" if slot.definite else f" {simile}")]
    edits.append((slot.start, len(sentence) - len(following), ""))
    if article := re.search(r"\b([Aa])n? $", sentence[: slot.start]):
        edits.append((article.start(), article.end() - 1, article[1] + indefinite(following).split()[0][1:]))
    return _capitalised(rewrite(sentence, edits), sentence)


def _capitalised(text: str, original: str) -> str:
    place = next((n for n, letter in enumerate(original) if letter.isalpha()), 0)
    return text[:place] + text[place].upper() + text[place + 1 :] if original[place].isupper() else text
