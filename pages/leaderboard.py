"""Methods by datasets."""

from evaluator.ui import leaderboard
from evaluator.ui.context import open_context
from evaluator.ui.problems import show_run_problems

context = open_context()
leaderboard.show_board(context, leaderboard.show_controls(context))
show_run_problems(context.results.run.problem_groups)
leaderboard.show_paper_check(context)
