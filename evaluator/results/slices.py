"""Slices: subsets of a dataset's images, by facts of the mask or by the user's attributes."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from evaluator.advice import Message, Use
from evaluator.errors import InputError
from evaluator.inputs.names import group_of, natural_key
from evaluator.inputs.sheets.attribute_values import AttributeValue, number_of, slice_of
from evaluator.memo import Memo
from evaluator.results.source import RecordSource
from evaluator.tasks.registry import task_of


class Facet(NamedTuple):
    label: str
    values: tuple[str, ...] = ()  # in order; none if the data gives them
    meaning: str = ""


FACETS = {
    "size": Facet(
        "Object size", ("small", "medium", "large", "empty"),
        "Small objects cover under 10% of the image, large ones 30% or more.",
    ),
    "objects": Facet(
        "Objects", ("1", "2", "3+"), "Connected regions with at least 1% of the largest one's area."
    ),
    "border": Facet("Border", ("touching", "inside"), "Whether the object touches the frame."),
    "shape": Facet(
        "Shape", ("thin", "compact"),
        "Thin objects have an outline at least twice as long as squares of their area would.",
    ),
    "group": Facet("Group", (), "The sub-folder: a video or a co-saliency group."),
    "starred": Facet("Starred", ("yes", "no"), "Images starred on the Samples page."),
}  # fmt: skip


def _by_mask_facts(masks: pd.DataFrame, facet: str) -> np.ndarray:
    area = masks.area.to_numpy()
    objects = masks.objects.to_numpy()
    if facet == "size":
        pixels = (masks.depth * masks.height * masks.width).to_numpy()
        classes = {"": pixels == 0, "empty": area == 0, "small": 10 * area < pixels, "medium": 10 * area < 3 * pixels}
        return np.select(list(classes.values()), list(classes), "large")
    if (masks.depth > 1).any():  # The other facts are those of a plane.
        return np.full(len(masks), "")
    if facet == "objects":
        return np.array(["", "1", "2", "3+"])[np.clip(objects, 0, 3)]
    if facet == "border":
        return np.select([area == 0, masks.touches_border > 0], ["", "touching"], "inside")
    # n equal squares of this area have an outline of 4·√(area·n).
    is_thin = masks.perimeter.to_numpy(float) ** 2 >= (2 * 4) ** 2 * area * objects
    return np.select([(area == 0) | (masks.perimeter == 0), is_thin], ["", "thin"], "compact")


def _parse(
    subset: Iterable[str], facets: Collection[str], values_of: Callable[[str], Sequence[str]]
) -> dict[str, list[str]]:
    chosen: dict[str, list[str]] = {}
    for text in subset:
        facet, _, value = text.partition(":")
        if facet not in facets:
            raise InputError(f"{text!r} is no slice. Write facet:value, with one of {', '.join(facets)}.")
        known = values_of(facet)
        if value not in known:
            raise InputError(f"{text!r} is no slice. {facet} has the values: {', '.join(known[:20]) or 'none'}.")
        chosen.setdefault(facet, []).append(value)
    return chosen


def check_subset(
    subset: Iterable[str],
    names: Mapping[str, Sequence[str]],
    attributes: Mapping[str, Mapping[str, Mapping[str, AttributeValue]]],
) -> None:
    """Refuse a mistyped slice before there is a run. `names` has each dataset's images."""

    def values_of(facet: str) -> Sequence[str]:
        if facet in attributes:
            values = {slice_of(value) for by_image in attributes[facet].values() for value in by_image.values()}
        elif facet == "group":
            values = {group_of(image) for images in names.values() for image in images}
        else:
            return FACETS[facet].values
        return sorted(values - {""}, key=natural_key)

    _parse(subset, [*FACETS, *attributes], values_of)


def check_unit(unit: str, attributes: Collection[str]) -> None:
    if unit not in attributes:
        known = f"It has {', '.join(attributes)}." if attributes else Message("Add some with ", Use("attributes"), ".")
        raise InputError(f"This run has no attribute {unit!r} to average by. ", known)


