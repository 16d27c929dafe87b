import io
import sys
import time

import pytest

from cchealth.cli import streams


@pytest.fixture
def screen(monkeypatch):
    stream = io.StringIO()
    monkeypatch.setattr(streams, "_PATIENCE_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    return stream


def test_long_work_shows_a_bar_on_a_terminal(screen, monkeypatch):
    screen.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", screen)
    with streams.progress_bar("Checking") as advance:
        advance(1, 2)
        give_up = time.monotonic() + 30
        while "50%" not in screen.getvalue() and time.monotonic() < give_up:
            time.sleep(0.02)
    assert "Checking" in screen.getvalue() and "50%" in screen.getvalue()


def test_a_pipe_gets_no_bar(screen, monkeypatch):
    monkeypatch.setattr(sys, "stderr", screen)
    with streams.progress_bar("Checking") as advance:
        advance(1, 2)
    assert screen.getvalue() == ""
