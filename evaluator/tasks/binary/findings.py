"""Turning the notes on how files were read into problems."""

from collections.abc import Iterator

from evaluator.advice import Message, Use
from evaluator.inputs.problems import Problem, ProblemKind
from evaluator.tasks.outcomes import MASKS, Outcomes, SetOutcomes
from evaluator.tasks.scored import Finding, ScoredDataset

from .notes import SET_NOTES

_FILE_NOTES: dict[str, tuple[ProblemKind, str]] = {
    "graded": ("graded", "It has values between 0 and 255; those above 128 are object."),
    "stretched": ("stretched", "Its values hardly differ, and the stretch turns the highest into a sure object."),
}
_LABELS_BESIDE_255 = Message(
    "The masks hold labels as well as 255, so it is not clear what the object is. Give ",
    Use("ignore_value", 255),
    " if 255 marks pixels to ignore, ",
    Use("object_labels", "255"),
    " or other labels if they are the object, or ",
    Use("task", "classes"),
    " to score the labels apart.",
)


def ambiguous_masks(scored: ScoredDataset) -> Problem | None:
    """Return the problem of masks that hold labels as well as 255, which may be the object or void."""
    notes_by_row = scored.outcomes.masks.notes
    notes = set().union(*notes_by_row.values())
    if "label_regions" not in notes or "soft" in notes or scored.settings.explains_masks:
        return None
    labelled = [row for row, own in notes_by_row.items() if "label_regions" in own]
    with_content = [row for row, facts in scored.outcomes.facts.items() if facts.area or row in notes_by_row]
    if "label_one" not in notes and 2 * len(labelled) < len(with_content):  # dark patches in a few masks
        return None
    return Problem("ambiguous", scored.shown(MASKS, min(labelled)), _LABELS_BESIDE_255, scored.plan.name)


def of_single_files(outcomes: Outcomes, submission: str, needs_photos: bool) -> Iterator[Finding]:
    for row, notes in outcomes.of_set(submission).notes.items():
        yield from (Finding(row, *_FILE_NOTES[note]) for note in notes if note in _FILE_NOTES)
    if submission != MASKS:
        return
    for row, facts in outcomes.facts.items():
        if not facts.area:
            yield Finding(row, "empty", "It has no object pixel.")
        if needs_photos and row not in outcomes.photo_digests:
            yield Finding(row, "no_photo", "Its photo is missing or unreadable.")


def of_the_set(files: SetOutcomes) -> Iterator[Finding]:
    """Yield what is said once for a set, with the first file that shows it."""
    first_rows: dict[str, int] = {}
    for row in sorted(files.notes):
        for note in files.notes[row]:
            first_rows.setdefault(note, row)
    yield from (Finding(row, *SET_NOTES[note]) for note, row in first_rows.items() if note in SET_NOTES)
    labels: set[int] = set()
    for row in sorted(files.merged):
        labels.update(files.merged[row])
        if len(labels) > 1:
            yield Finding(row, "labels", "Its set has several labels or colours, and all of them count as one object.")
            return
