"""Is a gain real, why is a method worse, and where do methods win and fail?"""

from collections.abc import Callable

from streamlit.delta_generator import DeltaGenerator

from evaluator.metrics.metric import Metric
from evaluator.ui.kit import widgets
from evaluator.ui.kit.context import Context, choose_metric, open_context, require
from evaluator.ui.panels import compare_all, compare_slices, compare_spread
from evaluator.ui.panels.by_task import panels_of
from evaluator.ui.panels.compare_pair import show_pair

OF_IMAGES = ("Spread", "Hard images", "Sequences")

context = open_context()
results = context.results
panels: dict[str, Callable[[Context, Metric, DeltaGenerator], None]] = {}
if len(results.methods) > 1:
    panels |= {"Two methods": show_pair, "All methods": compare_all.show_ranks}
panels["Spread"] = compare_spread.show_boxes
of_the_task = panels_of(results.task).compare
panels |= {name: panel.show for name, panel in of_the_task.items()}
panels |= {"Slices": compare_slices.show_slices, "Hard images": compare_all.show_hard_images}
if any(map(results.images.has_groups, results.datasets)):
    panels["Sequences"] = compare_slices.show_sequences
if results.sheet.numeric_facts:
    panels["Trade-off"] = compare_spread.show_tradeoff

panel = widgets.segments("Question", "question", list(panels), label_visibility="collapsed")
bar = widgets.toolbar()
with bar:
    if panel in of_the_task:
        metric = results.task.metrics[of_the_task[panel].metric]
    else:
        metric = choose_metric(context, any_metric=panel not in OF_IMAGES)
require(context, metric)
panels[panel](context, metric, bar)
