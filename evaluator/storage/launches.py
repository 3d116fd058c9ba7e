"""How a recorder's commit stands to those of other processes, and to those of earlier launches of the training."""

import math
import os
import secrets
from pathlib import Path

from evaluator.errors import InputError
from evaluator.inputs.names import natural_key, some_of
from evaluator.storage import commit_log
from evaluator.storage.manifest import CellEntry
from evaluator.storage.stored import StoredRun

_IMPORTED_AS = secrets.token_hex(6)


def this_launch() -> str:
    """Return a name that all recorders of this process share."""
    return f"{_IMPORTED_AS}-{os.getpid()}"


def _cell(commit: StoredRun) -> CellEntry:
    return commit.manifest.cells[0]


def _step(commit: StoredRun) -> float:
    """A commit without a step is of the finished model."""
    step = _cell(commit).step
    return math.inf if step is None else step


def _mask_digests(commit: StoredRun) -> dict[str, str]:
    masks = commit.masks_table(_cell(commit).dataset)
    return dict(zip(masks["image"].to_pylist(), masks["digest"].to_pylist(), strict=True))


def _map_digests(commit: StoredRun) -> dict[str, str]:
    (cell,) = commit.cells
    images = commit.masks(_cell(commit).dataset).image[commit.rows(*cell)]
    return dict(zip(images, commit.pairs_table(*cell)["digest"].to_pylist(), strict=True))


def _differing(first: dict[str, str], second: dict[str, str]) -> list[str]:
    return sorted((image for image in first.keys() & second.keys() if first[image] != second[image]), key=natural_key)


class Launch:
    """What one recorder knows of a run: the commits that were there before it began, and its own."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._earlier = set(commit_log.all_names(folder))
        self._own: dict[str, float] = {}  # with their steps

    def note(self, commit: StoredRun) -> None:
        self._own[commit.id] = _step(commit)

    def starts_over_with(self, commit: StoredRun) -> bool:
        """Return True if the recorder is back at its first step, as when a notebook's cell runs again."""
        steps = list(self._own.values())
        return bool(steps) and steps[0] == _step(commit) < steps[-1]

    def _of_the_same_cell(self, new: StoredRun) -> dict[str, StoredRun]:
        key = commit_log.cell_key_in(new.id)
        names = [name for name in commit_log.current_names(self._folder) if name.startswith(key) and name != new.id]
        return commit_log.open_commits(self._folder, names).sound

    def check_names(self, new: StoredRun, is_numbered: bool) -> None:
        """Refuse a commit whose images would take the place of other images of its step."""
        place = f"{_cell(new).submission.name} on {_cell(new).dataset}"
        for name, other in self._of_the_same_cell(new).items():
            is_of_a_peer = name not in self._earlier and name not in self._own
            clashes = _differing(_mask_digests(new), _mask_digests(other))
            if is_numbered and (clashes or (is_of_a_peer and _differing(_map_digests(new), _map_digests(other)))):
                raise InputError(
                    f"{place} already has other images under the same numbers, so nothing was committed. "
                    "Without names, every process counts its images from 0. Give `names` to `add`."
                )
            if clashes and is_of_a_peer:
                raise InputError(
                    f"Another process has committed other masks called {some_of(clashes)} to {place}, "
                    "so nothing was committed. Give every image a name of its own."
                )

    def _repeats_a_step(self, new: StoredRun) -> bool:
        """Another process's share of a step has other images, but for the few that a sampler pads with."""
        repeated = [commit for name, commit in self._of_the_same_cell(new).items() if name in self._earlier]
        old_images = set().union(*map(_mask_digests, repeated))
        new_images = _mask_digests(new).keys()
        return 2 * len(old_images & new_images) > min(len(old_images), len(new_images))

    def superseded_by(self, new: StoredRun) -> list[str]:
        """Return the earlier commits that describe another model, because `new` has trained their step again."""
        if not self._repeats_a_step(new):
            return []
        names = [name for name in commit_log.current_names(self._folder) if name in self._earlier]
        model = _cell(new).method, _cell(new).seed
        from_here_on = [
            commit
            for commit in commit_log.open_commits(self._folder, names).sound.values()
            if (_cell(commit).method, _cell(commit).seed) == model and _step(commit) >= _step(new)
        ]
        of_this_dataset = [commit for commit in from_here_on if _cell(commit).dataset == _cell(new).dataset]
        # A launch that has been rewound loses its later steps on its other datasets too.
        rewound = {commit.manifest.launch for commit in of_this_dataset if _step(commit) > _step(new)}
        of_rewound = [commit for commit in from_here_on if commit.manifest.launch in rewound]
        return sorted({commit.id for commit in (*of_this_dataset, *of_rewound)})
