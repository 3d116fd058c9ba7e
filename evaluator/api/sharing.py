"""What a shared file holds of a run: the selection, and nothing else."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from evaluator.errors import InputError
from evaluator.inputs.problems import Problem
from evaluator.inputs.sheets.sheet import Sheet
from evaluator.options import View, split_criterion
from evaluator.results.caveats import selection_of
from evaluator.results.results import Results
from evaluator.results.selection import Selection
from evaluator.storage.combining import Cell, Part
from evaluator.storage.notes import Notes
from evaluator.storage.sharing import Share
from evaluator.storage.stored import StoredRun


def _cells(results: Results, dataset: str) -> list[Cell]:
    """Return every step of the shown methods, or only the chosen one where the colleague could not choose again."""
    step_by = results.choices.step_by
    is_decided = results.view.step is not None or (step_by and step_by.dataset not in results.datasets)
    cells = []
    for method in results.methods:
        picked = [pick.submission for pick in results.picks(dataset, method)]
        cells += [
            (dataset, submission.name)
            for submission in (picked if is_decided else results.submissions(dataset, method))
        ]
    return cells


def _rows_in_slice(results: Results, trim: tuple[int, int]) -> dict[str, np.ndarray]:
    sliced = results.in_view(View(subset=results.view.subset, trim=trim))
    return {dataset: np.flatnonzero(sliced.images.kept(dataset)) for dataset in results.datasets}


def _cuts_clips(results: Results, rows: dict[str, np.ndarray]) -> bool:
    groups = {dataset: results.source.masks(dataset).group for dataset in rows}
    return any(group.isin(group[rows[dataset]]).sum() > len(rows[dataset]) for dataset, group in groups.items())


def _sheet(sheet: Sheet, measured: set[str], selection: Selection) -> Sheet:
    """Quoted scores are of whole datasets, so a slice has none."""
    datasets = selection.datasets if selection.images is None else ()
    rows = [
        replace(row, quoted={dataset: scores for dataset, scores in row.quoted.items() if dataset in datasets})
        for row in sheet.without(selection.hidden_methods).rows
    ]
    return replace(
        sheet,
        rows=tuple(row for row in rows if row.method in measured or row.quoted),
        quoted_columns=tuple(column for column in sheet.quoted_columns if column[0] in datasets),
    )


def _opening_view(view: View, selection: Selection, attributes: Collection[str], is_trimmed: bool) -> View:
    """Return the view without the options that rest on something which is not shared."""

    def if_shared(criterion: str | None) -> str | None:
        return criterion if criterion and split_criterion(criterion)[0] in selection.datasets else None

    return replace(
        view,
        select=if_shared(view.select),
        threshold_from=if_shared(view.threshold_from),
        unit=view.unit if view.unit in attributes else None,
        trim=(0, 0) if is_trimmed else view.trim,
    )


def _notes(notes: Notes, measured: set[str], selection: Selection, is_trimmed: bool) -> Notes:
    attributes = {
        name: {
            dataset: {image: value for image, value in values.items() if selection.has_image(dataset, image)}
            for dataset, values in by_dataset.items()
            if dataset in selection.datasets
        }
        for name, by_dataset in notes.attributes.items()
    }
    attributes = {name: by_dataset for name, by_dataset in attributes.items() if any(by_dataset.values())}
    preset = notes.preset
    if preset and not selection.is_whole:
        preset = replace(preset, view=_opening_view(preset.view, selection, attributes, is_trimmed))
    return Notes(
        name=selection.title(notes.name),
        text=selection.note(notes.text),
        stars=tuple(star for star in notes.stars if selection.has_image(*star)),
        attributes=attributes,
        preset=preset,
        columns=notes.columns,
        ours=notes.ours if notes.ours in measured else None,
        sheet=notes.sheet if selection.is_whole else _sheet(notes.sheet, measured, selection),
    )


def share_of(run: StoredRun, results: Results) -> Share:
    rows = _rows_in_slice(results, (0, 0)) if results.view.subset else None
    # The first and last frames of a part of a clip are not the clip's, so those are dropped now and not again.
    is_trimmed = rows is not None and _cuts_clips(results, rows)
    if is_trimmed:
        rows = _rows_in_slice(results, results.view.trim)
    datasets = [dataset for dataset in results.datasets if rows is None or len(rows[dataset])]
    cells = [cell for dataset in datasets for cell in _cells(results, dataset)]
    if not cells:
        raise InputError("None of the chosen methods has results on the chosen images.")
    shared_datasets = list(dict.fromkeys(dataset for dataset, _ in cells))
    selection = selection_of(results.only(shared_datasets))
    remarks = []
    if rows is not None:
        for dataset in shared_datasets:
            count = f"{len(rows[dataset]):,} of {len(run.masks(dataset)):,} images"
            message = f"Only the slice {', '.join(results.view.subset)} was shared, which has {count}."
            remarks.append(Problem("kept", dataset, message, dataset))
    return Share(
        part=replace(Part.of(run, cells), rows=rows),
        notes=_notes(run.notes, set(map(run.method_of, cells)), selection, is_trimmed),
        problems=lambda problems: [*selection.problems(problems), *remarks],
        has_outline=selection.is_whole,
    )
