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
    from gumption.graph.edges import Edge as Edge
    from gumption.graph.readers import read_triples as read_triples
    from gumption.graph.store import Graph as Graph
    from gumption.graph.triples import Triple as Triple
    from gumption.knowledge.growing.run import grow as grow
    from gumption.knowledge.model import KnowledgeModel as KnowledgeModel
    from gumption.knowledge.model import load as load
    from gumption.knowledge.reading.run import read as read
    from gumption.knowledge.records import Candidate as Candidate
    from gumption.knowledge.records import Inference as Inference
    from gumption.knowledge.records import Score as Score
    from gumption.knowledge.training.critics import train_critic as train_critic
    from gumption.knowledge.training.run import train as train
    from gumption.similes.api import Similes as Similes
    from gumption.similes.base.building import build_similes as build_similes
    from gumption.similes.finding.finder import Finder as Finder
    from gumption.syntax.parser import Parser as Parser
    from gumption.text.documents import read_documents as read_documents

_MODULES = {
    "Candidate": "knowledge.records",
    "Edge": "graph.edges",
    "Finder": "similes.finding.finder",
    "Graph": "graph.store",
    "GumptionError": "errors",
    "Inference": "knowledge.records",
    "KnowledgeModel": "knowledge.model",
    "Parser": "syntax.parser",
    "Report": "evaluation.report",
    "Score": "knowledge.records",
    "Similes": "similes.api",
    "Triple": "graph.triples",
    "build_similes": "similes.base.building",
    "evaluate": "evaluation.run",
    "fetch": "graph.downloads",
    "grow": "knowledge.growing.run",
    "load": "knowledge.model",
    "read": "knowledge.reading.run",
    "read_documents": "text.documents",
    "read_triples": "graph.readers",
    "train": "knowledge.training.run",
    "train_critic": "knowledge.training.critics",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'gumption' has no attribute {name!r}")
    return getattr(import_module(f"gumption.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_MODULES)
