"""A reading with names for its datasets and methods, as patterns."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evaluator.inputs.files.listing import Role
from evaluator.inputs.layout.detection.appearance import Look, Pixels
from evaluator.inputs.layout.detection.candidates import Masks
from evaluator.inputs.layout.detection.links import Link
from evaluator.inputs.layout.detection.naming import Home, name_datasets, name_methods
from evaluator.inputs.layout.detection.readings import Reading
from evaluator.inputs.layout.detection.roles import Branch
from evaluator.inputs.layout.detection.series import Series
from evaluator.inputs.layout.detection.writing import Entry, Proposal, affixes_of, write_patterns
from evaluator.inputs.layout.sources import Source


class Written(NamedTuple):
    reading: Reading
    homes: Mapping[Masks, Home]
    proposals: Mapping[Proposal, list[Entry]]

    @property
    def patterns(self) -> tuple[Source, ...]:
        order = ["mask", "prediction", "photo"]
        return tuple(
            sorted((pattern for pattern, _ in self.proposals), key=lambda source: order.index(source.role or ""))
        )


def photo_links(reading: Reading) -> list[Link]:
    """Return one for each folder of masks: the given photos, else those that are called so and lie nearest."""

    def merit(branch: Branch) -> tuple[bool, bool, bool, bool]:
        is_given = branch.series.source.role == "photo"
        return is_given, branch.word == "photo", branch.look == Look.PHOTO, branch.is_beside_the_masks

    photos = sorted((branch for branch, verdict in reading.verdicts.items() if verdict.role == "photo"), key=merit)
    return list({link.masks: link for branch in photos for link in branch.links}.values())


def write_reading(reading: Reading, all_series: Sequence[Series], joins_clips: bool, pixels: Pixels) -> Written:
    used = set(reading.used)
    unused = [masks for masks in reading.candidates if masks not in used]
    # Masks without any predictions are named as if they were their own.
    links = reading.method_links or [Link(masks.series, masks, masks.series, frozenset(), ()) for masks in unused]
    homes = name_datasets(links, unused if used else (), joins_clips, pixels)
    members: dict[Masks, list[tuple[Link, Role, tuple[str, ...]]]] = {masks: [] for masks in homes}
    for branch, method in name_methods(reading.methods, homes).items():
        for link in branch.links:
            members[link.masks].append((link, "prediction", method))
    for link in photo_links(reading):
        members.get(link.masks, []).append((link, "photo", ()))
    entries = []
    for masks, own in members.items():
        of_masks, of_links = affixes_of(masks, [link for link, _, _ in own])
        entries.append(Entry(masks.series, "mask", of_masks, homes[masks]))
        for (link, role, method), affixes in zip(own, of_links, strict=True):
            entries.append(Entry(link.series, role, affixes, homes[masks], method))
    return Written(reading, homes, write_patterns(entries, all_series))
