"""Commonsense knowledge bases from language models.

Names are imported when first used, so that importing the package does not wait for torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gumption.errors import GumptionError as GumptionError
    from gumption.evaluation.report import Report as Report
    from gumption.evaluation.run import evaluate as evaluate
    from gumption.graph.downloads import fetch as fetch
    from gumption.graph.readers import read_triples as read_triples
    from gumption.graph.triples import Triple as Triple
    from gumption.knowledge.model import KnowledgeModel as KnowledgeModel
    from gumption.knowledge.model import load as load
    from gumption.knowledge.records import Candidate as Candidate
    from gumption.knowledge.records import Inference as Inference
    from gumption.knowledge.records import Score as Score
    from gumption.knowledge.training.run import train as train

_MODULES = {
    "Candidate": "knowledge.records",
    "GumptionError": "errors",
    "Inference": "knowledge.records",
    "KnowledgeModel": "knowledge.model",
    "Report": "evaluation.report",
    "Score": "knowledge.records",
    "Triple": "graph.triples",
    "evaluate": "evaluation.run",
    "fetch": "graph.downloads",
    "load": "knowledge.model",
    "read_triples": "graph.readers",
    "train": "knowledge.training.run",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'gumption' has no attribute {name!r}")
    return getattr(import_module(f"gumption.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_MODULES)
