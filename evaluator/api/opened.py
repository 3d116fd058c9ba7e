"""An open run: its results in any view, its exports, and the changes that users may make to it."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from evaluator import workspace
from evaluator.advice import Use
from evaluator.api.overwriting import check_not_an_input
from evaluator.api.requests import Keys, PathLike
from evaluator.api.sharing import share_of
from evaluator.errors import InputError
from evaluator.inputs.files.roots import Roots
from evaluator.inputs.layout.recipe import Recipe
from evaluator.inputs.names import some_of
from evaluator.inputs.problems import Problem
from evaluator.inputs.sheets.sheet import Sheet
from evaluator.options import View
from evaluator.reports import export
from evaluator.reports.honouring import check_honoured
from evaluator.reports.models.frames import problems_frame
from evaluator.reports.options import ExportOptions
from evaluator.reports.tables.csv import safe_csv
from evaluator.results.attributes import AttributeFile, facet_name, read_attributes
from evaluator.results.results import Results
from evaluator.results.sheet_reading import read_sheet
from evaluator.storage import board_files, notes, sharing, store
from evaluator.storage.opening import find_run
from evaluator.storage.presets import find_preset
from evaluator.storage.recorded import open_folder
from evaluator.storage.stored import StoredRun
from evaluator.tasks.presets import Preset
from evaluator.tasks.registry import extra_keys, find_metric

Names = str | Sequence[str] | None
_Change = Callable[[notes.Notes], notes.Notes]
SHARED_RUN = sharing.EXTENSION
EXTENSIONS = (*export.EXTENSIONS, SHARED_RUN)


def extension_of(path: Path) -> str:
    extension = path.suffix.lower().removeprefix(".")
    if extension not in EXTENSIONS:
        raise InputError(f"{path.name} names no format. End it in one of .{', .'.join(EXTENSIONS)}.")
    return extension


@contextmanager
def _writing_to(path: Path) -> Iterator[IO[bytes]]:
    """An existing file is replaced only once the new one is whole."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        is_device = path.exists() and not path.is_file()  # or a pipe, which must not be replaced
        with (
            nullcontext(path) if is_device else workspace.replacing(path.resolve(), mode=0o666) as target,
            target.open("wb") as file,
        ):
            yield file
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def _listed(names: Names) -> Sequence[str] | None:
    return [names] if isinstance(names, str) else names


