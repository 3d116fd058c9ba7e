"""Precision-recall, ROC, and metrics against the threshold."""

from evaluator.ui.kit.context import open_context
from evaluator.ui.panels import curves

results = open_context().results
curves.show_curves(results, curves.choose_curve(results))
