"""Users' own attributes of images, from a table or a list of names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from evaluator.advice import Message, Use, joined
from evaluator.errors import InputError
from evaluator.inputs.formats.numbers import NO_NUMBER, ambiguous_number, plain_spelling, value_of
from evaluator.inputs.formats.tables import Key, Row, Table, read_table
from evaluator.inputs.names import counted, fold, folder_key, group_of, some_of, split_extension
from evaluator.inputs.sheets.attribute_values import Attributes, AttributeValue, slice_of
from evaluator.inputs.text import is_unicode
from evaluator.results.slices import FACETS

_MOST_WORDS_FOR_NOTHING = 2
_MOST_CLASSES = 12
_LAST_ZEROS = re.compile(r"(?:(\.\d*[1-9])0+|\.0*)(?=%?$)")
_IMAGE_HEADINGS = {"image", "images", "name", "file", "filename", "imagename", "imageid", "img", "id", "frame"}
_GROUP_HEADINGS = {"sequence", "seq", "video", "clip"}


class AttributeFile(NamedTuple):
    attributes: Attributes
    report: str  # what was read, so that a wrong encoding or a wrong column shows


class _Subject(NamedTuple):
    """What a row is about: one image, or a whole group."""

    dataset: str
    name: str
    images: tuple[str, ...]


class _Subjects:
    """Finds images, or groups, by the names that people write for them."""

    def __init__(self, subjects: Iterable[_Subject]) -> None:
        self._by_name: dict[str, list[_Subject]] = {}
        self._by_number: dict[str, list[_Subject]] = {}
        for subject in subjects:
            name = subject.name
            for spelling in {fold(name), fold(f"{subject.dataset}/{name}"), fold(name.rpartition("/")[2])}:
                self._by_name.setdefault(spelling, []).append(subject)
            if name.isdecimal():  # Excel drops leading zeros.
                self._by_number.setdefault(name.lstrip("0") or "0", []).append(subject)

    def find(self, name: str) -> list[_Subject]:
        path = fold(name.replace("\\", "/")).rstrip("/")
        for parts in (path.split("/"), split_extension(path)[0].split("/")):
            for start in range(len(parts)):
                if subjects := self._by_name.get("/".join(parts[start:])):
                    return subjects
        return self._by_number.get(name, [])


def _images_and_groups(names: Mapping[str, Sequence[str]]) -> tuple[_Subjects, _Subjects]:
    members: dict[tuple[str, str], list[str]] = {}
    for dataset, images in names.items():
        for image in images:
            members.setdefault((dataset, group_of(image)), []).append(image)
    return (
        _Subjects(_Subject(dataset, image, (image,)) for dataset, images in names.items() for image in images),
        _Subjects(_Subject(dataset, group, tuple(images)) for (dataset, group), images in members.items() if group),
    )


def _labels_of_numbers(spellings: set[str]) -> dict[str, str]:
    """1.10 may be a name, so last zeros go only in 2.0, or where all decimals are padded to one length."""
    fractions = {spelling: match[1] for spelling in spellings if (match := re.search(r"\.(\d*[1-9]\d*)", spelling))}
    is_padded = len(set(map(len, fractions.values()))) <= 1
    as_typed = () if is_padded else fractions
    return {spelling: spelling if spelling in as_typed else _LAST_ZEROS.sub(r"\1", spelling) for spelling in spellings}


def _thirds(spellings: Sequence[str]) -> dict[str, str]:
    values = {spelling: value_of(spelling) for spelling in spellings}
    low, high = np.quantile([values[spelling] for spelling in spellings], [1 / 3, 2 / 3], method="lower")
    in_percent = all(spelling.endswith("%") for spelling in values)
    low_text, high_text = (f"{100 * end:g}%" if in_percent else f"{end:g}" for end in (low, high))
    labels = [f"1 low (≤ {low_text})", f"2 middle (≤ {high_text})", f"3 high (> {high_text})"]
    return {spelling: labels[int(value > low) + int(value > high)] for spelling, value in values.items()}


def _classes(cells: Sequence[str], heading: str, name: str) -> list[AttributeValue]:
    """Spellings of one value are joined, and a column of many numbers is cut into thirds."""
    given = {cell for cell in cells if cell and fold(cell) not in NO_NUMBER}
    spelling_of = {cell: spelling for cell in given if (spelling := plain_spelling(cell))}
    # Among many numbers, a word or two stand for missing values, in whatever language.
    if len(spelling_of) > _MOST_CLASSES and len(given) - len(spelling_of) <= _MOST_WORDS_FOR_NOTHING:
        given = set(spelling_of)
    if not given or len(spelling_of) < len(given):
        first_spellings: dict[str, str] = {}
        return [first_spellings.setdefault(fold(cell), cell) for cell in cells]
    labels = _labels_of_numbers(set(spelling_of.values()))
    distinct = set(labels.values())
    # Where 1.1 stands beside 1.10, these are names, however many there are.
    are_names = any(f"{label}0" in distinct for label in distinct if "." in label)
    if len(distinct) > _MOST_CLASSES and not are_names:
        if unclear := ambiguous_number(given):
            raise InputError(
                f"{name}: {unclear} in {heading!r} is ambiguous. Save numbers without thousands separators."
            )
        thirds = _thirds([spelling_of[cell] for cell in cells if cell in given])
        return [(thirds[spelling_of[cell]], value_of(spelling_of[cell])) if cell in given else "" for cell in cells]
    return [labels[spelling_of[cell]] if cell in given else "" for cell in cells]


def facet_name(heading: str) -> str:
    """A colon would end the name in "facet:value", and the built-in facets keep their names."""
    name = " ".join(heading.replace(":", " ").split())
    return f"my {name}" if name in FACETS else name


def _match_rows(
    table: Table, lookups: Sequence[_Subjects], dataset_column: int | None
) -> tuple[dict[_Subject, Row], list[str]]:
    """Each subject's row, and the names that match nothing."""
    matched: dict[_Subject, Row] = {}
    unmatched = []
    for row in table.rows:
        name, where = row.cells[table.key_column], f"{table.name}, line {row.line}"
        dataset = "" if dataset_column is None else folder_key(row.cells[dataset_column])
        candidates = next(filter(None, (lookup.find(name) for lookup in lookups)), [])
        subjects = [subject for subject in candidates if dataset in ("", folder_key(subject.dataset))]
        if len(subjects) > 1:
            examples = " and ".join(f"{subject.dataset}/{subject.name}" for subject in subjects[:2])
            raise InputError(f"{where}: {name} fits {examples}. Write it like those, or add a dataset column.")
        if not subjects:
            unmatched.append(name or f"line {row.line}")
        elif matched.setdefault(subjects[0], row).cells != row.cells and table.headings:
            raise InputError(f"{where}: {name} is given twice, with different values.")
    return matched, unmatched


