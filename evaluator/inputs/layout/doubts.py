"""Doubts about a detected layout, as a question whose readings are patterns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from evaluator.advice import Use, joined
from evaluator.errors import AmbiguousInput, InputError, Reading
from evaluator.inputs.files.roots import Roots
from evaluator.inputs.layout.corrections import apply_corrections, choice_of_masks, wanted_for
from evaluator.inputs.layout.file_sets import FileSet, Layout
from evaluator.inputs.layout.recipe import Recipe, plan_of
from evaluator.inputs.layout.restating import as_options, as_patterns
from evaluator.inputs.names import some_of
from evaluator.inputs.problems import Problem

_MOST_READINGS = 3
_FEWEST_IMAGES = 4  # On fewer, a weak method often fails the check on the pixels by chance.


def _with_each_rival(layout: Layout) -> Iterator[tuple[Layout, str]]:
    """Yield the layout with each dataset's first candidate as its masks, then with its second, and so on."""
    wanted = wanted_for(layout, ())
    rivals = layout.rival_sets()
    for place in range(max(map(len, rivals))):
        chosen = [(candidates, place if place < len(candidates) else 0) for candidates in rivals]
        corrections = [
            correction for candidates, at in chosen for correction in choice_of_masks(wanted, candidates, at)
        ]
        # A candidate that is not the masks is a second annotation, and no method.
        corrections = [replace(own, role="mask" if own.role == "mask" else "ignored") for own in corrections]
        masks = some_of([candidates[at].where for candidates, at in chosen])
        yield apply_corrections(layout, corrections), f"The masks are {masks}."


def _doubted_methods(layout: Layout, guesses: Sequence[Problem]) -> list[str]:
    """Return the keys of the sets of predictions that a guess is about."""
    cells = {(guess.dataset, guess.method) for guess in guesses}
    paths = {guess.path for guess in guesses}
    predictions = (file_set for file_set in layout.sets if file_set.role == "prediction")

    def is_doubted(file_set: FileSet) -> bool:
        is_named = (file_set.dataset, file_set.submission.name) in cells
        return file_set.where in paths or (is_named and len(file_set.files) >= _FEWEST_IMAGES)

    return [file_set.key for file_set in predictions if is_doubted(file_set)]


def _readings(recipe: Recipe, layout: Layout, guesses: Sequence[Problem]) -> Iterator[tuple[Layout, str]]:
    if layout.rivalries:
        yield from _with_each_rival(layout)
        return
    are_roles_given = all(source.role for source in recipe.sources)  # What the user named is taken whole.
    if not are_roles_given and (doubted := _doubted_methods(layout, guesses)):
        wanted = wanted_for(layout, ())
        places = some_of([file_set.where for file_set in layout.sets if file_set.key in doubted])
        left_out = [replace(wanted[key], role="ignored") for key in doubted]
        yield layout, f"Score {places} all the same."
        yield apply_corrections(layout, left_out), f"Leave out {places}."


def ask_about_layout(recipe: Recipe, layout: Layout, problems: Sequence[Problem], roots: Roots) -> None:
    """Raise a question if other files may be the masks, or if a method may be none."""
    guesses = [problem for problem in problems if problem.kind == "guess"]
    if not (guesses and recipe.asks_about_layout):
        return
    readings: dict[tuple[Use, ...], Reading] = {}
    for candidate, line in _readings(recipe, layout, guesses):
        try:
            options = tuple(as_options(as_patterns(recipe, candidate, plan_of(recipe, candidate, roots), roots)))
        except InputError:  # Nothing is left to score in this reading.
            continue
        if options:
            readings.setdefault(options, Reading(options, line))
        elif not readings:  # Patterns cannot say what was detected, so no answer could choose it.
            return
    if readings:
        doubts = joined("\n", [guess.text for guess in guesses[:_MOST_READINGS]])
        question = joined("\n", [doubts, "Which is meant? If none, edit the patterns."])
        raise AmbiguousInput(question, list(readings.values())[:_MOST_READINGS])
