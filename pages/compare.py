"""Is a gain real, and where do methods win and fail?"""

from evaluator.ui.kit import widgets
from evaluator.ui.kit.context import choose_metric, open_context, require
from evaluator.ui.panels import compare_all, compare_slices, compare_spread
from evaluator.ui.panels.compare_pair import show_pair

context = open_context()
results = context.results
panels = {"Two methods": show_pair, "All methods": compare_all.show_ranks} if len(results.methods) > 1 else {}
panels |= {
    "Spread": compare_spread.show_boxes,
    "Slices": compare_slices.show_slices,
    "Hard images": compare_all.show_hard_images,
}
if any(map(results.has_groups, results.datasets)):
    panels["Sequences"] = compare_slices.show_sequences
if results.sheet.numeric_facts:
    panels["Trade-off"] = compare_spread.show_tradeoff
bar = widgets.toolbar()
with bar:
    panel = widgets.segments("Question", "question", list(panels), label_visibility="collapsed")
    metric = choose_metric(context, any_metric=panel in ("Two methods", "All methods", "Slices", "Trade-off"))
require(context, metric)
panels[panel](context, metric, bar)
