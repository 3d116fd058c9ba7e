"""From the files that patterns match to file sets. Nothing is guessed here."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple

from evaluator.errors import InputError
from evaluator.inputs.files.listing import Listing, Role
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.layout.file_sets import FileSet, Layout, NamedFile
from evaluator.inputs.layout.patterns import OF_TRAINING, Fields, Matched, Pattern
from evaluator.inputs.layout.sources import Source
from evaluator.inputs.layout.words import meaning, without_mask_word
from evaluator.inputs.names import counted, fold, folder_key, group_of, natural_key, some_of, split_extension
from evaluator.inputs.problems import Problem
from evaluator.inputs.submissions import Submission

Place = tuple[str, str]  # a dataset and an image
_NAMES_TRIED = 3
# One whole number, perhaps with words around it. 10k is not read as 10.
_STEP = re.compile(r"\D*(\d{1,18})(?![kKmM])\D*", re.ASCII)


def _image(fields: Fields) -> str:
    return f"{fields['group']}/{fields['image']}" if "group" in fields else fields["image"]


def _default_name(pattern: Pattern, but_not: Collection[str] = ()) -> str:
    """The deepest folder that says more than gt or test."""
    names = [name for name in pattern.folder_names if folder_key(name) not in but_not] or ["files"]
    telling = [name for name in names[-_NAMES_TRIED:] if not meaning(name).is_plain]
    return (telling or names)[-1]


def _check_fields(pattern: Pattern, role: Role, name: str) -> None:
    field = "dataset" if role == "mask" else "method"
    if name and field in pattern.fields:
        raise InputError(f"{pattern.text} has {{{field}}} as well as the name {name}. Keep one of them.")
    if role != "prediction" and "method" in pattern.fields:
        raise InputError(f"{pattern.text} is of {role}s, which have no {{method}}. Put a name or * in its place.")


def submitted(pattern: Pattern, matched: Matched, method: str) -> Iterator[tuple[Submission, Fields, FileRef]]:
    """Whose each file is. Those whose step is no number, such as epoch_best, go among the match's problems."""
    texts = {fields["step"] for fields, _ in matched.files if "step" in fields}
    steps = {text: int(number[1]) for text in texts if (number := _STEP.fullmatch(text))}
    if unnumbered := some_of(sorted(texts - steps.keys())):
        message = f"A step is a whole number, which {unnumbered} is not. Score it with a pattern of its own."
        if not steps:
            raise InputError(f"{pattern.text}: {message}")
        matched.problems.append(Problem("no_step", pattern.text, message))
    for fields, file in matched.files:
        if "step" not in fields or fields["step"] in steps:
            step = steps.get(fields.get("step", ""))
            yield Submission(fields.get("method", method), fields.get("seed"), step), fields, file


def _check_stars(pattern: Pattern, role: Role, sets: Sequence[Sequence[NamedFile]]) -> None:
    """A star where a field should be puts several files into every place."""
    counts = (count for files in sets for count in Counter(image for image, _ in files).values())
    if pattern.skips_folders and all(count > 1 for count in counts):
        fields = "{method}, {dataset}, {group}, {seed} or {step}" if role == "prediction" else "{dataset} or {group}"
        image = sets[0][0].image
        files = some_of([file.shown for name, file in sets[0] if name == image])
        raise InputError(
            f"{pattern.text} gives every image several files, such as {files}. Put {fields} in place of *."
        )


class _Placed(NamedTuple):
    dataset: str
    submission: Submission
    named: NamedFile
    fields: Fields


def _file_sets(source: Source, role: Role, pattern: Pattern, files: Iterable[_Placed]) -> tuple[FileSet, ...]:
    by_names: dict[tuple[str, Submission], list[NamedFile]] = {}
    first_fields: dict[tuple[str, Submission], Fields] = {}
    for dataset, submission, named, fields in files:
        by_names.setdefault((dataset, submission), []).append(named)
        first_fields.setdefault((dataset, submission), fields)
    _check_stars(pattern, role, list(by_names.values()))
    path = str(pattern.path)
    return tuple(
        FileSet(
            f"{path}|{role}|{dataset}|{submission.name}",
            role,
            dataset,
            submission.method,
            pattern.text,
            tuple(named),
            source=path,
            seed=submission.seed,
            step=submission.step,
            origin=source,
            pattern=pattern.narrowed(first_fields[dataset, submission]),
            general=pattern.text,
        )
        for (dataset, submission), named in by_names.items()
    )


