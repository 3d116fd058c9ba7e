"""The second step for labels: from each pair's counts to its record, with what only the whole dataset tells."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from evaluator.advice import Message, Use
from evaluator.engine.outcomes import MASKS, Outcomes
from evaluator.inputs import limits
from evaluator.inputs.files.refs import digest
from evaluator.inputs.layout.pairing import DatasetPlan
from evaluator.inputs.names import counted, some_of
from evaluator.inputs.pixels.codings import Coding, decide_coding
from evaluator.inputs.pixels.ranges import SetRange
from evaluator.inputs.problems import Problem, ProblemKind
from evaluator.metrics.classes.measures import confusion, labelled_cells
from evaluator.metrics.labels import COLOUR, IGNORED, index_of, label_text
from evaluator.metrics.measure import Measure
from evaluator.metrics.tracks.measures import Frame, frame_scores, match_ids, tracks
from evaluator.options import Settings

_MANY_STRAY_LABELS = 30
_MANY_ABSENT_IDS = 10


@dataclass
class Settled:
    dataset: DatasetPlan
    outcomes: Outcomes
    ranges: dict[str, SetRange]
    problems: list[Problem]

    def counts(self, submission: str, measure: Measure) -> dict[int, np.ndarray]:
        """By the mask's row."""
        records = self.outcomes.maps[submission].records[measure.name]
        return {row: np.frombuffer(records[row], measure.first_fields) for row in sorted(records)}

    def report(self, kind: ProblemKind, row: int, submission: str, message: str) -> None:
        """About a mask or, with a submission, its map. Earlier checkpoints may predict anything."""
        file = (self.dataset.predictions[submission] if submission else self.dataset.masks)[row]
        if file and submission in (MASKS, *self.dataset.finished):
            self.problems.append(Problem(kind, file.shown, message, self.dataset.name, submission))


def _lacking(spellings: np.ndarray, coding: Coding) -> str | None:
    unknown = (
        [coding.unknown[one] for one in np.unique(spellings).tolist() if one in coding.unknown]
        if coding.unknown
        else []
    )
    return f"It has {some_of(unknown)}, which the table of classes lacks." if unknown else None


def _as_range(coding: Coding) -> SetRange:
    recoded = tuple((spelling, label) for spelling, label in coding.labels.items() if label != index_of(spelling))
    return SetRange(recoded=recoded, colours=tuple(coding.colours.items()))


def _spellings(counts: Mapping[int, np.ndarray], side: str) -> set[int]:
    return set(np.concatenate([np.empty(0, np.int64), *(cells[side] for cells in counts.values())]).tolist())


def _settle_masks(settled: Settled, settings: Settings) -> Coding:
    counts = {
        row: cells for name in settled.dataset.predictions for row, cells in settled.counts(name, confusion).items()
    }
    coding = decide_coding(_spellings(counts, "mask"), settings)
    limits.CLASSES.check(len(set(coding.labels.values())), f"The dataset {settled.dataset.name}")
    for row, cells in counts.items():
        if error := _lacking(cells["mask"], coding):
            settled.outcomes.refuse_mask(
                row, Message(f"{error} Add it. If it does not count, give its label as ", Use("ignore_value"), ".")
            )
        elif all(coding.labels[spelling] == IGNORED for spelling in cells["mask"].tolist()):
            settled.outcomes.refuse_mask(row, "All of its pixels are ignored.")
    if coding.has_void_index:
        settled.report("reading", min(counts), MASKS, "Palette index 255 is void, and counts for nothing.")
    settled.ranges[MASKS] = _as_range(coding)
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
        return f"On most pixels the maps' label is one {'above' if offset > 0 else 'below'} the mask's."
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


