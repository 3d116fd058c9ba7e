"""What an export may say of a run: nothing about the datasets, methods and images that were not selected."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from evaluator.advice import edited
from evaluator.inputs.names import folder_key, without_absolute_paths
from evaluator.inputs.problems import KINDS, Problem

_WITHHELD = "The details name something that is not selected."
_OF_FILES_WITHOUT_AN_IMAGE = ("unpaired", "duplicate")


@dataclass(frozen=True)
class Selection:
    datasets: tuple[str, ...]
    hidden_datasets: frozenset[str]
    hidden_methods: frozenset[str]  # with the names of their seeds and steps
    images: Mapping[str, Collection[str]] | None  # by dataset; None unless a slice is chosen

    @property
    def hides_images(self) -> bool:
        return bool(self.hidden_datasets) or self.images is not None

    @property
    def is_whole(self) -> bool:
        return not (self.hides_images or self.hidden_methods)

    def has_image(self, dataset: str, image: str) -> bool:
        return dataset in self.datasets and (self.images is None or image in self.images[dataset])

    @cached_property
    def _hidden_names(self) -> re.Pattern[str]:
        names = "|".join(map(re.escape, self.hidden_datasets | self.hidden_methods))
        return re.compile(rf"(?<![^\W_])({names or '(?!)'})(?![^\W_])")

    @cached_property
    def _hidden_folders(self) -> set[str]:
        return set(map(folder_key, self.hidden_datasets | self.hidden_methods))

    def names_something_hidden(self, text: str) -> bool:
        folders = map(folder_key, text.split("/")) if "/" in text else ()
        return bool(self._hidden_names.search(text)) or not self._hidden_folders.isdisjoint(folders)

    def title(self, run_name: str) -> str:
        """Return the run's name. One made from its folders may name a hidden one, and gives way to the datasets."""
        return " + ".join(self.datasets) if self.names_something_hidden(run_name) else run_name

    def note(self, text: str) -> str:
        """The user's note may be about any part of the run, so it goes only with the whole."""
        return text if self.is_whole else ""

    def _concerns(self, problem: Problem) -> bool:
        if problem.method in self.hidden_methods:
            return False
        if not problem.dataset:
            return self.is_whole or KINDS[problem.kind].severity != "note"
        if problem.dataset not in self.datasets:
            return not self.hides_images
        if problem.image:
            return self.has_image(problem.dataset, problem.image)
        return self.images is None or problem.kind not in _OF_FILES_WITHOUT_AN_IMAGE

    def _redacted(self, problem: Problem) -> Problem:
        path = without_absolute_paths(problem.path)
        message: str = edited(problem.message, without_absolute_paths)
        # What is said of a whole set names one of its files as an example, which may lie outside the slice.
        may_name_other_images = self.images is not None and not problem.image and problem.kind != "guess"
        if (may_name_other_images and problem.dataset) or self.names_something_hidden(path):
            path = problem.method or problem.dataset or "Some files"
        if (may_name_other_images and problem.kind == "missing") or self.names_something_hidden(message):
            message = _WITHHELD
        return replace(problem, path=path, message=message)

    def problems(self, problems: Iterable[Problem]) -> list[Problem]:
        """Return those that bear on the selection, without the names of anything else and without absolute paths."""
        return [self._redacted(problem) for problem in problems if self._concerns(problem)]
