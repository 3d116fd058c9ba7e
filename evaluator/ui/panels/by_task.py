"""The panels that only some tasks have. Every task has one row here."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import plotly.graph_objects as go
from streamlit.delta_generator import DeltaGenerator

from evaluator.metrics.metric import Metric
from evaluator.reports.models.lines import line_charts
from evaluator.reports.plotly.lines import lines_figure
from evaluator.results.results import Results
from evaluator.tasks.task import Task
from evaluator.ui.kit.context import Context
from evaluator.ui.panels.anomalies import show_image_scores, show_score_curves
from evaluator.ui.panels.classes import show_class_chart, show_class_table, show_confusion, small_class_chart
from evaluator.ui.panels.compare_errors import show_errors
from evaluator.ui.panels.compare_objects import show_objects
from evaluator.ui.panels.curves import show_curves, small_curves
from evaluator.ui.panels.curves_calibration import show_calibration
from evaluator.ui.panels.instances import (
    show_instance_curves,
    show_instance_errors,
    show_instances_by_class,
)
from evaluator.ui.panels.structures import show_sizes, show_structures
from evaluator.ui.panels.tracks import show_tracks


class ComparePanel(NamedTuple):
    show: Callable[[Context, Metric, DeltaGenerator], None]
    metric: str  # the key of the one that it is about


class TaskPanels(NamedTuple):
    """Those of Curves and Compare are by the names of their tabs."""

    curves: Mapping[str, Callable[[Context, DeltaGenerator], None]]
    compare: Mapping[str, ComparePanel] = {}
    overview: Callable[[Context, Results], go.Figure] | None = None  # a small chart of one dataset
    under_the_leaderboard: Sequence[Callable[[Context], None]] = ()
    viewer: str = "viewer"  # the component that shows its images


def small_lines(context: Context, results: Results) -> go.Figure:
    return lines_figure(next(iter(line_charts(results).values()))(results))


_PANELS = {
    "binary": TaskPanels(
        overview=small_curves,
        curves={"By threshold": show_curves, "Calibration": show_calibration},
        compare={"Errors": ComparePanel(show_errors, "err_fn_extent"), "Objects": ComparePanel(show_objects, "obj_f1")},
    ),
    "classes": TaskPanels(
        overview=small_class_chart,
        curves={"By class": show_class_chart},
        compare={"Confusion": ComparePanel(show_confusion, "class_iou")},
        under_the_leaderboard=[show_class_table],
    ),
    "instances": TaskPanels(
        overview=small_lines,
        curves={"Curves": show_instance_curves},
        compare={"Errors": ComparePanel(show_instance_errors, "obj_errors")},
        under_the_leaderboard=[show_instances_by_class],
        viewer="instances",
    ),
    "anomaly": TaskPanels(
        overview=small_lines, curves={"Pixels": show_score_curves, "Images": show_image_scores}, viewer="heat"
    ),
    "objects": TaskPanels(curves={"By object": show_tracks}),
}


def panels_of(task: Task) -> TaskPanels:
    panels = _PANELS[task.name]
    if not (task.has("volumes") and task.has("surfaces")):
        return panels
    of_structures = {
        "Structures": ComparePanel(show_structures, next(iter(task.metrics))),
        "Volumes": ComparePanel(show_sizes, next(iter(task.metrics))),
    }
    in_space = {name: panel for name, panel in panels.compare.items() if panel.metric in task.metrics}
    return panels._replace(compare=of_structures | in_space)
