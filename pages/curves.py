"""Precision-recall, ROC, calibration, and metrics against the threshold or the step of training."""

from evaluator.ui.kit import widgets
from evaluator.ui.kit.context import open_context
from evaluator.ui.panels.curves import show_curves
from evaluator.ui.panels.curves_calibration import show_calibration
from evaluator.ui.panels.curves_training import show_training

context = open_context()
panels = {"By step": show_training} if context.results.steps else {}
panels |= {"By threshold": show_curves, "Calibration": show_calibration}

bar = widgets.toolbar()
with bar:
    panel = widgets.segments("Chart", "chart", list(panels), label_visibility="collapsed")
panels[panel](context, bar)
