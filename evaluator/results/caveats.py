"""What readers must be told beside the scores that are shown, and what an export may say of the run."""

from evaluator.inputs.problems import Problem
from evaluator.results.results import Results
from evaluator.results.selection import Selection


def selection_of(results: Results) -> Selection:
    source, datasets = results.source, results.datasets
    present = {submission.method for dataset in datasets for submission in source.submissions(dataset)}
    shown = {name for name, method in results.listed.items() if method.is_quoted or name in present}
    hidden = results.roster.known.keys() - shown
    hidden_submissions = {submission.name for submission in results.viewed.submissions if submission.method in hidden}
    images = {name: results.images.names_in_slice(name) for name in datasets} if results.view.subset else None
    hidden_datasets = frozenset(source.datasets).difference(datasets)
    return Selection(datasets, hidden_datasets, frozenset(hidden | hidden_submissions), images)


def selected_problems(results: Results) -> list[Problem]:
    """Return the problems as an export may have them."""
    return selection_of(results).problems(results.viewed.problems)


def guesses_of(results: Results) -> list[Problem]:
    """Return the doubts about the layout that bear on what is shown."""
    groups = results.viewed.problem_groups
    guesses = [problem for group in groups if group.kind == "guess" for problem in group.problems]
    return selection_of(results).problems(guesses) if guesses else []


def lacking_seeds(results: Results, dataset: str, method: str) -> list[str]:
    present = {pick.submission.seed for pick in results.choices.picks(dataset, method)}
    return [] if None in present else sorted(results.choices.seeds(method) - present)


def flags_of(results: Results, dataset: str, method: str) -> tuple[str, ...]:
    """Return the errors and warnings that bear on a cell's scores."""
    names = dict.fromkeys([method, *(pick.submission.name for pick in results.picks(dataset, method))])
    flags = [flag for name in names for flag in results.viewed.flags.get((dataset, name), ())]
    flags += [f"seed {seed} is lacking" for seed in lacking_seeds(results, dataset, method)]
    return tuple(dict.fromkeys(flags))
