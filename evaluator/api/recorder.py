"""The public `Recorder`: scoring inside a training loop."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import PureWindowsPath
from typing import Any, Self, Unpack

import numpy as np

from evaluator.api.keywords import SettingKeywords
from evaluator.api.opened import OpenRun
from evaluator.api.requests import Keys, make_recipe
from evaluator.api.run import Run
from evaluator.api.signatures import takes_options
from evaluator.engine.pending import Pending
from evaluator.engine.recording import Pair, Step
from evaluator.errors import InputError
from evaluator.inputs.formats.arrays import image_shape, npy_bytes
from evaluator.inputs.formats.tensors import as_batch, as_image, as_volume
from evaluator.inputs.layout.recipe import Recipe
from evaluator.inputs.names import is_image, split_extension
from evaluator.inputs.problems import KINDS
from evaluator.inputs.submissions import Submission
from evaluator.inputs.text import printable
from evaluator.options import Settings, View
from evaluator.storage import commit_log, commits
from evaluator.storage.notes import Notes
from evaluator.storage.presets import find_preset
from evaluator.storage.recorded import RecordedRun, describe_damage
from evaluator.tasks.registry import check_settings, extra_keys, for_volumes, parse_keys, task_of

_COMMITS_WATCHED = 30  # Looking at all of them after each commit would slow a long training down.


def _image_name(name: Any) -> str:
    """As that of a file: without its extension, and with its folder as the group unless it is absolute."""
    text = os.fspath(name) if isinstance(name, os.PathLike) else str(name.item() if hasattr(name, "item") else name)
    text = printable(text).replace("\\", "/")
    path = PureWindowsPath(text)  # It knows the roots of every system.
    text = path.name if path.root else text.strip("/")
    if not text:
        raise InputError("An image's name is empty.")
    return split_extension(text)[0] if is_image(text) else text


class Recorder:
    """Scores batches as they leave a model, and stores each step in a run that the dashboard shows at once.

    Recorders with one `name` write to one run: after a crash, from several processes, and for other methods,
    seeds and datasets. Use each from one thread.

    Parameters
    ----------
    name : str
        The run's name.
    method, dataset : str
        Whose maps these are, and of what. By default the method is called as the run.
    seed : str or int, optional
        One of several repeats of the method.
    preset : str, optional
        The name of a preset, which gives metrics, view options and the stretch.
    metrics : str or iterable of str, optional
        The keys of extra metrics to compute besides the standard ones.
    keep : int
        Each step keeps, for the viewer, the maps of so many fixed images and of so many of its worst.
    **settings
        Those of `evaluate`, such as `logits` and `stretch`.

    Examples
    --------
    >>> recorder = evaluator.Recorder("exp42", method="Ours", dataset="val")
    >>> recorder.add([[[0.1, 0.9]]], [[[0, 1]]], ["first"])
    >>> recorder.commit(step=1)["dice_bin"]
    1.0
    """

    @takes_options(Settings)
    def __init__(
        self,
        name: str,
        *,
        method: str | None = None,
        dataset: str = "val",
        seed: str | int | None = None,
        preset: str | None = None,
        metrics: Keys = None,
        keep: int = 8,
        **settings: Unpack[SettingKeywords],
    ) -> None:
        if not (str(name).strip() and str(dataset).strip()) or seed == "":
            raise InputError("A recorder's name, dataset and seed must not be empty.")
        if keep < 0:
            raise InputError(f"keep must be 0 or more, not {keep}.")
        chosen = find_preset(preset) if preset else None
        keys = parse_keys(metrics or ())
        recipe = replace(make_recipe(preset=chosen, metrics=keys, **settings), possible_tasks=())
        task = task_of(recipe.settings)
        self._takes_class_scores = not task.has("foreground")
        if needy := task.keys_needing_photos(recipe.metrics):
            raise InputError(f"{needy[0]} needs the photos, which a recorder does not take.")
        self._name = str(name)
        self._dataset = str(dataset)
        self._submission = Submission(str(method or name), None if seed is None else str(seed))
        self._notes = Notes(
            self._name, preset=chosen, columns=keys and parse_keys([*(chosen.columns if chosen else ()), *keys])
        )
        self._keep = keep
        self._has_batches = False
        self._committed_portions: set[str] = set()
        self._warned: set[str] = set()
        says_volumes = recipe.settings.volumes or bool(recipe.settings.spacing)
        self._record_by(recipe, says_volumes or commits.has_volumes(self._name))
        commits.clear_killed_commits()

    def _record_by(self, recipe: Recipe, are_volumes: bool) -> None:
        settings = for_volumes(recipe.settings) if are_volumes else recipe.settings
        check_settings(settings)
        task = task_of(settings)
        self._recipe = replace(recipe, settings=settings, metrics=extra_keys(recipe.metrics, task))
        preset = self._notes.preset or task.presets[task.usual_preset(settings)]
        worst_by = next((key for key in self._notes.columns or preset.columns if key in task.metrics), "")
        self._new_step = partial(Step, self._recipe, self._keep, worst_by or next(iter(task.metrics)))
        self._pending = Pending(self._new_step)
        self._writer = commits.CommitWriter(self._name, self._recipe, self._notes)

    def _as_pair(self, image: str, values: np.ndarray, truth: np.ndarray) -> Pair:
        as_case = as_volume if self._recipe.settings.volumes else as_image
        of_map = npy_bytes(as_case(values, f"The prediction for {image}", self._takes_class_scores))
        return Pair(image, of_map, npy_bytes(as_case(truth, f"The mask of {image}")))

    def _is_committed(self, portion: str) -> bool:
        return portion in self._committed_portions or self._writer.is_committed(portion)

    def add(self, predictions: Any, masks: Any, names: Iterable[Any] | None = None) -> None:
        """Score a batch. After an error nothing of it counts, and the earlier batches stay.

        Parameters
        ----------
        predictions, masks : array, tensor or list of them
            Shaped (B, H, W) or (B, 1, H, W), or a list of maps of any sizes. They are read as `.npy` files
            of them would be, and each prediction is resized to its mask. For classes, predictions may be
            scores shaped (B, C, H, W). Volumes have one more axis, as in (B, D, H, W) or (B, C, D, H, W), and
            the recorder's `spacing`.
        names : iterable, optional
            A name for each image, the same in every step. An image that comes twice counts once. A folder is
            its group, but of an absolute path only the file's name counts. Without names
            the images are numbered as they come, which suits one process that does not shuffle.

        Returns
        -------
        None

        Examples
        --------
        >>> evaluator.Recorder("exp42").add([[[0.1, 0.9]]], [[[0, 1]]], ["first"])
        """
        maps = as_batch(predictions, "The predictions")
        truths = as_batch(masks, "The masks")
        if not self._has_batches and any(len(image_shape(truth.shape)) == 3 for truth in truths):
            self._record_by(self._recipe, are_volumes=True)
        self._pending.drop(self._is_committed)
        is_numbered = names is None
        if names is None:
            names = range(self._pending.count, self._pending.count + len(maps))
        images = [_image_name(name) for name in ([names] if isinstance(names, str | os.PathLike) else names)]
        if not len(maps) == len(truths) == len(images):
            raise InputError(f"The batch has {len(maps)} predictions, {len(truths)} masks and {len(images)} names.")
        self._pending.add(list(map(self._as_pair, images, maps, truths)), is_numbered)
        self._has_batches = True

    def merge(self, *others: Self) -> Self:
        """Take over what other recorders have not yet committed, such as those gathered from other processes.

        Each batch counts once, so the others can go on with the next step as they are.

        Parameters
        ----------
        *others : Recorder
            Of the same method, seed, dataset, settings and metrics.

        Returns
        -------
        Recorder
            This one.

        Examples
        --------
        >>> other = evaluator.Recorder("exp42")
        >>> other.add([[[0.1, 0.9]]], [[[0, 1]]], ["first"])
        >>> evaluator.Recorder("exp42").merge(other).commit(step=2)["dice_bin"]
        1.0
        """
        if not self._has_batches and any(other._recipe.settings.volumes for other in others):
            self._record_by(self._recipe, are_volumes=True)
        self._has_batches |= any(other._has_batches for other in others)
        own = self._submission, self._dataset, self._recipe
        if any((other._submission, other._dataset, other._recipe) != own for other in others):
            raise InputError("Only recorders of the same method, seed, dataset, settings and metrics can be merged.")
        self._pending.take_over([other._pending for other in others], self._is_committed)
        return self

    def _store(self, submission: Submission) -> None:
        step = self._pending.as_step()
        commits.clear_killed_commits()
        commit_name = commit_log.new_name(self._dataset, submission)
        with self._writer.committing(commit_name, step.kept_masks, step.is_numbered) as folder:
            step.write(folder, self._dataset, submission)
        handed_on = self._pending.handed_on
        self._pending = Pending(self._new_step)
        self._committed_portions.update(handed_on)
        self._writer.mark_committed(handed_on)

    def _warn_once(self, topic: str, text: str) -> None:
        if topic not in self._warned:
            self._warned.add(topic)
            warnings.warn(str(text), stacklevel=3)

    def commit(self, step: int | None = None) -> dict[str, float]:
        """Store the batches since the last commit as one step, whole or not at all.

        Parameters
        ----------
        step : int, optional
            The epoch or iteration. If it was committed before, the newer scores of its images count. If an earlier
            launch committed it, that launch's steps from here on leave the tables.

        Returns
        -------
        dict
            The step's score for each key, as it is now stored: with what other processes have committed so far.

        Examples
        --------
        >>> recorder = evaluator.Recorder("exp42", seed=0)
        >>> recorder.add([[[0.1, 0.9]]], [[[0, 1]]], ["first"])
        >>> recorder.commit(step=3)["iou_bin"]
        1.0
        """
        submission = self._submission._replace(step=View(step=step).step)
        key = commit_log.cell_key(self._dataset, submission)
        folder = self._writer.folder
        had_batches = bool(self._pending)
        self._pending.drop(self._is_committed)
        if self._pending:
            self._store(submission)
        # If every process merges and commits, the first has done so for all.
        elif not (had_batches and key in map(commit_log.cell_key_in, commit_log.current_names(folder))):
            raise InputError("There is nothing to commit. Add a batch first.")

        recent = commit_log.open_commits(folder, commit_log.current_names(folder)[:_COMMITS_WATCHED])
        for name in recent.damaged:
            self._warn_once(name, describe_damage(folder, name, recent.sound.values()).text)
        stored = OpenRun(RecordedRun(folder, cell_key=key, known=recent.sound))
        view = self._notes.preset.view if self._notes.preset else View()
        results = stored.whole.in_view(view.without("choice"))
        for problem in results.viewed.problems:
            if KINDS[problem.kind].severity != "note":
                self._warn_once(problem.kind, problem.text)
        scores = results.scores(self._dataset, submission.method)
        keys = dict.fromkeys([*results.reported_keys, *self._recipe.metrics])
        return {key: scores.value(results.metric(key), results.view) for key in keys}

    @property
    def run(self) -> Run:
        """All that has been committed under this name so far."""
        folder = self._writer.folder
        if not folder.exists():
            raise InputError(f"Nothing has been committed to {self._name} yet.")
        return Run(OpenRun(RecordedRun(folder)))
