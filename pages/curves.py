"""Precision-recall, ROC, metrics against the threshold, and metrics against the step of training."""

from evaluator.ui.kit import widgets
from evaluator.ui.kit.context import open_context
from evaluator.ui.panels.curves import show_curves
from evaluator.ui.panels.curves_training import show_training

context = open_context()
panels = {"By step": show_training} if context.results.steps else {}
panels["By threshold"] = show_curves

bar = widgets.toolbar()
with bar:
    names = list(panels)
    panel = widgets.segments("Against", "against_what", names, label_visibility="collapsed") if names[1:] else names[0]
panels[panel](context, bar)
