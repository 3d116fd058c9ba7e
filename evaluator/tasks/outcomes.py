"""What came of a dataset's units, as columns keyed by the mask's row."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from evaluator.inputs.pixels.rasters import Form
from evaluator.metrics.mask import MaskFacts

MASKS = ""  # stands for the masks' set among the methods'


class FileResult(NamedTuple):
    """How reading one file went. Its notes are words that only its task knows."""

    digest: str = ""
    shape: tuple[int, ...] = ()  # as stored
    notes: tuple[str, ...] = ()
    merged: tuple[int, ...] = ()  # some of the labels that became the object; of numbered objects, all
    error: str = ""
    undecided: Form | None = None  # Its set must be scanned for this bit depth first.
    records: Mapping[str, bytes] = {}
    reused: bool = False


class UnitResult(NamedTuple):
    mask: FileResult
    facts: MaskFacts | None = None
    maps: Mapping[str, FileResult] = {}
    photo_digest: str = ""
    region_digest: str = ""


@dataclass
class SetOutcomes:
    """Of the masks, or of one submission's maps. A file has either an error or the other fields of `FileResult`."""

    errors: dict[int, str] = field(default_factory=dict)
    digests: dict[int, str] = field(default_factory=dict)
    shapes: dict[int, tuple[int, ...]] = field(default_factory=dict)
    notes: dict[int, tuple[str, ...]] = field(default_factory=dict)  # of the files that have some
    merged: dict[int, tuple[int, ...]] = field(default_factory=dict)  # likewise
    records: defaultdict[str, dict[int, bytes]] = field(default_factory=lambda: defaultdict(dict))  # by measure
    reused: set[int] = field(default_factory=set)

    @property
    def rows(self) -> list[int]:
        """Of the files that were read, ascending."""
        return sorted(self.digests)

    def add(self, row: int, result: FileResult) -> None:
        if result.error:
            self.errors[row] = result.error
            return
        self.digests[row] = result.digest
        self.shapes[row] = result.shape
        if result.notes:
            self.notes[row] = result.notes
        if result.merged:
            self.merged[row] = result.merged
        if result.reused:
            self.reused.add(row)
        for measure, record in result.records.items():
            self.records[measure][row] = record

    def forget(self, row: int) -> None:
        for column in (self.errors, self.digests, self.shapes, self.notes, self.merged):
            column.pop(row, None)
        for records in self.records.values():
            records.pop(row, None)
        self.reused.discard(row)

    def refuse(self, row: int, error: str) -> None:
        self.forget(row)
        self.errors[row] = error


@dataclass
class Outcomes:
    masks: SetOutcomes = field(default_factory=SetOutcomes)
    maps: defaultdict[str, SetOutcomes] = field(default_factory=lambda: defaultdict(SetOutcomes))  # by submission
    facts: dict[int, MaskFacts] = field(default_factory=dict)  # of the masks that were read
    photo_digests: dict[int, str] = field(default_factory=dict)  # where one was read
    region_digests: dict[int, str] = field(default_factory=dict)  # likewise
    # Units that need another go, with the sets that must first be scanned for another bit depth.
    undecided: dict[int, set[tuple[str, Form]]] = field(default_factory=dict)

    def of_set(self, submission: str) -> SetOutcomes:
        return self.masks if submission == MASKS else self.maps[submission]

    def add(self, row: int, result: UnitResult) -> None:
        files = {MASKS: result.mask, **result.maps}
        if undecided := {(name, file.undecided) for name, file in files.items() if file.undecided}:
            self.undecided[row] = undecided
            return
        self.masks.add(row, result.mask)
        for submission, scored in result.maps.items():
            self.maps[submission].add(row, scored)
        if result.facts:
            self.facts[row] = result.facts
        if result.photo_digest:
            self.photo_digests[row] = result.photo_digest
        if result.region_digest:
            self.region_digests[row] = result.region_digest

    def refuse_mask(self, row: int, error: str) -> None:
        """Mark the mask unreadable and drop its predictions."""
        self.masks.refuse(row, error)
        for maps in self.maps.values():
            maps.forget(row)
        for column in (self.facts, self.photo_digests, self.region_digests):
            column.pop(row, None)
