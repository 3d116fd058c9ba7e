from .opened import OpenRun, extension_of, open_run
from .requests import make_recipe
from .run import Run, load_run
from .scoring import check, evaluate, find_layout, resume, resume_job, start_job

__all__ = [
    "OpenRun", "Run", "check", "evaluate", "extension_of", "find_layout", "load_run", "make_recipe", "open_run",
    "resume", "resume_job", "start_job",
]  # fmt: skip
