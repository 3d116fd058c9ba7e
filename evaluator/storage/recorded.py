"""Reading a run that recorders write: its commits at one moment, as one run."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from evaluator.errors import StorageError
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.files.roots import ANYWHERE, Roots
from evaluator.inputs.layout.seeds import seeds_without_a_dataset
from evaluator.inputs.names import counted, natural_key, some_of
from evaluator.inputs.problems import Problem
from evaluator.inputs.submissions import last_steps
from evaluator.metrics.records import Overview, Records
from evaluator.storage import commit_log, tables
from evaluator.storage.commit_log import COMMITS
from evaluator.storage.manifest import FILE_NAME, Manifest, read_json
from evaluator.storage.pictures import pointing_home
from evaluator.storage.stored import StoredRun

MASKS = "masks"
MASK_MEMBER = "mask.npy"


class _Dataset:
    """The images of all its commits. Nearly always these have the same ones, which are then read once."""

    def __init__(self, name: str, newest_first: Sequence[StoredRun]) -> None:
        distinct: dict[str, StoredRun] = {}
        for commit in newest_first:
            distinct.setdefault(commit.fingerprint(name), commit)
        parts = {fingerprint: commit.masks_table(name) for fingerprint, commit in distinct.items()}
        every_mask = pa.concat_tables(parts.values())
        first_rows: dict[str, int] = {}
        digests = every_mask["digest"].to_pylist()
        self.changed: set[str] = set()  # the images whose mask is not the same in all commits
        for row, image in enumerate(every_mask["image"].to_pylist()):
            if digests[first_rows.setdefault(image, row)] != digests[row]:
                self.changed.add(image)
        images = sorted(first_rows, key=natural_key)
        rows = {image: row for row, image in enumerate(images)}
        self.table = every_mask.take([first_rows[image] for image in images])
        self.rows_by_fingerprint = {
            fingerprint: np.array([rows[image] for image in part["image"].to_pylist()], np.int64)
            for fingerprint, part in parts.items()
        }
        fingerprint = tables.fingerprint(self.table)
        self.entry = replace(newest_first[0].dataset_entry(name), images=len(images), fingerprint=fingerprint)


class _Cell(NamedTuple):
    commits: list[StoredRun]  # those that still count
    rows: np.ndarray  # of the dataset's images
    pairs: np.ndarray  # where each of them is among the commits' pairs


def _cell(name: str, dataset: _Dataset, newest_first: Sequence[StoredRun]) -> _Cell:
    """An image that several commits have counts once, by the newest."""
    commits = []
    parts = [np.empty(0, np.int64)]
    for commit in newest_first:
        own_rows = dataset.rows_by_fingerprint[commit.fingerprint(name)]
        if commit.manifest.cells[0].pairs < len(own_rows):  # Some of its images were refused.
            own_rows = own_rows[commit.rows(*next(iter(commit.cells)))]
        if not np.isin(own_rows, np.concatenate(parts)).all():
            commits.append(commit)
            parts.append(own_rows)
    rows, pairs = np.unique(np.concatenate(parts), return_index=True)
    return _Cell(commits, rows, pairs)


def describe_damage(folder: Path, name: str, sound: Iterable[StoredRun]) -> Problem:
    """Say which step a damaged commit has taken with it. Its name tells whose it is, if that one has other steps."""
    step = commit_log.step_in(name)
    path = f"{folder.name}/{COMMITS}/{name}"
    for cell in (commit.manifest.cells[0] for commit in sound):
        submission = cell.submission._replace(step=step)
        if commit_log.cell_key(cell.dataset, submission) == commit_log.cell_key_in(name):
            message = f"The commit of {submission.name} on {cell.dataset} is damaged, and is left out."
            return Problem("unreadable", path, message, cell.dataset, cell.method)
    which = "A commit" if step is None else f"A commit of step {step}"
    return Problem("unreadable", path, f"{which} is damaged, and is left out.")


class RecordedRun(StoredRun):
    """`cell_key` narrows it to one cell. `known` are commits that are open already."""

    def __init__(
        self, folder: Path, roots: Roots = ANYWHERE, cell_key: str = "", known: Mapping[str, StoredRun] | None = None
    ) -> None:
        self._names = [name for name in commit_log.current_names(folder) if name.startswith(cell_key)]
        self._commits, self._damaged = commit_log.open_commits(folder, self._names, roots, known)
        if not self._commits:
            raise StorageError(f"Run {folder.name} is damaged: its {COMMITS} are missing or cannot be read.")
        by_cell: dict[tuple[str, str], list[StoredRun]] = {}
        by_dataset: dict[str, list[StoredRun]] = {}
        for commit in self._commits.values():
            (cell,) = commit.cells
            by_cell.setdefault(cell, []).append(commit)
            by_dataset.setdefault(cell[0], []).append(commit)
        self._datasets = {name: _Dataset(name, by_dataset[name]) for name in sorted(by_dataset, key=natural_key)}
        self._cells = {cell: _cell(cell[0], self._datasets[cell[0]], commits) for cell, commits in by_cell.items()}
        entries = [replace(cell.commits[0].manifest.cells[0], pairs=len(cell.rows)) for cell in self._cells.values()]
        oldest_first = [commit.manifest for commit in reversed(self._commits.values())]
        manifest = replace(
            read_json(folder / FILE_NAME, Manifest),
            # In the order of their arrival, so that a new method recolours no other.
            methods=tuple(dict.fromkeys(commit.methods[0] for commit in oldest_first)),
            datasets=tuple(dataset.entry for dataset in self._datasets.values()),
            cells=tuple(sorted(entries, key=lambda entry: entry.submission.order)),
            measures=oldest_first[0].measures,
        )
        self._adopt(folder, roots, manifest)

    @property
    def is_outdated(self) -> bool:
        return commit_log.current_names(self.folder) != self._names

    def latest(self) -> StoredRun:
        return RecordedRun(self.folder, self.roots, known=self._commits)

    def _split_clips(self, name: str) -> Iterator[Problem]:
        """A commit takes each clip's objects from the first of the frames that it has."""
        for submission in self.submissions(name):
            commits = self._cells[name, submission.name].commits
            clips = Counter(clip for commit in commits for clip in set(commit.masks(name).group))
            if split := [clip or name for clip, count in clips.items() if count > 1]:
                message = "Its frames came in several commits, so its objects may be wrong. Commit whole clips."
                yield Problem("suspect", some_of(split), message, name, submission.name)

    def _find_problems(self) -> Iterator[Problem]:
        for name in self._damaged:
            yield describe_damage(self.folder, name, self._commits.values())
        for name, dataset in self._datasets.items():
            if dataset.changed:
                message = "Their masks differ between commits. Give every image a name of its own, and do not augment."
                yield Problem("suspect", some_of(sorted(dataset.changed, key=natural_key)), message, name)
            for submission in self.submissions(name):
                if lacking := dataset.entry.images - len(self.rows(name, submission.name)):
                    message = f"It lacks {counted(lacking, 'image')} of {name}, unscored or only in other commits."
                    yield Problem("missing", submission.name, message, name, submission.name)
            if self.task.has("tracks"):
                yield from self._split_clips(name)
            for submission in last_steps(self.submissions(name)):
                for commit in self._cells[name, submission.name].commits:
                    yield from commit.problems
        yield from seeds_without_a_dataset({name: self.submissions(name) for name in self.datasets})

    @property
    def problems(self) -> tuple[Problem, ...]:
        def distinct() -> tuple[Problem, ...]:
            """What is said once for a set comes with another example from each process."""
            by_cause = {(replace(problem, path=""), problem.image): problem for problem in self._find_problems()}
            return tuple(by_cause.values())

        return self._loaded.get("problems", distinct)

    def masks_table(self, dataset: str) -> pa.Table:
        def load() -> pa.Table:
            table = self._datasets[dataset].table
            kept = {path.stem: str(path) for path in (self.folder / MASKS).glob("*.zip")}
            masks = zip(table["image"].to_pylist(), table["digest"].to_pylist(), strict=True)
            files = [FileRef(image, kept.get(of_mask, ""), MASK_MEMBER) for image, of_mask in masks]
            return tables.with_files(table, "mask", files)

        return self._loaded.get(("masks table", dataset), load)

    def pairs_table(self, dataset: str, submission: str) -> pa.Table:
        def load() -> pa.Table:
            commits, rows, pairs = self._cells[dataset, submission]
            parts = [pointing_home(commit.pairs_table(dataset, submission), commit.folder) for commit in commits]
            return pa.concat_tables(parts).take(pairs).drop_columns("row").append_column("row", [rows])

        return self._loaded.get(("pairs table", dataset, submission), load)

    def rows(self, dataset: str, submission: str) -> np.ndarray:
        return self._cells[dataset, submission].rows

    def records(self, dataset: str, submission: str, measure: str) -> Records:
        commits, _, pairs = self._cells[dataset, submission]
        parts = [commit.records(dataset, submission, measure) for commit in commits]
        if len(parts) == 1:
            return parts[0]
        return self._loaded.get(("records", dataset, submission, measure), lambda: Records.join(parts).take(pairs))

    def overview(self, dataset: str, submission: str) -> Overview | None:
        commits = self._cells[dataset, submission].commits
        return commits[0].overview(dataset, submission) if len(commits) == 1 else None

    def read_ahead(self, stop: Callable[[], bool] = lambda: False) -> None:
        """Most steps' records are never asked for, so none is loaded ahead."""


def open_folder(folder: Path, roots: Roots = ANYWHERE) -> StoredRun:
    is_recording = read_json(folder / FILE_NAME, Manifest).status == "recording"
    return RecordedRun(folder, roots) if is_recording else StoredRun(folder, roots)