def stated_masks(source: Source, pattern: Pattern, encoding: str | None) -> Layout:
    _check_fields(pattern, "mask", source.name)
    matched = pattern.match(encoding=encoding)
    dataset = source.name or _default_name(pattern)
    files = (
        _Placed(fields.get("dataset", dataset), Submission(""), NamedFile(_image(fields), file), fields)
        for fields, file in matched.files
    )
    return Layout(_file_sets(source, "mask", pattern, files), tuple(matched.problems))


class _MaskIndex:
    """The masks by as much of their place as another pattern may state."""

    def __init__(self, masks: Sequence[FileSet]) -> None:
        self.datasets = {folder_key(file_set.dataset): file_set.dataset for file_set in masks}
        self._places: dict[tuple[str | None, str | None, str], dict[Place, None]] = {}
        for file_set in masks:
            dataset = file_set.dataset
            for image, _ in file_set.files:
                group, _, frame = image.rpartition("/")
                for dataset_key in (folder_key(dataset), None):
                    for group_key in (folder_key(group), None):
                        self._places.setdefault((dataset_key, group_key, fold(frame)), {})[dataset, image] = None

    def places(self, dataset: str | None, fields: Fields) -> Collection[Place]:
        group = folder_key(fields["group"]) if "group" in fields else None
        return self._places.get((dataset and folder_key(dataset), group, fold(fields["image"])), ())


def _place(pattern: Pattern, fields: Fields, file: FileRef, index: _MaskIndex, dataset: str | None) -> Place:
    places = index.places(dataset, fields)
    if not places:
        return dataset or next(iter(index.datasets.values())), _image(fields)
    folders = {(dataset, group_of(image)) for dataset, image in places}
    if len(folders) > 1:
        field = "dataset" if len({dataset for dataset, _ in folders}) > 1 else "group"
        raise InputError(f"{file.shown} fits a mask in several {field}s. Put {{{field}}} into {pattern.text}.")
    dataset, group = folders.pop()
    return dataset, f"{group}/{fields['image']}" if group else fields["image"]


def _beside(index: _MaskIndex, source: Source, role: Role, pattern: Pattern, encoding: str | None) -> Layout:
    """Return the predictions or photos that a pattern matches."""
    name, at_sign, pinned = source.name.rpartition("@")
    if not (at_sign and folder_key(pinned) in index.datasets):
        spelled_out = [folder for folder in pattern.folder_names if folder_key(folder) in index.datasets]
        name, pinned = source.name, spelled_out[-1] if spelled_out and len(index.datasets) > 1 else ""
    _check_fields(pattern, role, name)
    only_dataset = pinned or None
    matched = pattern.match(lambda fields: bool(index.places(fields.get("dataset", only_dataset), fields)), encoding)
    method = (name or _default_name(pattern, index.datasets)) if role == "prediction" else ""
    files = []
    for submission, fields, file in submitted(pattern, matched, method):
        dataset, image = _place(pattern, fields, file, index, fields.get("dataset", only_dataset))
        files.append(
            _Placed(dataset, submission if role == "prediction" else Submission(""), NamedFile(image, file), fields)
        )
    return Layout(_file_sets(source, role, pattern, files), tuple(matched.problems))


def _named_after(masks: Sequence[FileSet], others: Sequence[FileSet]) -> Sequence[FileSet]:
    """Masks whose pattern gives their dataset no name take the one that the predictions all have."""
    datasets = {folder_key(file_set.dataset): file_set.dataset for file_set in others}
    return [replace(one, dataset=next(iter(datasets.values()))) for one in masks] if len(datasets) == 1 else masks


