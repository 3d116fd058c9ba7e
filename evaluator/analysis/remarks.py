"""What a table must say of its units, and of the seeds, steps and thresholds behind its scores."""

from collections.abc import Callable, Iterator, Sequence

from evaluator.analysis.entries import TUNED, Column, Row
from evaluator.analysis.structures import unit_of_length
from evaluator.inputs.names import counted
from evaluator.results.caveats import lacking_seeds
from evaluator.results.choices import Pick
from evaluator.results.results import Results


def _by_method(rows: Sequence[Row], value_of: Callable[[Pick], int | str | None]) -> list[str]:
    """Such as "Ours 12, 14, 9", a value a seed. Datasets are named only where they differ."""
    texts: dict[str, dict[str, list[str]]] = {}
    for row in rows:
        values = [str(value) for pick in row.picks if (value := value_of(pick)) is not None]
        if values:
            text = values[0] if len(set(values)) == 1 else ", ".join(values)
            texts.setdefault(row.method.label, {}).setdefault(text, []).append(row.dataset)
    return [
        f"{label} {text}" + (f" on {', '.join(datasets)}" if len(by_text) > 1 else "")
        for label, by_text in texts.items()
        for text, datasets in by_text.items()
    ]


def _of_seeds(results: Results, rows: Sequence[Row]) -> Iterator[str]:
    if counts := sorted({len(row.picks) for row in rows if len(row.picks) > 1}):
        seeds = counted(counts[0], "seed") if len(counts) == 1 else f"{counts[0]} to {counts[-1]} seeds"
        has_deviations = any(entry.sd is not None for row in rows for entry in row.entries.values())
        yield f"Mean ± SD over {seeds}." if has_deviations else f"Means over {seeds}."
    for row in rows:
        if lacking := lacking_seeds(results, row.dataset, row.method.name):
            yield f"{row.method.label} on {row.dataset} lacks the seed {', '.join(lacking)}."


def _of_steps(results: Results, rows: Sequence[Row]) -> Iterator[str]:
    criterion = results.choices.step_by
    if (steps := _by_method(rows, lambda pick: pick.submission.step)) and results.view.step is None:
        yield f"{'Selected' if criterion else 'Last'} steps: {'; '.join(steps)}."
    if criterion is None:
        return
    stepped = ((row.method.label, pick) for row in rows for pick in row.picks if pick.submission.step is not None)
    for label in dict.fromkeys(label for label, pick in stepped if not pick.is_selected):
        yield f"{label} has no scores on {criterion.dataset} to choose by, so it keeps its last step."
    for dataset in results.datasets:
        for name, method in results.methods.items():
            if results.submissions(dataset, name) and not results.picks(dataset, name):
                yield f"{method.label} has no predictions for {dataset} at its selected step."


def _of_thresholds(results: Results, rows: Sequence[Row]) -> Iterator[str]:
    if (criterion := results.choices.threshold_by) is None:
        return
    if levels := _by_method(rows, lambda pick: None if pick.level is None else f"{pick.level / 255:.3f}"):
        yield f"Tuned thresholds: {'; '.join(levels)}."
    for label in dict.fromkeys(row.method.label for row in rows for pick in row.picks if pick.level is None):
        yield f"{label} has no scores on {criterion.dataset} to choose by, so it is cut at {results.view.threshold:g}."


def _of_metrics(results: Results, columns: Sequence[Column]) -> Iterator[str]:
    metrics = [column.metric for column in columns]
    yield from (f"{metric.label} is given in millionths." for metric in metrics if metric.is_in_millionths)
    if any(metric.is_distance for metric in metrics):
        yield f"Distances are in {unit_of_length(results)}."
    if results.source.has_stretched_maps and any(metric.per_image_key == "ece" for metric in metrics):
        yield "The maps were stretched, after which ECE means little."


def remarks(results: Results, rows: Sequence[Row], columns: Sequence[Column]) -> list[str]:
    rows = [row for row in rows if row.picks]
    notes = [*_of_metrics(results, columns), *_of_seeds(results, rows), *_of_steps(results, rows)]
    if any(column.metric.is_at_fixed_threshold for column in columns):
        notes += _of_thresholds(results, rows)
    if any(entry.is_tuned for row in rows for entry in row.entries.values()):
        notes.append(f"{TUNED}Tuned: this dataset chose the step or the threshold, so the score is optimistic.")
    return notes