def _report(table: Table, attributes: Attributes, images: int, unmatched: Sequence[str]) -> str:
    lines = [f"Read {', '.join(attributes)} for {counted(images, 'image')}."]
    if table.encoding and not is_unicode(table.encoding):
        lines.append(
            Message(
                f"The encoding is {table.encoding}; if these values look wrong, choose another with ",
                Use("encoding"),
                ".",
            )
        )
    for name, by_dataset in attributes.items():
        values = dict.fromkeys(slice_of(value) for own in by_dataset.values() for value in own.values() if value)
        # A wrong encoding shows only in the values beyond ASCII.
        lines.append(f"{name}: {some_of(sorted(values, key=str.isascii))}")
    if unmatched:
        lines.append(f"Names that match no image: {some_of(unmatched)}.")
    return joined("\n", lines)


def read_attributes(
    names: Mapping[str, Sequence[str]], data: bytes, file_name: str, encoding: str | None = None
) -> AttributeFile:
    """`names` has each dataset's images. A plain list gives the value "yes" under the name of its file."""
    images, groups = _images_and_groups(names)
    key = Key(
        "an image or a sequence of this run",
        _IMAGE_HEADINGS | _GROUP_HEADINGS,
        fits=lambda cell: bool(images.find(cell) or groups.find(cell)),
    )
    table = read_table(data, file_name, key, encoding)
    headings = table.headings or ()
    # Clips and their frames may both be numbered.
    names_groups = bool(headings) and folder_key(headings[table.key_column]) in _GROUP_HEADINGS
    dataset_column = next((column for column, heading in enumerate(headings) if fold(heading) == "dataset"), None)
    matched, unmatched = _match_rows(table, [groups, images] if names_groups else [images, groups], dataset_column)
    if not matched:
        raise InputError(f"No line of {file_name} names an image and a dataset of this run.")

    values: dict[str, list[AttributeValue]] = {}
    for column, heading in enumerate(headings):
        if heading and column not in (table.key_column, dataset_column):
            if facet_name(heading) in values:
                raise InputError(f"{file_name} has two columns with the same heading.")
            values[facet_name(heading)] = _classes([row.cells[column] for row in matched.values()], heading, file_name)
    values = values or {facet_name(PurePosixPath(file_name).stem) or "list": ["yes"] * len(matched)}

    attributes: Attributes = {}
    for facet, column_values in values.items():
        # An image's own row wins over that of its group.
        for subject, value in sorted(zip(matched, column_values, strict=True), key=lambda pair: -len(pair[0].images)):
            attributes.setdefault(facet, {}).setdefault(subject.dataset, {}).update(
                dict.fromkeys(subject.images, value)
            )
    covered = {(subject.dataset, image) for subject in matched for image in subject.images}
    return AttributeFile(attributes, _report(table, attributes, len(covered), unmatched))