class OpenRun:
    """What `Run`, the commands and the dashboard share. `view` replaces the one that the run opens with."""

    def __init__(self, stored: StoredRun, view: View | None = None, opened_from: str = "") -> None:
        self.stored = stored
        self._opened_from = opened_from  # such as a shared file
        self._view = view
        self.whole = Results.of(stored)  # every dataset and method, with no option set
        self.id = stored.id
        self.pairs = stored.manifest.pairs
        self.reused_pairs = stored.manifest.reused
        self.outline = stored.manifest.outline

    def __reduce__(self) -> tuple[Any, ...]:
        return OpenRun, (self.stored, self._view, self._opened_from)

    @property
    def recipe(self) -> Recipe:
        return self.stored.manifest.recipe

    def as_base(self) -> Recipe:
        """What a run that is added to this one starts from."""
        return replace(
            self.recipe, sources=(), dataset_json="", method_jsons=(), corrections=(), base=str(self.stored.folder)
        )

    def as_refresh(self) -> Recipe:
        """Its own sources again, keeping the methods that they no longer have."""
        return replace(self.recipe, base=str(self.stored.folder), refreshes=True)

    @property
    def why_it_cannot_be_scored_again(self) -> str | None:
        manifest = self.stored.manifest
        if manifest.kept:
            return f"It has only the stored records of {some_of(manifest.kept)}. Evaluate their files anew for this."
        if manifest.is_recorded:
            return "A recorder keeps few maps. Give it the metrics and settings that you need when it starts."
        if not self.recipe.paths:
            return "A shared run cannot be scored again. Ask its owner, or evaluate the files yourself."
        return None

    def with_metrics(self, keys: Sequence[str]) -> Recipe:
        """Return the recipe that scores its files again, with these metrics too."""
        if obstacle := self.why_it_cannot_be_scored_again:
            raise InputError(f"Run {self.id} cannot get more metrics. {obstacle}")
        return replace(self.as_refresh(), metrics=extra_keys([*self.recipe.metrics, *keys], self.stored.task))

    @property
    def notes(self) -> notes.Notes:
        return self.stored.notes

    @property
    def ours(self) -> str | None:
        ours = self.notes.ours
        return ours if ours in self.whole.methods else None

    def _change_notes(self, change: _Change) -> None:
        if not store.is_board(self.id):
            notes.update_notes(self.stored.folder, change)
            return
        with board_files.changing(self.id) as board:  # It may have grown since it was opened.
            notes.update_notes(board.latest, change)

    def set_ours(self, method: str | None) -> None:
        self.whole.described(self.notes.sheet, method)
        self._change_notes(lambda old: replace(old, ours=method))

    def opening_preset(self) -> Preset:
        """The preset that it was scored with; else the default one, with any extra metrics."""
        task = self.stored.task
        default = Preset(task.presets[self.stored.usual_preset].columns)
        preset = self.notes.preset or replace(default, columns=(*default.columns, *self.recipe.metrics))
        own = (metric.name for metric in self.stored.own_metrics)
        columns = tuple(dict.fromkeys(key for key in (*preset.columns, *own) if key in self.whole.keys))
        return replace(preset, columns=columns or default.columns, view=self._view or preset.view)

    def preset(self, name: str | None) -> Preset:
        """A preset that the run's settings allow; without a name, the one that it opens with."""
        if name is None:
            return self.opening_preset()
        preset = find_preset(name)
        if preset.stretch not in (None, self.recipe.settings.stretch):
            state = "on" if preset.stretch else "off"
            raise InputError(
                f"The preset {name} needs the stretch {state}. Score again with ", Use("preset", name), "."
            )
        if any(getattr(self.recipe.settings, setting) != value for setting, value in preset.settings.items()):
            raise InputError(f"The preset {name} needs other settings. Score again with ", Use("preset", name), ".")
        return preset

    def described(self, ours: str | None = None) -> Results:
        """Every method, with the sheet as it is now. `ours` overrules the stored one."""
        return self.whole.described(self.notes.sheet, ours or self.ours)

    def results(self, preset: str | None = None, dataset: Names = None, method: Names = None, **view: Any) -> Results:
        chosen_view = self.preset(preset).view.changed(**view)
        return self.described().in_view(chosen_view).only(_listed(dataset), _listed(method))

    def columns(self, metrics: Keys, preset: str | None) -> tuple[str, ...]:
        """The keys that were asked for, else the named preset's; else none."""
        keys = metrics.split(",") if isinstance(metrics, str) else metrics or ()
        own = self.stored.task.metrics
        checked = (key.strip() if key.strip() in own else find_metric(key.strip()).key for key in keys if key.strip())
        return tuple(dict.fromkeys(checked)) or (find_preset(preset).columns if preset else ())

    def first_key(self, preset: str | None = None) -> str:
        """Return the metric that is meant where none is named: the first column of the run's leaderboard."""
        columns = self.preset(preset).columns if preset or not self.notes.columns else self.notes.columns
        return next((key for key in columns if key in self.whole.keys), self.whole.usual_key)

    def read_ahead(self, stop: Callable[[], bool]) -> None:
        self.stored.read_ahead(stop)

    def set_star(self, dataset: str, image: str, is_starred: bool) -> None:
        self._change_notes(lambda old: old.with_star(dataset, image, is_starred))

    def add_attributes(
        self, data: bytes, file_name: str, encoding: str | None = None, path: Path | None = None
    ) -> AttributeFile:
        names = {dataset: self.stored.masks(dataset).image.tolist() for dataset in self.stored.datasets}
        file = read_attributes(names, data, file_name, encoding)
        self._change_notes(lambda old: old.with_attributes(file.attributes).with_table_file(path))
        return file

    def add_sheet(self, data: bytes, file_name: str, encoding: str | None = None, path: Path | None = None) -> str:
        """In the place of any earlier one. Returns what was read."""
        file = read_sheet(self.stored.methods, self.stored.datasets, data, file_name, encoding, self.stored.task)
        self.set_sheet(file.sheet, path)
        return file.report

    def set_sheet(self, sheet: Sheet, path: Path | None = None) -> None:
        methods = self.stored.methods
        self._change_notes(lambda old: old.with_sheet(sheet, methods).with_table_file(path))

    def rename_attribute(self, name: str, new_name: str) -> None:
        self._change_notes(lambda old: old.with_attribute_renamed(name, facet_name(new_name)))

    def remove_attribute(self, name: str) -> None:
        self._change_notes(lambda old: old.without_attribute(name))

    def check_images(self, results: Results) -> None:
        """Raise an error that names the first file which can no longer be shared."""
        sharing.check_images(share_of(self.stored, results).part)

    def _share(self, results: Results, target: IO[bytes], options: ExportOptions) -> None:
        sharing.write_shared(share_of(self.stored, results), target, options.with_images)

    def export_bytes(self, results: Results, keys: Sequence[str], extension: str, options: ExportOptions) -> bytes:
        if extension != SHARED_RUN:
            return export.export(results, keys, extension, options).data
        stream = io.BytesIO()
        self._share(results, stream, options)
        return stream.getvalue()

    def export_file(
        self, results: Results, keys: Sequence[str], path: Path, options: ExportOptions, extension: str | None = None
    ) -> list[str]:
        """Returns what the user should be warned of."""
        extension = extension or extension_of(path)
        check_honoured(options, extension, results.task.has("thresholds"))
        check_not_an_input(path, self.stored, [self._opened_from])
        with _writing_to(path) as file:
            if extension != SHARED_RUN:
                data, warnings = export.export(results, keys, extension, options)
                file.write(data)
                return warnings
            if file.seekable():  # It can be larger than memory.
                self._share(results, file, options)
            else:
                file.write(self.export_bytes(results, keys, extension, options))
        return []


class ReadOnlyRun(OpenRun):
    """A board as its guests have it."""

    def _change_notes(self, change: _Change) -> None:
        raise InputError("Only the board's owner can change this.")

    def set_ours(self, method: str | None) -> None:
        """Each guest's choice stays in their own address."""


def problems_csv(problems: Iterable[Problem]) -> bytes:
    return safe_csv(problems_frame(problems))


def write_problems(problems: Iterable[Problem], path: Path) -> None:
    with _writing_to(path) as file:
        file.write(problems_csv(problems))


def open_run(id_or_path: PathLike, roots: Roots | None = None) -> OpenRun:
    """With `roots`, as on a server, only an id names a run, and its images are read only under them."""
    if roots is None:
        return OpenRun(find_run(id_or_path), opened_from=str(workspace.absolute(id_or_path)))
    return OpenRun(open_folder(store.folder_of(str(id_or_path)), roots))
