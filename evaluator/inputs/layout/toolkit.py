"""PySODEvalToolkit's dataset and method configs, read as a layout."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from evaluator.errors import InputError
from evaluator.inputs.files.listing import Role
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.files.roots import FOREIGN_LINK, Roots
from evaluator.inputs.layout.file_sets import FileSet, Layout, NamedFile
from evaluator.inputs.names import fold, folder_key, group_of, is_clutter, split_extension
from evaluator.inputs.problems import Problem, ProblemKind
from evaluator.inputs.text import decode_text, printable, read_small_file


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    keys = [key for key, _ in pairs]
    if repeated := [key for key in keys if keys.count(key) > 1]:
        raise ValueError(f"{repeated[0]!r} is given twice")
    return dict(pairs)


def _read_text(path: Path, encoding: str | None) -> str:
    return decode_text(read_small_file(path), str(path), encoding).text


def _load(path: Path, encoding: str | None = None) -> dict[str, dict[str, Any]]:
    text = _read_text(path, encoding)
    try:
        config = json.loads(text, object_pairs_hook=_without_repeats)
    except ValueError as error:
        raise InputError(f"{path.name} is not valid JSON: {error}.") from None
    if not (isinstance(config, dict) and config and all(isinstance(entry, dict) for entry in config.values())):
        raise InputError(f'{path.name} must map each name to an object, as in {{"name": {{...}}}}.')
    return config


def is_dataset_config(path: Path) -> bool:
    return all("mask" in entry for entry in _load(path).values())


class _Reader:
    def __init__(self, config: Path, roots: Roots, problems: list[Problem]) -> None:
        self._config = config
        self._roots = roots
        self._problems = problems

    def locate(self, text: str) -> Path:
        """A relative path starts at the current folder, as in the toolkit, or else beside the config."""
        text = text if os.sep == "\\" else text.replace("\\", "/")
        fixed = text.partition("*")[0]
        for base in (Path(), self._config.parent):
            if self._roots.allows(base / fixed) and self._roots.check(base / fixed).exists():
                return self._roots.check(base / text)
        return self._roots.check(text)

    def _folders(self, pattern: Path) -> list[tuple[str, Path]]:
        """(group, folder); `*` stands for the sequence."""
        star = next((index for index, part in enumerate(pattern.parts) if "*" in part), None)
        if star is None:
            return [("", pattern)]
        parent = Path(*pattern.parts[:star])
        before, _, after = pattern.parts[star].partition("*")
        return [
            (f"{printable(child.name.removeprefix(before).removesuffix(after))}/", folder)
            for child in sorted(self._roots.check(parent).iterdir())
            if child.name.startswith(before) and child.name.endswith(after) and not is_clutter(child.name)
            if (folder := child.joinpath(*pattern.parts[star + 1 :])).is_dir()
        ]

    def _files_in(self, folder: Path) -> Iterator[Path]:
        for path in sorted(self._roots.check(folder).iterdir()):
            if path.is_symlink() and not self._roots.allows(path):
                self._problems.append(Problem("link", printable(str(path)), FOREIGN_LINK))
            else:
                yield path

    def file_set(self, entry: Any, role: Role, dataset: str, method: str = "") -> FileSet | None:
        owner = f"{method} on {dataset}" if method else f"the {role}s of {dataset}"
        fields = [entry.get(key) for key in ("path", "suffix")] if isinstance(entry, dict) else [None]
        if not all(isinstance(field, str) for field in fields):
            raise InputError(f'{self._config.name}: the entry for {owner} needs a "path" and a "suffix".')
        prefix, suffix = str(entry.get("prefix") or ""), entry["suffix"]
        pattern = self.locate(entry["path"])
        where = f"{entry['path']}/{prefix}*{suffix}"
        try:
            files = [
                NamedFile(group + _bare_name(name, prefix, suffix), FileRef(printable(str(path)), str(path)))
                for group, folder in self._folders(pattern)
                for path in self._files_in(folder)
                if (name := printable(path.name)).startswith(prefix) and fold(name).endswith(fold(suffix))
                if not is_clutter(name) and split_extension(name)[1] and not path.is_dir()
            ]
            cause = "No file has this prefix and suffix."
        except OSError as error:
            files, cause = [], f"The folder cannot be read: {error.strerror}."
        if not files:
            kind: ProblemKind = "left_out" if role == "photo" else "unreadable"
            self._problems.append(Problem(kind, where, cause, dataset, method))
            return None
        return FileSet(f"{where}|{dataset}|{method}|{role}", role, dataset, method, where, tuple(files))


def _bare_name(name: str, prefix: str, suffix: str) -> str:
    stem = name[len(prefix) : len(name) - len(suffix)]
    return stem if suffix else split_extension(stem)[0]


def _listed(masks: FileSet, index: Path, text: str, entry: dict[str, Any], problems: list[Problem]) -> set[str]:
    """The images that an index file names: one a line, with or without prefix and suffix."""
    images: dict[str, list[str]] = {}
    for image, _ in masks.files:
        group = group_of(image)
        for key in {image, group} - {""}:  # A line may name a whole sequence.
            images.setdefault(fold(key), []).append(image)
    kept = set()
    for line in filter(None, map(str.strip, text.splitlines())):
        folder, slash, name = line.replace("\\", "/").rpartition("/")
        bare = name.removeprefix(entry.get("prefix") or "").removesuffix(entry["suffix"])
        stems = (name, bare, split_extension(bare)[0])
        keys = [fold(start + stem) for start in (folder + slash, "") for stem in stems]
        if listed := next((images[key] for key in keys if key in images), None):
            kept.update(listed)
        else:
            message = "The index file lists this image, but it has no mask."
            problems.append(Problem("unreadable", f"{index.name}: {line}", message, masks.dataset))
    return kept


def _restricted(sets: Iterable[FileSet], masks: FileSet, kept: set[str]) -> list[FileSet]:
    dropped = {fold(image) for image, _ in masks.files if image not in kept}
    return [
        replace(file_set, files=tuple(file for file in file_set.files if fold(file.image) not in dropped))
        for file_set in sets
    ]


class _MethodEntry(NamedTuple):
    """What a method config says about one method on one dataset."""

    reader: _Reader
    method: str
    dataset: str
    entry: Any


def read_configs(dataset_json: Path, method_jsons: Sequence[Path], roots: Roots, encoding: str | None = None) -> Layout:
    problems: list[Problem] = []
    method_entries = [
        _MethodEntry(_Reader(path, roots, problems), method, dataset, entry)
        for path in method_jsons
        for method, entries in _load(path, encoding).items()
        for dataset, entry in entries.items()
        if entry
    ]
    datasets = _load(dataset_json, encoding)
    known = set(map(folder_key, datasets))
    problems += [
        Problem("left_out", f"{stray.method}: {stray.dataset}", "The dataset config does not have this dataset.")
        for stray in method_entries
        if folder_key(stray.dataset) not in known
    ]
    reader = _Reader(dataset_json, roots, problems)
    sets: list[FileSet] = []
    for dataset, entry in datasets.items():
        methods = [method for method in method_entries if folder_key(method.dataset) == folder_key(dataset)]
        # A shared dataset config lists many datasets that are not on this machine.
        if not methods or not (masks := reader.file_set(entry.get("mask"), "mask", dataset)):
            continue
        maps = [method.reader.file_set(method.entry, "prediction", dataset, method.method) for method in methods]
        photos = reader.file_set(entry["image"], "photo", dataset) if entry.get("image") else None
        dataset_sets = [masks, *filter(None, [photos, *maps])]
        if entry.get("index_file"):
            index = reader.locate(str(entry["index_file"]))
            kept = _listed(masks, index, _read_text(index, encoding), entry["mask"], problems)
            dataset_sets = _restricted(dataset_sets, masks, kept)
        sets += dataset_sets
    if not sets and not any(problem.kind == "unreadable" for problem in problems):
        raise InputError(f"No method has an entry for a dataset of {dataset_json.name}: {', '.join(datasets)}.")
    return Layout(tuple(sets), tuple(problems))
