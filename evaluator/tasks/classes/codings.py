"""Which class each spelling of a label means. That depends on a whole set: a dataset's masks, or a method's maps.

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
    labels: dict[int, int]  # by spelling
    unknown: dict[int, str]  # the spellings that the table of classes lacks, in words
    is_by_colour: bool
    colours: dict[int, int]  # by label, where its files give it one
    has_void_index: bool  # Palette index 255 was ignored without being asked to.


def _colour(spelling: int) -> int:
    """Among colours, an index is a grey."""
    colour = colour_of(spelling)
    return min(spelling, 255) * _GREY if colour is None else colour


def _is_by_colour(spellings: Collection[int], table: Collection[int], masks: Coding | None) -> bool:
    """`table` has the colours of the table of classes."""
    in_palettes = [spelling for spelling in spellings if is_in_palette(spelling)]
    has_colour_files = any(index_of(spelling) is None for spelling in spellings)
    palettes_disagree = len(set(map(index_of, in_palettes))) < len(in_palettes)
    if has_colour_files or palettes_disagree:
        return True
    if in_palettes:
        is_known = any(_colour(spelling) in table for spelling in in_palettes if _colour(spelling))
        return is_known or bool(masks and masks.is_by_colour and (not table or set(map(_colour, spellings)) == {0}))
    are_all_grey = bool(table) and all(colour % _GREY == 0 for colour in table)
    return are_all_grey and all(_colour(spelling) in table for spelling in spellings)


def decide_coding(spellings: Collection[int], settings: Settings, masks: Coding | None = None) -> Coding:
    """For maps, `masks` is the coding of their masks."""
    table = {row.colour: row.label for row in settings.classes if row.colour is not None}
    known = {row.label for row in settings.classes}
    is_void_free = has_palette_void(settings)
    ignored = {spelling for spelling in spellings if spelling == IGNORED}
    void = {one for one in spellings if is_void_free and is_in_palette(one) and index_of(one) == VOID_INDEX}
    stated = {one for one in spellings if settings.ignore_value is not None and index_of(one) == settings.ignore_value}
    is_by_colour = _is_by_colour(set(spellings) - ignored - void - stated, table, masks)
    if is_by_colour:  # Then a palette's indices mean nothing, and a value stands for its grey.
        grey = None if settings.ignore_value is None else settings.ignore_value * _GREY
        stated = {spelling for spelling in stated if index_of(spelling) == VOID_INDEX}
        stated |= {spelling for spelling in spellings if _colour(spelling) == grey}
        stated = {spelling for spelling in stated if _colour(spelling) not in table}
    in_masks = {colour: label for label, colour in masks.colours.items()} if masks else {}

    labels = dict.fromkeys(ignored | void | stated, IGNORED)
    unknown = {}
    colours = {}
    for spelling in sorted(set(spellings) - labels.keys()):
        colour = _colour(spelling)
        if not is_by_colour:
            label = index_of(spelling)
        elif known:
            label = table.get(colour, in_masks.get(colour))
        else:
            label = in_masks.get(colour, COLOUR | colour if colour else 0)
        if label is None or (known and label not in known and label != settings.ignore_value):
            unknown[spelling] = f"the colour {label_text(COLOUR | colour)}" if is_by_colour else f"the label {label}"
            continue
        labels[spelling] = IGNORED if label == settings.ignore_value else label
        if is_by_colour or is_in_palette(spelling):
            colours[label] = colour
    return Coding(labels, unknown, is_by_colour, colours, bool(void))
