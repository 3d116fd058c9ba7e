"""Is a gain real, why is a method worse, and where do methods win and fail?"""

from evaluator.ui.kit import widgets
from evaluator.ui.kit.context import choose_metric, open_context, require
from evaluator.ui.panels import compare_all, compare_slices, compare_spread
from evaluator.ui.panels.classes import show_confusion
from evaluator.ui.panels.compare_errors import show_errors
from evaluator.ui.panels.compare_objects import show_objects
from evaluator.ui.panels.compare_pair import show_pair

OWN_METRICS = {"Errors": "err_fn_extent", "Objects": "obj_f1", "Confusion": "class_iou"}
OF_IMAGES = ("Spread", "Hard images", "Sequences")

context = open_context()
results = context.results
panels = {"Two methods": show_pair, "All methods": compare_all.show_ranks} if len(results.methods) > 1 else {}
if results.task == "classes":
    panels["Confusion"] = show_confusion
panels["Spread"] = compare_spread.show_boxes
if results.task == "binary":
    panels |= {"Errors": show_errors, "Objects": show_objects}
panels |= {"Slices": compare_slices.show_slices, "Hard images": compare_all.show_hard_images}
if any(map(results.has_groups, results.datasets)):
    panels["Sequences"] = compare_slices.show_sequences
if results.sheet.numeric_facts:
    panels["Trade-off"] = compare_spread.show_tradeoff

panel = widgets.segments("Question", "question", list(panels), label_visibility="collapsed")
bar = widgets.toolbar()
with bar:
    is_own = panel in OWN_METRICS
    metric = (
        results.registry[OWN_METRICS[panel]] if is_own else choose_metric(context, any_metric=panel not in OF_IMAGES)
    )
require(context, metric)
panels[panel](context, metric, bar)
