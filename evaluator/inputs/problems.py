"""What went wrong with, or is unusual about, the input files."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from evaluator.advice import Message, Use, options_in
from evaluator.inputs.names import some_of

Severity = Literal["error", "warning", "note"]
ProblemKind = Literal[
    "missing", "unreadable", "ambiguous", "aspect", "copy", "inverted", "heatmap", "suspect", "guess", "duplicate",
    "unpaired", "lacking", "link", "kept", "no_step", "no_photo", "labels", "other_labels", "many_empty", "resized",
    "stretched", "empty", "graded", "reading", "clips", "training", "left_out", "malformed",
]  # fmt: skip


@dataclass(frozen=True)
class Problem:
    """One finding about one file or folder. `dataset` and `method` say whose scores it affects, if known.

    Where it concerns one seed or step of a method, `method` is such as "Ours (seed 1, step 20)".
    """

    kind: ProblemKind
    path: str
    message: str
    dataset: str = ""
    method: str = ""
    image: str = field(default="", compare=False)  # if it concerns just one
    is_rivalry: bool = field(default=False, compare=False)  # In format 2: other files may be the masks.

    @property
    def text(self) -> str:
        return Message(f"{self.path}: ", self.message)

    @property
    def options(self) -> set[str]:
        """The keywords of the options that may mend it."""
        return options_in(self.message) | options_in(KINDS[self.kind].remedy)

    def bears_on(self, dataset: str, method: str) -> bool:
        return self.dataset in ("", dataset) and self.method in ("", method)

    @property
    def fails_strict(self) -> bool:
        return self.is_rivalry or KINDS[self.kind].severity == "error"


class Kind(NamedTuple):
    severity: Severity
    title: str
    remedy: str
    by_message: bool = False  # Its messages name different causes, so each gets a line of its own.
    remedy_on_pages: str | None = None  # where putting controls in the place of flags is not enough


KINDS: dict[ProblemKind, Kind] = {
    "missing": Kind(
        "error",
        "missing predictions",
        Message(
            "Add the files, or use ", Use("missing", "common"), " to score all methods on the images that all have."
        ),
    ),
    "unreadable": Kind("error", "unreadable files", "Replace these files; the others are scored.", True),
    "malformed": Kind("error", "shapes that cannot be read", "They are left out, and the rest is scored.", True),
    "ambiguous": Kind("error", "ambiguous files", "They are not scored until the cause is removed.", True),
    "aspect": Kind(
        "warning", "predictions of another shape", "Check that they were not padded, cropped or transposed."
    ),
    "copy": Kind("warning", "copies of another method or of the masks", "Check that the right folder was copied."),
    "inverted": Kind("warning", "maps that look inverted", "They are scored as they are."),
    "heatmap": Kind(
        "warning", "colour pictures as predictions", "Save the grey map itself; with plt.imsave, pass cmap='gray'."
    ),
    "suspect": Kind("warning", "maps that may be misread", "Check how they were saved, and the settings.", True),
    "guess": Kind(
        "warning",
        "maps that may not belong to their masks",
        Message("Check that ", Use("gt"), " and ", Use("preds"), " name the right files."),
        True,
        "Check the table and the pictures on the Evaluate page.",
    ),
    "duplicate": Kind(
        "warning",
        "second candidates for a mask",
        "The exact name is scored. To score the others, move them to a folder of their own.",
    ),
    "unpaired": Kind("warning", "files without a mask", "They are not scored. Check their names, or add the masks."),
    "lacking": Kind("warning", "clips that no method has", "They are left out. If they count, add their predictions."),
    "link": Kind(
        "warning",
        "links that were not followed",
        "Nothing behind them is scored. Repair them, or pack what they point to (tar -h).",
        True,
    ),
    "kept": Kind(
        "warning", "methods that were kept from, or changed against, an earlier run", "That run stays as it was.", True
    ),
    "no_step": Kind("warning", "checkpoints without a number", "They are not scored."),
    "no_photo": Kind(
        "warning",
        "masks without a readable photo",
        Message("context_camouflage leaves them out. Give the photos with ", Use("images"), "."),
    ),
    "labels": Kind(
        "warning",
        "labels merged into one object",
        Message(
            "So a wrong label costs nothing. ",
            Use("object_labels"),
            " chooses some; ",
            Use("task"),
            " scores them apart.",
        ),
    ),
    "other_labels": Kind(
        "warning",
        "labels that masks and predictions do not share",
        Message("They are scored as they stand. A table in ", Use("classes"), " can say what each label means."),
        True,
    ),
    "many_empty": Kind(
        "warning",
        "scores that rest on many empty masks",
        Message(Use("empty", "skip"), " leaves them out; ", Use("empty", "perfect"), " rewards an empty prediction."),
    ),
    "stretched": Kind(
        "note",
        "faint maps that were stretched",
        Message("This is the field's convention; ", Use("stretch", False), " scores them as they are."),
    ),
    "resized": Kind(
        "note",
        "resized predictions",
        Message("This is the field's convention; ", Use("resize"), " chooses another rule."),
    ),
    "empty": Kind(
        "note", "empty masks", Message("They are kept, as the field does; ", Use("empty", "skip"), " leaves them out.")
    ),
    "graded": Kind("note", "masks with grey values", Message(Use("mask_threshold"), " moves the cut.")),
    "reading": Kind("note", "special readings", "Nothing needs doing if this is what the files mean.", True),
    "clips": Kind(
        "note",
        "folders that may be clips",
        Message(
            "Scored with ", Use("average", "groups"), ", as by the video presets, they are one dataset; else one each."
        ),
        remedy_on_pages="“Join the clips” on the Evaluate page makes them the groups of one dataset.",
    ),
    "training": Kind(
        "note",
        "folders that look like seeds or checkpoints",
        "Until then, each is a method of its own.",
        remedy_on_pages="“Join seeds and checkpoints” on the Evaluate page does so.",
    ),
    "left_out": Kind(
        "note",
        "folders left out",
        Message("To score one, name it with ", Use("gt"), " or ", Use("preds"), "."),
        True,
        "To score one, give it a role on the Evaluate page.",
    ),
}


@dataclass(frozen=True)
class ProblemGroup:
    """Problems with one cause, or with `causes` all those of a kind."""

    kind: ProblemKind
    problems: tuple[Problem, ...]
    causes: tuple["ProblemGroup", ...] = ()

    @property
    def fails_strict(self) -> bool:
        return any(problem.fails_strict for problem in self.problems)

    @property
    def about(self) -> Kind:
        return KINDS[self.kind]

    @property
    def headline(self) -> str:
        methods = list(dict.fromkeys(problem.method for problem in self.problems if problem.method))
        names = some_of(methods, 4)
        return f"{self.about.title.capitalize()}: {len(self.problems):,}" + (f" ({names})" if names else "")

    @property
    def examples(self) -> list[str]:
        """Up to three files for each cause, with the message where that differs from the one before."""
        if self.causes:
            return [line for cause in self.causes for line in cause.examples]
        shown = self.problems[:3]
        return [
            problem.path if index and problem.message == shown[index - 1].message else problem.text
            for index, problem in enumerate(shown)
        ]


def group_problems(problems: Iterable[Problem]) -> list[ProblemGroup]:
    """One group per cause, the gravest first."""
    groups: dict[ProblemKind, dict[str, list[Problem]]] = {kind: {} for kind in KINDS}
    for problem in problems:
        cause = re.sub(r"[\d,.]+", "#", problem.message) if KINDS[problem.kind].by_message else ""
        groups[problem.kind].setdefault(cause, []).append(problem)
    return [ProblemGroup(kind, tuple(found)) for kind, causes in groups.items() for found in causes.values()]


def joined_by_kind(groups: Iterable[ProblemGroup]) -> list[ProblemGroup]:
    """For a report, in which each headline should stand once."""
    by_kind: dict[ProblemKind, list[ProblemGroup]] = {}
    for group in groups:
        by_kind.setdefault(group.kind, []).append(group)
    return [
        ProblemGroup(kind, tuple(problem for cause in causes for problem in cause.problems), tuple(causes))
        for kind, causes in by_kind.items()
    ]


def flags_by_cell(problems: Iterable[Problem], methods: Sequence[str]) -> dict[tuple[str, str], list[str]]:
    """For each dataset and method, the errors, warnings and resizes that bear on its scores, counted by kind."""
    grave = (problem for problem in problems if KINDS[problem.kind].severity != "note" or problem.kind == "resized")
    counts = Counter((problem.dataset, problem.method, problem.kind) for problem in grave)
    flags: dict[tuple[str, str], list[str]] = {}
    for (dataset, method, kind), count in counts.items():
        for affected in [method] if method else methods:
            flags.setdefault((dataset, affected), []).append(f"{KINDS[kind].title}: {count:,}")
    return flags
