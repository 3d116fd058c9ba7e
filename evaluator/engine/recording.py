"""Scoring one step's arrays as they come. Each becomes the bytes of a .npy file, and is read as such a file is."""

import heapq
import zlib
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from evaluator import workspace
from evaluator.engine.saving import RunWriter
from evaluator.engine.units import MapToScore, Unit, score_unit
from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef, digest
from evaluator.inputs.formats.readers import read_image
from evaluator.inputs.layout.pairing import DatasetPlan, Plan
from evaluator.inputs.layout.recipe import Recipe
from evaluator.inputs.names import natural_key
from evaluator.inputs.pixels.ranges import RunningRange, SetRange
from evaluator.inputs.submissions import Submission
from evaluator.storage.commits import zipped
from evaluator.storage.launches import this_launch
from evaluator.storage.manifest import Manifest
from evaluator.storage.pictures import BUNDLED
from evaluator.tasks.outcomes import MASKS, Outcomes, UnitResult
from evaluator.tasks.registry import task_of
from evaluator.tasks.scored import ScoredDataset
from evaluator.tasks.task import Task

_MAP = "map"  # what a pair's map is called until the step is known
_AS_READ = SetRange(grey=255)  # Kept maps are stored as the greys that they were read as.


class Pair(NamedTuple):
    image: str
    map: bytes
    mask: bytes

    def packed(self) -> "Pair":
        return Pair(self.image, zlib.compress(self.map, 1), zlib.compress(self.mask, 1))

    def unpacked(self) -> "Pair":
        return Pair(self.image, zlib.decompress(self.map), zlib.decompress(self.mask))


