"""Which class each raw label means. That depends on a whole set: a dataset's masks, or a method's maps.

Indices are classes as they stand. A set is read by its colours if it has colour files, if its palettes
disagree with each other, or if the table of classes knows its colours.
"""

from collections.abc import Collection
from typing import NamedTuple

from evaluator.inputs.pixels.label_images import has_palette_void
from evaluator.metrics.labels import COLOUR, IGNORED, VOID_INDEX, colour_of, index_of, is_in_palette, label_text
from evaluator.options import Settings

_GREY = 0x010101


class Coding(NamedTuple):
    labels: dict[int, int]  # by raw label
    unknown: dict[int, str]  # the raw labels that the table of classes lacks, in words
    is_by_colour: bool
    colours: dict[int, int]  # by label, where its files give it one
    has_void_index: bool  # Palette index 255 was ignored without being asked to.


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


def decide_coding(raw_labels: Collection[int], settings: Settings, masks: Coding | None = None) -> Coding:
    """For maps, `masks` is the coding of their masks."""
    table = {row.colour: row.label for row in settings.classes if row.colour is not None}
    known = {row.label for row in settings.classes}
    is_void_free = has_palette_void(settings)
    ignored = {raw_label for raw_label in raw_labels if raw_label == IGNORED}
    void = {code for code in raw_labels if is_void_free and is_in_palette(code) and index_of(code) == VOID_INDEX}
    stated = {
        code for code in raw_labels if settings.ignore_value is not None and index_of(code) == settings.ignore_value
    }
    is_by_colour = _is_by_colour(set(raw_labels) - ignored - void - stated, table, masks)
    if is_by_colour:  # Then a palette's indices mean nothing, and a value stands for its grey.
        grey = None if settings.ignore_value is None else settings.ignore_value * _GREY
        stated = {raw_label for raw_label in stated if index_of(raw_label) == VOID_INDEX}
        stated |= {raw_label for raw_label in raw_labels if _colour(raw_label) == grey}
        stated = {raw_label for raw_label in stated if _colour(raw_label) not in table}
    in_masks = {colour: label for label, colour in masks.colours.items()} if masks else {}

    labels = dict.fromkeys(ignored | void | stated, IGNORED)
    unknown = {}
    colours = {}
    for raw_label in sorted(set(raw_labels) - labels.keys()):
        colour = _colour(raw_label)
        if not is_by_colour:
            label = index_of(raw_label)
        elif known:
            label = table.get(colour, in_masks.get(colour))
        else:
            label = in_masks.get(colour, COLOUR | colour if colour else 0)
        if label is None or (known and label not in known and label != settings.ignore_value):
            unknown[raw_label] = f"the colour {label_text(COLOUR | colour)}" if is_by_colour else f"the label {label}"
            continue
        labels[raw_label] = IGNORED if label == settings.ignore_value else label
        if is_by_colour or is_in_palette(raw_label):
            colours[label] = colour
    return Coding(labels, unknown, is_by_colour, colours, bool(void))
