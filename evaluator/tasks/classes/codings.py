"""Which class each raw label means. That depends on a whole set: a dataset's masks, or a method's maps.

Indices are classes as they stand. A set is read by its colours if it has colour files, if its palettes
disagree with each other, or if the table of classes knows its colours.
"""

from collections.abc import Collection
from typing import NamedTuple

from evaluator.inputs.pixels.label_images import has_palette_void
from evaluator.inputs.pixels.labels import HIGHEST_LABEL, are_counted
from evaluator.metrics.labels import COLOUR, IGNORED, VOID_INDEX, colour_of, index_of, is_in_palette, label_text
from evaluator.options import LabelClass, Settings, classes_overlap

from .known_tables import CITYSCAPES, VOC_VOID_COLOUR, cityscapes_labels

_GREY = 0x010101


class Coding(NamedTuple):
    labels: dict[int, int]  # by raw label
    unknown: dict[int, str]  # the raw labels that the table of classes lacks, in words
    is_by_colour: bool
    colours: dict[int, int]  # by label, where its files give it one
    has_void: bool  # The usual void, 255 or its colour, was ignored without being asked to.


def _colour(raw_label: int) -> int:
    """Among colours, an index is a grey."""
    colour = colour_of(raw_label)
    return min(raw_label, 255) * _GREY if colour is None else colour


def _is_by_colour(raw_labels: Collection[int], table: Collection[int], masks: Coding | None) -> bool:
    """`table` has the colours of the table of classes."""
    in_palettes = [raw_label for raw_label in raw_labels if is_in_palette(raw_label)]
    has_colour_files = any(index_of(raw_label) is None for raw_label in raw_labels)
    palettes_disagree = len(set(map(index_of, in_palettes))) < len(in_palettes)
    if has_colour_files or palettes_disagree:
        return True
    if in_palettes:
        is_known = any(_colour(raw_label) in table for raw_label in in_palettes if _colour(raw_label))
        return is_known or bool(masks and masks.is_by_colour and (not table or set(map(_colour, raw_labels)) == {0}))
    are_all_grey = bool(table) and all(colour % _GREY == 0 for colour in table)
    return are_all_grey and all(_colour(raw_label) in table for raw_label in raw_labels)


def _usual_void(raw_labels: Collection[int], settings: Settings, masks: Coding | None) -> set[int]:
    """Return those that are void unasked: a palette's 255, its colour in VOC, and 255 beside small indices."""
    if not has_palette_void(settings):
        return set()
    void = {raw_label for raw_label in raw_labels if is_in_palette(raw_label) and index_of(raw_label) == VOID_INDEX}
    if all(row.colour != VOC_VOID_COLOUR for row in settings.classes):
        void.add(COLOUR | VOC_VOID_COLOUR)
    indices = {raw_label for raw_label in raw_labels if 0 < raw_label < VOID_INDEX}
    # 255 is a class among greys that lie far apart, and where the indices count all the way up to it.
    are_small = bool(indices) and (are_counted(indices) or max(indices) <= HIGHEST_LABEL) and max(indices) < 250
    if (masks.has_void and VOID_INDEX not in masks.labels.values()) if masks else are_small:
        void.add(VOID_INDEX)
    return void.intersection(raw_labels)


def _labels_of_indices(indices: set[int], settings: Settings, is_mask: bool) -> dict[int, int]:
    """Return the label of each index that has one."""
    lowered = {index: index - 1 if is_mask and settings.reduce_zero_label else index for index in indices}
    if not settings.classes:
        return lowered
    if settings.classes == CITYSCAPES:
        table = cityscapes_labels(indices)
    else:
        # Where classes overlap, a value is drawn as the smallest that has it, and what none has is background.
        rows = sorted(settings.classes, key=lambda row: -len(row.in_files(is_mask)))
        background = lowered.values() if classes_overlap(rows) else [0] * all(row.label for row in rows)
        table = dict.fromkeys(background, 0) | {value: row.label for row in rows for value in row.in_files(is_mask)}
    table[IGNORED] = IGNORED
    return {index: table[value] for index, value in lowered.items() if value in table}


def members_of(row: LabelClass, coding: Coding, settings: Settings, is_mask: bool) -> list[int]:
    """Return the raw labels of a class that may share them with others."""
    lowered = is_mask and settings.reduce_zero_label
    indices = {raw_label: index_of(raw_label) for raw_label, label in coding.labels.items() if label != IGNORED}
    return [
        raw_label
        for raw_label, index in indices.items()
        if index is not None and index - lowered in row.in_files(is_mask)
    ]


def decide_coding(raw_labels: Collection[int], settings: Settings, masks: Coding | None = None) -> Coding:
    """For maps, `masks` is the coding of their masks."""
    table = {row.colour: row.label for row in settings.classes if row.colour is not None}
    ignored = {IGNORED}.intersection(raw_labels)
    void = _usual_void(raw_labels, settings, masks)
    stated = {raw_label for raw_label in raw_labels if index_of(raw_label) in settings.ignored}
    is_by_colour = _is_by_colour(set(raw_labels) - ignored - void - stated, table, masks)
    if is_by_colour:  # Then a palette's indices mean nothing, and a value stands for its grey.
        greys = [value * _GREY for value in settings.ignored]
        stated = {raw_label for raw_label in stated if index_of(raw_label) == VOID_INDEX}
        stated |= {raw_label for raw_label in raw_labels if _colour(raw_label) in greys}
        stated = {raw_label for raw_label in stated if _colour(raw_label) not in table}
    in_masks = {colour: label for label, colour in masks.colours.items()} if masks else {}

    labels = dict.fromkeys(ignored | void | stated, IGNORED)
    counted = sorted(set(raw_labels) - labels.keys())
    indices = {raw_label: index for raw_label in counted if (index := index_of(raw_label)) is not None}
    by_index = _labels_of_indices(set(indices.values()), settings, is_mask=masks is None)
    unknown = {}
    colours = {}
    for raw_label in counted:
        colour = _colour(raw_label)
        if not is_by_colour:
            label = by_index.get(indices[raw_label])
        elif settings.classes:
            label = table.get(colour, in_masks.get(colour))
        else:
            label = in_masks.get(colour, COLOUR | colour if colour else 0)
        if label is None:
            what = f"colour {label_text(COLOUR | colour)}" if is_by_colour else f"label {indices[raw_label]}"
            unknown[raw_label] = f"the {what}"
            continue
        labels[raw_label] = IGNORED if is_by_colour and label in settings.ignored else label
        if label != IGNORED and (is_by_colour or is_in_palette(raw_label)):
            colours[label] = colour
    return Coding(labels, unknown, is_by_colour, colours, bool(void))
