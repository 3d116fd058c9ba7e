"""What users add to a run after scoring: its name, a note, stars, attributes and the methods sheet."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from evaluator import workspace
from evaluator.errors import InputError
from evaluator.inputs.sheets.attribute_values import Attributes
from evaluator.inputs.sheets.sheet import Sheet
from evaluator.storage.manifest import read_json, write_json
from evaluator.tasks.presets import Preset

FILE_NAME = "notes.json"


@dataclass(frozen=True)
class Notes:
    name: str = ""
    text: str = ""
    stars: tuple[tuple[str, str], ...] = ()  # (dataset, image)
    attributes: Attributes = field(default_factory=dict)
    preset: Preset | None = None  # the one it was scored with, which is how it opens
    columns: tuple[str, ...] = ()  # the metrics that it was asked for, with which the dashboard opens it
    ours: str | None = None  # the method to highlight
    sheet: Sheet = field(default_factory=Sheet)
    table_files: tuple[str, ...] = ()  # from which attributes and sheets were read, so that no export replaces one

    def with_table_file(self, path: Path | None) -> "Notes":
        return replace(self, table_files=tuple(dict.fromkeys([*self.table_files, str(path)]))) if path else self

    def with_sheet(self, sheet: Sheet, methods: Collection[str]) -> "Notes":
        """`methods` are the measured ones. If the sheet calls any of them ours, it has the last word."""
        team = [row.method for row in sheet.rows if row.is_ours and row.method in methods]
        was_by_the_sheet = any(row.is_ours and row.method == self.ours for row in self.sheet.rows)
        return replace(self, sheet=sheet, ours=team[-1] if team else None if was_by_the_sheet else self.ours)

    def followed_by(self, other: "Notes", datasets: Mapping[str, str]) -> "Notes":
        """With what only the other has. `datasets` has the names that its datasets go by here."""
        stars = [(datasets.get(dataset, dataset), image) for dataset, image in other.stars]
        attributes = {
            name: {datasets.get(dataset, dataset): values for dataset, values in by_dataset.items()}
            for name, by_dataset in other.attributes.items()
        }
        return replace(
            self,
            text="\n\n".join(dict.fromkeys(filter(None, [self.text, other.text]))),
            stars=tuple(dict.fromkeys([*self.stars, *stars])),
            attributes=Notes(attributes=attributes).with_attributes(self.attributes).attributes,
            ours=self.ours or other.ours,
            table_files=tuple(dict.fromkeys([*self.table_files, *other.table_files])),
            sheet=self.sheet.followed_by(other.sheet, datasets),
        )

    def with_edit(self, before: "Notes", after: "Notes") -> "Notes":
        """Take over what somebody changed in the name and the note. If a colleague changed the note too, both stay."""
        name = self.name if after.name == before.name else after.name
        if after.text == before.text:
            return replace(self, name=name)
        is_in_conflict = self.text not in (before.text, after.text)
        return replace(self, name=name, text=f"{self.text}\n\n{after.text}".strip() if is_in_conflict else after.text)

    def with_star(self, dataset: str, image: str, is_starred: bool) -> "Notes":
        others = tuple(star for star in self.stars if star != (dataset, image))
        return replace(self, stars=(*others, (dataset, image)) if is_starred else others)

    def with_attributes(self, attributes: Attributes) -> "Notes":
        """A dataset's values of an attribute replace its earlier ones; other datasets keep theirs."""
        merged = {name: self.attributes.get(name, {}) | values for name, values in attributes.items()}
        return replace(self, attributes=self.attributes | merged)

    def without_attribute(self, name: str) -> "Notes":
        self._require_attribute(name)
        return replace(self, attributes={other: values for other, values in self.attributes.items() if other != name})

    def with_attribute_renamed(self, name: str, new_name: str) -> "Notes":
        self._require_attribute(name)
        if not new_name or (new_name != name and new_name in self.attributes):
            raise InputError(f"Give {name} a name that no other attribute has.")
        renamed = {new_name if other == name else other: values for other, values in self.attributes.items()}
        return replace(self, attributes=renamed)

    def _require_attribute(self, name: str) -> None:
        if name not in self.attributes:
            raise InputError(f"This run has no attribute {name!r}. It has {', '.join(self.attributes) or 'none'}.")


def read_notes(folder: Path) -> Notes:
    path = folder / FILE_NAME
    return read_json(path, Notes) if path.exists() else Notes()


def update_notes(folder: Path, change: Callable[[Notes], Notes]) -> None:
    """Apply a change to the latest notes, so that colleagues' edits do not overwrite each other."""
    with workspace.writing(), workspace.lock(f"notes-{folder.name}"):
        write_json(folder / FILE_NAME, change(read_notes(folder)))
