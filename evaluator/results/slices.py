"""Slices: subsets of a dataset's images, by facts of the mask or by the user's attributes."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from evaluator.errors import InputError
from evaluator.inputs.names import natural_key
from evaluator.storage.notes import Notes
from evaluator.storage.stored import StoredRun


@dataclass(frozen=True)
class Facet:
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


class Slices:
    def __init__(self, run: StoredRun, notes: Notes) -> None:
        self._run, self._notes = run, notes
        self.facets = FACETS | {name: Facet(name) for name in notes.attributes}

    def values(self, dataset: str, facet: str) -> np.ndarray:
        """Each image's value; "" where it has none."""
        masks = self._run.masks(dataset)
        if facet in self._notes.attributes:
            known = self._notes.attributes[facet].get(dataset, {})
            return np.array([known.get(image, "") for image in masks.image], object)
        if facet == "group":
            return masks.group.to_numpy(object)
        if facet == "starred":
            starred = masks.image.isin([image for owner, image in self._notes.stars if owner == dataset])
            return np.where(starred, "yes", "no")
        area, objects, pixels = (
            masks.area.to_numpy(),
            masks.objects.to_numpy(),
            (masks.height * masks.width).to_numpy(),
        )
        if facet == "size":
            classes = [pixels == 0, area == 0, 10 * area < pixels, 10 * area < 3 * pixels]
            return np.select(classes, ["", "empty", "small", "medium"], "large")
        if facet == "objects":
            return np.array(["", "1", "2", "3+"])[np.clip(objects, 0, 3)]
        if facet == "border":
            return np.select([area == 0, masks.touches_border > 0], ["", "touching"], "inside")
        is_thin = masks.perimeter.to_numpy(float) ** 2 >= 64.0 * area * objects
        return np.select([area == 0, is_thin], ["", "thin"], "compact")

    def _distinct(self, dataset: str, facet: str) -> set[str]:
        def find() -> set[str]:
            return set(self.values(dataset, facet).tolist())

        can_change = facet == "starred" or facet in self._notes.attributes
        return find() if can_change else self._run.remember(("facet", dataset, facet), find)

    def present(self, facet: str, datasets: Iterable[str] | None = None) -> list[str]:
        """The values that some image has."""
        found = set().union(*(self._distinct(dataset, facet) for dataset in datasets or self._run.datasets))
        return [value for value in self.facets[facet].values or sorted(found - {""}, key=natural_key) if value in found]

    def options(self) -> list[str]:
        """Every slice that divides the run's images, as "facet:value"."""
        present = {facet: self.present(facet) for facet in self.facets}
        divides = [f for f, values in present.items() if len(values) > 1 or f in self._notes.attributes]
        return [f"{facet}:{value}" for facet in divides for value in present[facet]]

    def parse(self, subset: Iterable[str]) -> dict[str, list[str]]:
        chosen: dict[str, list[str]] = {}
        for text in subset:
            facet, _, value = text.partition(":")
            if facet not in self.facets:
                raise InputError(f"{text!r} is no slice. Write facet:value, with one of {', '.join(self.facets)}.")
            known = self.facets[facet].values or self.present(facet)
            if value not in known:
                raise InputError(f"{text!r} is no slice. {facet} has the values: {', '.join(known[:20]) or 'none'}.")
            chosen.setdefault(facet, []).append(value)
        return chosen

    def is_known(self, text: str) -> bool:
        facet, _, value = text.partition(":")
        return facet in self.facets and value in (self.facets[facet].values or self.present(facet))

    def label(self, text: str) -> str:
        facet, _, value = text.partition(":")
        return f"{self.facets[facet].label}: {value}" if facet in self.facets else text

    def keeps(self, dataset: str, subset: Iterable[str]) -> np.ndarray:
        """Images must have one of the chosen values of every chosen facet."""
        kept = np.ones(len(self._run.masks(dataset)), np.bool_)
        for facet, values in self.parse(subset).items():
            kept &= np.isin(self.values(dataset, facet), values)
        return kept
