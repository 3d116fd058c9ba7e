"""A view in words, for captions and notices."""

from collections.abc import Sequence
from dataclasses import replace

from evaluator.inputs.names import counted, some_of
from evaluator.options import View
from evaluator.results.results import Results


def view_in_words(results: Results, keys: Sequence[str] | None = None) -> list[str]:
    """Each option that is not at its default, and what would surprise about it beside the metrics `keys`."""
    metrics = list(map(results.metric, keys or ()))
    reads_threshold = keys is None or any(metric.is_at_fixed_threshold for metric in metrics)
    uncut = replace(results.view, threshold=View.threshold, threshold_from=None)
    phrases = (results.view if reads_threshold else uncut).differences()
    unmoved = [metric.label for metric in metrics if metric.is_cut_at_half]
    if unmoved and results.view != uncut:
        phrases.append(f"{', '.join(unmoved)} always at the threshold 0.5")
    if results.images.weighs_units_alike and (pooled := [metric.label for metric in metrics if metric.is_pooled]):
        phrases.append(f"pooled all the same: {some_of(pooled, 4)}")
    ungrouped = [dataset for dataset in results.datasets if not results.images.has_groups(dataset)]
    if ungrouped and any(results.view.trim):
        phrases.append(f"without groups, so trimmed as one sequence: {', '.join(ungrouped)}")
    for dataset in results.datasets if results.view.unit else ():
        if lacking := int(
            (results.images.slices.values(dataset, str(results.view.unit))[results.images.kept(dataset)] == "").sum()
        ):
            phrases.append(f"{dataset} has {counted(lacking, 'image')} without a {results.view.unit}, not joined by it")
    return phrases
