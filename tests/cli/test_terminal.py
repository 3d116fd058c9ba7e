import io
import sys

import pytest

from evaluator.cli.terminal import ProgressBar, say
from evaluator.engine.progress import Progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def colour_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)


def on_stderr(monkeypatch, stream, write):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", stream)
        write()
    return stream.getvalue()


@pytest.mark.parametrize(
    ("stream", "expected"), [(Terminal, "\x1b[33m[red]a\ufffd[2J\x1b[0m\n"), (io.StringIO, "[red]a\ufffd[2J\n")]
)
def test_only_a_terminal_gets_colours_and_a_name_steers_neither(monkeypatch, stream, expected):
    assert on_stderr(monkeypatch, stream(), lambda: say("[red]a\x1b[2J", "yellow")) == expected


def test_progress_is_a_bar_on_a_terminal_and_lines_in_a_log(monkeypatch):
    def score():
        with ProgressBar() as bar:
            for done in (0, 3, 7):
                bar.show(Progress("Scoring", done, 7))

    drawn = on_stderr(monkeypatch, Terminal(), score)
    assert "━" in drawn
    assert "7/7" in drawn
    assert on_stderr(monkeypatch, io.StringIO(), score) == "Scoring: 0/7 pairs\nScoring: 7/7 pairs\n"
