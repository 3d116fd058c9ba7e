"""Each kind of data has a sample, and a heading in the command's help."""

import re

import pytest

from evaluator import api
from evaluator.engine.progress import Monitor
from evaluator.engine.scoring import Resources, Scoring
from evaluator.inputs.files.roots import Roots

TASKS = dict(zip(api.SAMPLES, ["binary", "classes", "classes", "instances", "anomaly", "objects"], strict=True))


@pytest.mark.parametrize("kind", api.SAMPLES)
def test_a_server_without_roots_scores_each_sample_without_a_warning(kind):
    run = api.OpenRun(Scoring.new(*api.sample_job(kind)).run(Resources(roots=Roots(())), Monitor()))
    assert run.stored.task.name == TASKS[kind]
    assert {group.about.severity for group in run.results().viewed.problem_groups} <= {"note"}


def test_the_help_groups_the_flags_by_task(cli):
    parts = re.split(r"^(\S.*):$", cli("evaluate", "--help")[1], flags=re.MULTILINE)
    sections = dict(zip(parts[1::2], parts[2::2], strict=True))
    expected = {"Files": "--gt", "Volumes": "--spacing", "Classes": "--reduce-zero-label", "Running": "--workers"}
    assert all(f"\n  {flag} " in sections[heading] for heading, flag in expected.items())
