"""Measuring a model, or another system's predictions, under the protocols of the papers."""

from gumption.evaluation.report import Report
from gumption.evaluation.run import evaluate
from gumption.evaluation.systems import Model, Scorer

__all__ = ["Model", "Report", "Scorer", "evaluate"]
