"""The question to ask where the files' values may be misread, so that no table stands under that doubt."""

from collections import Counter
from collections.abc import Sequence

from evaluator.advice import Use, joined, parts_of
from evaluator.errors import MOST_READINGS, AmbiguousInput, Reading
from evaluator.inputs.problems import Problem
from evaluator.options import Settings
from evaluator.tasks.registry import TASKS, task_of

_DOUBTS = ("inverted", "suspect")
_MENDED_BY_A_SETTING = ("unreadable", "ambiguous", "other_labels")


def _remedies(problem: Problem) -> list[Use]:
    """Return the settings that its message gives a value for."""
    uses = (part for part in parts_of(problem.message) if isinstance(part, Use))
    return [use for use in uses if use.value is not None and use.option in Settings.declared()]


def _reading(uses: Sequence[Use]) -> Reading:
    option, value = uses[0]
    if option == "task":
        return Reading(tuple(uses), f"Score them as {TASKS[str(value)].label.lower()}.")
    declared = Settings.declared()[option]
    if value is False:
        return Reading(tuple(uses), f"Turn off “{declared.label}”.")
    values = ", ".join(str(use.value) for use in uses)
    return Reading(tuple(uses), declared.help if value is True else f"{declared.label}: {values}.")


def question_about_values(problems: Sequence[Problem], settings: Settings) -> AmbiguousInput | None:
    """Ask about the first kind of doubt. Its readings are the remedies that its messages name, and to go on."""
    # A stray class changes every mean, whereas a stray id of an object is only left out.
    kinds = (*_DOUBTS, "other_labels") if task_of(settings).has("classes") else _DOUBTS
    mendable = [problem for problem in problems if problem.kind in _MENDED_BY_A_SETTING and _remedies(problem)]
    # One odd file among readable ones is only left out.
    in_each_set = Counter((problem.dataset, problem.method) for problem in mendable)
    doubts = [problem for problem in problems if problem.kind in kinds]
    doubts += [one for one in mendable if one.kind != "unreadable" or in_each_set[one.dataset, one.method] > 1]
    if settings.as_is or not doubts:
        return None
    alike = [problem for problem in doubts if problem.kind == doubts[0].kind]
    by_option: dict[str, list[Use]] = {"invert": [Use("invert", name) for name in settings.invert]}
    for use in (use for problem in alike for use in _remedies(problem)):
        by_option.setdefault(use.option, []).append(use)
    wanted = dict.fromkeys(use.option for use in _remedies(doubts[0]))
    readings = [_reading(list(dict.fromkeys(by_option[option]))) for option in wanted]
    if len(readings) < MOST_READINGS:
        readings.append(_reading([Use("as_is", True)]))
    # Going on answers every doubt, so one of each kind is shown.
    firsts = {problem.kind: problem for problem in reversed(doubts)}
    of_sets = {(problem.dataset, problem.method): problem for problem in reversed(alike)}
    shown = dict.fromkeys([*list(of_sets.values())[::-1][:3], *firsts.values()])
    return AmbiguousInput(joined("\n", [*(problem.text for problem in shown), "How are they to be read?"]), readings)
