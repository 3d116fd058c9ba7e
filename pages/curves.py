"""Precision-recall, ROC, and metrics against the threshold."""

from evaluator.ui.kit.context import open_context
from evaluator.ui.panels.curves import show_curves

show_curves(open_context())
