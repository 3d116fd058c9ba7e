"""Methods by datasets."""

from evaluator.ui.kit.context import open_context
from evaluator.ui.kit.problems import show_run_problems
from evaluator.ui.panels import leaderboard
from evaluator.ui.panels.classes import show_class_table

context = open_context()
leaderboard.show_board(context)
if context.results.task == "classes":
    show_class_table(context)
show_run_problems(context.results.problem_groups)
leaderboard.show_paper_check(context)