def _settle_maps(settled: Settled, submission: str, masks: Coding, settings: Settings) -> None:
    maps = settled.outcomes.maps[submission]
    counts = settled.counts(submission, confusion)
    coding = decide_coding(_spellings(counts, "map"), settings, masks)
    limits.CLASSES.check(len(set(coding.labels.values())), f"{submission} on {settled.dataset.name}")
    settled.ranges[submission] = replace(_as_range(coding), colours=())
    records = {}
    for row, cells in counts.items():
        is_counted = np.array([masks.labels[spelling] != IGNORED for spelling in cells["mask"].tolist()])
        if error := _lacking(cells["map"][is_counted], coding):
            maps.refuse(row, error)
        else:
            records[row] = labelled_cells(cells, masks.labels, coding.labels)
            maps.records[confusion.name][row] = records[row].tobytes()
    if not records:
        return
    cells = np.concatenate(list(records.values()))
    if mismatch := _mismatch(masks, coding, cells):
        is_colour = [(cells[side][cells[side] > 0] >= COLOUR).all() for side in ("mask", "map")]
        if is_colour[0] == is_colour[1]:
            settled.report("other_labels", min(records), submission, mismatch)
            return
        for row in records:  # Colours and indices have nothing in common, so any score would be wrong.
            maps.refuse(row, Message(f"{mismatch} Give ", Use("classes"), " with the colours."))
    elif (cells["mask"] == cells["map"]).all() and len(set(cells["mask"])) > 1:
        settled.report("copy", min(records), submission, "These maps equal the masks on every image.")
    elif settings.ignore_value is None and 255 in cells["mask"] and 255 not in cells["map"]:
        message = Message(
            "The masks have the label 255, which is never predicted. If it marks void, give ",
            Use("ignore_value", 255),
            ".",
        )
        settled.report("other_labels", min(records), submission, message)


def _clips(settled: Settled) -> Iterator[tuple[str, list[int]]]:
    """The rows of the masks that could be read."""
    by_clip: dict[str, list[int]] = {}
    for row in settled.outcomes.masks.rows:
        by_clip.setdefault(settled.dataset.images[row].rpartition("/")[0], []).append(row)
    yield from by_clip.items()


def _has_its_objects(settled: Settled, rows: list[int], objects: int, ids: set[int]) -> bool:
    """DAVIS gives every method 1 for an id that no mask has. A few of those are reported, and many refuse the clip."""
    absent = [str(one) for one in range(1, objects + 1) if one not in ids]
    if not absent:
        return True
    message = f"Its clip's ids go up to {objects}, but no mask has {some_of(absent)}."
    if len(absent) <= max(len(ids), _MANY_ABSENT_IDS):
        settled.report("other_labels", rows[0], MASKS, f"{message} Each counts as an object, and scores 1 if unused.")
        return True
    for row in rows:
        remedy = Message(
            "Number the objects from 1. For one object give ",
            Use("preset", "davis"),
            ", and for void ",
            Use("ignore_value"),
            ".",
        )
        settled.outcomes.refuse_mask(row, Message(f"{message} ", remedy))
    return False


def _settle_tracks(settled: Settled, settings: Settings) -> None:
    counts = {submission: settled.counts(submission, tracks) for submission in settled.dataset.predictions}
    for clip, rows in _clips(settled):
        ids = {row: settled.outcomes.masks.merged.get(row, ()) for row in rows}
        highest = {row: max(own, default=0) for row, own in ids.items()}
        objects = highest[rows[0]]
        if not _has_its_objects(settled, rows, objects, set().union(*ids.values())):
            continue
        most_objects = max(highest.values())
        clip_code = int(digest(ascii(clip).encode())[:15], 16)
        if later := next((row for row in rows if highest[row] > objects), None):
            message = f"It has the id {highest[later]}, which is not scored: the clip's first mask ends at {objects}."
            settled.report("other_labels", later, MASKS, message)
        for submission, by_row in counts.items():
            frames = {row: Frame(by_row[row]) for row in rows if row in by_row}
            followers = (
                match_ids(list(frames.values()), objects) if settings.match_ids and frames else range(1, objects + 1)
            )
            for row, frame in frames.items():
                record = frame_scores(frame, clip_code, followers)
                settled.outcomes.maps[submission].records[tracks.name][row] = record.tobytes()
            beyond = next((row for row, frame in frames.items() if frame.highest_predicted > most_objects), None)
            if beyond is not None and not settings.match_ids:
                message = (
                    f"It has the id {frames[beyond].highest_predicted}, and its clip {counted(objects, 'object')}."
                )
                settled.report(
                    "other_labels",
                    beyond,
                    submission,
                    Message(f"{message} For ids of its own, give ", Use("match_ids", True), "."),
                )


def settle(dataset: DatasetPlan, outcomes: Outcomes, ranges: Mapping[str, SetRange], settings: Settings) -> Settled:
    """It changes `outcomes` in place."""
    settled = Settled(dataset, outcomes, dict(ranges), [])
    if settings.task == "objects":
        _settle_tracks(settled, settings)
    if settings.task == "classes":
        masks = _settle_masks(settled, settings)
        for submission in dataset.predictions:
            _settle_maps(settled, submission, masks, settings)
    return settled