class Slices:
    """A run's slices, with its stars and attributes as they are now. `memo` lives as long as the run is open."""

    def __init__(self, source: RecordSource, memo: Memo) -> None:
        self._source = source
        self._memo = memo
        self._notes = source.notes
        self.facets = FACETS | {name: Facet(name) for name in self._notes.attributes}

    def values(self, dataset: str, facet: str) -> np.ndarray:
        """Each image's value; "" where it has none."""
        masks = self._source.masks(dataset)
        if facet in self._notes.attributes:
            by_image = self._notes.attributes[facet].get(dataset, {})
            return np.array([slice_of(by_image.get(image, "")) for image in masks.image], object)
        if facet == "group":
            return masks.group.to_numpy(object)
        if facet == "starred":
            is_starred = masks.image.isin([image for owner, image in self._notes.stars if owner == dataset])
            return np.where(is_starred, "yes", "no")
        return _by_mask_facts(masks, facet)

    def check_facet(self, facet: str) -> None:
        if facet not in self.facets:
            raise InputError(f"There is no facet {facet!r}. Choose from {', '.join(self.facets)}.")

    def numbers(self, dataset: str, facet: str) -> np.ndarray:
        """Each image's object size in percent, or its number for an attribute; NaN where it has none."""
        self.check_facet(facet)
        masks = self._source.masks(dataset)
        if facet == "size":
            return (100 * masks.area / (masks.depth * masks.height * masks.width)).where(masks.area > 0).to_numpy()
        by_image = self._notes.attributes.get(facet, {}).get(dataset, {})
        return np.array([number_of(by_image.get(image, "")) for image in masks.image])

    def _distinct(self, dataset: str, facet: str) -> set[str]:
        def find() -> set[str]:
            return set(self.values(dataset, facet).tolist())

        can_change = facet == "starred" or facet in self._notes.attributes
        return find() if can_change else self._memo.get(("facet", dataset, facet), find)

    def present(self, facet: str, datasets: Iterable[str] | None = None) -> list[str]:
        """The values that some image has."""
        values = set().union(*(self._distinct(dataset, facet) for dataset in datasets or self._source.datasets))
        in_order = self.facets[facet].values or sorted(values - {""}, key=natural_key)
        return [value for value in in_order if value in values]

    def _possible(self, facet: str) -> Sequence[str]:
        return self.facets[facet].values or self.present(facet)

    def options(self) -> list[str]:
        """Every slice that divides the run's images, as "facet:value"."""
        present = {facet: self.present(facet) for facet in self.facets}
        dividing = [facet for facet, values in present.items() if len(values) > 1 or facet in self._notes.attributes]
        return [f"{facet}:{value}" for facet in dividing for value in present[facet]]

    def parse(self, subset: Iterable[str]) -> dict[str, list[str]]:
        return _parse(subset, self.facets, self._possible)

    def is_known(self, text: str) -> bool:
        facet, _, value = text.partition(":")
        return facet in self.facets and value in self._possible(facet)

    def label(self, text: str) -> str:
        facet, _, value = text.partition(":")
        return f"{self.facets[facet].label}: {value}" if facet in self.facets else text

    def keeps(self, dataset: str, subset: Iterable[str]) -> np.ndarray:
        """Images must have one of the chosen values of every chosen facet."""
        kept = np.ones(len(self._source.masks(dataset)), np.bool_)
        for facet, values in self.parse(subset).items():
            kept &= np.isin(self.values(dataset, facet), values) | self._in_every_slice(dataset, facet)
        return kept

    def _in_every_slice(self, dataset: str, facet: str) -> np.ndarray:
        """Defects of any kind or size are told from the same normal images."""
        masks = self._source.masks(dataset)
        is_of_defects = facet in FACETS and facet != "starred" and task_of(self._source.settings).has("scores")
        return ((masks.area == 0) & masks.readable).to_numpy() & is_of_defects
