"""Recipes: training settings stored as data."""

import difflib
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from types import UnionType
from typing import Any, Literal, get_args, get_origin

from gumption.errors import GumptionError
from gumption.knowledge.baselines.network import Design
from gumption.knowledge.layout import Method
from gumption.lm.fitting import Schedule
from gumption.lm.learner import Tuning

_ONLY_FOR = {
    **dict.fromkeys(("base", "meta_tokens", "subject_slots", "relation_slots"), ("transformer",)),
    **dict.fromkeys(("embedding_size", "hidden_size", "vectors"), ("recurrent", "bilinear")),
    **dict.fromkeys(("cell", "decoders", "two_way"), ("recurrent",)),
    **dict.fromkeys(("parts", "longest"), ("transformer", "recurrent")),
}


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """What to train on and how to show it. The last three hold the settings of those classes."""

    about: str = ""
    method: Method = "transformer"
    base: str | None = None
    wording: Literal["auto", "lower"] = "auto"
    relation_tokens: bool = False
    informed_tokens: bool = True
    meta_tokens: dict[str, list[str]] = field(default_factory=dict)
    subject_slots: int = 0
    relation_slots: int = 0
    longest: list[int] = field(default_factory=list)
    parts: list[list[str]] = field(default_factory=list)
    fraction: float = 1.0
    conceptual_repeats: int = 1
    dev_tuples: int = 2000
    replay: float = 0.15
    critic: bool = False
    seed: int = 0
    design: Design = field(default_factory=Design)
    tuning: Tuning = field(default_factory=Tuning)
    schedule: dict[str, Any] = field(default_factory=dict)

    def schedule_for(self, tuples: int, tokens: int, *, on_gpu: bool) -> Schedule:
        """The recipe's schedule, with what it leaves open fitted to the size of the seed."""
        defaults: dict[str, Any] = {
            "learning_rate": 1e-3 if self.tuning.adapter else 1e-4,
            "epochs": 8 if tuples < 1_000 else 4 if tuples < 20_000 else 3 if tuples < 200_000 else 2,
            "batch_tokens": min(max(tokens // 100, 128), 8192 if on_gpu else 2048),
        }
        return Schedule(**defaults | self.schedule, seed=self.seed)


def recipes() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("recipes.toml").read_text(encoding="utf-8"))


def read_recipe(name: str | Path, changes: Mapping[str, Any]) -> Recipe:
    """A bundled recipe or a TOML file of settings, with `changes` on top."""
    settings = _settings(str(name)) | dict(changes)
    if settings.get("pretrained") is False:
        settings["adapter"] = False
    groups: dict[type, dict[str, Any]] = {Recipe: {}, Design: {}, Tuning: {}, Schedule: {}}
    kinds = {
        f.name: (group, f.type)
        for group in reversed(groups)
        for f in fields(group)
        if f.name not in ("design", "tuning", "schedule")
    }
    for key, value in settings.items():
        if key not in kinds:
            raise GumptionError(f"Unknown training setting {key!r}.{_suggest(key, kinds)}")
        group, kind = kinds[key]
        if not _fits(value, kind) or not _in_range(key, value):
            raise GumptionError(f"The training setting {key} cannot be {value!r}.")
        groups[group][key] = value
    design, tuning = Design(**groups[Design]), Tuning(**groups[Tuning])
    recipe = Recipe(**groups[Recipe], design=design, tuning=tuning, schedule=groups[Schedule])
    for key, methods in _ONLY_FOR.items():
        if settings.get(key) and recipe.method not in methods:
            raise GumptionError(f"The training setting {key} does not apply to a {recipe.method} model.")
    return recipe


def _settings(name: str) -> dict[str, Any]:
    known = recipes()
    if name.endswith(".toml"):
        try:
            settings = tomllib.loads(Path(name).read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            raise GumptionError(f"Cannot read the recipe {name}: {error}") from None
        if str(settings.get("extends")).endswith(".toml"):
            raise GumptionError(f"{name} can extend only a bundled recipe.")
    elif name.lower() in known:
        settings = known[name.lower()]
    else:
        raise GumptionError(f"Unknown recipe {name!r}.{_suggest(name, known)} `gumption recipes` lists them.")
    return (_settings(str(settings.pop("extends"))) if "extends" in settings else {}) | settings


def _suggest(name: str, known: Mapping[str, object]) -> str:
    nearest = difflib.get_close_matches(name, known)
    return f" The nearest are {', '.join(nearest)}." if nearest else ""


def _fits(value: object, kind: Any) -> bool:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Literal:
        return value in arguments
    if origin is UnionType:
        return any(_fits(value, option) for option in arguments)
    if origin and isinstance(value, origin):
        return all(
            _fits(item, arguments[-1]) for item in (value.values() if isinstance(value, dict) else value)
        )
    return type(value) is kind or (kind is float and type(value) is int)


def _in_range(key: str, value: Any) -> bool:
    if key == "longest":
        return len(value) in (0, 2)
    if type(value) not in (int, float):
        return True
    may_be_zero = key in ("seed", "warmup", "weight_decay", "replay", "patience") or key.endswith(
        ("dropout", "slots")
    )
    is_share = key in ("fraction", "warmup") or key.endswith("dropout")
    return bool((value >= 0 if may_be_zero else value > 0) and (value <= 1 or not is_share))
