"""Precision-recall, ROC, calibration, and metrics by threshold, step, class or object."""

from evaluator.ui.kit import widgets
from evaluator.ui.kit.context import open_context
from evaluator.ui.panels.classes import show_class_chart
from evaluator.ui.panels.curves import show_curves
from evaluator.ui.panels.curves_calibration import show_calibration
from evaluator.ui.panels.curves_training import show_training
from evaluator.ui.panels.tracks import show_tracks

BY_TASK = {
    "binary": {"By threshold": show_curves, "Calibration": show_calibration},
    "classes": {"By class": show_class_chart},
    "objects": {"By object": show_tracks},
}

context = open_context()
panels = {"By step": show_training} if context.results.steps else {}
panels |= BY_TASK[context.results.task]

bar = widgets.toolbar()
with bar:
    names = list(panels)
    panel = widgets.segments("Chart", "chart", names, label_visibility="collapsed") if names[1:] else names[0]
panels[panel](context, bar)
