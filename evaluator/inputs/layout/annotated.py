"""The layout of sources that have annotation files. Their pictures are detected as usual, against the same masks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast

from evaluator.inputs.annotations.drawing import Annotations
from evaluator.inputs.annotations.sam import SamFolders
from evaluator.inputs.annotations.yolo import YoloFolder
from evaluator.inputs.files.listing import Listing, Role
from evaluator.inputs.files.roots import Roots
from evaluator.inputs.layout.annotation_packer import ShapesPacker
from evaluator.inputs.layout.annotation_pairing import dataset_names, masks_served, pairing_keys, submissions_of
from evaluator.inputs.layout.annotation_sets import AnnotationSet, photos_beside_labels, photos_of, without_files
from evaluator.inputs.layout.file_sets import FileSet, Layout
from evaluator.inputs.layout.sources import Source
from evaluator.inputs.names import split_extension
from evaluator.inputs.problems import Problem
from evaluator.options import Settings

OfPictures = Callable[[Sequence[Listing], Sequence[FileSet]], Layout]  # of some listings, and any known masks


def _stated_first(found: Sequence[AnnotationSet], role: Role, sources: Sequence[Source]) -> list[AnnotationSet]:
    """Once the user has named some of a role, no others are looked for."""
    is_stated = any(source.role == role for source in sources)
    return [one for one in found if one.role == role and (one.source.role or not is_stated)]


def annotated_layout(
    found: Sequence[AnnotationSet],
    listings: Sequence[Listing],
    recipe_sources: Sequence[Source],
    known_masks: Sequence[FileSet],
    of_pictures: OfPictures,
    settings: Settings,
    roots: Roots,
) -> Layout:
    predictions = _stated_first(found, "prediction", recipe_sources)
    candidates = [] if known_masks else _stated_first(found, "mask", recipe_sources)
    candidates = [one for one in candidates if isinstance(one.contents, Annotations)]
    photos = {one: photos_of(one, listings) or photos_beside_labels(one, roots) for one in candidates}
    # Beside YOLO's predictions lie the pictures that it draws of them, and in SAM's folders its masks.
    taken = {file.folder for own in photos.values() for file in own.values()}
    taken |= {one.path.removesuffix("/labels") for one in predictions if isinstance(one.contents, YoloFolder)}
    taken |= {
        image.file.folder
        for one in found
        if isinstance(one.contents, SamFolders)
        for image in one.contents.images.values()
    }
    rest = without_files(listings, lambda file: file.folder in taken)

    pictures = of_pictures(rest, known_masks)
    roles = {file_set.role for file_set in pictures.sets} if pictures.are_masks_named else set()
    are_given = any(listing.role == "mask" for listing in rest) and "mask" in roles
    if are_given or ({"mask", "prediction"} <= roles and not predictions):
        candidates = []
        if not predictions:
            pictures = of_pictures(listings, known_masks)

    packer = ShapesPacker(listings, settings, roots)
    served = masks_served(predictions, candidates)
    picture_keys = pairing_keys(
        split_extension(name)[0] for one in rest for files in one.folders.values() for name, _ in files
    )
    used = [
        masks
        for masks in candidates
        if any(masks in own for own in served.values())
        or (not predictions and picture_keys.keys() & pairing_keys(cast(Annotations, masks.contents).images).keys())
    ] or candidates
    datasets = dataset_names(used, served)
    for masks in used:
        packer.add_masks(masks, datasets[masks], photos[masks])
    if used:
        pictures = of_pictures(rest, [file_set for file_set in packer.sets if file_set.role == "mask"])
    elif predictions:
        packer.know_masks([file_set for file_set in pictures.sets if file_set.role == "mask"])
    for one, who in submissions_of(predictions, served, datasets.values()).items():
        packer.add_predictions(one, next(iter(served[one]), None), who)

    in_use = {file_set.source for file_set in packer.sets}
    why = "No predictions go with these annotations, or other masks are used."
    unused = dict.fromkeys(one.where for one in found if one.path not in in_use)
    left_out = [
        Problem("left_out", where, why) for where in unused if all(where != own.path for own in packer.problems)
    ]
    return replace(
        pictures,
        sets=(*packer.sets, *(one for one in pictures.sets if not (used and one.role == "mask"))),
        problems=(*pictures.problems, *packer.problems, *left_out),
        are_masks_named=bool(used) or pictures.are_masks_named,
        classes=packer.table.rows,
    )
