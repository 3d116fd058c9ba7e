"""Turning what was seen in the files into problems."""

from collections.abc import Iterator, Mapping
from operator import itemgetter

from evaluator.advice import Message, Use
from evaluator.engine.outcomes import MASKS, Outcomes, SetOutcomes
from evaluator.inputs.layout.pairing import DatasetPlan
from evaluator.inputs.pixels.notes import SET_NOTES, Note
from evaluator.inputs.problems import Problem, ProblemKind
from evaluator.options import Settings

Finding = tuple[ProblemKind, str]
RowFinding = tuple[int, Finding]  # with its mask's row

_FILE_NOTES: Mapping[Note, Finding] = {
    "graded": ("graded", "It has values between 0 and 255; those above 128 are object."),
    "stretched": ("stretched", "Its values hardly differ, and the stretch turns the highest into a sure object."),
}


def _shown(dataset: DatasetPlan, method: str, row: int) -> str:
    file = (dataset.masks if method == MASKS else dataset.predictions[method])[row]
    assert file is not None
    return file.shown


def ambiguous_masks(dataset: DatasetPlan, outcomes: Outcomes, settings: Settings) -> Problem | None:
    """Masks that hold labels as well as 255, which may be the object or void."""
    notes_by_row = outcomes.masks.notes
    notes = set().union(*notes_by_row.values())
    if "label_regions" not in notes or "soft" in notes or settings.explains_masks:
        return None
    labelled = [row for row, own in notes_by_row.items() if "label_regions" in own]
    with_content = [row for row, facts in outcomes.facts.items() if facts.area or row in notes_by_row]
    if "label_one" not in notes and 2 * len(labelled) < len(with_content):  # dark patches in a few masks
        return None
    message = Message(
        "The masks hold labels as well as 255, so it is not clear what the object is. Say so with ",
        Use("object_labels"),
        " (such as 1,2 or 255) and, if 255 marks pixels to ignore, ",
        Use("ignore_value", 255),
        " or ",
        Use("void_value", 255),
        ". To score the labels apart, give ",
        Use("task"),
        ".",
    )
    return Problem("ambiguous", _shown(dataset, MASKS, min(labelled)), message, dataset.name)


def _size_findings(shape: tuple[int, ...], mask_shape: tuple[int, ...], is_fixed_size: bool) -> Iterator[Finding]:
    height, width = shape
    mask_height, mask_width = mask_shape
    sizes = f"{width} × {height}, the mask {mask_width} × {mask_height}"
    yield "resized", f"It is {sizes}."
    if is_fixed_size:
        return
    # Rounding either side to whole pixels is no change of shape.
    slack = 0.02 * width * mask_height + max(mask_height, mask_width, height, width)
    if shape == mask_shape[::-1]:
        yield "aspect", f"Its sides are swapped: {sizes}."
    elif abs(width * mask_height - height * mask_width) > slack:
        yield "aspect", f"Its aspect ratio differs: {sizes}."


def _have_fixed_size(maps: SetOutcomes, masks: SetOutcomes) -> bool:
    """As a network's outputs do. Maps that are all transposed have one size too, but are no such case."""
    are_transposed = all(shape == masks.shapes[row][::-1] for row, shape in maps.shapes.items())
    return len(set(maps.shapes.values())) == 1 and not are_transposed


def _resized_maps(maps: SetOutcomes, masks: SetOutcomes) -> Iterator[RowFinding]:
    resized = {row: shape for row, shape in maps.shapes.items() if shape != masks.shapes[row]}
    is_fixed_size = bool(resized) and _have_fixed_size(maps, masks)
    for row, shape in resized.items():
        yield from ((row, finding) for finding in _size_findings(shape, masks.shapes[row], is_fixed_size))


def _mask_findings(outcomes: Outcomes, needs_photos: bool) -> Iterator[RowFinding]:
    for row, facts in outcomes.facts.items():
        if not facts.area:
            yield row, ("empty", "It has no object pixel.")
        if needs_photos and row not in outcomes.photo_digests:
            yield row, ("no_photo", "Its photo is missing or unreadable.")


def _of_single_files(files: SetOutcomes) -> Iterator[RowFinding]:
    for row, notes in files.notes.items():
        yield from ((row, _FILE_NOTES[note]) for note in notes if note in _FILE_NOTES)
    for row, error in files.errors.items():
        yield row, ("unreadable", error)


def _of_the_set(files: SetOutcomes) -> Iterator[RowFinding]:
    """What is said once for a set, with the first file that shows it."""
    first_rows: dict[Note, int] = {}
    for row in sorted(files.notes):
        for note in files.notes[row]:
            first_rows.setdefault(note, row)
    yield from ((row, SET_NOTES[note]) for note, row in first_rows.items() if note in SET_NOTES)
    labels: set[int] = set()
    for row in sorted(files.merged):
        labels.update(files.merged[row])
        if len(labels) > 1:
            yield row, ("labels", "Its set has several labels or colours, and all of them count as one object.")
            return


def file_problems(dataset: DatasetPlan, outcomes: Outcomes, task: str, needs_photos: bool = False) -> list[Problem]:
    problems = []
    for method in (MASKS, *dataset.predictions):
        files = outcomes.masks if method == MASKS else outcomes.maps[method]
        for row, (kind, message) in _of_the_set(files) if task == "binary" else ():
            problems.append(Problem(kind, _shown(dataset, method, row), message, dataset.name, method))
        findings = list(_of_single_files(files))
        if method != MASKS:
            findings += _resized_maps(files, outcomes.masks)
        elif task == "binary":
            findings += _mask_findings(outcomes, needs_photos)
        # Units finish in any order, and a run's problems must not show it.
        for row, (kind, message) in sorted(findings, key=itemgetter(0)):
            image = dataset.images[row]
            problems.append(Problem(kind, _shown(dataset, method, row), message, dataset.name, method, image))
    return problems
