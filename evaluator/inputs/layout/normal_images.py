"""Images without a defect. MVTec AD and VisA keep them in a folder such as good, and give them no mask."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from evaluator.errors import InputError
from evaluator.inputs.annotations.packing import store_parts
from evaluator.inputs.files.refs import FileRef, read_bytes
from evaluator.inputs.formats.readers import read_header, upright_size
from evaluator.inputs.formats.shapes import Shapes
from evaluator.inputs.layout.detection.series import Series, spread
from evaluator.inputs.layout.file_sets import FileSet, Layout, NamedFile
from evaluator.inputs.layout.words import MASK_HINTS, meaning
from evaluator.inputs.names import fold, folder_key, group_of

_FOLDERS = ("good", "normal", "ok")
_MASKS_MEASURED = 8


def is_normal_folder(name: str) -> bool:
    return fold(name) in _FOLDERS


def is_normal(image: str) -> bool:
    return is_normal_folder(group_of(image).rpartition("/")[2])


def without_normal_series(all_series: Sequence[Series]) -> list[Series]:
    """Their names repeat those of the defects, which would mislead detection. Its {group} takes them in again."""
    of_masks = (
        series
        for series in all_series
        if series.source.role == "mask" or any(meaning(level).says(*MASK_HINTS) for level in series.levels)
    )
    kinds = {folder for series in of_masks for folder in series.parts[-2:-1]}
    if any(map(is_normal_folder, kinds)):
        return list(all_series)
    holders = {series.parts[:-2] for series in all_series if kinds.intersection(series.parts[-2:-1])}
    normal = {one for one in all_series if one.parts[:-2] in holders and any(map(is_normal_folder, one.parts[-2:-1]))}
    with_normal = {series.parts[:-2] for series in normal}
    return [replace(one, is_of_a_defect=one.parts[:-2] in with_normal) for one in all_series if one not in normal]


def _sizes(files: Iterable[FileRef]) -> Iterator[tuple[int, int]]:
    for file in files:
        with suppress(InputError):  # Scoring reports it.
            yield upright_size(read_header(read_bytes(file)))


def _empty_masks(sets: Sequence[FileSet]) -> Iterator[NamedFile]:
    """Each is as large as the dataset's masks, or if those differ as its photo, so that its pixels weigh the same."""
    masks = [named for one in sets if one.role == "mask" for named in one.files]
    if not masks or any(is_normal(image) for image, _ in masks):
        return
    files_of: dict[str, list[NamedFile]] = {}
    for one in sorted((one for one in sets if one.role != "mask"), key=lambda one: one.role != "photo"):
        for named in filter(lambda named: is_normal(named.image), one.files):
            files_of.setdefault(fold(named.image), []).append(named)
    usual = set(_sizes(file for _, file in spread(masks, _MASKS_MEASURED))) if files_of else set()
    empty: dict[tuple[int, int], FileRef] = {}
    for files in files_of.values():
        sizes = usual if len(usual) == 1 else _sizes(file for _, file in files)
        size = next(iter(sizes), (1, 1))
        if size not in empty:
            (empty[size],) = store_parts([Shapes(*size, []).as_bytes()])
        yield NamedFile(files[0].image, empty[size]._replace(shown=f"the empty mask of {files[0].image}"))


def with_normal_images(layout: Layout) -> Layout:
    """Give them empty masks, on each dataset where some method has maps of them."""
    by_dataset: dict[str, list[FileSet]] = {}
    for file_set in layout.sets:
        if file_set.role != "ignored":
            by_dataset.setdefault(folder_key(file_set.dataset), []).append(file_set)
    added = [
        FileSet(f"normal|{key}", "mask", sets[0].dataset, "", "empty, for the normal images", files)
        for key, sets in by_dataset.items()
        if any(is_normal(image) for one in sets if one.role == "prediction" for image, _ in one.files)
        and (files := tuple(_empty_masks(sets)))
    ]
    return replace(layout, sets=(*layout.sets, *added), has_normal_images=bool(added))
