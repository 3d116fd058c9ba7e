"""From the counts of raw labels to the counts of classes, which only the whole dataset tells apart."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from evaluator.advice import Message, Use
from evaluator.inputs import limits
from evaluator.inputs.names import some_of
from evaluator.inputs.pixels.ranges import SetRange
from evaluator.metrics.labels import COLOUR, IGNORED, index_of, label_text
from evaluator.options import Settings, classes_overlap
from evaluator.tasks.classes.distances import class_distances, with_final_labels
from evaluator.tasks.outcomes import MASKS
from evaluator.tasks.scored import ScoredDataset

from .codings import Coding, decide_coding, members_of
from .measures import confusion, labelled_cells, overlapping_cells

_MANY_STRAY_LABELS = 30
_UNCLEAR_SURFACES = Message(
    "Its labels mean other classes alone than in its set, so its distances would be wrong. Give ",
    Use("classes"),
    ", and any void label as ",
    Use("ignore_value"),
    ".",
)


def _lacking(raw_labels: np.ndarray, coding: Coding) -> str | None:
    unknown = (
        [coding.unknown[code] for code in np.unique(raw_labels).tolist() if code in coding.unknown]
        if coding.unknown
        else []
    )
    return f"It has {some_of(unknown)}, which the table of classes lacks." if unknown else None


def _as_range(coding: Coding) -> SetRange:
    recoded = tuple((raw_label, label) for raw_label, label in coding.labels.items() if label != index_of(raw_label))
    return SetRange(recoded=recoded, colours=tuple(coding.colours.items()))


def _raw_labels(counts: Mapping[int, np.ndarray], side: str) -> set[int]:
    return set(np.concatenate([np.empty(0, np.int64), *(cells[side] for cells in counts.values())]).tolist())


def _label_masks(scored: ScoredDataset, settings: Settings) -> Coding:
    counts = {
        row: cells for name in scored.plan.predictions for row, cells in scored.first_counts(name, confusion).items()
    }
    coding = decide_coding(_raw_labels(counts, "mask"), settings)
    limits.CLASSES.check(len(set(coding.labels.values())), f"The dataset {scored.plan.name}")
    for row, cells in counts.items():
        if error := _lacking(cells["mask"], coding):
            scored.outcomes.refuse_mask(
                row, Message(f"{error} Add it. If it does not count, give its label as ", Use("ignore_value"), ".")
            )
        elif all(coding.labels[raw_label] == IGNORED for raw_label in cells["mask"].tolist()):
            scored.outcomes.refuse_mask(row, "All of its pixels are ignored.")
    if coding.has_void:
        scored.report("reading", min(counts), MASKS, "255, or its colour in VOC, is void and counts for nothing.")
    scored.ranges[MASKS] = _as_range(coding)
    return coding


def _offset(cells: np.ndarray) -> int:
    """1 or -1 if the maps number their classes so much higher than the masks; else 0."""
    cells = cells[cells["map"] != IGNORED]
    if not len(cells):
        return 0
    differences = cells["map"].astype(np.int64) - cells["mask"]
    at_the_ends = {int(end(cells["map"])) - int(end(cells["mask"])) for end in (np.min, np.max)}
    for offset in at_the_ends & {-1, 1}:
        if 2 * cells["pixels"][differences == offset].sum() > cells["pixels"].sum():
            return offset
    return 0


def _mismatch(masks: Coding, maps: Coding, cells: np.ndarray) -> str | None:
    """Why a method's labels may not be those of the masks."""
    if offset := _offset(cells):
        fact = f"On most pixels the maps' label is one {'above' if offset > 0 else 'below'} the mask's."
        remedy = Message(" If the masks count from 1, give ", Use("reduce_zero_label", True), ".")
        return Message(fact, remedy if offset < 0 else "")
    in_masks = set(masks.labels.values()) - {0, IGNORED}
    predicted = set(cells["map"].tolist()) - {0, IGNORED}
    strays = predicted - in_masks
    is_stray = np.isin(cells["map"], list(strays))
    are_mostly_stray = 2 * cells["pixels"][is_stray].sum() > cells["pixels"][cells["map"] > 0].sum()
    if in_masks and (are_mostly_stray or len(strays) > max(_MANY_STRAY_LABELS, len(in_masks))):
        of_maps, of_masks = (some_of(list(map(label_text, sorted(labels))), 5) for labels in (strays, in_masks))
        return f"The maps have the labels {of_maps}, but the masks {of_masks}."
    mask_labels = {colour: label for label, colour in masks.colours.items()}
    for label, colour in maps.colours.items():
        if colour and mask_labels.get(colour, label) != label and masks.colours.get(label) != colour:
            return f"It was read by index, though #{colour:06x} is {label} here and {mask_labels[colour]} in the masks."
    return None


def _label_maps(scored: ScoredDataset, submission: str, masks: Coding, settings: Settings) -> None:
    maps = scored.outcomes.maps[submission]
    counts = scored.first_counts(submission, confusion)
    coding = decide_coding(_raw_labels(counts, "map"), settings, masks)
    limits.CLASSES.check(len(set(coding.labels.values())), f"{submission} on {scored.plan.name}")
    scored.ranges[submission] = replace(_as_range(coding), colours=())
    regions = [row for row in settings.classes if row.label > 0] if classes_overlap(settings.classes) else []
    members = {
        row.label: (members_of(row, masks, settings, True), members_of(row, coding, settings, False)) for row in regions
    }
    distances = maps.records[class_distances.name]
    records = {}
    for row, cells in counts.items():
        is_counted = np.array([masks.labels[raw_label] != IGNORED for raw_label in cells["mask"].tolist()])
        if error := _lacking(cells["map"][is_counted], coding):
            maps.refuse(row, error)
            continue
        if row in distances:
            if (final := with_final_labels(distances[row], cells, masks, coding, settings)) is None:
                maps.refuse(row, _UNCLEAR_SURFACES)
                continue
            distances[row] = final
        records[row] = labelled_cells(cells, masks.labels, coding.labels)
        record = overlapping_cells(cells[is_counted], members) if members else records[row]
        maps.records[confusion.name][row] = record.tobytes()
    if not records:
        return
    cells = np.concatenate(list(records.values()))
    if mismatch := _mismatch(masks, coding, cells):
        is_colour = [(cells[side][cells[side] > 0] >= COLOUR).all() for side in ("mask", "map")]
        if is_colour[0] == is_colour[1]:
            scored.report("other_labels", min(records), submission, mismatch)
            return
        for row in records:  # Colours and indices have nothing in common, so any score would be wrong.
            maps.refuse(row, Message(f"{mismatch} Give ", Use("classes"), " with the colours."))
    elif (cells["mask"] == cells["map"]).all() and len(set(cells["mask"])) > 1:
        scored.report("copy", min(records), submission, "These maps equal the masks on every image.")


def label_the_counts(scored: ScoredDataset) -> None:
    masks = _label_masks(scored, scored.settings)
    for submission in scored.plan.predictions:
        _label_maps(scored, submission, masks, scored.settings)
