"""Methods by datasets."""

from evaluator.ui.kit.context import open_context
from evaluator.ui.kit.problems import show_run_problems
from evaluator.ui.panels import leaderboard
from evaluator.ui.panels.by_task import panels_of
from evaluator.ui.panels.leaderboard_overview import show_overview

context = open_context()
leaderboard.show_board(context)
for show_table in panels_of(context.results.task).under_the_leaderboard:
    show_table(context)
show_run_problems(context.results.viewed.problem_groups)
show_overview(context)
leaderboard.show_paper_check(context)
