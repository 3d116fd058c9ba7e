"""Precision-recall, ROC, calibration, and metrics by threshold, step, class or object."""

from evaluator.ui.kit import widgets
from evaluator.ui.kit.context import open_context
from evaluator.ui.panels.by_task import panels_of
from evaluator.ui.panels.curves_training import show_training

context = open_context()
panels = {"By step": show_training} if context.results.steps else {}
panels |= panels_of(context.results.task).curves

bar = widgets.toolbar()
with bar:
    names = list(panels)
    panel = widgets.segments("Chart", "chart", names, label_visibility="collapsed") if names[1:] else names[0]
panels[panel](context, bar)
