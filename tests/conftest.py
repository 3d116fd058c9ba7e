import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import evaluator
from evaluator import api, workspace
from evaluator.cli import main

# Each core has a test process, so BLAS's own threads would only spin beside them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture
def workspace_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(autouse=True)
def home(workspace_folder, monkeypatch):
    """Each test has a workspace of its own, and none of the user's settings."""
    for name in [name for name in os.environ if name.startswith("MASKBOARD_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("MASKBOARD_HOME", str(workspace_folder))
    return workspace_folder


@pytest.fixture(scope="session")
def real_data():
    path = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not path.is_dir():
        pytest.skip("the real datasets are not at ../shared/data")
    return path


@pytest.fixture
def sample():
    return evaluator.evaluate(workspace.SAMPLE_DATA, cache=False)


@pytest.fixture
def sample_results(sample):
    return api.open_run(sample.id).results()


@pytest.fixture
def cli(capsys):
    """Run the command in this process: (exit status, stdout, stderr)."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return (stop.value.code or 0, *capsys.readouterr())

    return run