class Step:
    """The records of the pairs since the last commit, and the pixels of `keep` fixed and `keep` worst ones."""

    def __init__(self, recipe: Recipe, keep: int, worst_by: str) -> None:
        self._recipe = recipe
        self._keep = keep
        self._worst_by = worst_by
        self.is_numbered = False  # Some of its images came without a name.
        self._mask_range = RunningRange()
        self._map_range = RunningRange()
        self._mask_digests: dict[str, str] = {}
        self._results: dict[str, UnitResult] = {}
        self._kept: dict[str, tuple[float, Pair]] = {}  # with its merit
        # Maps of small whole numbers, whose meaning only the whole set tells, with the range that they were read in.
        self._waiting: dict[str, tuple[SetRange, Pair]] = {}

    @property
    def _task(self) -> Task:
        return task_of(self._recipe.settings)

    def __len__(self) -> int:
        return len(self._mask_digests)

    @property
    def images(self) -> Set[str]:
        return self._mask_digests.keys()

    def check_batch(self, pairs: Sequence[Pair]) -> dict[str, str]:
        """Return the digest of each image's mask, unless a name is taken by another mask."""
        return self._check_names((pair.image, digest(pair.mask)) for pair in pairs)

    def _check_names(self, mask_digests: Iterable[tuple[str, str]]) -> dict[str, str]:
        new: dict[str, str] = {}
        for image, of_mask in mask_digests:
            if self._mask_digests.get(image, new.setdefault(image, of_mask)) != of_mask:
                raise InputError(f"Two different masks are called {image}. Give every image a name of its own.")
        return new

    def _widened(self, masks: RunningRange) -> RunningRange:
        was_nonzero = self._mask_range.decide().has_only_low_values
        if was_nonzero and not (masks.decide().has_only_low_values or self._recipe.settings.explains_masks):
            raise InputError("Some masks never exceed 128 and others do. Give them all as booleans, or as 0 and 1.")
        return masks

    def _score(self, pair: Pair, mask_range: SetRange, map_range: SetRange) -> UnitResult:
        files = {FileRef(pair.image, "mask"): pair.mask, FileRef(pair.image, "map"): pair.map}
        mask_file, map_file = files
        measures = tuple(measure.name for measure in self._task.measures_for(self._recipe.metrics))
        maps = (MapToScore(_MAP, map_file, map_range, measures),)
        result = score_unit(Unit(mask_file, mask_range, None, maps, self._recipe.settings), files.__getitem__)
        if result.mask.error:
            raise InputError(f"The mask of {pair.image}: ", result.mask.error)
        if error := result.maps[_MAP].error:
            raise InputError(f"The prediction for {pair.image}: ", error)
        return result

    def _let_go(self) -> None:
        """The fixed ones are chosen by a hash of the name, and so are the same in every step and process."""
        fixed = heapq.nsmallest(self._keep, self._kept, key=lambda image: digest(image.encode()))
        worst = heapq.nsmallest(self._keep, self._kept, key=lambda image: (self._kept[image][0], image))
        self._kept = {image: self._kept[image] for image in (*fixed, *worst)}

    def _take(self, pair: Pair, result: UnitResult) -> None:
        self._waiting.pop(pair.image, None)
        self._results[pair.image] = result
        merit = self._task.merit(result.maps[_MAP].records, self._task.metrics[self._worst_by], self._recipe.settings)
        self._kept[pair.image] = merit, pair
        self._let_go()
        if pair.image in self._kept and not self._task.has(
            "foreground"
        ):  # Scores of classes are far larger than labels.
            self._kept[pair.image] = merit, pair._replace(map=self._to_keep(pair, _AS_READ))

    def add(self, pairs: Sequence[Pair], is_numbered: bool) -> None:
        """Score all of the pairs, or after an error none. Of pairs with one name, the last counts."""
        mask_digests = self.check_batch(pairs)
        # Labels and anomaly scores need no range.
        of_masks = [pair.mask for pair in pairs if self._task.has("foreground")]
        of_maps = [pair.map for pair in pairs if self._task.has("thresholds")]
        are_volumes = self._recipe.settings.volumes
        masks = self._widened(self._mask_range.with_files(of_masks, True, are_volumes))
        maps = self._map_range.with_files(of_maps, False, are_volumes)
        mask_range = masks.decide()
        map_range = maps.decide(mask_range)
        results = [self._score(pair, mask_range, map_range) for pair in pairs]

        self._mask_digests |= mask_digests
        self.is_numbered |= is_numbered
        self._mask_range = masks
        self._map_range = maps
        for pair, result in zip(pairs, results, strict=True):
            self._take(pair, result)
            if map_range.may_widen:
                self._waiting[pair.image] = map_range, pair.packed()

    def absorb(self, other: "Step") -> None:
        if self.is_numbered and other.is_numbered and self.images & other.images:
            raise InputError("Without names, every recorder counts its images from 0. Give `names` to `add`.")
        self.is_numbered |= other.is_numbered
        mask_digests = self._check_names(other._mask_digests.items())
        self._mask_range = self._widened(self._mask_range | other._mask_range)
        self._map_range |= other._map_range
        self._mask_digests |= mask_digests
        self._results |= other._results
        self._kept = {image: kept for image, kept in self._kept.items() if image not in other._results} | other._kept
        self._waiting = {image: pair for image, pair in self._waiting.items() if image not in other._results}
        self._waiting |= other._waiting
        self._let_go()

    def _rescore_waiting(self) -> tuple[SetRange, SetRange]:
        """Score again the maps that came before their set showed its range. Returns the masks' range and the maps'."""
        mask_range = self._mask_range.decide()
        map_range = self._map_range.decide(mask_range)
        for range_so_far, packed in list(self._waiting.values()):
            if range_so_far != map_range:
                pair = packed.unpacked()
                self._take(pair, self._score(pair, mask_range, map_range))
        return mask_range, map_range

    def _to_keep(self, pair: Pair, map_range: SetRange) -> bytes:
        mask_shape = self._results[pair.image].mask.shape
        settings = self._recipe.settings
        return self._task.map_to_keep(read_image(pair.map, settings.volumes), mask_shape, map_range, settings)

    @property
    def kept_masks(self) -> list[bytes]:
        self._rescore_waiting()  # It may change which images are the worst.
        return [pair.mask for _, pair in self._kept.values()]

    def write(self, folder: Path, dataset: str, submission: Submission) -> None:
        """As a run of one cell."""
        mask_range, map_range = self._rescore_waiting()
        images = tuple(sorted(self._results, key=natural_key))
        pictures = {image: self._to_keep(pair, map_range) for image, (_, pair) in self._kept.items()}
        members = {image: str(index) for index, image in enumerate(pictures)}
        workspace.write_bytes(folder / BUNDLED, zipped({members[image]: data for image, data in pictures.items()}))

        outcomes = Outcomes()
        for row, image in enumerate(images):
            scored = self._results[image].maps[_MAP]
            as_stored = scored._replace(digest=digest(pictures[image])) if image in pictures else scored
            outcomes.add(row, self._results[image]._replace(maps={submission.name: as_stored}))
        masks = tuple(FileRef(f"{dataset}/{image}", "") for image in images)
        maps = tuple(
            FileRef(f"{submission.name}/{image}", BUNDLED if image in members else "", members.get(image, ""))
            for image in images
        )
        planned = DatasetPlan(
            dataset, images, masks, (None,) * len(images), {submission.name: maps}, {submission.name: submission}
        )
        created = datetime.now(UTC).isoformat()
        manifest = Manifest(folder.name, created, self._recipe, is_recorded=True, launch=this_launch())
        plan = Plan((planned,), (submission.method,), ())
        writer = RunWriter(manifest, plan, self._task.measures_for(self._recipe.metrics), folder)
        ranges = {
            MASKS: mask_range,
            submission.name: replace(_AS_READ, floats=map_range.floats, rounded_floats=map_range.floats),
        }
        writer.add(ScoredDataset(planned, outcomes, ranges, self._recipe.settings))
        writer.finish()
