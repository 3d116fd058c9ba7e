from .finding import find_id, leader_of, runs_to_add_to
from .opened import OpenRun, ReadOnlyRun, extension_of, open_run, problems_csv, write_problems
from .overwriting import check_not_planned
from .requests import make_recipe, read_class_table, without_restated
from .run import Run, load_run
from .samples import SAMPLES, sample_job
from .scoring import (
    check,
    combine,
    count_matches,
    evaluate,
    find_joining_patterns,
    find_layout,
    recognise,
    resume,
    resume_job,
    start_job,
    taken_names,
)
from .submitting import create_board, queue_upload, score_entry

__all__ = [
    "SAMPLES",
    "OpenRun",
    "ReadOnlyRun",
    "Run",
    "check",
    "check_not_planned",
    "combine",
    "count_matches",
    "create_board",
    "evaluate",
    "extension_of",
    "find_id",
    "find_joining_patterns",
    "find_layout",
    "leader_of",
    "load_run",
    "make_recipe",
    "open_run",
    "problems_csv",
    "queue_upload",
    "read_class_table",
    "recognise",
    "resume",
    "resume_job",
    "runs_to_add_to",
    "sample_job",
    "score_entry",
    "start_job",
    "taken_names",
    "without_restated",
    "write_problems",
]  # fmt: skip
