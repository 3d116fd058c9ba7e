"""Each class's surface distances.

They are taken while the pixels are at hand, under the classes that the pair alone suggests. Once the whole set has
told which raw labels make which class, the finishing step checks that these were the same.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from evaluator.metrics.labels import IGNORED, LabelCase, LabelImage
from evaluator.metrics.measure import Measure, floats
from evaluator.metrics.surfaces import Surfaces, border_distances, surface_overlap
from evaluator.options import Settings, classes_overlap
from evaluator.tasks.classes.codings import Coding, decide_coding, members_of

DISTANCES = np.dtype([("label", "<i4"), *floats("hd95", "assd", "nsd")])
_NO_CLASS = (IGNORED, np.nan, np.nan, np.nan)  # the first row, since every pair needs one


class Members(NamedTuple):
    """The raw labels that make one class in one pair."""

    in_mask: tuple[int, ...]
    in_map: tuple[int, ...]
    ignored: tuple[int, ...]  # those of the mask under which the map is background


def _members_by_class(
    in_mask: Sequence[int], in_map: Sequence[int], masks: Coding, maps: Coding, settings: Settings
) -> dict[int, Members]:
    """Of the classes that the mask has, without the background."""

    def by_class(raw_labels: Sequence[int], coding: Coding, is_mask: bool) -> dict[int, list[int]]:
        if classes_overlap(settings.classes):
            rows = (row for row in settings.classes if row.label > 0)
            return {row.label: sorted({*members_of(row, coding, settings, is_mask)} & {*raw_labels}) for row in rows}
        members: dict[int, list[int]] = {}
        for raw_label in raw_labels:
            members.setdefault(coding.labels.get(raw_label, IGNORED), []).append(raw_label)
        return members

    ignored = tuple(raw_label for raw_label in in_mask if masks.labels.get(raw_label) == IGNORED)
    predicted = by_class(in_map, maps, is_mask=False)
    return {
        label: Members(tuple(actual), tuple(predicted.get(label, ())), ignored)
        for label, actual in by_class(in_mask, masks, is_mask=True).items()
        if label > 0 and actual
    }


def _presumed_members(in_mask: Sequence[int], in_map: Sequence[int], settings: Settings) -> dict[int, Members]:
    masks = decide_coding(in_mask, settings)
    return _members_by_class(in_mask, in_map, masks, decide_coding(in_map, settings, masks), settings)


def _numbered(image: LabelImage, raw_labels: Iterable[int]) -> tuple[np.ndarray, dict[int, int]]:
    """Return the image with ids from 1 for some raw labels and 0 for the rest, and the id of each."""
    ids = {raw_label: number for number, raw_label in enumerate(sorted(set(raw_labels)), 1)}
    table = np.array([ids.get(raw_label, 0) for raw_label in image.present], np.min_scalar_type(len(ids)))
    return image.through(table), ids


def _class_distances(case: LabelCase) -> np.ndarray:
    classes = _presumed_members(sorted(case.mask.present), sorted(case.prediction.present), case.settings)
    if not classes:
        return np.array([_NO_CLASS], DISTANCES)
    shape = case.depth, -1, case.mask.codes.shape[1]
    if Surfaces not in case.mask.shared:
        voxels, ids = _numbered(case.mask, (raw for members in classes.values() for raw in members.in_mask))
        case.mask.shared[Surfaces] = Surfaces(voxels.reshape(shape), case.spacing), ids
    of_mask, mask_ids = case.mask.shared[Surfaces]

    voxels, map_ids = _numbered(case.prediction, (raw for members in classes.values() for raw in members.in_map))
    if ignored := next(iter(classes.values())).ignored:
        voxels *= case.mask.through(~np.isin(case.mask.present, ignored))
    of_map = Surfaces(voxels.reshape(shape), case.spacing)

    rows = [_NO_CLASS]
    for label, members in classes.items():
        actual = of_mask.of(mask_ids[raw_label] for raw_label in members.in_mask)
        predicted = of_map.of(map_ids[raw_label] for raw_label in members.in_map)
        distances = border_distances(predicted, actual)
        overlap = surface_overlap(predicted, actual, case.settings.nsd_tolerance)
        rows.append((label, distances["hd95"], distances["assd"], overlap))
    return np.array(rows, DISTANCES)


def with_final_labels(
    record: bytes, raw_cells: np.ndarray, masks: Coding, maps: Coding, settings: Settings
) -> bytes | None:
    """Return a pair's record under its set's labels, or None if the set makes other classes than the pair did."""
    in_mask, in_map = (np.unique(raw_cells[side]).tolist() for side in ("mask", "map"))
    presumed = _presumed_members(in_mask, in_map, settings)
    by_members = {presumed[label]: scores for label, *scores in np.frombuffer(record, DISTANCES)[1:].tolist()}
    final = _members_by_class(in_mask, in_map, masks, maps, settings)
    if not by_members.keys() >= set(final.values()):
        return None
    rows = [(label, *by_members[members]) for label, members in final.items()]
    return np.array([_NO_CLASS, *rows], DISTANCES).tobytes()


class_distances = Measure(
    "class_distances",
    _class_distances,
    DISTANCES,
    settings=("classes", "reduce_zero_label", "nsd_tolerance"),
    per_object=True,
)
