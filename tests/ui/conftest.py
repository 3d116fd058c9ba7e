import sys

import pytest
from streamlit.testing.v1 import AppTest

from evaluator.ui.kit import frame
from tests.support import ROOT


@pytest.fixture
def open_page(monkeypatch, tmp_path):
    """Run a page without a browser. It may read `tmp_path`."""
    # AppTest leaves its script as __main__, which processes that later tests spawn would run.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    monkeypatch.setenv("MASKBOARD_ROOTS", str(tmp_path))

    def run(name, **query):
        page = AppTest.from_file(ROOT / "tests/ui/entry.py", default_timeout=120)
        page.query_params.update(query)
        page.switch_page(str(frame.page_path(name))).run()
        assert not page.exception
        return page

    return run
