"""Precision-recall, ROC, and metrics against the threshold."""

from evaluator.ui import curves
from evaluator.ui.context import open_context

results = open_context().results
curves.show_curves(results, curves.choose_curve(results))
