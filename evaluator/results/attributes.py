"""Users' own attributes of images, from a CSV as any Excel saves it, or from a list of names."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np

from evaluator.errors import InputError
from evaluator.inputs.names import fold, folder_key, split_extension
from evaluator.inputs.text import decode_text
from evaluator.results.slices import FACETS
from evaluator.storage.notes import Attributes
from evaluator.storage.stored import StoredRun

_MOST_CLASSES = 12
_NAME_HEADINGS = {"image", "images", "name", "file", "filename", "imagename", "imageid", "img", "id", "frame"}
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?")
Row = tuple[int, list[str]]  # the line and its cells


@dataclass(frozen=True)
class AttributeFile:
    attributes: Attributes
    matched: int
    unmatched: tuple[str, ...]

    @property
    def report(self) -> str:
        text = f"Read {', '.join(self.attributes)} for {self.matched:,} images."
        examples = ", ".join(self.unmatched[:3])
        return f"{text} Names that match no image: {len(self.unmatched):,}, such as {examples}." if examples else text


class _Images:
    """Finds images by the names that people write for them."""

    def __init__(self, run: StoredRun) -> None:
        self._by_name: dict[str, list[tuple[str, str]]] = {}
        self._by_number: dict[str, list[tuple[str, str]]] = {}
        for dataset in run.datasets:
            for image in run.masks(dataset).image:
                for key in {fold(image), fold(f"{dataset}/{image}"), fold(image.rpartition("/")[2])}:
                    self._by_name.setdefault(key, []).append((dataset, image))
                if image.isdecimal():  # Excel drops leading zeros.
                    self._by_number.setdefault(image.lstrip("0") or "0", []).append((dataset, image))

    def find(self, name: str) -> list[tuple[str, str]]:
        path = fold(name.replace("\\", "/"))
        for parts in (path.split("/"), split_extension(path)[0].split("/")):
            for start in range(len(parts)):
                if found := self._by_name.get("/".join(parts[start:])):
                    return found
        return self._by_number.get(name, [])


def _split(text: str, delimiter: str, name: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"{name}, line {reader.line_num}: {error}.") from None
    return [(line, cells) for line, cells in rows if any(cells) and not re.fullmatch("sep=.?", cells[0])]


def _find_names(text: str, images: _Images, name: str) -> tuple[list[Row], int]:
    """The rows, split by the delimiter that yields the most image names, and the column of those."""
    best: tuple[tuple[int, ...], list[Row], int] = ((0,), [], 0)
    for delimiter in ",;\t|":
        rows = _split(text, delimiter, name)
        has_title = any(folder_key(cell) in _NAME_HEADINGS - {"id"} for _, cells in rows[:1] for cell in cells)
        for column in range(min(max((len(cells) for _, cells in rows), default=0), 50)):
            cells = [cells[column] for _, cells in rows[:2000] if column < len(cells)]
            found = len({cell for cell in cells if cell and images.find(cell)})
            is_titled = any(folder_key(cell) in _NAME_HEADINGS for cell in cells[:10])
            # A column of small numbers also fits numbered images, so a heading such as "image" decides.
            if found and (is_titled or not has_title) and (rank := (1, is_titled, found)) > best[0]:
                best = rank, rows, column
    if not best[1]:
        raise InputError(f"No line of {name} names an image of this run. It starts with {text.strip()[:60]!r}.")
    return best[1], best[2]


def _classes(values: list[str], heading: str, name: str) -> list[str]:
    """Spellings of one value are joined, and a column of many numbers is cut into thirds."""
    given = set(filter(None, values))
    if not all(map(_NUMBER.fullmatch, given)):
        spellings: dict[str, str] = {}
        return [spellings.setdefault(fold(value), value) for value in values]
    # 1,234 beside 987 could be either; among decimals, or with a leading 0, it is one.
    grouped = {value for value in given if re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", value)}
    plain = {value for value in given if not re.search("[.,]", value)}
    if len(given) > _MOST_CLASSES and grouped and plain and grouped | plain == given:
        raise InputError(
            f"{name}: {min(grouped)} in {heading!r} is ambiguous. Save numbers without thousands separators."
        )
    numbers = {value: float(value.replace(",", ".")) for value in given}
    if len(set(numbers.values())) <= _MOST_CLASSES:
        return [re.sub(r"(\.\d*?)0+$", r"\1", value.replace(",", ".")).removesuffix(".") for value in values]
    low, high = np.quantile([numbers[value] for value in values if value], [1 / 3, 2 / 3], method="lower")
    labels = [f"1 low (≤ {low:g})", f"2 middle (≤ {high:g})", f"3 high (> {high:g})"]
    return [labels[int(numbers[value] > low) + int(numbers[value] > high)] if value else "" for value in values]


def _facet_name(heading: str) -> str:
    name = " ".join(heading.replace(":", " ").split())
    return f"my {name}" if name in FACETS else name


def read_attributes(run: StoredRun, data: bytes, name: str) -> AttributeFile:
    """One row an image. A list of names becomes an attribute named after the file, with the value "yes"."""
    images = _Images(run)
    rows, column = _find_names(decode_text(data, name), images, name)
    width = max(max(i for i, cell in enumerate(cells) if cell) for _, cells in rows) + 1
    rows = [(line, (cells + [""] * width)[:width]) for line, cells in rows]
    first = next(index for index, (_, cells) in enumerate(rows) if images.find(cells[column]))
    # The headings are the first of the fullest rows above the data; titles are shorter.
    above = [
        (sum(map(bool, cells)), folder_key(cells[column]) in _NAME_HEADINGS, -i)
        for i, (_, cells) in enumerate(rows[:first])
    ]
    heading_row = -max(above, key=lambda row: (row[1], row[0], row[2]))[2] if above else None
    is_list = not any(cell for _, cells in rows[first:] for i, cell in enumerate(cells) if i != column)
    if heading_row is None and not is_list:
        raise InputError(
            f"{name} has no row of headings above line {rows[first][0]}. Add one, such as image,difficulty."
        )
    has_headings = heading_row is not None and (not is_list or above[heading_row][1])
    headings = rows[heading_row or 0][1] if has_headings else [""] * width
    body = rows[(heading_row or 0) + 1 :] if has_headings else rows
    dataset_column = next((i for i, heading in enumerate(headings) if fold(heading) == "dataset"), None)

    matched: dict[tuple[str, str], list[str]] = {}
    unmatched = []
    for line, cells in body:
        wanted = "" if dataset_column is None else folder_key(cells[dataset_column])
        found = [one for one in images.find(cells[column]) if wanted in ("", folder_key(one[0]))]
        if len(found) > 1:
            options = " and ".join("/".join(one) for one in found[:2])
            raise InputError(
                f"{name}, line {line}: {cells[column]} fits {options}. Write it like those, or add a dataset column."
            )
        if not found:
            unmatched.append(cells[column] or f"line {line}")
        elif matched.setdefault(found[0], cells) != cells and not is_list:
            raise InputError(f"{name}, line {line}: {cells[column]} is given twice, with different values.")
        elif has_headings and any(cells[max(i for i, heading in enumerate(headings) if heading) + 1 :]):
            raise InputError(
                f"{name}, line {line} has more values than there are headings. Quote values that hold the delimiter."
            )

    kept = [i for i, heading in enumerate(headings) if heading and i not in (column, dataset_column)]
    columns = {
        _facet_name(headings[i]): _classes([cells[i] for cells in matched.values()], headings[i], name) for i in kept
    }
    if len(columns) < len(kept):
        raise InputError(f"{name} has two columns with the same heading.")
    attributes: Attributes = {}
    for facet, values in (columns or {_facet_name(PurePosixPath(name).stem) or "list": ["yes"] * len(matched)}).items():
        for (dataset, image), value in zip(matched, values, strict=True):
            attributes.setdefault(facet, {}).setdefault(dataset, {})[image] = value
    if not attributes:
        raise InputError(f"No line of {name} names an image and a dataset of this run.")
    return AttributeFile(attributes, len(matched), tuple(unmatched))
