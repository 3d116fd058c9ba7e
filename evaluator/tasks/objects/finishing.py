"""From each frame's counts to J and F, once the whole clip has shown which objects it has."""

from collections.abc import Iterator

from evaluator.advice import Message, Use
from evaluator.inputs.files.refs import digest
from evaluator.inputs.names import counted, some_of
from evaluator.inputs.pixels.labels import are_counted
from evaluator.metrics.labels import VOID_INDEX
from evaluator.tasks.outcomes import MASKS
from evaluator.tasks.scored import ScoredDataset

from .measures import Frame, frame_scores, match_ids, tracks

_MANY_ABSENT_IDS = 10


def _clips(scored: ScoredDataset) -> Iterator[tuple[str, list[int]]]:
    """The rows of the masks that could be read."""
    by_clip: dict[str, list[int]] = {}
    for row in scored.outcomes.masks.rows:
        by_clip.setdefault(scored.plan.images[row].rpartition("/")[0], []).append(row)
    yield from by_clip.items()


def _has_its_objects(scored: ScoredDataset, rows: list[int], objects: int, ids: set[int]) -> bool:
    """DAVIS gives every method 1 for an id that no mask has. A few of those are reported, and many refuse the clip."""
    absent = [str(number) for number in range(1, objects + 1) if number not in ids]
    if not absent:
        return True
    message = f"Its clip's ids go up to {objects}, but no mask has {some_of(absent)}."
    if len(absent) <= max(len(ids), _MANY_ABSENT_IDS):
        scored.report("other_labels", rows[0], MASKS, f"{message} Each counts as an object, and scores 1 if unused.")
        return True
    for row in rows:
        remedy = Message(
            "Number the objects from 1. For one object give ",
            Use("preset", "davis"),
            ", and for void ",
            Use("ignore_value"),
            ".",
        )
        scored.outcomes.refuse_mask(row, Message(f"{message} ", remedy))
    return False


def _has_no_void_id(scored: ScoredDataset, rows: list[int], ids: set[int]) -> bool:
    """Refuse a clip whose 255, far above its other ids, may mark void and not an object."""
    others = ids - {VOID_INDEX}
    if VOID_INDEX not in ids or not others or not (are_counted(others) and max(others) < VOID_INDEX // 2):
        return True
    message = Message("Its clip has 255 beside small ids. If that marks void, give ", Use("void_value", 255), ".")
    for row in rows:
        scored.outcomes.refuse_mask(row, message)
    return False


def _first_scored_rows(scored: ScoredDataset, rows: list[int]) -> dict[int, int]:
    """Return the row from which each of a clip's objects is scored."""
    ids = {row: scored.outcomes.masks.merged.get(row, ()) for row in rows}
    if not scored.settings.late_objects:
        return dict.fromkeys(range(1, max(ids[rows[0]], default=0) + 1), rows[0])
    entries = {number: row for row in reversed(rows) for number in ids[row]}
    # As in YouTube-VOS, a late object's first mask is given to the method.
    return {number: row + (row != rows[0]) for number, row in sorted(entries.items())}


def score_the_clips(scored: ScoredDataset) -> None:
    settings = scored.settings
    counts = {submission: scored.first_counts(submission, tracks) for submission in scored.plan.predictions}
    for clip, rows in _clips(scored):
        ids = {row: scored.outcomes.masks.merged.get(row, ()) for row in rows}
        highest = {row: max(own, default=0) for row, own in ids.items()}
        first_rows = _first_scored_rows(scored, rows)
        objects = max(first_rows, default=0)
        of_clip = set().union(*ids.values())
        if settings.late_objects and not _has_no_void_id(scored, rows, of_clip):
            continue
        if not settings.late_objects and not _has_its_objects(scored, rows, objects, of_clip):
            continue
        most_objects = max(highest.values())
        clip_code = int(digest(ascii(clip).encode())[:15], 16)
        if later := next((row for row in rows if highest[row] > objects), None):
            message = f"It has the id {highest[later]}, which is not scored: the clip's first mask ends at {objects}."
            scored.report("other_labels", later, MASKS, message)
        for submission, by_row in counts.items():
            frames = {row: Frame(by_row[row]) for row in rows if row in by_row}
            followers = {number: number for number in first_rows}
            if settings.match_ids and frames:
                followers = match_ids(list(frames.values()), list(first_rows))
            for row, frame in frames.items():
                present = {number: followers[number] for number, first in first_rows.items() if row >= first}
                record = frame_scores(frame, clip_code, present)
                scored.outcomes.maps[submission].records[tracks.name][row] = record.tobytes()
            beyond = next((row for row, frame in frames.items() if frame.highest_predicted > most_objects), None)
            if beyond is not None and not settings.match_ids:
                in_masks = counted(len(first_rows), "object")
                message = f"It has the id {frames[beyond].highest_predicted}, and its clip {in_masks}."
                scored.report(
                    "other_labels",
                    beyond,
                    submission,
                    Message(f"{message} For ids of its own, give ", Use("match_ids", True), "."),
                )