def _each_file_once(sets: Sequence[FileSet]) -> Iterator[FileSet]:
    """Of {image}.png and {image}_gt.png, the pattern that spells out more of a file's name takes it."""
    folders = Counter(file_set.files[0].file.folder for file_set in sets)
    sharing = [file_set for file_set in sets if folders[file_set.files[0].file.folder] > 1]
    shortest: dict[object, int] = {}
    for image, file in (named for file_set in sharing for named in file_set.files):
        shortest[file.identity] = min(len(image), shortest.get(file.identity, len(image)))
    for file_set in sets:
        own = (named for named in file_set.files if len(named.image) <= shortest.get(named.file.identity, inf))
        yield replace(file_set, files=tuple(own)) if sharing else file_set


def stated_layout(patterns: Mapping[Source, Pattern], encoding: str | None, known_masks: Sequence[FileSet]) -> Layout:
    """`patterns` include those of all the masks, unless these are known."""
    of_masks = {source: pattern for source, pattern in patterns.items() if source.role == "mask"}
    layouts = [stated_masks(source, pattern, encoding) for source, pattern in of_masks.items()]
    masks: Sequence[FileSet] = [*known_masks, *(file_set for layout in layouts for file_set in layout.sets)]
    index = _MaskIndex(masks)
    others: list[FileSet] = []
    for source, pattern in patterns.items():
        if masks and source.role and source not in of_masks:
            layouts.append(_beside(index, source, source.role, pattern, encoding))
            others += layouts[-1].sets
    if len(of_masks) == 1 and not any(source.name or "dataset" in of_masks[source].fields for source in of_masks):
        masks = _named_after(masks, others)
    sets = tuple(file_set for file_set in _each_file_once([*masks, *others]) if file_set.files)
    return Layout(sets, tuple(problem for layout in layouts for problem in layout.problems))


def listing_of_masks(masks: FileSet) -> Listing:
    """Return known masks as detection takes them, as if they lay in <dataset>/<group>/."""
    listing = Listing(masks.dataset, {}, (), "mask", masks.dataset, masks.where, masks.source, is_stated=True)
    for image, file in masks.files:
        *folder, name = f"{masks.dataset}/{image}".split("/")
        listing.folders.setdefault(tuple(folder), []).append((f"{name}.png", file))
    return listing


def stated_listings(
    others: Sequence[Listing], pattern: Pattern, role: Role, name: str, encoding: str | None
) -> list[Listing]:
    """Predictions or photos whose masks are yet to be detected in `others`: a listing of <dataset>/<group>/ each."""
    _check_fields(pattern, role, name)
    stems = {split_extension(name)[0] for listing in others for files in listing.folders.values() for name, _ in files}
    known = {fold(without_mask_word(stem)) for stem in stems}
    matched = pattern.match(lambda fields: fold(fields["image"]) in known, encoding)
    folder_keys = {
        folder_key(name) for listing in others if listing.role for folder in listing.folders for name in folder
    }
    default = name or _default_name(pattern, folder_keys)
    spelled_out = [folder for folder in pattern.folder_names[-1:] if folder_key(folder) in folder_keys]
    listings: dict[Submission, Listing] = {}
    for submission, fields, file in submitted(pattern, matched, default):
        name = submission.name
        if submission not in listings:
            listings[submission] = Listing(name, {}, (), role, name, pattern.text, str(pattern.path), is_stated=True)
        levels = [level for field in ("dataset", "group") if field in fields for level in fields[field].split("/")]
        folder = (name, *([] if "dataset" in fields else spelled_out), *levels)
        listings[submission].folders.setdefault(folder, []).append((f"{fields['image']}.png", file))
    return list(listings.values())


def count_matches(pattern: Pattern, encoding: str | None) -> str:
    """What a pattern matches on its own, in words."""
    files = pattern.match(encoding=encoding).files
    counts = []
    for field in ("method", *OF_TRAINING, "dataset", "group"):
        if names := sorted({fields[field] for fields, _ in files if field in fields}, key=natural_key):
            counts.append(f"{counted(len(names), field)} ({some_of(names)})")
    fields, file = files[0]
    return f"{', '.join([counted(len(files), 'file'), *counts])}. {file.shown} is the image {fields['image']}."
