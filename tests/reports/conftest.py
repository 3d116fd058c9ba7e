import pytest

import evaluator
from tests.support import AWKWARD_NAMES, write_benchmark


@pytest.fixture
def awkward(tmp_path):
    """Names that look like markup, and one incomplete method."""
    tree = write_benchmark(
        tmp_path / "tree", photo="images/{d}/{x}.jpg", datasets=("D_1%", "0002"), methods=AWKWARD_NAMES
    )
    (tree / "pred/$x$/0002/0001.png").unlink()
    return evaluator.evaluate(tree)


@pytest.fixture
def exported(tmp_path):
    def export(run, name, **options):
        run.export(tmp_path / name, **options)
        return tmp_path / name

    return export
