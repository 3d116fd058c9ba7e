"""The question about a detected layout that only scoring raises, since it sees more of the pixels."""

from collections.abc import Sequence

from evaluator.advice import joined
from evaluator.inputs.layout.corrections import Correction, apply_corrections
from evaluator.inputs.layout.file_sets import Choice, Layout, Question
from evaluator.inputs.names import some_of
from evaluator.inputs.problems import Problem

_FEWEST_IMAGES = 4  # On fewer, a weak method often fails the check on the pixels by chance.


def question_about_methods(layout: Layout, problems: Sequence[Problem], given: Sequence[str]) -> Question | None:
    """Ask whether to score maps that failed the check on the pixels. `given` are those that the user named."""
    guesses = {(problem.dataset, problem.method): problem for problem in problems if problem.kind == "guess"}
    methods = [file_set for file_set in layout.sets if file_set.role == "prediction"]
    doubted = [
        file_set
        for file_set in methods
        if (file_set.dataset, file_set.submission.name) in guesses
        and file_set.source not in given
        and len(file_set.files) >= _FEWEST_IMAGES
    ]
    if not (doubted and layout.patterns):
        return None
    places = some_of([file_set.where for file_set in doubted])
    choices = [Choice(f"Score {places} all the same.", layout.patterns)]
    if len(doubted) < len(methods):
        left_out = [Correction(file_set.key, "ignored", file_set.dataset, file_set.method) for file_set in doubted]
        choices.append(Choice(f"Leave out {places}.", apply_corrections(layout, left_out).patterns))
    doubts = [guesses[file_set.dataset, file_set.submission.name].text for file_set in doubted[:3]]
    return Question(joined("\n", [*doubts, "Which is meant? If none, edit the patterns."]), tuple(choices))
