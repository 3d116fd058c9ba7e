"""Turning what was seen in the files into problems."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from evaluator.engine.units import FileResult, UnitResult
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.layout.pairing import DatasetPlan
from evaluator.inputs.pixels.notes import SET_NOTES, Note
from evaluator.inputs.problems import Problem, ProblemKind
from evaluator.options import Settings

Outcomes = Sequence[UnitResult | None]  # for each image of a dataset
Finding = tuple[ProblemKind, str]

_FILE_NOTES: Mapping[Note, Finding] = {
    "graded": ("graded", "It has values between 0 and 255; those above 128 are object."),
    "stretched": ("stretched", "Its values hardly differ, and the stretch turns the highest into a sure object."),
}


class _Seen(NamedTuple):
    image: str
    file: FileRef
    result: FileResult
    unit: UnitResult


def _seen(dataset: DatasetPlan, outcomes: Outcomes, method: str = "") -> list[_Seen]:
    """A method's files that were opened; without a method, the masks."""
    files = dataset.predictions[method] if method else dataset.masks
    return [
        _Seen(image, file, result, unit)
        for image, file, unit in zip(dataset.images, files, outcomes, strict=True)
        if file and unit and (result := unit.maps.get(method) if method else unit.mask)
    ]


def ambiguous_masks(dataset: DatasetPlan, outcomes: Outcomes, settings: Settings) -> Problem | None:
    """Masks that hold labels as well as 255, which may be the object or void."""
    masks = _seen(dataset, outcomes)
    notes = {note for mask in masks for note in mask.result.notes}
    if "label_regions" not in notes or "soft" in notes or settings.explains_masks:
        return None
    labelled = [mask for mask in masks if "label_regions" in mask.result.notes]
    with_content = [mask for mask in masks if mask.result.notes or (mask.unit.facts and mask.unit.facts.area)]
    if "label_one" not in notes and 2 * len(labelled) < len(with_content):  # dark patches in a few masks
        return None
    message = (
        "The masks hold labels as well as 255, so it is not clear what the object is. "
        "Say so with --object-labels (such as 1,2 or 255) and, if 255 marks pixels to ignore, --ignore-value 255 "
        "or --void-value 255. To score the labels apart, give --task."
    )
    return Problem("ambiguous", labelled[0].file.shown, message, dataset.name)


def _size_findings(shape: tuple[int, ...], mask_shape: tuple[int, ...], is_fixed_size: bool) -> Iterator[Finding]:
    if shape == mask_shape:
        return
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


def _have_fixed_size(maps: Sequence[_Seen]) -> bool:
    """As a network's outputs do. Maps that are all transposed have one size too, but are no such case."""
    sizes = [(seen.result.shape, seen.unit.mask.shape) for seen in maps if not seen.result.error]
    are_transposed = all(shape == mask_shape[::-1] for shape, mask_shape in sizes)
    return len({shape for shape, _ in sizes}) == 1 and not are_transposed


def _mask_findings(unit: UnitResult, needs_photos: bool) -> Iterator[Finding]:
    if unit.facts and not unit.facts.area:
        yield "empty", "It has no object pixel."
    if unit.facts and needs_photos and not unit.photo_digest:
        yield "no_photo", "Its photo is missing or unreadable."


def _of_the_set(files: Sequence[_Seen]) -> Iterator[tuple[FileRef, Finding]]:
    """What is said once for a set, with the first file that shows it."""
    first_files: dict[Note, FileRef] = {}
    for seen in files:
        for note in seen.result.notes:
            first_files.setdefault(note, seen.file)
    yield from ((file, SET_NOTES[note]) for note, file in first_files.items() if note in SET_NOTES)
    labels: set[int] = set()
    for seen in files:
        labels.update(seen.result.merged)
        if len(labels) > 1:
            yield seen.file, ("labels", "Its set has several labels or colours, and all of them count as one object.")
            return


def file_problems(dataset: DatasetPlan, outcomes: Outcomes, task: str, needs_photos: bool = False) -> list[Problem]:
    problems = []
    for method in ("", *dataset.predictions):
        files = _seen(dataset, outcomes, method)
        is_fixed_size = _have_fixed_size(files)
        for file, (kind, message) in _of_the_set(files) if task == "binary" else ():
            problems.append(Problem(kind, file.shown, message, dataset.name, method))
        for image, file, result, unit in files:
            findings = [_FILE_NOTES[note] for note in result.notes if note in _FILE_NOTES]
            if result.error:
                findings.append(("unreadable", result.error))
            elif method:
                findings += _size_findings(result.shape, unit.mask.shape, is_fixed_size)
            elif task == "binary":
                findings += _mask_findings(unit, needs_photos)
            problems += [Problem(kind, file.shown, message, dataset.name, method, image) for kind, message in findings]
    return problems
